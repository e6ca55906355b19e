//! Saving and loading fits and results.

use crate::{Analysis, Existing, Observer, Result, Saved};
use std::io::{Read, Write};
use std::path::Path;

/// Saves a fit or a result as JSON, atomically.
///
/// # Errors
/// The file exists and may not be replaced, or cannot be written.
pub fn save(path: impl AsRef<Path>, saved: &Saved, existing: Existing) -> Result<()> {
    save_observed(path, saved, existing, &Observer::default())
}

/// As [`save`], telling `observer` of the stage `save`.
///
/// # Errors
/// As [`save`], or the observer cancels. Any earlier file is then as it was.
pub fn save_observed(
    path: impl AsRef<Path>,
    saved: &Saved,
    existing: Existing,
    observer: &Observer,
) -> Result<()> {
    Ok(mfrm_io::save(path, saved, existing, observer)?)
}

/// Loads what [`save`] wrote.
///
/// # Errors
/// The file cannot be read, is not ours, has a newer format, or is damaged or edited.
pub fn load(path: impl AsRef<Path>) -> Result<Saved> {
    load_observed(path, &Observer::default())
}

/// As [`load`], telling `observer` of the stage `load`, which counts bytes.
///
/// # Errors
/// As [`load`], or the observer cancels.
pub fn load_observed(path: impl AsRef<Path>, observer: &Observer) -> Result<Saved> {
    Ok(mfrm_io::load(path, observer)?)
}

/// As [`save`], to any writer.
///
/// ```
/// let fit = mfrm::Model::pairwise().fit(&mfrm::example())?;
/// let mut bytes = Vec::new();
/// mfrm::save_to(&mut bytes, &mfrm::Analysis::new(fit.clone(), mfrm::Level::default()).into())?;
/// assert_eq!(mfrm::load_from(&bytes[..])?.fit_id(), fit.id());
/// # Ok::<(), mfrm::Error>(())
/// ```
///
/// # Errors
/// Writing fails.
pub fn save_to(out: impl Write, saved: &Saved) -> Result<()> {
    Ok(mfrm_io::save_to(out, saved).map_err(mfrm_io::FileError::from)?)
}

/// As [`load`], from any reader.
///
/// # Errors
/// As [`load`].
pub fn load_from(input: impl Read) -> Result<Saved> {
    Ok(mfrm_io::load_from(input)?)
}

/// Loads a saved fit.
///
/// # Errors
/// As [`load`], or the file holds another kind of result.
pub fn load_fit(path: impl AsRef<Path>) -> Result<Analysis> {
    Ok(load(path)?.try_into()?)
}
