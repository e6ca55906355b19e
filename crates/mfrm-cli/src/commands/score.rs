//! `mfrm score`.

use crate::Status;
use crate::model::LevelArgs;
use crate::output::{self, OutputArgs, SaveArgs};
use mfrm::{Fit, Ratings, Scoring};
use std::path::{Path, PathBuf};

/// Score persons from a saved fit: measures, fair averages, and decisions against a cut score
///
/// Tables: scoring and persons; with --cut, cuts and decisions. CSV prints persons, or with --cut decisions.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  mfrm score fit.json --format csv
  mfrm score fit.json --cut 3 --table decisions
  mfrm score fit.json --late resits.csv")]
pub struct Args {
    /// A fit saved by `mfrm fit --save`
    fit: PathBuf,
    /// Give rows for these persons only; everyone's ratings still inform the raters
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    persons: Vec<String>,
    /// Score these ratings in place of the fit's own; random raters are judged afresh from them
    #[arg(long, value_name = "FILE")]
    roster: Option<PathBuf>,
    /// Score these ratings of late candidates, keeping what the fit learned of its raters
    #[arg(long, value_name = "FILE", conflicts_with = "roster")]
    late: Option<PathBuf>,
    /// Set each fair average against a cut score, in the units of one rating; repeat it for several
    #[arg(long, value_name = "SCORE", allow_negative_numbers = true)]
    cut: Vec<f64>,
    #[command(flatten)]
    level: LevelArgs,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    save: SaveArgs,
}

pub fn run(args: Args) -> anyhow::Result<Status> {
    args.save.destination()?;
    let analysis = mfrm::load_fit(&args.fit)?;
    let main = if args.cut.is_empty() { "persons" } else { "decisions" };
    let mut scoring = Scoring::new().level(args.level.level).cuts(args.cut);
    if !args.persons.is_empty() {
        scoring = scoring.persons(args.persons.iter().map(|person| person.trim()));
    }
    if let Some(path) = &args.roster {
        scoring = scoring.roster(&read(path, analysis.fit())?);
    }
    if let Some(path) = &args.late {
        scoring = scoring.late(&read(path, analysis.fit())?);
    }
    let scores = scoring.score(analysis.fit())?;
    let tables = scores.tables();
    args.save.save(scores)?;
    args.output.print(tables, main)?;
    Ok(Status::Done)
}

fn read(path: &Path, fit: &Fit) -> mfrm::Result<Ratings> {
    let ratings = mfrm::read_roster(path, fit.ratings())?;
    output::say(&ratings.describe());
    ratings.notes().iter().for_each(|note| output::note(note));
    Ok(ratings)
}
