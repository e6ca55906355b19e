//! Text or a workbook as a header and the rows below it.
//!
//! The header is the row that holds the most of the names asked for. That settles the delimiter too, and skips
//! any titles.

use super::workbook::{self, Cells};
use super::{STRIDE, Visit, text};
use crate::formula::unguard;
use crate::{FileError, Problem};
use csv::StringRecord;
use mfrm_design::text::{counted, fold, parse_number, trim};
use mfrm_design::{Culprits, Origin};
use mfrm_table::{Label, Note, Observer, note};
use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::ControlFlow::{Break, Continue};

const DELIMITERS: [u8; 4] = *b",;\t|";
/// How many filled rows are searched for the header.
const HEADER_ROWS: usize = 100;
/// How alike a header must be to a missing name to be suggested, by Jaro-Winkler similarity.
const NEAR: f64 = 0.8;

pub(super) struct Grid<'a> {
    content: Content<'a>,
    header: Header,
    observer: Observer,
}

enum Content<'a> {
    Text(Cow<'a, str>),
    Cells(Cells),
}

#[derive(Default)]
struct Header {
    delimiter: u8,
    line: u32,
    names: Vec<Label>,
    /// The positions of the columns of each folded name.
    positions: HashMap<String, Vec<usize>>,
    /// The first position of each name that was asked for and found.
    found: Vec<usize>,
}

/// The value in a column, without padding or a formula guard. A short row is empty from its end on.
#[inline(always)]
pub(super) fn field(record: &StringRecord, column: usize) -> &str {
    let written = record.get(column).unwrap_or_default();
    let is_plain = |byte: Option<&u8>| byte.is_some_and(|byte| (b'('..=b'~').contains(byte));
    if is_plain(written.as_bytes().first()) && is_plain(written.as_bytes().last()) {
        written
    } else {
        clean(written)
    }
}

#[inline(never)]
fn clean(written: &str) -> &str {
    let mut text = trim(written);
    if text.len() < written.len() {
        // The csv crate keeps quotation marks that come after padding.
        text = text.strip_prefix('"').and_then(|text| text.strip_suffix('"')).map_or(text, trim);
    }
    unguard(text)
}

#[inline]
fn is_blank(record: &StringRecord) -> bool {
    trim(record.as_slice()).is_empty()
}

impl<'a> Grid<'a> {
    pub fn new(
        bytes: &'a [u8],
        sheet: Option<&str>,
        wanted: &[&str],
        observer: &Observer,
    ) -> Result<Self, FileError> {
        let content = match sheet {
            _ if workbook::is_workbook(bytes) => Content::Cells(Cells::read(bytes, sheet, observer)?),
            Some(_) => return Err(Problem::SheetOfText.into()),
            None => Content::Text(text::decode(bytes)?),
        };
        let mut grid = Self { content, header: Header::default(), observer: observer.clone() };
        grid.find_header(&wanted.iter().map(|name| fold(name)).collect::<Vec<_>>())?;
        Ok(grid)
    }

    fn find_header(&mut self, wanted: &[String]) -> Result<(), FileError> {
        let merit = |header: &Header| (header.found.len(), header.positions.len());
        let mut best = Header::default();
        let mut failure = None;
        for delimiter in DELIMITERS.into_iter().take(if self.is_workbook() { 1 } else { usize::MAX }) {
            let mut rows = 0;
            let search = self.content.records(delimiter, |line, record: &StringRecord| {
                if !is_blank(record) {
                    rows += 1;
                    let header = Header::new(delimiter, line, record, wanted);
                    let is_copy =
                        header.delimiter == best.delimiter && header.found.len() == best.found.len();
                    if merit(&header) > merit(&best) && !(is_copy && best.positions.len() > 2) {
                        best = header;
                    }
                }
                Ok(if rows == HEADER_ROWS || best.has_all(wanted) { Break(()) } else { Continue(()) })
            });
            // Under a wrong delimiter, sound quotation marks can look open.
            failure = failure.or(search.err());
            if best.has_all(wanted) {
                break;
            }
        }
        self.header = best;
        if self.header.names.is_empty() {
            return Err(failure.unwrap_or_else(|| Problem::Empty { sheets: self.other_sheets() }.into()));
        }
        Ok(())
    }

    pub fn header(&self) -> &[Label] {
        &self.header.names
    }

    pub fn is_workbook(&self) -> bool {
        matches!(self.content, Content::Cells(_))
    }

    pub fn origin(&self) -> Origin {
        if self.is_workbook() { Origin::Cells } else { Origin::Lines }
    }

    fn other_sheets(&self) -> Vec<String> {
        if let Content::Cells(cells) = &self.content { cells.others.clone() } else { Vec::new() }
    }

    /// Says which sheet was read, if there was a choice.
    pub fn sheet_note(&self) -> Option<Note> {
        let Content::Cells(cells) = &self.content else { return None };
        let others = counted(cells.others.len(), "other");
        (!cells.others.is_empty()).then(|| {
            note!(
                Remark,
                "first_sheet",
                "Read the workbook's first sheet and not its {others}; choose another with `sheet`.",
                unread = cells.others.len()
            )
        })
    }

    pub fn has(&self, name: &str) -> bool {
        self.header.positions.contains_key(&fold(name))
    }

