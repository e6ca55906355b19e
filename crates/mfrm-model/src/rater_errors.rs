//! The covariance of the raters' severities, and of any pools, in logits squared.
//!
//! An *effect* is either. The pool of rater `r` is numbered `raters + r`.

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
    /// Of the random effects of so many raters, given the other parameters.
    #[serde(skip)]
    Random(Arc<Inverse>, usize),
    /// Of fixed raters, each of whom is a sum of parameters.
    #[serde(skip)]
    Fitted(Arc<Covariance>, Vec<Combination>),
    /// A table, whose entries cost the same however many the raters are.
    Tabled {
        /// The variance of each effect. One that is known has zero, and no covariance.
        variances: Vec<f64>,
        /// The covariance of any other two raters, unless `pairs` has it.
        usual: f64,
        /// If there are pools, the same for a rater with a pool, and for two pools.
        #[serde(default)]
        usual_with_pools: Option<[f64; 2]>,
        /// For each effect, some earlier ones in rising order, with their covariances.
        pairs: Vec<Vec<(u32, f64)>>,
    },
}

impl RaterErrors {
    /// Raters with these variances and no covariance.
    pub fn independent(variances: Vec<f64>) -> Self {
        Self::Tabled {
            pairs: vec![Vec::new(); variances.len()],
            variances,
            usual: 0.0,
            usual_with_pools: None,
        }
    }

    /// The number of raters.
    pub fn raters(&self) -> usize {
        match self {
            Self::Random(_, raters) => *raters,
            Self::Tabled { usual_with_pools: Some(_), .. } => self.effects() / 2,
            _ => self.effects(),
        }
    }

    /// The number of raters and pools.
    pub fn effects(&self) -> usize {
        match self {
            Self::Random(covariance, _) => covariance.size(),
            Self::Fitted(_, sums) => sums.len(),
            Self::Tabled { variances, .. } => variances.len(),
        }
    }

    /// The covariance of two effects.
    pub fn get(&self, first: usize, second: usize) -> f64 {
        match self {
            Self::Random(covariance, _) => covariance.get(first, second),
            Self::Fitted(covariance, sums) => covariance.between(&sums[first], &sums[second]),
            Self::Tabled { variances, .. } if first == second => variances[first],
            Self::Tabled { variances, .. } if variances[first] == 0.0 || variances[second] == 0.0 => 0.0,
            Self::Tabled { pairs, .. } => {
                let (row, earlier) = (&pairs[first.max(second)], first.min(second) as u32);
                let found = row.binary_search_by_key(&earlier, |pair| pair.0);
                found.map_or_else(|_| self.usual(first, second), |found| row[found].1)
            }
        }
    }

    /// The variance of a weighted sum of raters.
    pub fn variance(&self, weights: &[(usize, f64)]) -> f64 {
        match self {
            Self::Random(covariance, _) => covariance.between(weights, weights),
            Self::Fitted(covariance, sums) => covariance.variance(&combine(sums, weights.iter().copied())),
            Self::Tabled { .. } => {
                let row =
                    |a: &(usize, f64)| weights.iter().map(|b| a.1 * b.1 * self.get(a.0, b.0)).sum::<f64>();
                weights.iter().map(row).sum()
            }
        }
    }

    /// The covariance of each rater with a sum that has a weight for every rater.
    pub fn with_raters(&self, weights: &[f64]) -> Vec<f64> {
        let mut weights = weights.to_vec();
        weights.resize(self.effects(), 0.0);
        let mut products = self.with_each(&weights);
        products.truncate(self.raters());
        products
    }

