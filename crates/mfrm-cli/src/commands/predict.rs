//! `mfrm predict`.

use crate::Status;
use crate::data::choice;
use crate::output::{OutputArgs, SaveArgs};
use mfrm::scoring::Raters;
use std::path::PathBuf;

/// Predict category probabilities and expected scores at given abilities
///
/// Tables: predictions and probabilities.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  mfrm predict fit.json cases.csv --ability ability
  mfrm predict fit.json cases.csv --ability 0.5 --raters new --table probabilities")]
pub struct Args {
    /// A fit saved by `mfrm fit --save`
    fit: PathBuf,
    /// One row for each rating to predict, with the fit's rater and facet columns; - is standard input
    file: PathBuf,
    /// The column of abilities, in logits, or one number for every row
    #[arg(long, value_name = "COLUMN", allow_negative_numbers = true)]
    ability: String,
    /// The fit's own raters, or replacements from the population of a shared fit
    #[arg(long, value_name = "KIND", default_value = "observed")]
    #[arg(value_parser = choice(&[("observed", Raters::Observed), ("new", Raters::New)]))]
    raters: Raters,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    save: SaveArgs,
}

pub fn run(args: Args) -> anyhow::Result<Status> {
    args.save.destination()?;
    let analysis = mfrm::load_fit(&args.fit)?;
    let queries = mfrm::read_queries(&args.file, analysis.fit(), &args.ability, args.raters)?;
    let predictions = mfrm::predict(analysis.fit(), &queries, args.raters)?;
    let tables = predictions.tables();
    args.save.save(predictions)?;
    args.output.print(tables, "predictions")?;
    Ok(Status::Done)
}
