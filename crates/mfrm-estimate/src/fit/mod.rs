//! A fitted model, whatever its method.

mod calibration;
mod displacement;
mod notes;
mod rows;
mod saved;
mod sparse;
mod tables;

pub use rows::{InteractionEffect, Measure, Population, Rater, Slope, Step};
pub use sparse::SparseCategories;

use crate::concave::{self, Effort};
use crate::model::LARGEST_SD;
use crate::solution::{Estimates, Solution};
use crate::{Checks, Model, SearchStage, marginal};
use mfrm_design::{FacetId, Ratings};
use mfrm_integrate::{Likelihood, Rule};
use mfrm_kernel::Steps;
use mfrm_model::{
    Abilities, Covariance, FitError, Layout, Method, Parameters, Spec, Status, Target, Variance,
};
use mfrm_table::{Observer, Reason, Stat};
use serde::{Deserialize, Serialize};
use std::fmt;
use std::sync::{Arc, OnceLock};

/// Fewer raters than this say less of their population's SD than an anchoring fit does.
const FEW_NEW_RATERS: usize = 4;

/// A fitted model with its ratings, options and checks. It never changes, and cloning shares it.
/// `Debug` prints no label.
#[derive(Clone)]
pub struct Fit(Arc<Inner>);

struct Inner {
    record: Record,
    layout: Layout,
    likelihood: OnceLock<Likelihood>,
    covariance: OnceLock<Result<Arc<Covariance>, Reason>>,
    /// At each anchor's slot in the layout.
    displacements: OnceLock<Vec<Option<Stat>>>,
    id: OnceLock<String>,
}

/// All that is saved of a fit. The rest is rebuilt when it is needed.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Record {
    version: String,
    model: Model,
    ratings: Ratings,
    /// These and the errors are saved by name. Only format 1 has them here.
    #[serde(default, skip_serializing)]
    values: Vec<f64>,
    log_likelihood: Stat,
    checks: Checks,
    pub(crate) rule: Option<Rule>,
    /// The standard error of each target, at its slot in the layout.
    #[serde(default, skip_serializing)]
    errors: Vec<Stat>,
    conditional_variances: Vec<f64>,
    #[serde(default)]
    trace: Vec<SearchStage>,
}

impl Model {
    /// Fits the model. A fit that fails a numerical check is still returned: see [`Fit::is_ready`].
    ///
    /// # Errors
    /// An option is out of range or belongs to another method, a facet or anchor is unknown, or the
    /// ratings cannot determine the model: too few persons, raters or categories, unlinked subsets,
    /// or confounded facets.
    pub fn fit(&self, ratings: &Ratings) -> Result<Fit, FitError> {
        self.fit_observed(ratings, &Observer::default())
    }

    /// As [`fit`](Self::fit), telling an observer of each pass over the ratings.
    ///
    /// # Errors
    /// As [`fit`](Self::fit), or the observer cancels.
    pub fn fit_observed(&self, ratings: &Ratings, observer: &Observer) -> Result<Fit, FitError> {
        self.check()?;
        if !self.spec().has_population() && !ratings.covariates().is_empty() {
            return Err(FitError::OptionForOtherMethod {
                option: "covariate",
                method: self.method,
                methods: "shared or fixed",
            });
        }
        let fit = Self { inseparable_pools: false, ..self.clone() }.fit_once(ratings, observer);
        let has_failed = match &fit {
            Ok(fit) => fit.spec().pools && !fit.is_ready(),
            Err(error) => self.spec().pools && matches!(error, FitError::NotFinite),
        };
        if !has_failed || self.pool_sd.is_some() {
            return fit;
        }
        // A few persons can be accounted for by their raters' pools alone.
        let without = Self { inseparable_pools: true, ..self.clone() }.fit_once(ratings, observer);
        observer.check()?;
        without.ok().filter(Fit::is_ready).map_or(fit, Ok)
    }

