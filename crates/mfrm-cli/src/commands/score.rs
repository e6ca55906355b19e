//! `mfrm score`.

use crate::Status;
use crate::marks::MarkArgs;
use crate::model::LevelArgs;
use crate::output::{self, OutputArgs, SaveArgs};
use mfrm::{Fit, Ratings};
use std::path::{Path, PathBuf};

/// Score persons from a saved fit: fair marks, ranks, measures, and decisions at cuts
///
/// Tables: scoring and persons; with factors, groups; with a cut, cuts and decisions; with --contrast, contrasts;
/// on request, results and criterion_marks. CSV prints decisions if there is a cut, or else what was asked for, or persons.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  mfrm score fit.json --format csv
  mfrm score fit.json --cut 3 --table decisions
  mfrm score fit.json --weights content=3,style=1 --cut-total 26 --table results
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
    /// Accept raters whom the fit does not know, as of average severity
    #[arg(long)]
    new_raters: bool,
    #[command(flatten)]
    marks: MarkArgs,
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
    let fit = analysis.fit();
    let other = args.roster.as_ref().or(args.late.as_ref()).map(|path| read(path, fit)).transpose()?;
    let mut scoring = args.marks.scoring(other.as_ref().unwrap_or(fit.ratings()))?.level(args.level.level);
    if !args.persons.is_empty() {
        scoring = scoring.persons(args.persons.iter().map(|person| person.trim()));
    }
    if let Some(other) = &other {
        scoring = if args.late.is_some() { scoring.late(other) } else { scoring.roster(other) };
    }
    if args.new_raters {
        scoring = scoring.new_raters();
    }
    if args.output.wants("criterion_marks") {
        scoring = scoring.by_criterion();
    }
    let scores = scoring.score(fit)?;
    let mut tables = scores.tables();
    if args.output.wants("results") {
        tables.insert(scores.results_table());
    }
    args.save.save(scores)?;
    args.output.print(tables, args.marks.main_table())?;
    Ok(Status::Done)
}

fn read(path: &Path, fit: &Fit) -> mfrm::Result<Ratings> {
    let ratings = mfrm::read_roster(path, fit.ratings())?;
    output::say(&ratings.describe());
    ratings.notes().iter().for_each(|note| output::note(note));
    Ok(ratings)
}
