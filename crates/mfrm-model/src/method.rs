//! The four presets of a specification.

use crate::spec::{Abilities, Spec};
use crate::step_shape::StepShape;
use serde::{Deserialize, Serialize};
use std::fmt;

/// How persons and raters are treated.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
pub enum Method {
    /// Persons and raters are both drawn from normal populations.
    #[default]
    Shared,
    /// Persons are drawn from a normal population; each rater has a fixed effect.
    Fixed,
    /// Persons are conditioned out, a pair of ratings at a time; each rater has a fixed effect.
    Pairwise,
    /// Persons and raters all have fixed effects, as in FACETS.
    Joint,
}

impl Method {
    /// The word for it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Shared => "shared",
            Self::Fixed => "fixed",
            Self::Pairwise => "pairwise",
            Self::Joint => "joint",
        }
    }

    /// What the method assumes, with no further option.
    pub fn spec(self) -> Spec {
        match self {
            Self::Shared => Spec::new(Abilities::Population).with_random_raters(),
            Self::Fixed => Spec::new(Abilities::Population),
            Self::Pairwise => Spec::new(Abilities::ConditionedOut),
            Self::Joint => Spec { steps: Some(StepShape::Free), ..Spec::new(Abilities::Fitted) },
        }
    }
}

impl fmt::Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
