//! Why a diagnosis cannot be made.

use mfrm_design::text::{list, quote};
use mfrm_estimate::FitError;
use mfrm_score::ScoreError;
use mfrm_table::{Cancelled, Label};
use serde::Serialize;

/// Why a diagnosis cannot be made.
#[derive(Clone, Debug, PartialEq, Serialize, thiserror::Error)]
#[serde(tag = "code", rename_all = "snake_case")]
#[non_exhaustive]
pub enum DiagnoseError {
    /// The observer stopped the job.
    #[error("the diagnosis was cancelled")]
    Cancelled,
    /// A name is not that of the persons, a facet or a factor.
    #[error("this fit has no column {}; it has {}", quote(name), list(known))]
    UnknownColumn {
        /// The name given.
        name: String,
        /// The names that would do.
        known: Vec<Label>,
    },
    /// A label is not in the fit.
    #[error("this fit has no {facet} {}", quote(level))]
    UnknownLevel {
        /// The column that was searched.
        facet: Label,
        /// The label given.
        level: String,
    },
    /// A row number is not in the fit.
    #[error(
        "this fit has no row {row}; its ratings are numbered from 1 to {last}, less any repeats that were dropped"
    )]
    UnknownRow {
        /// The number given.
        row: u32,
        /// The highest number in the fit.
        last: u32,
    },
    /// A range of rows ends before it starts.
    #[error("the rows from {first} to {last} run backwards; give the lower number first")]
    BackwardRows {
        /// Where it starts.
        first: u32,
        /// Where it ends.
        last: u32,
    },
    /// The chosen rows belong to none of the chosen persons.
    #[error("no rating is among both the chosen rows and the chosen persons")]
    NothingSelected,
    /// No facet is plainly the item.
    #[error("{}", if known.is_empty() { "this needs an item facet besides the rater; fit again with `facet`".into() } else { format!("say with `item` which facet is the item: {}", list(known)) })]
    NoItem {
        /// The facets besides the rater.
        known: Vec<Label>,
    },
    /// The threshold for unexpected ratings is not a positive number.
    #[error("the threshold for unexpected ratings must be above 0, not {threshold}")]
    Threshold {
        /// The number given.
        threshold: f64,
    },
    /// Both sides of a bias analysis are one column, or both describe persons.
    #[error(
        "bias needs a facet on one side, and another facet, the persons or a factor on the other; {first} and {second} are not such a pair"
    )]
    NotAPair {
        /// The first column.
        first: Label,
        /// The second column.
        second: Label,
    },
    /// A split leaves too little on one side.
    #[error("the split leaves {first} and {second} cells on its sides, and each side needs at least 2")]
    OneSidedSplit {
        /// The cells of the chosen levels.
        first: usize,
        /// The other cells.
        second: usize,
    },
    /// A table of all pairs would be too large.
    #[error(
        "residual correlations are limited to {limit} {unit}s, and this fit has {found}; try another `pool`"
    )]
    TooManyUnits {
        /// What would be correlated.
        unit: &'static str,
        /// How many there are.
        found: usize,
        /// The most that are allowed.
        limit: usize,
    },
    /// The persons cannot be measured.
    #[error(transparent)]
    #[serde(untagged)]
    Score(ScoreError),
    /// The fit's constraints cannot be rebuilt.
    #[error(transparent)]
    #[serde(untagged)]
    Fit(#[from] FitError),
}

impl From<Cancelled> for DiagnoseError {
    fn from(_: Cancelled) -> Self {
        Self::Cancelled
    }
}

impl From<ScoreError> for DiagnoseError {
    fn from(error: ScoreError) -> Self {
        if matches!(error, ScoreError::Fit(FitError::Cancelled)) {
            Self::Cancelled
        } else {
            Self::Score(error)
        }
    }
}
