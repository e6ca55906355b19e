//! The covariance of the raters' severities, in logits squared.

use crate::covariance::Covariance;
use crate::layout::Combination;
use mfrm_linalg::{Inverse, dot};
use mfrm_table::{Cancelled, Observer};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// With more raters than this, a covariance is tabled only if it is this far from the usual one. Leaving
/// the others out moves a person's measure by under a thousandth of a logit.
const FEW_RATERS: usize = 100;
const NEGLIGIBLE: f64 = 1e-4;

/// The covariance of the raters' severities. Only the [`tabled`](Self::tabled) form can be saved.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RaterErrors {
    /// Of random raters, given the other parameters.
    #[serde(skip)]
    Random(Arc<Inverse>),
    /// Of fixed raters, each of whom is a sum of parameters.
    #[serde(skip)]
    Fitted(Arc<Covariance>, Vec<Combination>),
    /// A table, whose entries cost the same however many the raters are.
    Tabled {
        /// The variance of each rater. One who is known has zero, and no covariance.
        variances: Vec<f64>,
        /// The covariance of any other two, unless `pairs` has it.
        usual: f64,
        /// For each rater, some earlier ones in rising order, with their covariances.
        pairs: Vec<Vec<(u32, f64)>>,
    },
}

impl RaterErrors {
    /// Raters with these variances and no covariance.
    pub fn independent(variances: Vec<f64>) -> Self {
        Self::Tabled { pairs: vec![Vec::new(); variances.len()], variances, usual: 0.0 }
    }

    /// The number of raters.
    pub fn raters(&self) -> usize {
        match self {
            Self::Random(covariance) => covariance.size(),
            Self::Fitted(_, sums) => sums.len(),
            Self::Tabled { variances, .. } => variances.len(),
        }
    }

    /// The covariance of two raters.
    pub fn get(&self, first: usize, second: usize) -> f64 {
        match self {
            Self::Random(covariance) => covariance.get(first, second),
            Self::Fitted(covariance, sums) => covariance.between(&sums[first], &sums[second]),
            Self::Tabled { variances, .. } if first == second => variances[first],
            Self::Tabled { variances, .. } if variances[first] == 0.0 || variances[second] == 0.0 => 0.0,
            Self::Tabled { usual, pairs, .. } => {
                let (row, earlier) = (&pairs[first.max(second)], first.min(second) as u32);
                row.binary_search_by_key(&earlier, |pair| pair.0).map_or(*usual, |found| row[found].1)
            }
        }
    }

    /// The variance of a weighted sum of raters.
    pub fn variance(&self, weights: &[(usize, f64)]) -> f64 {
        match self {
            Self::Random(covariance) => covariance.between(weights, weights),
            Self::Fitted(covariance, sums) => covariance.variance(&combine(sums, weights.iter().copied())),
            Self::Tabled { .. } => {
                let row =
                    |a: &(usize, f64)| weights.iter().map(|b| a.1 * b.1 * self.get(a.0, b.0)).sum::<f64>();
                weights.iter().map(row).sum()
            }
        }
    }

    /// The covariance of each rater with a sum that has a weight for every rater.
    pub fn with_each(&self, weights: &[f64]) -> Vec<f64> {
        match self {
            Self::Random(covariance) => covariance.apply(weights),
            Self::Fitted(covariance, sums) => {
                covariance.with_each(&combine(sums, weights.iter().copied().enumerate()), sums)
            }
            Self::Tabled { variances, usual, pairs } => {
                let uncertain: Vec<f64> =
                    variances.iter().map(|&variance| f64::from(variance > 0.0)).collect();
                let common = usual * dot(&uncertain, weights);
                let own =
                    |rater: usize| uncertain[rater] * (common + (variances[rater] - usual) * weights[rater]);
                let mut products: Vec<f64> = (0..variances.len()).map(own).collect();
                for (later, row) in pairs.iter().enumerate() {
                    for &(earlier, covariance) in row {
                        products[later] += (covariance - usual) * weights[earlier as usize];
                        products[earlier as usize] += (covariance - usual) * weights[later];
                    }
                }
                products
            }
        }
    }

    /// The same as a table. Its size follows the raters who are closely linked, not the square of their number.
    ///
    /// # Errors
    /// The observer cancels.
    pub fn tabled(&self, observer: &Observer) -> Result<Self, Cancelled> {
        let (count, stage) = (self.raters(), observer.stage("calibration", Some(self.raters() as u64)));
        let variances: Vec<f64> = (0..count).map(|rater| self.get(rater, rater).max(0.0)).collect();
        let uncertain: Vec<f64> = variances.iter().map(|&variance| f64::from(variance > 0.0)).collect();
        let members: f64 = uncertain.iter().sum();
        let between = dot(&self.with_each(&uncertain), &uncertain) - variances.iter().sum::<f64>();
        let (usual, least) = (
            between / (members * (members - 1.0)).max(1.0),
            if count > FEW_RATERS { NEGLIGIBLE } else { 0.0 },
        );
        let row = |later: usize| {
            stage.advance(1)?;
            let column = self.column(later);
            let stands_out = |&earlier: &usize| {
                uncertain[later] * uncertain[earlier] * (column[earlier] - usual).abs() > least
            };
            Ok((0..later).filter(stands_out).map(|earlier| (earlier as u32, column[earlier])).collect())
        };
        Ok(Self::Tabled {
            pairs: (0..count).into_par_iter().map(row).collect::<Result<_, _>>()?,
            variances,
            usual,
        })
    }

    fn column(&self, rater: usize) -> Vec<f64> {
        match self {
            Self::Random(covariance) => covariance.apply_terms(&[(rater, 1.0)]),
            Self::Fitted(covariance, sums) => covariance.with_each(&sums[rater], &sums[..rater]),
            Self::Tabled { .. } => (0..rater).map(|other| self.get(rater, other)).collect(),
        }
    }

    /// Whether no position is out of range, as one in an altered file may be.
    pub(crate) fn is_sound(&self) -> bool {
        let Self::Tabled { variances, pairs, .. } = self else { return true };
        pairs.len() == variances.len()
            && pairs.iter().zip(0..).all(|(row, later)| row.iter().all(|pair| pair.0 < later))
    }
}

fn combine(sums: &[Combination], weights: impl Iterator<Item = (usize, f64)>) -> Combination {
    weights
        .flat_map(|(rater, weight)| {
            sums[rater].iter().map(move |&(parameter, own)| (parameter, weight * own))
        })
        .collect()
}
