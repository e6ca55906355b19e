//! What everyone else says about one person's raters.
//!
//! Given all the ratings, those raters have the covariance `W` and the mean `λ` about their mode. Taking
//! this person's own terms out again leaves a normal distribution with log density `a'e - e'Le/2`:
//!
//! ```text
//! L = W⁻¹ + Cov(M) - diag E[V]          a = W⁻¹λ + s/2 - E[M]
//! ```
//!
//! `M` and `V` are the mean and variance of each rater's total, and moments are over ability with the
//! raters at their mode. `s` is this person's part of the gradient that `λ = -Ws/2` is made from.
//!
//! A person who had no part in `W` has nothing to take out: `L = W⁻¹` and `a = W⁻¹λ - T`, with `T` each rater's total.

use super::blocks::Blocks;
use super::buffer::reset;
use super::grid::{DEPTH, Grid, MOST_HALVINGS, Normal, SPACING};
use super::packed::{apply, at, invert};
use super::reading::Cumulants;
use crate::gauge::RandomEffects;
use mfrm_kernel::lanes::{Vector, sum_of_products};
use mfrm_linalg::dot;

/// With more raters than this, `Cov(M)` is taken to have rank one, and nothing is inverted.
const FEW_RATERS: usize = 16;
/// The trapezoid rule's error is about the square of its change on every second node.
const MOMENT_LIMIT: f64 = 2e-3;

/// The cavity of one person. Vectors have an entry for each of their uncertain raters.
pub(super) struct Cavity<V> {
    /// `E[M]`.
    pub(super) means: Vec<f64>,
    /// `E[V]`.
    pub(super) variances: Vec<f64>,
    /// `P = (L + diag E[V])⁻¹`, about the raters' covariance when ability is given. It starts as `W`.
    pub(super) covariance: Vec<f64>,
    /// `L`, if the raters are few.
    pub(super) precision: Vec<f64>,
    /// The mean ability with the raters at their mode.
    pub(super) centre: f64,
    /// The slope of `M` on ability.
    pub(super) slopes: Vec<f64>,
    /// To first order, the raters' mode at an ability `t` is `shifts + drifts (t - centre)`.
    pub(super) shifts: Vec<f64>,
    pub(super) drifts: Vec<f64>,
    /// Each rater's cumulants at each vector of nodes, with `E[M]` taken from the mean.
    table: Vec<Cumulants<V>>,
    sums: Vec<V>,
    deviations: Vec<V>,
    products: Vec<V>,
    /// `s/2 - Cov(M) λ`.
    tilt: Vec<f64>,
    scratch: [Vec<f64>; 2],
}

impl<V: Vector<Scalar = f64>> Cavity<V> {
    pub(super) fn new() -> Self {
        let (means, variances, covariance, precision, centre, slopes, shifts, drifts) = Default::default();
        let (table, sums, deviations, products, tilt, scratch) = Default::default();
        Self {
            means,
            variances,
            covariance,
            precision,
            centre,
            slopes,
            shifts,
            drifts,
            table,
            sums,
            deviations,
            products,
            tilt,
            scratch,
        }
    }

    #[inline(always)]
    pub(super) fn size(&self) -> usize {
        self.means.len()
    }

    #[inline(always)]
    pub(super) fn has_few_raters(&self) -> bool {
        self.size() <= FEW_RATERS
    }

    /// Finds the cavity of the person in `blocks`, and gives a first guess at their posterior.
    #[inline(always)]
    pub(super) fn fit(&mut self, blocks: &mut Blocks<V>, grid: &mut Grid<V>) -> Option<Normal> {
        let (size, peak) = (blocks.uncertain(), blocks.peak()?);
        let [first, second] = &mut self.scratch;
        let own =
            [&mut self.means, &mut self.variances, &mut self.slopes, &mut self.shifts, &mut self.drifts];
        own.into_iter().chain([&mut self.tilt, first, second]).for_each(|values| reset(values, size, 0.0));
        self.covariance.clear();
        self.precision.clear();
        let Some(all) = blocks.population.effects.as_ref().filter(|_| size > 0) else { return Some(peak) };

        let Normal { mean, sd } = self.tabulate(blocks, grid, peak)?;
        self.centre = mean;
        self.gather(all, blocks);
        self.take_moments(grid, sd);
        self.take_tilt(grid);
        apply(&self.covariance, |entry| entry, &self.slopes, &mut self.drifts);
        let widening = 1.0 + sd * sd * dot(&self.slopes, &self.drifts);
        if all.outsiders.is_some() {
            self.admit_outsider(&blocks.given)
        } else if self.has_few_raters() {
            self.condition_exactly(grid)
        } else {
            self.condition_on_total(grid)
        }
        apply(&self.covariance, |entry| entry, &self.slopes, &mut self.drifts);
        apply(&self.covariance, |entry| entry, &self.tilt, &mut self.scratch[0]);
        self.shifts.iter_mut().zip(&self.scratch[0]).for_each(|(shift, tilted)| *shift += tilted);
        let variance = sd * sd * widening;
        Some(Normal { mean: mean + variance * dot(&self.slopes, &self.shifts), sd: variance.sqrt() })
    }

    /// Fills the table, on a grid for the posterior with the raters at their mode.
    #[inline(always)]
    fn tabulate(&mut self, blocks: &mut Blocks<V>, grid: &mut Grid<V>, peak: Normal) -> Option<Normal> {
        let size = self.size();
        for halvings in 0..=MOST_HALVINGS {
            grid.start(peak, 1.8 * SPACING / 2f64.powi(halvings), DEPTH - 2.0);
            self.table.clear();
            while let Some(nodes) = grid.next_nodes() {
                grid.record(blocks.evaluate(nodes, &[]))?;
                self.table.extend_from_slice(&blocks.cumulants[..size]);
            }
            let (posterior, difference) = grid.weigh();
            if difference < MOMENT_LIMIT {
                return Some(posterior);
            }
        }
        None
    }

