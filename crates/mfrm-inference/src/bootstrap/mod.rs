//! Parametric bootstrap intervals for the observed raters of a shared fit.

mod parameters;
mod ranks;
mod tables;

pub use parameters::BootstrapParameter;

use crate::{InferenceError, Interval, replicates};
use mfrm_design::FacetId;
use mfrm_estimate::{Checks, Fit, FitError, Target};
use mfrm_kernel::distributions::normal_quantile;
use mfrm_simulate::{Redraw, Stream};
use mfrm_table::{Label, Level, Observer, Reason, Stat};
use parameters::Parameter;
use ranks::Ranks;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

const REPLICATES: std::ops::RangeInclusive<usize> = 2..=100_000;
/// The most replicates times raters. Each keeps three numbers.
const MOST_DRAWS: usize = 20_000_000;

/// Which errors of the refits set the limits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
pub enum BootstrapMethod {
    /// Each error over its refit's prediction SE, times the fit's own (Chatterjee, Lahiri and Li 2008).
    #[default]
    Studentized,
    /// The errors as they are.
    Error,
}

/// Refits of ratings drawn from a shared fit, and the intervals that their errors give.
///
/// Each replicate draws new abilities, severities, pools, halos and scores for the fitted rows, and is refitted
/// with the fit's options. None is dropped or retried: an error that a refit cannot resolve counts as
/// infinite on both sides. The level and the method can be changed afterwards with no refit.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Bootstrap {
    seed: u64,
    level: Level,
    method: BootstrapMethod,
    raters: Vec<Original>,
    #[serde(default)]
    parameters: Vec<Parameter>,
    /// The positions of the raters to report, if not all.
    chosen: Option<Vec<usize>>,
    trials: Vec<Trial>,
    /// The fingerprint of the fit.
    pub fit_id: String,
    cautions: Vec<mfrm_table::Note>,
}

/// A rater in the fit itself.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Original {
    rater: Label,
    estimate: Stat,
    prediction_se: Stat,
}

/// One replicate. Its lists have an entry for each rater, or are empty if the refit gave no such numbers.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Trial {
    /// The refit's checks, or why it was refused.
    pub outcome: Result<Checks, String>,
    /// The refit's SD of the raters.
    pub rater_sd: Stat,
    /// The refit's SD of ability.
    pub person_sd: Stat,
    /// The severities that were drawn.
    pub severities: Vec<f64>,
    /// Their estimates, if the refit is ready.
    pub estimates: Vec<f64>,
    /// Their prediction SEs, unless the variance of raters or of ability is estimated as zero. An anchored rater's is zero.
    pub prediction_ses: Vec<f64>,
    /// The refit's estimate of each of [`Bootstrap::parameters`], if it is ready.
    #[serde(default)]
    pub parameters: Vec<Stat>,
}

/// The bootstrap interval for one rater's realised severity.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct BootstrapRater {
    /// The rater's label.
    pub rater: Label,
    /// The fit's prediction SE.
    pub prediction_se: Stat,
    /// The bootstrap interval. Too many unresolved errors make its limits infinite.
    pub interval: Interval,
    /// The normal interval at the same level.
    pub normal: Interval,
    /// The number of replicates whose error is known.
    pub known: usize,
}

impl BootstrapMethod {
    /// The word that names it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Studentized => "studentized",
            Self::Error => "error",
        }
    }
}

impl Bootstrap {
    /// The usual number of replicates.
    pub const DEFAULT_REPLICATES: usize = 499;

    /// Runs from 2 to 100,000 replicates on the current thread pool, for studentized 95% intervals.
    /// Each has its own stream of the `seed`, so the result does not depend on the pool.
    ///
    /// # Errors
    /// The fit is not shared or not ready, or has a variance of zero; or there are too few or too many replicates.
    pub fn new(fit: &Fit, replicates: usize, seed: u64) -> Result<Self, InferenceError> {
        Self::new_observed(fit, replicates, seed, &Observer::default())
    }

    /// As [`new`](Self::new), telling `observer` of the stage `bootstrap`, which counts replicates.
    ///
    /// # Errors
    /// As [`new`](Self::new), or the observer cancels it.
    pub fn new_observed(
        fit: &Fit,
        replicates: usize,
        seed: u64,
        observer: &Observer,
    ) -> Result<Self, InferenceError> {
        let raters = originals(fit)?;
        InferenceError::require_within("replicates", replicates as f64, REPLICATES)?;
        if replicates * raters.len() > MOST_DRAWS {
            return Err(InferenceError::TooManyDraws { replicates, raters: raters.len(), limit: MOST_DRAWS });
        }
        let (redraw, (parameters, targets)) = (Redraw::new(fit), parameters::estimated(fit));
        let trial = |replicate: u64, observer: &Observer| {
            let drawn = redraw.from_populations(&mut Stream::new(seed, replicate + 1));
            let drawn = drawn.expect("a shared fit has populations");
            Trial::new(drawn.severities, fit.model().fit_observed(&drawn.ratings, observer), &targets)
        };
        let trials = replicates::run("bootstrap", replicates, observer, trial).collect::<Result<_, _>>()?;
        let (level, method) = Default::default();
        Ok(Self {
            seed,
            level,
            method,
            raters,
            parameters,
            chosen: None,
            trials,
            fit_id: fit.id().into(),
            cautions: fit.cautions(),
        })
    }

    /// The same replicates at another level.
    #[must_use]
    pub fn with_level(self, level: Level) -> Self {
        Self { level, ..self }
    }

