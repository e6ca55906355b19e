//! The command `bootstrap`.

use super::delivery::Delivery;
use super::inputs::Job;
use super::output::Output;
use crate::error::RequestError;
use crate::inference::BootstrapMethod;
use crate::{Analysis, Bootstrap, Fit, Level, Result, Saved};
use serde::{Deserialize, Serialize};
use std::path::PathBuf;

/// Intervals for the raters from refits of simulated ratings.
///
/// Tables: bootstrap, raters, availability, trials and parameters; on request, draws. Given its own saved result,
/// it changes the level, the method or the raters shown, with no refit.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
pub struct BootstrapRequest {
    /// A saved shared fit, or a saved bootstrap.
    pub fit: PathBuf,
    /// The seed of the random numbers; a fit needs one.
    #[cfg_attr(feature = "clap", arg(long, value_name = "N"))]
    pub seed: Option<u64>,
    /// The number of refits, from 2 to 100000. By default there are 499.
    #[cfg_attr(feature = "clap", arg(long, value_name = "N"))]
    pub replicates: Option<usize>,
    /// Whether each error is divided by its standard error. By default it is studentized, or as saved.
    #[cfg_attr(feature = "clap", arg(long, value_enum, ignore_case = true))]
    pub method: Option<BootstrapMethod>,
    /// The coverage of the intervals. By default it is 0.95, or as saved.
    #[cfg_attr(feature = "clap", arg(long))]
    pub level: Option<Level>,
    /// Show only these raters.
    #[serde(default)]
    #[cfg_attr(feature = "clap", arg(long, value_name = "A,B", value_delimiter = ','))]
    pub raters: Vec<String>,
    /// What to give back, and where to save it.
    #[serde(default)]
    #[cfg_attr(feature = "clap", command(flatten))]
    pub output: Delivery,
}

impl BootstrapRequest {
    pub(super) fn run(self, job: &Job) -> Result<Output> {
        self.output.prepare()?;
        let bootstrap = match job.saved(&self.fit)? {
            Saved::Bootstrap(saved) => {
                let (seed, replicates) = (saved.seed(), saved.trials().len());
                if (self.seed.unwrap_or(seed), self.replicates.unwrap_or(replicates)) != (seed, replicates) {
                    return Err(RequestError::OtherBootstrap { replicates, seed }.into());
                }
                saved
            }
            other => self.refit(Analysis::try_from(other)?.fit(), job)?,
        };
        let bootstrap = restated(bootstrap, self.level, self.method).with_raters(&self.raters)?;
        let mut tables = bootstrap.tables();
        if self.output.wants("draws") {
            tables.insert(bootstrap.draws_table());
        }
        self.output.deliver(job, tables, "raters", bootstrap)
    }

    fn refit(&self, fit: &Fit, job: &Job) -> Result<Bootstrap> {
        let seed = self.seed.ok_or(RequestError::NeedsSeed)?;
        // A misspelt label should not cost the refits.
        if let Some(label) =
            self.raters.iter().find(|label| fit.ratings().raters().level(label.trim()).is_none())
        {
            return Err(RequestError::NotARater { label: label.clone() }.into());
        }
        let replicates = self.replicates.unwrap_or(Bootstrap::DEFAULT_REPLICATES);
        Ok(Bootstrap::new_observed(fit, replicates, seed, job.observer)?)
    }
}

/// The same refits, at any level and by any method that is given.
pub(super) fn restated(saved: Bootstrap, level: Option<Level>, method: Option<BootstrapMethod>) -> Bootstrap {
    let (level, method) = (level.unwrap_or(saved.level()), method.unwrap_or(saved.method()));
    saved.with_level(level).with_method(method)
}
