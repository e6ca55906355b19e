//! First and second markers side by side: which columns hold each marker's scores.

use super::grid::Grid;
use crate::{FileError, Problem};
use mfrm_design::DataError;
use mfrm_design::text::fold;
use mfrm_table::Label;

/// A column of raters, and the columns of their scores in the order of the levels.
pub(super) struct Block {
    pub marker: usize,
    pub scores: Vec<usize>,
}

/// The levels, and each marker's columns. The `used` columns have other roles.
pub(super) fn blocks(
    grid: &Grid,
    names: &[String],
    used: &[usize],
) -> Result<(Vec<Label>, Vec<Block>), FileError> {
    let header = grid.header();
    let mut markers: Vec<usize> = Vec::new();
    for name in names {
        let column = grid.column(name, "Correct `markers`")?;
        if used.contains(&column) || markers.contains(&column) {
            return Err(DataError::TwoRoles { column: name.clone() }.into());
        }
        markers.push(column);
    }
    markers.sort_unstable();
    let suffixes = suffixes(&markers.iter().map(|&marker| &*header[marker]).collect::<Vec<_>>());
    let is_free =
        |column: &usize| !header[*column].is_empty() && !used.contains(column) && !markers.contains(column);
    let after = |marker: usize| {
        (marker + 1..header.len()).take_while(|column| !markers.contains(column)).filter(is_free)
    };
    let has = |column: usize, suffix: &str| without_suffix(&header[column], suffix).is_some();
    // Where scores do not follow their markers, as in rater_1, rater_2, mark_1, mark_2, suffixes say whose they are.
    let by_suffix = markers.iter().zip(&suffixes).any(|(&marker, own)| {
        after(marker)
            .next()
            .is_none_or(|column| !has(column, own) && suffixes.iter().any(|other| has(column, other)))
    });

    let mut levels: Vec<Label> = Vec::new();
    let mut blocks = Vec::new();
    for (&marker, suffix) in markers.iter().zip(&suffixes) {
        let stem =
            |&column: &usize| without_suffix(&header[column], suffix).unwrap_or(&header[column]).into();
        let columns: Vec<usize> = match by_suffix {
            true => (0..header.len()).filter(is_free).filter(|&column| has(column, suffix)).collect(),
            false => after(marker).collect(),
        };
        let stems: Vec<Label> = columns.iter().map(stem).collect();
        if stems.is_empty() {
            return Err(Problem::MarkerWithoutScores { marker: header[marker].clone() }.into());
        }
        if levels.is_empty() {
            levels.clone_from(&stems);
        }
        let is_last = markers.last() == Some(&marker);
        let Some(order) = align(&levels, &stems).filter(|_| is_last || stems.len() == levels.len()) else {
            return Err(Problem::MarkersDiffer {
                marker: header[marker].clone(),
                found: stems,
                expected: levels,
            }
            .into());
        };
        blocks.push(Block { marker, scores: order.into_iter().map(|position| columns[position]).collect() });
    }
    Ok((levels, blocks))
}

/// What tells the markers' headers apart: `1` and `2` for `rater_1` and `rater_2`.
fn suffixes<'a>(markers: &[&'a str]) -> Vec<&'a str> {
    let is_shared = |end: usize| {
        markers.iter().all(|marker| {
            marker.get(..end).zip(markers[0].get(..end)).is_some_and(|(a, b)| a.eq_ignore_ascii_case(b))
        })
    };
    let shared = (0..=markers[0].len()).rfind(|&end| is_shared(end)).unwrap_or(0);
    markers.iter().map(|marker| &marker[shared..]).collect()
}

fn without_suffix<'a>(header: &'a str, suffix: &str) -> Option<&'a str> {
    let (stem, end) = header.split_at_checked(header.len().checked_sub(suffix.len())?)?;
    // The suffix `a` does not end the word `idea`.
    let splits_word = stem.ends_with(char::is_alphabetic) && end.starts_with(char::is_lowercase);
    let stem = stem.trim_end_matches(['_', '.', '-', ' ', '(']);
    (!suffix.is_empty() && end.eq_ignore_ascii_case(suffix) && !splits_word && !stem.is_empty())
        .then_some(stem)
}

/// The position of each level among a marker's columns: by name if all are named, else as they stand.
/// Columns that are named only in part, or out of order, are not guessed at.
fn align(levels: &[Label], stems: &[Label]) -> Option<Vec<usize>> {
    let stems: Vec<String> = stems.iter().map(|stem| fold(stem)).collect();
    let named: Vec<Option<usize>> = levels
        .iter()
        .map(|level| fold(level))
        .map(|level| stems.iter().position(|stem| *stem == level))
        .collect();
    let as_they_stand = stems.len() >= levels.len()
        && named.iter().enumerate().all(|(level, at)| at.is_none_or(|at| at == level));
    if as_they_stand { Some((0..levels.len()).collect()) } else { named.into_iter().collect() }
}
