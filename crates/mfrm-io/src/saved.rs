//! The envelope of saved files: `{"format":"mfrm","version":2,"content":...,"checksum":N}`.
//!
//! The checksum is a CRC-32 of all that precedes it, white space aside. It catches damage and edits, so that
//! numbers which no longer belong together are never used, and it lets a file be indented.

use crate::error::about;
use crate::read::source;
use crate::{Existing, FORMAT_VERSION, FileError, Problem, write_file};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use std::io::{self, BufWriter, Read, Write};
use std::path::Path;

const OPENING: &str = r#"{"format":"mfrm","version":"#;
const CHECKSUM_KEY: &[u8] = br#""checksum""#;
/// The opening and the version lie within this many bytes.
const HEAD_BYTES: u64 = 256;

#[derive(Deserialize)]
struct Envelope<T> {
    content: T,
}

/// Saves `content` as a JSON file, atomically.
///
/// JSON has no NaN or infinity, so `content` must hold such values as a `Stat` or a `Limit`.
///
/// # Errors
/// As [`write_file`].
pub fn save(path: impl AsRef<Path>, content: &impl Serialize, existing: Existing) -> Result<(), FileError> {
    write_file(path, existing, |out| save_to(out, content))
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

/// Loads what [`save`] wrote. The path `-` is standard input.
///
/// # Errors
/// The file cannot be read, is too large, is not ours, has a newer format, or is damaged or edited.
pub fn load<T: DeserializeOwned>(path: impl AsRef<Path>) -> Result<T, FileError> {
    about(path.as_ref(), || load_from(source::open(path.as_ref())?))
}

/// As [`load`], from a stream or from bytes in memory.
///
/// # Errors
/// As [`load`].
pub fn load_from<T: DeserializeOwned>(mut input: impl Read) -> Result<T, FileError> {
    let mut head = Vec::new();
    input.by_ref().take(HEAD_BYTES).read_to_end(&mut head)?;
    check_version(&head)?;
    let bytes = source::read_rest(input, head)?;
    let bytes = without_mark(&bytes);
    check_sum(bytes)?;
    let envelope: Envelope<T> = serde_json::from_slice(bytes).map_err(damaged)?;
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
