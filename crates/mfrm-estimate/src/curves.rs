//! The distribution of a rating in each cell, at any ability.

use mfrm_integrate::Structure;
use mfrm_kernel::{Moments, Steps};
use std::sync::Arc;

/// After a Newton step this short, an ability is within a millionth of a logit.
const ABILITY_STEP: f64 = 1e-3;
const MOST_STEPS: usize = 100;

/// The distribution of a rating in each cell, at any ability. In a marginal fit, ability counts from its mean.
#[derive(Clone, Debug)]
pub struct CellCurves {
    structure: Arc<Structure>,
    steps: Vec<Steps>,
    ranges: Vec<(usize, usize)>,
    /// Each cell's offset, and the exponential of its negative.
    offsets: Vec<(f64, f64)>,
}

impl CellCurves {
    /// The curves at some values of the parameters.
    pub fn new(structure: &Arc<Structure>, values: &[f64]) -> Self {
        let offsets = (0..structure.cells()).map(|cell| structure.offset(cell, values));
        Self {
            structure: Arc::clone(structure),
            steps: structure.steps(values),
            ranges: structure.scales.iter().map(|scale| scale.range()).collect(),
            offsets: offsets.map(|offset| (offset, (-offset).exp())).collect(),
        }
    }

    /// Fills the start of `probabilities`, and gives the moments. `power` is the exponential of the ability.
    #[inline(always)]
    pub fn at(&self, cell: usize, ability: f64, power: f64, probabilities: &mut [f64]) -> Moments<f64> {
        let ((offset, factor), steps) =
            (self.offsets[cell], &self.steps[self.structure.scale_of[cell] as usize]);
        steps.distribution(ability - offset, power * factor, ability.abs() + offset.abs(), probabilities)
    }

    /// The ability at which ratings in these cells expect this total, unless it is extreme.
    /// `scratch` has room for every category.
    pub fn ability(&self, cells: &[u32], total: usize, scratch: &mut [f64]) -> Option<f64> {
        let ranges = cells.iter().map(|&cell| self.ranges[self.structure.scale_of[cell as usize] as usize]);
        let (least, most) = ranges.fold((0, 0), |sums, range| (sums.0 + range.0, sums.1 + range.1));
        (least < total && total < most).then(|| self.solve(cells, total as f64, 0.0, scratch))
    }

    /// Newton steps from `ability`, within a shrinking bracket.
    pub(crate) fn solve(&self, cells: &[u32], total: f64, mut ability: f64, scratch: &mut [f64]) -> f64 {
        let (mut low, mut high, mut reach) = (f64::NEG_INFINITY, f64::INFINITY, 2.0);
        for _ in 0..MOST_STEPS {
            let (power, mut residual, mut variance) = (ability.exp(), total, 0.0);
            for &cell in cells {
                let moments = self.at(cell as usize, ability, power, scratch);
                (residual, variance) = (residual - moments.mean, variance + moments.variance);
            }
            let step = (residual / variance.max(f64::MIN_POSITIVE)).clamp(-reach, reach);
            // On a long scale, a logit is many categories wide.
            if step.abs() * (variance / cells.len() as f64).max(1.0) < ABILITY_STEP {
                return ability + step;
            }
            *(if residual > 0.0 { &mut low } else { &mut high }) = ability;
            ability =
                if (low..high).contains(&(ability + step)) { ability + step } else { (low + high) / 2.0 };
            reach = (1.5 * reach).min((high - low) / 2.0);
        }
        ability
    }
}
