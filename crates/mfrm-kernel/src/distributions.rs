//! Reference distributions, on statrs. An argument out of range gives NaN, never a panic.

use statrs::distribution::{Beta, ChiSquared, ContinuousCDF, FisherSnedecor, StudentsT};
use statrs::function::erf::{erfc, erfc_inv};
use std::f64::consts::{SQRT_2, TAU};

/// Past this many degrees of freedom statrs's t loses accuracy, and the normal limit is the better guide.
const MANY_DEGREES: f64 = 1e4;

/// The standard normal density.
pub fn normal_density(z: f64) -> f64 {
    (-0.5 * z * z).exp() / TAU.sqrt()
}

/// The probability that a standard normal variable is below `z`.
pub fn normal_cdf(z: f64) -> f64 {
    0.5 * erfc(-z / SQRT_2)
}

/// The inverse of [`normal_cdf`].
pub fn normal_quantile(probability: f64) -> f64 {
    if (0.0..=1.0).contains(&probability) { -SQRT_2 * erfc_inv(2.0 * probability) } else { f64::NAN }
}

/// The two-sided p-value of a t statistic.
pub fn t_two_sided(t: f64, degrees: f64) -> f64 {
    if degrees > MANY_DEGREES {
        let z = t * (1.0 - 0.25 / degrees) / (1.0 + 0.5 * t * t / degrees).sqrt();
        return 2.0 * normal_cdf(-z.abs());
    }
    tail(StudentsT::new(0.0, 1.0, degrees).ok(), t.abs()) * 2.0
}

/// A quantile of Student's t.
pub fn t_quantile(probability: f64, degrees: f64) -> f64 {
    if degrees > MANY_DEGREES {
        let z = normal_quantile(probability);
        return z
            + (z.powi(3) + z) / (4.0 * degrees)
            + (5.0 * z.powi(5) + 16.0 * z.powi(3) + 3.0 * z) / (96.0 * degrees * degrees);
    }
    quantile(StudentsT::new(0.0, 1.0, degrees).ok(), probability)
}

/// The probability that a chi-square variable exceeds `x`.
pub fn chi_square_tail(x: f64, degrees: f64) -> f64 {
    tail(ChiSquared::new(degrees).ok(), x)
}

/// A quantile of the chi-square distribution.
pub fn chi_square_quantile(probability: f64, degrees: f64) -> f64 {
    if degrees == 1.0 {
        return normal_quantile((1.0 - probability) / 2.0).powi(2);
    }
    quantile(ChiSquared::new(degrees).ok(), probability)
}

/// The probability that an F variable exceeds `x`.
pub fn f_tail(x: f64, numerator_degrees: f64, denominator_degrees: f64) -> f64 {
    tail(FisherSnedecor::new(numerator_degrees, denominator_degrees).ok(), x)
}

/// The exact (Clopper-Pearson) interval for a proportion.
pub fn binomial_interval(successes: usize, trials: usize, level: f64) -> (f64, f64) {
    let (hits, misses, outside) = (successes as f64, (trials - successes) as f64, (1.0 - level) / 2.0);
    let lower = if successes == 0 { 0.0 } else { quantile(Beta::new(hits, misses + 1.0).ok(), outside) };
    let upper =
        if successes == trials { 1.0 } else { quantile(Beta::new(hits + 1.0, misses).ok(), 1.0 - outside) };
    (lower, upper)
}

/// Holm's adjustment of a family of p-values. A missing p-value stays missing, and counts in the family.
pub fn holm(p_values: &[Option<f64>]) -> Vec<Option<f64>> {
    let mut order: Vec<(usize, f64)> =
        p_values.iter().enumerate().filter_map(|(test, p)| Some((test, (*p)?))).collect();
    order.sort_by(|a, b| a.1.total_cmp(&b.1));
    let mut adjusted = vec![None; p_values.len()];
    let mut running = 0.0f64;
    for (rank, (test, p)) in order.into_iter().enumerate() {
        running = running.max((p_values.len() - rank) as f64 * p);
        adjusted[test] = Some(running.min(1.0));
    }
    adjusted
}

fn tail(distribution: Option<impl ContinuousCDF<f64, f64>>, x: f64) -> f64 {
    distribution.filter(|_| !x.is_nan()).map_or(f64::NAN, |distribution| distribution.sf(x))
}

fn quantile(distribution: Option<impl ContinuousCDF<f64, f64>>, probability: f64) -> f64 {
    let in_range = probability > 0.0 && probability < 1.0;
    distribution.filter(|_| in_range).map_or(f64::NAN, |distribution| distribution.inverse_cdf(probability))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_match_printed_tables() {
        let pairs = [
            (normal_quantile(0.975), 1.959964),
            (t_quantile(0.975, 5.0), 2.570582),
            (t_quantile(0.975, 1e9), 1.959964),
            (t_two_sided(1.959964, 1e9), 0.05),
            (chi_square_quantile(0.95, 1.0), 3.841459),
            (chi_square_tail(18.307038, 10.0), 0.05),
            (f_tail(3.325835, 5.0, 10.0), 0.05),
            (binomial_interval(40, 40, 0.95).0, 0.025f64.powf(1.0 / 40.0)),
        ];
        for (found, printed) in pairs {
            assert!((found - printed).abs() < 1e-6, "{found} against {printed}");
        }
    }

    #[test]
    fn holm_counts_missing_tests_and_keeps_the_order() {
        assert_eq!(holm(&[Some(0.25), None, Some(0.125)]), [Some(0.5), None, Some(0.375)]);
        assert!(t_two_sided(f64::NAN, 3.0).is_nan());
    }
}
