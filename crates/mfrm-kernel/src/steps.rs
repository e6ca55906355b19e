//! The distribution of one rating, given its linear predictor.

use crate::lanes::{Lanes, Real};

/// While every exponent stays below this, powers of one exponential can neither overflow nor vanish.
const SAFE_EXPONENT: f64 = 600.0;

/// The steps of one scale, held as their running sums `C_k`. An unused category has probability zero.
#[derive(Clone, Debug, PartialEq)]
pub struct Steps<D = f64> {
    /// `C_k`, infinite for an unused category.
    sums: Vec<D>,
    /// `exp(-C_k)`.
    weights: Vec<D>,
    /// The largest `|eta|` at which the polynomial form is safe.
    reach: f64,
}

/// The log-normaliser of a rating's distribution, and its first two derivatives in the predictor.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Moments<L> {
    /// `log sum_k exp(k eta - C_k)`.
    pub log_normaliser: L,
    /// The expected category.
    pub mean: L,
    /// Its variance, which is also the rating's information about the predictor.
    pub variance: L,
}

impl<L: Lanes> std::ops::Add for Moments<L> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self {
            log_normaliser: self.log_normaliser + other.log_normaliser,
            mean: self.mean + other.mean,
            variance: self.variance + other.variance,
        }
    }
}

/// The mean and central moments of a rating, in categories.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Cumulants {
    /// The expected category.
    pub mean: f64,
    /// The variance.
    pub variance: f64,
    /// The third central moment, which is also the third cumulant.
    pub third: f64,
    /// The fourth central moment. The fourth cumulant is this less three times the squared variance.
    pub fourth_moment: f64,
}

impl<D: Real> Steps<D> {
    /// A scale from `C_0, C_1, ...`, with `None` for an unused category. At least one is used.
    pub fn from_sums(sums: impl IntoIterator<Item = Option<D>>) -> Self {
        let sums: Vec<D> = sums.into_iter().map(|sum| sum.unwrap_or(f64::INFINITY.into())).collect();
        let used = |sum: &D| sum.value().is_finite();
        let weights = sums.iter().map(|sum| if used(sum) { (-*sum).exp() } else { 0.0.into() }).collect();
        let largest =
            sums.iter().filter(|sum| used(sum)).fold(0.0, |largest, sum| sum.value().abs().max(largest));
        Self { reach: (SAFE_EXPONENT - largest) / sums.len() as f64, sums, weights }
    }

    /// The number of categories, used or not.
    #[inline(always)]
    pub fn categories(&self) -> usize {
        self.sums.len()
    }

    /// `C_k`, unless the category is unused or off the scale.
    #[inline(always)]
    pub fn sum(&self, category: usize) -> Option<D> {
        self.sums.get(category).copied().filter(|sum| sum.value().is_finite())
    }

    /// Fills in the category probabilities, and gives the moments, in every lane at once.
    ///
    /// `power` is `exp(eta)`, which callers can often get by a product, and `bound` is at least
    /// the largest `|eta|`.
    #[inline(always)]
    pub fn distribution<L: Lanes<Scalar = D>>(
        &self,
        eta: L,
        power: L,
        bound: f64,
        probabilities: &mut [L],
    ) -> Moments<L> {
        let probabilities = &mut probabilities[..self.categories()];
        let zero = eta.splat(0.0.into());
        let mut shift = zero;
        if bound < self.reach {
            let mut raised = eta.splat(1.0.into());
            for (probability, &weight) in probabilities.iter_mut().zip(&self.weights) {
                *probability = raised * eta.splat(weight);
                raised = raised * power;
            }
        } else {
            shift = eta.splat(f64::MIN.into());
            for (category, exponent) in probabilities.iter_mut().enumerate() {
                if let Some(sum) = self.sum(category) {
                    *exponent = eta.times(category as f64) - eta.splat(sum);
                    shift = shift.larger(*exponent);
                }
            }
            for (category, exponent) in probabilities.iter_mut().enumerate() {
                *exponent =
                    if self.sum(category).is_some() { (*exponent - shift).exponential() } else { zero };
            }
        }
        let (mut total, mut first, mut second, mut category) = (zero, zero, zero, 0.0);
        for &weight in probabilities.iter() {
            total = total + weight;
            first = first.plus_times(weight, category);
            second = second.plus_times(weight, category * category);
            category += 1.0;
        }
        let share = total.reciprocal();
        for probability in probabilities {
            *probability = *probability * share;
        }
        let mean = first * share;
        Moments { log_normaliser: shift + total.logarithm(), mean, variance: second * share - mean * mean }
    }
}

impl Steps {
    /// A scale in which every category is used.
    pub fn from_steps(steps: &[f64]) -> Self {
        let sums = steps.iter().scan(0.0, |sum, step| {
            *sum += step;
            Some(Some(*sum))
        });
        Self::from_sums(std::iter::once(Some(0.0)).chain(sums))
    }

