//! The command `bias`.

use super::delivery::Delivery;
use super::inputs::Job;
use super::output::Output;
use crate::{Bias, Result};
use serde::{Deserialize, Serialize};
use std::path::PathBuf;

/// Screen for raters who treat some criteria, persons or groups differently from others.
///
/// Tables: bias, bias_summary and bias_contrasts. Contrasts compare levels of the second column within
/// each level of the first.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
pub struct BiasRequest {
    /// A saved fit.
    pub fit: PathBuf,
    /// Two facets, or a facet and the persons' column or a person factor.
    #[cfg_attr(feature = "clap", arg(long, value_name = "A,B", value_parser = two_columns))]
    pub between: [String; 2],
    /// What to give back, and where to save it.
    #[serde(default)]
    #[cfg_attr(feature = "clap", command(flatten))]
    pub output: Delivery,
}

impl BiasRequest {
    pub(super) fn run(self, job: &Job) -> Result<Output> {
        self.output.prepare()?;
        let [first, second] = &self.between;
        let bias = Bias::new_observed(&job.fit(&self.fit)?, first, second, job.observer)?;
        self.output.deliver(job, bias.tables(), "bias", bias)
    }
}

#[cfg(feature = "clap")]
fn two_columns(text: &str) -> Result<[String; 2], &'static str> {
    let names: Vec<String> = text.split(',').map(Into::into).collect();
    names.try_into().map_err(|_| "write two columns, as in rater,criterion")
}
