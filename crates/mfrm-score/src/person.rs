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
    /// Their value in each kept column.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub kept: Vec<Option<Label>>,
    /// The number of their scored ratings.
    pub observed: usize,
    /// The number of raters who scored them.
    pub raters: usize,
    /// The labels of those raters.
    #[serde(default)]
    pub rater_labels: Arc<[Label]>,
    /// The weighted mean of their scores, in the file's units.
    pub raw_average: Stat,
    /// That mean times the weights of one whole reading.
    #[serde(default = "not_saved")]
    pub raw_total: Stat,
    /// Held once for all who share it, since most persons of a large assessment have many equals.
    pub(crate) ability: Arc<Ability>,
}

/// What is inferred of a person. It is the same for all who have the same raters, levels and totals.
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
    /// The mark that the panel is expected to give, averaged over the posterior, or else at the estimate.
    /// It is the better forecast, but is drawn towards the cohort, so it decides nothing.
    #[serde(default = "not_saved")]
    pub predicted_average: Stat,
    /// What their work would have got, on average, from everybody's raters on everybody's tasks.
    pub fair_average: Stat,
    /// Its lower limit.
    pub fair_lower: Stat,
    /// Its upper limit.
    pub fair_upper: Stat,
    /// What their own raters added to their raw average. It is negative when the raters were strict.
    pub rater_effect: Stat,
    /// What their own tasks added. The raw average less both effects is the fair one.
    #[serde(default = "not_saved")]
    pub task_effect: Stat,
    /// The fair average times the weights of one whole reading.
    #[serde(default = "not_saved")]
    pub fair_total: Stat,
    /// Its lower limit.
    #[serde(default = "not_saved")]
    pub fair_total_lower: Stat,
    /// Its upper limit.
    #[serde(default = "not_saved")]
    pub fair_total_upper: Stat,
    /// Their place by fair average. The best is 1, and equal marks share the better place.
    #[serde(default = "not_saved")]
    pub rank: Stat,
    /// The best place within the limits.
    #[serde(default = "not_saved")]
    pub rank_lower: Stat,
    /// The worst.
    #[serde(default = "not_saved")]
    pub rank_upper: Stat,
    /// The chance that their true fair average is among the best, if that was asked for.
    #[serde(default = "not_saved")]
    pub probability_top: Stat,
    /// Whether every score that counts is at the bottom of its scale, or every one at the top.
    pub extreme: bool,
    /// Whether the estimate in logits is a measurement.
    pub status: ScoreStatus,
    /// The largest change in the posterior's mean, SD or log integral when every second node is left out.
    pub integration_difference: Option<f64>,
    /// The largest change in a limit under a lower degree of interpolation between the nodes.
    pub interpolation_difference: Option<f64>,
    /// The probability of being above each cut.
    pub(crate) above: Vec<f64>,
    /// The distance between the raw averages that they could have had, or zero for no rounding.
    #[serde(default)]
    pub(crate) step: f64,
}

/// Whether a person's estimate in logits is a measurement.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ScoreStatus {
    /// It is, given the calibration.
    AvailableConditional,
    /// No score of theirs counts. There is no estimate, and the SD and the limits are the population's.
    PriorOnly,
    /// There is none, and it says why.
    Unavailable,
}

impl PersonScore {
    /// The fair average at the nearest step of the person's own raw average. This is what meets a cut.
    pub fn rounded_average(&self) -> Stat {
        self.raw_average.zip(self.fair_average, |raw, fair| self.rounded(raw, fair))
    }

    /// A mark that is half-way between two steps goes up.
    pub(crate) fn rounded(&self, raw: f64, mark: f64) -> f64 {
        const HALF: f64 = 0.5 + 1e-9;
        if self.step > 0.0 { raw + self.step * ((mark - raw) / self.step + HALF).floor() } else { mark }
    }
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
            task_effect: absent,
            predicted_average: absent,
            fair_total: absent,
            fair_total_lower: absent,
            fair_total_upper: absent,
            rank: absent,
            rank_lower: absent,
            rank_upper: absent,
            probability_top: absent,
            extreme: false,
            status: ScoreStatus::Unavailable,
            integration_difference: None,
            interpolation_difference: None,
            above: Vec::new(),
            step: 0.0,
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

/// What a file of format 1 lacks.
fn not_saved() -> Stat {
    Reason::NotSaved.into()
}
