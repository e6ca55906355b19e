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
    /// Each row's own entries of `W` and `λ`.
    constants: Vec<(f64, f64)>,
    /// The panel's pools, and each rater's entry of `W` with their mean.
    pools: Vec<u32>,
    with_mean: Vec<f64>,
    /// The tilt's derivative through `total * ability`, in the SD of ability, over every panel so far.
    pub(super) spread_slope: V,
}

impl<V: Vector> Corrector<V> {
    #[inline(always)]
    pub(super) fn new(zero: V) -> Self {
        let (weighted, shared, own, tilt, covariances, constants, pools, with_mean) = Default::default();
        Self { weighted, shared, own, tilt, covariances, constants, pools, with_mean, spread_slope: zero }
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
        let (zero, blocks, span) = (tables.zero, tables.batch.rows_of(panel), &posterior.span);
        let (width, stride) = (posterior.mass.len(), features.scores.stride);
        self.gather_constants(correction, features, tables);
        self.apply_covariance(zero, correction, features);
        zeroed(&mut self.shared, width, zero);
        zeroed(&mut self.tilt, width, zero);
        zeroed(&mut self.own, width, zero);
        for (row, &block) in blocks.iter().enumerate() {
            let (half_variance, skew) =
                (-0.5 * self.constants[row].0, zero.splat(self.constants[row].1.into()));
            let (means, weighted) =
                (&features.scores.row(row)[..width], &self.weighted[row * stride..][..width]);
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
                    &features.scores.row(row)[within.start..][..own.len()],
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

    /// `W` and `λ` of the last row, which is that of the prior mean if there is one.
    #[inline(always)]
    pub(super) fn last_row(&self) -> (f64, f64) {
        self.constants[self.constants.len() - 1]
    }

    #[inline(always)]
    fn gather_constants(&mut self, correction: Correction, features: &Features<V>, tables: &Tables<V>) {
        let (raters, structure) = (&features.scores.parameters[..features.raters], tables.structure);
        self.constants.clear();
        self.constants.extend(raters.iter().map(|&rater| correction.of_rater(rater as usize)));
        self.with_mean.clear();
        if !tables.batch.has_means {
            return;
        }
        self.pools.clear();
        self.pools.extend(
            raters.iter().filter(|_| structure.terms.pools).map(|rater| rater + structure.raters as u32),
        );
        let (side, mut variance, mut skew) = (correction.sds[1] / raters.len() as f64, 0.0, 0.0);
        let mut sum = |column: u32, rows: &[u32], factor: f64| {
            self.covariances.clear();
            correction.shrinkage.gather_column(column, rows, factor, &mut self.covariances);
            self.covariances.iter().sum::<f64>()
        };
        self.with_mean.extend(raters.iter().map(|&rater| sum(rater, &self.pools, correction.sds[0] * side)));
        for (place, &pool) in self.pools.iter().enumerate() {
            variance +=
                correction.shrinkage.lower(pool as usize)[0] + sum(pool, &self.pools[place + 1..], 2.0);
            skew += correction.skew[pool as usize];
        }
        self.constants.push((side * side * variance, skew / raters.len() as f64));
    }

    #[inline(always)]
    fn apply_covariance(&mut self, zero: V, correction: Correction, features: &Features<V>) {
        let (raters, stride) = (&features.scores.parameters[..features.raters], features.scores.stride);
        zeroed(&mut self.weighted, self.constants.len() * stride, zero);
        for (row, &(variance, _)) in self.constants.iter().enumerate() {
            let (target, later_targets) = self.weighted[row * stride..].split_at_mut(stride);
            let source = features.scores.row(row);
            for vector in 0..stride {
                target[vector] = target[vector].plus_times(source[vector], variance);
            }
            if correction.shrinkage.is_diagonal() || row == raters.len() {
                continue;
            }
            // Fetched apart from the arithmetic, so that the cache misses in a large W overlap.
            self.covariances.clear();
            correction.shrinkage.gather_column(
                raters[row],
                &raters[row + 1..],
                correction.sds[0] * correction.sds[0],
                &mut self.covariances,
            );
            self.covariances.extend(self.with_mean.get(row));
            let later_sources = &features.scores.rows[(row + 1) * stride..];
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
