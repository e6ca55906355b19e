//! One value in a table.

use crate::{Level, Limit, Note, Reason, Stat};
use std::sync::Arc;

/// Text from the user's file, such as a rater's name. Cloning shares it.
pub type Label = Arc<str>;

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

impl Cell {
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
    ($($source:ty => $convert:expr),* $(,)?) => {$(
        impl From<$source> for Cell {
            fn from(value: $source) -> Self {
                $convert(value)
            }
        }
    )*};
}

cells_from! {
    bool => Cell::Bool,
    u32 => |value: u32| Cell::Integer(value.into()),
    u64 => Cell::Integer,
    usize => |value: usize| Cell::Integer(value as u64),
    f64 => |value| Cell::from(Stat::new(value)),
    Level => |level: Level| Cell::Number(level.get()),
    Reason => Cell::Unavailable,
    Stat => |stat: Stat| stat.result().map_or_else(Cell::Unavailable, Cell::Number),
    Label => Cell::Text,
    &Label => |label: &Label| Cell::Text(label.clone()),
    &str => |text: &str| Cell::Text(text.into()),
    &Note => |note: &Note| Cell::Text(note.text.as_str().into()),
    String => |text: String| Cell::Text(text.into()),
    &String => |text: &String| Cell::Text(text.as_str().into()),
}

impl From<Limit> for Cell {
    fn from(limit: Limit) -> Self {
        match limit {
            Limit::Unavailable(reason) => Self::Unavailable(reason),
            bound => bound.value().map_or(Self::Empty, Self::Number),
        }
    }
}

impl<T: Into<Cell>> From<Option<T>> for Cell {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Empty, Into::into)
    }
}
