//! Persons' fair averages against cut scores.

use crate::{PersonScore, Scores};
use mfrm_table::{Cell, Label, Reason, Stat, Table, Tables, note};

/// An average that differs from a cut score by no more than rounding has reached it.
const ROUNDING: f64 = 1e-9;

/// One person against one cut score.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Decision<'a> {
    /// The person's score.
    pub score: &'a PersonScore,
    /// The cut, as an average.
    pub cut: f64,
    /// The probability that their true fair average is above it: the level at which the one-sided limit meets it.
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
    /// Whether the fair average does, once it is rounded to a step of the raw one.
    pub fair_above: bool,
    /// Whether the raw average does once the raters' effect is taken from it, rounded likewise.
    pub adjusted_above: bool,
    /// Whether the interval of the fair average holds the cut, so that another marking could decide.
    /// Without limits this is not known.
    pub borderline: bool,
}

/// How many persons stand where against one cut score. Each count is of their [`Sides`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the columns of the table of cuts")]
pub struct CutCount {
    pub cut: f64,
    pub cut_total: Option<f64>,
    pub ability: Option<f64>,
    pub measured: usize,
    pub raw_above: usize,
    pub fair_above: usize,
    pub moved_up: usize,
    pub moved_down: usize,
    pub due_to_raters: usize,
    pub borderline: Result<usize, Reason>,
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
        let (raw, limits) =
            (score.raw_average.value()?, score.fair_lower.value().zip(score.fair_upper.value()));
        Some(Self {
            raw_above: reaches(raw, cut),
            fair_above: reaches(score.rounded_average().value()?, cut),
            adjusted_above: reaches(score.rounded(raw, raw - score.rater_effect.value()?), cut),
            borderline: limits.is_some_and(|(lower, upper)| !reaches(lower, cut) && reaches(upper, cut)),
        })
    }
}

fn reaches(average: f64, cut: f64) -> bool {
    average >= cut - ROUNDING
}

