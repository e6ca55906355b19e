//! The parts of an analysis that could not be computed.

use mfrm_table::{Table, Tables};
use serde::{Deserialize, Serialize};

/// The parts of an analysis that could not be computed. It is saved, so that a rebuilt report says the same.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Skipped {
    /// Each part's name, and why it failed.
    pub parts: Vec<(String, String)>,
    pub(crate) fit_id: String,
}

impl Skipped {
    /// The fingerprint of the fit.
    pub fn fit_id(&self) -> &str {
        &self.fit_id
    }

    /// `skipped`.
    pub fn tables(&self) -> Tables {
        let table = Table::of("skipped", &self.parts).column("part", |row| &row.0);
        [table.column("reason", |row| &row.1).finish()].into_iter().collect()
    }
}
