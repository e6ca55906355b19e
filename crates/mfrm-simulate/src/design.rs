//! Who marks whom.

use serde::{Deserialize, Serialize};

/// How raters are assigned to persons. A rater marks every criterion of each person they are given.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
pub enum Design {
    /// Every rater marks every person.
    Crossed,
    /// The raters stand in a ring. Each person gets neighbours, one place further on than the last person's.
    #[default]
    Rotating,
    /// Two teams rotate, each over half of the persons. The first persons of each half have one rater
    /// from the other team, and nothing else links them.
    #[serde(alias = "weakly-linked")]
    WeaklyLinked,
    /// Raters take turns as a person's first rater, and the others are drawn at random.
    #[serde(alias = "random-pairs")]
    RandomPairs,
}
