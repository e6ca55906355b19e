//! A panel's prior mean `μ`, from its pools and covariates.
//!
//! At the node `z`, with `ν = μ/σ`, it adds `νz - ν²/2` to the log integrand. So it acts as one more block, whose
//! mean is its score `φ = (z - ν)/σ` and whose variance is `1/σ²`. It has the row after the batch's blocks.

use super::posterior::Posterior;
use super::tables::{Inputs, Tables};
use crate::batches::Panel;
use crate::{Detail, Sums};
use mfrm_kernel::lanes::{Real, Vector, sum_of_products};

pub(super) struct PriorMean<'a, D> {
    pools: &'a [(u32, f64)],
    slopes: &'a [(u32, f64)],
    persons: f64,
    /// `ν`.
    pub(super) lean: D,
    /// `1/σ`. Without a spread of ability there are no means either, and it is zero.
    rate: D,
}

impl<'a, D: Real> PriorMean<'a, D> {
    /// Fills in the mean's rows, if the panel has a mean.
    #[inline(always)]
    pub(super) fn tabulate<V: Vector<Scalar = D>>(
        tables: &mut Tables<'a, V>,
        panel: &Panel,
        pass: &Inputs<D>,
    ) -> Option<Self> {
        let (zero, batch, whole) = (tables.zero, tables.batch, 0..tables.nodes.at.len());
        if !batch.has_means {
            return None;
        }
        let (terms, mut mean, mut persons) = (batch.terms_of(panel), D::from(0.0), 0.0);
        for &(parameter, weight) in terms {
            mean += pass.values[parameter as usize] * weight;
        }
        for group in batch.groups_of(panel) {
            persons += group.persons;
        }
        let (rate, row, rows) = (tables.rate, batch.blocks.len() as u32, &mut *tables.rows);
        let lean = mean * rate;
        let (log_normalisers, means) =
            (rows.log_normalisers.part_mut(row, &whole), rows.means.part_mut(row, &whole));
        for (vector, at) in tables.nodes.at.iter().enumerate() {
            log_normalisers[vector] = (zero.splat(lean * 0.5) - zero.load(at)) * zero.splat(lean);
            means[vector] = (zero.load(at) - zero.splat(lean)) * zero.splat(rate);
        }
        if matches!(pass.request.detail, Detail::Corrected(_)) {
            let (normaliser_tilt, mean_tilt) =
                (rows.normaliser_tilt.part_mut(row, &whole), rows.mean_tilt.part_mut(row, &whole));
            for (vector, variance) in rows.variances.part_mut(row, &whole).iter_mut().enumerate() {
                (*variance, normaliser_tilt[vector], mean_tilt[vector]) =
                    (zero.splat(rate * rate), zero, zero);
            }
        }
        let (pools, slopes) =
            terms.split_at(if tables.structure.terms.pools { batch.blocks_of(panel).len() } else { 0 });
        Some(Self { pools, slopes, persons, lean, rate })
    }

    /// Adds the gradient and, if it is wanted, the information with `σ` that there would be if ability were known.
    /// `laplace` is the mean's own `W` and `λ`.
    #[inline(always)]
    pub(super) fn carry_back<V: Vector<Scalar = D>>(
        &self,
        tables: &Tables<V>,
        posterior: &Posterior<V>,
        laplace: Option<(f64, f64)>,
        sums: &mut Sums<D>,
    ) {
        let (zero, row, span) = (tables.zero, tables.batch.blocks.len() as u32, &posterior.span);
        let (scores, spread) = (tables.rows.means.part(row, span), tables.structure.person_sd());
        let (score, information) =
            (sum_of_products(zero, &posterior.mass, scores).total(), self.information());
        let mut slope = score;
        if let Some((variance, skew)) = laplace {
            slope += sum_of_products(zero, tables.rows.normaliser_tilt.part(row, span), scores).total()
                - information * skew;
            let by_score =
                sum_of_products(zero, tables.rows.mean_tilt.part(row, span), scores).total() + score * skew;
            sums.gradient[spread] += (information * variance - by_score) * self.rate;
        }
        sums.gradient[spread] -= self.lean * slope;
        for &(parameter, weight) in self.pools.iter().chain(self.slopes) {
            sums.gradient[parameter as usize] += slope * weight;
        }
        if sums.has_information() {
            let with_spread = self.rate * score - self.lean * information;
            self.add_with(spread as u32, with_spread, sums);
            sums.add_information(spread, spread, -self.lean * (with_spread + self.rate * score));
        }
    }

    /// What the panel's persons would tell of their mean if their abilities were known.
    #[inline(always)]
    fn information(&self) -> D {
        self.rate * self.rate * self.persons
    }

    /// Adds the negative Hessian in the mean and a `parameter` that is no part of it.
    #[inline(always)]
    pub(super) fn add_with(&self, parameter: u32, value: D, sums: &mut Sums<D>) {
        let (parameter, is_rater) = (parameter as usize, (parameter as usize) < sums.raters.size());
        if is_rater && !sums.raters.is_diagonal() {
            let entries = self.pools.iter().map(|&(pool, weight)| (pool as usize, weight * value.highest()));
            sums.raters.add_to_column(parameter, entries);
        }
        if sums.has_information() {
            for &(term, weight) in self.slopes.iter().chain(if is_rater { &[] } else { self.pools }) {
                sums.add_information(parameter, term as usize, value * weight);
            }
        }
    }

    /// Adds the negative Hessian in the mean alone, given minus the posterior variance of its score.
    #[inline(always)]
    pub(super) fn add_own(&self, lost: D, sums: &mut Sums<D>) {
        let value = lost + self.information();
        for (place, &(pool, weight)) in self.pools.iter().enumerate() {
            let later =
                &self.pools[place..if sums.raters.is_diagonal() { place + 1 } else { self.pools.len() }];
            let entries =
                later.iter().map(|&(other, share)| (other as usize, weight * share * value.highest()));
            sums.raters.add_to_column(pool as usize, entries);
        }
        if sums.has_information() {
            for (place, &(slope, weight)) in self.slopes.iter().enumerate() {
                for &(other, share) in self.pools.iter().chain(&self.slopes[place..]) {
                    sums.add_information(slope as usize, other as usize, value * (weight * share));
                }
            }
        }
    }
}
