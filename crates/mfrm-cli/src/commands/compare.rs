//! `mfrm compare`.

use crate::Status;
use crate::output::{OutputArgs, SaveArgs};
use anyhow::{Context, bail};
use mfrm::Comparison;
use std::path::PathBuf;

/// Set a fixed-rater fit beside a shared-rater fit of the same ratings; nothing is refitted or ranked
///
/// Tables: comparison_checks, models and effects; with both fits' scores, persons; with both fits' diagnostics,
/// responses, and if those list single ratings, response_rows and response_probabilities.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  mfrm compare fixed.json shared.json
  mfrm compare fixed.json shared.json fixed-scores.json shared-scores.json --table persons")]
pub struct Args {
    /// A saved fit: the reference
    #[arg(value_name = "FIT")]
    reference: PathBuf,
    /// The other saved fit; each difference is this one less the reference
    #[arg(value_name = "FIT")]
    comparison: PathBuf,
    /// Saved scores or diagnostics, one from each fit, in any order
    #[arg(value_name = "RESULT")]
    results: Vec<PathBuf>,
    /// What to call the two fits
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    labels: Vec<String>,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    save: SaveArgs,
}

pub fn run(args: Args) -> anyhow::Result<Status> {
    args.save.destination()?;
    let (reference, other) = (mfrm::load_fit(&args.reference)?, mfrm::load_fit(&args.comparison)?);
    let comparison = Comparison::new(reference.fit(), other.fit())?;
    let comparison = match &args.labels[..] {
        [] => comparison,
        [first, second] => comparison.labelled([first, second])?,
        _ => bail!("--labels takes two labels, as in --labels Fixed,Shared"),
    };
    let mut results = Vec::new();
    for path in &args.results {
        let result = mfrm::load(path)?;
        comparison.accepts(&result).with_context(|| path.display().to_string())?;
        results.push(result);
    }
    let comparison = comparison.with_results(&results)?;
    let tables = comparison.tables();
    args.save.save(comparison)?;
    args.output.print(tables, "effects")?;
    Ok(Status::Done)
}
