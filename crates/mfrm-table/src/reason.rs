//! Why a number does not exist.

use serde::{Deserialize, Serialize};
use std::fmt;

/// Why a number does not exist. `Display` gives the phrase that tables print.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Reason {
    /// The value is fixed by an anchor, so it has no sampling error.
    Anchored,
    /// The rater or ability variance is estimated as zero, where normal theory fails.
    EstimatedVarianceBoundary,
    /// Every score is at one end of the scale.
    ExtremeScore,
    /// The choice of origin alone fixes the value, as it does the only step of a two-category item.
    FixedByOrigin,
    /// The numerical integration did not meet its tolerance.
    IntegrationFailed,
    /// The value was given, not estimated.
    Known,
    /// The score is missing.
    MissingScore,
    /// Nothing was scored.
    NoRatings,
    /// The quantity has no meaning for this method or row.
    NotApplicable,
    /// The calculation gave no finite number.
    NotFinite,
    /// The ratings do not determine the value.
    NotIdentified,
    /// The fit failed a numerical check.
    NotReady,
    /// The value is given only on request.
    NotRequested,
    /// There are too few persons, once those with few ratings count for less.
    TooFewEffectivePersons {
        /// How many they amount to.
        found: u32,
        /// How many the statistic needs.
        needed: u32,
    },
    /// There are too few persons.
    TooFewPersons {
        /// How many there are.
        found: u32,
        /// How many the statistic needs.
        needed: u32,
    },
    /// There are too few ratings.
    TooFewRatings {
        /// How many there are.
        found: u32,
        /// How many the statistic needs.
        needed: u32,
    },
    /// The ratings are at a level that has no measure, so they say nothing.
    UnmeasuredLevel,
    /// The step leads into or out of a category that nobody used.
    UnusedCategory,
    /// The values do not vary.
    ZeroVariance,
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Anchored => f.write_str("anchored"),
            Self::EstimatedVarianceBoundary => f.write_str("a variance is estimated as zero"),
            Self::ExtremeScore => f.write_str("extreme: every score is at one end of the scale"),
            Self::FixedByOrigin => f.write_str("fixed by the choice of origin"),
            Self::IntegrationFailed => f.write_str("the integration did not meet its tolerance"),
            Self::Known => f.write_str("known, not estimated"),
            Self::MissingScore => f.write_str("the score is missing"),
            Self::NoRatings => f.write_str("no scored ratings"),
            Self::NotApplicable => f.write_str("does not apply"),
            Self::NotFinite => f.write_str("no finite value"),
            Self::NotIdentified => f.write_str("the ratings do not determine it"),
            Self::NotReady => f.write_str("the fit failed a numerical check"),
            Self::NotRequested => f.write_str("not requested"),
            Self::TooFewEffectivePersons { found, needed } => {
                write!(f, "too few effective persons: {found}, needs {needed}")
            }
            Self::TooFewPersons { found, needed } => write!(f, "too few persons: {found}, needs {needed}"),
            Self::TooFewRatings { found, needed } => write!(f, "too few ratings: {found}, needs {needed}"),
            Self::UnmeasuredLevel => f.write_str("rated at a level that has no measure"),
            Self::UnusedCategory => f.write_str("touches an unused category"),
            Self::ZeroVariance => f.write_str("the values do not vary"),
        }
    }
}
