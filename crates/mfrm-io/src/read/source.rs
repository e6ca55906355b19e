//! From a path to bytes, within the limits.

use crate::{FileError, MAX_FILE_BYTES, Problem};
use mfrm_design::{DataError, limits};
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

/// The shortest line that holds a rating: `a,b,1` and its ending.
const SHORTEST_LINE: u64 = 6;
/// Room for titles and a header.
const SPARE_LINES: usize = 1000;

/// Opens a file, or standard input for `-`.
pub(crate) fn open(path: &Path) -> Result<Box<dyn Read>, FileError> {
    if path == Path::new("-") {
        return Ok(Box::new(io::stdin()));
    }
    if path.is_dir() {
        return Err(Problem::IsFolder.into());
    }
    let file = File::open(path)?;
    if file.metadata()?.len() > MAX_FILE_BYTES {
        return Err(Problem::TooLarge.into());
    }
    Ok(Box::new(file))
}

/// Appends all of `input` to `bytes`.
pub(crate) fn read_rest(input: impl Read, mut bytes: Vec<u8>) -> Result<Vec<u8>, FileError> {
    input.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > MAX_FILE_BYTES { Err(Problem::TooLarge.into()) } else { Ok(bytes) }
}

/// The bytes of a table. A file with too many lines is refused before it is held in memory.
pub(crate) fn read_table(path: &Path) -> Result<Vec<u8>, FileError> {
    let input = open(path)?;
    let size = path.metadata().map_or(0, |metadata| metadata.len());
    if size > SHORTEST_LINE * limits::RATINGS as u64 {
        check_lines(open(path)?)?;
    }
    read_rest(input, Vec::with_capacity(size as usize))
}

fn check_lines(input: impl Read) -> Result<(), FileError> {
    let mut input = BufReader::with_capacity(1 << 18, input);
    let mut lines = 0;
    while lines <= limits::RATINGS + SPARE_LINES {
        let block = input.fill_buf()?;
        if block.is_empty() {
            return Ok(());
        }
        lines += memchr::memchr_iter(b'\n', block).count();
        let length = block.len();
        input.consume(length);
    }
    Err(DataError::TooManyRatings.into())
}
