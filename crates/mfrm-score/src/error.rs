//! Why persons cannot be scored, or ratings predicted.

use mfrm_design::text::{counted, list, quote};
use mfrm_estimate::FitError;
use mfrm_table::Label;

/// Why persons cannot be scored, or ratings predicted.
#[derive(Clone, Debug, PartialEq, serde::Serialize, thiserror::Error)]
#[serde(tag = "code", rename_all = "snake_case")]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its variant and fields mean")]
pub enum ScoreError {
    #[error("there is no person {}; labels must match exactly{}", quoted(persons), nearest_is(nearest))]
    UnknownPersons { persons: Vec<Label>, nearest: Option<Label> },
    #[error(
        "line {line}: the fit has no rater {}{}. Correct the label{}",
        quote(rater),
        nearest_is(nearest),
        if *may_be_new { ", or give `new_raters` if they are new" } else { ", or fit again: a rater with steps of their own cannot be new" }
    )]
    UnknownRater { line: u32, rater: Label, nearest: Option<Label>, may_be_new: bool },
    #[error("there is no facet {} to equate{}", quote(facet), if known.is_empty() { "; name it with `facet` when fitting".into() } else { format!("; the facets are {}", quoted(known)) })]
    UnknownFacet { facet: Label, known: Vec<Label> },
    #[error(
        "{} has a weight, but is no level of any facet{}",
        quote(level),
        if nearest.is_some() { nearest_is(nearest) } else { "; name the criteria with `facet` or `wide` when fitting".into() }
    )]
    UnknownWeight { level: Label, nearest: Option<Label> },
    #[error("{} is a level of both {}; give its weight as {}:{level}", quote(level), quoted(facets), facets[0])]
    AmbiguousWeight { level: Label, facets: [Label; 2] },
    #[error("{} has two weights; keep one", quote(level))]
    WeightedTwice { level: Label },
    #[error("the weight of {} is {weight}; give a number from 0 to 1000000", quote(level))]
    BadWeight { level: Label, weight: f64 },
    #[error("the weights leave no rating that tells persons apart; give some level a weight above zero")]
    NothingWeighted,
    #[error("{} need {} grades, from the lowest up, but {grades} are named", counted(*cuts, "cut"), cuts + 1)]
    GradeCount { grades: usize, cuts: usize },
    #[error("the number of top places must be at least 1")]
    NoPlaces,
    #[error("a contrast needs two persons, and {} is named twice", quote(person))]
    SamePerson { person: Label },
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
        "line {line}: the score {score} on {} is above any that the fit has seen there; correct the score, or fit again with this rating included",
        quote(level)
    )]
    AboveCeiling { line: u32, score: String, level: Label },
    #[error(
        "the cut {cut} is off the scale, which runs from {lowest} to {highest}. A cut is an average rating; give a total with `cut_total`, or declare a wider scale with `scale`"
    )]
    CutOutOfRange { cut: f64, lowest: f64, highest: f64 },
    #[error(
        "the total {cut} is off the scale: the weighted scores of one whole reading add up to between {lowest} and {highest}. Check `weights`, and give the total of one reading, not of all the raters'"
    )]
    TotalOutOfRange { cut: f64, lowest: f64, highest: f64 },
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
    #[error("{what} needs the fit's own candidates, and a calibration has none; give the fit")]
    NeedsFit { what: &'static str },
    #[error(transparent)]
    #[serde(untagged)]
    Fit(#[from] FitError),
}

impl From<mfrm_table::Cancelled> for ScoreError {
    fn from(cancelled: mfrm_table::Cancelled) -> Self {
        Self::Fit(cancelled.into())
    }
}

fn quoted(labels: &[Label]) -> String {
    list(labels.iter().map(|label| quote(label)))
}

fn nearest_is(nearest: &Option<Label>) -> String {
    nearest.as_ref().map(|label| format!("; the nearest is {}", quote(label))).unwrap_or_default()
}