    /// The lowest and the highest used category.
    pub fn range(&self) -> (usize, usize) {
        let mut used = (0..self.categories()).filter(|&category| self.sum(category).is_some());
        let lowest = used.next().unwrap_or(0);
        (lowest, used.next_back().unwrap_or(lowest))
    }

    /// Fills the start of `probabilities` with those of the categories, and gives the moments.
    #[inline(always)]
    pub fn moments(&self, eta: f64, probabilities: &mut [f64]) -> Moments<f64> {
        self.distribution(eta, eta.exp(), eta.abs(), probabilities)
    }

    /// As [`moments`](Self::moments), with the central moments up to the fourth.
    #[inline]
    pub fn cumulants(&self, eta: f64, probabilities: &mut [f64]) -> Cumulants {
        self.cumulants_with(eta, eta.exp(), probabilities)
    }

    /// As [`cumulants`](Self::cumulants), given the `power` `exp(eta)`.
    #[inline(always)]
    pub fn cumulants_with(&self, eta: f64, power: f64, probabilities: &mut [f64]) -> Cumulants {
        let mean = self.distribution(eta, power, eta.abs(), probabilities).mean;
        let mut cumulants = Cumulants { mean, ..Cumulants::default() };
        for (category, probability) in probabilities[..self.categories()].iter().enumerate() {
            let deviation = category as f64 - mean;
            let square = probability * deviation * deviation;
            cumulants.variance += square;
            cumulants.third += square * deviation;
            cumulants.fourth_moment += square * deviation * deviation;
        }
        cumulants
    }

    /// The category in which a uniform draw from [0, 1) falls. `scratch` has room for every category.
    #[inline]
    pub fn draw(&self, eta: f64, uniform: f64, scratch: &mut [f64]) -> usize {
        self.moments(eta, scratch);
        let (mut below, mut drawn) = (0.0, 0);
        for (category, &probability) in scratch[..self.categories()].iter().enumerate() {
            if probability > 0.0 && uniform >= below {
                drawn = category;
            }
            below += probability;
        }
        drawn
    }

    /// About the largest variance that a rating can have: it peaks where categories cross.
    pub fn largest_variance(&self) -> f64 {
        let used: Vec<(f64, f64)> =
            (0..self.categories()).filter_map(|k| Some((k as f64, self.sum(k)?))).collect();
        let mut scratch = vec![0.0; self.categories()];
        let mut at_crossing = |low: (f64, f64), high: (f64, f64)| {
            self.moments((high.1 - low.1) / (high.0 - low.0), &mut scratch).variance
        };
        let neighbours = used.windows(2).map(|pair| (pair[0], pair[1]));
        let mirrored = used.iter().copied().zip(used.iter().copied().rev()).take(used.len() / 2);
        neighbours.chain(mirrored).map(|(low, high)| at_crossing(low, high)).fold(0.0, f64::max)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use num_dual::Dual64;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]
        #[test]
        fn each_cumulant_is_the_slope_of_the_one_before(eta in -40.0..40.0f64, steps in prop::collection::vec(-9.0..9.0f64, 1..30)) {
            let plain = Steps::from_steps(&steps);
            let dual = Steps::from_sums((0..plain.categories()).map(|k| plain.sum(k).map(Dual64::from)));
            let moving = Dual64::new(eta, 1.0);
            let slopes = dual.distribution(moving, moving.exponential(), eta.abs(), &mut [Dual64::from(0.0); 31]);
            let cumulants = plain.cumulants(eta, &mut [0.0; 31]);
            // Rounding only: the raw third moment reaches 30³.
            prop_assert!((slopes.log_normaliser.eps - cumulants.mean).abs() < 1e-10);
            prop_assert!((slopes.mean.eps - cumulants.variance).abs() < 1e-10);
            prop_assert!((slopes.variance.eps - cumulants.third).abs() < 1e-9);
        }
    }

    #[test]
    fn equal_spaced_logits_give_the_binomial_even_where_powers_overflow() {
        let steps: Vec<f64> = (1..=200).map(|k| (k as f64 / (201 - k) as f64).ln()).collect();
        let moments = Steps::from_steps(&steps).moments(5.0, &mut [0.0; 201]);
        let success = 1.0 / (1.0 + (-5.0f64).exp());
        assert!((moments.mean - 200.0 * success).abs() < 1e-9);
        assert!((moments.log_normaliser - 200.0 * (1.0 + 5f64.exp()).ln()).abs() < 1e-9);
    }

    #[test]
    fn an_unused_category_is_never_drawn() {
        let steps = Steps::from_sums([None, Some(0.0), None, Some(0.0), None]);
        let drawn = [0.0, 0.49, 0.51, 1.0].map(|uniform| steps.draw(0.0, uniform, &mut [0.0; 5]));
        assert_eq!(drawn, [1, 1, 3, 3]);
    }
}
