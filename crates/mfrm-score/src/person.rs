//! One person's row of scores.

use mfrm_table::{Label, Reason, Stat};
use serde::{Deserialize, Serialize};
use std::ops::Deref;
use std::sync::Arc;

/// One person's score. The fields of their [`Ability`] are read as if they were its own.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PersonScore {
    /// The person's label.
    pub person: Label,
    /// The number of their scored ratings.
    pub observed: usize,
    /// The number of raters who scored them.
    pub raters: usize,
    /// The mean of their scores, in the file's units.
    pub raw_average: Stat,
    /// Held once for all who share it, since most persons of a large assessment have many equals.
    pub(crate) ability: Arc<Ability>,
}

/// What is inferred of a person. It is the same for all who have the same raters, levels and total.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Ability {
    /// How many of their scores count: one at a level without a measure does not.
    pub counted: usize,
    /// Ability in logits: the posterior mean (shared and fixed fits), Warm's estimate (pairwise) or the
    /// maximum likelihood estimate (joint).
    pub estimate: Stat,
    /// The posterior SD or the standard error, with the calibration held fixed.
    pub sd: Stat,
    /// The lower equal-tail limit.
    pub lower: Stat,
    /// The upper equal-tail limit.
    pub upper: Stat,
    /// The estimate in the file's units; see [`FairAverages`](crate::FairAverages).
    pub fair_average: Stat,
    /// The lower limit in the file's units.
    pub fair_lower: Stat,
    /// The upper limit in the file's units.
    pub fair_upper: Stat,
    /// How much their own raters are expected to add to their raw average, against raters of mean
    /// severity. It is negative when the raters were strict.
    pub rater_effect: Stat,
    /// Whether every score that counts is at the bottom of its scale, or every one at the top.
    pub extreme: bool,
    /// Whether the row is a measurement.
    pub status: ScoreStatus,
    /// The largest change in the posterior's mean, SD or log integral when every second node is left out.
    pub integration_difference: Option<f64>,
    /// The largest change in a limit under a lower degree of interpolation between the nodes.
    pub interpolation_difference: Option<f64>,
    /// The probability of being above each cut.
    pub(crate) above: Vec<f64>,
}

/// Whether a person's row is a measurement.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ScoreStatus {
    /// It is, given the calibration.
    AvailableConditional,
    /// No score of theirs counts. There is no estimate, and the SD and the limits are the population's.
    PriorOnly,
    /// There are no numbers, and each says why.
    Unavailable,
}

impl Deref for PersonScore {
    type Target = Ability;

    fn deref(&self) -> &Ability {
        &self.ability
    }
}

impl Ability {
    pub(crate) fn unavailable(reason: Reason) -> Self {
        let absent = Stat::from(reason);
        Self {
            counted: 0,
            estimate: absent,
            sd: absent,
            lower: absent,
            upper: absent,
            fair_average: absent,
            fair_lower: absent,
            fair_upper: absent,
            rater_effect: absent,
            extreme: false,
            status: ScoreStatus::Unavailable,
            integration_difference: None,
            interpolation_difference: None,
            above: Vec::new(),
        }
    }
}

impl ScoreStatus {
    /// The word in tables.
    pub fn name(self) -> &'static str {
        match self {
            Self::AvailableConditional => "available_conditional",
            Self::PriorOnly => "prior_only",
            Self::Unavailable => "unavailable",
        }
    }
}
