//! Feeds the rows of a file to the ratings builder.

use super::grid::{Grid, field};
use super::layout::{self, Layout, Pick};
use super::source;
use crate::error::about;
use crate::{FileError, Problem};
use csv::StringRecord;
use mfrm_design::text::{counted, list};
use mfrm_design::{
    Columns, Culprits, DataError, Origin, Place, Ratings, RatingsBuilder, Scale, is_blank_score,
};
use mfrm_table::{Label, Note, Observer, note};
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
    read_observed(path, columns, &Observer::default())
}

/// As [`read`], telling `observer` of the stage `read`, which counts lines.
///
/// # Errors
/// As [`read`], or the observer cancels.
pub fn read_observed(
    path: impl AsRef<Path>,
    columns: &Columns,
    observer: &Observer,
) -> Result<Ratings, FileError> {
    columns.check()?;
    observer.stage("open", None).advance(0)?;
    about(path.as_ref(), || parse(&source::read_table(path.as_ref())?, columns, observer))
}

/// As [`read`], from a stream or from bytes in memory.
///
/// # Errors
/// As [`read`].
pub fn read_from(input: impl Read, columns: &Columns) -> Result<Ratings, FileError> {
    columns.check()?;
    parse(&source::read_rest(input, Vec::new())?, columns, &Observer::default())
}

/// Reads further ratings, such as a late candidate's, with the [`Ratings::roster_columns`] of earlier ones.
///
/// The file may be in long form or laid out as the first one was. One rating is enough, and so is a person
/// with no scores. Kept columns are read if they are there.
///
/// # Errors
/// As [`read`].
pub fn read_roster(
    path: impl AsRef<Path>,
    columns: &Columns,
    observer: &Observer,
) -> Result<Ratings, FileError> {
    about(path.as_ref(), || {
        let bytes = source::read_table(path.as_ref())?;
        let mut long = columns.clone();
        (long.wide, long.markers) = (None, Vec::new());
        let parse = |columns: &Columns| {
            let (grid, mut columns) = (grid_of(&bytes, columns, observer)?, columns.clone());
            columns.keep.retain(|name| grid.has(name));
            parse_grid(&grid, &columns)
        };
        match parse(&long) {
            Err(error) if long != *columns && matches!(error.problem(), Problem::NoColumn { .. }) => {
                parse(columns)
            }
            outcome => outcome,
        }
    })
}

fn parse(bytes: &[u8], columns: &Columns, observer: &Observer) -> Result<Ratings, FileError> {
    parse_grid(&grid_of(bytes, columns, observer)?, columns)
}

fn grid_of<'a>(bytes: &'a [u8], columns: &Columns, observer: &Observer) -> Result<Grid<'a>, FileError> {
    Grid::new(bytes, columns.sheet.as_deref(), &layout::wanted(columns), observer)
}

fn parse_grid(grid: &Grid, columns: &Columns) -> Result<Ratings, FileError> {
    let layout = Layout::new(grid, columns)?;
    let mut builder = Ratings::builder(&layout.columns)?;
    let by_field = !layout::is_long(columns) && !grid.is_workbook();
    builder.set_origin(if by_field { Origin::Fields(grid.header().to_vec()) } else { grid.origin() });
    let mut gaps = Gaps::new(&layout, grid);
    let skipped = grid.rows(|line, record| Ok(push_row(&mut builder, &layout, &mut gaps, line, record)?))?;
    let sheet = grid.sheet_note().filter(|_| columns.sheet.is_none());
    sheet.into_iter().chain(skipped).chain(gaps.notes(&layout)).for_each(|note| builder.note(note));
    let mut outcome = builder.finish();
    if let Err(DataError::Repeated { pairs, told_apart_by, .. }) = &mut outcome {
        *told_apart_by = telling_columns(grid, &layout, pairs)?;
    }
    Ok(outcome?)
}

#[inline]
fn push_row(
    builder: &mut RatingsBuilder,
    layout: &Layout,
    gaps: &mut Gaps,
    line: u32,
    record: &StringRecord,
) -> Result<(), DataError> {
    let (mut is_rated, is_long) = (false, layout::is_long(&layout.columns));
    let words = layout.columns.scale.iter().filter_map(Scale::words).flatten();
    for (slot, is_used) in layout.slots.iter().zip(&mut gaps.used) {
        let score = field(record, slot.score);
        // A line of a long file assigns a rating; an empty cell of a wide one does not.
        if is_long || !is_blank_score(score) || words.clone().any(|word| word.eq_ignore_ascii_case(score)) {
            let label = |role: usize| match &slot.labels[role] {
                Pick::Column(column) => field(record, *column),
                Pick::Header(level) => level,
            };
            builder.push_at(line, slot.score as u32, label, score)?;
            (is_rated, *is_used) = (true, true);
        }
    }
    if !is_rated {
        gaps.unrated.add(|| gaps.origin.line(line), "");
    } else if record.len() < gaps.width {
        gaps.short.add(|| gaps.origin.line(line), "");
    }
    Ok(())
}

/// What a wide layout passes over as unassigned, where a slip could look the same.
struct Gaps {
    origin: Origin,
    /// How many fields a line needs to reach every score. A workbook's rows end where their values do.
    width: usize,
    /// Whether each slot has had a score.
    used: Vec<bool>,
    unrated: Culprits,
    short: Culprits,
}

impl Gaps {
    fn new(layout: &Layout, grid: &Grid) -> Self {
        let can_be_short = !grid.is_workbook() && !layout::is_long(&layout.columns);
        let width =
            layout.slots.iter().map(|slot| slot.score + 1).max().filter(|_| can_be_short).unwrap_or(0);
        let (unrated, short) = Default::default();
        Self { origin: grid.origin(), width, used: vec![false; layout.slots.len()], unrated, short }
    }

    fn notes(&self, layout: &Layout) -> Vec<Note> {
        let (unrated, short, mut notes) = (&self.unrated, &self.short, Vec::new());
        if unrated.count > 0 {
            let rows = counted(unrated.count, "row");
            notes.push(note!(Remark, "unrated_rows", "Skipped {rows} with no scores: {unrated}.", unrated));
        }
        if short.count > 0 {
            notes.push(note!(
                Remark,
                "short_lines",
                "Some lines end early, and their last scores were taken as unassigned: {short}.",
                short
            ));
        }
        // Columns go by number, since their headers may name persons.
        let empty = layout.slots.iter().zip(&self.used).filter(|(_, used)| !**used);
        let columns: Vec<usize> = empty.map(|(slot, _)| slot.score + 1).collect();
        if !columns.is_empty() {
            let listed = list(&columns);
            notes.push(note!(Remark, "empty_columns", "There are no scores in column {listed}.", columns));
        }
        notes
    }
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
