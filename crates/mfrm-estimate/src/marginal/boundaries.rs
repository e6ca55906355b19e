//! Whether an estimated variance has its maximum at zero. The score in the variance there decides.

use super::problem::{Optimum, Problem, Setting};
use super::spreads::Spreads;
use crate::checks::BOUNDARY_SCORE;
use crate::start::Start;
use crate::{Checks, FitError, Stop};
use mfrm_integrate::{Curvature, Detail, Likelihood, Quadrature, Request, Rule, Sides};
use mfrm_linalg::dot;
use mfrm_model::Variance::{self, Ability, Halo, Pools, Raters};
use mfrm_table::Stat;

/// A score at zero above this is positive beyond doubt, even from a rough fit.
const CLEAR_SCORE: f64 = 1.0;
/// An SD within this many of its standard errors of zero is tried there.
const NEAR_ZERO: f64 = 0.2;

/// What was found of each variance at zero.
#[derive(Default)]
pub(super) struct Boundaries {
    reached: Vec<Variance>,
    /// On the fit's own rule and on the finer one.
    rater_scores: Option<[f64; 2]>,
    person_score: Option<f64>,
}

impl Boundaries {
    pub(super) fn has_reached(&self, variance: Variance) -> bool {
        self.reached.contains(&variance)
    }

    pub(super) fn record(&self, checks: &mut Checks) {
        checks.estimated_variance_boundary = self.has_reached(Raters);
        checks.estimated_person_variance_boundary = self.has_reached(Ability);
        checks.estimated_halo_variance_boundary = self.has_reached(Halo);
        checks.estimated_pool_variance_boundary = self.has_reached(Pools);
        checks.person_zero_variance_score =
            self.person_score.map_or(checks.person_zero_variance_score, Stat::new);
        if let Some(scores) = self.rater_scores {
            [checks.zero_variance_score, checks.higher_order_zero_variance_score] = scores.map(Stat::new);
        }
    }
}

/// Fits each estimated variance of the textbook model at zero too, as mfrmr does, and takes the best fit.
pub(super) fn refit_each<'a>(
    interior: Optimum<'a>,
    pooled: &'a Likelihood,
    start: &Start,
) -> Result<(Optimum<'a>, Boundaries), FitError> {
    let Problem { setting, likelihood, spreads: given, .. } = interior.problem;
    let at_zero = |likelihood, variance, start: &Start| {
        let problem = Problem::new(setting, likelihood, given.holding(variance, 0.0));
        let scores = |optimum: &Optimum| match variance {
            Raters => optimum.rater_scores(),
            _ => [optimum.person_score(interior.problem.likelihood); 2],
        };
        let rough = Problem { rough: true, ..problem.clone() }.maximise_from(start)?;
        match scores(&rough) {
            clear if clear[0] > CLEAR_SCORE => Ok((clear, None)),
            _ => problem.maximise(rough.values).map(|optimum| {
                let scores = scores(&optimum);
                let is_best =
                    scores[0] <= BOUNDARY_SCORE && optimum.log_likelihood >= interior.as_good_from();
                (scores, is_best.then_some(optimum))
            }),
        }
    };
    let flat_start = start.clone().without_persons();
    let (rater_scores, without_raters) = given[Raters]
        .is_none()
        .then(|| at_zero(likelihood, Raters, &start.without_raters()))
        .transpose()?
        .unzip();
    let (person_scores, without_persons) =
        given[Ability].is_none().then(|| at_zero(pooled, Ability, &flat_start)).transpose()?.unzip();
    let (best, reached) = match (without_raters.flatten(), without_persons.flatten()) {
        (Some(_), Some(_)) => {
            let neither = given.holding(Raters, 0.0).holding(Ability, 0.0);
            (Problem::new(setting, pooled, neither).maximise_from(&flat_start)?, vec![Raters, Ability])
        }
        (Some(best), None) => (best, vec![Raters]),
        (None, Some(best)) => (best, vec![Ability]),
        (None, None) => (interior, Vec::new()),
    };
    Ok((best, Boundaries { reached, rater_scores, person_score: person_scores.map(|scores| scores[0]) }))
}

