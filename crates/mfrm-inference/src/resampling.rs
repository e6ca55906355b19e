//! The seed and the size of a simulation from a fit.

use crate::InferenceError;
use mfrm_estimate::Fit;
use serde::{Deserialize, Serialize};

/// A 5% test needs 19 replicates to reject anything.
const LEAST_REPLICATES: usize = 19;
const MOST_REPLICATES: usize = 99_999;
/// Flags keep two numbers for each rater in each replicate.
const MOST_DRAWS: usize = 20_000_000;

/// How rater flags and tests of residuals simulate. The same seed gives the same result at any thread count.
/// The default seed is 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[cfg_attr(feature = "clap", command(about = None, long_about = None))]
#[non_exhaustive]
#[must_use]
pub struct Resampling {
    /// The seed of the simulations behind the flags and p-values.
    #[cfg_attr(feature = "clap", arg(long, value_name = "N", default_value_t = Self::default().seed))]
    pub seed: u64,
    /// The number of simulated data sets, from 19 to 99,999. By default it suits the size of the data.
    #[cfg_attr(feature = "clap", arg(long, value_name = "N"))]
    pub replicates: Option<usize>,
}

impl Default for Resampling {
    fn default() -> Self {
        Self { seed: 1, replicates: None }
    }
}

impl Resampling {
    /// Sets the seed.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Simulates this many data sets, however large the data.
    pub fn replicates(self, replicates: usize) -> Self {
        Self { replicates: Some(replicates), ..self }
    }

    pub(crate) fn check(&self, fit: &Fit) -> Result<(), InferenceError> {
        let most = MOST_REPLICATES.min(MOST_DRAWS / fit.ratings().raters().levels().len());
        match self.replicates {
            Some(replicates) if !(LEAST_REPLICATES..=most).contains(&replicates) => {
                Err(InferenceError::ReplicatesOutOfRange { replicates, least: LEAST_REPLICATES, most })
            }
            _ => Ok(()),
        }
    }
}
