//! Delimited text: its encoding, its records, and the line on which each begins.

use super::Visit;
use crate::{FileError, Problem};
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use csv::StringRecord;
use encoding_rs::Encoding;
use memchr::{memchr, memchr2};
use std::borrow::Cow;
use std::ops::ControlFlow;

/// The detector is slow, so it sees this much, from just before the first byte that is not ASCII.
const SAMPLE_BYTES: usize = 1 << 16;
const CONTEXT_BYTES: usize = 16;
const LONG_TEXT: usize = 1 << 20;
const BATCH_BYTES: usize = 1 << 15;

pub(super) fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, FileError> {
    let start = Encoding::ascii_valid_up_to(bytes).saturating_sub(CONTEXT_BYTES);
    let end = bytes.len().min(start + SAMPLE_BYTES);
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&bytes[start..end], end == bytes.len());
    let (text, encoding, malformed) = detector.guess(None, Utf8Detection::Allow).decode(bytes);
    if memchr(0, text.as_bytes()).is_some() {
        return Err(Problem::NotText.into());
    }
    if malformed {
        let good = text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0);
        let line = 1 + line_breaks(&text.as_bytes()[..good]);
        return Err(Problem::Encoding { line, encoding: encoding.name() }.into());
    }
    Ok(text)
}

/// Visits each record with the line on which it begins, until `visit` breaks.
pub(super) fn records(text: &str, delimiter: u8, mut visit: impl Visit) -> Result<(), FileError> {
    let mut parser = Parser::new(text, delimiter);
    let (mut batch, mut next) = (Batch::default(), Batch::default());
    parser.fill(&mut batch);
    while batch.filled > 0 || batch.fault.is_some() {
        let mut visit_batch = || {
            for (line, record) in &batch.records[..batch.filled] {
                if visit(*line, record)?.is_break() {
                    return Ok(ControlFlow::Break(()));
                }
            }
            batch.fault.take().map_or(Ok(ControlFlow::Continue(())), Err)
        };
        // In a long file, another thread parses the next batch meanwhile.
        let flow = if text.len() > LONG_TEXT && rayon::current_num_threads() > 1 {
            rayon::in_place_scope(|scope| {
                scope.spawn(|_| parser.fill(&mut next));
                visit_batch()
            })
        } else {
            parser.fill(&mut next);
            visit_batch()
        };
        if flow?.is_break() {
            break;
        }
        std::mem::swap(&mut batch, &mut next);
    }
    Ok(())
}

/// Records with their lines, and the fault that follows them, if any. Its memory is reused.
#[derive(Default)]
struct Batch {
    records: Vec<(u32, StringRecord)>,
    filled: usize,
    fault: Option<FileError>,
}

struct Parser<'a> {
    text: &'a str,
    reader: csv::Reader<&'a [u8]>,
    has_quotes: bool,
    /// The line at the byte `counted`. The csv crate's own lags behind after blank lines and carriage returns.
    line: u32,
    counted: usize,
}

impl<'a> Parser<'a> {
    fn new(text: &'a str, delimiter: u8) -> Self {
        let bytes = text.as_bytes();
        let reader = csv::ReaderBuilder::new()
            .has_headers(false)
            .flexible(true)
            .delimiter(delimiter)
            .from_reader(bytes);
        Self { text, reader, has_quotes: memchr(b'"', bytes).is_some(), line: 1, counted: 0 }
    }

    /// Batches start small, since the search for the header stops early.
    fn fill(&mut self, batch: &mut Batch) {
        let end = self.counted + self.counted.clamp(BATCH_BYTES / 64, BATCH_BYTES);
        batch.filled = 0;
        while self.counted < end {
            if batch.filled == batch.records.len() {
                batch.records.push(Default::default());
            }
            let (line, record) = &mut batch.records[batch.filled];
            match self.next(record) {
                Ok(Some(found)) => *line = found,
                Ok(None) => return,
                Err(fault) => return batch.fault = Some(fault),
            }
            batch.filled += 1;
        }
    }

    /// Reads a record, and gives the line on which it begins.
    #[inline]
    fn next(&mut self, record: &mut StringRecord) -> Result<Option<u32>, FileError> {
        if !self.reader.read_record(record).map_err(std::io::Error::from)? {
            return Ok(None);
        }
        let span = &self.text.as_bytes()[self.counted..self.reader.position().byte() as usize];
        let start = span.iter().take_while(|byte| is_break(byte)).count();
        let end = span.len() - span[start..].iter().rev().take_while(|byte| is_break(byte)).count();
        let line = self.line.saturating_add(line_breaks(&span[..start]));
        let written = &self.text[self.counted + start..self.counted + end];
        let is_spread = self.has_quotes && memchr2(b'\n', b'\r', record.as_slice().as_bytes()).is_some();
        if is_spread && !quotes_are_closed(written, record) {
            return Err(Problem::OpenQuote { line }.into());
        }
        self.line = line.saturating_add(if is_spread { line_breaks(written.as_bytes()) } else { 0 });
        self.counted += end;
        Ok(Some(line))
    }
}

fn is_break(byte: &u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}

/// Counts LF, CRLF and CR alike.
#[inline]
fn line_breaks(bytes: &[u8]) -> u32 {
    if let b"\n" | b"\r\n" = bytes {
        return 1;
    }
    let ends_line =
        |&at: &usize| bytes[at] == b'\n' || (bytes[at] == b'\r' && bytes.get(at + 1) != Some(&b'\n'));
    (0..bytes.len()).filter(ends_line).count() as u32
}

/// Whether each field that holds a line break was written in a proper pair of quotation marks.
fn quotes_are_closed(written: &str, record: &StringRecord) -> bool {
    let mut spread = record.iter().filter(|field| field.contains(['\n', '\r']));
    let mut rest = written;
    spread.all(|field| {
        rest.split_once(&format!("\"{}\"", field.replace('"', "\"\"")))
            .map(|(_, after)| rest = after)
            .is_some()
    })
}
