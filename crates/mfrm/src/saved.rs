//! Saving and loading fits and results.

use crate::{Analysis, Existing, Result, Saved};
use std::path::Path;

/// Saves a fit or a result as JSON, atomically.
///
/// # Errors
/// The file exists and may not be replaced, or cannot be written.
pub fn save(path: impl AsRef<Path>, saved: &Saved, existing: Existing) -> Result<()> {
    Ok(mfrm_io::save(path, saved, existing)?)
}

/// Loads what [`save`] wrote.
///
/// # Errors
/// The file cannot be read, is not ours, has a newer format, or is damaged or edited.
pub fn load(path: impl AsRef<Path>) -> Result<Saved> {
    Ok(mfrm_io::load(path)?)
}

/// Loads a saved fit.
///
/// # Errors
/// As [`load`], or the file holds another kind of result.
pub fn load_fit(path: impl AsRef<Path>) -> Result<Analysis> {
    Ok(load(path)?.try_into()?)
}
