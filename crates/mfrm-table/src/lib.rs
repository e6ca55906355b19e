//! Values that may be unavailable, and the tables that hold them.
//!
//! Every result in `mfrm` has typed rows made of [`Stat`] and [`Limit`], and turns them into
//! [`Tables`]. Terminal output, CSV, JSON, figures and pages all read those same tables.
//!
//! ```
//! use mfrm_table::{Cell, Reason, Stat, Table};
//!
//! let rows = [("R1", Stat::new(0.4)), ("R2", Stat::from(Reason::ExtremeScore))];
//! let table = Table::of("raters", &rows).column("rater", |row| row.0).column("estimate", |row| row.1).finish();
//!
//! assert_eq!(table.cell(0, "estimate").and_then(Cell::number), Some(0.4));
//! assert!(table.cell(1, "reason").and_then(Cell::text).is_some());
//! ```

mod cell;
mod markup;
mod note;
mod observer;
mod reason;
mod stat;
mod table;

pub use cell::{Cell, CellSource, ColumnType};
pub use markup::{Mention, respell, spell_flags};
pub use note::{Note, Severity};
pub use observer::{Cancelled, Observer, Progress, Stage};
pub use reason::Reason;
pub use stat::{Finite, Level, LevelError, Limit, Stat};
pub use table::{Column, Table, TableBuilder, Tables};

/// Text from the user's file, such as a rater's name. Cloning shares it.
pub type Label = std::sync::Arc<str>;
