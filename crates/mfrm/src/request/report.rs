//! The command `report`, and the writing of a report that it shares with `analyze`.

use super::delivery::existing;
use super::inputs::Job;
use super::output::{Output, Product};
use crate::{Note, Result, Results, Tables};
use mfrm_table::{Severity, note};
use serde::{Deserialize, Serialize};
use std::path::PathBuf;

/// Write the report and its archive from saved results; nothing is computed.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
pub struct ReportRequest {
    /// A saved fit, and any results saved from it.
    #[cfg_attr(feature = "clap", arg(required = true, value_name = "RESULT"))]
    pub results: Vec<PathBuf>,
    /// Where to write.
    #[serde(default)]
    #[cfg_attr(feature = "clap", command(flatten))]
    pub output: ReportFolder,
    /// Replace the identifiers of persons by random numbers in every file, the saved results included.
    #[serde(default)]
    #[cfg_attr(feature = "clap", arg(long, alias = "anonymise"))]
    pub anonymize: bool,
}

/// Where a report goes.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[cfg_attr(feature = "clap", command(next_help_heading = "Output", about = None, long_about = None))]
pub struct ReportFolder {
    /// The folder to write.
    #[cfg_attr(feature = "clap", arg(long, value_name = "DIR", default_value_os_t = Self::default().out))]
    pub out: PathBuf,
    /// Replace an earlier report in the folder; other files are left alone.
    #[cfg_attr(feature = "clap", arg(long))]
    pub overwrite: bool,
    /// Give back the results too, in [`Output::held`].
    #[cfg_attr(feature = "clap", arg(skip))]
    pub hold: bool,
}

impl ReportRequest {
    pub(super) fn run(self, job: &Job) -> Result<Output> {
        self.output.prepare()?;
        let results =
            Results::new(self.results.iter().map(|name| job.saved(name)).collect::<Result<Vec<_>>>()?)?;
        self.output
            .write(job, &if self.anonymize { results.anonymized_observed(job.observer)? } else { results })
    }
}

impl Default for ReportFolder {
    fn default() -> Self {
        Self { out: "mfrm-report".into(), overwrite: false, hold: false }
    }
}

impl ReportFolder {
    /// Call it before the work, so that a folder in the way is found at once.
    pub(super) fn prepare(&self) -> Result<()> {
        Ok(crate::render::check_folder(&self.out, existing(self.overwrite))?)
    }

    pub(super) fn write(&self, job: &Job, results: &Results) -> Result<Output> {
        let summary =
            crate::write_report_observed(&self.out, results, existing(self.overwrite), job.observer)?;
        let failures = summary.failures.iter().map(|text| note!(Caution, "skipped", "{text}"));
        let notes =
            failures.chain([Note::new(Severity::Remark, "privacy", summary.privacy.clone())]).collect();
        let report = Product::Report { page: self.out.join("index.html"), summary };
        let mut output = Output::of_product(report, Tables { notes, ..Tables::default() });
        output.held.extend(results.saved().iter().chain(results.beside()).filter(|_| self.hold).cloned());
        Ok(output.ready(results.analysis().is_some_and(|analysis| analysis.fit().is_ready())))
    }
}
