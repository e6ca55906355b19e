//! Whose averages were moved by the raters they happened to get.

use mfrm_score::{PersonScore, Scores};
use mfrm_table::Table;

const MOST_AFFECTED: usize = 10;

/// Whose averages were moved by the raters they happened to get. Sizes are in the file's units.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Impact {
    /// The persons whose raters' effect is known.
    pub persons: usize,
    /// The smallest shift that counts: what one notable rater of two would cause.
    pub notable_shift: f64,
    /// The persons whose average was lowered by that much.
    pub lowered: usize,
    /// Those whose average was raised by that much.
    pub raised: usize,
    /// The most that anyone lost.
    pub largest_loss: f64,
    /// The most that anyone gained.
    pub largest_gain: f64,
    /// Those who were moved most.
    pub affected: Vec<PersonScore>,
}

impl Impact {
    pub(super) fn new(scores: &Scores, notable_effect: f64) -> Self {
        let notable_shift = notable_effect / 2.0;
        let all: Vec<(f64, &PersonScore)> =
            scores.persons.iter().filter_map(|row| Some((row.rater_effect.value()?, row))).collect();
        let mut moved: Vec<_> = all.iter().filter(|row| row.0.abs() >= notable_shift).collect();
        moved.sort_by(|a, b| b.0.abs().total_cmp(&a.0.abs()));
        let [lowered, raised] = [-1.0, 1.0].map(|sign| moved.iter().filter(|row| sign * row.0 > 0.0).count());
        let [largest_loss, largest_gain] =
            [-1.0, 1.0].map(|sign| all.iter().map(|row| sign * row.0).fold(0.0, f64::max));
        let affected = moved.iter().take(MOST_AFFECTED).map(|row| row.1.clone()).collect();
        Self { persons: all.len(), notable_shift, lowered, raised, largest_loss, largest_gain, affected }
    }

    pub(super) fn tables(&self) -> [Table; 2] {
        let impact = Table::of("impact", &[self])
            .column("persons", |row| row.persons)
            .column("notable_shift", |row| row.notable_shift)
            .column("lowered", |row| row.lowered)
            .column("raised", |row| row.raised)
            .column("largest_loss", |row| row.largest_loss)
            .column("largest_gain", |row| row.largest_gain)
            .finish();
        let affected = Table::of("affected", &self.affected)
            .column("person", |row| &row.person)
            .column("raw_average", |row| row.raw_average)
            .column("rater_effect", |row| row.rater_effect)
            .column("fair_average", |row| row.fair_average)
            .column("fair_lower", |row| row.fair_lower)
            .column("fair_upper", |row| row.fair_upper)
            .finish();
        [impact, affected]
    }
}