    fn fit_once(&self, ratings: &Ratings, observer: &Observer) -> Result<Fit, FitError> {
        let (mut layout, mut model) = (Layout::new(ratings, self.spec())?, self.clone());
        if let Some(sd) = inherited_rater_sd(&layout) {
            model.rater_sd = Some(sd);
            layout.know(Variance::Raters, sd);
        }
        Fit::solve(ratings, &model, layout, Effort::Full, observer)
    }
}

impl Fit {
    /// The same model on other scores of the same design, as a replicate needs it: a pairwise or joint
    /// fit starts from these estimates, and has no standard errors.
    ///
    /// # Errors
    /// As for [`Model::fit`].
    pub fn refit_estimates(&self, ratings: &Ratings) -> Result<Self, FitError> {
        self.refit_estimates_observed(ratings, &Observer::default())
    }

    /// As [`refit_estimates`](Self::refit_estimates), telling an observer of each pass.
    ///
    /// # Errors
    /// As for [`Model::fit_observed`].
    pub fn refit_estimates_observed(&self, ratings: &Ratings, observer: &Observer) -> Result<Self, FitError> {
        let layout = Layout::new(ratings, self.spec().clone())?;
        let near = self.layout().has_same_parameters(&layout).then(|| self.values());
        Self::solve(ratings, self.model(), layout, Effort::Estimates(near), observer)
    }

    fn solve(
        ratings: &Ratings,
        model: &Model,
        layout: Layout,
        effort: Effort,
        observer: &Observer,
    ) -> Result<Self, FitError> {
        layout.check_identified(ratings)?;
        let likelihood = OnceLock::new();
        observer.check()?;
        let solution = if layout.spec().has_population() {
            let likelihood = likelihood.get_or_init(|| marginal::compile(model, &layout, ratings));
            marginal::estimate(ratings, model, &layout, likelihood, observer)
        } else {
            concave::estimate(ratings, model, &layout, effort, observer)
        };
        // A cancelled search fails in whatever way is nearest, or ends with numbers that mean nothing.
        observer.check()?;
        let mut solution = solution?;
        if solution.values.iter().any(|value| !value.is_finite()) {
            return Err(FitError::NotFinite);
        }
        let is_extreme =
            |facet, level| matches!(layout.status(facet, level), Status::ExtremeLow | Status::ExtremeHigh);
        solution.checks.fixed_facet_separation = layout
            .facets()
            .any(|facet| (0..layout.levels(facet).len()).any(|level| is_extreme(facet, level)));
        let covariance = usable(&solution.checks).and(solution.covariance.as_ref().map_err(|&reason| reason));
        let mut errors = standard_errors(&layout, &solution.checks, covariance);
        for &(target, error) in &solution.errors {
            errors[layout.slot(target)] = errors[layout.slot(target)].zip(error, |_, own| own);
        }
        let Solution {
            values, log_likelihood, checks, covariance, rule, conditional_variances, trace, ..
        } = solution;
        let (version, model, ratings) = (env!("CARGO_PKG_VERSION").into(), model.clone(), ratings.clone());
        // Where a rebuilt covariance would differ in the last bits, it is always rebuilt, so saving changes nothing.
        let covariance = if layout.spec().random_raters
            || layout.spec().pools
            || layout.spec().abilities == Abilities::Fitted
        {
            OnceLock::new()
        } else {
            OnceLock::from(covariance.map(Arc::new))
        };
        let record = Record {
            version,
            model,
            ratings,
            values,
            log_likelihood: Stat::new(log_likelihood),
            checks,
            rule,
            errors,
            conditional_variances,
            trace,
        };
        Ok(Self(Arc::new(Inner {
            record,
            layout,
            likelihood,
            covariance,
            displacements: OnceLock::new(),
            id: OnceLock::new(),
        })))
    }

    /// The ratings that were fitted.
    pub fn ratings(&self) -> &Ratings {
        &self.record().ratings
    }

    /// The method and its options.
    pub fn model(&self) -> &Model {
        &self.record().model
    }

