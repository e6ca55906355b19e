//! Tables as one xlsx workbook.

use super::Digits;
use mfrm_table::{Cell, Observer, Stage, Table, Tables};
use rust_xlsxwriter::{DocProperties, ExcelDateTime, Format, Workbook, Worksheet, XlsxError};
use std::io::{self, Write};
use std::ops::Range;

/// Excel's limits: rows under a header, columns, and characters in a sheet's name and in a cell.
const MOST_ROWS: usize = 1_048_575;
const MOST_COLUMNS: usize = 16_384;
const LONGEST_NAME: usize = 31;
const LONGEST_TEXT: usize = 32_767;
/// A cell holds 15 digits, so a longer integer, such as a seed, goes in as text.
const LARGEST_EXACT: u64 = 999_999_999_999_999;
/// Column widths are judged from this many rows.
const SAMPLED_ROWS: usize = 200;
/// The cells that are filled between looks at the observer.
const STRIDE: u32 = 1 << 15;

type Outcome<T> = Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// How a workbook shows numbers other than counts. It always holds them in full.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Decimals {
    /// As many as fit.
    All,
    /// Two, for people to read.
    Two,
}

/// Writes an xlsx workbook with a sheet for each table, and one for the notes unless a table has that name.
///
/// Labels are stored as text, so `007` and `=A1` stay as they are. An unavailable number is a blank cell.
/// A table with more rows than a sheet holds goes on in `NAME (2)`, `NAME (3)` and so on.
///
/// # Errors
/// Writing fails, or a table has more than 16,384 columns.
pub fn write_workbook(out: impl Write, tables: &Tables) -> io::Result<()> {
    write_workbook_observed(out, tables, Decimals::All, &Observer::default().stage("workbook", None))
}

/// As [`write_workbook`], within a stage of a job.
///
/// # Errors
/// As [`write_workbook`], or the job is cancelled.
pub fn write_workbook_observed(
    mut out: impl Write,
    tables: &Tables,
    decimals: Decimals,
    stage: &Stage,
) -> io::Result<()> {
    out.write_all(&workbook(tables, MOST_ROWS, decimals, stage).map_err(io::Error::other)?)
}

fn workbook(tables: &Tables, rows_per_sheet: usize, decimals: Decimals, stage: &Stage) -> Outcome<Vec<u8>> {
    let mut workbook = Workbook::new();
    // With a fixed date, the same tables give the same bytes.
    workbook
        .set_properties(&DocProperties::new().set_creation_datetime(&ExcelDateTime::from_ymd(2000, 1, 1)?));
    let notes = Table::of("notes", &tables.notes).column("note", |note| note).finish();
    let mut taken = Vec::new();
    for table in
        tables.tables.iter().chain((!notes.is_empty() && tables.get("notes").is_none()).then_some(&notes))
    {
        for start in (0..table.len().max(1)).step_by(rows_per_sheet) {
            let sheet = workbook.add_worksheet().set_name(free_name(table.name(), &mut taken))?;
            fill(sheet, table, start..table.len().min(start + rows_per_sheet), decimals, stage)?;
        }
    }
    Ok(stage.wait_for(move || workbook.save_to_buffer())??)
}

/// A name that Excel allows and that no sheet has yet.
fn free_name(table: &str, taken: &mut Vec<String>) -> String {
    let plain = table.replace(|c: char| !c.is_alphanumeric(), "_");
    let numbered = |number: usize| {
        let suffix = if number == 1 { String::new() } else { format!(" ({number})") };
        plain.chars().take(LONGEST_NAME - suffix.len()).chain(suffix.chars()).collect::<String>()
    };
    // Excel keeps the name History for itself.
    let is_free = |name: &String| {
        !["", "history"].contains(&&*name.to_lowercase()) && !taken.contains(&name.to_lowercase())
    };
    let name = (1..).map(numbered).find(is_free).expect("the numbers do not run out");
    taken.push(name.to_lowercase());
    name
}

fn fill(
    sheet: &mut Worksheet,
    table: &Table,
    rows: Range<usize>,
    decimals: Decimals,
    stage: &Stage,
) -> Outcome<()> {
    if table.columns().len() > MOST_COLUMNS {
        return Err(XlsxError::RowColumnLimitError.into());
    }
    let (bold, mut digits) = (Format::new().set_bold(), Digits::default());
    sheet.set_freeze_panes(1, 0)?;
    for (column, across) in table.columns().iter().zip(0..) {
        let cells = &column.cells[rows.clone()];
        let lengths = cells.iter().take(SAMPLED_ROWS).filter_map(Cell::text).map(str::len);
        sheet.set_column_width(
            across,
            (lengths.fold(column.name.len(), usize::max) + 2).clamp(10, 80) as f64,
        )?;
        // A cell without a format of its own takes its column's.
        if decimals == Decimals::Two && cells.iter().any(|cell| matches!(cell, Cell::Number(_))) {
            sheet.set_column_format(across, &Format::new().set_num_format("0.00"))?;
        }
        sheet.write_string_with_format(0, across, &column.name, &bold)?;
        for (cell, down) in cells.iter().zip(1..) {
            if down % STRIDE == 1 {
                stage.advance(0)?;
            }
            match *cell {
                Cell::Empty | Cell::Unavailable(_) => continue,
                Cell::Bool(flag) => sheet.write_boolean(down, across, flag),
                Cell::Integer(value) if value <= LARGEST_EXACT => {
                    sheet.write_number(down, across, value as f64)
                }
                Cell::Integer(value) => sheet.write_string(down, across, digits.integer(value)),
                Cell::Number(value) if value.is_finite() => sheet.write_number(down, across, value),
                Cell::Number(limit) => sheet.write_string(down, across, digits.number(limit)),
                Cell::Text(ref text) => {
                    sheet.write_string(down, across, &text[..text.floor_char_boundary(LONGEST_TEXT)])
                }
            }?;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use calamine::{Data, Reader, Xlsx};

    #[test]
    fn rows_past_the_limit_go_on_in_further_sheets() {
        let table = Table::of("residuals", &[1u32, 2, 3, 4, 5]).column("row", |row| *row).finish();
        let stage = Observer::default().stage("workbook", None);
        let bytes = workbook(&Tables::from_iter([table]), 2, Decimals::All, &stage).unwrap();
        let mut book = Xlsx::new(io::Cursor::new(bytes)).unwrap();
        assert_eq!(book.sheet_names(), ["residuals", "residuals (2)", "residuals (3)"]);
        let last = book.worksheet_range("residuals (3)").unwrap();
        assert_eq!(
            last.rows().flatten().collect::<Vec<_>>(),
            [&Data::String("row".into()), &Data::Float(5.0)]
        );
    }
}
