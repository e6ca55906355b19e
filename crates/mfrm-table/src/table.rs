//! Named columns of cells, and sets of such tables with their notes.

use crate::{Cell, CellSource, ColumnType, Label, Note, Reason};
use std::collections::HashMap;

/// A named table. All its columns have the same length.
#[derive(Clone, Debug, PartialEq)]
pub struct Table {
    name: String,
    columns: Vec<Column>,
}

/// One column of a [`Table`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Column {
    /// The snake_case name that scripts use.
    pub name: String,
    /// What its filled cells hold.
    pub kind: ColumnType,
    /// One cell per row.
    pub cells: Vec<Cell>,
}

/// Builds a [`Table`] from typed rows, a column at a time.
#[must_use]
pub struct TableBuilder<'a, Row> {
    rows: &'a [Row],
    table: Table,
}

/// The tables of one result, in the order in which they print, and the notes that go with them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tables {
    /// The tables. Their names are distinct.
    pub tables: Vec<Table>,
    /// Cautions and remarks, as whole sentences.
    pub notes: Vec<Note>,
}

const REASON: &str = "reason";

impl Table {
    /// Starts a table with one row for each of `rows`.
    pub fn of<'a, Row>(name: &str, rows: &'a [Row]) -> TableBuilder<'a, Row> {
        TableBuilder { rows, table: Self { name: name.into(), columns: Vec::new() } }
    }

    /// The table's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The columns, in order.
    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.columns.first().map_or(0, |column| column.cells.len())
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The cells of the column of that name.
    pub fn column(&self, name: &str) -> Option<&[Cell]> {
        self.columns.iter().find(|column| column.name == name).map(|column| column.cells.as_slice())
    }

    /// One cell.
    pub fn cell(&self, row: usize, column: &str) -> Option<&Cell> {
        self.column(column)?.get(row)
    }

    /// The same table under another name.
    #[must_use]
    pub fn renamed(self, name: &str) -> Self {
        Self { name: name.into(), ..self }
    }

    /// Goes on building, with other rows that match this table's rows one for one.
    pub fn extend<Row>(mut self, rows: &[Row]) -> TableBuilder<'_, Row> {
        assert_eq!(rows.len(), self.len(), "added columns have one cell per row");
        self.columns.retain(|column| column.name != REASON);
        TableBuilder { rows, table: self }
    }

    fn put(&mut self, name: &str, kind: ColumnType, cells: Vec<Cell>) {
        let mut filled = cells.iter().filter(|_| kind == ColumnType::Any).filter_map(Cell::column_type);
        let found = filled.next().filter(|&first| filled.all(|other| other == first));
        let column = Column { name: name.into(), kind: found.unwrap_or(kind), cells };
        match self.columns.iter_mut().find(|held| held.name == name) {
            Some(held) => *held = column,
            None => self.columns.push(column),
        }
    }

    fn reasons(&self) -> Vec<Cell> {
        let mut phrases: HashMap<Vec<Reason>, Label> = HashMap::new();
        let mut reasons = Vec::new();
        let mut reason_of = |row: usize| {
            reasons.clear();
            for column in &self.columns {
                if let Cell::Unavailable(reason) = column.cells[row]
                    && !reasons.contains(&reason)
                {
                    reasons.push(reason);
                }
            }
            if reasons.is_empty() {
                return Cell::Empty;
            }
            if !phrases.contains_key(&reasons) {
                let phrase = reasons.iter().map(Reason::to_string).collect::<Vec<_>>().join("; ");
                phrases.insert(reasons.clone(), phrase.into());
            }
            Cell::from(&phrases[&reasons])
        };
        (0..self.len()).map(&mut reason_of).collect()
    }
}

impl<'a, Row> TableBuilder<'a, Row> {
    /// Adds a column, or replaces the one of that name where it stands.
    pub fn column<Value: CellSource>(mut self, name: &str, value: impl Fn(&'a Row) -> Value) -> Self {
        self.table.put(name, Value::TYPE, self.rows.iter().map(|row| value(row).into()).collect());
        self
    }

    /// Gives its type to a column of bare cells, which would otherwise have none until a cell is filled.
    pub fn typed(mut self, name: &str, kind: ColumnType) -> Self {
        self.table
            .columns
            .iter_mut()
            .filter(|column| column.name == name)
            .for_each(|column| column.kind = kind);
        self
    }

    /// Finishes the table. If a cell is unavailable, a last column, `reason`, says why.
    pub fn finish(self) -> Table {
        let mut table = self.table;
        let unavailable =
            |column: &Column| column.cells.iter().any(|cell| matches!(cell, Cell::Unavailable(_)));
        if table.column(REASON).is_none() && table.columns.iter().any(unavailable) {
            table.put(REASON, ColumnType::Text, table.reasons());
        }
        table
    }
}

impl Tables {
    /// The table of that name.
    pub fn get(&self, name: &str) -> Option<&Table> {
        self.tables.iter().find(|table| table.name == name)
    }

    /// Adds a table, or replaces the one of that name where it stands.
    pub fn insert(&mut self, table: Table) {
        match self.tables.iter_mut().find(|held| held.name == table.name) {
            Some(held) => *held = table,
            None => self.tables.push(table),
        }
    }

    /// Adds a note, unless it is already there.
    pub fn note(&mut self, note: impl Into<Note>) {
        let note = note.into();
        if self.notes.iter().all(|held| held.text != note.text) {
            self.notes.push(note);
        }
    }

    /// Puts the notes and the columns that hold messages through `spell`, such as [`spell_flags`](crate::spell_flags).
    pub fn respell(&mut self, spell: impl Fn(&str) -> String) {
        self.notes.iter_mut().for_each(|note| note.text = spell(&note.text));
        let columns = self.tables.iter_mut().flat_map(|table| &mut table.columns);
        for cell in columns
            .filter(|column| [REASON, "error", "warnings"].contains(&&*column.name))
            .flat_map(|column| &mut column.cells)
        {
            if let Some(text) = cell.text().filter(|text| text.contains('`')) {
                *cell = spell(text).into();
            }
        }
    }

    /// Takes in the tables and notes of another result.
    pub fn merge(&mut self, other: Self) {
        other.tables.into_iter().for_each(|table| self.insert(table));
        other.notes.into_iter().for_each(|note| self.note(note));
    }
}

impl FromIterator<Table> for Tables {
    fn from_iter<I: IntoIterator<Item = Table>>(tables: I) -> Self {
        let mut all = Self::default();
        tables.into_iter().for_each(|table| all.insert(table));
        all
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bare_cells_give_a_column_their_type_only_if_they_agree() {
        let kind = |cells: &[Cell]| Table::of("t", cells).column("c", Cell::clone).finish().columns()[0].kind;
        assert_eq!(kind(&[Cell::Empty, 1.5.into(), Reason::Anchored.into()]), ColumnType::Number);
        assert_eq!([kind(&[]), kind(&[1.5.into(), "a".into()])], [ColumnType::Any; 2]);
    }
}
