//! The command `profile`.

use super::delivery::Delivery;
use super::inputs::Job;
use super::output::{Output, Status};
use crate::fit::Variance;
use crate::inference::InferenceError;
use crate::{Error, Level, Profile, Result};
use serde::{Deserialize, Serialize};
use std::path::PathBuf;

/// The profile likelihood interval for the SD of the raters, or of the persons, halo or pools.
///
/// Tables: profile_interval, and profile with every refit. If a refit fails, the refits so far are
/// given without limits, with the error.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
pub struct ProfileRequest {
    /// A saved shared or fixed fit.
    pub fit: PathBuf,
    /// Whose SD to profile.
    #[serde(default)]
    #[cfg_attr(feature = "clap", arg(long, value_enum, default_value_t, value_name = "TERM"))]
    pub variance: Variance,
    /// Refit at these SDs too.
    #[serde(default)]
    #[cfg_attr(
        feature = "clap",
        arg(long, value_name = "SD,SD", value_delimiter = ',', allow_negative_numbers = true)
    )]
    pub at: Vec<f64>,
    /// The coverage of intervals.
    #[serde(default)]
    #[cfg_attr(feature = "clap", command(flatten))]
    pub level: Level,
    /// What to give back, and where to save it.
    #[serde(default)]
    #[cfg_attr(feature = "clap", command(flatten))]
    pub output: Delivery,
}

impl ProfileRequest {
    pub(super) fn run(self, job: &Job) -> Result<Output> {
        self.output.prepare()?;
        let found =
            Profile::of_observed(&job.fit(&self.fit)?, self.variance, self.level, &self.at, job.observer);
        if let Err(error @ InferenceError::ProfileStopped { profile, .. }) = &found {
            let mut output = Output::of_tables(profile.tables(), "profile", &self.output.table)?;
            output.status = Status::Stopped(Error::from(error.clone()).note());
            return Ok(output);
        }
        let profile = found?;
        self.output.deliver(job, profile.tables(), "profile_interval", profile)
    }
}
