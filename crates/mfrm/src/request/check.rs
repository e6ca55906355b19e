//! The command `check`.

use super::inputs::Job;
use super::output::Output;
use crate::{Columns, Result};
use serde::{Deserialize, Serialize};
use std::path::PathBuf;

/// Show what was read, and whether the design is linked.
///
/// Tables: usage, subsets and workload; on request, members.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
pub struct CheckRequest {
    /// The ratings: CSV, TSV or a workbook; - is standard input.
    pub file: PathBuf,
    /// What its columns mean.
    #[serde(default)]
    #[cfg_attr(feature = "clap", command(flatten))]
    pub columns: Columns,
    /// Give only these tables, in full.
    #[serde(default)]
    #[cfg_attr(
        feature = "clap",
        arg(long, value_name = "NAME", value_delimiter = ',', help_heading = "Output")
    )]
    pub table: Vec<String>,
}

impl CheckRequest {
    pub(super) fn run(self, job: &Job) -> Result<Output> {
        let ratings = job.ratings(&self.file, &self.columns)?;
        job.observer.stage("check", None).advance(0)?;
        let review = ratings.check();
        let mut tables = review.tables();
        if self.table.iter().any(|name| name == "members") {
            tables.insert(review.members());
        }
        Output::of_tables(tables, "workload", &self.table)
    }
}
