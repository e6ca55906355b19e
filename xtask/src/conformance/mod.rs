//! Our numbers beside those of other programs.
//!
//! The reference folder holds `data/*.csv`, `layouts/*.csv` and `values/*.json`. Those files belong to
//! other people, so they are not in this repository.

mod comparison;
mod conditional;
mod diagnostics;
mod full_model;
mod intervals;
mod layouts;
mod marginal;
mod marks;
mod scoring;
mod sheet;

use sheet::Sheet;
use std::path::PathBuf;

type Case = fn(&mut Sheet) -> anyhow::Result<()>;

const CASES: &[(&str, Case)] = &[
    ("example_core_shared", marginal::example_shared),
    ("example_core_fixed", marginal::example_fixed),
    ("example_core_intervals", intervals::example_intervals),
    ("example_core_profile", intervals::example_profile),
    ("real_data_intervals", intervals::real_data),
    ("sirt_fixed", marginal::sirt_fixed),
    ("real_data_shared", marginal::real_data),
    ("full_model", full_model::fits),
    ("example_core_diagnostics", diagnostics::example),
    ("pairwise_vignette_diagnostics", diagnostics::pairwise_vignette),
    ("pairwise_sparse_diagnostics", diagnostics::pairwise_sparse),
    ("guilford_diagnostics", diagnostics::guilford),
    ("layouts", layouts::layouts),
    ("scoring_example_core", scoring::example_scores),
    ("scoring_predictions", scoring::example_predictions),
    ("comparison", comparison::example_comparison),
    ("scoring_warm", scoring::warm),
    ("scoring_joint", scoring::joint),
    ("scoring_real_data", scoring::real_data),
    ("marks_pass_lists", marks::pass_lists),
    ("marks_consensus", marks::consensus),
    ("verbagg", marginal::verbagg),
    ("pairwise_estimates", conditional::estimates),
    ("pairwise_dif", conditional::dif),
    ("conditional_sampler", conditional::sampler),
    ("guilford_joint", conditional::joint),
    ("every_file", marginal::every_file),
];

/// Compare our results with those of other programs
#[derive(clap::Args)]
pub struct Args {
    /// The folder of reference data and values
    folder: PathBuf,
    /// Run only the cases whose names contain this
    #[arg(long)]
    only: Option<String>,
    /// Print only the comparisons that fail
    #[arg(long)]
    quiet: bool,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let mut sheet = Sheet::new(args.folder.clone(), args.quiet);
    for (name, case) in
        CASES.iter().filter(|(name, _)| args.only.as_ref().is_none_or(|only| name.contains(only)))
    {
        println!("\n== {name}");
        if let Err(error) = case(&mut sheet) {
            sheet.holds(&format!("the case runs to its end: {error:#}"), false);
        }
    }
    sheet.finish()
}
