//! One sheet of a workbook, as text.

use super::{STRIDE, Visit};
use crate::{FileError, Problem};
use calamine::{Data, Reader, SheetType, SheetVisible, Sheets};
use csv::StringRecord;
use mfrm_design::text::fold;
use mfrm_table::{Observer, Stage};
use std::io::Cursor;
use std::ops::ControlFlow;

/// The columns of a sheet in Excel and LibreOffice.
const MOST_COLUMNS: u32 = 16_384;

/// The filled cells of a sheet. Only they are held, so a stray cell far away costs nothing.
#[derive(Default)]
pub(super) struct Cells {
    pub name: String,
    /// The workbook's other visible sheets.
    pub others: Vec<String>,
    /// The row and column of each of `texts`, from 0, row by row.
    positions: Vec<(u32, u32)>,
    texts: StringRecord,
}

/// Whether the bytes begin as a zip archive (xlsx, ods) or as an Office file of the older kind (xls).
pub(super) fn is_workbook(bytes: &[u8]) -> bool {
    bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"\xd0\xcf\x11\xe0")
}

impl Cells {
    pub fn read(bytes: &[u8], sheet: Option<&str>, observer: &Observer) -> Result<Self, FileError> {
        let stage = observer.stage("workbook", None);
        let unpacked =
            zip::ZipArchive::new(Cursor::new(bytes)).ok().and_then(|archive| archive.decompressed_size());
        if unpacked.is_some_and(|size| size > crate::MAX_FILE_BYTES.into()) {
            return Err(Problem::TooLarge.into());
        }
        let mut workbook = calamine::open_workbook_auto_from_rs(Cursor::new(bytes)).map_err(unreadable)?;
        let mut cells = Self::choose(workbook.sheets_metadata(), sheet)?;
        let name = cells.name.clone();
        if let Sheets::Xlsx(workbook) = &mut workbook {
            let mut reader = workbook.worksheet_cells_reader(&name).map_err(unreadable)?;
            while let Some(cell) = reader.next_cell().map_err(unreadable)? {
                cells.push(cell.get_position(), &cell.get_value().clone().into(), &stage)?;
            }
        } else {
            let range = workbook.worksheet_range(&name).map_err(unreadable)?;
            let (top, left) = range.start().unwrap_or_default();
            for (row, column, value) in range.used_cells() {
                cells.push((top + row as u32, left + column as u32), value, &stage)?;
            }
        }
        Ok(cells)
    }

    fn choose(sheets: &[calamine::Sheet], wanted: Option<&str>) -> Result<Self, FileError> {
        let visible = sheets
            .iter()
            .filter(|sheet| sheet.typ == SheetType::WorkSheet && sheet.visible == SheetVisible::Visible);
        let mut others: Vec<String> = visible.map(|sheet| sheet.name.clone()).collect();
        let name = match wanted {
            None => others.first().ok_or(Problem::Empty { sheets: Vec::new() })?.clone(),
            Some(name) => match sheets.iter().find(|sheet| fold(&sheet.name) == fold(name)) {
                Some(sheet) => sheet.name.clone(),
                None => return Err(Problem::NoSheet { name: name.into(), sheets: others }.into()),
            },
        };
        others.retain(|other| *other != name);
        Ok(Self { name, others, ..Self::default() })
    }

    fn push(&mut self, position: (u32, u32), value: &Data, stage: &Stage) -> Result<(), FileError> {
        if position.1 >= MOST_COLUMNS || self.positions.last().is_some_and(|last| *last >= position) {
            return Err(unreadable("its cells are out of order"));
        }
        if self.texts.as_slice().len() as u64 > crate::MAX_FILE_BYTES {
            return Err(Problem::TooLarge.into());
        }
        match value {
            Data::Empty => return Ok(()),
            Data::String(text) => self.texts.push_field(text),
            Data::DateTime(time) if !time.is_duration() => self.texts.push_field(&date(time)),
            other => self.texts.push_field(&other.to_string()),
        }
        self.positions.push(position);
        if self.positions.len().is_multiple_of(STRIDE as usize) {
            stage.advance(STRIDE.into())?;
        }
        Ok(())
    }

    pub fn rows(&self) -> u64 {
        self.positions.last().map_or(0, |&(row, _)| u64::from(row) + 1)
    }

    /// Visits each row that has a filled cell, with its number from 1, until `visit` breaks.
    pub fn records(&self, mut visit: impl Visit) -> Result<(), FileError> {
        let mut texts = self.texts.iter();
        let mut record = StringRecord::new();
        for row in self.positions.chunk_by(|a, b| a.0 == b.0) {
            record.clear();
            for (&(_, column), text) in row.iter().zip(texts.by_ref()) {
                (record.len()..column as usize).for_each(|_| record.push_field(""));
                record.push_field(text);
            }
            if let ControlFlow::Break(()) = visit(row[0].0.saturating_add(1), &record)? {
                break;
            }
        }
        Ok(())
    }
}

/// A date is written out, so that it serves as a label and is never taken for a score.
fn date(time: &calamine::ExcelDateTime) -> String {
    match time.to_ymd_hms_milli() {
        (year, month, day, 0, 0, 0, _) => format!("{year}-{month:02}-{day:02}"),
        (year, month, day, hour, minute, second, _) => {
            format!("{year}-{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02}")
        }
    }
}

fn unreadable(detail: impl ToString) -> FileError {
    Problem::Workbook { detail: detail.to_string() }.into()
}
