//! `mfrm bootstrap`.

use crate::Status;
use crate::data::choice;
use crate::output::{OutputArgs, SaveArgs};
use anyhow::ensure;
use clap::error::ErrorKind;
use indicatif::{ProgressBar, ProgressFinish};
use mfrm::inference::BootstrapMethod;
use mfrm::{Analysis, Bootstrap, Level, Saved};
use std::path::PathBuf;

/// Intervals for the raters from refits of simulated ratings
///
/// Tables: bootstrap, raters, availability and trials; on request, draws. Given its own saved result,
/// it changes the level, the method or the raters shown, with no refit.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  mfrm bootstrap fit.json --seed 1 --save bootstrap.json
  mfrm bootstrap bootstrap.json --level 0.9 --method error")]
pub struct Args {
    /// A shared fit saved by `mfrm fit --save`, or a saved bootstrap
    fit: PathBuf,
    /// The seed of the random numbers; a fit needs one
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// The number of refits, from 2 to 100000 [default: 499]
    #[arg(long, value_name = "N")]
    replicates: Option<usize>,
    /// Whether each error is divided by its standard error [default: studentized, or as saved]
    #[arg(long, ignore_case = true, value_parser = choice(&[("studentized", BootstrapMethod::Studentized), ("error", BootstrapMethod::Error)]))]
    method: Option<BootstrapMethod>,
    /// The coverage of the intervals [default: 0.95, or as saved]
    #[arg(long, value_parser = crate::model::level)]
    level: Option<Level>,
    /// Show only these raters
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    raters: Vec<String>,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    save: SaveArgs,
}

pub fn run(args: Args) -> anyhow::Result<Status> {
    args.save.destination()?;
    let bootstrap = match mfrm::load(&args.fit)? {
        Saved::Bootstrap(saved) => {
            let (seed, replicates) = (saved.seed(), saved.trials().len());
            ensure!(
                args.seed.is_none_or(|given| given == seed)
                    && args.replicates.is_none_or(|given| given == replicates),
                "this bootstrap has {replicates} replicates from seed {seed}; for others, give the saved fit instead"
            );
            saved
        }
        other => refit(&args, &other.try_into()?)?,
    };
    let (level, method) =
        (args.level.unwrap_or(bootstrap.level()), args.method.unwrap_or(bootstrap.method()));
    let bootstrap = bootstrap.with_level(level).with_method(method).with_raters(&args.raters)?;
    let mut tables = bootstrap.tables();
    if args.output.wants("draws") {
        tables.insert(bootstrap.draws_table());
    }
    args.save.save(bootstrap)?;
    args.output.print(tables, "raters")?;
    Ok(Status::Done)
}

fn refit(args: &Args, analysis: &Analysis) -> anyhow::Result<Bootstrap> {
    let Some(seed) = args.seed else {
        let message = "the bootstrap of a fit needs --seed N, so that it can be repeated\n";
        clap::Error::raw(ErrorKind::MissingRequiredArgument, message).exit()
    };
    // A misspelt label should not cost the refits.
    for label in &args.raters {
        let raters = analysis.fit().ratings().raters();
        ensure!(
            raters.level(label.trim()).is_some(),
            "--raters names \"{label}\", who is not a rater of this fit"
        );
    }
    let replicates = args.replicates.unwrap_or(Bootstrap::DEFAULT_REPLICATES);
    let bar = ProgressBar::new(replicates as u64).with_finish(ProgressFinish::AndClear);
    Ok(Bootstrap::run_with_progress(analysis.fit(), seed, replicates, &|| bar.inc(1))?)
}
