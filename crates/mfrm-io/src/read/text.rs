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
    let bytes = text.as_bytes();
    let mut reader =
        csv::ReaderBuilder::new().has_headers(false).flexible(true).delimiter(delimiter).from_reader(bytes);
    let (mut record, has_quotes) = (StringRecord::new(), memchr(b'"', bytes).is_some());
    // The csv crate's own line numbers lag behind after blank lines and carriage returns.
    let (mut line, mut counted) = (1u32, 0);
    while reader.read_record(&mut record).map_err(std::io::Error::from)? {
        let span = &bytes[counted..reader.position().byte() as usize];
        let start = span.iter().take_while(|byte| is_break(byte)).count();
        let end = span.len() - span[start..].iter().rev().take_while(|byte| is_break(byte)).count();
        line = line.saturating_add(line_breaks(&span[..start]));
        let written = &text[counted + start..counted + end];
        let is_spread = has_quotes && memchr2(b'\n', b'\r', record.as_slice().as_bytes()).is_some();
        if is_spread && !quotes_are_closed(written, &record) {
            return Err(Problem::OpenQuote { line }.into());
        }
        if let ControlFlow::Break(()) = visit(line, &record)? {
            break;
        }
        if is_spread {
            line = line.saturating_add(line_breaks(written.as_bytes()));
        }
        counted += end;
    }
    Ok(())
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
