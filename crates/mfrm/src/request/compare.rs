//! The command `compare`.

use super::delivery::Delivery;
use super::inputs::Job;
use super::output::Output;
use crate::error::RequestError;
use crate::{Comparison, Result};
use serde::{Deserialize, Serialize};
use std::path::PathBuf;

/// Set a fixed-rater fit beside a shared-rater fit of the same ratings; nothing is refitted or ranked.
///
/// Tables: comparison_checks, models and effects; with both fits' scores, persons; with both fits' diagnostics,
/// responses, and if those list single ratings, response_rows and response_probabilities.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
pub struct CompareRequest {
    /// A saved fit: the reference.
    #[cfg_attr(feature = "clap", arg(value_name = "FIT"))]
    pub reference: PathBuf,
    /// The other saved fit; each difference is this one less the reference.
    #[cfg_attr(feature = "clap", arg(value_name = "FIT"))]
    pub comparison: PathBuf,
    /// Saved scores or diagnostics, one from each fit, in any order.
    #[serde(default)]
    #[cfg_attr(feature = "clap", arg(value_name = "RESULT"))]
    pub results: Vec<PathBuf>,
    /// What to call the two fits.
    #[serde(default)]
    #[cfg_attr(feature = "clap", arg(long, value_name = "A,B", value_delimiter = ','))]
    pub labels: Vec<String>,
    /// What to give back, and where to save it.
    #[serde(default)]
    #[cfg_attr(feature = "clap", command(flatten))]
    pub output: Delivery,
}

impl CompareRequest {
    pub(super) fn run(self, job: &Job) -> Result<Output> {
        self.output.prepare()?;
        let comparison = Comparison::new(&job.fit(&self.reference)?, &job.fit(&self.comparison)?)?;
        let comparison = match &self.labels[..] {
            [] => comparison,
            [first, second] => comparison.labelled([first, second])?,
            labels => return Err(RequestError::NotTwoLabels { labels: labels.len() }.into()),
        };
        let mut results = Vec::new();
        for name in self.results {
            let result = job.saved(&name)?;
            comparison
                .accepts(&result)
                .map_err(|cause| RequestError::NotCompared { name, cause: Box::new(cause) })?;
            results.push(result);
        }
        let comparison = comparison.with_results(&results)?;
        self.output.deliver(job, comparison.tables(), "effects", comparison)
    }
}
