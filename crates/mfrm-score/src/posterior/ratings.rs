//! The category probabilities of each of a person's ratings, averaged over ability, the rater and the reading's halo.
//!
//! At a node of ability, let `x` be ability less the rater's shift. Its posterior has the mean `x̂` and the
//! variance `v`, of which the reading, with the cumulants `M`, `V` and `K3` there, explains a part. Without
//! that part it is normal, with the variance `u = v/(1 - vV)` and the mean `μ = x̂ - u(T - M) + uvK3/2`. So
//! under a halo of variance `h`, what the reading's ratings share has the posterior
//!
//! ```text
//! p(y) ∝ exp(T y - A(y)) N(y; μ, u + h)
//! ```

use super::blocks::Blocks;
use super::buffer::reset;
use super::conditional::Severity;
use super::grid::{Grid, coarse_sum};
use super::reading::magnitude;
use crate::smoothing::normal_nodes;
use mfrm_kernel::lanes::Vector;

/// After its probabilities, each slot holds its integration difference and its normalisation error.
pub(crate) const CHECKS: usize = 2;
/// A vector of nodes whose weights are all below this changes no probability.
const LEAST_WEIGHT: f64 = 1e-11;
/// No reading explains so much of its rater's variance that less than this share is left.
const LEAST_SHARE: f64 = 1e-6;

pub(super) struct Forecast<V> {
    /// For one reading, at each vector of nodes that has any weight.
    posteriors: Vec<Posterior<V>>,
    /// For each of its items and categories, the probability: at one point, summed over the points of one
    /// vector of nodes, and summed over the grid.
    probabilities: Vec<V>,
    partial: Vec<V>,
    sums: Vec<V>,
}

/// The posterior of what a reading's ratings share, given ability.
#[derive(Clone, Copy)]
struct Posterior<V> {
    /// That of the ability.
    weight: V,
    mean: V,
    sd: V,
    /// Under halo, `μ` and `1/(u + h)`. Otherwise the posterior is taken as normal.
    cavity: Option<(V, V)>,
}

impl<V: Vector<Scalar = f64>> Forecast<V> {
    pub(super) fn new() -> Self {
        let (posteriors, probabilities, partial, sums) = Default::default();
        Self { posteriors, probabilities, partial, sums }
    }

    /// Fills the first slot of each cell, and gives the largest integration difference.
    #[inline(always)]
    pub(super) fn fill(
        &mut self,
        blocks: &mut Blocks<V>,
        grid: &Grid<V>,
        effects: &[Severity<V>],
        stride: usize,
        slots: &mut [f64],
    ) -> f64 {
        let mut coarse_total = 0.0;
        for &weight in &grid.weights {
            coarse_total += coarse_sum(weight);
        }
        let (mut first, mut worst, categories) = (0, 0.0f64, blocks.probabilities.len());
        for reading in 0..blocks.readings.len() {
            let (variance, items) =
                (self.load(blocks, grid, effects, reading), blocks.readings[reading].items.clone());
            let sharpest = blocks.rating_variances[items.clone()].iter().copied().fold(0.0, f64::max);
            // Under halo the nodes must follow the reading's likelihood too, which sharpens with its length.
            let length: f64 = blocks.items[items.clone()].iter().map(|item| item.count).sum();
            let rating_variance =
                if blocks.population.halo > 0.0 { sharpest * length.sqrt() } else { sharpest };
            self.average(blocks, reading, grid.zero, normal_nodes(variance, rating_variance));
            for (item, sums) in blocks.items[items].iter().zip(self.sums.chunks(categories)) {
                let (probabilities, checks) = slots[first..][..stride].split_at_mut(stride - CHECKS);
                let (mut difference, mut total) = (0.0f64, 0.0);
                for (probability, &sum) in probabilities.iter_mut().zip(sums) {
                    *probability = sum.total();
                    difference = difference.max((coarse_sum(sum) / coarse_total - *probability).abs());
                    total += *probability;
                }
                checks.copy_from_slice(&[difference, total - 1.0]);
                worst = if total.is_finite() { worst.max(difference) } else { f64::INFINITY };
                first += stride * item.count as usize;
            }
        }
        worst
    }

