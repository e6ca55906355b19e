//! The command `intervals`.

use super::contrasts::recut;
use super::delivery::Delivery;
use super::inputs::Job;
use super::output::Output;
use crate::{IntervalOptions, Intervals, Result};
use serde::{Deserialize, Serialize};
use std::path::PathBuf;

/// Intervals for raters, facet levels and steps, and for differences between raters.
///
/// Tables: raters, measures, steps and contrasts; with an interaction, interactions; for integrated
/// intervals, replacement, with the restricted rater SD and the severity of a rater not yet seen.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
pub struct IntervalsRequest {
    /// A saved fit.
    pub fit: PathBuf,
    /// Which intervals to give.
    #[serde(default)]
    #[cfg_attr(feature = "clap", command(flatten))]
    pub options: IntervalOptions,
    /// What to give back, and where to save it.
    #[serde(default)]
    #[cfg_attr(feature = "clap", command(flatten))]
    pub output: Delivery,
}

impl IntervalsRequest {
    pub(super) fn run(mut self, job: &Job) -> Result<Output> {
        self.output.prepare()?;
        let fit = job.fit(&self.fit)?;
        let is_label = |label: &str| fit.ratings().facets().iter().any(|facet| facet.level(label).is_some());
        recut(&mut self.options.contrasts, is_label)?;
        let intervals = Intervals::new_observed(&fit, &self.options, job.observer)?;
        let main = if self.options.contrasts.is_empty() { "raters" } else { "contrasts" };
        Ok(self.output.deliver(job, intervals.tables(), main, intervals)?.ready(fit.is_ready()))
    }
}
