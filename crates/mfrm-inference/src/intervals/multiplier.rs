//! How many standard errors an interval reaches on each side.

use crate::Interval;
use mfrm_design::FacetId;
use mfrm_estimate::{Abilities, Fit, Target};
use mfrm_kernel::distributions::{normal_quantile, t_quantile};
use mfrm_table::{Level, Reason, Stat};
use std::cell::RefCell;
use std::collections::BTreeMap;

/// A level with fewer persons has a model-based standard error, which needs no more allowance than this.
const FEWEST_PERSONS: usize = 10;

pub(super) enum Multiplier {
    Fixed(Result<f64, Reason>),
    /// A sandwich variance from `n` persons is noisy, and short by about `2/n`: hence `t(n - 2) sqrt(n / (n - 2))`.
    Student {
        level: Level,
        /// For each facet, the persons of each level.
        persons: Vec<Vec<usize>>,
        /// The mean number of persons of a rater.
        per_rater: usize,
        /// A quantile of t is slow to find.
        known: RefCell<BTreeMap<usize, f64>>,
    },
}

impl Multiplier {
    pub(super) fn normal(level: Level) -> Self {
        Self::Fixed(Ok(-normal_quantile(level.tail())))
    }

    pub(super) fn student(fit: &Fit, level: Level) -> Self {
        if fit.spec().abilities == Abilities::Fitted {
            return Self::Fixed(Err(Reason::Biased));
        }
        let persons: Vec<Vec<usize>> = fit.layout().facets().map(|facet| persons(fit, facet)).collect();
        let per_rater = persons[FacetId::RATER.0].iter().sum::<usize>()
            / fit.layout().active_levels(FacetId::RATER).count().max(1);
        Self::Student { level, persons, per_rater, known: RefCell::default() }
    }

    /// The interval for a sum of targets.
    pub(super) fn interval(&self, fit: &Fit, targets: &[Target], estimate: Stat, se: Stat) -> Interval {
        match se.result().and_then(|_| self.of(fit, targets)) {
            Ok(multiplier) => Interval::normal(estimate, se, multiplier),
            Err(reason) => Interval::new(estimate, Err(reason)),
        }
    }

    /// A sum is as uncertain as its target with the fewest persons.
    fn of(&self, fit: &Fit, targets: &[Target]) -> Result<f64, Reason> {
        let (level, persons, per_rater, known) = match self {
            Self::Fixed(multiplier) => return *multiplier,
            Self::Student { level, persons, per_rater, known } => (level, persons, *per_rater, known),
        };
        let behind =
            |target: &Target| match (*target, fit.layout().interaction(), fit.layout().partial_credit()) {
                (Target::Level(facet, level), ..) => persons[facet.0][level],
                (Target::Interaction(first, second), Some([a, b]), _) => {
                    persons[a.0][first].min(persons[b.0][second])
                }
                // The raters' errors push the steps apart, so few persons for each rater cost the steps too.
                (Target::Step(scale, _) | Target::Threshold(scale, _), _, Some(facet)) => {
                    persons[facet.0][scale].min(per_rater)
                }
                _ => per_rater,
            };
        let count = targets.iter().map(behind).min().unwrap_or(0).max(FEWEST_PERSONS);
        let degrees = count as f64 - 2.0;
        let find = || -t_quantile(level.tail(), degrees) * (count as f64 / degrees).sqrt();
        Ok(*known.borrow_mut().entry(count).or_insert_with(find))
    }
}

/// For each level, the persons who inform the fit and have a rating there.
fn persons(fit: &Fit, facet: FacetId) -> Vec<usize> {
    let (layout, ratings) = (fit.layout(), fit.ratings());
    // The number of persons, and the last one counted.
    let mut tallies = vec![(0, usize::MAX); layout.levels(facet).len()];
    for person in (0..ratings.persons().levels().len()).filter(|&person| layout.counts(person)) {
        for (cell, _) in layout.ratings_of(ratings, person) {
            let tally = &mut tallies[layout.cell_levels(cell as usize)[facet.0] as usize];
            *tally = (tally.0 + usize::from(tally.1 != person), person);
        }
    }
    tallies.into_iter().map(|tally| tally.0).collect()
}
