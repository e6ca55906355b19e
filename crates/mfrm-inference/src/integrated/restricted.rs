//! The restricted likelihood of the raters' variance `τ`, and the grid that integrates over it.
//!
//! ```text
//! rl(τ) = Σ [ c² τ / (1 + τd) - log(1 + τd) ] / 2        weight = exp(rl) sqrt(Σ (d / (1 + τd))²)
//! ```

use super::grid::{VarianceGrid, Walk};
use super::quadratic::shrunk;
use super::spectrum::Spectrum;
use mfrm_kernel::root::{Probe, find_root};
use mfrm_table::Level;

/// The spacing in `log τ`, as a share of its standard error, and the most that it may be.
const SPACING: f64 = 0.9;
const WIDEST_SPACING: f64 = 0.7;

pub(super) struct Restricted {
    /// `(d, c²)`.
    evidence: Vec<(f64, f64)>,
    /// `(d, how many times it counts)`.
    values: Vec<(f64, f64)>,
    /// What keeps the likelihood at the fit as it was before the evidence was rescaled.
    constant: f64,
}

impl Restricted {
    /// Gives nothing if the ratings say nothing of how the raters differ.
    pub(super) fn new(spectrum: &Spectrum) -> Option<Self> {
        let evidence = spectrum
            .values
            .iter()
            .zip(&spectrum.loadings)
            .map(|(&value, loading)| (value, loading * loading));
        let values = spectrum.counted_values();
        (!values.is_empty()).then(|| Self { evidence: evidence.collect(), values, constant: 0.0 })
    }

    /// The factor on the evidence under which, before restriction, the `fitted` variance is its maximum.
    ///
    /// The score in `τ` is `(E[u'u]/τ² - Σ 1/τ)/2`. The expansion takes the raters' mean to be their mode, and the
    /// fit knows that it is `λ` further out, which multiplies `u'u` by `1 + 2λ'u/u'u`. The fit's score is zero, so
    /// that factor is the fit's `tr((I + τJ)⁻¹ J)` over the expansion's `u'u/τ²`. It matters when raters have few ratings.
    pub(super) fn calibration(&self, fitted: f64, fit_trace: f64) -> f64 {
        Some(fit_trace / self.squares(fitted)[0])
            .filter(|factor| factor.is_finite())
            .map_or(1.0, |factor| factor.clamp(0.5, 2.0))
    }

    pub(super) fn calibrated(mut self, fitted: f64, factor: f64) -> Self {
        let before = self.log_likelihood(fitted);
        self.evidence.iter_mut().for_each(|term| term.1 *= factor);
        Self { constant: before - self.log_likelihood(fitted), ..self }
    }

    /// The maximiser, which is never below the `fitted` variance.
    pub(super) fn maximum(&self, fitted: f64) -> Option<f64> {
        if self.squares(fitted)[0] <= self.trace(fitted)[0] {
            return Some(fitted);
        }
        let scale = self.standard_error(fitted);
        find_root([fitted, f64::INFINITY], fitted + 0.1 * scale, |variance| {
            let ([squares, squares_fall], [trace, trace_fall]) =
                (self.squares(variance), self.trace(variance));
            // In a balanced design trace / squares is a straight line.
            let step = (squares - trace) / (trace * squares_fall / squares - trace_fall);
            Probe { is_below: squares > trace, step, tolerance: 1e-6 * scale }
        })
    }

    /// The nodes about the `maximum`, weighted by the likelihood and Jeffreys' factor.
    pub(super) fn grid(&self, maximum: f64, largest: f64, level: Level) -> Option<VarianceGrid> {
        let walk = self.walk(maximum, largest, WIDEST_SPACING, level);
        walk.grid(|variance| Some(self.log_likelihood(variance) + self.log_prior(variance)))
    }

    pub(super) fn walk(&self, maximum: f64, largest: f64, widest_spacing: f64, level: Level) -> Walk {
        let detectable = self.standard_error(0.0).min(0.1 * largest);
        let centre = maximum.max(detectable).min(largest);
        let above = centre + self.standard_error(centre);
        Walk {
            centre,
            spacing: widest_spacing.min(SPACING * self.standard_error(above) / above),
            detectable,
            largest,
            level,
        }
    }

    /// `rl(τ)`.
    pub(super) fn log_likelihood(&self, variance: f64) -> f64 {
        let gain: f64 = self.evidence.iter().map(|&(value, size)| size * shrunk(variance, value)).sum();
        let cost: f64 = self.values.iter().map(|&(value, count)| count * (1.0 + variance * value).ln()).sum();
        self.constant + 0.5 * (gain - cost)
    }

    /// Jeffreys' density of `log τ`.
    pub(super) fn log_prior(&self, variance: f64) -> f64 {
        (variance / self.standard_error(variance)).ln()
    }

    /// From the expected information.
    fn standard_error(&self, variance: f64) -> f64 {
        (2.0 / self.trace(variance)[1]).sqrt()
    }

    /// `Σ c² / (1 + τd)²`, the positive part of twice the score, and the rate at which it falls.
    fn squares(&self, variance: f64) -> [f64; 2] {
        self.evidence.iter().fold([0.0; 2], |[sum, fall], &(value, size)| {
            let kept = (1.0 + variance * value).recip();
            [sum + size * kept * kept, fall + 2.0 * size * value * kept.powi(3)]
        })
    }

    /// `Σ d / (1 + τd)`, the negative part of twice the score, and the rate at which it falls.
    fn trace(&self, variance: f64) -> [f64; 2] {
        self.values.iter().fold([0.0; 2], |[sum, fall], &(value, count)| {
            let term = value / (1.0 + variance * value);
            [sum + count * term, fall + count * term * term]
        })
    }
}
