//! An estimate with its limits, and their columns in a table.

use mfrm_estimate::Variance;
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

    /// What stands for an interval that an earlier format did not hold.
    pub(crate) fn not_saved() -> Self {
        Self::new(Reason::NotSaved.into(), Err(Reason::NotSaved))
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

/// What tables call a variance component's SD.
pub(crate) fn sd_name(variance: Variance) -> &'static str {
    match variance {
        Variance::Ability => "person_sd",
        Variance::Raters => "rater_sd",
        Variance::Halo => "halo_sd",
        Variance::Pools => "pool_sd",
    }
}
