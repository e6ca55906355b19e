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
use mfrm_kernel::newton::{Ascent, Ending, climb};
use mfrm_linalg::{Cholesky, Inverse, InverseFactor, Symmetric, add_scaled, dot, largest};
use mfrm_table::Stage;
use std::mem::take;

/// The mode is found when a Newton step moves no rater by more than this. That step is still taken.
const MODE_TOLERANCE: f64 = 1e-8;
const MOST_STEPS: u32 = 200;
const MOST_ATTEMPTS: i32 = 60;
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
    /// What hears of each pass. Once it is cancelled no mode is found, and the information means nothing.
    pub stage: Option<&'a Stage>,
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

/// The raters at one point of the search for their mode.
struct Position {
    values: Vec<f64>,
    /// The raters, with zero for the known ones.
    effects: Vec<f64>,
    sums: Sums<f64>,
    /// The log-likelihood with the raters' log density.
    merit: f64,
}

struct ModeSearch<'a> {
    laplace: &'a Laplace<'a>,
    nearby: Option<&'a Mode>,
    variance: f64,
    here: Position,
    /// The latest factor of `I + τJ`, unless that of the nearby mode still serves.
    fresh: Option<Cholesky>,
    /// Whether the latest pass found `J`, or once a step is proposed, whether the next will.
    refactors: bool,
    last_size: f64,
    found: Option<Mode>,
}

impl Ascent for ModeSearch<'_> {
    type Step = Vec<f64>;
    type Error = ();

    fn propose(&mut self) -> Result<Option<Vec<f64>>, ()> {
        let Position { effects, sums, .. } = &self.here;
        if self.refactors {
            self.fresh = Some(sums.raters.scaled(self.variance, 1.0).into_cholesky().map_err(drop)?);
        }
        let residual: Vec<f64> =
            sums.gradient.iter().zip(effects).map(|(score, effect)| self.variance * score - effect).collect();
        let step = self.fresh.as_ref().or(self.nearby.map(|mode| &mode.factor)).ok_or(())?.solve(&residual);
        let size = Some(largest(&step)).filter(|size| size.is_finite()).ok_or(())?;
        if self.refactors && size < MODE_TOLERANCE {
            self.found = self.fresh.take().map(|factor| self.here.finish(&step, factor));
            return Ok(None);
        }
        // The share of this step's error that is left after it.
        let rate = match self.last_size {
            _ if self.refactors => size,
            f64::INFINITY => 0.1,
            last => size / last,
        };
        self.refactors = step.len() <= MANY_RATERS || rate > 0.3 || size * rate < 0.3 * MODE_TOLERANCE;
        self.last_size = size;
        Ok(Some(step))
    }

    fn attempt(&mut self, step: &Vec<f64>, share: f64) -> Result<bool, ()> {
        let mut values = self.here.values.clone();
        add_scaled(&mut values[..step.len()], share, step);
        // The old matrix has been factorised, and two would double the memory.
        self.here.sums.raters = Symmetric::default();
        let there = self.laplace.position(values, self.variance, self.refactors).ok_or(())?;
        let falls = self.variance > 0.0 && there.merit < self.here.merit - 1e-9 * there.merit.abs();
        if !falls {
            self.here = there;
        }
        Ok(!falls)
    }
}

impl Position {
    /// The mode after a last step, which is too short to need a pass.
    fn finish(&mut self, step: &[f64], factor: Cholesky) -> Mode {
        let (mut values, mut score) = (take(&mut self.values), take(&mut self.sums.gradient));
        let curvature = take(&mut self.sums.raters);
        add_scaled(&mut self.effects, 1.0, step);
        add_scaled(&mut values[..step.len()], 1.0, step);
        add_scaled(&mut score, -1.0, &curvature.apply(step));
        let value = self.sums.value + dot(&score, step);
        let log_likelihood = value - 0.5 * (dot(&self.effects, &score) + factor.log_determinant());
        Mode { values, log_likelihood, reaches_edge: self.sums.reaches_edge, score, curvature, factor }
    }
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
    pub fn mode(&self, values: Vec<f64>, nearby: Option<&Mode>) -> Option<Mode> {
        let structure = self.likelihood.structure();
        let (variance, refactors) =
            (values[structure.rater_sd()].powi(2), structure.raters <= MANY_RATERS || nearby.is_none());
        let here = self.position(values, variance, refactors)?;
        let mut search = ModeSearch {
            laplace: self,
            nearby,
            variance,
            here,
            fresh: None,
            last_size: f64::INFINITY,
            refactors,
            found: None,
        };
        climb(&mut search, MOST_STEPS, MOST_ATTEMPTS)
            .ok()
            .filter(|(_, ending)| *ending == Ending::Arrived)?;
        search.found.filter(|mode| mode.log_likelihood.is_finite())
    }

    /// Counts a pass, and says whether to make it.
    pub(crate) fn goes_on(&self) -> bool {
        self.stage.is_none_or(|stage| stage.advance(1).is_ok())
    }

    fn position(&self, values: Vec<f64>, variance: f64, with_curvature: bool) -> Option<Position> {
        let (raters, curvature) = (
            self.likelihood.structure().raters,
            if with_curvature { Curvature::Full } else { Curvature::None },
        );
        let mut sums =
            self.goes_on().then(|| self.sums(&values, Request { curvature, detail: Detail::Raters }))?;
        sums.gradient.truncate(raters);
        let mut effects = values[..raters].to_vec();
        self.mask(&mut effects);
        let merit =
            sums.value - if variance > 0.0 { dot(&effects, &effects) / (2.0 * variance) } else { 0.0 };
        Some(Position { values, effects, sums, merit })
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
