//! `mfrm bias`.

use crate::Status;
use crate::output::{OutputArgs, SaveArgs};
use mfrm::Bias;
use std::path::PathBuf;

/// Screen for raters who treat some criteria, persons or groups differently from others
///
/// Tables: bias, bias_summary and bias_contrasts. Contrasts compare levels of the second column within
/// each level of the first.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  mfrm bias fit.json --between rater,criterion
  mfrm bias fit.json --between rater,group --table bias_contrasts")]
pub struct Args {
    /// A saved fit
    fit: PathBuf,
    /// Two facets, or a facet and the persons' column or a person factor
    #[arg(long, value_name = "A,B", value_parser = pair)]
    between: [String; 2],
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    save: SaveArgs,
}

pub fn run(args: Args) -> anyhow::Result<Status> {
    args.save.destination()?;
    let [first, second] = &args.between;
    let bias = Bias::new(mfrm::load_fit(&args.fit)?.fit(), first, second)?;
    let tables = bias.tables();
    args.save.save(bias)?;
    args.output.print(tables, "bias")?;
    Ok(Status::Done)
}

fn pair(text: &str) -> Result<[String; 2], &'static str> {
    let names: Vec<String> = text.split(',').map(Into::into).collect();
    names.try_into().map_err(|_| "write two columns, as in rater,criterion")
}
