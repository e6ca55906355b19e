//! The commands `simulate` and `example`.

use super::inputs::Job;
use super::output::{Output, Product};
use crate::simulate::Stream;
use crate::{Result, Simulation, Tables};
use serde::{Deserialize, Serialize};

/// Give simulated ratings, with the truth on request.
///
/// The program prints CSV, with the columns person, rater, criterion, group and site if there are any, and score.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
pub struct SimulateRequest {
    /// The same seed and options give the same ratings.
    #[cfg_attr(feature = "clap", arg(long, value_name = "N"))]
    pub seed: u64,
    /// Which of the seed's independent data sets to draw.
    #[serde(default)]
    #[cfg_attr(feature = "clap", arg(long, value_name = "N", default_value_t))]
    pub replicate: u64,
    /// Write the true severities, abilities and all other values to this CSV file.
    #[cfg(feature = "io")]
    #[cfg_attr(feature = "clap", arg(long, value_name = "FILE"))]
    pub truth: Option<std::path::PathBuf>,
    /// Replace that file if it exists.
    #[cfg(feature = "io")]
    #[serde(default)]
    #[cfg_attr(feature = "clap", arg(long))]
    pub overwrite: bool,
    /// The design and the generating model.
    #[serde(default)]
    #[cfg_attr(feature = "clap", command(flatten))]
    pub simulation: Simulation,
}

/// Give the example ratings.
///
/// A simulated writing assessment: 180 essays, each marked by two of eight raters on four criteria,
/// from 1 to 5. Dagmar is severe and Hugo is erratic. The program prints CSV.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
pub struct ExampleRequest {}

impl SimulateRequest {
    pub(super) fn run(self, job: &Job) -> Result<Output> {
        let simulated =
            self.simulation.draw_observed(&mut Stream::new(self.seed, self.replicate), job.observer)?;
        let truth = simulated.tables();
        #[cfg(feature = "io")]
        if let Some(path) = &self.truth {
            let existing = super::delivery::existing(self.overwrite);
            mfrm_io::write_file(path, existing, |out| crate::write_csv(out, &truth.tables[0]))?;
        }
        Ok(Output::of_product(Product::Ratings(simulated.ratings), truth))
    }
}

impl ExampleRequest {
    pub(super) fn run(self, _: &Job) -> Result<Output> {
        Ok(Output::of_product(Product::Ratings(crate::example()), Tables::default()))
    }
}
