//! The command `predict`.

use super::delivery::Delivery;
use super::inputs::Job;
use super::output::Output;
use crate::Result;
use crate::scoring::Raters;
use serde::{Deserialize, Serialize};
use std::path::PathBuf;

/// Predict category probabilities and expected scores at given abilities.
///
/// Tables: predictions and probabilities.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
pub struct PredictRequest {
    /// A saved fit or calibration.
    pub fit: PathBuf,
    /// One row for each rating to predict, with the fit's rater and facet columns; - is standard input.
    pub file: PathBuf,
    /// The file's column of abilities, in logits, or one number for every row.
    #[serde(default = "ability")]
    #[cfg_attr(feature = "clap", arg(long, value_name = "COLUMN", allow_negative_numbers = true))]
    pub ability: String,
    /// The fit's own raters, or replacements from the population of a shared fit.
    #[serde(default)]
    #[cfg_attr(feature = "clap", arg(long, value_name = "KIND", value_enum, default_value_t))]
    pub raters: Raters,
    /// What to give back, and where to save it.
    #[serde(default)]
    #[cfg_attr(feature = "clap", command(flatten))]
    pub output: Delivery,
}

impl PredictRequest {
    pub(super) fn run(self, job: &Job) -> Result<Output> {
        self.output.prepare()?;
        let saved = job.saved(&self.fit)?;
        let fit = saved.calibrated()?;
        job.observer.stage("queries", None).advance(0)?;
        let queries = job.queries(&self.file, &fit, &self.ability, self.raters)?;
        let predictions = crate::predict_observed(&fit, &queries, self.raters, job.observer)?;
        let tabulate = move || (predictions.tables(), predictions);
        let (tables, predictions) = job.observer.stage("tables", None).wait_for(tabulate)?;
        self.output.deliver(job, tables, "predictions", predictions)
    }
}

/// Queries in memory have their abilities, so only the program insists on this option.
fn ability() -> String {
    "ability".into()
}
