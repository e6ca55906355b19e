//! The kind `interaction`: the error rate and power of the interaction test.

use super::{Dataset, Study};
use crate::validate::record::Record;
use anyhow::Context;
use mfrm::InteractionTest;
use mfrm::inference::InteractionCell;
use serde::Deserialize;

/// The level at which the program calls a pair of levels significant.
const SIGNIFICANCE: f64 = 0.05;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Interaction {}

impl Study for Interaction {
    fn run(&self, dataset: &Dataset, record: &mut Record) -> anyhow::Result<()> {
        let test = InteractionTest::of(&dataset.fit(record)?).context("the model has no interaction")?;
        let any = |cells: &[InteractionCell]| {
            cells.iter().filter_map(|cell| cell.significant).reduce(|a, b| a || b)
        };
        record.event("omnibus rejects", test.p.value().map(|p| p < SIGNIFICANCE));
        record.event("any pair", any(&test.cells));
        if dataset.simulation.interaction != 0.0 {
            // It is planted on the first level of both facets.
            record.event("planted pair", test.cells[0].significant);
        }
        Ok(())
    }
}
