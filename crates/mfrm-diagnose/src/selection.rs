//! The ratings that are reported on.

use crate::grouping::find_level;
use crate::{DiagnoseError, DiagnoseOptions};
use mfrm_design::{Omitted, Ratings};

/// `None` stands for everything.
#[derive(Default)]
pub(crate) struct Selection<'a> {
    scored: Option<Vec<bool>>,
    pub(crate) omitted: Vec<&'a Omitted>,
    pub(crate) persons: Vec<usize>,
}

impl<'a> Selection<'a> {
    pub(crate) fn new(ratings: &'a Ratings, options: &DiagnoseOptions) -> Result<Self, DiagnoseError> {
        if options.persons.is_empty() && options.rows.is_empty() {
            return Ok(Self { omitted: ratings.omitted().iter().collect(), ..Self::default() });
        }
        let persons = options.persons.iter().map(|label| find_level(ratings.persons(), label));
        let mut persons = persons.collect::<Result<Vec<_>, _>>()?;
        persons.sort_unstable();
        persons.dedup();
        let rows = chosen_rows(ratings, options)?;
        let is_chosen = |row: u32, person: u32| {
            rows[row as usize] && (persons.is_empty() || persons.binary_search(&(person as usize)).is_ok())
        };
        let numbered = ratings.rows().iter().zip(ratings.persons().codes());
        let scored: Vec<bool> = numbered.map(|(&row, &person)| is_chosen(row, person)).collect();
        let omitted: Vec<_> = ratings.omitted().iter().filter(|own| is_chosen(own.row, own.person)).collect();
        if omitted.is_empty() && !scored.contains(&true) {
            return Err(DiagnoseError::NothingSelected);
        }
        Ok(Self { scored: Some(scored), omitted, persons })
    }

    pub(crate) fn is_whole(&self) -> bool {
        self.scored.is_none()
    }

    #[inline]
    pub(crate) fn has(&self, rating: usize) -> bool {
        self.scored.as_ref().is_none_or(|scored| scored[rating])
    }

    /// The chosen scored ratings.
    pub(crate) fn of(&self, ratings: &Ratings) -> impl Iterator<Item = usize> {
        (0..ratings.len()).filter(|&rating| self.has(rating))
    }
}

/// Indexed by row number. The ends of each range must be rows of the fit.
fn chosen_rows(ratings: &Ratings, options: &DiagnoseOptions) -> Result<Vec<bool>, DiagnoseError> {
    let numbers = || ratings.rows().iter().copied().chain(ratings.omitted().iter().map(|own| own.row));
    let last = numbers().max().unwrap_or(0);
    let mut present = vec![false; last as usize + 1];
    numbers().for_each(|row| present[row as usize] = true);
    let mut chosen = vec![options.rows.is_empty(); present.len()];
    for range in &options.rows {
        let ends = [*range.start(), *range.end()];
        if let Some(row) = ends.into_iter().find(|&row| present.get(row as usize) != Some(&true)) {
            return Err(DiagnoseError::UnknownRow { row, last });
        }
        if range.is_empty() {
            return Err(DiagnoseError::BackwardRows { first: ends[0], last: ends[1] });
        }
        range.clone().for_each(|row| chosen[row as usize] = true);
    }
    Ok(chosen)
}