    /// The same replicates under another method.
    #[must_use]
    pub fn with_method(self, method: BootstrapMethod) -> Self {
        Self { method, ..self }
    }

    /// The same replicates, reporting only these raters; or all of them, if none is named.
    ///
    /// # Errors
    /// A label is not that of a rater.
    pub fn with_raters(self, labels: &[impl AsRef<str>]) -> Result<Self, InferenceError> {
        let position = |label: &str| {
            self.raters.iter().position(|row| &*row.rater == label).ok_or_else(|| {
                InferenceError::UnknownLevel {
                    facet: "rater".into(),
                    label: label.into(),
                    known: self.raters.iter().map(|row| row.rater.clone()).collect(),
                }
            })
        };
        let chosen: Vec<usize> =
            labels.iter().map(|label| position(label.as_ref().trim())).collect::<Result<_, _>>()?;
        Ok(Self { chosen: (!chosen.is_empty()).then_some(chosen), ..self })
    }

    /// The interval of each rater.
    pub fn raters(&self) -> Vec<BootstrapRater> {
        let ranks = Ranks::new(self.trials.len(), self.level);
        let row = |position: usize| {
            let Original { rater, estimate, prediction_se } = self.raters[position].clone();
            let mut errors: Vec<f64> =
                self.trials.iter().filter_map(|trial| trial.error(position, self.method)).collect();
            let limits = ranks.limits(&mut errors);
            let margins = prediction_se.result().map(|se| match self.method {
                BootstrapMethod::Studentized => limits.map(|limit| limit * se),
                BootstrapMethod::Error => limits,
            });
            let normal = Interval::normal(estimate, prediction_se, -normal_quantile(self.level.tail()));
            BootstrapRater {
                rater,
                prediction_se,
                interval: Interval::new(estimate, margins),
                normal,
                known: errors.len(),
            }
        };
        self.reported().into_iter().map(row).collect()
    }

    /// Every replicate, in order.
    pub fn trials(&self) -> &[Trial] {
        &self.trials
    }

    /// The coverage.
    pub fn level(&self) -> Level {
        self.level
    }

    /// Which errors set the limits.
    pub fn method(&self) -> BootstrapMethod {
        self.method
    }

    /// The seed of the replicates' streams.
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// The fingerprint of the fit.
    pub fn fit_id(&self) -> &str {
        &self.fit_id
    }

    fn reported(&self) -> Vec<usize> {
        let mut positions = self.chosen.clone().unwrap_or_else(|| (0..self.raters.len()).collect());
        positions.retain(|&position| position < self.raters.len());
        positions
    }
}

impl Trial {
    fn new(severities: Vec<f64>, refit: Result<Fit, FitError>, targets: &[Target]) -> Self {
        let absent = Stat::from(Reason::NotReady);
        let (outcome, (estimates, prediction_ses, parameters)) = (Err(String::new()), Default::default());
        let blank = Self {
            outcome,
            rater_sd: absent,
            person_sd: absent,
            severities,
            estimates,
            prediction_ses,
            parameters,
        };
        let refit = match refit {
            Ok(refit) => refit,
            Err(error) => return Self { outcome: Err(error.to_string()), ..blank },
        };
        let raters = if refit.is_ready() { refit.layout().levels(FacetId::RATER) } else { 0..0 };
        let se = |rater| match refit.standard_error(Target::Level(FacetId::RATER, rater)).result() {
            Err(Reason::Anchored) => Some(0.0),
            se => se.ok(),
        };
        Self {
            outcome: Ok(refit.checks().clone()),
            rater_sd: refit.rater_sd(),
            person_sd: refit.person_sd(),
            estimates: refit.values()[raters.clone()].to_vec(),
            prediction_ses: (0..raters.len()).map(se).collect::<Option<_>>().unwrap_or_default(),
            parameters: targets
                .iter()
                .filter(|_| refit.is_ready())
                .map(|&own| refit.estimate_of(own))
                .collect(),
            ..blank
        }
    }

    /// Whether the refit passed every check.
    pub fn is_ready(&self) -> bool {
        self.outcome.as_ref().is_ok_and(Checks::is_ready)
    }

    /// Whether the refit estimated the variance of raters or of ability as zero.
    pub fn at_boundary(&self) -> bool {
        self.outcome.as_ref().is_ok_and(Checks::at_boundary)
    }

    /// A rater's drawn severity less its estimate, studentized if the method says so, unless it is unresolved.
    pub fn error(&self, rater: usize, method: BootstrapMethod) -> Option<f64> {
        let error = self.severities.get(rater)? - self.estimates.get(rater)?;
        match method {
            BootstrapMethod::Error => Some(error),
            BootstrapMethod::Studentized => {
                Some(error / self.prediction_ses.get(rater)?).filter(|t| t.is_finite())
            }
        }
    }
}

/// The raters of a fit that can be bootstrapped.
fn originals(fit: &Fit) -> Result<Vec<Original>, InferenceError> {
    InferenceError::require_sound(fit, "the bootstrap")?;
    let known = fit.model().rater_sd == Some(0.0);
    if known || fit.checks().estimated_variance_boundary {
        return Err(InferenceError::NoRaterVariance { known });
    }
    let original = |row: mfrm_estimate::Rater| match row.prediction_se.reason() {
        None | Some(Reason::Anchored) => {
            Ok(Original { rater: row.rater, estimate: row.estimate, prediction_se: row.prediction_se })
        }
        Some(_) => Err(InferenceError::NoPredictionSe { rater: row.rater }),
    };
    fit.raters().into_iter().map(original).collect()
}
