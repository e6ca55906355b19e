//! Which parameters each cell of ratings depends on.

use crate::spec::Variance;
use crate::step_shape::is_long;
use mfrm_kernel::Steps;
use mfrm_kernel::lanes::Real;

/// The parameters behind each cell. A cell is a rater with one level of every other facet.
///
/// A rating in a cell has the predictor `ability - offset`, where the offset is the sum of the
/// cell's effects. The parameter vector starts with the raters, then any pools, and ends with the SDs: of any halo,
/// of any pools, of ability and of the raters. Cells are in the order of their raters.
#[derive(Clone, Debug)]
pub struct Structure {
    /// The number of raters.
    pub raters: usize,
    /// The length of the parameter vector.
    pub parameters: usize,
    /// The number of effects in each cell.
    pub width: usize,
    /// The parameters that add up to each cell's offset, `width` to a cell, in rising order.
    pub effects: Vec<u32>,
    /// The scale of each cell.
    pub scale_of: Vec<u32>,
    /// The scales.
    pub scales: Vec<ScaleParameters>,
    /// What there is besides ability and random raters.
    pub terms: Terms,
}

/// The terms that are no part of a cell's offset.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Terms {
    /// Whether each reading has a halo.
    pub halo: bool,
    /// Whether each rater has a pool.
    pub pools: bool,
    /// Whether the raters have no population, so that only pools are integrated out.
    pub fixed_raters: bool,
}

impl Terms {
    /// The number of parameters that are SDs.
    #[inline(always)]
    pub fn sds(self) -> usize {
        2 + usize::from(self.halo) + usize::from(self.pools)
    }
}

/// Where a scale's running sums of steps, `C_k`, stand in the parameter vector.
#[derive(Clone, Debug)]
pub struct ScaleParameters {
    /// The parameter of category 0. The other categories follow it.
    pub first: usize,
    /// Whether each category can occur. `C_k` of one that can is held at zero.
    pub used: Vec<bool>,
}

impl Structure {
    /// The number of cells.
    pub fn cells(&self) -> usize {
        self.scale_of.len()
    }

    /// The parameters that add up to a cell's offset, its rater first.
    #[inline(always)]
    pub fn effects_of(&self, cell: usize) -> &[u32] {
        &self.effects[cell * self.width..][..self.width]
    }

    /// A cell's rater.
    #[inline(always)]
    pub fn rater_of(&self, cell: usize) -> u32 {
        self.effects[cell * self.width]
    }

    /// The sum of a cell's effects.
    #[inline(always)]
    pub fn offset<D: Real>(&self, cell: usize, values: &[D]) -> D {
        self.effects_of(cell).iter().fold(0.0.into(), |sum, &effect| sum + values[effect as usize])
    }

    /// The steps of every scale.
    pub fn steps<D: Real>(&self, values: &[D]) -> Vec<Steps<D>> {
        let steps = |scale: &ScaleParameters| {
            Steps::from_sums(
                scale.used.iter().zip(&values[scale.first..]).map(|(used, &sum)| used.then_some(sum)),
            )
        };
        self.scales.iter().map(steps).collect()
    }

    /// The number of parameters that are raters or pools. The pool of rater `r` is `raters + r`.
    #[inline(always)]
    pub fn effects(&self) -> usize {
        self.raters << usize::from(self.terms.pools)
    }

    /// The parameter that is a variance component's SD. Ability and the raters always have one.
    #[inline(always)]
    pub fn sd(&self, variance: Variance) -> Option<usize> {
        match variance {
            Variance::Halo => self.halo_sd(),
            Variance::Pools => self.pool_sd(),
            Variance::Ability => Some(self.person_sd()),
            Variance::Raters => Some(self.rater_sd()),
        }
    }

    /// Each component that has a parameter, with that parameter, in rising order.
    pub fn sds(&self) -> impl Iterator<Item = (Variance, usize)> + Clone + '_ {
        Variance::ALL.into_iter().filter_map(|variance| Some((variance, self.sd(variance)?)))
    }

    /// The first parameter that is an SD.
    #[inline(always)]
    pub fn first_sd(&self) -> usize {
        self.parameters - self.terms.sds()
    }

    /// The parameter that is the SD of halo.
    #[inline(always)]
    pub fn halo_sd(&self) -> Option<usize> {
        self.terms.halo.then(|| self.first_sd())
    }

    /// The parameter that is the SD of the pools.
    #[inline(always)]
    pub fn pool_sd(&self) -> Option<usize> {
        self.terms.pools.then(|| self.parameters - 3)
    }

    /// The parameter that is the SD of ability.
    #[inline(always)]
    pub fn person_sd(&self) -> usize {
        self.parameters - 2
    }

    /// The parameter that is the SD of the raters.
    #[inline(always)]
    pub fn rater_sd(&self) -> usize {
        self.parameters - 1
    }

    /// Whether every position is in range, and every cell starts with its rater, in rising order.
    pub fn is_sound(&self) -> bool {
        let Some(rest) = self.parameters.checked_sub(self.terms.sds()) else { return false };
        let raters = || (0..self.cells()).map(|cell| self.rater_of(cell) as usize);
        self.width > 0
            && self.effects() <= rest
            && self.effects.len() == self.width * self.cells()
            && self.effects.iter().all(|&effect| (effect as usize) < rest)
            && raters().is_sorted()
            && raters().all(|rater| rater < self.raters)
            && self.scale_of.iter().all(|&scale| (scale as usize) < self.scales.len())
            && self.scales.iter().all(|scale| scale.first + scale.used.len() <= rest)
    }
}

impl ScaleParameters {
    /// The categories that can occur, lowest first.
    #[inline(always)]
    pub fn categories(&self) -> impl DoubleEndedIterator<Item = usize> + Clone + '_ {
        (0..self.used.len()).filter(|&category| self.used[category])
    }

    /// The categories whose `C_k` can move. Only a long scale may hold another than its lowest at zero.
    #[inline(always)]
    pub fn moving_categories(&self) -> impl Iterator<Item = usize> + '_ {
        self.categories().skip(usize::from(!is_long(self.used.len())))
    }

    /// The lowest and the highest category that can occur.
    pub fn range(&self) -> (usize, usize) {
        (self.categories().next().unwrap_or(0), self.categories().next_back().unwrap_or(0))
    }
}
