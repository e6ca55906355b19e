//! The command `laplace`.

use super::delivery::Delivery;
use super::inputs::Job;
use super::output::Output;
use crate::{LaplaceCheck, Result};
use serde::{Deserialize, Serialize};
use std::path::PathBuf;

/// Estimate the error of a shared fit's Laplace approximation, by importance sampling.
///
/// Tables: laplace_error, for the log-likelihood, and laplace_shifts, for how far exact integration
/// would move each estimate. Both give their Monte Carlo errors.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
pub struct LaplaceRequest {
    /// A saved shared fit.
    pub fit: PathBuf,
    /// The seed of the random numbers.
    #[serde(default = "seed")]
    #[cfg_attr(feature = "clap", arg(long, value_name = "N", default_value_t = seed()))]
    pub seed: u64,
    /// The number of draws of the raters, from 200 to 10000000.
    #[serde(default = "draws")]
    #[cfg_attr(feature = "clap", arg(long, value_name = "N", default_value_t = draws()))]
    pub draws: usize,
    /// What to give back, and where to save it.
    #[serde(default)]
    #[cfg_attr(feature = "clap", command(flatten))]
    pub output: Delivery,
}

impl LaplaceRequest {
    pub(super) fn run(self, job: &Job) -> Result<Output> {
        self.output.prepare()?;
        let check = LaplaceCheck::new_observed(&job.fit(&self.fit)?, self.draws, self.seed, job.observer)?;
        self.output.deliver(job, check.tables(), "laplace_error", check)
    }
}

fn seed() -> u64 {
    crate::inference::Resampling::default().seed
}

fn draws() -> usize {
    LaplaceCheck::DEFAULT_DRAWS
}
