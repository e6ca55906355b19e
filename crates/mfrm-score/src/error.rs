//! Why persons cannot be scored, or ratings predicted.

use mfrm_design::text::{list, quote};
use mfrm_estimate::FitError;
use mfrm_table::Label;

/// Why persons cannot be scored, or ratings predicted.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its variant and fields mean")]
pub enum ScoreError {
    #[error("the fit is not ready, so nothing is derived from it: {failure}")]
    NotReady { failure: &'static str },
    #[error("there is no person {}; labels must match exactly", quoted(persons))]
    UnknownPersons { persons: Vec<Label> },
    #[error(
        "the fit already has ratings of {}, so they are not late; to score them with further ratings, give all the ratings as a roster",
        quoted(persons)
    )]
    NotLate { persons: Vec<Label> },
    #[error("the fit has the facet {}, and the new ratings do not; add that column", quote(facet))]
    MissingFacet { facet: Label },
    #[error(
        "the new ratings have the facet {}, and the fit does not; leave it out, or fit again with it",
        quote(facet)
    )]
    ExtraFacet { facet: Label },
    #[error(
        "line {line}: the fit has no {facet} {}; it has {}. Correct the label, or fit again with ratings that include it",
        quote(level),
        quoted(known)
    )]
    UnknownLevel { line: u32, facet: Label, level: Label, known: Vec<Label> },
    #[error("line {line}: the score {score} is not on the fit's scale; correct it")]
    OffScale { line: u32, score: String },
    #[error(
        "line {line}: no rating in the calibration has the score {score}{}, so the fit gives it probability zero; correct the score, or fit again with this rating included",
        scale.as_ref().map(|scale| format!(" on {}", quote(scale))).unwrap_or_default()
    )]
    UnusedCategory { line: u32, score: String, scale: Option<Label> },
    #[error(
        "the cut score {cut} cannot be reached: a fair average lies strictly between {lowest} and {highest}. Give the cut as an average rating, not as a total"
    )]
    CutOutOfRange { cut: f64, lowest: f64, highest: f64 },
    #[error(
        "line {line}: the rater {} is in the fit, and so is not new; use another label, or predict for observed raters",
        quote(rater)
    )]
    NotNew { line: u32, rater: Label },
    #[error(
        "line {line}: the fit has no rater {}; correct the label, or predict for new raters from a shared fit",
        quote(rater)
    )]
    NotObserved { line: u32, rater: Label },
    #[error("line {line}: the ability is missing or outside -{limit} to {limit}; give it in logits")]
    Ability { line: u32, limit: f64 },
    #[error("line {line}: {found} levels are given, and the fit needs one for each of {}", quoted(facets))]
    LevelCount { line: u32, found: usize, facets: Vec<Label> },
    #[error(transparent)]
    Fit(#[from] FitError),
}

fn quoted(labels: &[Label]) -> String {
    list(labels.iter().map(|label| quote(label)))
}
