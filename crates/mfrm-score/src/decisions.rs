//! Persons' fair averages against cut scores.

use crate::{PersonScore, Scores};
use mfrm_table::{Cell, Label, Stat, Table, Tables};

/// A raw average that differs from a cut score by no more than rounding has reached it.
const ROUNDING: f64 = 1e-9;

/// One person against one cut score.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Decision<'a> {
    /// The person's score.
    pub score: &'a PersonScore,
    /// The cut score, in the file's units.
    pub cut: f64,
    /// The probability that their true fair average is above it: from the posterior of a shared or fixed
    /// fit, or else from a normal distribution about the estimate.
    pub probability_above: Stat,
    /// Their sides of the cut, if they were measured.
    pub sides: Option<Sides>,
}

/// Where a measured person stands against a cut score.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Sides {
    /// Whether the raw average reaches the cut.
    pub raw_above: bool,
    /// Whether the fair average does.
    pub fair_above: bool,
    /// Whether the raw average does once the raters' effect is taken from it.
    pub adjusted_above: bool,
    /// Whether the interval of the fair average holds the cut, so that another marking could decide.
    pub borderline: bool,
}

impl Sides {
    /// Whether the fair average and the raw average fall on different sides.
    pub fn changes_side(self) -> bool {
        self.raw_above != self.fair_above
    }

    /// Whether the side changes, and the raters' effect alone is enough to change it.
    pub fn due_to_raters(self) -> bool {
        self.changes_side() && self.adjusted_above == self.fair_above
    }

    fn of(score: &PersonScore, cut: f64) -> Option<Self> {
        Some(Self {
            raw_above: score.raw_average.value()? >= cut - ROUNDING,
            fair_above: score.fair_average.value()? >= cut - ROUNDING,
            adjusted_above: score.raw_average.value()? - score.rater_effect.value()? >= cut - ROUNDING,
            borderline: (score.fair_lower.value()?..=score.fair_upper.value()?).contains(&cut),
        })
    }
}

impl Scores {
    /// Every person against the lowest cut score, then against the next, and so on.
    pub fn decisions(&self) -> Vec<Decision<'_>> {
        let against = |(position, &(cut, _)): (usize, &(f64, f64))| {
            self.persons.iter().map(move |score| Decision {
                score,
                cut,
                probability_above: score
                    .above
                    .get(position)
                    .map_or(score.estimate, |&above| Stat::new(above)),
                sides: Sides::of(score, cut),
            })
        };
        self.cuts.iter().enumerate().flat_map(against).collect()
    }

    pub(crate) fn decision_tables(&self) -> Tables {
        let decisions = self.decisions();
        let count = |cut: f64, holds: fn(Sides) -> bool| {
            decisions.iter().filter(|row| row.cut == cut && row.sides.is_some_and(holds)).count()
        };
        let cuts = Table::of("cuts", &self.cuts)
            .column("cut", |&(cut, _)| cut)
            .column("ability", |&(_, ability)| ability)
            .column("measured", |&(cut, _)| count(cut, |_| true))
            .column("raw_above", |&(cut, _)| count(cut, |sides| sides.raw_above))
            .column("fair_above", |&(cut, _)| count(cut, |sides| sides.fair_above))
            .column("moved_up", |&(cut, _)| count(cut, |sides| sides.changes_side() && sides.fair_above))
            .column("moved_down", |&(cut, _)| count(cut, |sides| sides.changes_side() && sides.raw_above))
            .column("due_to_raters", |&(cut, _)| count(cut, Sides::due_to_raters))
            .column("borderline", |&(cut, _)| count(cut, |sides| sides.borderline))
            .finish();
        let words = ["below", "above"].map(Label::from);
        let word = |above: bool| Cell::from(&words[usize::from(above)]);
        let each = Table::of("decisions", &decisions)
            .column("person", |row| &row.score.person)
            .column("cut", |row| row.cut)
            .column("raw_average", |row| row.score.raw_average)
            .column("fair_average", |row| row.score.fair_average)
            .column("fair_lower", |row| row.score.fair_lower)
            .column("fair_upper", |row| row.score.fair_upper)
            .column("rater_effect", |row| row.score.rater_effect)
            .column("probability_above", |row| row.probability_above)
            .column("raw_side", |row| row.sides.map(|sides| word(sides.raw_above)))
            .column("fair_side", |row| row.sides.map(|sides| word(sides.fair_above)))
            .column("changes_side", |row| row.sides.map(Sides::changes_side))
            .column("due_to_raters", |row| row.sides.map(Sides::due_to_raters))
            .column("borderline", |row| row.sides.map(|sides| sides.borderline))
            .finish();
        let mut tables: Tables = [cuts, each].into_iter().collect();
        tables.note("An average at the cut counts as above it. A person is borderline, and worth another marking, when the interval of their fair average holds the cut.");
        tables.note("Other facets, and a posterior mean's pull towards the middle, can change a person's side too. due_to_raters marks the changes that the raters alone account for.");
        tables
    }
}
