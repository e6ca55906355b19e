//! The restricted likelihood of the raters' variance `τ`, and the grid that integrates over it.
//!
//! ```text
//! rl(τ) = Σ [ c² τ / (1 + τd) - log(1 + τd) ] / 2        weight = exp(rl) sqrt(Σ (d / (1 + τd))²)
//! ```

use super::quadratic::shrunk;
use super::spectrum::Spectrum;
use mfrm_kernel::root::{Probe, find_root};
use mfrm_table::Level;

/// The spacing in `log τ`, as a share of its standard error, and the most that it may be.
const SPACING: f64 = 0.9;
const WIDEST_SPACING: f64 = 0.7;
/// The grid ends where the weight is this share of an interval's tail.
const NEGLIGIBLE: f64 = 1e-4;
/// Below this share of the smallest variance that the ratings can detect, one node stands for the rest.
const UNDETECTABLE: f64 = 0.03;
const MOST_NODES: usize = 1000;

pub(super) struct Restricted {
    /// `(d, c²)`.
    evidence: Vec<(f64, f64)>,
    /// `(d, how many times it counts)`.
    values: Vec<(f64, f64)>,
}

/// Values of `τ`, with weights that sum to one.
pub(super) struct VarianceGrid {
    pub(super) variances: Vec<f64>,
    pub(super) weights: Vec<f64>,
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
        (!values.is_empty()).then(|| Self { evidence: evidence.collect(), values })
    }

    /// Rescales the evidence so that, before restriction, the `fitted` variance is its maximum.
    ///
    /// The fit allows for the change of `J` with the raters, and the expansion does not. With few
    /// ratings for each rater that would bias `τ` down. `fit_trace` is the fit's `tr((I + τJ)⁻¹ J)`.
    pub(super) fn calibrate(&mut self, fitted: f64, fit_trace: f64) {
        let factor = fit_trace / self.squares(fitted)[0];
        let factor = if factor.is_finite() { factor.clamp(0.5, 2.0) } else { 1.0 };
        self.evidence.iter_mut().for_each(|term| term.1 *= factor);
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

    /// The trapezoid rule in `log τ`, outwards from the `maximum` until the weight is negligible.
    pub(super) fn grid(&self, maximum: f64, level: Level) -> Option<VarianceGrid> {
        let detectable = self.standard_error(0.0);
        let centre = maximum.max(detectable);
        let above = centre + self.standard_error(centre);
        let spacing = WIDEST_SPACING.min(SPACING * self.standard_error(above) / above);
        let (ratio, depth) = (spacing.exp(), (NEGLIGIBLE * level.tail()).ln());
        let mut nodes = vec![(centre, self.log_weight(centre))];
        let mut top = nodes[0].1;
        for factor in [ratio, ratio.recip()] {
            let (mut variance, mut last) = nodes[0];
            loop {
                variance *= factor;
                let log_weight = self.log_weight(variance);
                if !log_weight.is_finite() || nodes.len() > MOST_NODES {
                    return None;
                }
                top = top.max(log_weight);
                if log_weight < top + depth {
                    break;
                }
                if variance < UNDETECTABLE * detectable
                    && (last - log_weight - spacing).abs() < 0.02 * spacing
                {
                    // From here down the weights are a geometric series.
                    nodes.push((variance / (1.0 + factor), log_weight - (1.0 - factor).ln()));
                    break;
                }
                nodes.push((variance, log_weight));
                last = log_weight;
            }
        }
        let (variances, mut weights): (Vec<f64>, Vec<f64>) =
            nodes.iter().map(|node| (node.0, (node.1 - top).exp())).unzip();
        let total: f64 = weights.iter().sum();
        weights.iter_mut().for_each(|weight| *weight /= total);
        Some(VarianceGrid { variances, weights })
    }

    /// The density of `log τ`, but for a constant.
    fn log_weight(&self, variance: f64) -> f64 {
        let gain: f64 = self.evidence.iter().map(|&(value, size)| size * shrunk(variance, value)).sum();
        let cost: f64 = self.values.iter().map(|&(value, count)| count * (1.0 + variance * value).ln()).sum();
        0.5 * (gain - cost) + (variance / self.standard_error(variance)).ln()
    }

    /// From the expected information. Jeffreys' factor is one over it.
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