impl Scores {
    /// Every person against the lowest cut score, then against the next, and so on.
    pub fn decisions(&self) -> Vec<Decision<'_>> {
        let against = |(position, &(cut, _)): (usize, &(f64, Stat))| {
            self.persons.iter().map(move |score| Decision {
                score,
                cut,
                probability_above: score
                    .above
                    .get(position)
                    .map_or(score.fair_lower, |&above| Stat::new(above)),
                sides: Sides::of(score, cut),
            })
        };
        self.cuts.iter().enumerate().flat_map(against).collect()
    }

    /// The name of each grade, from the lowest up. Unless they were given, one cut parts `fail` from `pass`,
    /// and several give `below 2`, `from 2`, `from 3` and so on.
    pub fn grades(&self) -> Vec<Label> {
        let given =
            self.marking.as_ref().map(|marking| &marking.rules.grades).filter(|given| !given.is_empty());
        let named = |word: &str, cut: f64| format!("{word} {}", self.as_total(cut).unwrap_or(cut)).into();
        match (given, &self.cuts[..]) {
            (Some(given), _) => given.clone(),
            (None, []) => Vec::new(),
            (None, [_]) => vec!["fail".into(), "pass".into()],
            (None, cuts) => [named("below", cuts[0].0)]
                .into_iter()
                .chain(cuts.iter().map(|&(cut, _)| named("from", cut)))
                .collect(),
        }
    }

    /// How many cuts a person's rounded fair average reaches, which is their position in [`grades`](Self::grades).
    pub fn cuts_reached(&self, score: &PersonScore) -> Option<usize> {
        let average = score.rounded_average().value()?;
        Some(self.cuts.iter().filter(|&&(cut, _)| reaches(average, cut)).count())
    }

    /// The counts at each cut, of these [`decisions`](Self::decisions).
    pub fn cut_counts(&self, decisions: &[Decision]) -> Vec<CutCount> {
        let no_limits = self.marking.as_ref().and_then(|marking| marking.halo_sd.reason());
        let counts = |&(cut, ability): &(f64, Stat)| {
            let count = |holds: fn(Sides) -> bool| {
                decisions.iter().filter(|row| row.cut == cut && row.sides.is_some_and(holds)).count()
            };
            CutCount {
                cut,
                cut_total: self.as_total(cut),
                ability: ability.value(),
                measured: count(|_| true),
                raw_above: count(|sides| sides.raw_above),
                fair_above: count(|sides| sides.fair_above),
                moved_up: count(|sides| sides.changes_side() && sides.fair_above),
                moved_down: count(|sides| sides.changes_side() && sides.raw_above),
                due_to_raters: count(Sides::due_to_raters),
                borderline: no_limits.map_or_else(|| Ok(count(|sides| sides.borderline)), Err),
            }
        };
        self.cuts.iter().map(counts).collect()
    }

    /// An average as a total, if any cut was given as one.
    pub fn as_total(&self, cut: f64) -> Option<f64> {
        let marking = self.marking.as_ref().filter(|marking| !marking.rules.cut_totals.is_empty())?;
        Some(mfrm_design::tidy(cut * marking.whole_reading))
    }

    pub(crate) fn decision_tables(&self) -> Tables {
        let decisions = self.decisions();
        let cuts = Table::of("cuts", &self.cut_counts(&decisions))
            .column("cut", |row| row.cut)
            .column("cut_total", |row| row.cut_total)
            .column("ability", |row| row.ability)
            .column("measured", |row| row.measured)
            .column("raw_above", |row| row.raw_above)
            .column("fair_above", |row| row.fair_above)
            .column("moved_up", |row| row.moved_up)
            .column("moved_down", |row| row.moved_down)
            .column("due_to_raters", |row| row.due_to_raters)
            .column("borderline", |row| row.borderline)
            .finish();
        let words = ["below", "above"].map(Label::from);
        let word = |above: bool| Cell::from(&words[usize::from(above)]);
        let each = Table::of("decisions", &decisions)
            .column("person", |row| &row.score.person)
            .column("cut", |row| row.cut)
            .column("cut_total", |row| self.as_total(row.cut))
            .column("raw_average", |row| row.score.raw_average)
            .column("fair_average", |row| row.score.fair_average)
            .column("fair_lower", |row| row.score.fair_lower)
            .column("fair_upper", |row| row.score.fair_upper)
            .column("rounded_average", |row| row.score.rounded_average())
            .column("raw_total", |row| self.as_total(row.cut).map(|_| row.score.raw_total))
            .column("fair_total", |row| self.as_total(row.cut).map(|_| row.score.fair_total))
            .column("rounded_total", |row| {
                row.score.rounded_average().value().and_then(|own| self.as_total(own))
            })
            .column("rater_effect", |row| row.score.rater_effect)
            .column("task_effect", |row| self.marking.as_ref().map(|_| row.score.task_effect))
            .column("probability_above", |row| row.probability_above)
            .column("raw_side", |row| row.sides.map(|sides| word(sides.raw_above)))
            .column("fair_side", |row| row.sides.map(|sides| word(sides.fair_above)))
            .column("changes_side", |row| row.sides.map(Sides::changes_side))
            .column("due_to_raters", |row| row.sides.map(Sides::due_to_raters))
            .column("borderline", |row| {
                row.sides.zip(row.score.fair_lower.value()).map(|(sides, _)| sides.borderline)
            })
            .finish();
        let mut tables: Tables = [cuts, each].into_iter().collect();
        if self.marking.is_some() {
            tables.note(note!(Advice, "rounding", "A fair average is rounded to the nearest step of the person's own raw average before it meets a cut."));
        }
        tables.note(note!(Advice, "borderline", "An average at the cut counts as above it. A person is borderline, and worth another marking, when the interval of their fair average holds the cut."));
        tables
    }
}
