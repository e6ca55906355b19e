//! The category probabilities of each of a person's ratings, averaged over ability and the rater.

use super::blocks::{Blocks, magnitude};
use super::buffer::reset;
use super::conditional::Severity;
use super::grid::{Grid, coarse_sum};
use crate::smoothing::normal_nodes;
use mfrm_kernel::lanes::Vector;

/// After its probabilities, each slot holds its integration difference and its normalisation error.
pub(crate) const CHECKS: usize = 2;

pub(super) struct Forecast<V> {
    /// For one rater at each vector of nodes, the mean and SD of ability less their shift.
    predictors: Vec<(V, V)>,
    /// The largest of those means, and of those SDs.
    furthest: (f64, f64),
    sums: Vec<V>,
}

impl<V: Vector<Scalar = f64>> Forecast<V> {
    pub(super) fn new() -> Self {
        Self { predictors: Vec::new(), furthest: (0.0, 0.0), sums: Vec::new() }
    }

    /// Fills the first slot of each cell, and gives the largest integration difference.
    #[inline(always)]
    pub(super) fn fill(
        &mut self,
        blocks: &mut Blocks<V>,
        grid: &Grid<V>,
        raters: &[Severity<V>],
        stride: usize,
        slots: &mut [f64],
    ) -> f64 {
        let mut coarse_total = 0.0;
        for &weight in &grid.weights {
            coarse_total += coarse_sum(weight);
        }
        let (mut first, mut variance, mut worst) = (0, 0.0, 0.0f64);
        for item in 0..blocks.items.len() {
            let block = blocks.block_of[item];
            if item == 0 || block != blocks.block_of[item - 1] {
                variance = self.load(grid, raters, block, blocks.raters.len());
            }
            let nodes = normal_nodes(variance, blocks.rating_variance(item));
            self.average(blocks, item, grid, nodes);
            let (probabilities, checks) = slots[first..][..stride].split_at_mut(stride - CHECKS);
            let (mut difference, mut total) = (0.0f64, 0.0);
            for (probability, &sum) in probabilities.iter_mut().zip(&self.sums) {
                *probability = sum.total();
                difference = difference.max((coarse_sum(sum) / coarse_total - *probability).abs());
                total += *probability;
            }
            checks.copy_from_slice(&[difference, total - 1.0]);
            worst = if total.is_finite() { worst.max(difference) } else { f64::INFINITY };
            first += stride * blocks.items[item].count as usize;
        }
        worst
    }

    /// Takes up the rater of one block, and gives their mean variance.
    #[inline(always)]
    fn load(&mut self, grid: &Grid<V>, raters: &[Severity<V>], block: usize, uncertain: usize) -> f64 {
        let zero = grid.zero;
        let (mut variance, mut furthest, mut widest) = (zero, zero, zero);
        self.predictors.clear();
        for (vector, (&nodes, &weight)) in grid.nodes.iter().zip(&grid.weights).enumerate() {
            let known = Severity { mean: zero, variance: zero };
            let own = if block < uncertain { raters[vector * uncertain + block] } else { known };
            let (mean, sd) = (nodes - own.mean, zero.load(&own.variance.values().map(f64::sqrt)));
            self.predictors.push((mean, sd));
            variance = variance.plus_product(weight, own.variance);
            (furthest, widest) = (furthest.larger(magnitude(mean)), widest.larger(sd));
        }
        self.furthest = (furthest.top(), widest.top());
        variance.total()
    }

    /// Sums one item's probabilities over the grid and over the rater's standard normal `nodes`.
    #[inline(always)]
    fn average(&mut self, blocks: &mut Blocks<V>, item: usize, grid: &Grid<V>, nodes: &[(f64, f64)]) {
        let (item, zero) = (blocks.items[item], grid.zero);
        let probabilities = &mut blocks.probabilities[..item.steps.categories()];
        reset(&mut self.sums, probabilities.len(), zero);
        for &(node, share) in nodes {
            let bound = self.furthest.0 + node.abs() * self.furthest.1 + item.offset.abs();
            for (&(mean, sd), &weight) in self.predictors.iter().zip(&grid.weights) {
                let predictor = mean.plus_times(sd, node) - zero.splat(item.offset);
                item.steps.distribution(predictor, predictor.exponential(), bound, probabilities);
                for (sum, &probability) in self.sums.iter_mut().zip(probabilities.iter()) {
                    *sum = sum.plus_product(weight.times(share), probability);
                }
            }
        }
    }
}
