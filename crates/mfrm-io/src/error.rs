//! Why a file could not be read or written.

use crate::{FORMAT_VERSION, MAX_FILE_BYTES};
use mfrm_design::text::{list, list_up_to, quote};
use mfrm_design::{Culprits, DataError, Place};
use mfrm_table::{Cancelled, Label};
use serde::{Serialize, Serializer};
use std::path::{Path, PathBuf};
use std::{fmt, io};

/// A [`Problem`], and the file that has it.
#[derive(Debug, Serialize)]
pub struct FileError {
    path: Option<PathBuf>,
    #[serde(flatten)]
    problem: Box<Problem>,
}

/// What is wrong with a file. Each message names the place and the remedy.
#[derive(Debug, Serialize, thiserror::Error)]
#[serde(tag = "code", rename_all = "snake_case")]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message describes its variant and fields")]
pub enum Problem {
    #[error(transparent)]
    Io(
        #[from]
        #[serde(serialize_with = "io_fields")]
        io::Error,
    ),
    #[error("the job was cancelled")]
    Cancelled,

    #[error("the file holds more than {} GiB, which is the limit", MAX_FILE_BYTES >> 30)]
    TooLarge,
    #[error("there is nothing in it{}", other_sheets(sheets))]
    Empty { sheets: Vec<String> },
    #[error("this is neither text nor a workbook; save it as CSV or xlsx")]
    NotText,
    #[error("line {line} is not {encoding} like the text before it; save the file as CSV UTF-8")]
    Encoding { line: u32, encoding: &'static str },
    #[error("this cannot be read as a workbook ({detail}); save it again, with no password, as xlsx or CSV")]
    Workbook { detail: String },
    #[error("there is no sheet {}; choose {} with `sheet`", quote(name), quoted(sheets))]
    NoSheet { name: String, sheets: Vec<String> },
    #[error("`sheet` is for workbooks, and this is a text file")]
    SheetOfText,

    #[error(
        "there is no column {}{}. The header, at {place}, has {}{remedy}{}",
        quote(name), nearest.as_ref().map(|near| format!(" (did you mean {}?)", quote(near))).unwrap_or_default(),
        quoted(header), other_sheets(sheets)
    )]
    NoColumn {
        name: String,
        nearest: Option<Label>,
        header: Vec<Label>,
        place: Place,
        #[serde(skip)]
        remedy: String,
        sheets: Vec<String>,
    },
    #[error("more than one column is called {}; rename or delete the others", quote(name))]
    SameName { name: String },
    #[error(
        "{place} looks like data, but the header is below it at {header}; move the header to the top, \
         or delete what is above it"
    )]
    DataAboveHeader { place: Place, header: Place },
    #[error(
        "a quotation mark at line {line} is not closed, so it would swallow the lines after it; close or remove it"
    )]
    OpenQuote { line: u32 },
    #[error(
        "there are more values than the header has columns at {culprits}. Put quotation marks around any \
         value that holds {}, such as a name or a decimal, or give the extra column a header",
        quote(&delimiter.to_string())
    )]
    ExtraValues { delimiter: char, culprits: Culprits },
    #[error("{} is not a number at {culprits}", quote(column))]
    NotNumbers { column: String, culprits: Culprits },

    #[error("`wide = {name}` needs its columns, as in `wide = {name}=FIRST..LAST`, or else `markers`")]
    WideNeedsColumns { name: String },
    #[error("with `markers`, `wide` only names the facet of each marker's scores, as in `wide = criterion`")]
    WideWithMarkers,
    #[error("no column of scores follows the marker column {}", quote(marker))]
    MarkerWithoutScores { marker: Label },
    #[error(
        "the scores of {} ({}) do not match those of the first marker ({}); give every marker the same \
         columns, and delete others that stand between them",
        quote(marker),
        quoted(found),
        quoted(expected)
    )]
    MarkersDiffer { marker: Label, found: Vec<Label>, expected: Vec<Label> },

    #[error("the file already exists; choose another name, or replace it with `overwrite`")]
    Exists,
    #[error("the folder {} does not exist; create it first", folder.display())]
    NoFolder { folder: PathBuf },
    #[error("this is a folder, not a file")]
    IsFolder,
    #[error("this is not a file saved by mfrm; make one with `save`")]
    Foreign,
    #[error(
        "it was saved in format {version} by a newer mfrm, and this one reads format {FORMAT_VERSION}; update mfrm"
    )]
    Newer { version: u64 },
    #[error("the saved file is damaged or was edited ({detail}); save it again")]
    Damaged { detail: String },

    #[error(transparent)]
    #[serde(untagged)]
    Data(#[from] DataError),
}

impl From<Cancelled> for Problem {
    fn from(_: Cancelled) -> Self {
        Self::Cancelled
    }
}

impl FileError {
    /// The file, unless the bytes came from memory or a stream.
    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    /// What is wrong.
    pub fn problem(&self) -> &Problem {
        &self.problem
    }

    pub(crate) fn at(self, path: Option<&Path>) -> Self {
        Self { path: path.map(Into::into), ..self }
    }
}

impl<P: Into<Problem>> From<P> for FileError {
    fn from(problem: P) -> Self {
        Self { path: None, problem: Box::new(problem.into()) }
    }
}

impl fmt::Display for FileError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.path {
            Some(path) if path == Path::new("-") => write!(f, "standard input: {}", self.problem),
            Some(path) => write!(f, "{}: {}", path.display(), self.problem),
            None => self.problem.fmt(f),
        }
    }
}

impl std::error::Error for FileError {}

/// Runs `work`, and names `path` in its error.
pub(crate) fn about<T>(path: &Path, work: impl FnOnce() -> Result<T, FileError>) -> Result<T, FileError> {
    work().map_err(|error| error.at(Some(path)))
}

fn io_fields<S: Serializer>(error: &io::Error, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map([("kind", error.kind().to_string())])
}

fn quoted(names: &[impl AsRef<str>]) -> String {
    list_up_to(20, names.iter().map(|name| quote(name.as_ref())))
}

fn other_sheets(sheets: &[String]) -> String {
    if sheets.is_empty() {
        return String::new();
    }
    format!(
        ". The workbook also has {}; choose a sheet with `sheet`",
        list(sheets.iter().map(|name| quote(name)))
    )
}
