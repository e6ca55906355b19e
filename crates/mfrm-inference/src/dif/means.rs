//! What a plot of DIF shows: each group's mean residual along the range of ability.

use super::plan::{Plan, Residuals};
use mfrm_table::Label;
use serde::{Deserialize, Serialize};

/// The persons of one group in one class interval, on one item.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct DifMean {
    /// The item, named as in the tests.
    pub item: Label,
    /// The factor.
    pub factor: Label,
    /// Its level.
    pub group: Label,
    /// The class interval, counted from 1 at the lowest.
    pub interval: usize,
    /// The number of persons.
    pub count: usize,
    /// Their mean measure.
    pub measure: f64,
    /// The mean over them of their mean standardised residual.
    pub residual: f64,
}

pub(super) fn means(plan: &Plan, residuals: &Residuals) -> Vec<DifMean> {
    let (mut rows, intervals) = (Vec::new(), plan.groups.intervals);
    for unit in &plan.units {
        for factor in &plan.groups.factors {
            let mut sums = vec![(0, 0.0, 0.0); factor.levels.len() * intervals];
            for own in plan.persons_of(unit, residuals) {
                let level = factor.codes[own.person].expect("a person in a group has every factor") as usize;
                let sums = &mut sums[level * intervals + own.interval];
                *sums = (sums.0 + 1, sums.1 + own.measure, sums.2 + own.sum / own.count);
            }
            let filled = sums.into_iter().enumerate().filter(|(_, sums)| sums.0 > 0);
            rows.extend(filled.map(|(place, (count, measures, residuals))| DifMean {
                item: unit.label.clone(),
                factor: factor.name.clone(),
                group: factor.levels[place / intervals].clone(),
                interval: place % intervals + 1,
                count,
                measure: measures / count as f64,
                residual: residuals / count as f64,
            }));
        }
    }
    rows
}
