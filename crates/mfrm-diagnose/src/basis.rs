//! What a rating is compared with, and whether it could be.

use mfrm_estimate::{Abilities, Spec};
use serde::{Deserialize, Serialize};

/// What a rating is compared with. Mean squares on different bases cannot be compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Basis {
    /// Shared and fixed fits: one more such rating in the same reading, given all the ratings and the calibration.
    Predictive,
    /// Pairwise fits: the model at Warm's estimate of the person, allowing for that estimation.
    Pairwise,
    /// Joint fits: the model at the estimates, as if they were true.
    PlugIn,
}

/// What became of one rating.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum RatingStatus {
    /// It has a residual, given the fit's calibration.
    AvailableConditional,
    /// It was assigned but not scored.
    MissingScore,
    /// One of its levels has no finite measure, so the fit left it out.
    LeftOut,
    /// Its expectation could not be worked out.
    Unavailable,
}

impl Basis {
    /// The basis of a model's residuals.
    pub fn of(spec: &Spec) -> Self {
        match spec.abilities {
            Abilities::Population => Self::Predictive,
            Abilities::ConditionedOut => Self::Pairwise,
            Abilities::Fitted => Self::PlugIn,
        }
    }

    /// The word that tables use.
    pub fn name(self) -> &'static str {
        match self {
            Self::Predictive => "predictive",
            Self::Pairwise => "pairwise",
            Self::PlugIn => "plug_in",
        }
    }
}

impl RatingStatus {
    /// The word that tables use.
    pub fn name(self) -> &'static str {
        match self {
            Self::AvailableConditional => "available_conditional",
            Self::MissingScore => "missing_score",
            Self::LeftOut => "left_out",
            Self::Unavailable => "unavailable",
        }
    }
}
