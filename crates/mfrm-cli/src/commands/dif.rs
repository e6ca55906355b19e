//! `mfrm dif`.

use crate::Status;
use crate::output::{OutputArgs, SaveArgs};
use indicatif::{ProgressBar, ProgressFinish};
use mfrm::{Dif, DifOptions};
use std::path::PathBuf;

/// Test whether items work differently for groups of persons
///
/// Tables: dif, dif_sizes and dif_summary; on request, dif_means. A term named after its factor is uniform DIF; one that ends
/// in :ci varies with ability.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  mfrm fit essays.csv --facet criterion --factor group --method pairwise --save fit.json
  mfrm dif fit.json --factor group
  mfrm dif fit.json --factor group --replicates 999 --seed 1")]
pub struct Args {
    /// A fit saved by `mfrm fit --save`, which named the same columns with --factor
    fit: PathBuf,
    /// The person attributes to compare by
    #[arg(long, value_name = "A,B", value_delimiter = ',', required = true)]
    factor: Vec<String>,
    /// The facet whose levels are tested [default: the partial credit facet, or the only facet besides the rater]
    #[arg(long, value_name = "FACET")]
    item: Option<String>,
    /// Test the products of the factors too
    #[arg(long)]
    factorial: bool,
    /// Test each item with each rater on its own, rather than pooled
    #[arg(long)]
    by_cell: bool,
    /// Bootstrap with this many refits, each with every person's total held [default: 999 with --seed, otherwise none]
    #[arg(long, value_name = "N", requires = "seed")]
    replicates: Option<usize>,
    /// The seed of the bootstrap's random numbers
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    save: SaveArgs,
}

const DEFAULT_REPLICATES: usize = 999;

pub fn run(args: Args) -> anyhow::Result<Status> {
    args.save.destination()?;
    let analysis = mfrm::load_fit(&args.fit)?;
    let replicates = args.replicates.unwrap_or(DEFAULT_REPLICATES);
    let bar = ProgressBar::new(replicates as u64).with_finish(ProgressFinish::AndClear);
    let dif = Dif::with_progress(analysis.fit(), &args.options(replicates), &move || bar.inc(1))?;
    let mut tables = dif.tables();
    tables.tables.retain(|table| table.name() != "dif_means" || args.output.wants("dif_means"));
    args.save.save(dif)?;
    args.output.print(tables, "dif")?;
    Ok(Status::Done)
}

impl Args {
    fn options(&self, replicates: usize) -> DifOptions {
        let mut options = self.factor[1..]
            .iter()
            .fold(DifOptions::new(&self.factor[0]), |options, factor| options.factor(factor));
        if let Some(item) = &self.item {
            options = options.item(item);
        }
        if self.factorial {
            options = options.factorial();
        }
        if self.by_cell {
            options = options.by_cell();
        }
        if let Some(seed) = self.seed {
            options = options.bootstrap(replicates, seed);
        }
        options
    }
}
