//! Estimates with their limits, as labelled rows. All are in logits.

use mfrm_table::{Label, Level, Limit, Reason, Stat, TableBuilder};
use serde::{Deserialize, Serialize};

/// An estimate and its limits.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Interval {
    /// The fit's estimate.
    pub estimate: Stat,
    /// The lower limit.
    pub lower: Limit,
    /// The upper limit.
    pub upper: Limit,
}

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

impl Interval {
    /// An estimate with the signed distances to its limits.
    pub(crate) fn new(estimate: Stat, margins: Result<[f64; 2], Reason>) -> Self {
        let limit = |side: usize| {
            estimate
                .result()
                .and_then(|estimate| Ok(estimate + margins?[side]))
                .map_or_else(Limit::from, Limit::new)
        };
        Self { estimate, lower: limit(0), upper: limit(1) }
    }

    /// The estimate plus and minus `z` standard errors.
    pub(crate) fn normal(estimate: Stat, se: Stat, z: f64) -> Self {
        Self::new(estimate, se.result().map(|se| [-z * se, z * se]))
    }

    /// Whether the limits enclose a value, if there are limits.
    pub fn covers(&self, value: f64) -> Option<bool> {
        Some((self.lower.value()?..=self.upper.value()?).contains(&value))
    }

    /// The distance between the limits, if there are limits.
    pub fn width(&self) -> Option<f64> {
        Some(self.upper.value()? - self.lower.value()?)
    }
}

/// What an interval's row says of itself.
#[derive(Clone, Copy)]
pub(crate) struct Caption {
    pub(crate) method: &'static str,
    pub(crate) level: Level,
    pub(crate) target: &'static str,
}

impl Caption {
    /// Adds `lower`, `upper`, `method`, `interval_level` and `target`. In `measures`, `level` is taken.
    pub(crate) fn columns<'a, Row>(
        self,
        table: TableBuilder<'a, Row>,
        of: impl Fn(&Row) -> Interval,
    ) -> TableBuilder<'a, Row> {
        let [method, target] = [self.method, self.target].map(Label::from);
        table
            .column("lower", |row| of(row).lower)
            .column("upper", |row| of(row).upper)
            .column("method", |_| &method)
            .column("interval_level", |_| self.level)
            .column("target", |_| &target)
    }
}
