//! The data of a figure.

use crate::groups::gathered;
use mfrm_table::{Label, Stat, Table, TableBuilder, spell_flags};

/// One row for each thing that might be drawn.
pub struct Plotted {
    /// It ends with the columns `included` and `reason`.
    pub table: Table,
    /// Each reason for leaving rows out, and their number.
    pub omitted: Vec<(Label, usize)>,
    /// How many rows are persons without ratings.
    pub priors: usize,
}

impl Plotted {
    /// `omission` says why a row is not drawn.
    pub fn new<'a, Row>(
        rows: &'a [Row],
        omission: impl Fn(&Row) -> Option<String>,
        columns: impl FnOnce(TableBuilder<'a, Row>) -> TableBuilder<'a, Row>,
    ) -> Self {
        let reason = |row: &Row| omission(row).map(|reason| Label::from(spell_flags(&reason)));
        let table =
            columns(Table::of("display_data", rows)).column("included", |row| omission(row).is_none());
        let omitted = gathered(rows.iter().filter_map(reason), Label::clone).into_iter();
        Self {
            table: table.column("reason", reason).finish(),
            omitted: omitted.map(|(reason, rows)| (reason, rows.len())).collect(),
            priors: 0,
        }
    }

    /// For a figure that draws every row.
    pub fn whole<'a, Row>(
        rows: &'a [Row],
        columns: impl FnOnce(TableBuilder<'a, Row>) -> TableBuilder<'a, Row>,
    ) -> Self {
        Self::new(rows, |_| None, columns)
    }
}

/// Why the first of these that is unavailable is so.
pub fn lacking<const N: usize>(needed: [Stat; N]) -> Option<String> {
    needed.into_iter().find_map(Stat::reason).map(|reason| reason.to_string())
}
