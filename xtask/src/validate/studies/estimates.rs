//! The kind `estimates`: how often intervals cover the truth, and how close estimates come to it.

use super::coverage::{self, Coverage, IntervalKind, Quantity};
use super::truth::Aligned;
use super::{Dataset, Study, recovery};
use crate::validate::record::Record;
use mfrm::{Bootstrap, Level, Method};
use serde::Deserialize;

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Estimates {
    level: Level,
    intervals: Vec<IntervalKind>,
    /// What the integrated, normal and Student intervals are judged on.
    quantities: Vec<Quantity>,
    /// The number of refits of a bootstrap.
    replicates: usize,
    /// Whether to record errors of estimation, and their size against the standard errors.
    recovery: bool,
    /// A second method, whose error on the same data sets is compared.
    compare: Option<Method>,
    /// Whether to judge the intervals of the persons' measures.
    persons: bool,
    /// Also fit the plain model, and compare the raters' squared error with this multiple of its own.
    plain_allowance: Option<f64>,
}

impl Default for Estimates {
    fn default() -> Self {
        Self {
            level: Level::default(),
            intervals: Vec::new(),
            quantities: vec![Quantity::Raters],
            replicates: Bootstrap::DEFAULT_REPLICATES,
            recovery: false,
            compare: None,
            persons: false,
            plain_allowance: None,
        }
    }
}

impl Study for Estimates {
    fn run(&self, dataset: &Dataset, record: &mut Record) -> anyhow::Result<()> {
        let fit = dataset.fit(record)?;
        let truth = Aligned::new(dataset, &fit);
        if fit.spec().random_raters {
            record.event("zero rater variance", fit.checks().estimated_variance_boundary);
        }
        let Self { level, ref intervals, ref quantities, replicates, .. } = *self;
        coverage::record(
            &Coverage { level, intervals, quantities, replicates },
            &fit,
            &truth,
            dataset.seed,
            record,
        );
        if self.persons {
            coverage::persons(&fit, level, &dataset.truth.abilities, record)?;
        }
        if let Some(allowance) = self.plain_allowance {
            recovery::compare_plain(dataset, &fit, allowance, record)?;
        }
        if self.recovery {
            recovery::record(&fit, &truth, record);
        }
        self.compare.map_or(Ok(()), |method| recovery::compare(dataset, &fit, method, record))
    }
}
