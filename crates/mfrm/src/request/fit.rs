//! The command `fit`.

use super::delivery::Delivery;
use super::inputs::Job;
use super::output::Output;
use crate::{Analysis, Columns, Level, Model, Result};
use serde::{Deserialize, Serialize};
use std::path::PathBuf;

/// Fit one model: rater severities, facet measures and steps, with their intervals.
///
/// Tables: summary, checks, measures, steps, populations and raters; with covariates, covariates; with an interaction, interactions
/// and interaction_test; on request, rater_covariance and search.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
pub struct FitRequest {
    /// The ratings: CSV, TSV or a workbook; - is standard input.
    pub file: PathBuf,
    /// What its columns mean.
    #[serde(default)]
    #[cfg_attr(feature = "clap", command(flatten))]
    pub columns: Columns,
    /// The model.
    #[serde(default)]
    #[cfg_attr(feature = "clap", command(flatten))]
    pub model: Model,
    /// Hold levels and steps at the values in a saved fit or calibration, or in a table shaped like measures or steps; there may be several.
    #[serde(default)]
    #[cfg_attr(feature = "clap", arg(long, value_name = "FILE", help_heading = "Model"))]
    pub anchors: Vec<PathBuf>,
    /// The coverage of intervals.
    #[serde(default)]
    #[cfg_attr(feature = "clap", command(flatten))]
    pub level: Level,
    /// What to give back, and where to save it.
    #[serde(default)]
    #[cfg_attr(feature = "clap", command(flatten))]
    pub output: Delivery,
}

impl FitRequest {
    pub(super) fn run(mut self, job: &Job) -> Result<Output> {
        self.output.prepare()?;
        job.complete(&mut self.model, &self.anchors)?;
        let fit = self.model.fit_observed(&job.ratings(&self.file, &self.columns)?, job.observer)?;
        let analysis = Analysis::new_observed(fit.clone(), self.level, job.observer)?;
        let mut tables = analysis.tables();
        if self.output.wants("rater_covariance") {
            tables.insert(fit.rater_covariance_table());
        }
        if self.output.wants("search") {
            tables.insert(crate::fit::SearchStage::table(fit.search()));
        }
        let main = if fit.spec().random_raters { "raters" } else { "measures" };
        Ok(self.output.deliver(job, tables, main, analysis)?.ready(fit.is_ready()))
    }
}
