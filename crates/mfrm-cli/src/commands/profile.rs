//! `mfrm profile`.

use crate::Status;
use crate::model::LevelArgs;
use crate::output::{OutputArgs, SaveArgs};
use mfrm::Profile;
use mfrm::inference::InferenceError;
use std::path::PathBuf;

/// The profile likelihood interval for the SD of the raters
///
/// Tables: profile_interval, and profile with every refit. If a refit fails, the refits so far are
/// printed without limits, and the exit status is 1.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  mfrm profile fit.json
  mfrm profile fit.json --level 0.9 --at 0.1,0.2,0.4 --save profile.json")]
pub struct Args {
    /// A shared fit saved by `mfrm fit --save`
    fit: PathBuf,
    /// Refit at these SDs too
    #[arg(long, value_name = "SD,SD", value_delimiter = ',', allow_negative_numbers = true)]
    at: Vec<f64>,
    #[command(flatten)]
    level: LevelArgs,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    save: SaveArgs,
}

pub fn run(args: Args) -> anyhow::Result<Status> {
    args.save.destination()?;
    let found = Profile::with_points(mfrm::load_fit(&args.fit)?.fit(), args.level.level, &args.at);
    if let Err(InferenceError::ProfileStopped { profile, .. }) = &found {
        args.output.print(profile.tables(), "profile")?;
    }
    let profile = found?;
    let tables = profile.tables();
    args.save.save(profile)?;
    args.output.print(tables, "profile_interval")?;
    Ok(Status::Done)
}
