//! The kind `dif`: the error rate and power of the DIF tests, by Holm's adjustment and by the bootstrap.

use super::{Dataset, Study};
use crate::validate::record::Record;
use mfrm::inference::DifRow;
use mfrm::{Dif, DifOptions, Stat};
use serde::Deserialize;

/// The level at which the program calls a term significant.
const SIGNIFICANCE: f64 = 0.05;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct DifTests {
    /// The size of the bootstrap, if there is one.
    replicates: Option<usize>,
    /// The facet that is tested, if not the criteria.
    item: Option<String>,
}

impl Study for DifTests {
    fn run(&self, dataset: &Dataset, record: &mut Record) -> anyhow::Result<()> {
        let mut options = DifOptions::new("group");
        if let Some(item) = &self.item {
            options = options.item(item);
        }
        if let Some(replicates) = self.replicates {
            options = options.bootstrap(replicates, dataset.seed);
        }
        let rows = Dif::new(&dataset.fit(record)?, &options)?.rows;
        rejections("holm", |row| row.p_adjusted, &rows, dataset, record);
        if self.replicates.is_some() {
            rejections("bootstrap", |row| row.p_familywise, &rows, dataset, record);
        }
        Ok(())
    }
}

fn rejections(test: &str, p: fn(&DifRow) -> Stat, rows: &[DifRow], dataset: &Dataset, record: &mut Record) {
    let simulation = dataset.simulation;
    let has_dif = simulation.dif != 0.0 || simulation.dif_slope != 0.0;
    let first = &dataset.ratings.facets()[1].levels()[0];
    let rejects = |is_planted: bool| {
        let own = rows.iter().filter(|row| (has_dif && row.item == *first) == is_planted);
        own.filter_map(|row| p(row).value()).reduce(f64::min).map(|p| p < SIGNIFICANCE)
    };
    record.event(&format!("{test} false alarm"), rejects(false));
    if has_dif {
        record.event(&format!("{test} found"), rejects(true));
    }
}
