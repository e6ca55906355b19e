//! The parts of an analysis.

/// A part of an analysis: a kind of saved result, or a topic that has notes of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "most are named after their results")]
pub enum Part {
    Fit,
    Calibration,
    Skipped,
    Scores,
    Comparison,
    Predictions,
    Intervals,
    Profile,
    Bootstrap,
    Diagnostics,
    Dif,
    Bias,
    Laplace,
    /// What every result from the fit must repeat.
    Caution,
    /// The decisions among the scores.
    Cuts,
    /// The rater flags among the diagnostics.
    Flags,
    /// Whether persons can be identified.
    Privacy,
}

impl Part {
    /// The word in tables and in the names of files.
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}