/// Holds at zero those SDs that the search has brought near it, if their scores there agree. A likelihood is
/// even in each SD, so a search nears zero as it would any other maximum.
pub(super) fn settle(mut best: Optimum) -> Result<(Optimum, Boundaries), FitError> {
    let (Problem { setting, likelihood, spreads: given, floor, .. }, mut reached) =
        (best.problem.clone(), Vec::new());
    let mut released = Vec::new();
    for _ in 0..2 * Variance::ALL.len() {
        let free = best.problem.spreads.free().filter(|variance| !released.contains(variance));
        let tried: Vec<Variance> =
            free.filter(|&variance| best.is_vanishing(variance)).chain(reached.iter().copied()).collect();
        if tried.len() == reached.len() {
            break;
        }
        let Ok(trial) =
            Problem::new(setting, likelihood, at_zero(setting, given, &tried, floor)).resume(&best)
        else {
            break;
        };
        let (before, rises) =
            (released.len(), |variance: &&Variance| trial.variance_score(**variance) > BOUNDARY_SCORE);
        released.extend(tried.iter().filter(rises));
        // A search may have gone below the floor, where the likelihood is a little higher.
        let has_sunk = tried.contains(&Ability) && best.problem.sd(&best.values, Ability) < 2.0 * floor;
        let is_as_good = trial.log_likelihood >= best.as_good_from() || has_sunk || !best.converged;
        if released.len() == before && is_as_good {
            (best, reached) = (trial, tried);
        } else if released.len() == before || reached.iter().any(|variance| released.contains(variance)) {
            break;
        }
    }
    let rater_scores = reached.contains(&Raters).then(|| best.rater_scores());
    let person_score = reached.contains(&Ability).then(|| best.variance_score(Ability));
    Ok((best, Boundaries { reached, rater_scores, person_score }))
}

/// While persons have prior means, the SD of ability stops at its `floor`.
fn at_zero(setting: &Setting, given: Spreads, variances: &[Variance], floor: f64) -> Spreads {
    let spreads = variances.iter().fold(given, |spreads, &variance| spreads.holding(variance, 0.0));
    if variances.contains(&Ability) && setting.has_means(spreads) {
        spreads.holding(Ability, floor)
    } else {
        spreads
    }
}

impl Optimum<'_> {
    fn is_vanishing(&self, variance: Variance) -> bool {
        let sd = self.problem.sd(&self.values, variance);
        let curvature = self.curvatures.iter().find(|own| own.0 == variance).map_or(0.0, |own| own.1.abs());
        // A search that is sent below the floor ends where it was.
        let was_stopped = self.trace.last().is_some_and(|stage| stage.stop != Stop::Converged);
        let is_sinking = self.problem.floor > 0.0 && (was_stopped || sd < 2.0 * self.problem.floor);
        sd * curvature.sqrt() < NEAR_ZERO || variance == Ability && is_sinking
    }

    /// The derivative of the log-likelihood in a variance that is held.
    pub(super) fn variance_score(&self, variance: Variance) -> f64 {
        let sd = self.problem.sd(&self.values, variance);
        match (variance, &self.point) {
            (Ability, _) if sd == 0.0 => self.person_score(self.problem.likelihood),
            (Ability, Some(point)) => point.slope.gradient[self.problem.structure().person_sd()] / (2.0 * sd),
            (Halo, Some(point)) => point.slope.halo_score,
            (_, Some(point)) => point.slope.variance_scores[usize::from(variance == Pools)],
            (Raters | Pools, None) => self.effect_score(variance, &self.quadrature),
            (_, None) => {
                let sums = self.problem.likelihood.sums(&self.values, &self.quadrature, Request::GRADIENT);
                if variance == Halo {
                    sums.halo_score
                } else {
                    sums.gradient[self.problem.structure().person_sd()] / (2.0 * sd)
                }
            }
        }
    }

    fn rater_scores(&self) -> [f64; 2] {
        let finer = Quadrature::new(self.quadrature.rule().finer(), self.problem.likelihood);
        let refined = match self.point {
            Some(_) => self
                .problem
                .evaluate(self.values.clone(), &finer, None)
                .map_or(f64::NAN, |point| point.slope.variance_scores[0]),
            None => self.effect_score(Raters, &finer),
        };
        [self.variance_score(Raters), refined]
    }

    /// `(g'g - tr J)/2` over the raters or the pools, where no effect is random.
    fn effect_score(&self, variance: Variance, quadrature: &Quadrature) -> f64 {
        let request = Request { curvature: Curvature::Diagonal, detail: Detail::Raters };
        let sums = self.problem.laplace(quadrature).sums(&self.values, request);
        let own = Sides::new(self.problem.structure(), &self.values).of_kind(usize::from(variance == Pools));
        let score = &sums.gradient[own.clone()];
        0.5 * (dot(score, score) - sums.raters.diagonal()[own].iter().sum::<f64>())
    }

    /// The derivative in the variance of ability at zero: half the second derivative in its SD, which a
    /// dual pass on two nodes gives exactly.
    fn person_score(&self, likelihood: &Likelihood) -> f64 {
        let spread = likelihood.structure().person_sd();
        let mut direction = vec![0.0; self.values.len()];
        direction[spread] = 1.0;
        let detail =
            self.point.as_ref().map_or(Detail::Gradient, |point| Detail::Corrected(point.slope.correction()));
        let (quadrature, request) = (
            Quadrature::new(Rule::GaussHermite(2), likelihood),
            Request { curvature: Curvature::None, detail },
        );
        0.5 * likelihood.moving_sums(&self.values, &direction, &quadrature, request).gradient[spread]
    }
}
