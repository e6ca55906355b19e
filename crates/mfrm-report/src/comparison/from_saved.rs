//! Saved results, added to a comparison.

use super::Comparison;
use crate::{ReportError, Saved};
use mfrm_diagnose::Diagnosis;
use mfrm_score::Scores;

impl Comparison {
    /// Adds saved scores and diagnostics, in any order.
    ///
    /// # Errors
    /// A result is of another kind, or as [`with_scores`](Self::with_scores) and [`with_diagnoses`](Self::with_diagnoses).
    pub fn with_results(mut self, results: &[Saved]) -> Result<Self, ReportError> {
        let (mut scores, mut diagnoses) = (Vec::new(), Vec::new());
        for result in results {
            self.accepts(result)?;
            match result {
                Saved::Scores(own) => scores.push(own),
                Saved::Diagnostics(own) => diagnoses.push(&own.diagnosis),
                _ => {}
            }
        }
        if !scores.is_empty() {
            let scores = self.in_order("scores", &scores, Scores::fit_id)?;
            self = self.with_scores(scores)?;
        }
        if !diagnoses.is_empty() {
            let diagnoses = self.in_order("diagnostics", &diagnoses, Diagnosis::fit_id)?;
            self = self.with_diagnoses(diagnoses)?;
        }
        Ok(self)
    }

    /// Checks that a saved result is the scores or the diagnostics of one of the two fits.
    ///
    /// # Errors
    /// It is not.
    pub fn accepts(&self, result: &Saved) -> Result<(), ReportError> {
        match result {
            Saved::Scores(_) | Saved::Diagnostics(_) => self.side(result.kind(), result.fit_id()).map(drop),
            _ => Err(ReportError::WrongKind {
                found: result.kind(),
                wanted: "a file of scores or diagnostics",
            }),
        }
    }
}