    /// The position of the one column of this name. If there is none, the error ends with `remedy`.
    pub fn column(&self, name: &str, remedy: &str) -> Result<usize, FileError> {
        match self.header.positions.get(&fold(name)).map(Vec::as_slice) {
            Some(&[position]) => Ok(position),
            Some(_) => Err(Problem::SameName { name: name.into() }.into()),
            None => Err(Problem::NoColumn {
                name: name.into(),
                nearest: self.nearest(&fold(name)),
                header: self.header().iter().filter(|name| !name.is_empty()).cloned().collect(),
                place: self.origin().line(self.header.line),
                remedy: if remedy.is_empty() { String::new() } else { format!(". {remedy}") },
                sheets: self.other_sheets(),
            }
            .into()),
        }
    }

    fn nearest(&self, name: &str) -> Option<Label> {
        let likeness =
            |header: &str| if header.contains(name) { 1.0 } else { strsim::jaro_winkler(header, name) };
        let unclaimed =
            self.header().iter().enumerate().filter(|(position, _)| !self.header.found.contains(position));
        let near = unclaimed
            .rev()
            .map(|(_, header)| (likeness(&fold(header)), header))
            .filter(|near| near.0 >= NEAR);
        near.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, header)| header.clone())
    }

    /// Visits each filled row below the header, and returns notes on the rows that were passed over.
    pub fn rows(
        &self,
        mut visit: impl FnMut(u32, &StringRecord) -> Result<(), FileError>,
    ) -> Result<Vec<Note>, FileError> {
        let (header, origin) = (&self.header, self.origin());
        let (mut titles, mut copies, mut overlong) = (0, Culprits::default(), Culprits::default());
        let mut first_width = None;
        let (stage, mut told) = (self.observer.stage("read", Some(self.content.lines())), 0);
        self.content.records(header.delimiter, |line, record: &StringRecord| {
            if line - told >= STRIDE {
                stage.advance((line - std::mem::replace(&mut told, line)).into())?;
            }
            if line == header.line || is_blank(record) {
                return Ok(Continue(()));
            }
            if line < header.line {
                titles += 1;
                if header.fits_data(record) {
                    return Err(Problem::DataAboveHeader {
                        place: origin.line(line),
                        header: origin.line(header.line),
                    }
                    .into());
                }
            } else if header.is_repeated_by(record) {
                copies.add(|| origin.line(line), "");
            } else if !self.is_workbook()
                && header.is_overrun_by(record, *first_width.get_or_insert(record.len()))
            {
                overlong.add(|| origin.line(line), field(record, header.names.len()));
            } else {
                visit(line, record)?;
            }
            Ok(Continue(()))
        })?;
        if overlong.count > 0 {
            return Err(
                Problem::ExtraValues { delimiter: header.delimiter.into(), culprits: overlong }.into()
            );
        }
        let place = origin.line(header.line);
        let titles = (titles > 0).then(|| {
            note!(Remark, "titles", "The header is at {place}; what is above it was skipped.", place)
        });
        let copies = (copies.count > 0).then(|| {
            note!(Remark, "header_again", "The header comes again, and was skipped, at {copies}.", copies)
        });
        Ok(titles.into_iter().chain(copies).collect())
    }
}

impl Content<'_> {
    fn lines(&self) -> u64 {
        match self {
            Self::Text(text) => {
                let count = |ending| memchr::memchr_iter(ending, text.as_bytes()).count() as u64;
                count(b'\n').max(count(b'\r'))
            }
            Self::Cells(cells) => cells.rows(),
        }
    }

    fn records(&self, delimiter: u8, visit: impl Visit) -> Result<(), FileError> {
        match self {
            Self::Text(text) => text::records(text, delimiter, visit),
            Self::Cells(cells) => cells.records(visit),
        }
    }
}

impl Header {
    fn new(delimiter: u8, line: u32, record: &StringRecord, wanted: &[String]) -> Self {
        let names: Vec<Label> = (0..record.len()).map(|column| field(record, column).into()).collect();
        let mut positions: HashMap<_, Vec<_>> = HashMap::new();
        for (position, name) in names.iter().enumerate().filter(|(_, name)| !name.is_empty()) {
            positions.entry(fold(name)).or_default().push(position);
        }
        let found = wanted.iter().filter_map(|name| Some(positions.get(name)?[0])).collect();
        Self { delimiter, line, names, positions, found }
    }

    fn has_all(&self, wanted: &[String]) -> bool {
        !wanted.is_empty() && self.found.len() == wanted.len()
    }

    /// Whether a row fills every wanted column, one of them with a number, as after a sort that took in the header.
    fn fits_data(&self, record: &StringRecord) -> bool {
        let mut values = self.found.iter().map(|&column| field(record, column));
        self.found.len() > 1
            && values.clone().all(|text| !text.is_empty())
            && values.any(|text| parse_number(text).is_some())
    }

    /// Files that were joined end to end keep their headers.
    #[inline]
    fn is_repeated_by(&self, record: &StringRecord) -> bool {
        let same = |&column: &usize| field(record, column).eq_ignore_ascii_case(&self.names[column]);
        // The last name is usually the score's, and its length alone tells it from a score.
        let [rest @ .., last] = &self.found[..] else { return false };
        record.range(*last).is_some_and(|text| text.len() >= self.names[*last].len())
            && same(last)
            && !rest.is_empty()
            && rest.iter().all(same)
    }

    /// Whether an unquoted delimiter has pushed a row's values to the right.
    #[inline]
    fn is_overrun_by(&self, record: &StringRecord, usual_width: usize) -> bool {
        let last = self.names.len() - 1;
        let filled = |column| !field(record, column).is_empty();
        // An empty last column, such as one for comments, can take in the pushed value.
        let taken_in = || record.len() != usual_width && filled(last) && !self.found.contains(&last);
        record.len() > self.names.len() && ((last + 1..record.len()).any(filled) || taken_in())
    }
}
