//! Where each rating of a row has its score and its labels. Long form is the layout with one rating to a row.

use super::grid::Grid;
use super::markers;
use crate::{FileError, Problem};
use mfrm_design::text::fold;
use mfrm_design::{Columns, DataError, Wide};
use mfrm_table::Label;

/// The positions of the person and the rater in [`Columns::labels`].
const PERSON: usize = 0;
const RATER: usize = 1;
/// The facet of markers' scores, unless the user names it.
const DEFAULT_FACET: &str = "criterion";

pub(super) struct Layout {
    /// The user's columns, with the facet that the headers supply.
    pub columns: Columns,
    pub slots: Vec<Slot>,
}

/// One rating of a row.
pub(super) struct Slot {
    pub score: usize,
    /// One for each of [`Columns::labels`].
    pub labels: Vec<Pick>,
}

#[derive(Clone)]
pub(super) enum Pick {
    Column(usize),
    Header(Label),
}

/// The names that the header is expected to hold.
pub(super) fn wanted(columns: &Columns) -> Vec<&str> {
    let wide = columns.wide.as_ref();
    let in_headers = wide.and_then(|wide| role(columns, &wide.name));
    let is_column = |role: usize| Some(role) != in_headers && (role != RATER || columns.markers.is_empty());
    let roles = columns.labels().take(columns.labels().count() - columns.keep.len());
    let labels = roles.enumerate().filter(|&(role, _)| is_column(role)).map(|(_, name)| name);
    let score = is_long(columns).then_some(&columns.score);
    let ends = wide.iter().flat_map(|wide| &wide.columns).flat_map(|name| name.split(".."));
    labels.chain(score).chain(&columns.markers).map(String::as_str).chain(ends).collect()
}

pub(super) fn is_long(columns: &Columns) -> bool {
    columns.wide.is_none() && columns.markers.is_empty()
}

/// The position in [`Columns::labels`] of the person, rater or facet that `name` means.
fn role(columns: &Columns, name: &str) -> Option<usize> {
    let name = fold(name);
    let named = columns.labels().take(2 + columns.facets.len()).position(|label| fold(label) == name);
    named.or_else(|| ["person", "rater"].iter().position(|word| *word == name))
}

impl Layout {
    pub fn new(grid: &Grid, columns: &Columns) -> Result<Self, FileError> {
        let mut layout = Self { columns: columns.clone(), slots: Vec::new() };
        match &columns.wide {
            _ if !columns.markers.is_empty() => layout.add_markers(grid)?,
            Some(wide) => layout.add_wide(grid, wide)?,
            None => {
                let labels = layout.picks(grid, &[])?;
                let remedy = "Name the column of scores with `score`; if there are several, \
                              use `wide = NAME=FIRST..LAST`";
                layout.slots.push(Slot { score: grid.column(&columns.score, remedy)?, labels });
            }
        }
        Ok(layout)
    }

    /// Whether a column gives any score or label.
    pub fn used(&self, width: usize) -> Vec<bool> {
        let mut used = vec![false; width];
        for slot in &self.slots {
            slot.labels
                .iter()
                .filter_map(Pick::column)
                .chain([slot.score])
                .for_each(|column| used[column] = true);
        }
        used
    }

    fn add_wide(&mut self, grid: &Grid, wide: &Wide) -> Result<(), FileError> {
        if wide.columns.is_empty() {
            return Err(Problem::WideNeedsColumns { name: wide.name.clone() }.into());
        }
        let role = self.take_from_headers(&wide.name);
        let mut labels = self.picks(grid, &[role])?;
        let mut used = vec![false; grid.header().len()];
        labels.iter().filter_map(Pick::column).for_each(|column| used[column] = true);
        for name in &wide.columns {
            for score in range(grid, name)? {
                let header = &grid.header()[score];
                if std::mem::replace(&mut used[score], true) {
                    return Err(DataError::TwoRoles { column: header.to_string() }.into());
                }
                labels[role] = Pick::Header(header.clone());
                self.slots.push(Slot { score, labels: labels.clone() });
            }
        }
        Ok(())
    }

