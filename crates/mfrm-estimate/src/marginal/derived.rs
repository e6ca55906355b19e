//! What a marginal fit can rebuild from its saved values. Each is a function of those values alone,
//! so a reloaded fit gives the same bits as a fresh one.

use super::conclude::exactness;
use super::problem::{Expansion, Optimum, Problem, Setting, Spreads};
use crate::solution::{Pull, Solution};
use crate::{Checks, Combination, Covariance, Fit, FitError};
use mfrm_integrate::{Curvature, Detail, Exactness, Quadrature, Request, Rule};
use mfrm_linalg::{Inverse, Symmetric};
use mfrm_table::{Observer, Stat};

/// The random raters of a shared fit, given its calibration and all its ratings.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RaterPosterior {
    /// The covariance `W`. An anchored rater has zeros, as has every rater when their SD is zero.
    pub covariance: Inverse,
    /// `λ`: each rater's mean less their mode, to first order.
    pub skew: Vec<f64>,
}

/// The best fit at one value of the raters' SD.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ProfilePoint {
    /// The raters' SD.
    pub rater_sd: f64,
    /// The log-likelihood.
    pub log_likelihood: f64,
    /// Its derivative in the raters' variance.
    pub variance_score: f64,
    /// The SD of ability.
    pub person_sd: f64,
    /// The numerical checks. The information behind them is approximate.
    pub checks: Checks,
    values: Vec<f64>,
}

impl Fit {
    /// The rule that a marginal fit integrated ability with.
    pub fn rule(&self) -> Option<Rule> {
        self.record().rule
    }

    /// The conditional distribution of the raters of a shared fit, about their modes.
    ///
    /// # Errors
    /// The fit is by another method, or its values are not those of a fit.
    pub fn rater_posterior(&self) -> Result<RaterPosterior, FitError> {
        self.rater_posterior_observed(&Observer::default())
    }

    /// As [`rater_posterior`](Self::rater_posterior), telling an observer of each pass.
    ///
    /// # Errors
    /// As that, or the observer cancels.
    pub fn rater_posterior_observed(&self, observer: &Observer) -> Result<RaterPosterior, FitError> {
        self.require_shared("the raters' conditional distribution")?;
        self.with_problem(self.held_spreads(), observer, |problem, quadrature| {
            let structure = problem.structure();
            if !problem.has_random_raters() {
                return Ok(RaterPosterior {
                    covariance: Symmetric::diagonal_zeros(structure.raters).into(),
                    skew: vec![0.0; structure.raters],
                });
            }
            let mut slope =
                problem.evaluate(self.values().to_vec(), &quadrature, None).ok_or(FitError::NotFinite)?.slope;
            slope.shrinkage.scale(self.values()[structure.rater_sd()].powi(2));
            Ok(RaterPosterior { covariance: slope.shrinkage, skew: slope.skew })
        })
    }

    /// The log-likelihood given the raters of a shared fit, to second order at the estimates, also
    /// where their variance is estimated as zero. A free SD of ability is the last coordinate.
    ///
    /// # Errors
    /// The fit is by another method.
    pub fn expansion(&self) -> Result<Expansion, FitError> {
        self.require_shared("the expansion in the raters")?;
        // Any positive SD asks for the whole of the raters' block.
        let spreads = Spreads { rater: Some(1.0), ..self.held_spreads() };
        self.with_problem(spreads, &Observer::default(), |problem, quadrature| {
            Ok(problem.expand(self.values(), &quadrature))
        })
    }

    /// Refits a shared fit with the raters' SD held, starting from a `nearby` point or from the fit.
    ///
    /// # Errors
    /// The fit is by another method, or the likelihood is not finite there.
    pub fn profile_point(
        &self,
        rater_sd: f64,
        nearby: Option<&ProfilePoint>,
    ) -> Result<ProfilePoint, FitError> {
        self.profile_point_observed(rater_sd, nearby, &Observer::default())
    }

