//! The data sets and settings that the benchmarks share.

use criterion::Criterion;
use mfrm::simulate::Design;
use mfrm::{Ratings, Simulation};
use std::time::Duration;

const SEED: u64 = 1;

/// A standard data set: two raters for each person, and the facet `criterion`.
#[derive(Clone, Copy, Debug)]
pub struct DataSet {
    /// The name in a benchmark's identifier.
    pub name: &'static str,
    design: Design,
    persons: usize,
    raters: usize,
    criteria: usize,
    categories: usize,
}

/// 1,440 ratings: 240 persons, 6 rotating raters, 3 criteria, 3 categories.
pub const SMALL: DataSet =
    DataSet { name: "1440x6", design: Design::Rotating, persons: 240, raters: 6, criteria: 3, categories: 3 };
/// As [`SMALL`], with 24 raters.
pub const SMALL_24: DataSet = DataSet { name: "1440x24", raters: 24, ..SMALL };
/// 20,000 ratings: 2,000 persons, random pairs of 40 raters, 5 criteria, 5 categories.
pub const MEDIUM: DataSet = DataSet {
    name: "20000",
    design: Design::RandomPairs,
    persons: 2000,
    raters: 40,
    criteria: 5,
    categories: 5,
};
/// As [`MEDIUM`], with 10,000 persons and 100 raters.
pub const LARGE: DataSet = DataSet { name: "100000", persons: 10_000, raters: 100, ..MEDIUM };
/// As [`MEDIUM`], with 100,000 persons and 1,000 raters.
pub const MILLION: DataSet = DataSet { name: "1000000", persons: 100_000, raters: 1000, ..MEDIUM };
/// Every standard data set, the smallest first.
pub const STANDARD: [DataSet; 5] = [SMALL, SMALL_24, MEDIUM, LARGE, MILLION];

impl DataSet {
    /// The options behind the data set, for a benchmark that needs a variation.
    pub fn simulation(&self) -> Simulation {
        let Self { design, persons, raters, criteria, categories, .. } = *self;
        Simulation { design, persons, raters, criteria, categories, ..Simulation::default() }
    }

    /// The ratings, which are the same on every run.
    pub fn ratings(&self) -> Ratings {
        generate(&self.simulation())
    }
}

/// The ratings of any simulation, at the benchmarks' seed.
pub fn generate(simulation: &Simulation) -> Ratings {
    simulation.generate(SEED).expect("a benchmark's options are sound").ratings
}

/// Criterion with few and short samples. Its command line options can ask for more.
pub fn criterion() -> Criterion {
    Criterion::default()
        .sample_size(10)
        .warm_up_time(Duration::from_millis(200))
        .measurement_time(Duration::from_secs(1))
        .configure_from_args()
}
