//! Quantiles of a mixture of normal distributions.

use mfrm_kernel::distributions::{normal_cdf, normal_density, normal_quantile};
use mfrm_kernel::root::{Probe, find_root};
use mfrm_linalg::dot;
use mfrm_table::Level;

/// Halley's method cubes the error, so a step of this share of the local scale leaves about 1e-6 of it.
const LAST_STEP: f64 = 0.015;

/// The weights of mixtures whose equal-tail limits are wanted.
pub(super) struct Mixtures<'a> {
    weights: &'a [f64],
    tail: f64,
    /// The normal quantile of the tail.
    z: f64,
    /// One over each term's SD.
    sharpness: Vec<f64>,
}

impl<'a> Mixtures<'a> {
    pub(super) fn new(weights: &'a [f64], level: Level) -> Self {
        Self { weights, tail: level.tail(), z: normal_quantile(level.tail()), sharpness: Vec::new() }
    }

    /// The limits of the mixture with these terms, unless it has no spread.
    pub(super) fn limits(&mut self, means: &[f64], variances: &[f64]) -> Option<[f64; 2]> {
        self.sharpness.clear();
        self.sharpness.extend(variances.iter().map(|variance| variance.sqrt().recip()));
        if !self.sharpness.iter().all(|sharpness| sharpness.is_finite()) {
            return None;
        }
        let centre = dot(self.weights, means);
        let reach = self.z / dot(self.weights, &self.sharpness);
        let lower = self.lower_limit(1.0, means, centre + reach)?;
        // The upper limit is the lower one of the mirror image, which is seldom far from symmetric.
        Some([lower, -self.lower_limit(-1.0, means, lower - 2.0 * centre)?])
    }

    /// Halley's method on the logarithm of the distribution function of `sign` times the mixture.
    fn lower_limit(&self, sign: f64, means: &[f64], start: f64) -> Option<f64> {
        let terms = || self.weights.iter().zip(means).zip(&self.sharpness);
        // A mixture's quantile lies among those of its terms.
        let bracket = terms()
            .map(|((_, mean), sharpness)| sign * mean + self.z / sharpness)
            .fold([f64::INFINITY, f64::NEG_INFINITY], |[low, high], own| [own.min(low), own.max(high)]);
        find_root(bracket, start.max(bracket[0]).min(bracket[1]), |at| {
            let (mut mass, mut density, mut bend) = (0.0, 0.0, 0.0);
            for ((weight, mean), sharpness) in terms() {
                let z = (at - sign * mean) * sharpness;
                let height = weight * sharpness * normal_density(z);
                mass += weight * normal_cdf(z);
                density += height;
                bend -= height * z * sharpness;
            }
            let newton = (self.tail / mass).ln() * mass / density;
            let correction = 1.0 + 0.5 * newton * (bend / density - density / mass);
            let scale = (mass / density).min((density / bend).abs());
            Probe {
                is_below: mass < self.tail,
                step: newton / correction.clamp(0.5, 2.0),
                tolerance: if newton.is_finite() { LAST_STEP * scale } else { -1.0 },
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(3), ..ProptestConfig::default() })]
        #[test]
        fn each_limit_cuts_off_its_tail(
            terms in prop::collection::vec((0.01..1.0f64, -3.0..3.0f64, -6.0..6.0f64), 1..8),
            level in 0.05..0.9999f64,
        ) {
            let total: f64 = terms.iter().map(|term| term.0).sum();
            let weights: Vec<f64> = terms.iter().map(|term| term.0 / total).collect();
            let (means, variances): (Vec<f64>, Vec<f64>) = terms.iter().map(|term| (term.1, term.2.exp())).unzip();
            let level = Level::new(level).unwrap();
            let [lower, upper] = Mixtures::new(&weights, level).limits(&means, &variances).unwrap();
            for (limit, sign) in [(lower, 1.0), (upper, -1.0)] {
                let beyond = |term: usize| weights[term] * normal_cdf(sign * (limit - means[term]) / variances[term].sqrt());
                let mass: f64 = (0..terms.len()).map(beyond).sum();
                // The last step is not checked, and these mixtures are far rougher than real ones.
                prop_assert!((mass / level.tail() - 1.0).abs() < 1e-3, "{mass}");
            }
        }
    }
}