    /// As [`profile_point`](Self::profile_point), telling an observer of each pass.
    ///
    /// # Errors
    /// As that, or the observer cancels.
    pub fn profile_point_observed(
        &self,
        rater_sd: f64,
        nearby: Option<&ProfilePoint>,
        observer: &Observer,
    ) -> Result<ProfilePoint, FitError> {
        self.require_shared("the profile of the raters' SD")?;
        self.with_problem(
            Spreads { person: self.model().person_sd, rater: Some(rater_sd) },
            observer,
            |problem, _| {
                let structure = problem.structure();
                let optimum =
                    problem.maximise(nearby.map_or(self.values(), |point| &point.values).to_vec())?;
                let variance_score = optimum.point.as_ref().map_or_else(
                    || super::rater_score(&optimum, &optimum.quadrature),
                    |point| point.slope.variance_score,
                );
                let person_sd = optimum.values[structure.person_sd()];
                let mut solution = optimum.conclude(Exactness::None)?;
                // The SD comes down by a bounded factor at each step, so it nears zero without reaching it.
                solution.checks.estimated_person_variance_boundary = person_sd < 1e-4;
                solution.checks.zero_variance_score = if rater_sd == 0.0 {
                    Stat::new(variance_score)
                } else {
                    solution.checks.zero_variance_score
                };
                let Solution { log_likelihood, checks, values, .. } = solution;
                Ok(ProfilePoint {
                    rater_sd,
                    log_likelihood,
                    variance_score,
                    person_sd: values[structure.person_sd()],
                    checks,
                    values,
                })
            },
        )
    }

    /// The log-likelihood at the estimates, worked out again.
    pub(crate) fn marginal_objective(&self) -> Option<f64> {
        let value = self.with_problem(self.held_spreads(), &Observer::default(), |problem, quadrature| {
            Ok(match problem.has_random_raters() {
                true => problem
                    .laplace(&quadrature)
                    .mode(self.values().to_vec(), None)
                    .map(|mode| mode.log_likelihood),
                false => Some(problem.likelihood.sums(self.values(), &quadrature, Request::GRADIENT).value),
            })
        });
        value.ok().flatten()
    }

    pub(crate) fn marginal_covariance(&self) -> Option<Covariance> {
        let rebuilt = self.with_problem(self.held_spreads(), &Observer::default(), |problem, quadrature| {
            let values = self.values().to_vec();
            let point = problem
                .has_random_raters()
                .then(|| problem.evaluate(values.clone(), &quadrature, None).ok_or(FitError::NotFinite))
                .transpose()?;
            let (expansion, exactness) =
                (problem.expand(&values, &quadrature), exactness(problem.likelihood, &problem.setting.basis));
            let optimum = Optimum {
                problem,
                quadrature,
                values,
                log_likelihood: expansion.value,
                expansion,
                point,
                converged: true,
                trace: Vec::new(),
            };
            let curved = optimum.curved(exactness);
            Ok(optimum.into_solution(self.checks().clone(), curved).covariance.ok())
        });
        rebuilt.ok().flatten()
    }

    /// The pull of the ratings along each direction. The information takes random raters as known.
    pub(crate) fn marginal_pulls<'a>(
        &self,
        directions: impl Iterator<Item = &'a Combination>,
    ) -> Option<Vec<Pull>> {
        let pulls = self.with_problem(self.held_spreads(), &Observer::default(), |problem, quadrature| {
            let sums = |curvature, detail| {
                problem.likelihood.sums(self.values(), &quadrature, Request { curvature, detail })
            };
            let given_raters = sums(Curvature::Full, Detail::Information);
            let mut gradient = given_raters.gradient.clone();
            if problem.has_random_raters() {
                let point =
                    problem.evaluate(self.values().to_vec(), &quadrature, None).ok_or(FitError::NotFinite)?;
                gradient = sums(Curvature::None, Detail::Corrected(point.slope.correction())).gradient;
            }
            Ok(directions
                .map(|direction| {
                    Pull::along(direction, &gradient, |row, column| given_raters.information(row, column))
                })
                .collect())
        });
        pulls.ok()
    }

    /// The SDs that are known or at zero.
    fn held_spreads(&self) -> Spreads {
        let (given, checks) = (Spreads::given(self.spec()), self.checks());
        Spreads {
            person: given.person.or(checks.estimated_person_variance_boundary.then_some(0.0)),
            rater: given.rater.or(checks.estimated_variance_boundary.then_some(0.0)),
        }
    }

    fn with_problem<T>(
        &self,
        spreads: Spreads,
        observer: &Observer,
        work: impl FnOnce(Problem, Quadrature) -> Result<T, FitError>,
    ) -> Result<T, FitError> {
        let setting = Setting::new(self.ratings(), self.model(), self.layout(), self.likelihood(), observer)?;
        let rule = self.rule().ok_or(FitError::Damaged { problem: "it has no quadrature rule" })?;
        let result = work(
            Problem::new(&setting, self.likelihood(), spreads),
            Quadrature::new(rule, self.likelihood()),
        );
        self.likelihood().free_workspaces();
        observer.check()?;
        result
    }

    fn require_shared(&self, what: &'static str) -> Result<(), FitError> {
        if self.spec().random_raters {
            Ok(())
        } else {
            Err(FitError::WrongMethod { what, method: self.method(), methods: "shared" })
        }
    }
}
