//! The command `score`.

use super::contrasts::recut;
use super::delivery::Delivery;
use super::inputs::Job;
use super::output::Output;
use crate::error::RequestError;
use crate::scoring::Rules;
use crate::{Analysis, Result, Saved, Scoring};
use serde::{Deserialize, Serialize};
use std::path::PathBuf;

/// Score persons from a saved fit: fair marks, ranks, measures, and decisions at cuts.
///
/// Tables: scoring and persons; with factors, groups; with a cut, cuts and decisions; with a contrast, contrasts;
/// on request, results and criterion_marks. CSV prints decisions if there is a cut, or else what was asked for, or persons.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
pub struct ScoreRequest {
    /// A saved fit, or for late candidates a calibration.
    pub fit: PathBuf,
    /// Score these ratings in place of the fit's own; random raters are judged afresh from them.
    #[cfg_attr(feature = "clap", arg(long, value_name = "FILE"))]
    pub roster: Option<PathBuf>,
    /// Score these ratings of late candidates, keeping what the fit learned of its raters.
    #[cfg_attr(feature = "clap", arg(long, value_name = "FILE", conflicts_with = "roster"))]
    pub late: Option<PathBuf>,
    /// Whom to score, and how.
    #[serde(default)]
    #[cfg_attr(feature = "clap", command(flatten))]
    pub scoring: Scoring,
    /// What to give back, and where to save it.
    #[serde(default)]
    #[cfg_attr(feature = "clap", command(flatten))]
    pub output: Delivery,
}

impl ScoreRequest {
    pub(super) fn run(self, job: &Job) -> Result<Output> {
        let Self { fit, roster, late, mut scoring, output } = self;
        if roster.is_some() && late.is_some() {
            return Err(RequestError::RosterAndLate.into());
        }
        output.prepare()?;
        let main = main_table(&scoring.rules);
        scoring.rules.by_criterion |= output.wants("criterion_marks");
        let other = roster.as_deref().or(late.as_deref());
        let scores = match job.saved(&fit)? {
            Saved::Calibration(calibration) => {
                let late = job.roster(&late.ok_or(RequestError::NoCandidates)?, &calibration.columns)?;
                recut(&mut scoring.rules.contrasts, |label| late.persons().level(label).is_some())?;
                scoring.scorer(&calibration)?.score_observed(&late, job.observer)?
            }
            saved => {
                let fit = Analysis::try_from(saved)?.fit().clone();
                let other =
                    other.map(|name| job.roster(name, &fit.ratings().roster_columns())).transpose()?;
                let persons = other.as_ref().unwrap_or(fit.ratings()).persons();
                recut(&mut scoring.rules.contrasts, |label| persons.level(label).is_some())?;
                if let Some(other) = &other {
                    scoring = if late.is_some() { scoring.late(other) } else { scoring.roster(other) };
                }
                job.observer.stage("scores", None).advance(0)?;
                scoring.score_observed(&fit, job.observer)?
            }
        };
        let mut tables = scores.tables();
        if output.wants("results") {
            tables.insert(scores.results_table());
        }
        output.deliver(job, tables, main, scores)
    }
}

fn main_table(rules: &Rules) -> &'static str {
    match () {
        () if !rules.cuts.is_empty() || !rules.cut_totals.is_empty() => "decisions",
        () if !rules.contrasts.is_empty() => "contrasts",
        () if rules.by_criterion => "criterion_marks",
        () => "persons",
    }
}
