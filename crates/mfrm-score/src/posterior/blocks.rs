//! One person's ratings, summed by rater.

use super::buffer::reset;
use super::grid::Normal;
use crate::gauge::{Gauge, Population};
use crate::locate::Item;
use mfrm_design::limits::CATEGORIES;
use mfrm_kernel::Steps;
use mfrm_kernel::lanes::Vector;
use mfrm_kernel::root::falling_root;
use mfrm_model::Group;

/// Stands in for an SD of ability of zero, under which ratings still have probabilities.
const LEAST_SD: f64 = 1e-6;

/// A person's ratings. Each uncertain rater has a block, and one last block holds all the known ones.
pub(super) struct Blocks<'a, V> {
    gauge: &'a Gauge,
    pub(super) population: &'a Population,
    /// Their offsets are counted from the population's mean.
    pub(super) items: Vec<Item<'a>>,
    /// The block of each item.
    pub(super) block_of: Vec<usize>,
    /// The rater of each block but the last, rising.
    pub(super) raters: Vec<usize>,
    pub(super) total: f64,
    /// The total that each of those raters gave to the group's first person.
    pub(super) given: Vec<f64>,
    /// Those of each block's total, as last evaluated.
    pub(super) cumulants: Vec<Cumulants<V>>,
    /// Room for the probabilities of one rating.
    pub(super) probabilities: Vec<V>,
    /// The largest variance of a rating on each scale, once it has been needed.
    rating_variances: Vec<Option<f64>>,
    scale_of: Vec<usize>,
    furthest_offset: f64,
    precision: f64,
    scratch: [f64; CATEGORIES],
}

/// The first three cumulants.
#[derive(Clone, Copy)]
pub(super) struct Cumulants<V> {
    pub(super) mean: V,
    pub(super) variance: V,
    pub(super) third: V,
}

impl<'a, V: Vector<Scalar = f64>> Blocks<'a, V> {
    pub(super) fn new(zero: V, gauge: &'a Gauge, population: &'a Population) -> Self {
        let categories = gauge.scales.iter().map(Steps::categories).max().unwrap_or(0);
        Self {
            gauge,
            population,
            items: Vec::new(),
            block_of: Vec::new(),
            raters: Vec::new(),
            total: 0.0,
            given: Vec::new(),
            cumulants: Vec::new(),
            probabilities: vec![zero; categories],
            rating_variances: vec![None; gauge.scales.len()],
            scale_of: Vec::new(),
            furthest_offset: 0.0,
            precision: population.sd.max(LEAST_SD).powi(-2),
            scratch: [0.0; CATEGORIES],
        }
    }

    pub(super) fn load(&mut self, group: Group) {
        self.total = group.total;
        self.gauge.load_items(group, &mut self.items);
        self.items.iter_mut().for_each(|item| item.offset -= self.population.mean);
        self.furthest_offset = self.items.iter().fold(0.0, |furthest, item| item.offset.abs().max(furthest));
        self.raters.clear();
        self.block_of.clear();
        self.scale_of.clear();
        for (cell, _) in group.counted_cells() {
            let cell = self.gauge.cells[cell];
            let rater = cell.rater as usize;
            let uncertain =
                self.population.raters.as_ref().is_some_and(|all| all.covariance(rater, rater) > 0.0);
            if uncertain && self.raters.last() != Some(&rater) {
                self.raters.push(rater);
            }
            self.block_of.push(if uncertain { self.raters.len() - 1 } else { usize::MAX });
            self.scale_of.push(cell.scale as usize);
        }
        self.block_of.iter_mut().for_each(|block| *block = self.raters.len().min(*block));
        reset(&mut self.given, self.raters.len() + 1, 0.0);
        let mut categories = group.categories.iter();
        for (item, &block) in self.items.iter().zip(&self.block_of) {
            self.given[block] += categories
                .by_ref()
                .take(item.count as usize)
                .map(|&category| f64::from(category))
                .sum::<f64>();
        }
    }

    /// The largest variance that a rating of this item can have.
    pub(super) fn rating_variance(&mut self, item: usize) -> f64 {
        *self.rating_variances[self.scale_of[item]]
            .get_or_insert_with(|| self.items[item].steps.largest_variance())
    }

    /// Roughly, the posterior with every rater at their mode.
    pub(super) fn peak(&mut self) -> Option<Normal> {
        let mut information = 0.0;
        let mean = falling_root(0.0, 0.02, |ability| {
            let mut slope = self.total - self.precision * ability;
            information = self.precision;
            for item in &self.items {
                let moments = item.steps.moments(ability - item.offset, &mut self.scratch);
                slope -= item.count * moments.mean;
                information += item.count * moments.variance;
            }
            (slope, information)
        })?;
        Some(Normal { mean, sd: information.sqrt().recip() })
    }

    /// The log of the prior times the likelihood, with each rater stricter than their mode by `shifts`.
    /// It leaves out the part that is linear in the shifts. An empty `shifts` is all zeros.
    #[inline(always)]
    pub(super) fn evaluate(&mut self, nodes: V, shifts: &[V]) -> V {
        let zero = nodes.splat(0.0);
        reset(
            &mut self.cumulants,
            self.raters.len() + 1,
            Cumulants { mean: zero, variance: zero, third: zero },
        );
        let mut furthest = magnitude(nodes);
        for &shift in shifts {
            furthest = furthest.larger(magnitude(nodes - shift));
        }
        let bound = furthest.top() + self.furthest_offset;
        let mut value = nodes * zero.splat(self.total).plus_times(nodes, -0.5 * self.precision);
        for (item, &block) in self.items.iter().zip(&self.block_of) {
            let predictor = nodes - *shifts.get(block).unwrap_or(&zero) - zero.splat(item.offset);
            let probabilities = &mut self.probabilities[..item.steps.categories()];
            let moments = item.steps.distribution(predictor, predictor.exponential(), bound, probabilities);
            let (mut third, mut deviation) = (zero, zero - moments.mean);
            for &probability in probabilities.iter() {
                third = third.plus_product(probability * deviation, deviation * deviation);
                deviation = deviation + zero.splat(1.0);
            }
            value = value.plus_times(moments.log_normaliser, -item.count);
            let sums = &mut self.cumulants[block];
            sums.mean = sums.mean.plus_times(moments.mean, item.count);
            sums.variance = sums.variance.plus_times(moments.variance, item.count);
            sums.third = sums.third.plus_times(third, item.count);
        }
        value
    }
}

/// The absolute value in each lane.
#[inline(always)]
pub(super) fn magnitude<V: Vector>(values: V) -> V {
    values.larger(values.times(-1.0))
}