    /// Whether anything can be derived from the fit.
    ///
    /// # Errors
    /// It is not ready.
    pub fn require_ready(&self) -> Result<(), FitError> {
        self.checks().failure().map_or(Ok(()), |failure| Err(FitError::NotReady { failure }))
    }

    /// The estimator.
    pub fn method(&self) -> Method {
        self.model().method
    }

    /// What the model assumes.
    pub fn spec(&self) -> &Spec {
        self.layout().spec()
    }

    /// The numerical checks.
    pub fn checks(&self) -> &Checks {
        &self.record().checks
    }

    /// The stages of the search that found the estimates. A fit that was saved in format 1 has none.
    pub fn search(&self) -> &[SearchStage] {
        &self.record().trace
    }

    /// Whether every numerical check passes. A fit that is not ready has estimates but no standard errors.
    pub fn is_ready(&self) -> bool {
        self.checks().is_ready()
    }

    /// The maximised log-likelihood: marginal, pairwise or joint, by the method.
    pub fn log_likelihood(&self) -> Stat {
        self.record().log_likelihood
    }

    /// The mean of the population of ability, in logits. Only marginal fits have one.
    pub fn person_mean(&self) -> Stat {
        self.estimate_of(Target::PersonMean)
    }

    /// The SD of the population of ability, in logits. Only marginal fits have one.
    pub fn person_sd(&self) -> Stat {
        self.estimate_of(Target::PersonSd)
    }

    /// The SD of the population of raters, in logits. Only shared fits have one.
    pub fn rater_sd(&self) -> Stat {
        self.estimate_of(Target::RaterSd)
    }

    /// The SD of a reading's halo, in logits.
    pub fn halo_sd(&self) -> Stat {
        self.estimate_of(Target::HaloSd)
    }

    /// The SD of the raters' pools, in logits.
    pub fn pool_sd(&self) -> Stat {
        self.estimate_of(Target::PoolSd)
    }

    /// For each person, what their covariates and their raters' pools add to the [mean](Self::person_mean) of ability.
    pub fn prior_means(&self) -> Vec<f64> {
        self.layout().prior_means(self.ratings(), self.values())
    }

    /// The estimates by name.
    pub fn parameters(&self) -> Parameters {
        Parameters::new(self.ratings(), self.layout(), self.values())
    }

    /// Whether the error of a person's mark can be known.
    ///
    /// # Errors
    /// Nobody has two ratings that count, and neither the SD of ability nor the steps are given.
    pub fn tells_error_from_ability(&self) -> Result<(), Reason> {
        let is_given = self.model().person_sd.is_some() || !self.model().anchors.steps.is_empty();
        let is_repeated =
            || self.layout().counted_ratings(self.ratings()).any(|mut own| own.nth(1).is_some());
        if is_given || is_repeated() { Ok(()) } else { Err(Reason::SingleRatings) }
    }

    /// The estimate of any target. That of a random rater is their conditional mode.
    pub fn estimate_of(&self, target: Target) -> Stat {
        self.layout().estimate(target, self.values())
    }

    /// The standard error of any target. That of a random rater is their prediction SE.
    pub fn standard_error(&self, target: Target) -> Stat {
        match self.layout().combination(target) {
            Ok(sum) if sum.is_empty() => Reason::Known.into(),
            Ok(_) if matches!(target, Target::Pool(_)) => Reason::NotSaved.into(),
            Ok(_) => self.record().errors[self.layout().slot(target)],
            Err(reason) => reason.into(),
        }
    }

    /// The covariance of the estimates, rebuilt at the first call.
    ///
    /// # Errors
    /// The fit is not ready, a variance is estimated as zero, or a pairwise fit has too few persons.
    pub fn covariance(&self) -> Result<&Covariance, Reason> {
        self.shared_covariance().map(Arc::as_ref)
    }

