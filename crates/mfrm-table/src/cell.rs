//! One value in a table.

use crate::{Label, Level, Limit, Note, Reason, Stat};

/// One value in a table.
#[derive(Clone, Debug, PartialEq)]
pub enum Cell {
    /// Nothing belongs here, such as the scale of a rating scale step.
    Empty,
    /// A number that does not exist.
    Unavailable(Reason),
    /// Yes or no.
    Bool(bool),
    /// A count, a line number or a seed.
    Integer(u64),
    /// A number. It is infinite only for an unbounded limit, and never NaN.
    Number(f64),
    /// A label or a word of ours.
    Text(Label),
}

/// What the filled cells of a column hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ColumnType {
    /// Yes or no.
    Boolean,
    /// Whole numbers from zero up.
    Integer,
    /// Finite numbers.
    Number,
    /// Numbers that may be infinite.
    Limit,
    /// Labels or words.
    Text,
    /// The column is made of bare cells, and they differ in type or none is filled.
    Any,
}

/// A value that a column can be made of.
pub trait CellSource: Into<Cell> {
    /// The type of such a column, whether or not it has rows.
    const TYPE: ColumnType;
}

impl Cell {
    pub(crate) fn column_type(&self) -> Option<ColumnType> {
        match self {
            Self::Empty | Self::Unavailable(_) => None,
            Self::Bool(_) => Some(ColumnType::Boolean),
            Self::Integer(_) => Some(ColumnType::Integer),
            Self::Number(_) => Some(ColumnType::Number),
            Self::Text(_) => Some(ColumnType::Text),
        }
    }

    /// The value of a number or integer cell.
    pub fn number(&self) -> Option<f64> {
        match *self {
            Self::Number(value) => Some(value),
            Self::Integer(value) => Some(value as f64),
            _ => None,
        }
    }

    /// The value of a text cell.
    pub fn text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    /// The value of a yes-or-no cell.
    pub fn flag(&self) -> Option<bool> {
        if let Self::Bool(flag) = *self { Some(flag) } else { None }
    }
}

macro_rules! cells_from {
    ($($kind:ident: $source:ty => $convert:expr),* $(,)?) => {$(
        impl From<$source> for Cell {
            fn from(value: $source) -> Self {
                $convert(value)
            }
        }

        impl CellSource for $source {
            const TYPE: ColumnType = ColumnType::$kind;
        }
    )*};
}

cells_from! {
    Boolean: bool => Cell::Bool,
    Integer: u32 => |value: u32| Cell::Integer(value.into()),
    Integer: u64 => Cell::Integer,
    Integer: usize => |value: usize| Cell::Integer(value as u64),
    Number: f64 => |value| Cell::from(Stat::new(value)),
    Number: Level => |level: Level| Cell::Number(level.get()),
    Number: Reason => Cell::Unavailable,
    Number: Stat => |stat: Stat| stat.result().map_or_else(Cell::Unavailable, Cell::Number),
    Limit: Limit => |limit: Limit| match limit {
        Limit::Unavailable(reason) => Cell::Unavailable(reason),
        bound => bound.value().map_or(Cell::Empty, Cell::Number),
    },
    Text: Label => Cell::Text,
    Text: &Label => |label: &Label| Cell::Text(label.clone()),
    Text: &str => |text: &str| Cell::Text(text.into()),
    Text: &Note => |note: &Note| Cell::Text(note.text.as_str().into()),
    Text: String => |text: String| Cell::Text(text.into()),
    Text: &String => |text: &String| Cell::Text(text.as_str().into()),
}

impl CellSource for Cell {
    const TYPE: ColumnType = ColumnType::Any;
}

impl<T: Into<Cell>> From<Option<T>> for Cell {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Empty, Into::into)
    }
}

impl<T: CellSource> CellSource for Option<T> {
    const TYPE: ColumnType = T::TYPE;
}

impl<T: Into<Cell>> From<Result<T, Reason>> for Cell {
    fn from(value: Result<T, Reason>) -> Self {
        value.map_or_else(Self::Unavailable, Into::into)
    }
}

impl<T: CellSource> CellSource for Result<T, Reason> {
    const TYPE: ColumnType = T::TYPE;
}
