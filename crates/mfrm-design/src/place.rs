//! Where a rating stands in the input, so that messages can point at it.

use crate::text::{SHOWN, quote};
use mfrm_table::Label;
use serde::ser::{Serialize, SerializeMap, Serializer};
use std::fmt;

/// The kind of input that ratings come from. It decides how a [`Place`] is worded.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Origin {
    /// Rows in memory.
    #[default]
    Memory,
    /// A text file with one rating on a line.
    Lines,
    /// A text file with several ratings on a line, under these headers.
    Fields(Vec<Label>),
    /// A sheet of a workbook.
    Cells,
}

/// Where something stands in the input. Rows and lines count from 1.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Place {
    /// A row in memory or in a workbook.
    Row(u32),
    /// A line of a text file.
    Line(u32),
    /// A line of a text file, and the header of the column.
    Field(u32, Label),
    /// A row of a workbook, and the position of the column from 0.
    Cell(u32, u32),
}

/// The ratings that share a fault: how many, and the first few.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct Culprits {
    /// How many there are.
    pub count: usize,
    /// Where the first few stand, and what is written there.
    pub first: Vec<(Place, Label)>,
}

impl Origin {
    /// A whole line or row.
    pub fn line(&self, line: u32) -> Place {
        match self {
            Self::Memory | Self::Cells => Place::Row(line),
            Self::Lines | Self::Fields(_) => Place::Line(line),
        }
    }

    /// One value, in the column at this position from 0.
    pub fn place(&self, line: u32, column: u32) -> Place {
        match self {
            Self::Fields(headers) if (column as usize) < headers.len() => {
                Place::Field(line, headers[column as usize].clone())
            }
            Self::Cells => Place::Cell(line, column),
            _ => self.line(line),
        }
    }
}

impl Place {
    /// The number of the line or row.
    pub fn line(&self) -> u32 {
        let (Self::Row(line) | Self::Line(line) | Self::Field(line, _) | Self::Cell(line, _)) = self;
        *line
    }
}

impl Culprits {
    /// Counts one more, and keeps it if it is among the first few.
    pub fn add(&mut self, place: impl FnOnce() -> Place, text: &str) {
        self.count += 1;
        if self.first.len() < 2 * SHOWN {
            self.first.push((place(), text.into()));
        }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Row(row) => write!(f, "row {row}"),
            Self::Line(line) => write!(f, "line {line}"),
            Self::Field(line, header) => write!(f, "line {line} under {}", quote(header)),
            Self::Cell(row, column) => write!(f, "cell {}{row}", letters(*column)),
        }
    }
}

impl Serialize for Place {
    /// The `line` and, where it is known, the `column`: its header, or in a workbook its letters.
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = serializer.serialize_map(None)?;
        fields.serialize_entry("line", &self.line())?;
        match self {
            Self::Field(_, header) => fields.serialize_entry("column", header)?,
            Self::Cell(_, column) => fields.serialize_entry("column", &letters(*column))?,
            Self::Row(_) | Self::Line(_) => {}
        }
        fields.end()
    }
}

impl fmt::Display for Culprits {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (position, (place, text)) in self.first.iter().enumerate() {
            write!(f, "{}{place}", if position == 0 { "" } else { ", " })?;
            if !text.is_empty() {
                write!(f, " ({})", quote(text))?;
            }
        }
        match self.count - self.first.len() {
            0 => Ok(()),
            rest => write!(f, " and {rest} more"),
        }
    }
}

/// A spreadsheet's name for the column at this position: A to Z, then AA.
fn letters(column: u32) -> String {
    let last = char::from(b'A' + (column % 26) as u8);
    if column < 26 { last.into() } else { format!("{}{last}", letters(column / 26 - 1)) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_are_lettered_as_in_a_spreadsheet() {
        assert_eq!([0, 25, 26, 701, 702, 16_383].map(letters), ["A", "Z", "AA", "ZZ", "AAA", "XFD"]);
    }
}
