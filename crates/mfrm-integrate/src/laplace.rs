//! The Laplace approximation over all the raters at once, and its gradient.
//!
//! With the raters' variance `τ`, their gradient `g` and negative Hessian `J`, and `G = (I + τJ)⁻¹`,
//!
//! ```text
//! LL = l(u) - u'g/2 - log det(I + τJ)/2        at the mode, where u = τ g
//! ```
//!
//! This form is smooth through `τ = 0`.

use crate::{Correction, Curvature, Detail, Likelihood, Quadrature, Request, Sums};
use mfrm_linalg::{Cholesky, Inverse, InverseFactor, Symmetric, add_scaled, dot, largest};

/// The mode is found when a Newton step moves no rater by more than this. That step is still taken.
const MODE_TOLERANCE: f64 = 1e-8;
const MOST_STEPS: usize = 200;
/// With more raters than this, steps on an old factorisation are cheaper than a new one.
const MANY_RATERS: usize = 64;

/// The marginal likelihood with the raters integrated out too.
#[derive(Clone, Copy, Debug)]
pub struct Laplace<'a> {
    /// The likelihood given the raters.
    pub likelihood: &'a Likelihood,
    /// The nodes for ability.
    pub quadrature: &'a Quadrature,
    /// Raters whose severity is a known offset, outside the population.
    pub known: &'a [usize],
}

/// The raters at their conditional mode.
#[derive(Clone, Debug)]
pub struct Mode {
    /// Every parameter, with the raters at the mode.
    pub values: Vec<f64>,
    /// `LL`.
    pub log_likelihood: f64,
    /// Whether a posterior has weight at an end of its nodes.
    pub reaches_edge: bool,
    pub(crate) score: Vec<f64>,
    pub(crate) curvature: Symmetric,
    factor: Cholesky,
}

/// The gradient of `LL`, with the matrices that it needed.
#[derive(Clone, Debug)]
pub struct Slope {
    /// The gradient in every parameter but the raters.
    pub gradient: Vec<f64>,
    /// The derivative in the raters' variance, which at zero decides the boundary.
    pub variance_score: f64,
    /// `G`, with zeros for known raters. The raters' conditional covariance is `W = τG`.
    pub shrinkage: Inverse,
    /// `λ = -W s/2`, for the gradient `s` of `tr(WJ)` in the raters: their mean less their mode.
    pub skew: Vec<f64>,
    pub(crate) variance: f64,
    pub(crate) shrunk_tilt: Vec<f64>,
    pub(crate) whitener: InverseFactor,
}

impl Slope {
    /// The constants that a pass needs to differentiate the Laplace term.
    pub fn correction(&self) -> Correction<'_> {
        Correction { variance: self.variance, shrinkage: self.shrinkage.stored(), skew: &self.skew }
    }
}

