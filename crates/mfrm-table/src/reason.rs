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
    /// The estimate is biased, so limits around it would miss the truth too often.
    Biased,
    /// The rater or ability variance is estimated as zero, where normal theory fails.
    EstimatedVarianceBoundary,
    /// Every score is at one end of the scale.
    ExtremeScore,
    /// The choice of origin alone fixes the value, as it does the only step of a two-category item.
    FixedByOrigin,
    /// The numerical integration did not meet its tolerance.
    IntegrationFailed,
    /// Some pair of residuals has no correlation.
    IncompleteCorrelations,
    /// The value was given, not estimated.
    Known,
    /// The score is missing.
    MissingScore,
    /// There are no more ratings than parameters.
    NoDegreesOfFreedom,
    /// Nothing was scored.
    NoRatings,
    /// No other rater scored the same person under the same other facets.
    NoSharedWork,
    /// The quantity has no meaning for this method or row.
    NotApplicable,
    /// No reference distribution is known to hold its error rate.
    NotCalibrated,
    /// The calculation gave no finite number.
    NotFinite,
    /// The ratings do not determine the value.
    NotIdentified,
    /// The fit failed a numerical check.
    NotReady,
    /// The value is given only on request.
    NotRequested,
    /// The file was saved by a release that did not have the value.
    NotSaved,
    /// No person has two ratings, so error cannot be told from ability.
    SingleRatings,
    /// The cells have too few ratings each.
    SparseCells,
    /// There are too few persons, once those with few ratings count for less.
    TooFewEffectivePersons {
        /// How many they amount to.
        found: u32,
        /// How many the statistic needs.
        needed: u32,
    },
    /// There are too few levels.
    TooFewLevels {
        /// How many there are.
        found: u32,
        /// How many the statistic needs.
        needed: u32,
    },
    /// A few draws of a simulation carry most of its weight.
    TooFewEffectiveDraws,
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
    /// Too few replicates gave a result.
    TooFewReplicates {
        /// How many did.
        found: u32,
        /// How many the statistic needs.
        needed: u32,
    },
    /// The step leads into or out of a category that nobody used.
    UnusedCategory,
    /// The values do not vary.
    ZeroVariance,
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Anchored => f.write_str("anchored"),
            Self::Biased => f.write_str("no limits: the estimate is biased"),
            Self::EstimatedVarianceBoundary => f.write_str("a variance is estimated as zero"),
            Self::ExtremeScore => f.write_str("extreme: every score is at one end of the scale"),
            Self::FixedByOrigin => f.write_str("fixed by the choice of origin"),
            Self::IntegrationFailed => f.write_str("the integration did not meet its tolerance"),
            Self::IncompleteCorrelations => {
                f.write_str("some pairs share too few persons to correlate; try `pool = item`")
            }
            Self::Known => f.write_str("known, not estimated"),
            Self::MissingScore => f.write_str("the score is missing"),
            Self::NoDegreesOfFreedom => f.write_str("no degrees of freedom are left"),
            Self::NoRatings => f.write_str("no scored ratings"),
            Self::NoSharedWork => f.write_str("no second rater scored the same work"),
            Self::NotApplicable => f.write_str("does not apply"),
            Self::NotCalibrated => f.write_str("no calibrated test for this method"),
            Self::NotFinite => f.write_str("no finite value"),
            Self::NotIdentified => f.write_str("the ratings do not determine it"),
            Self::NotReady => f.write_str("the fit failed a numerical check"),
            Self::NotRequested => f.write_str("not requested"),
            Self::NotSaved => f.write_str("not in the saved file"),
            Self::SingleRatings => f.write_str("nobody has two ratings"),
            Self::SparseCells => f.write_str("too few ratings in each cell"),
            Self::TooFewEffectivePersons { found, needed } => {
                write!(f, "too few effective persons: {found}, needs {needed}")
            }
            Self::TooFewLevels { found, needed } => write!(f, "too few to compare: {found}, needs {needed}"),
            Self::TooFewEffectiveDraws => f.write_str("too few effective draws"),
            Self::TooFewPersons { found, needed } => write!(f, "too few persons: {found}, needs {needed}"),
            Self::TooFewRatings { found, needed } => write!(f, "too few ratings: {found}, needs {needed}"),
            Self::UnmeasuredLevel => f.write_str("rated at a level that has no measure"),
            Self::TooFewReplicates { found, needed } => {
                write!(f, "too few usable replicates: {found}, needs {needed}")
            }
            Self::UnusedCategory => f.write_str("touches an unused category"),
            Self::ZeroVariance => f.write_str("the values do not vary"),
        }
    }
}
