//! Running sums for means, variances and correlations.

use mfrm_table::{Reason, Stat};

/// A variance below this share of the mean square is rounding error.
const FLAT: f64 = 1e-12;

/// Sums of values of modest size, such as logits, categories and standardised residuals.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Sample {
    pub(crate) count: f64,
    pub(crate) sum: f64,
    squares: f64,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Paired {
    pub(crate) first: Sample,
    second: Sample,
    products: f64,
}

impl Sample {
    #[inline]
    pub(crate) fn add(&mut self, value: f64) {
        self.merge(&Self { count: 1.0, sum: value, squares: value * value });
    }

    #[inline]
    pub(crate) fn merge(&mut self, other: &Self) {
        self.count += other.count;
        self.sum += other.sum;
        self.squares += other.squares;
    }

    pub(crate) fn mean(&self) -> Stat {
        Stat::or(self.sum / self.count, Reason::NoRatings)
    }

    /// The sum of squares about the mean.
    pub(crate) fn scatter(&self) -> f64 {
        let scatter = self.squares - self.sum * self.sum / self.count;
        if scatter > FLAT * self.squares { scatter } else { 0.0 }
    }

    /// With the divisor `n - 1`.
    pub(crate) fn sd(&self) -> Stat {
        if self.count < 2.0 {
            return Reason::ZeroVariance.into();
        }
        Stat::new((self.scatter() / (self.count - 1.0)).sqrt())
    }
}

impl FromIterator<f64> for Sample {
    fn from_iter<I: IntoIterator<Item = f64>>(values: I) -> Self {
        let mut sample = Self::default();
        values.into_iter().for_each(|value| sample.add(value));
        sample
    }
}

impl Paired {
    #[inline]
    pub(crate) fn add(&mut self, first: f64, second: f64) {
        self.first.add(first);
        self.second.add(second);
        self.products += first * second;
    }

    #[inline]
    pub(crate) fn merge(&mut self, other: &Self) {
        self.first.merge(&other.first);
        self.second.merge(&other.second);
        self.products += other.products;
    }

    /// Pearson's.
    pub(crate) fn correlation(&self) -> Stat {
        let shared = self.products - self.first.sum * self.second.sum / self.first.count;
        let correlation = shared / (self.first.scatter() * self.second.scatter()).sqrt();
        Stat::or(correlation, Reason::ZeroVariance).map(|value| value.clamp(-1.0, 1.0))
    }
}

pub(crate) fn too_few_ratings(found: usize, needed: u32) -> Reason {
    if found == 0 { Reason::NoRatings } else { Reason::TooFewRatings { found: found as u32, needed } }
}