    fn shared_covariance(&self) -> Result<&Arc<Covariance>, Reason> {
        usable(self.checks())?;
        let rebuild = || match self.spec().has_population() {
            true => self.marginal_covariance().ok_or(Reason::NotIdentified),
            false => concave::covariance(self.estimates()),
        };
        self.0.covariance.get_or_init(|| rebuild().map(Arc::new)).as_ref().map_err(|&reason| reason)
    }

    /// The parameters, and the cell of each rating.
    pub fn layout(&self) -> &Layout {
        &self.0.layout
    }

    /// Every parameter, in the order of the [`layout`](Self::layout).
    pub fn values(&self) -> &[f64] {
        &self.record().values
    }

    /// The steps of each scale, with any partial credit level's measure in them.
    pub fn scales(&self) -> Vec<Steps> {
        self.layout().structure().steps(self.values())
    }

    /// For each cell, what is taken from ability to give the predictor. Random raters are at their modes.
    pub fn offsets(&self) -> Vec<f64> {
        self.layout().offsets(self.values())
    }

    /// The ratings as the marginal likelihood's sufficient statistics.
    pub fn likelihood(&self) -> &Likelihood {
        self.0.likelihood.get_or_init(|| marginal::compile(self.model(), self.layout(), self.ratings()))
    }

    fn estimates(&self) -> Estimates<'_> {
        Estimates {
            ratings: self.ratings(),
            model: self.model(),
            layout: self.layout(),
            values: self.values(),
        }
    }

    pub(crate) fn record(&self) -> &Record {
        &self.0.record
    }
}

impl fmt::Debug for Fit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Fit")
            .field("method", &self.method())
            .field("ratings", &self.ratings().len())
            .field("log_likelihood", &self.log_likelihood())
            .field("checks", self.checks())
            .finish_non_exhaustive()
    }
}

/// The anchoring fit's SD of the raters, where nearly all the raters of a shared fit have come back.
fn inherited_rater_sd(layout: &Layout) -> Option<f64> {
    let spec = layout.spec();
    let sd =
        spec.anchors.rater_sd.filter(|_| spec.random_raters && spec.known_sd(Variance::Raters).is_none())?;
    let new = layout.levels(FacetId::RATER).len() - layout.anchored_raters().len();
    // An SD of zero would make a new rater like the rest whatever they did.
    (new == 0 || new < FEW_NEW_RATERS && sd > 0.0).then_some(sd.min(LARGEST_SD))
}

fn usable(checks: &Checks) -> Result<(), Reason> {
    if !checks.is_ready() {
        Err(Reason::NotReady)
    } else if checks.at_boundary() {
        Err(Reason::EstimatedVarianceBoundary)
    } else {
        Ok(())
    }
}

fn standard_errors(layout: &Layout, checks: &Checks, covariance: Result<&Covariance, Reason>) -> Vec<Stat> {
    let error = |target| {
        let combination = layout.combination(target)?;
        let held = match target {
            Target::HaloSd if checks.is_zero(Variance::Halo) => Reason::EstimatedVarianceBoundary,
            Target::PoolSd if checks.is_zero(Variance::Pools) => Reason::EstimatedVarianceBoundary,
            Target::Level(facet, level) if layout.status(facet, level) == Status::Anchored => {
                return Err(Reason::Anchored);
            }
            Target::PersonSd | Target::RaterSd | Target::HaloSd | Target::PoolSd | Target::PersonMean => {
                Reason::Known
            }
            Target::Level(facet, _) if layout.spec().is_random(facet) => Reason::Known,
            Target::Step(..) | Target::Threshold(..) if !layout.spec().anchors.steps.is_empty() => {
                Reason::Anchored
            }
            Target::Step(scale, _) | Target::Threshold(scale, _) if layout.is_capped(scale) => Reason::Known,
            _ => Reason::FixedByOrigin,
        };
        Some(covariance?.variance(&combination)).filter(|&variance| variance > 0.0).map(f64::sqrt).ok_or(held)
    };
    let mut errors = vec![Stat::from(Reason::NotApplicable); layout.slots()];
    layout.targets().for_each(|target| errors[layout.slot(target)] = error(target).into());
    errors
}
