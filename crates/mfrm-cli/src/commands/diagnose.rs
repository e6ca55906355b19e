//! `mfrm diagnose`.

use crate::Status;
use crate::data::choice;
use crate::output::{OutputArgs, SaveArgs};
use mfrm::diagnose::{Extra, Pool};
use mfrm::inference::Resampling;
use mfrm::{DiagnoseOptions, Diagnostics};
use std::ops::RangeInclusive;
use std::path::PathBuf;

/// Flag inconsistent and central raters, and tabulate fit, reliability, categories and agreement
///
/// Tables: flags, overview, fit, separation, categories, category_use, agreement, unexpected and targeting;
/// on request, residuals, probabilities, rater_unexpected, cells, item_trait, class_intervals, information,
/// q3, components, loadings and dimensionality.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  mfrm diagnose fit.json
  mfrm diagnose fit.json --persons P001 --by rater --table fit,residuals
  mfrm diagnose fit.json --table q3 --pool item")]
pub struct Args {
    /// A saved fit
    fit: PathBuf,
    /// Report on these persons' ratings only; all ratings still inform the expectations and the flags
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    persons: Vec<String>,
    /// Report on these ratings only, numbered from 1 as in the residuals table
    #[arg(long, value_name = "1,5-9", value_delimiter = ',', value_parser = rows)]
    rows: Vec<RangeInclusive<u32>>,
    /// The facets, factors or persons' column that the fit table covers [default: every facet, and the persons]
    #[arg(long, value_name = "FACET", value_delimiter = ',')]
    by: Vec<String>,
    /// The size of standardised residual from which a rating is unexpected
    #[arg(long, value_name = "Z", default_value = "3", allow_negative_numbers = true)]
    unexpected: f64,
    /// What q3 and the components correlate
    #[arg(long, default_value = "cell", ignore_case = true, value_parser = choice(&[("cell", Pool::Cell), ("item", Pool::Item), ("rater", Pool::Rater)]))]
    pool: Pool,
    /// The item facet, for --pool item [default: the partial credit facet, or the only one besides the rater]
    #[arg(long, value_name = "FACET")]
    item: Option<String>,
    /// Test dimensionality with these levels against the rest [default: the first component's split]
    #[arg(long, value_name = "FACET=A,B", value_parser = split)]
    split: Option<(String, Vec<String>)>,
    /// The seed of the simulations behind the flags and p-values
    #[arg(long, value_name = "N", default_value_t = Resampling::default().seed)]
    seed: u64,
    /// The number of simulated data sets [default: suited to the size of the data]
    #[arg(long, value_name = "N")]
    replicates: Option<usize>,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    save: SaveArgs,
}

pub fn run(args: Args) -> anyhow::Result<Status> {
    let is_asked = |extra: &Extra| {
        extra.tables().iter().any(|table| args.output.wants(table))
            || (*extra == Extra::Dimensionality && args.split.is_some())
    };
    // A saved result holds what `mfrm report` draws and, for chosen ratings, what `mfrm compare` matches.
    let saving = args.save.destination()?.is_some();
    let is_whole = args.persons.is_empty() && args.rows.is_empty();
    let compared = [Extra::Residuals, Extra::Probabilities].into_iter().filter(|_| !is_whole);
    let unprinted: Vec<Extra> =
        Extra::PLOTTED.into_iter().chain(compared).filter(|extra| saving && !is_asked(extra)).collect();
    let mut options =
        DiagnoseOptions::default().with(Extra::ALL.into_iter().filter(is_asked)).with(unprinted.clone());
    (options.persons, options.rows, options.by) = (args.persons, args.rows, args.by);
    (options.unexpected, options.pool, options.item, options.split) =
        (args.unexpected, args.pool, args.item, args.split);
    let mut resampling = Resampling::default().seed(args.seed);
    resampling.replicates = args.replicates;

    let diagnostics = Diagnostics::new(mfrm::load_fit(&args.fit)?.fit(), &options, &resampling)?;
    let mut tables = diagnostics.tables();
    tables.tables.retain(|table| !unprinted.iter().any(|extra| extra.tables().contains(&table.name())));
    args.save.save(diagnostics)?;
    args.output.print(tables, "fit")?;
    Ok(Status::Done)
}

fn rows(text: &str) -> Result<RangeInclusive<u32>, &'static str> {
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    match (first.trim().parse(), last.trim().parse()) {
        (Ok(first), Ok(last)) if first <= last => Ok(first..=last),
        _ => Err("write row numbers or rising ranges, as in 1,5-9"),
    }
}

fn split(text: &str) -> Result<(String, Vec<String>), &'static str> {
    let (facet, levels) =
        text.split_once('=').ok_or("write a facet and some of its levels, as in criterion=Content,Style")?;
    Ok((facet.into(), levels.split(',').map(Into::into).collect()))
}
