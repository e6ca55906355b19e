//! The distribution of a rating in each cell, at any ability.

use mfrm_integrate::Structure;
use mfrm_kernel::root::Search;
use mfrm_kernel::{Moments, Steps};
use std::sync::Arc;

/// After a Newton step this short, an ability is within a millionth of a logit.
const ABILITY_STEP: f64 = 1e-3;
pub(crate) const MOST_ABILITY_STEPS: usize = 100;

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
        if total <= least || total >= most {
            return None;
        }
        let (mut ability, mut search) = (0.0f64, Search::default());
        for _ in 0..MOST_ABILITY_STEPS {
            let (power, mut residual, mut variance) = (ability.exp(), total as f64, 0.0);
            for &cell in cells {
                let moments = self.at(cell as usize, ability, power, scratch);
                (residual, variance) = (residual - moments.mean, variance + moments.variance);
            }
            if step_ability(&mut search, &mut ability, residual, variance) {
                break;
            }
        }
        Some(ability)
    }

    #[inline(always)]
    pub(crate) fn steps(&self, scale: usize) -> &Steps {
        &self.steps[scale]
    }

    /// A cell's offset, and the exponential of its negative.
    #[inline(always)]
    pub(crate) fn offset(&self, cell: usize) -> (f64, f64) {
        self.offsets[cell]
    }
}

/// Takes a step, given the total less its expectation and its variance, and says whether no more are needed.
#[inline]
pub(crate) fn step_ability(search: &mut Search, ability: &mut f64, residual: f64, variance: f64) -> bool {
    // With much information, as on a long scale, the curve bends within a fraction of a logit.
    search.newton(ability, residual, variance, ABILITY_STEP / variance.max(1.0).sqrt())
}
