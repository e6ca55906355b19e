//! The bias of one pair of levels, and the contrast of two such.

use mfrm_table::{Label, Reason, Stat, Table};
use serde::{Deserialize, Serialize};

/// The ratings that two levels share.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct BiasTerm {
    /// The level of the first column.
    pub first: Label,
    /// The level of the second.
    pub second: Label,
    /// The number of ratings.
    pub count: usize,
    /// The sum of their scores.
    pub observed: f64,
    /// The sum of their expected scores.
    pub expected: f64,
    /// The shift in logits that makes those equal, with what halo had taken up of it. Positive means scored higher than expected.
    pub bias: Stat,
    /// Its standard error.
    pub se: Stat,
    /// The infit that is left after the shift.
    pub infit: Stat,
    /// The outfit that is left.
    pub outfit: Stat,
    /// Whether every score is at one end of the scale, so that the total was moved 0.3 categories inward.
    pub extreme: bool,
}

/// Two terms of one level of the first column, compared by Welch's t.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct BiasContrast<'a> {
    /// The two terms.
    pub terms: [&'a BiasTerm; 2],
    /// The first bias less the second.
    pub contrast: Stat,
    /// Its standard error.
    pub se: Stat,
    /// Welch's degrees of freedom.
    pub df: Stat,
}

impl BiasTerm {
    /// The bias over its standard error.
    pub fn t(&self) -> Stat {
        self.bias.zip(self.se, |bias, se| bias / se)
    }
}

impl<'a> BiasContrast<'a> {
    /// The contrast over its standard error.
    pub fn t(&self) -> Stat {
        self.contrast.zip(self.se, |contrast, se| contrast / se)
    }

    pub(super) fn new(terms @ [one, other]: [&'a BiasTerm; 2]) -> Self {
        let part = |se: f64, term: &BiasTerm| se.powi(4) / (term.count as f64 - 1.0);
        let df = match one.count.min(other.count) {
            1 => Reason::TooFewRatings { found: 1, needed: 2 }.into(),
            _ => one.se.zip(other.se, |a, b| (a * a + b * b).powi(2) / (part(a, one) + part(b, other))),
        };
        Self {
            terms,
            contrast: one.bias.zip(other.bias, |a, b| a - b),
            se: one.se.zip(other.se, f64::hypot),
            df,
        }
    }
}

pub(super) fn terms_table(terms: &[BiasTerm]) -> Table {
    Table::of("bias", terms)
        .column("first", |row| &row.first)
        .column("second", |row| &row.second)
        .column("count", |row| row.count)
        .column("observed", |row| row.observed)
        .column("expected", |row| row.expected)
        .column("bias", |row| row.bias)
        .column("se", |row| row.se)
        .column("t", BiasTerm::t)
        .column("infit", |row| row.infit)
        .column("outfit", |row| row.outfit)
        .column("extreme", |row| row.extreme)
        .finish()
}

pub(super) fn contrasts_table(contrasts: &[BiasContrast]) -> Table {
    Table::of("bias_contrasts", contrasts)
        .column("level", |row| &row.terms[0].first)
        .column("first", |row| &row.terms[0].second)
        .column("second", |row| &row.terms[1].second)
        .column("contrast", |row| row.contrast)
        .column("se", |row| row.se)
        .column("t", BiasContrast::t)
        .column("df", |row| row.df)
        .finish()
}
