//! A profile's interval and refits, and their tables.

use crate::Interval;
use crate::interval::{Caption, sd_name};
use mfrm_estimate::{Checks, Variance};
use mfrm_table::{Level, Note, Table, Tables, note};
use serde::{Deserialize, Serialize};

/// The SDs of one population that the ratings do not reject.
///
/// They are those whose likelihood ratio against the fit, with all else refitted, is below the
/// chi-square quantile on one degree of freedom. That is conservative at zero (Self and Liang 1987).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Profile {
    /// Whose SD it is.
    #[serde(default)]
    pub variance: Variance,
    /// The coverage.
    pub level: Level,
    /// The SD. Its lower limit may be zero.
    pub interval: Interval,
    /// The likelihood ratio at a limit.
    pub cutoff: f64,
    /// Every refit, by rising SD.
    pub evaluations: Vec<ProfileEvaluation>,
    /// The fingerprint of the fit.
    pub fit_id: String,
    pub(super) cautions: Vec<Note>,
}

/// The best fit with the SD held at one value.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ProfileEvaluation {
    /// That SD.
    pub sd: f64,
    /// The log-likelihood.
    pub log_likelihood: f64,
    /// Twice its fall from that of the fit.
    pub lr: f64,
    /// The derivative of that in the SD.
    pub lr_slope: f64,
    /// The SD of ability.
    pub person_sd: f64,
    /// The numerical checks.
    pub checks: Checks,
}

impl Profile {
    /// The fingerprint of the fit.
    pub fn fit_id(&self) -> &str {
        &self.fit_id
    }

    /// `profile_interval`, `profile` and the notes.
    pub fn tables(&self) -> Tables {
        let caption = Caption { method: "profile", level: self.level, target: sd_name(self.variance) };
        let interval = Table::of("profile_interval", std::slice::from_ref(self))
            .column("estimate", |row| row.interval.estimate);
        let interval = caption.columns(interval, |row| row.interval).column("cutoff", |row| row.cutoff);
        let evaluations = Table::of("profile", &self.evaluations)
            .column("sd", |row| row.sd)
            .column("log_likelihood", |row| row.log_likelihood)
            .column("nll", |row| -row.log_likelihood)
            .column("lr", |row| row.lr)
            .column("lr_slope", |row| row.lr_slope)
            .column("person_sd", |row| row.person_sd)
            .column("estimated_person_variance_boundary", |row| row.checks.estimated_person_variance_boundary)
            .column("optimizer_code", |row| u32::from(!row.checks.converged))
            .column("max_gradient", |row| row.checks.max_gradient)
            .column("log_likelihood_difference", |row| row.checks.log_likelihood_difference)
            .column("gradient_difference", |row| row.checks.gradient_difference)
            .column("numerical_ready", |row| row.checks.numerical_ready())
            .column("information_positive", |row| row.checks.information_positive);
        let mut tables = Tables::from_iter([interval.finish(), evaluations.finish()]);
        tables.notes.clone_from(&self.cautions);
        if self.variance == Variance::Raters {
            tables.note(note!(Advice, "profile_target", "The interval is for the spread of the population that the raters came from, not for a rater or a score. A lower limit of zero does not prove the raters equal."));
        }
        tables
    }
}