    fn add_markers(&mut self, grid: &Grid) -> Result<(), FileError> {
        let wide = self.columns.wide.clone();
        let mut facet = wide.as_ref().map(|wide| self.take_from_headers(&wide.name));
        if wide.is_some_and(|wide| !wide.columns.is_empty()) || facet.is_some_and(|role| role <= RATER) {
            return Err(Problem::WideWithMarkers.into());
        }
        if facet.is_none() && !grid.has(DEFAULT_FACET) {
            facet = role(&self.columns, DEFAULT_FACET);
        }
        let elsewhere: Vec<usize> = facet.into_iter().chain([RATER]).collect();
        let used: Vec<usize> = self.picks(grid, &elsewhere)?.iter().filter_map(Pick::column).collect();
        let (levels, blocks) = markers::blocks(grid, &self.columns.markers, &used)?;
        if facet.is_none() && levels.len() > 1 {
            facet =
                Some(self.take_from_headers(if grid.has(DEFAULT_FACET) { "part" } else { DEFAULT_FACET }));
        }
        let mut labels = self.picks(grid, &facet.into_iter().chain([RATER]).collect::<Vec<_>>())?;
        for block in blocks {
            labels[RATER] = Pick::Column(block.marker);
            for (score, level) in block.scores.into_iter().zip(&levels) {
                facet.into_iter().for_each(|facet| labels[facet] = Pick::Header(level.clone()));
                self.slots.push(Slot { score, labels: labels.clone() });
            }
        }
        Ok(())
    }

    /// The role of the levels that the headers give. A new name is a new facet.
    fn take_from_headers(&mut self, name: &str) -> usize {
        let columns = &mut self.columns;
        let role = role(columns, name).unwrap_or_else(|| {
            columns.facets.push(name.into());
            1 + columns.facets.len()
        });
        let name = columns.labels().nth(role).expect("a role has a name").clone();
        let listed: Vec<&str> =
            columns.wide.iter().flat_map(|wide| &wide.columns).map(String::as_str).collect();
        columns.wide = Columns::default().wide(&name, &listed).wide;
        role
    }

    /// The column of each label. The roles that come from `elsewhere` are left for the caller to fill in.
    fn picks(&self, grid: &Grid, elsewhere: &[usize]) -> Result<Vec<Pick>, FileError> {
        let pick = |(role, name): (usize, &String)| match elsewhere.contains(&role) {
            true => Ok(Pick::Header("".into())),
            false => grid.column(name, self.remedy(role)).map(Pick::Column),
        };
        self.columns.labels().enumerate().map(pick).collect()
    }

    fn remedy(&self, role: usize) -> &'static str {
        match role {
            PERSON => {
                "Name the column of persons with `person`; if each has a column, use `wide = person=FIRST..LAST`"
            }
            RATER => {
                "Name the column of raters with `rater`; if each has a column, use `wide = rater=FIRST..LAST`, \
                 and for first and second markers, `markers`"
            }
            _ if role < 2 + self.columns.facets.len() => {
                "Correct `facet`; if each level has a column, use `wide = NAME=FIRST..LAST`"
            }
            _ if role < 2 + self.columns.facets.len() + self.columns.factors.len() => "Correct `factor`",
            _ if role < self.columns.labels().count() - self.columns.keep.len() => "Correct `covariate`",
            _ => "Correct `keep`",
        }
    }
}

impl Pick {
    fn column(&self) -> Option<usize> {
        if let Self::Column(column) = *self { Some(column) } else { None }
    }
}

/// The columns that one name among the wide ones stands for.
fn range(grid: &Grid, name: &str) -> Result<std::ops::RangeInclusive<usize>, FileError> {
    let (first, last) = name.split_once("..").filter(|_| !grid.has(name)).unwrap_or((name, name));
    let (first, last) = (grid.column(first, "Correct `wide`")?, grid.column(last, "Correct `wide`")?);
    Ok(first.min(last)..=first.max(last))
}
