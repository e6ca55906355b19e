//! `mfrm fit`.

use crate::Status;
use crate::data::DataArgs;
use crate::model::{LevelArgs, ModelArgs};
use crate::output::{OutputArgs, SaveArgs};
use mfrm::{Analysis, Method};
use std::path::PathBuf;

/// Fit one model: rater severities, facet measures and steps, with their intervals
///
/// Tables: summary, checks, measures, steps, populations and raters; with an interaction, interactions
/// and interaction_test; on request, rater_covariance.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  mfrm fit essays.csv --facet criterion --save fit.json
  mfrm fit essays.csv --facet criterion --method fixed --partial-credit criterion")]
pub struct Args {
    /// The ratings: CSV, TSV or a workbook; - is standard input
    file: PathBuf,
    #[command(flatten)]
    data: DataArgs,
    #[command(flatten)]
    model: ModelArgs,
    #[command(flatten)]
    level: LevelArgs,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    save: SaveArgs,
}

pub fn run(args: Args) -> anyhow::Result<Status> {
    args.save.destination()?;
    let fit = args.model.model()?.fit(&args.data.read(&args.file)?)?;
    let analysis = Analysis::new(fit.clone(), args.level.level);
    let mut tables = analysis.tables();
    if args.output.wants("rater_covariance") {
        tables.insert(fit.rater_covariance_table());
    }
    args.save.save(analysis)?;
    args.output.print(tables, if fit.method() == Method::Shared { "raters" } else { "measures" })?;
    Ok(if fit.is_ready() { Status::Done } else { Status::NotReady })
}
