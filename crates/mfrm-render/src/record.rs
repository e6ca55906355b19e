//! Reads tables a row at a time, by the names of their columns.

use crate::format::short;
use mfrm_table::{Cell, Label, Table, Tables};
use std::collections::HashMap;

/// One row of a table. A column that is not there reads as empty.
#[derive(Clone, Copy)]
pub struct Record<'a> {
    pub table: &'a Table,
    pub row: usize,
}

impl<'a> Record<'a> {
    pub fn cell(self, column: &str) -> &'a Cell {
        self.table.cell(self.row, column).unwrap_or(&Cell::Empty)
    }

    /// A number, which may be infinite.
    pub fn limit(self, column: &str) -> Option<f64> {
        self.cell(column).number()
    }

    pub fn number(self, column: &str) -> Option<f64> {
        self.limit(column).filter(|number| number.is_finite())
    }

    pub fn pair(self, first: &str, second: &str) -> Option<(f64, f64)> {
        self.number(first).zip(self.number(second))
    }

    /// The limits in the columns `lower` and `upper`.
    pub fn interval(self) -> Option<(f64, f64)> {
        self.limit("lower").zip(self.limit("upper"))
    }

    pub fn count(self, column: &str) -> usize {
        self.number(column).map_or(0, |count| count as usize)
    }

    pub fn is(self, column: &str) -> bool {
        self.cell(column).flag() == Some(true)
    }

    pub fn text(self, column: &str) -> &'a str {
        self.cell(column).text().unwrap_or_default()
    }

    /// Text, or a number such as a score written out.
    pub fn label(self, column: &str) -> Label {
        match self.cell(column) {
            Cell::Text(text) => text.clone(),
            cell => cell.number().map(|number| short(number, 6).into()).unwrap_or_default(),
        }
    }

    /// Why the column has no number.
    pub fn reason(self, column: &str) -> Option<String> {
        if let Cell::Unavailable(reason) = self.cell(column) { Some(reason.to_string()) } else { None }
    }
}

/// The rows of a table.
pub fn records(table: &Table) -> impl DoubleEndedIterator<Item = Record<'_>> + Clone {
    (0..table.len()).map(move |row| Record { table, row })
}

/// The rows of the named table; none if it is not there.
pub fn rows_of<'a>(
    tables: &'a Tables,
    name: &str,
) -> impl DoubleEndedIterator<Item = Record<'a>> + Clone + use<'a> {
    tables.get(name).into_iter().flat_map(records)
}

/// The first row of the named table.
pub fn only<'a>(tables: &'a Tables, name: &str) -> Option<Record<'a>> {
    rows_of(tables, name).next()
}

/// Rows gathered by the label in one column, in order of first appearance.
pub fn gathered<'a>(
    rows: impl IntoIterator<Item = Record<'a>>,
    column: &str,
) -> Vec<(Label, Vec<Record<'a>>)> {
    let (mut groups, mut positions) = (Vec::<(Label, Vec<Record>)>::new(), HashMap::new());
    for row in rows {
        let position = *positions.entry(row.label(column)).or_insert_with_key(|label| {
            groups.push((label.clone(), Vec::new()));
            groups.len() - 1
        });
        groups[position].1.push(row);
    }
    groups
}

/// These rows as a table, with those of the columns that they have.
pub fn selected(name: &str, rows: &[Record], columns: &[&str]) -> Table {
    let is_there = |column: &&&str| rows.first().is_none_or(|row| row.table.column(column).is_some());
    let columns = columns.iter().filter(is_there);
    columns
        .fold(Table::of(name, rows), |table, column| table.column(column, |row| row.cell(column).clone()))
        .finish()
}