impl Laplace<'_> {
    /// Finds the mode by damped Newton steps from the raters in `values`. A `nearby` mode speeds it up.
    ///
    /// Gives nothing if the likelihood is not finite there.
    pub fn mode(&self, mut values: Vec<f64>, nearby: Option<&Mode>) -> Option<Mode> {
        let structure = self.likelihood.structure();
        let (raters, variance) = (structure.raters, values[structure.rater_sd()].powi(2));
        let mut effects = values[..raters].to_vec();
        self.mask(&mut effects);
        let mut fresh: Option<Cholesky> = None;
        let mut refactor = raters <= MANY_RATERS || nearby.is_none();
        let (mut step, mut last_merit, mut last_size) = (vec![0.0; raters], f64::NEG_INFINITY, f64::INFINITY);
        for _ in 0..MOST_STEPS {
            let curvature = if refactor { Curvature::Full } else { Curvature::None };
            let mut sums = self.sums(&values, Request { curvature, detail: Detail::Raters });
            sums.gradient.truncate(raters);
            let merit =
                sums.value - if variance > 0.0 { dot(&effects, &effects) / (2.0 * variance) } else { 0.0 };
            if variance > 0.0 && merit < last_merit - 1e-9 * merit.abs() {
                step.iter_mut().for_each(|step| *step /= 2.0);
                add_scaled(&mut effects, -1.0, &step);
                add_scaled(&mut values[..raters], -1.0, &step);
                continue;
            }
            if refactor {
                fresh = Some(sums.raters.scaled(variance, 1.0).into_cholesky().ok()?);
            }
            let residual: Vec<f64> =
                sums.gradient.iter().zip(&effects).map(|(score, effect)| variance * score - effect).collect();
            step = fresh.as_ref().or(nearby.map(|mode| &mode.factor))?.solve(&residual);
            let size = Some(largest(&step)).filter(|size| size.is_finite())?;
            add_scaled(&mut effects, 1.0, &step);
            add_scaled(&mut values[..raters], 1.0, &step);
            if refactor && size < MODE_TOLERANCE {
                let factor = fresh?;
                add_scaled(&mut sums.gradient, -1.0, &sums.raters.apply(&step));
                let value = sums.value + dot(&sums.gradient, &step);
                let log_likelihood = value - 0.5 * (dot(&effects, &sums.gradient) + factor.log_determinant());
                let Sums { gradient: score, raters: curvature, reaches_edge, .. } = sums;
                return log_likelihood.is_finite().then_some(Mode {
                    values,
                    log_likelihood,
                    reaches_edge,
                    score,
                    curvature,
                    factor,
                });
            }
            // The share of this step's error that is left after it.
            let rate = if refactor {
                size
            } else if last_size.is_finite() {
                size / last_size
            } else {
                0.1
            };
            refactor = raters <= MANY_RATERS || rate > 0.3 || size * rate < 0.3 * MODE_TOLERANCE;
            (last_merit, last_size) = (merit, size);
        }
        None
    }

    /// The gradient at a mode, by two reverse sweeps. Their cost does not grow with the parameters.
    pub fn slope(&self, mode: &Mode) -> Slope {
        let mut slope = self.slope_near(mode, &vec![0.0; mode.score.len()]);
        let spread = self.likelihood.structure().rater_sd();
        let gradient = self.sweep(mode, slope.correction());
        slope.gradient[..spread].copy_from_slice(&gradient[..spread]);
        slope
    }

    /// The same by one sweep, given an `earlier` value of `λ`. All is exact but the gradient in the
    /// effects, the steps and the SD of ability, from which the caller takes `X'(λ - earlier)`, for
    /// their cross information `X` with the raters. Near the optimum, an old `X` does as well.
    pub fn slope_near(&self, mode: &Mode, earlier: &[f64]) -> Slope {
        let structure = self.likelihood.structure();
        let sd = mode.values[structure.rater_sd()];
        let (variance, whitener) = (sd * sd, mode.factor.inverse_factor());
        let mut shrinkage = whitener.inverse();
        shrinkage.clear(self.known);
        let mut gradient =
            self.sweep(mode, Correction { variance, shrinkage: shrinkage.stored(), skew: earlier });
        // The sweep's gradient in the raters is g - s/2 - Jλ.
        let by_raters = &mut gradient[..structure.raters];
        add_scaled(by_raters, 1.0, &mode.curvature.apply(earlier));
        let tilt: Vec<f64> =
            by_raters.iter().zip(&mode.score).map(|(tilted, score)| tilted - score).collect();
        let shrunk_tilt = shrinkage.apply(&tilt);
        let skew: Vec<f64> = shrunk_tilt.iter().map(|tilt| variance * tilt).collect();
        add_scaled(by_raters, -1.0, &mode.curvature.apply(&skew));
        let variance_score = 0.5
            * (dot(&mode.score, &mode.score) - shrinkage.stored().trace_with(&mode.curvature))
            + dot(&shrunk_tilt, &mode.score);
        gradient[structure.rater_sd()] = 2.0 * sd * variance_score;
        Slope { gradient, variance_score, shrinkage, skew, variance, shrunk_tilt, whitener }
    }

    fn sweep(&self, mode: &Mode, correction: Correction) -> Vec<f64> {
        self.sums(&mode.values, Request { curvature: Curvature::None, detail: Detail::Corrected(correction) })
            .gradient
    }

    /// A pass in which the known raters have no gradient and no curvature.
    pub fn sums(&self, values: &[f64], request: Request) -> Sums<f64> {
        self.without_known(self.likelihood.sums(values, self.quadrature, request))
    }

    pub(crate) fn without_known(&self, mut sums: Sums<f64>) -> Sums<f64> {
        self.mask(&mut sums.gradient);
        if sums.raters.size() > 0 {
            sums.raters.clear_all(self.known);
        }
        for &rater in self.known {
            (0..sums.others.columns()).for_each(|column| sums.others[(rater, column)] = 0.0);
        }
        sums
    }

    fn mask(&self, by_rater: &mut [f64]) {
        self.known.iter().for_each(|&rater| by_rater[rater] = 0.0);
    }
}
