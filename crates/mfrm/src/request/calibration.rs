//! The command `calibration`.

use super::delivery::Delivery;
use super::inputs::Job;
use super::output::Output;
use crate::Result;
use serde::{Deserialize, Serialize};
use std::path::PathBuf;

/// Take the candidates out of a fit, leaving what scores late ones, predicts, and anchors a later session.
///
/// Tables: calibration and measures.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
pub struct CalibrationRequest {
    /// A saved fit.
    pub fit: PathBuf,
    /// What to give back, and where to save it.
    #[serde(default)]
    #[cfg_attr(feature = "clap", command(flatten))]
    pub output: Delivery,
}

impl CalibrationRequest {
    pub(super) fn run(self, job: &Job) -> Result<Output> {
        self.output.prepare()?;
        let calibration = job.fit(&self.fit)?.calibration_observed(job.observer)?;
        self.output.deliver(job, calibration.tables(), "measures", calibration)
    }
}