    /// The same as a table. Its size follows the raters who are closely linked, not the square of their number.
    ///
    /// # Errors
    /// The observer cancels.
    pub fn tabled(&self, observer: &Observer) -> Result<Self, Cancelled> {
        let (raters, count) = (self.raters(), self.effects());
        let stage = observer.stage("calibration", Some(count as u64));
        let variances: Vec<f64> = (0..count).map(|effect| self.get(effect, effect).max(0.0)).collect();
        let members = members(&variances, raters);
        let mean = |first: usize, second: usize| {
            let (first, second) = (&members[first], &members[second]);
            let same: Vec<f64> = first.iter().zip(second).map(|(a, b)| a * b).collect();
            let pairs = first.iter().sum::<f64>() * second.iter().sum::<f64>() - same.iter().sum::<f64>();
            (dot(&self.with_each(first), second) - dot(&same, &variances)) / pairs.max(1.0)
        };
        let (usual, usual_with_pools) = (mean(0, 0), (count > raters).then(|| [mean(0, 1), mean(1, 1)]));
        let table = |pairs| Self::Tabled { variances: variances.clone(), usual, usual_with_pools, pairs };
        let (bare, least) = (table(Vec::new()), if raters > FEW_RATERS { NEGLIGIBLE } else { 0.0 });
        let row = |later: usize| {
            stage.advance(1)?;
            let column = if variances[later] > 0.0 { self.column(later) } else { return Ok(Vec::new()) };
            let stands_out = |&earlier: &usize| {
                variances[earlier] > 0.0 && (column[earlier] - bare.usual(earlier, later)).abs() > least
            };
            Ok((0..later).filter(stands_out).map(|earlier| (earlier as u32, column[earlier])).collect())
        };
        Ok(table((0..count).into_par_iter().map(row).collect::<Result<_, _>>()?))
    }

    /// The covariance of two effects that a table does not list.
    fn usual(&self, first: usize, second: usize) -> f64 {
        let Self::Tabled { usual, usual_with_pools, .. } = self else { return 0.0 };
        let pools = usize::from(first >= self.raters()) + usize::from(second >= self.raters());
        usual_with_pools.map_or(*usual, |[mixed, both]| [*usual, mixed, both][pools])
    }

    /// The covariance of each effect with a sum that has a weight for every effect.
    fn with_each(&self, weights: &[f64]) -> Vec<f64> {
        match self {
            Self::Random(covariance, _) => covariance.apply(weights),
            Self::Fitted(covariance, sums) => {
                covariance.with_each(&combine(sums, weights.iter().copied().enumerate()), sums)
            }
            Self::Tabled { variances, pairs, .. } => {
                let raters = self.raters();
                let [of_raters, of_pools] = members(variances, raters).map(|members| dot(&members, weights));
                let own = |effect: usize| {
                    let common = self.usual(effect, 0) * of_raters + self.usual(effect, raters) * of_pools;
                    let excess = (variances[effect] - self.usual(effect, effect)) * weights[effect];
                    f64::from(variances[effect] > 0.0) * (common + excess)
                };
                let mut products: Vec<f64> = (0..variances.len()).map(own).collect();
                for (later, row) in pairs.iter().enumerate() {
                    for (earlier, covariance) in row.iter().map(|pair| (pair.0 as usize, pair.1)) {
                        let excess = covariance - self.usual(earlier, later);
                        products[later] += excess * weights[earlier];
                        products[earlier] += excess * weights[later];
                    }
                }
                products
            }
        }
    }

    /// The covariances of an effect with those before it, at least.
    fn column(&self, rater: usize) -> Vec<f64> {
        match self {
            Self::Random(covariance, _) => covariance.apply_terms(&[(rater, 1.0)]),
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

/// A one for each uncertain rater, and in a second vector, for each uncertain pool.
fn members(variances: &[f64], raters: usize) -> [Vec<f64>; 2] {
    [false, true].map(|pools| {
        let is_member = |(effect, &variance): (usize, &f64)| variance > 0.0 && (effect >= raters) == pools;
        variances.iter().enumerate().map(is_member).map(f64::from).collect()
    })
}

fn combine(sums: &[Combination], weights: impl Iterator<Item = (usize, f64)>) -> Combination {
    weights
        .flat_map(|(rater, weight)| {
            sums[rater].iter().map(move |&(parameter, own)| (parameter, weight * own))
        })
        .collect()
}
