//! `mfrm laplace`.

use crate::Status;
use crate::output::{OutputArgs, SaveArgs};
use indicatif::{ProgressBar, ProgressFinish};
use mfrm::LaplaceCheck;
use std::path::PathBuf;

/// Estimate the error of a shared fit's Laplace approximation, by importance sampling
///
/// Tables: laplace_error, for the log-likelihood, and laplace_shifts, for how far exact integration
/// would move each estimate. Both give their Monte Carlo errors.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  mfrm laplace fit.json
  mfrm laplace fit.json --draws 20000 --seed 2")]
pub struct Args {
    /// A shared fit saved by `mfrm fit --save`
    fit: PathBuf,
    /// The seed of the random numbers
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// The number of draws of the raters, from 200 to 10000000
    #[arg(long, value_name = "N", default_value_t = LaplaceCheck::DEFAULT_DRAWS)]
    draws: usize,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    save: SaveArgs,
}

pub fn run(args: Args) -> anyhow::Result<Status> {
    args.save.destination()?;
    let analysis = mfrm::load_fit(&args.fit)?;
    let check = {
        let bar = ProgressBar::new(args.draws as u64).with_finish(ProgressFinish::AndClear);
        LaplaceCheck::run_with_progress(analysis.fit(), args.seed, args.draws, &|| bar.inc(1))?
    };
    let tables = check.tables();
    args.save.save(check)?;
    args.output.print(tables, "laplace_error")?;
    Ok(Status::Done)
}
