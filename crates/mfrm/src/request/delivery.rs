//! Which tables to give back, and what to do with the result.

use super::inputs::Job;
use super::output::Output;
use crate::{Result, Saved, Tables};
use serde::{Deserialize, Serialize};

/// Which tables to give back, and what to do with the result.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[cfg_attr(feature = "clap", command(next_help_heading = "Output", about = None, long_about = None))]
pub struct Delivery {
    /// Give only these tables, in full. Some are made only when they are named.
    #[cfg_attr(feature = "clap", arg(long, value_name = "NAME", value_delimiter = ','))]
    pub table: Vec<String>,
    /// Save the result, for other commands to use.
    #[cfg(feature = "io")]
    #[cfg_attr(feature = "clap", arg(long, value_name = "FILE"))]
    pub save: Option<std::path::PathBuf>,
    /// Replace files that already exist.
    #[cfg(feature = "io")]
    #[cfg_attr(feature = "clap", arg(long))]
    pub overwrite: bool,
    /// Give back what would be saved, in [`Output::held`].
    #[cfg_attr(feature = "clap", arg(skip))]
    pub hold: bool,
}

impl Delivery {
    pub(super) fn wants(&self, table: &str) -> bool {
        self.table.iter().any(|name| name == table)
    }

    /// Whether the result is to be saved or held. Call it before the work, so that a file in the way is found at once.
    pub(super) fn prepare(&self) -> Result<bool> {
        #[cfg(feature = "io")]
        if let Some(path) = &self.save {
            mfrm_io::check_destination(path, existing(self.overwrite))?;
            return Ok(true);
        }
        Ok(self.hold)
    }

    /// Saves before it chooses tables, so that a misspelt name does not cost the work.
    pub(super) fn deliver(
        &self,
        job: &Job,
        tables: Tables,
        main: &'static str,
        result: impl Into<Saved>,
    ) -> Result<Output> {
        let result = result.into();
        job.observer.check()?;
        #[cfg(feature = "io")]
        if let Some(path) = &self.save {
            crate::save_observed(path, &result, existing(self.overwrite), job.observer)?;
        }
        let mut output = Output::of_tables(tables, main, &self.table)?;
        output.held.extend(self.hold.then_some(result));
        Ok(output)
    }
}

#[cfg(feature = "io")]
pub(super) fn existing(overwrite: bool) -> crate::Existing {
    if overwrite { crate::Existing::Overwrite } else { crate::Existing::Refuse }
}
