//! One panel's part in the derivative of the Laplace term, `-tr(W J)/2 + λ'g`.
//!
//! With `M` and `V` the blocks' means and variances, and `m` the posterior mean of `M`, a group adds
//! the posterior mean of `q = λ'M - sum_r W_rr V_r / 2 + (M - m)'W (M - m) / 2`. That depends on the
//! parameters through `M` and `V`, and through the posterior weights, which tilt by `q - E[q]`.
//! The terms that are a multiple of a block's mass are left to the reverse sweep.

use super::buffer::zeroed;
use super::covariance::Features;
use super::posterior::Posterior;
use super::tables::Tables;
use crate::Correction;
use crate::batches::Panel;
use mfrm_kernel::lanes::{Vector, WIDTH, add_row, sum_of_products};

pub(super) struct Corrector<V> {
    /// `W` times the raters' rows, which gives `W M` and, in the trailing lanes, each group's `W m`.
    weighted: Vec<V>,
    /// The part of `q` that all the groups share.
    shared: Vec<V>,
    own: Vec<V>,
    tilt: Vec<V>,
    covariances: Vec<f64>,
    /// The tilt's derivative through `total * ability`, in the SD of ability, over every panel so far.
    pub(super) spread_slope: V,
}

impl<V: Vector> Corrector<V> {
    #[inline(always)]
    pub(super) fn new(zero: V) -> Self {
        let (weighted, shared, own, tilt, covariances) = Default::default();
        Self { weighted, shared, own, tilt, covariances, spread_slope: zero }
    }

    #[inline(always)]
    pub(super) fn add(
        &mut self,
        correction: Correction,
        features: &Features<V>,
        posterior: &Posterior<V>,
        panel: &Panel,
        tables: &mut Tables<V>,
    ) {
        let (zero, blocks, span) = (tables.zero, tables.batch.blocks_of(panel), &posterior.span);
        let (width, stride) = (posterior.mass.len(), features.stride);
        self.apply_covariance(zero, correction, features);
        zeroed(&mut self.shared, width, zero);
        zeroed(&mut self.tilt, width, zero);
        zeroed(&mut self.own, width, zero);
        for (row, &block) in blocks.iter().enumerate() {
            let rater = features.parameters[row] as usize;
            let skew = zero.splat(correction.skew[rater].into());
            let half_variance = -0.5 * correction.variance * correction.shrinkage.lower(rater)[0];
            let (means, weighted) = (&features.row(row)[..width], &self.weighted[row * stride..][..width]);
            let (variances, tilt) = (
                &tables.rows.variances.part(block, span)[..width],
                &mut tables.rows.mean_tilt.part_mut(block, span)[..width],
            );
            for (vector, shared) in self.shared[..width].iter_mut().enumerate() {
                *shared = shared
                    .plus_product(skew.plus_times(weighted[vector], 0.5), means[vector])
                    .plus_times(variances[vector], half_variance);
                tilt[vector] = tilt[vector].plus_product(posterior.mass[vector], weighted[vector]);
            }
        }
        for (group, window) in posterior.windows.iter().enumerate() {
            let (weights, within) = (posterior.weights(window), posterior.within(window));
            let own = &mut self.own[..weights.len()];
            for (own, &shared) in own.iter_mut().zip(&self.shared[within.start..]) {
                *own = shared;
            }
            for (row, &block) in blocks.iter().enumerate() {
                let centre =
                    zero.splat(-self.weighted[row * stride + width + group / WIDTH].lane(group % WIDTH));
                let everyone = centre.times(window.persons);
                let (means, tilt) = (
                    &features.row(row)[within.start..][..own.len()],
                    &mut tables.rows.mean_tilt.part_mut(block, &window.span)[..own.len()],
                );
                for vector in 0..own.len() {
                    own[vector] = own[vector].plus_product(centre, means[vector]);
                    tilt[vector] = tilt[vector].plus_product(everyone, weights[vector]);
                }
            }
            let mean = zero.splat(sum_of_products(zero, weights, own).total());
            for (vector, (sum, at)) in
                self.tilt[within].iter_mut().zip(&tables.nodes.at[window.span.clone()]).enumerate()
            {
                let tilt = (weights[vector] * (own[vector] - mean)).times(window.persons);
                *sum = *sum + tilt;
                self.spread_slope = self.spread_slope.plus_product(tilt, zero.load(at).times(window.total));
            }
        }
        for &block in blocks {
            add_row(tables.rows.normaliser_tilt.part_mut(block, span), &self.tilt[..width]);
        }
    }

    #[inline(always)]
    fn apply_covariance(&mut self, zero: V, correction: Correction, features: &Features<V>) {
        let (raters, stride) = (&features.parameters, features.stride);
        zeroed(&mut self.weighted, raters.len() * stride, zero);
        for (row, &rater) in raters.iter().enumerate() {
            let variance = correction.variance * correction.shrinkage.lower(rater as usize)[0];
            let (target, later_targets) = self.weighted[row * stride..].split_at_mut(stride);
            let source = features.row(row);
            for vector in 0..stride {
                target[vector] = target[vector].plus_times(source[vector], variance);
            }
            if correction.shrinkage.is_diagonal() {
                continue;
            }
            // Fetched apart from the arithmetic, so that the cache misses in a large W overlap.
            self.covariances.clear();
            correction.shrinkage.gather_column(
                rater,
                &raters[row + 1..],
                correction.variance,
                &mut self.covariances,
            );
            let later_sources = &features.rows[(row + 1) * stride..];
            for vector in 0..stride {
                let (own, mut sum) = (source[vector], target[vector]);
                for (later, &covariance) in self.covariances.iter().enumerate() {
                    let place = later * stride + vector;
                    sum = sum.plus_times(later_sources[place], covariance);
                    later_targets[place] = later_targets[place].plus_times(own, covariance);
                }
                target[vector] = sum;
            }
        }
    }
}
