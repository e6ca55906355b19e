//! The Laplace approximation over all the random raters and pools at once, and its gradient.
//!
//! These *effects* `e` have the SDs `Λ`, which are zero for fixed raters. With their gradient `g` and negative
//! Hessian `J`, and `G = (I + ΛJΛ)⁻¹`,
//!
//! ```text
//! LL = l(e) - e'g/2 - log det(I + ΛJΛ)/2        at the mode, where e = Λ²g
//! ```
//!
//! This form is smooth through an SD of zero.

use crate::{Correction, Curvature, Detail, Likelihood, Quadrature, Request, Sides, Sums};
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

/// With pools and more effects than this, one more matrix of their size is worth more than the time to find it.
const MOST_KEPT: usize = 1000;

/// The marginal likelihood with the random effects integrated out too.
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
    pub(crate) factor: Cholesky,
}

/// The gradient of `LL`, with the matrices that it needed.
#[derive(Clone, Debug)]
pub struct Slope {
    /// The gradient in every parameter but the random effects.
    pub gradient: Vec<f64>,
    /// The derivatives in the variances of the raters and of the pools, which at zero decide a boundary.
    pub variance_scores: [f64; 2],
    /// The same for halo.
    pub halo_score: f64,
    /// `λ = -W s/2`, for the gradient `s` of `tr(WJ)` in the effects: their mean less their mode.
    pub skew: Vec<f64>,
    /// `G`, with zeros for known raters.
    pub(crate) shrinkage: Inverse,
    pub(crate) sides: Sides,
    /// `λ` over `Λ`.
    pub(crate) shrunk_tilt: Vec<f64>,
    /// A large one is not kept, but found again if the information needs it.
    pub(crate) whitener: Option<InverseFactor>,
}

/// The raters at one point of the search for their mode.
struct Position {
    values: Vec<f64>,
    /// The effects, with zero for the known and the fixed.
    effects: Vec<f64>,
    sums: Sums<f64>,
    /// The log-likelihood with the raters' log density.
    merit: f64,
}

struct ModeSearch<'a> {
    laplace: &'a Laplace<'a>,
    nearby: Option<&'a Mode>,
    sides: Sides,
    here: Position,
    /// The latest factor of `I + ΛJΛ`, unless that of the nearby mode still serves.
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
            self.fresh = Some(self.sides.factor(&sums.raters).ok_or(())?);
        }
        let factor = self.fresh.as_ref().or(self.nearby.map(|mode| &mode.factor)).ok_or(())?;
        let step = self.sides.times(factor.solve(&self.sides.residual(&sums.gradient, effects)));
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
        let there = self.laplace.position(values, self.sides, self.refactors).ok_or(())?;
        let falls = there.merit < self.here.merit - 1e-9 * there.merit.abs();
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
        Correction { sds: self.sides.sds, shrinkage: self.shrinkage.stored(), skew: &self.skew }
    }

    /// `W = ΛGΛ`, the covariance of the effects given all else.
    pub fn into_covariance(mut self) -> Inverse {
        self.shrinkage.scale_sides(self.sides.raters, self.sides.true_sds());
        self.shrinkage
    }

    /// `W` times a vector.
    pub fn covariance_times(&self, vector: &[f64]) -> Vec<f64> {
        self.sides.times(self.shrinkage.apply(&self.sides.times(vector.to_vec())))
    }
}

