//! The total of one rater's scores of one person, as a function of what they share: ability, less severity, plus halo.

use crate::locate::Item;
use mfrm_kernel::lanes::Vector;

/// Some ratings, with room for the probabilities of one.
pub(super) struct Reading<'r, V> {
    pub(super) items: &'r [Item<'r>],
    pub(super) probabilities: &'r mut [V],
}

/// The log-normaliser of a total, and its derivatives: the first three cumulants.
#[derive(Clone, Copy)]
pub(super) struct Cumulants<V> {
    pub(super) log_normaliser: V,
    pub(super) mean: V,
    pub(super) variance: V,
    pub(super) third: V,
}

impl<V: Vector<Scalar = f64>> Reading<'_, V> {
    /// No lane of `shared` is further from zero than `furthest`.
    #[inline(always)]
    pub(super) fn at(&mut self, shared: V, furthest: f64) -> Cumulants<V> {
        let (zero, mut sums) = (shared.splat(0.0), Cumulants::zero(shared));
        for item in self.items {
            let (predictor, bound) = (shared - zero.splat(item.offset), furthest + item.offset.abs());
            let probabilities = &mut self.probabilities[..item.steps.categories()];
            let moments = item.steps.distribution(predictor, predictor.exponential(), bound, probabilities);
            let (mut third, mut deviation) = (zero, zero - moments.mean);
            for &probability in probabilities.iter() {
                third = third.plus_product(probability * deviation, deviation * deviation);
                deviation = deviation + zero.splat(1.0);
            }
            let (log_normaliser, mean, variance) = (moments.log_normaliser, moments.mean, moments.variance);
            sums.add(item.count, Cumulants { log_normaliser, mean, variance, third });
        }
        sums
    }
}

impl<V: Vector<Scalar = f64>> Cumulants<V> {
    #[inline(always)]
    pub(super) fn zero(any: V) -> Self {
        let zero = any.splat(0.0);
        Self { log_normaliser: zero, mean: zero, variance: zero, third: zero }
    }

    #[inline(always)]
    pub(super) fn add(&mut self, count: f64, other: Self) {
        self.log_normaliser = self.log_normaliser.plus_times(other.log_normaliser, count);
        self.mean = self.mean.plus_times(other.mean, count);
        self.variance = self.variance.plus_times(other.variance, count);
        self.third = self.third.plus_times(other.third, count);
    }
}

/// The absolute value in each lane.
#[inline(always)]
pub(super) fn magnitude<V: Vector>(values: V) -> V {
    values.larger(values.times(-1.0))
}
