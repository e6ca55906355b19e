//! Why ratings cannot be simulated.

use mfrm_estimate::Method;
use mfrm_table::Cancelled;
use serde::Serialize;

const FURTHEST: f64 = 1e6;

/// Why ratings cannot be simulated.
#[derive(Clone, Debug, PartialEq, Serialize, thiserror::Error)]
#[serde(tag = "code", rename_all = "snake_case")]
#[non_exhaustive]
pub enum SimulateError {
    /// The observer stopped the job.
    #[error("the simulation was cancelled")]
    Cancelled,
    /// An option is outside its range.
    #[error("`{option}` is {value}; it must be from {lowest} to {highest}")]
    OutOfRange {
        /// The option's name in the program.
        option: &'static str,
        /// What was given.
        value: f64,
        /// The least that is allowed.
        lowest: f64,
        /// The most that is allowed.
        highest: f64,
    },
    /// An option asks for something that the other options leave no room for.
    #[error("{what} needs {needs}")]
    Needs {
        /// What was asked for.
        what: &'static str,
        /// What must be changed.
        needs: &'static str,
    },
    /// A list of true values has the wrong length.
    #[error("{found} {what} are given where {needed} are needed")]
    WrongCount {
        /// What the list holds.
        what: &'static str,
        /// Its length.
        found: usize,
        /// The length that the design asks for.
        needed: usize,
    },
    /// A true value is NaN, or so large that the probabilities might overflow.
    #[error("{what} must be finite numbers, within {FURTHEST} logits of zero")]
    NotFinite {
        /// What the list holds.
        what: &'static str,
    },
    /// There would be more ratings than can be read back.
    #[error(
        "the design has {ratings} ratings, and the limit is {limit}; ask for fewer persons, raters or criteria"
    )]
    TooManyRatings {
        /// The size of the design.
        ratings: u64,
        /// The limit.
        limit: usize,
    },
    /// The design leaves a rater without a person.
    #[error("rater {rater} of {raters} would mark nobody; ask for more persons or fewer raters")]
    IdleRater {
        /// The rater's number, from 1.
        rater: usize,
        /// The number of raters.
        raters: usize,
    },
    /// New persons were asked of a fit that has no population of them.
    #[error(
        "a {method} fit has no population to draw persons from; give abilities, or use a shared or fixed fit"
    )]
    NoPopulation {
        /// The fit's method.
        method: Method,
    },
}

impl From<Cancelled> for SimulateError {
    fn from(_: Cancelled) -> Self {
        Self::Cancelled
    }
}

/// Checks that a list of true values has the length of the design, and only finite numbers.
pub(crate) fn check_values(what: &'static str, values: &[f64], needed: usize) -> Result<(), SimulateError> {
    if values.len() != needed {
        return Err(SimulateError::WrongCount { what, found: values.len(), needed });
    }
    if values.iter().all(|value| value.abs() <= FURTHEST) {
        Ok(())
    } else {
        Err(SimulateError::NotFinite { what })
    }
}