impl Laplace<'_> {
    /// Finds the mode by damped Newton steps from the raters in `values`. A `nearby` mode speeds it up.
    ///
    /// Gives nothing if the likelihood is not finite there.
    pub fn mode(&self, mut values: Vec<f64>, nearby: Option<&Mode>) -> Option<Mode> {
        let structure = self.likelihood.structure();
        let (sides, refactors) =
            (Sides::new(structure, &values), structure.effects() <= MANY_RATERS || nearby.is_none());
        self.clear_idle(sides, &mut values);
        let here = self.position(values, sides, refactors)?;
        let mut search = ModeSearch {
            laplace: self,
            nearby,
            sides,
            here,
            fresh: None,
            last_size: f64::INFINITY,
            refactors,
            found: None,
        };
        climb(&mut search, MOST_STEPS, MOST_ATTEMPTS)
            .ok()
            .filter(|(_, ending)| *ending == Ending::Arrived)?;
        let mut mode = search.found.filter(|mode| mode.log_likelihood.is_finite())?;
        self.clear_idle(sides, &mut mode.values);
        Some(mode)
    }

    /// Sets the effects whose SD is zero to zero.
    fn clear_idle(&self, sides: Sides, values: &mut [f64]) {
        let known: Vec<f64> = self.known.iter().map(|&rater| values[rater]).collect();
        sides.random().filter(|&effect| sides.is_idle(effect)).for_each(|effect| values[effect] = 0.0);
        self.known.iter().zip(known).for_each(|(&rater, value)| values[rater] = value);
    }

    /// The random effects among some `values`, with zero for known and fixed raters.
    pub fn effects(&self, values: &[f64]) -> Vec<f64> {
        let random = Sides::new(self.likelihood.structure(), values).random();
        let mut effects = values[..random.end].to_vec();
        effects[..random.start].fill(0.0);
        self.mask(&mut effects);
        effects
    }

    /// Counts a pass, and says whether to make it.
    pub(crate) fn goes_on(&self) -> bool {
        self.stage.is_none_or(|stage| stage.advance(1).is_ok())
    }

    fn position(&self, values: Vec<f64>, sides: Sides, with_curvature: bool) -> Option<Position> {
        let (raters, curvature) = (
            self.likelihood.structure().effects(),
            if with_curvature { Curvature::Full } else { Curvature::None },
        );
        let mut sums =
            self.goes_on().then(|| self.sums(&values, Request { curvature, detail: Detail::Raters }))?;
        sums.gradient.truncate(raters);
        let effects = self.effects(&values);
        let merit = sums.value - sides.penalty(&effects);
        Some(Position { values, effects, sums, merit })
    }

    /// The gradient at a mode, by two reverse sweeps. Their cost does not grow with the parameters.
    pub fn slope(&self, mode: &Mode) -> Slope {
        let mut slope = self.slope_near(mode, &vec![0.0; mode.score.len()]);
        let (structure, mut sums) = (self.likelihood.structure(), self.sweep(mode, slope.correction()));
        Sides::parameters(structure).for_each(|(_, sd)| sums.gradient[sd] = slope.gradient[sd]);
        (slope.gradient, slope.halo_score) = (sums.gradient, sums.halo_score);
        slope
    }

    /// The same by one sweep, given an `earlier` value of `λ`. All is exact but the gradient in the
    /// parameters of `l` that are not random, from which the caller takes `X'(λ - earlier)`, for
    /// their cross information `X` with the effects. Near the optimum, an old `X` does as well.
    pub fn slope_near(&self, mode: &Mode, earlier: &[f64]) -> Slope {
        let structure = self.likelihood.structure();
        let (sides, whitener) = (Sides::new(structure, &mode.values), mode.factor.inverse_factor());
        let mut shrinkage = whitener.inverse();
        shrinkage.clear(self.known);
        let whitener = Some(whitener).filter(|_| structure.effects() <= MOST_KEPT || !structure.terms.pools);
        let Sums { mut gradient, halo_score, .. } =
            self.sweep(mode, Correction { sds: sides.sds, shrinkage: shrinkage.stored(), skew: earlier });
        // The sweep's gradient in the effects is g - s/2 - Jλ.
        let random = sides.random();
        add_scaled(&mut gradient[random.clone()], 1.0, &mode.curvature.apply(earlier)[random.clone()]);
        let tilt = gradient.iter().zip(&mode.score).map(|(tilted, score)| tilted - score).collect();
        let shrunk_tilt = shrinkage.apply(&sides.times(tilt));
        let skew = sides.times(shrunk_tilt.clone());
        add_scaled(&mut gradient[random.clone()], -1.0, &mode.curvature.apply(&skew)[random]);

        let traces = shrinkage.stored().traces_by_halves(&mode.curvature, sides.raters);
        let mut variance_scores = [0.0; 2];
        for (kind, parameter) in Sides::parameters(structure) {
            let (sd, score) = (sides.sds[kind], &mode.score[sides.of_kind(kind)]);
            let slope = sd * dot(score, score) + 2.0 * dot(&shrunk_tilt[sides.of_kind(kind)], score)
                - dot(&traces[kind], &sides.sds);
            (gradient[parameter], variance_scores[kind]) = (slope, slope / (2.0 * sd));
        }
        Slope { gradient, variance_scores, halo_score, skew, shrinkage, sides, shrunk_tilt, whitener }
    }

    fn sweep(&self, mode: &Mode, correction: Correction) -> Sums<f64> {
        self.sums(&mode.values, Request { curvature: Curvature::None, detail: Detail::Corrected(correction) })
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
