//! The ratings that are reported on, and what became of them.

use crate::grouping::find_level;
use crate::{Basis, DiagnoseError, DiagnoseOptions, Residuals};
use mfrm_design::{Omitted, Ratings};
use mfrm_table::{Reason, Table};
use serde::{Deserialize, Serialize};

/// What became of one rating.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum RatingStatus {
    /// It has a residual, given the fit's calibration.
    AvailableConditional,
    /// It was assigned but not scored.
    MissingScore,
    /// One of its levels has no finite measure, so the fit left it out.
    LeftOut,
    /// Its expectation could not be worked out.
    Unavailable,
}

/// How many ratings were diagnosed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Overview {
    /// The definition of the residuals.
    pub basis: Basis,
    /// The ratings of the fit, scored or not.
    pub source_rows: usize,
    /// Those that were chosen.
    pub selected: usize,
    /// The chosen ones that have a residual.
    pub available: usize,
    /// The chosen ones whose expectation could not be worked out.
    pub unresolved: usize,
    /// Of those, the ones whose score is certain.
    pub zero_variance: usize,
    /// The chosen ones that have no score.
    pub missing: usize,
    /// The chosen ones that the fit left out.
    pub left_out: usize,
}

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
        range.clone().for_each(|row| chosen[row as usize] = true);
    }
    Ok(chosen)
}

impl RatingStatus {
    /// The word that tables use.
    pub fn name(self) -> &'static str {
        match self {
            Self::AvailableConditional => "available_conditional",
            Self::MissingScore => "missing_score",
            Self::LeftOut => "left_out",
            Self::Unavailable => "unavailable",
        }
    }
}

impl Overview {
    pub(crate) fn new(residuals: &Residuals, selection: &Selection) -> Self {
        let (ratings, missing) = (residuals.fit().ratings(), selection.omitted.len());
        let (mut available, mut unresolved, mut zero_variance, mut left_out) = (0, 0, 0, 0);
        for rating in selection.of(ratings) {
            match residuals.status(rating) {
                RatingStatus::AvailableConditional => available += 1,
                RatingStatus::LeftOut => left_out += 1,
                _ => {
                    unresolved += 1;
                    zero_variance += usize::from(residuals.standardized(rating) == Err(Reason::ZeroVariance));
                }
            }
        }
        Self {
            basis: residuals.basis(),
            source_rows: ratings.len() + ratings.omitted().len(),
            selected: available + unresolved + left_out + missing,
            available,
            unresolved,
            zero_variance,
            missing,
            left_out,
        }
    }

    /// `available` when every rating of the fit has a residual here, `not_available` when none has, or `review`.
    pub fn status(&self) -> &'static str {
        match self.available {
            0 => "not_available",
            available if available < self.source_rows => "review",
            _ => "available",
        }
    }

    pub(crate) fn table(&self) -> Table {
        Table::of("overview", &[self])
            .column("basis", |row| row.basis.name())
            .column("source_rows", |row| row.source_rows)
            .column("selected", |row| row.selected)
            .column("available", |row| row.available)
            .column("unresolved", |row| row.unresolved)
            .column("zero_variance", |row| row.zero_variance)
            .column("missing", |row| row.missing)
            .column("left_out", |row| row.left_out)
            .column("not_included", |row| row.source_rows - row.selected)
            .column("status", |row| row.status())
            .finish()
    }
}
