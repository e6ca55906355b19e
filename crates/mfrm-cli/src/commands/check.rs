//! `mfrm check`.

use crate::Status;
use crate::data::DataArgs;
use crate::output::OutputArgs;
use std::path::PathBuf;

/// Show what was read, and whether the design is linked
///
/// Tables: usage, subsets and workload; on request, members.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  mfrm check essays.csv --facet criterion
  mfrm check marks.xlsx --person student --rater marker --wide criterion=content..style")]
pub struct Args {
    /// The ratings: CSV, TSV or a workbook; - is standard input
    file: PathBuf,
    #[command(flatten)]
    data: DataArgs,
    #[command(flatten)]
    output: OutputArgs,
}

pub fn run(args: Args) -> anyhow::Result<Status> {
    let review = args.data.read(&args.file)?.check();
    let mut tables = review.tables();
    if args.output.wants("members") {
        tables.insert(review.members());
    }
    args.output.print(tables, "workload")?;
    Ok(Status::Done)
}
