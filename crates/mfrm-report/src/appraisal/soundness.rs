//! Whether an analysis is sound, and why.

use super::sections::Availability;
use crate::Part;
use mfrm_diagnose::Diagnosis;
use mfrm_estimate::{Fit, Status};
use mfrm_inference::Intervals;
use mfrm_table::Note;

/// Whether an analysis is sound, and why.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Soundness {
    /// The gravest thing that is to be said.
    pub verdict: Verdict,
    /// What every page and figure must repeat.
    pub cautions: Vec<Note>,
    /// Whether the verdict is qualified, or a part could not be computed.
    pub needs_attention: bool,
    /// The reliability of the persons' measures, and what it is enough for.
    pub reliability: Option<(f64, Reliability)>,
}

/// How far results can be used, from the gravest case down.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    /// The fit failed a numerical check.
    NotReady,
    /// Subsets that share no person are taken to be equally able.
    AssumesEqualGroups,
    /// No anchored level came back, so this session is taken to be as strict as the earlier one.
    AssumesEqualSessions,
    /// There is some other caution.
    Cautioned,
    /// A variance is estimated as zero.
    VarianceAtZero,
    /// No estimate has a standard error.
    NoStandardErrors,
    /// None of those.
    Sound,
}

/// What a reliability is enough for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reliability {
    /// From 0.9: decisions about individuals.
    High,
    /// From 0.8: most purposes.
    Good,
    /// From 0.7.
    Modest,
    /// Below that.
    Low,
}

impl Soundness {
    pub(super) fn new(
        fit: &Fit,
        intervals: &Intervals,
        diagnosis: Option<&Diagnosis>,
        sections: &[(Part, Availability)],
    ) -> Self {
        let (cautions, measures) = (fit.cautions(), fit.measures());
        let raters = intervals.raters.iter().map(|row| row.prediction_se);
        let mut errors =
            raters.chain(measures.iter().map(|row| row.se)).chain(intervals.steps.iter().map(|row| row.se));
        let has_errors = errors.any(|se| se.value().is_some())
            || measures.iter().any(|row| row.status == Status::Anchored);
        let verdict = cautions.iter().map(Verdict::of).min().unwrap_or(match has_errors {
            _ if fit.checks().at_boundary() => Verdict::VarianceAtZero,
            false => Verdict::NoStandardErrors,
            true => Verdict::Sound,
        });
        // The persons come last.
        let reliability = diagnosis.and_then(|own| own.separation.last()?.reliability.value());
        Self {
            verdict,
            cautions,
            needs_attention: verdict != Verdict::Sound || sections.iter().any(|row| row.1.reason().is_some()),
            reliability: reliability.map(|value| (value, Reliability::of(value))),
        }
    }

    /// Whether subsets that share no person are linked by assumption, whatever else is wrong.
    pub fn assumes_equal_groups(&self) -> bool {
        self.cautions.iter().any(|caution| Verdict::of(caution) == Verdict::AssumesEqualGroups)
    }
}

impl Verdict {
    fn of(caution: &Note) -> Self {
        match &*caution.code {
            "not_ready" => Self::NotReady,
            "disconnected" => Self::AssumesEqualGroups,
            "no_anchor_returned" => Self::AssumesEqualSessions,
            _ => Self::Cautioned,
        }
    }
}

impl Reliability {
    fn of(value: f64) -> Self {
        match value {
            0.9.. => Self::High,
            0.8.. => Self::Good,
            0.7.. => Self::Modest,
            _ => Self::Low,
        }
    }
}
