//! The command `dif`.

use super::delivery::Delivery;
use super::inputs::Job;
use super::output::Output;
use crate::{Dif, DifOptions, Result};
use serde::{Deserialize, Serialize};
use std::path::PathBuf;

/// Test whether items work differently for groups of persons.
///
/// Tables: dif, dif_sizes and dif_summary; on request, dif_means. A term named after its factor is uniform DIF;
/// one that ends in :ci varies with ability.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
pub struct DifRequest {
    /// A saved fit, which named the same columns as factors.
    pub fit: PathBuf,
    /// What to test.
    #[cfg_attr(feature = "clap", command(flatten))]
    pub options: DifOptions,
    /// What to give back, and where to save it.
    #[serde(default)]
    #[cfg_attr(feature = "clap", command(flatten))]
    pub output: Delivery,
}

impl DifRequest {
    pub(super) fn run(self, job: &Job) -> Result<Output> {
        self.output.prepare()?;
        let dif = Dif::new_observed(&job.fit(&self.fit)?, &self.options, job.observer)?;
        let mut tables = dif.tables();
        tables.tables.retain(|table| table.name() != "dif_means" || self.output.wants("dif_means"));
        self.output.deliver(job, tables, "dif", dif)
    }
}
