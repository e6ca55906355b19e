//! The envelope of saved files: `{"format":"mfrm","version":2,"content":...,"checksum":N}`.
//!
//! The checksum is a CRC-32 of all that precedes it, white space aside. It catches damage and edits, so that
//! numbers which no longer belong together are never used, and it lets a file be indented.

use crate::error::about;
use crate::read::source;
use crate::{Existing, FORMAT_VERSION, FileError, Problem, Watched, write_file};
use mfrm_table::{Observer, Stage};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use std::io::{self, BufWriter, Read, Write};
use std::path::Path;

const OPENING: &str = r#"{"format":"mfrm","version":"#;
const CHECKSUM_KEY: &[u8] = br#""checksum""#;
/// The opening and the version lie within this many bytes.
const HEAD_BYTES: u64 = 256;
/// The bytes that are read between looks at the observer.
const BLOCK_BYTES: u64 = 1 << 22;

#[derive(Deserialize)]
struct Envelope<T> {
    content: T,
}

/// Saves `content` as a JSON file, atomically, telling `observer` of the stage `save`.
///
/// JSON has no NaN or infinity, so `content` must hold such values as a `Stat` or a `Limit`.
///
/// # Errors
/// As [`write_file`], or the observer cancels. Any earlier file is then as it was.
pub fn save(
    path: impl AsRef<Path>,
    content: &impl Serialize,
    existing: Existing,
    observer: &Observer,
) -> Result<(), FileError> {
    let stage = observer.stage("save", None);
    let outcome = write_file(path, existing, |out| save_to(Watched(out, &stage), content));
    outcome.map_err(|error| observer.check().map_or_else(FileError::from, |()| error))
}

/// Writes what [`save`] would put in a file.
///
/// # Errors
/// Writing fails.
pub fn save_to(mut out: impl Write, content: &impl Serialize) -> io::Result<()> {
    let mut summed =
        BufWriter::with_capacity(1 << 16, Summing { out: &mut out, sum: crc32fast::Hasher::new() });
    write!(summed, r#"{OPENING}{FORMAT_VERSION},"content":"#)?;
    serde_json::to_writer(&mut summed, content)?;
    summed.write_all(b",")?;
    let checksum = summed.into_inner()?.sum.finalize();
    out.write_all(CHECKSUM_KEY)?;
    writeln!(out, ":{checksum}}}")
}

/// Loads what [`save`] wrote, telling `observer` of the stage `load`. The path `-` is standard input.
///
/// # Errors
/// The file cannot be read, is too large, is not ours, has a newer format, or is damaged or edited;
/// or the observer cancels.
pub fn load<T: DeserializeOwned>(path: impl AsRef<Path>, observer: &Observer) -> Result<T, FileError> {
    let path = path.as_ref();
    let size = path.metadata().ok().filter(|found| found.is_file()).map(|found| found.len());
    about(path, || parse(&read_whole(&mut source::open(path)?, &observer.stage("load", size))?))
}

/// As [`load`], from a stream or from bytes in memory.
///
/// # Errors
/// As [`load`].
pub fn load_from<T: DeserializeOwned>(mut input: impl Read) -> Result<T, FileError> {
    parse(&read_whole(&mut input, &Observer::default().stage("load", None))?)
}

/// The bytes of a file that is ours, and matches its checksum.
fn read_whole(input: &mut dyn Read, stage: &Stage) -> Result<Vec<u8>, FileError> {
    let mut bytes = Vec::new();
    let mut added = input.take(HEAD_BYTES).read_to_end(&mut bytes)?;
    check_version(&bytes)?;
    while added > 0 {
        stage.advance(added as u64)?;
        let before = bytes.len();
        bytes = source::read_rest(input.take(BLOCK_BYTES), bytes)?;
        added = bytes.len() - before;
    }
    check_sum(without_mark(&bytes))?;
    stage.advance(0)?;
    Ok(bytes)
}

fn parse<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, FileError> {
    let envelope: Envelope<T> = serde_json::from_slice(without_mark(bytes)).map_err(damaged)?;
    Ok(envelope.content)
}

fn check_version(head: &[u8]) -> Result<(), FileError> {
    let head: String = String::from_utf8_lossy(without_mark(head)).split_whitespace().collect();
    let rest = head.strip_prefix(OPENING).ok_or(Problem::Foreign)?;
    match rest.split(',').next().and_then(|version| version.parse().ok()) {
        Some(1..=FORMAT_VERSION) => Ok(()),
        Some(version) if version > FORMAT_VERSION => Err(Problem::Newer { version }.into()),
        _ => Err(damaged("it has no format version")),
    }
}

fn check_sum(bytes: &[u8]) -> Result<(), FileError> {
    let cut_short = || damaged("its end is missing");
    let key =
        bytes.windows(CHECKSUM_KEY.len()).rposition(|window| window == CHECKSUM_KEY).ok_or_else(cut_short)?;
    let stated = String::from_utf8_lossy(&bytes[key + CHECKSUM_KEY.len()..]);
    let stated: u32 = stated.trim_matches(|c: char| !c.is_ascii_digit()).parse().map_err(|_| cut_short())?;
    let mut sum = crc32fast::Hasher::new();
    add_visible(&mut sum, &bytes[..key]);
    if sum.finalize() == stated { Ok(()) } else { Err(damaged("it does not match its checksum")) }
}

fn without_mark(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes)
}

fn damaged(detail: impl ToString) -> FileError {
    Problem::Damaged { detail: detail.to_string() }.into()
}

fn add_visible(sum: &mut crc32fast::Hasher, bytes: &[u8]) {
    bytes.split(|&byte| byte <= b' ').for_each(|run| sum.update(run));
}

struct Summing<W> {
    out: W,
    sum: crc32fast::Hasher,
}

impl<W: Write> Write for Summing<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.out.write_all(bytes)?;
        add_visible(&mut self.sum, bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}
