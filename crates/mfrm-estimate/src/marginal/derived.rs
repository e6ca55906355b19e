//! What a marginal fit can rebuild from its saved values. Each is a function of those values alone,
//! so a reloaded fit gives the same bits as a fresh one.

use super::boundaries::settle;
use super::problem::{Expansion, Optimum, Problem, Setting};
use super::spreads::Spreads;
use crate::solution::{Pull, Solution};
use crate::{Checks, Combination, Covariance, Fit, FitError};
use mfrm_integrate::{Curvature, Detail, Exactness, Quadrature, Request, Rule};
use mfrm_linalg::{Inverse, Symmetric};
use mfrm_model::Variance::{self, Ability, Pools, Raters};
use mfrm_table::{Observer, Stat};

/// The random raters of a shared fit, and after them any pools, given its calibration and all its ratings.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RaterPosterior {
    /// The covariance `W`. An anchored rater has zeros, as has every rater when their SD is zero.
    pub covariance: Inverse,
    /// `λ`: each one's mean less their mode, to first order.
    pub skew: Vec<f64>,
}

/// The best fit at one value of an SD.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ProfilePoint {
    /// That SD.
    pub sd: f64,
    /// The log-likelihood.
    pub log_likelihood: f64,
    /// Its derivative in the variance.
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

    /// The conditional distribution of the random raters and the pools, about their modes.
    ///
    /// # Errors
    /// The fit has neither random raters nor pools, or its values are not those of a fit.
    pub fn rater_posterior(&self) -> Result<RaterPosterior, FitError> {
        self.rater_posterior_observed(&Observer::default())
    }

    /// As [`rater_posterior`](Self::rater_posterior), telling an observer of each pass.
    ///
    /// # Errors
    /// As that, or the observer cancels.
    pub fn rater_posterior_observed(&self, observer: &Observer) -> Result<RaterPosterior, FitError> {
        self.require_random_effects("the raters' conditional distribution")?;
        self.with_problem(self.held_spreads(), observer, |problem, quadrature| {
            let structure = problem.structure();
            if !problem.has_random_effects() {
                return Ok(RaterPosterior {
                    covariance: Symmetric::diagonal_zeros(structure.effects()).into(),
                    skew: vec![0.0; structure.effects()],
                });
            }
            let slope =
                problem.evaluate(self.values().to_vec(), &quadrature, None).ok_or(FitError::NotFinite)?.slope;
            Ok(RaterPosterior { skew: slope.skew.clone(), covariance: slope.into_covariance() })
        })
    }

    /// The log-likelihood given the random raters and the pools, to second order at the estimates, also
    /// where their variances are estimated as zero. Any free SDs of halo and of ability are the last coordinates.
    ///
    /// # Errors
    /// The fit has neither.
    pub fn expansion(&self) -> Result<Expansion, FitError> {
        self.require_random_effects("the expansion in the raters")?;
        // Any positive SD asks for the whole of their block.
        let random = [Raters, Pools].into_iter().filter(|&variance| self.spec().has(variance));
        let spreads = random.fold(self.held_spreads(), |spreads, variance| spreads.holding(variance, 1.0));
        self.with_problem(spreads, &Observer::default(), |mut problem, quadrature| {
            if !problem.is_joint() {
                return Ok(problem.expand(self.values(), &quadrature));
            }
            // Apart from the pools, the raters' matrix is dense in any case.
            problem.basis = self.layout().basis_with_pools()?.pinning(spreads.pins(problem.structure()));
            Ok(problem.expand(self.values(), &quadrature).with_pools_apart(problem.pool_coordinates()))
        })
    }

    /// Refits a marginal fit with one SD held, starting from a `nearby` point or from the fit.
    ///
    /// # Errors
    /// The model lacks that variance, or the likelihood is not finite there.
    pub fn profile_point(
        &self,
        variance: Variance,
        sd: f64,
        nearby: Option<&ProfilePoint>,
    ) -> Result<ProfilePoint, FitError> {
        self.profile_point_observed(variance, sd, nearby, &Observer::default())
    }

    /// As [`profile_point`](Self::profile_point), telling an observer of each pass.
    ///
    /// # Errors
    /// As that, or the observer cancels.
    pub fn profile_point_observed(
        &self,
        variance: Variance,
        sd: f64,
        nearby: Option<&ProfilePoint>,
        observer: &Observer,
    ) -> Result<ProfilePoint, FitError> {
        if !self.spec().has(variance) {
            return Err(FitError::NoSuchVariance { variance: variance.name() });
        }
        self.with_problem(Spreads::given(self.spec()).holding(variance, sd), observer, |problem, _| {
            let mut optimum = problem.maximise_near(nearby.map_or(self.values(), |point| &point.values))?;
            let mut boundaries = None;
            if !optimum.problem.setting.is_textbook() || variance == Ability {
                let settled = settle(optimum)?;
                (optimum, boundaries) = (settled.0, Some(settled.1));
            }
            let variance_score = optimum.variance_score(variance);
            let Solution { log_likelihood, mut checks, values, .. } = optimum.conclude(Exactness::None)?;
            let person_sd = values[self.layout().structure().person_sd()];
            // The SD comes down by a bounded factor at each step, so it nears zero without reaching it.
            checks.estimated_person_variance_boundary = person_sd < 1e-4 && variance != Ability;
            boundaries.into_iter().for_each(|boundaries| boundaries.record(&mut checks));
            if variance == Raters && sd == 0.0 {
                checks.zero_variance_score = Stat::new(variance_score);
            }
            Ok(ProfilePoint { sd, log_likelihood, variance_score, person_sd, checks, values })
        })
    }

    /// The least SD of ability that can be fitted. It is zero unless persons have prior means.
    pub fn least_person_sd(&self) -> f64 {
        let floor = |mut problem: Problem, _| {
            problem.set_floor(self.values());
            Ok(problem.floor)
        };
        self.with_problem(Spreads::given(self.spec()), &Observer::default(), floor).unwrap_or(0.0)
    }

    /// The log-likelihood at the estimates, worked out again.
    pub(crate) fn marginal_objective(&self) -> Option<f64> {
        let value = self.with_problem(self.held_spreads(), &Observer::default(), |problem, quadrature| {
            Ok(match problem.has_random_effects() {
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
                .has_random_effects()
                .then(|| problem.evaluate(values.clone(), &quadrature, None).ok_or(FitError::NotFinite))
                .transpose()?;
            let exactness = problem.exactness();
            let optimum = Optimum { point, ..problem.at(values, quadrature) };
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
            if problem.has_random_effects() {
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
        let zero = Variance::ALL.into_iter().filter(|&variance| self.checks().is_zero(variance));
        let sd = |variance: Variance| self.estimate_of(variance.into()).value().unwrap_or(0.0);
        zero.fold(Spreads::given(self.spec()), |spreads, variance| spreads.holding(variance, sd(variance)))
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

    fn require_random_effects(&self, what: &'static str) -> Result<(), FitError> {
        if self.spec().random_raters || self.spec().pools {
            Ok(())
        } else {
            Err(FitError::WrongMethod { what, method: self.method(), methods: "shared" })
        }
    }
}
