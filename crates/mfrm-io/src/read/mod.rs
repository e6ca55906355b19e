//! From a file to ratings: bytes, then records, then a header and rows, then a layout, then the builder.

mod either;
mod grid;
mod layout;
mod markers;
mod ratings;
mod sheet;
pub(crate) mod source;
mod text;
mod workbook;

pub use either::SavedOrSheet;
pub use ratings::{read, read_from, read_observed, read_roster};
pub use sheet::Sheet;

use crate::FileError;
use csv::StringRecord;
use std::ops::ControlFlow;

/// The lines or cells that are read between looks at the observer.
const STRIDE: u32 = 1 << 13;

/// Takes a record and its line, and says whether to go on.
trait Visit: FnMut(u32, &StringRecord) -> Result<ControlFlow<()>, FileError> {}

impl<F: FnMut(u32, &StringRecord) -> Result<ControlFlow<()>, FileError>> Visit for F {}
