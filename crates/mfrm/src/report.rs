//! Reports, written to files.

use crate::render::Report;
use crate::{Digest, Existing, Observer, Result, Results};
use std::path::Path;

/// Writes the report and its archive to a folder, and returns what it says first.
///
/// The folder gets `index.html`, a feedback page for each rater, every table and figure, and the saved
/// results. Nothing is computed. [`Existing::Overwrite`] replaces an earlier report, and no other file.
///
/// ```
/// let results = mfrm::Plan::default().run(&mfrm::example())?;
/// # let temporary = tempfile::tempdir()?;
/// # let folder = temporary.path().join("report");
/// let summary = mfrm::write_report(&folder, &results, mfrm::Existing::Refuse)?;
///
/// assert!(folder.join("index.html").is_file());
/// assert_eq!(summary.answers[2].headline, "Hugo and Dagmar.");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// The results have no fit, the folder holds something and may not be written to, a file that is not
/// ours is in the way, or writing fails. An earlier report is then left as it was.
pub fn write_report(folder: impl AsRef<Path>, results: &Results, existing: Existing) -> Result<Summary> {
    write_report_observed(folder, results, existing, &Observer::default())
}

/// As [`write_report`], telling an observer of each file.
///
/// # Errors
/// As [`write_report`], or the observer cancels.
pub fn write_report_observed(
    folder: impl AsRef<Path>,
    results: &Results,
    existing: Existing,
    observer: &Observer,
) -> Result<Summary> {
    observer.stage("tables", None).advance(0)?;
    let tables = results.tables().with_flags();
    observer.stage("figures", None).advance(0)?;
    let report = Report::new(&tables)?;
    report.write(folder, existing, observer)?;
    let (answers, failures, privacy) = (report.answers().to_vec(), report.failures(), report.privacy());
    Ok(Summary { answers, failures, privacy, tables })
}

/// What a written report says first, and the tables that it was made from.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Summary {
    /// The questions that the report opens with, and their answers.
    pub answers: Vec<crate::render::Answer>,
    /// Each part that could not be computed, and why.
    pub failures: Vec<String>,
    /// Whether the files hold the identifiers of persons, as a sentence.
    pub privacy: String,
    /// Every table, with the results that figures are drawn from.
    pub tables: Digest,
}

/// Loads saved results that belong to one fit, for a report or a figure.
///
/// # Errors
/// As [`load`](crate::load) and [`Results::new`].
pub fn load_results(paths: &[impl AsRef<Path>]) -> Result<Results> {
    Ok(Results::new(paths.iter().map(crate::load).collect::<Result<Vec<_>>>()?)?)
}
