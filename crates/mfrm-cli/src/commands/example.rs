//! `mfrm example`.

use crate::Status;
use std::io;

/// Print the example ratings as CSV
///
/// A simulated writing assessment: 180 essays, each marked by two of eight raters on four criteria,
/// from 1 to 5. Dagmar is severe and Hugo is erratic.
#[derive(clap::Args)]
#[command(after_help = "Example:
  mfrm example > essays.csv")]
pub struct Args {}

pub fn run(_: Args) -> anyhow::Result<Status> {
    mfrm::write_ratings(io::stdout().lock(), &mfrm::example())?;
    Ok(Status::Done)
}
