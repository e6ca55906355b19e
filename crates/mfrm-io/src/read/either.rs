//! A file that may be a saved result or a table.

use super::{Sheet, source};
use crate::error::about;
use crate::{FileError, Problem, load_from};
use serde::de::DeserializeOwned;
use std::path::Path;

/// What a file of anchors holds.
#[derive(Clone, Debug)]
pub enum SavedOrSheet<T> {
    /// What [`save`](crate::save) wrote.
    Saved(T),
    /// A table.
    Sheet(Sheet),
}

impl<T: DeserializeOwned> SavedOrSheet<T> {
    /// Reads the file once, so it may be a pipe. A table has at least one of the columns `any_of`.
    ///
    /// # Errors
    /// As [`load`](crate::load) for a saved file, and as [`Sheet::read`] for any other.
    pub fn read(path: impl AsRef<Path>, any_of: &[&str; 2]) -> Result<Self, FileError> {
        let path = path.as_ref();
        about(path, || {
            let bytes = source::read_table(path)?;
            match load_from(&bytes[..]) {
                Err(error) if matches!(error.problem(), Problem::Foreign) => {
                    let sheet = Sheet::parse(&bytes, &any_of[..1])
                        .or_else(|error| Sheet::parse(&bytes, &any_of[1..]).map_err(|_| error))?;
                    Ok(Self::Sheet(sheet.of_file(path)))
                }
                saved => saved.map(Self::Saved),
            }
        })
    }
}
