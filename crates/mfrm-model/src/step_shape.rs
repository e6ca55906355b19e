//! Whether each step is a parameter.

use serde::{Deserialize, Serialize};

/// How the steps of a scale are tied together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
pub enum StepShape {
    /// Each step is a parameter, and a score that nobody gave cannot occur.
    Free,
    /// The steps lie on a curve with a few parameters, and every score can occur.
    Smooth,
}

/// Whether a scale of this many categories is smooth unless the model says otherwise.
#[inline(always)]
pub(crate) fn is_long(categories: usize) -> bool {
    categories > 20
}
