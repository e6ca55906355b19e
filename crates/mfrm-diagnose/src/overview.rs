//! What became of the chosen ratings.

use crate::selection::Selection;
use crate::{Basis, RatingStatus, Residuals};
use mfrm_table::{Reason, Table};
use serde::{Deserialize, Serialize};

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
