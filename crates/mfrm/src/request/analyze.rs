//! The command `analyze`.

use super::contrasts::recut;
use super::inputs::Job;
use super::output::Output;
use super::report::ReportFolder;
use crate::error::RequestError;
use crate::{Columns, Plan, Ratings, Result};
use mfrm_table::note;
use serde::{Deserialize, Serialize};
use std::path::PathBuf;

/// From a spreadsheet to a report: check, fit, score, diagnose and compare.
///
/// Writes index.html, results.xlsx, a feedback page for each rater, every table and figure, and the saved results.
/// With no file, it analyses the embedded example.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
pub struct AnalyzeRequest {
    /// The ratings: CSV, TSV or a workbook; - is standard input. By default they are the example.
    pub file: Option<PathBuf>,
    /// What its columns mean.
    #[serde(default)]
    #[cfg_attr(feature = "clap", command(flatten))]
    pub columns: Columns,
    /// What the analysis includes.
    #[serde(default)]
    #[cfg_attr(feature = "clap", command(flatten))]
    pub plan: Plan,
    /// Hold levels and steps at the values in a saved fit, or in a table shaped like measures or steps; there may be several.
    #[serde(default)]
    #[cfg_attr(feature = "clap", arg(long, value_name = "FILE", help_heading = "Model"))]
    pub anchors: Vec<PathBuf>,
    /// Where to write.
    #[serde(default)]
    #[cfg_attr(feature = "clap", command(flatten))]
    pub output: ReportFolder,
}

impl AnalyzeRequest {
    pub(super) fn run(mut self, job: &Job) -> Result<Output> {
        self.output.prepare()?;
        job.complete(&mut self.plan.model, &self.anchors)?;
        for name in &self.plan.dif {
            if !self.columns.factors.iter().any(|factor| factor.trim().eq_ignore_ascii_case(name.trim())) {
                self.columns.factors.push(name.clone());
            }
        }
        let ratings = match &self.file {
            Some(file) => job.ratings(file, &self.columns)?,
            None => self.example(job)?,
        };
        recut(&mut self.plan.rules.contrasts, |label| ratings.persons().level(label).is_some())?;
        self.output.write(job, &self.plan.run_observed(&ratings, job.observer)?)
    }

    /// Options that describe a file most likely mean that the file was forgotten.
    fn example(&self, job: &Job) -> Result<Ratings> {
        let mut others = self.columns.clone();
        others.facets.retain(|facet| facet != "criterion");
        others.factors.retain(|factor| factor != "group" && !self.plan.dif.contains(factor));
        if others != Columns::default() {
            return Err(RequestError::NoFile.into());
        }
        job.observer.note(&note!(
            Remark,
            "example",
            "No file was named, so this is the example: a simulated writing assessment."
        ));
        Ok(crate::example())
    }
}
