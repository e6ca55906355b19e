//! Why results cannot be put together.

/// Why results cannot be put together.
#[derive(Clone, Debug, PartialEq, serde::Serialize, thiserror::Error)]
#[serde(tag = "code", rename_all = "snake_case")]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its variant and fields mean")]
pub enum ReportError {
    #[error("this file holds {found}, where {wanted} is needed")]
    WrongKind { found: &'static str, wanted: &'static str },
    #[error(
        "a comparison needs one fit by `method = fixed` and one by `method = shared`; these are {first} and {second}"
    )]
    NotFixedAndShared { first: mfrm_estimate::Method, second: mfrm_estimate::Method },
    #[error(
        "the fits fail the check \"{check}\": {difference}. Fit the same ratings with the same options, changing only `method`"
    )]
    NotComparable { check: &'static str, difference: String },
    #[error(
        "these {kind} come from another fit than the two that are compared; make them again from one of those"
    )]
    FromNeitherFit { kind: &'static str },
    #[error("a comparison needs the {kind} of each fit exactly once")]
    NotOneOfEach { kind: &'static str },
    #[error("the two fits' {kind} do not match: {difference}. Make both with the same options")]
    ResultsDiffer { kind: &'static str, difference: String },
    #[error("the two fits need labels that differ and are not empty")]
    Labels,
    #[error("there are no results")]
    NoResults,
    #[error("the file that holds {kind} comes from another fit; save it again from this one")]
    FromOtherFit { kind: &'static str },
    #[error("there is more than one fit; give one, or two with the result of `compare()` on them")]
    SeveralFits,
    #[error("two of the files hold {kind}; give one")]
    Twice { kind: &'static str },
    #[error(
        "the file that holds {kind} names raters who are persons too; give the fit as well, so that they can be renamed"
    )]
    RatersNamed { kind: &'static str },
    #[error(transparent)]
    #[serde(untagged)]
    Plan(#[from] PlanError),
}

/// Why a whole analysis cannot be run.
#[derive(Clone, Debug, PartialEq, serde::Serialize, thiserror::Error)]
#[serde(untagged)]
pub enum PlanError {
    /// The model cannot be fitted.
    #[error(transparent)]
    Fit(#[from] mfrm_estimate::FitError),
    /// The options for scoring do not suit the ratings.
    #[error(transparent)]
    Score(#[from] mfrm_score::ScoreError),
}

impl From<mfrm_table::Cancelled> for ReportError {
    fn from(cancelled: mfrm_table::Cancelled) -> Self {
        PlanError::Fit(cancelled.into()).into()
    }
}
