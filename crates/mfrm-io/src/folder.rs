//! Puts a set of files in a folder, all or none, and harms no file that is not ours.
//!
//! The files are written to a hidden folder inside it and then moved into place. A file is ours if the
//! earlier manifest lists it. Paths from a manifest are only ever compared with what is found, never followed.

use crate::{Existing, Sheet, write_csv};
use mfrm_table::Table;
use serde::Serialize;
use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs::{self, File, TryLockError};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

const MANIFEST: &str = "manifest.csv";
/// Together these tell our manifest from another program's.
const MANIFEST_COLUMNS: [&str; 4] = ["file", "bytes", "holds", "written_by"];
const UNPOISONED: &str = "nothing that holds the lock panics";
const STAGING: &str = ".mfrm-unfinished";

/// A folder that is being written. Dropped unfinished, it leaves things as they were.
#[derive(Debug)]
pub struct Folder {
    root: PathBuf,
    existing: Existing,
    was_there: bool,
    /// The name, size and description of each file so far.
    written: Mutex<Vec<(String, u64, &'static str)>>,
    /// Held so that another run cannot take our unfinished files for litter.
    _lock: File,
}

/// Why a folder cannot be written.
#[derive(Debug, Serialize, thiserror::Error)]
#[serde(tag = "code", rename_all = "snake_case")]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its variant and fields mean")]
pub enum FolderError {
    #[error("{} already exists; choose another folder, or replace the report in it with `overwrite`", folder.display())]
    FolderExists { folder: PathBuf },
    #[error("{} is a file, not a folder; choose another name", path.display())]
    NotAFolder { path: PathBuf },
    #[error("{} is no part of an earlier report, so it is not replaced; move it, or choose another folder", path.display())]
    NotOurs { path: PathBuf },
    #[error("another report is being written to {}; wait for it, or choose another folder", folder.display())]
    Busy { folder: PathBuf },
    #[error("{}: {error}", path.display())]
    Io {
        path: PathBuf,
        #[serde(skip)]
        error: io::Error,
    },
}

impl Folder {
    /// Checks that a folder may be written to, so that long work need not be done in vain.
    ///
    /// # Errors
    /// The path is a file, or the folder holds something and may not be written to.
    pub fn check(root: &Path, existing: Existing) -> Result<(), FolderError> {
        if root.exists() && !root.is_dir() {
            Err(FolderError::NotAFolder { path: root.into() })
        } else if existing == Existing::Refuse && root.exists() && !entries(root)?.is_empty() {
            Err(FolderError::FolderExists { folder: root.into() })
        } else {
            Ok(())
        }
    }

    /// Starts writing.
    ///
    /// # Errors
    /// As [`check`](Self::check), or another run is writing there.
    pub fn begin(root: &Path, existing: Existing) -> Result<Self, FolderError> {
        Self::check(root, existing)?;
        let (was_there, staging) = (root.exists(), root.join(STAGING));
        fs::create_dir_all(&staging).map_err(at(root))?;
        let lock = File::create(staging.join("lock")).map_err(at(root))?;
        // Some network file systems have no locks, and there we go on without.
        if let Err(TryLockError::WouldBlock) = lock.try_lock() {
            return Err(FolderError::Busy { folder: root.into() });
        }
        let folder = Self { root: root.into(), existing, was_there, written: Mutex::default(), _lock: lock };
        for part in [folder.staged("new"), folder.staged("old")] {
            fs::remove_dir_all(&part).ok();
            fs::create_dir(&part).map_err(at(root))?;
        }
        Ok(folder)
    }

