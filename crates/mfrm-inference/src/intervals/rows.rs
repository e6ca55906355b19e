//! Estimates with their limits, as labelled rows. All are in logits.

use crate::Interval;
use mfrm_table::{Label, Stat};
use serde::{Deserialize, Serialize};

/// The interval for one rater. In a shared fit it is for their realised severity, about the population's mean.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RaterInterval {
    /// The rater's label.
    pub rater: Label,
    /// The number of persons they scored.
    pub persons: usize,
    /// In a shared fit, the SD of the severity with the calibration held fixed.
    pub conditional_sd: Stat,
    /// The standard error, with the uncertainty of the calibration in it.
    pub prediction_se: Stat,
    /// The severity.
    pub interval: Interval,
    /// The severity less the mean of this panel. With few raters it is far better known.
    #[serde(default = "Interval::not_saved")]
    pub relative: Interval,
    /// How much abler than the population their candidates are, if the model has pools.
    #[serde(default)]
    pub pool: Option<Stat>,
}

/// The interval for what a covariate adds to ability.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SlopeInterval {
    /// The covariate's name.
    pub covariate: Label,
    /// The level, or none if the covariate is numeric.
    pub level: Option<Label>,
    /// The standard error.
    pub se: Stat,
    /// The rise in ability for each unit, or from the covariate's first level to this one.
    pub interval: Interval,
}

/// The interval for one level of a fixed facet.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct MeasureInterval {
    /// The facet's name.
    pub facet: Label,
    /// The level's label.
    pub level: Label,
    /// The standard error.
    pub se: Stat,
    /// The measure.
    pub interval: Interval,
}

/// The intervals for one step of a scale.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct StepInterval {
    /// The partial credit level, or none on a rating scale.
    pub scale: Option<Label>,
    /// The category stepped into, counted from 0.
    pub category: usize,
    /// The step's standard error.
    pub se: Stat,
    /// The step, less the partial credit level's measure.
    pub interval: Interval,
    /// The step with that measure added.
    pub threshold: Interval,
}

/// The interval for the interaction of two levels.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct InteractionInterval {
    /// The level of the first facet.
    pub first: Label,
    /// The level of the second facet.
    pub second: Label,
    /// The standard error.
    pub se: Stat,
    /// The interaction.
    pub interval: Interval,
}

/// The interval for the difference between two raters, or two levels of a facet.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Contrast {
    /// The facet's name.
    pub facet: Label,
    /// The level that is added.
    pub first: Label,
    /// The level that is taken away.
    pub second: Label,
    /// The standard error behind a normal interval.
    pub se: Option<Stat>,
    /// The difference.
    pub interval: Interval,
}

/// What the panel says of a rater who has not been seen.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Replacement {
    /// The SD of the raters, by maximum likelihood.
    pub rater_sd: Stat,
    /// The SD by restricted likelihood, which allows for the unknown mean of the panel.
    pub restricted_sd: Stat,
    /// The severity of a rater drawn from the same population, whose mean is zero.
    pub interval: Interval,
}
