//! Writes a file whole or not at all.

use crate::error::about;
use crate::{FileError, Problem};
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;

/// What to do when a file to be written already exists.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Existing {
    /// Leave it alone, and fail.
    #[default]
    Refuse,
    /// Replace it.
    Overwrite,
}

/// Checks that [`write_file`] may write here, so that long work need not be done in vain.
///
/// # Errors
/// The path is a folder, its folder is missing, or the file exists and may not be replaced.
pub fn check_destination(path: impl AsRef<Path>, existing: Existing) -> Result<(), FileError> {
    let path = path.as_ref();
    let problem = if path.is_dir() {
        Problem::IsFolder
    } else if existing == Existing::Refuse && path.is_file() {
        Problem::Exists
    } else if !folder(path).is_dir() {
        Problem::NoFolder { folder: folder(path).into() }
    } else {
        return Ok(());
    };
    Err(FileError::from(problem).at(Some(path)))
}

/// Writes a file through a temporary one beside it, so that a failure leaves any earlier file as it was.
///
/// # Errors
/// As [`check_destination`], or `content` or the file system fails.
pub fn write_file(
    path: impl AsRef<Path>,
    existing: Existing,
    content: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), FileError> {
    let path = path.as_ref();
    check_destination(path, existing)?;
    let fill = |file: &File| {
        let mut out = BufWriter::with_capacity(1 << 16, file);
        content(&mut out).and_then(|()| out.flush())
    };
    about(path, || {
        let earlier = fs::metadata(path).ok();
        if earlier.as_ref().is_some_and(|earlier| !earlier.is_file()) {
            // A pipe or a device is written to, never replaced.
            return Ok(fill(&File::options().write(true).open(path)?)?);
        }
        let target = fs::canonicalize(path).unwrap_or_else(|_| path.into());
        // Unlike tempfile's own, a file opened this way gets the user's usual permissions.
        let temporary = tempfile::Builder::new()
            .prefix(".mfrm")
            .make_in(folder(&target), |path| File::create_new(path))?;
        if let Some(earlier) = earlier {
            temporary.as_file().set_permissions(earlier.permissions())?;
        }
        fill(temporary.as_file())?;
        temporary.as_file().sync_all()?;
        let kept = match existing {
            Existing::Refuse => temporary.persist_noclobber(&target),
            Existing::Overwrite => temporary.persist(&target),
        };
        match kept {
            Ok(_) => Ok(()),
            Err(failure) if failure.error.kind() == io::ErrorKind::AlreadyExists => {
                Err(Problem::Exists.into())
            }
            Err(failure) => Err(failure.error.into()),
        }
    })
}

fn folder(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