    /// Writes one file, from any thread. `holds` describes it in the manifest.
    ///
    /// # Errors
    /// Writing fails.
    pub fn write(
        &self,
        name: &str,
        holds: &'static str,
        content: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<(), FolderError> {
        let path = self.staged("new").join(name);
        let write = || {
            let file = File::create(&path).or_else(|_| {
                path.parent().map_or(Ok(()), fs::create_dir_all)?;
                File::create(&path)
            })?;
            let mut out = BufWriter::with_capacity(1 << 16, &file);
            content(&mut out)?;
            out.flush()?;
            Ok(file.metadata()?.len())
        };
        let bytes = write().map_err(at(&self.root.join(name)))?;
        self.written.lock().expect(UNPOISONED).push((name.into(), bytes, holds));
        Ok(())
    }

    /// Adds the manifest, and moves the files into place. If they replace others, those named in `precious`
    /// reach the disk first.
    ///
    /// # Errors
    /// A file that is not ours is in the way, or moving fails. The folder is then as it was.
    pub fn finish(mut self, precious: &[String]) -> Result<(), FolderError> {
        let mut files = std::mem::take(self.written.get_mut().expect(UNPOISONED));
        files.sort();
        let [file, bytes, holds, written_by] = MANIFEST_COLUMNS;
        let manifest = Table::of("manifest", &files)
            .column(file, |row| &row.0)
            .column(bytes, |row| row.1)
            .column(holds, |row| row.2)
            .column(written_by, |_| concat!("mfrm ", env!("CARGO_PKG_VERSION")));
        self.write(MANIFEST, "", |out| write_csv(out, &manifest.finish()))?;
        Self::check(&self.root, self.existing)?;
        let ours = self.listed();
        if !ours.is_empty() {
            let sync =
                |name: &String| File::options().append(true).open(self.staged("new").join(name))?.sync_all();
            precious.iter().try_for_each(sync).map_err(at(&self.root))?;
        }
        let mut moves = Vec::new();
        let has_others = self.plan(Path::new(""), &ours, &mut moves)?;
        if !has_others && !ours.is_empty() && self.exchange().is_ok() {
            return Ok(());
        }
        for (done, (from, to)) in moves.iter().enumerate() {
            if let Err(error) = fs::rename(from, to) {
                moves[..done].iter().rev().for_each(|(from, to)| drop(fs::rename(to, from)));
                return Err(at(&self.root)(error));
            }
        }
        Ok(())
    }

    fn staged(&self, part: &str) -> PathBuf {
        self.root.join(STAGING).join(part)
    }

    /// The files of the earlier report.
    fn listed(&self) -> BTreeSet<PathBuf> {
        let Ok(manifest) = Sheet::read(self.root.join(MANIFEST), &MANIFEST_COLUMNS) else {
            return BTreeSet::new();
        };
        let files = manifest.column("file").into_iter().flatten().map(|file| PathBuf::from(&**file));
        files.chain([MANIFEST.into()]).collect()
    }

    /// Adds the moves that renew one folder. Returns whether it holds anything that is not ours.
    fn plan(
        &self,
        inside: &Path,
        ours: &BTreeSet<PathBuf>,
        moves: &mut Vec<(PathBuf, PathBuf)>,
    ) -> Result<bool, FolderError> {
        let new = self.staged("new");
        let mut names = entries(&self.root.join(inside))?;
        names.extend(entries(&new.join(inside)).unwrap_or_default());
        let mut has_others = false;
        for name in names {
            let name = inside.join(name);
            let (place, fresh) = (self.root.join(&name), new.join(&name));
            match place.symlink_metadata() {
                Err(_) => {}
                Ok(_) if self.is_ours(&name, ours) => {
                    moves.push((place.clone(), self.staged("old").join(moves.len().to_string())));
                }
                Ok(found) => {
                    has_others = true;
                    let holds_ours = fresh.is_dir() || ours.iter().any(|file| file.starts_with(&name));
                    if found.is_dir() && holds_ours && !fresh.is_file() {
                        self.plan(&name, ours, moves)?;
                    } else if fresh.exists() {
                        return Err(FolderError::NotOurs { path: place });
                    }
                    continue;
                }
            }
            moves.extend(fresh.exists().then_some((fresh, place)));
        }
        Ok(has_others)
    }

    /// Whether this is a file of ours, or a folder of nothing else.
    fn is_ours(&self, name: &Path, ours: &BTreeSet<PathBuf>) -> bool {
        let path = self.root.join(name);
        if !path.symlink_metadata().is_ok_and(|found| found.is_dir()) {
            return ours.contains(name);
        }
        entries(&path).is_ok_and(|held| {
            !held.is_empty() && held.iter().all(|entry| self.is_ours(&name.join(entry), ours))
        })
    }

    /// Swaps the whole folder for the new one in a single step, which no interruption can divide.
    #[cfg(any(target_os = "linux", target_os = "macos"))]
    fn exchange(&self) -> io::Result<()> {
        use rustix::fs::{CWD, RenameFlags, renameat_with};
        use std::os::unix::fs::MetadataExt;
        let (root, new) = (self.root.canonicalize()?, self.staged("new"));
        let (earlier, fresh) = (root.metadata()?, new.metadata()?);
        // The user's shell would be left in a deleted folder, or the folder would change hands.
        if std::env::current_dir()?.starts_with(&root)
            || (earlier.uid(), earlier.gid()) != (fresh.uid(), fresh.gid())
        {
            return Err(io::ErrorKind::Unsupported.into());
        }
        let beside = root.with_file_name(format!("{STAGING}-{}", fresh.ino()));
        fs::set_permissions(&new, earlier.permissions())?;
        fs::rename(&new, &beside)?;
        if let Err(error) = renameat_with(CWD, &beside, CWD, &root, RenameFlags::EXCHANGE) {
            return fs::rename(&beside, &new).and(Err(error.into()));
        }
        // Deleting takes a while. Inside the folder, what an interruption leaves is cleared by the next run.
        fs::rename(&beside, root.join(STAGING)).or_else(|_| fs::remove_dir_all(&beside)).ok();
        Ok(())
    }

    #[cfg(not(any(target_os = "linux", target_os = "macos")))]
    fn exchange(&self) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }
}

impl Drop for Folder {
    fn drop(&mut self) {
        fs::remove_dir_all(self.root.join(STAGING)).ok();
        if !self.was_there {
            // This fails, as it should, once the report is in it.
            fs::remove_dir(&self.root).ok();
        }
    }
}

/// What a folder holds, but for our unfinished work.
fn entries(folder: &Path) -> Result<BTreeSet<OsString>, FolderError> {
    let names =
        fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.file_name())).collect());
    let mut names: BTreeSet<OsString> = names.map_err(at(folder))?;
    names.retain(|name| name != STAGING);
    Ok(names)
}

fn at(path: &Path) -> impl FnOnce(io::Error) -> FolderError {
    move |error| FolderError::Io { path: path.into(), error }
}
