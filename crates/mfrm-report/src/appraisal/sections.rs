//! Which parts of a whole analysis are there.

use crate::{Part, Results};
use mfrm_table::Table;

/// Whether a part of the analysis is there.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Availability {
    /// It is.
    Available,
    /// It could not be computed, for this reason.
    Failed(String),
    /// Nobody asked for it.
    NotComputed,
}

impl Availability {
    /// Why it failed, if it did.
    pub fn reason(&self) -> Option<&str> {
        if let Self::Failed(reason) = self { Some(reason) } else { None }
    }
}

pub fn of(results: &Results, has_cuts: bool) -> Vec<(Part, Availability)> {
    use Part::*;
    let availability = |part: Part| {
        if results.saved().iter().any(|saved| saved.part() == part) || part == Cuts && has_cuts {
            return Availability::Available;
        }
        let failure = results.skipped().and_then(|own| own.parts.iter().find(|row| row.0 == part.name()));
        failure.map_or(Availability::NotComputed, |row| Availability::Failed(row.1.clone()))
    };
    let parts = [Fit, Profile, Scores, Cuts, Diagnostics, Comparison, Bootstrap, Dif, Bias];
    parts.map(|part| (part, availability(part))).into()
}

pub fn table(rows: &[(Part, Availability)]) -> Table {
    Table::of("sections", rows)
        .column("part", |row| row.0.name())
        .column("status", |row| match row.1 {
            Availability::Available => "available",
            Availability::Failed(_) => "failed",
            Availability::NotComputed => "not_computed",
        })
        .column("reason", |row| row.1.reason())
        .finish()
}