    /// Copies out this person's part of `W` and of `λ`.
    fn gather(&mut self, all: &RandomEffects, blocks: &Blocks<V>) {
        let size = self.size();
        self.covariance.resize(at(size, 0), 0.0);
        for column in 0..size {
            for row in column..size {
                self.covariance[at(row, column)] = blocks.covariance(all, row, column);
            }
            self.shifts[column] = blocks.skew(all, column);
        }
    }

    #[inline(always)]
    fn take_moments(&mut self, grid: &Grid<V>, sd: f64) {
        let (size, zero) = (self.size(), grid.zero);
        for rater in 0..size {
            let (mut mean, mut variance, mut third, mut slope) = (zero, zero, zero, zero);
            for (vector, &weight) in grid.weights.iter().enumerate() {
                let own = &self.table[vector * size + rater];
                mean = mean.plus_product(weight, own.mean);
                variance = variance.plus_product(weight, own.variance);
                third = third.plus_product(weight, own.third);
            }
            (self.means[rater], self.variances[rater]) = (mean.total(), variance.total());
            for (vector, &weight) in grid.weights.iter().enumerate() {
                let own = &mut self.table[vector * size + rater].mean;
                *own = *own - zero.splat(self.means[rater]);
                slope = slope.plus_product(weight * *own, grid.nodes[vector] - zero.splat(self.centre));
            }
            self.slopes[rater] = slope.total() / (sd * sd);
            self.tilt[rater] = -0.5 * self.covariance[at(rater, rater)] * third.total();
        }
    }

    /// With `D = M - E[M]` and `h = sum W_rr V_r - D'WD`, `s_r = E[2 (WD)_r V_r + h D_r - W_rr K3_r]`.
    #[inline(always)]
    fn take_tilt(&mut self, grid: &Grid<V>) {
        let (size, zero) = (self.size(), grid.zero);
        for values in [&mut self.sums, &mut self.deviations, &mut self.products] {
            reset(values, size, zero);
        }
        for (row, &weight) in self.table.chunks(size).zip(&grid.weights) {
            let mut common = zero;
            for (rater, own) in row.iter().enumerate() {
                self.deviations[rater] = own.mean;
                common = common.plus_times(own.variance, 0.5 * self.covariance[at(rater, rater)]);
                common = common.plus_times(own.mean, -self.shifts[rater]);
            }
            apply(
                &self.covariance,
                #[inline(always)]
                |entry| zero.splat(entry),
                &self.deviations,
                &mut self.products,
            );
            common = common.plus_times(sum_of_products(zero, &self.deviations, &self.products), -0.5);
            for ((sum, own), &product) in self.sums.iter_mut().zip(row).zip(&self.products) {
                *sum = sum.plus_product(weight, (product * own.variance).plus_product(common, own.mean));
            }
        }
        for (tilt, sum) in self.tilt.iter_mut().zip(&self.sums) {
            *tilt += sum.total();
        }
    }

    /// Turns `W` into `P`, for a person who had no part in it and was `given` these totals.
    fn admit_outsider(&mut self, given: &[f64]) {
        invert(0.0, &mut self.covariance, &mut self.scratch[0]);
        if self.has_few_raters() {
            self.precision.extend_from_slice(&self.covariance);
        }
        for (rater, &variance) in self.variances.iter().enumerate() {
            self.covariance[at(rater, rater)] += variance;
            self.tilt[rater] = self.means[rater] - given[rater] - variance * self.shifts[rater];
        }
        invert(0.0, &mut self.covariance, &mut self.scratch[0]);
    }

    /// Turns `W` into `P`, and finds `L`.
    #[inline(always)]
    fn condition_exactly(&mut self, grid: &Grid<V>) {
        let size = self.size();
        invert(0.0, &mut self.covariance, &mut self.scratch[0]);
        for row in 0..size {
            for column in 0..=row {
                let mut sum = grid.zero;
                for (own, &weight) in self.table.chunks(size).zip(&grid.weights) {
                    sum = sum.plus_product(weight * own[row].mean, own[column].mean);
                }
                self.covariance[at(row, column)] += sum.total();
            }
        }
        self.precision.extend_from_slice(&self.covariance);
        (0..size).for_each(|rater| self.precision[at(rater, rater)] -= self.variances[rater]);
        invert(0.0, &mut self.covariance, &mut self.scratch[0]);
    }

    /// Turns `W` into `P`, with `Cov(M) = ff'/sum(f)` for the covariance `f` of `M` with its own sum.
    #[inline(always)]
    fn condition_on_total(&mut self, grid: &Grid<V>) {
        let (size, [loadings, spread]) = (self.means.len(), &mut self.scratch);
        reset(&mut self.sums, size, grid.zero);
        for (row, &weight) in self.table.chunks(size).zip(&grid.weights) {
            let mut total = grid.zero;
            for own in row {
                total = total + own.mean;
            }
            for (sum, own) in self.sums.iter_mut().zip(row) {
                *sum = sum.plus_product(weight * total, own.mean);
            }
        }
        for (loading, sum) in loadings.iter_mut().zip(&self.sums) {
            *loading = sum.total();
        }
        apply(&self.covariance, |entry| entry, loadings, spread);
        let scale = (loadings.iter().sum::<f64>() + dot(loadings, spread)).max(f64::MIN_POSITIVE);
        for row in 0..size {
            let factor = spread[row] / scale;
            for (entry, other) in self.covariance[at(row, 0)..=at(row, row)].iter_mut().zip(spread.iter()) {
                *entry -= factor * other;
            }
        }
    }
}
