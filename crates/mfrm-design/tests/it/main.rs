//! Tests of building ratings and of looking over their design.

mod builder;
mod covariates;
mod findings;
mod scales;
mod stored;

use mfrm_design::{Columns, DataError, Ratings};
use proptest::test_runner::{Config, RngSeed};

/// Ratings from rows of `person rater labels... score`, where `_` is an empty value.
fn build(columns: &Columns, rows: &[impl AsRef<str>]) -> Result<Ratings, DataError> {
    let mut builder = Ratings::builder(columns)?;
    for row in rows {
        let values: Vec<&str> =
            row.as_ref().split(' ').map(|value| if value == "_" { "" } else { value }).collect();
        builder.push(values[0], values[1], &values[2..values.len() - 1], values[values.len() - 1])?;
    }
    builder.finish()
}

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() }
}
