//! `mfrm analyze`.

use super::report::FolderArgs;
use crate::data::DataArgs;
use crate::marks::MarkArgs;
use crate::model::{LevelArgs, ModelArgs};
use crate::{Status, output};
use anyhow::ensure;
use mfrm::{Bootstrap, Columns, Plan, Ratings};
use std::path::PathBuf;

/// From a spreadsheet to a report: check, fit, score, diagnose and compare
///
/// Writes index.html, results.xlsx, a feedback page for each rater, every table and figure, and the saved results.
/// With no file, it analyses the embedded example.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  mfrm analyze --out example
  mfrm analyze essays.csv --facet criterion --out spring
  mfrm analyze essays.csv --facet criterion --weights content=3 --cut-total 18 --keep name --out spring
  mfrm analyze essays.csv --facet criterion --cut 3 --dif group --anonymize --out spring --overwrite")]
pub struct Args {
    /// The ratings: CSV, TSV or a workbook; - is standard input [default: the example]
    file: Option<PathBuf>,
    /// Test for differential item functioning by these columns of person attributes
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    dif: Vec<String>,
    /// The item facet, for DIF and correlations of residuals [default: the partial credit facet, or the largest]
    #[arg(long, value_name = "FACET")]
    item: Option<String>,
    /// Add bootstrap intervals for the raters of a shared fit
    #[arg(long)]
    bootstrap: bool,
    /// The number of the bootstrap's refits
    #[arg(long, value_name = "N", requires = "bootstrap", default_value_t = Bootstrap::DEFAULT_REPLICATES)]
    replicates: usize,
    /// The seed of the bootstrap and of the rater flags
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    #[command(flatten)]
    marks: MarkArgs,
    #[command(flatten)]
    data: DataArgs,
    #[command(flatten)]
    model: ModelArgs,
    #[command(flatten)]
    level: LevelArgs,
    #[command(flatten)]
    folder: FolderArgs,
}

pub fn run(mut args: Args) -> anyhow::Result<Status> {
    args.folder.check()?;
    let plan = args.plan()?;
    args.data.keep_factors(&args.dif);
    let ratings = match &args.file {
        Some(file) => args.data.read(file)?,
        None => example(&args.data.columns(), &args.dif)?,
    };
    let plan = plan.scoring(args.marks.scoring(&ratings)?);
    let plan = if args.folder.anonymize { plan.anonymize() } else { plan };
    let results = plan.run(&ratings)?;
    args.folder.write(&results)
}

impl Args {
    fn plan(&self) -> mfrm::Result<Plan> {
        let plan = Plan::new(self.model.model()?).level(self.level.level).seed(self.seed);
        let plan = self.dif.iter().fold(plan, |plan, factor| plan.dif(factor));
        let plan = self.item.iter().fold(plan, |plan, item| plan.item(item));
        Ok(if self.bootstrap { plan.bootstrap(self.replicates) } else { plan })
    }
}

/// Options that describe a file most likely mean that the file was forgotten.
fn example(columns: &Columns, dif: &[String]) -> anyhow::Result<Ratings> {
    let mut others = columns.clone();
    others.facets.retain(|facet| facet != "criterion");
    others.factors.retain(|factor| factor != "group" && !dif.contains(factor));
    ensure!(
        others == Columns::default(),
        "these options describe a file of ratings, but none is named; name it, as in `mfrm analyze essays.csv`"
    );
    output::say("No file was named, so this is the example: a simulated writing assessment.");
    Ok(mfrm::example())
}
