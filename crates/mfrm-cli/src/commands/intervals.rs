//! `mfrm intervals`.

use crate::Status;
use crate::data::choice;
use crate::marks::split_pair;
use crate::model::LevelArgs;
use crate::output::{OutputArgs, SaveArgs};
use mfrm::inference::IntervalMethod;
use mfrm::{IntervalOptions, Intervals};
use std::path::PathBuf;

/// Intervals for raters, facet levels and steps, and for differences between raters
///
/// Tables: raters, measures, steps and contrasts; with an interaction, interactions; for integrated
/// intervals, replacement, with the restricted rater SD and the severity of a rater not yet seen.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  mfrm intervals fit.json --level 0.9
  mfrm intervals fit.json --contrast R1,R2 --contrast R1,R3 --table contrasts")]
pub struct Args {
    /// A fit saved by `mfrm fit --save`
    fit: PathBuf,
    /// How the limits are found [default: integrated for a shared fit, normal for a fixed one, otherwise student]
    #[arg(long, ignore_case = true, value_parser = choice(&[("integrated", IntervalMethod::Integrated), ("normal", IntervalMethod::Normal), ("student", IntervalMethod::Student)]))]
    method: Option<IntervalMethod>,
    /// The difference A - B between two raters, or two levels of a facet; may be repeated
    #[arg(long, value_name = "A,B", allow_hyphen_values = true)]
    contrast: Vec<String>,
    /// The facet of the contrasts [default: the raters, or else the facet that has both labels]
    #[arg(long, value_name = "NAME", requires = "contrast")]
    facet: Option<String>,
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
    let mut options = IntervalOptions::default().level(args.level.level);
    (options.method, options.contrast_facet) = (args.method, args.facet);
    for text in &args.contrast {
        let is_label = |label: &str| fit.ratings().facets().iter().any(|facet| facet.level(label).is_some());
        let (first, second) = split_pair(text, is_label)?;
        options = options.contrast(first, second);
    }
    let intervals = Intervals::new(fit, &options)?;
    let tables = intervals.tables();
    args.save.save(intervals)?;
    args.output.print(tables, if args.contrast.is_empty() { "raters" } else { "contrasts" })?;
    Ok(if fit.is_ready() { Status::Done } else { Status::NotReady })
}
