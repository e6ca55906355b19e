//! Readers for rating files, writers for tables, and saved files.
//!
//! [`read`] takes ratings from a CSV or TSV file, standard input or a workbook, in long or wide form, and
//! validates them as [`mfrm_design`] does. [`Sheet`] reads any other small table in the same way.
//! [`write_csv`] and its neighbours print results, and [`save`] and [`load`] keep them.
//!
//! ```
//! use mfrm_design::Columns;
//!
//! let file = "Spring marks\n\nPerson;Rater;Content;Style\nAna;R1;2,5;3\nBen;R1;2;2,5\n";
//! let ratings = mfrm_io::read_from(file.as_bytes(), &Columns::default().wide("criterion", &["content..style"]))?;
//!
//! let mut long = Vec::new();
//! mfrm_io::write_ratings(&mut long, &ratings)?;
//! assert!(long.starts_with(b"person,rater,criterion,score\nAna,R1,Content,2.5\nAna,R1,Style,3\n"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod atomic;
mod error;
mod folder;
mod formula;
mod read;
mod saved;
mod write;

pub use atomic::{Existing, check_destination, write_file};
pub use error::{FileError, Problem};
pub use folder::{Folder, FolderError};
pub use read::{SavedOrSheet, Sheet, read, read_from, read_observed, read_roster};
pub use saved::{load, load_from, save, save_to};
pub use write::{
    Decimals, Length, Watched, write_csv, write_json, write_json_with_error, write_ratings, write_terminal,
    write_workbook, write_workbook_observed,
};

/// The version of the saved format that this crate writes. It reads every earlier one too.
pub const FORMAT_VERSION: u64 = 2;

/// The size of the largest file that is read, whether it holds ratings or a saved result: 4 GiB.
pub const MAX_FILE_BYTES: u64 = 1 << 32;
