//! A listing of unexpected ratings.

use super::listing::Lister;
use super::listing::Show::{Line, Number, Plain};
use crate::format::capitalised;
use mfrm_diagnose::{Diagnosis, Residual};
use std::borrow::Borrow;

/// Adds the columns that follow the person's and the rater's.
pub fn columns<'a, Row: Borrow<Residual>>(
    mut lister: Lister<'a, Row>,
    diagnosis: &Diagnosis,
) -> Lister<'a, Row> {
    for (position, facet) in diagnosis.facets.iter().enumerate().skip(1) {
        lister = lister.column(&capitalised(facet), Plain, |row| row.borrow().levels.get(position));
    }
    lister
        .column("Score", Plain, |row| row.borrow().category.map(|own| diagnosis.scale.cell(own.into())))
        .column("Expected", Number, |row| row.borrow().expected_score)
        .column("Line in the file", Line, |row| Some(row.borrow().line).filter(|&line| line > 0))
}