    /// Takes up one reading, and gives the mean variance of its posteriors.
    #[inline(always)]
    fn load(
        &mut self,
        blocks: &mut Blocks<V>,
        grid: &Grid<V>,
        effects: &[Severity<V>],
        reading: usize,
    ) -> f64 {
        let (zero, halo, uncertain) = (grid.zero, blocks.population.halo, blocks.uncertain());
        let (block, total, one) =
            (blocks.readings[reading].block, blocks.readings[reading].total, zero.splat(1.0));
        let (mut mean_variance, mut kept) = (zero, zero);
        self.posteriors.clear();
        for (vector, (&nodes, &weight)) in grid.nodes.iter().zip(&grid.weights).enumerate() {
            if weight.top() < LEAST_WEIGHT {
                continue;
            }
            let known = Severity { mean: zero, variance: zero };
            let rater = if block < uncertain { effects[vector * uncertain + block] } else { known };
            let (mut mean, mut variance, mut cavity) = (nodes - rater.mean, rater.variance, None);
            if halo > 0.0 {
                let own = blocks.of_reading(reading, mean, magnitude(mean).top());
                let (residual, left) = (zero.splat(total) - own.mean, one.plus_times(own.variance, -halo));
                let without =
                    variance * (one - variance * own.variance).larger(zero.splat(LEAST_SHARE)).reciprocal();
                let centre = mean - without * residual.plus_times(variance * own.third, -0.5);
                cavity = Some((centre, (without + zero.splat(halo)).reciprocal()));
                (mean, variance) =
                    (mean.plus_times(residual, halo), left * (variance * left + zero.splat(halo)));
            }
            let sd = zero.load(&variance.values().map(f64::sqrt));
            self.posteriors.push(Posterior { weight, mean, sd, cavity });
            (mean_variance, kept) = (mean_variance.plus_product(weight, variance), kept + weight);
        }
        for posterior in &mut self.posteriors {
            posterior.weight = posterior.weight.times(kept.total().recip());
        }
        mean_variance.total()
    }

    /// Sums one reading's probabilities over the grid, and over standard normal `nodes` about each posterior.
    #[inline(always)]
    fn average(&mut self, blocks: &Blocks<V>, reading: usize, zero: V, nodes: &[(f64, f64)]) {
        let (part, categories) = (&blocks.readings[reading], blocks.probabilities.len());
        let items = &blocks.items[part.items.clone()];
        reset(&mut self.probabilities, items.len() * categories, zero);
        reset(&mut self.sums, self.probabilities.len(), zero);
        for posterior in &self.posteriors {
            reset(&mut self.partial, self.probabilities.len(), zero);
            let (mut total, mut pivot) = (zero, None);
            // The middle node comes first, so that no ratio to it overflows.
            let (below, above) = nodes.split_at(nodes.len() / 2);
            for &(node, share) in above.iter().chain(below) {
                let shared = posterior.mean.plus_times(posterior.sd, node);
                let (furthest, mut log) = (magnitude(shared).top(), shared.times(part.total));
                for (item, probabilities) in items.iter().zip(self.probabilities.chunks_mut(categories)) {
                    let (predictor, bound) = (shared - zero.splat(item.offset), furthest + item.offset.abs());
                    let own =
                        item.steps.distribution(predictor, predictor.exponential(), bound, probabilities);
                    if posterior.cavity.is_some() {
                        log = log.plus_times(own.log_normaliser, -item.count);
                    }
                }
                let mut weight = zero.splat(share);
                if let Some((centre, precision)) = posterior.cavity {
                    let distance = shared - centre;
                    let log =
                        log.plus_times(distance * distance * precision, -0.5) + zero.splat(0.5 * node * node);
                    weight = weight * (log - *pivot.get_or_insert(log)).exponential();
                }
                total = total + weight;
                for (sum, &probability) in self.partial.iter_mut().zip(&self.probabilities) {
                    *sum = sum.plus_product(weight, probability);
                }
            }
            let weight = posterior.weight * total.reciprocal();
            for (sum, &partial) in self.sums.iter_mut().zip(&self.partial) {
                *sum = sum.plus_product(weight, partial);
            }
        }
    }
}
