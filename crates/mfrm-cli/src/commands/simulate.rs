//! `mfrm simulate`.

use crate::Status;
use crate::data::choice;
use crate::output::existing;
use mfrm::Simulation;
use mfrm::simulate::{Design, RaterDistribution};
use std::io;
use std::path::PathBuf;

const DESIGNS: &[(&str, Design)] = &[
    ("crossed", Design::Crossed),
    ("rotating", Design::Rotating),
    ("weakly-linked", Design::WeaklyLinked),
    ("random-pairs", Design::RandomPairs),
];
const DISTRIBUTIONS: &[(&str, RaterDistribution)] = &[
    ("normal", RaterDistribution::Normal),
    ("skewed", RaterDistribution::Skewed),
    ("heavy-tailed", RaterDistribution::HeavyTailed),
];

/// Declares an option for each of these fields of `Simulation`, with the library's default.
macro_rules! arguments {
    ($($heading:literal { $($(#[$help:meta])* $field:ident: $kind:ty = $value:literal,)* })*) => {
        #[derive(clap::Args)]
        #[command(about = None, long_about = None)]
        struct Numbers {
            $($(
                $(#[$help])*
                #[arg(long, help_heading = $heading, value_name = $value, allow_negative_numbers = true)]
                #[arg(default_value_t = Simulation::default().$field)]
                $field: $kind,
            )*)*
        }

        impl Numbers {
            fn simulation(&self) -> Simulation {
                Simulation { $($($field: self.$field,)*)* ..Simulation::default() }
            }
        }
    };
}

arguments! {
    "Design" {
        /// The number of persons
        persons: usize = "N",
        /// The number of raters
        raters: usize = "N",
        /// How many raters mark each person, unless the design is crossed
        raters_per_person: usize = "N",
        /// The number of criteria
        criteria: usize = "N",
        /// The number of categories, scored from 0
        categories: usize = "N",
        /// Add a column, group, with this many levels; a group effect alone gives two
        groups: usize = "N",
    }
    "Model, in logits" {
        /// The mean of ability
        person_mean: f64 = "X",
        /// The SD of ability
        person_sd: f64 = "X",
        /// The SD of the population of raters
        rater_sd: f64 = "X",
        /// Space the criteria evenly from -X to X
        item_spread: f64 = "X",
        /// The distance between neighbouring steps
        step_spacing: f64 = "X",
        /// Give each criterion its own steps, departing from the shared ones with this SD
        partial_credit: f64 = "SD",
    }
    "Planted effects" {
        /// Add this to the first rater's severity
        severe_rater: f64 = "X",
        /// Give the first rater the weakest persons: from 0, by chance, to 1, strictly
        weak_candidates: f64 = "STRENGTH",
        /// Make the last N raters erratic
        erratic_raters: usize = "N",
        /// The share of an erratic rater's scores that are random
        erratic_share: f64 = "SHARE",
        /// Make the N raters before those favour the middle of the scale
        central_raters: usize = "N",
        /// What is added to the spacing of a central rater's steps
        central_spacing: f64 = "X",
        /// Give the N raters before those a halo
        halo_raters: usize = "N",
        /// The share of a halo rater's later criteria that repeat their score on the first
        halo_share: f64 = "SHARE",
        /// Make the first rater this much stricter on the first criterion
        interaction: f64 = "X",
        /// Make the last group this much more able
        group_difference: f64 = "X",
        /// Make the first criterion this much harder for the last group
        dif: f64 = "X",
        /// Add this to the slope of ability on the first criterion in the last group
        dif_slope: f64 = "X",
    }
}

/// Print simulated ratings as CSV, with the truth on request
///
/// The columns are person, rater, criterion, group if there are groups, and score.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  mfrm simulate --seed 1 > ratings.csv
  mfrm simulate --design random-pairs --persons 500 --raters 12 --erratic-raters 1 --seed 2 --truth truth.csv")]
pub struct Args {
    /// The same seed and options give the same ratings
    #[arg(long, value_name = "N")]
    seed: u64,
    /// Which of the seed's independent data sets to draw
    #[arg(long, value_name = "N", default_value_t = 0)]
    replicate: u64,
    /// Write the true severities, difficulties, steps and abilities to this CSV file
    #[arg(long, value_name = "FILE")]
    truth: Option<PathBuf>,
    /// Replace that file if it exists
    #[arg(long)]
    overwrite: bool,
    /// Who marks whom
    #[arg(long, help_heading = "Design", default_value = "rotating", value_parser = choice(DESIGNS))]
    design: Design,
    #[command(flatten)]
    numbers: Numbers,
    /// The shape of the population of raters
    #[arg(long, help_heading = "Model, in logits", value_name = "SHAPE")]
    #[arg(default_value = "normal", value_parser = choice(DISTRIBUTIONS))]
    rater_distribution: RaterDistribution,
    /// One severity for each rater, in place of draws from the population
    #[arg(long, help_heading = "Model, in logits", value_name = "X,X", value_delimiter = ',')]
    #[arg(allow_hyphen_values = true, conflicts_with_all = ["rater_sd", "rater_distribution"])]
    severities: Option<Vec<f64>>,
}

pub fn run(args: Args) -> anyhow::Result<Status> {
    let Args { design, rater_distribution, severities, .. } = args;
    let simulation = Simulation { design, rater_distribution, severities, ..args.numbers.simulation() };
    let simulated = simulation.draw(&mut mfrm::simulate::Stream::new(args.seed, args.replicate))?;
    if let Some(path) = &args.truth {
        let tables = simulated.tables().tables;
        mfrm::io::write_file(path, existing(args.overwrite), |out| mfrm::write_csv(out, &tables[0]))?;
    }
    mfrm::write_ratings(io::stdout().lock(), &simulated.ratings)?;
    Ok(Status::Done)
}
