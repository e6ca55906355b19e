//! The command `diagnose`.

use super::delivery::Delivery;
use super::inputs::Job;
use super::output::Output;
use crate::diagnose::Extra;
use crate::inference::Resampling;
use crate::{DiagnoseOptions, Diagnostics, Result};
use serde::{Deserialize, Serialize};
use std::path::PathBuf;

/// Flag inconsistent and central raters, and tabulate fit, reliability, categories and agreement.
///
/// Tables: flags, overview, fit, separation, categories, category_use, agreement, unexpected and targeting;
/// on request, residuals, probabilities, rater_unexpected, cells, item_trait, class_intervals, information,
/// q3, components, loadings and dimensionality.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
pub struct DiagnoseRequest {
    /// A saved fit.
    pub fit: PathBuf,
    /// What to diagnose.
    #[serde(default)]
    #[cfg_attr(feature = "clap", command(flatten))]
    pub options: DiagnoseOptions,
    /// How to simulate.
    #[serde(default)]
    #[cfg_attr(feature = "clap", command(flatten))]
    pub resampling: Resampling,
    /// What to give back, and where to save it.
    #[serde(default)]
    #[cfg_attr(feature = "clap", command(flatten))]
    pub output: Delivery,
}

impl DiagnoseRequest {
    pub(super) fn run(self, job: &Job) -> Result<Output> {
        let Self { fit, options, resampling, output } = self;
        let is_asked = |extra: &Extra| {
            extra.tables().iter().any(|table| output.wants(table))
                || options.wants(*extra)
                || (*extra == Extra::Dimensionality && options.split.is_some())
        };
        // A kept result holds what a report draws and, for chosen ratings, what a comparison matches.
        let is_kept = output.prepare()?;
        let is_whole = options.persons.is_empty() && options.rows.is_empty();
        let compared = [Extra::Residuals, Extra::Probabilities].into_iter().filter(|_| !is_whole);
        let unasked: Vec<Extra> =
            Extra::PLOTTED.into_iter().chain(compared).filter(|extra| is_kept && !is_asked(extra)).collect();
        let options = options.clone().with(Extra::ALL.into_iter().filter(is_asked)).with(unasked.clone());

        let diagnostics = Diagnostics::new_observed(&job.fit(&fit)?, &options, &resampling, job.observer)?;
        let mut tables = diagnostics.tables();
        tables.tables.retain(|table| !unasked.iter().any(|extra| extra.tables().contains(&table.name())));
        output.deliver(job, tables, "fit", diagnostics)
    }
}
