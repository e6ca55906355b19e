//! Feeds the rows of a file to the ratings builder.

use super::grid::{Grid, field};
use super::layout::{self, Layout, Pick};
use super::source;
use crate::error::about;
use crate::{FileError, Problem};
use csv::StringRecord;
use mfrm_design::text::counted;
use mfrm_design::{Columns, Culprits, DataError, Origin, Place, Ratings, RatingsBuilder, is_blank_score};
use mfrm_table::Label;
use std::collections::HashMap;
use std::io::Read;
use std::path::Path;

/// Reads ratings from a CSV or TSV file or a workbook (xlsx, xls, ods). The path `-` is standard input.
///
/// The content, not the file's name, decides how it is read.
///
/// # Errors
/// The file cannot be read, a column is not found, or the ratings are refused ([`DataError`]).
pub fn read(path: impl AsRef<Path>, columns: &Columns) -> Result<Ratings, FileError> {
    columns.check()?;
    about(path.as_ref(), || parse(&source::read_table(path.as_ref())?, columns))
}

/// As [`read`], from a stream or from bytes in memory.
///
/// # Errors
/// As [`read`].
pub fn read_from(input: impl Read, columns: &Columns) -> Result<Ratings, FileError> {
    columns.check()?;
    parse(&source::read_rest(input, Vec::new())?, columns)
}

/// Reads further ratings, such as a late candidate's, with the column names and the scale of `calibrated`.
///
/// The file may be in long form or laid out as the first one was. One rating is enough, and so is a person
/// with no scores. To change a rule, pass [`Ratings::roster_columns`] to [`read`].
///
/// # Errors
/// As [`read`].
pub fn read_roster(path: impl AsRef<Path>, calibrated: &Ratings) -> Result<Ratings, FileError> {
    about(path.as_ref(), || {
        let bytes = source::read_table(path.as_ref())?;
        let columns = calibrated.roster_columns();
        let mut long = columns.clone();
        (long.wide, long.markers) = (None, Vec::new());
        match parse(&bytes, &long) {
            Err(error) if long != columns && matches!(error.problem(), Problem::NoColumn { .. }) => {
                parse(&bytes, &columns)
            }
            outcome => outcome,
        }
    })
}

fn parse(bytes: &[u8], columns: &Columns) -> Result<Ratings, FileError> {
    let grid = Grid::new(bytes, columns.sheet.as_deref(), &layout::wanted(columns))?;
    let layout = Layout::new(&grid, columns)?;
    let mut builder = Ratings::builder(&layout.columns)?;
    let by_field = !layout::is_long(columns) && !grid.is_workbook();
    builder.set_origin(if by_field { Origin::Fields(grid.header().to_vec()) } else { grid.origin() });
    let mut unrated = Culprits::default();
    let skipped = grid.rows(|line, record| {
        if push_row(&mut builder, &layout, line, record)? == 0 {
            unrated.add(|| grid.origin().line(line), "");
        }
        Ok(())
    })?;
    let sheet = grid.sheet_note().filter(|_| columns.sheet.is_none());
    let unrated = (unrated.count > 0)
        .then(|| format!("Skipped {} with no scores: {unrated}.", counted(unrated.count, "row")));
    sheet.into_iter().chain(skipped).chain(unrated).for_each(|note| builder.note(note));
    let mut outcome = builder.finish();
    if let Err(DataError::Repeated { pairs, told_apart_by, .. }) = &mut outcome {
        *told_apart_by = telling_columns(&grid, &layout, pairs)?;
    }
    Ok(outcome?)
}

/// Adds the ratings of one row, and returns how many there were.
#[inline]
fn push_row(
    builder: &mut RatingsBuilder,
    layout: &Layout,
    line: u32,
    record: &StringRecord,
) -> Result<usize, DataError> {
    let (mut pushed, is_long) = (0, layout::is_long(&layout.columns));
    let is_category = |score| {
        layout
            .columns
            .scale
            .as_ref()
            .is_some_and(|scale| scale.words().is_some() && scale.find(score).is_some())
    };
    for slot in &layout.slots {
        let score = field(record, slot.score);
        // A line of a long file assigns a rating; an empty cell of a wide one does not.
        if is_long || !is_blank_score(score) || (!score.is_empty() && is_category(score)) {
            let label = |role: usize| match &slot.labels[role] {
                Pick::Column(column) => field(record, *column),
                Pick::Header(level) => level,
            };
            builder.push_at(line, slot.score as u32, label, score)?;
            pushed += 1;
        }
    }
    Ok(pushed)
}

/// The unused columns in which every one of the repeats differs from its first rating.
fn telling_columns(grid: &Grid, layout: &Layout, pairs: &[[Place; 2]]) -> Result<Vec<Label>, FileError> {
    let mut records: HashMap<u32, StringRecord> =
        pairs.iter().flatten().map(|place| (place.line(), StringRecord::new())).collect();
    grid.rows(|line, record| {
        records.entry(line).and_modify(|held| held.clone_from(record));
        Ok(())
    })?;
    let value = |place: &Place, column| field(&records[&place.line()], column);
    let tells = |column| pairs.iter().all(|[first, again]| value(first, column) != value(again, column));
    let columns = grid.header().iter().zip(layout.used(grid.header().len())).enumerate();
    let telling = columns.filter(|&(column, (name, used))| !used && !name.is_empty() && tells(column));
    Ok(telling.map(|(_, (name, _))| name.clone()).collect())
}
