//! The scores of persons, and their tables.

use crate::{PersonScore, ScoreStatus};
use mfrm_design::text::counted;
use mfrm_estimate::Method;
use mfrm_table::{Label, Level, Stat, Table, Tables};
use serde::{Deserialize, Serialize};

/// The scores of some persons, given a fit's calibration.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Scores {
    /// One row for each chosen person. By default that is everyone, in the order of the ratings' persons.
    pub persons: Vec<PersonScore>,
    /// How many ratings and persons went in.
    pub usage: ScoreUsage,
    /// The fit's method, which decides the kind of estimate.
    pub method: Method,
    /// Whose ratings were scored.
    pub source: Source,
    /// The coverage of the limits.
    pub level: Level,
    /// The mean ability, if the fit has a population.
    pub population_mean: Stat,
    /// Each cut score, with the ability that has it as a fair average.
    pub(crate) cuts: Vec<(f64, f64)>,
    pub(crate) partial_credit: bool,
    pub(crate) cautions: Vec<String>,
    pub(crate) fit_id: String,
}

/// Whose ratings were scored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Source {
    /// The fit's own.
    Fitted,
    /// Others, in place of the fit's own.
    Roster,
    /// Those of late candidates, beside the fit's own.
    Late,
}

/// How many ratings and persons went into some scores.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ScoreUsage {
    /// The assigned ratings.
    pub input: usize,
    /// Those with a score.
    pub observed: usize,
    /// Those without.
    pub omitted: usize,
    /// The persons among the ratings.
    pub roster_persons: usize,
    /// Those who have a row.
    pub requested_persons: usize,
}

impl Source {
    /// The word in tables.
    pub fn name(self) -> &'static str {
        match self {
            Self::Fitted => "fitted",
            Self::Roster => "roster",
            Self::Late => "late",
        }
    }
}

impl Scores {
    /// The fingerprint of the fit that these scores came from.
    pub fn fit_id(&self) -> &str {
        &self.fit_id
    }

    /// Replaces the label of every person.
    pub fn rename_persons(&mut self, rename: &mut dyn FnMut(&Label) -> Label) {
        self.persons.iter_mut().for_each(|row| row.person = rename(&row.person));
    }

    /// The tables `persons` and `scoring`, and with cut scores `cuts` and `decisions`.
    pub fn tables(&self) -> Tables {
        let mut tables: Tables = [self.summary_table(), self.persons_table()].into_iter().collect();
        self.cautions
            .iter()
            .cloned()
            .chain(self.notes().into_iter().flatten())
            .for_each(|note| tables.note(note));
        if !self.cuts.is_empty() {
            tables.merge(self.decision_tables());
        }
        tables
    }

    fn persons_table(&self) -> Table {
        let statuses = [ScoreStatus::AvailableConditional, ScoreStatus::PriorOnly, ScoreStatus::Unavailable];
        let words = statuses.map(|status| Label::from(status.name()));
        let table = Table::of("persons", &self.persons)
            .column("person", |row| &row.person)
            .column("observed", |row| row.observed)
            .column("raters", |row| row.raters)
            .column("estimate", |row| row.estimate)
            .column("sd", |row| row.sd)
            .column("lower", |row| row.lower)
            .column("upper", |row| row.upper)
            .column("raw_average", |row| row.raw_average)
            .column("fair_average", |row| row.fair_average)
            .column("fair_lower", |row| row.fair_lower)
            .column("fair_upper", |row| row.fair_upper)
            .column("rater_effect", |row| row.rater_effect)
            .column("extreme", |row| row.extreme)
            .column("status", |row| &words[row.status as usize]);
        if !self.method.is_marginal() {
            return table.finish();
        }
        table
            .column("integration_difference", |row| row.integration_difference)
            .column("interpolation_difference", |row| row.interpolation_difference)
            .finish()
    }

    fn summary_table(&self) -> Table {
        let estimator = match self.method {
            Method::Pairwise => "warm",
            Method::Joint => "maximum_likelihood",
            _ => "posterior_mean",
        };
        Table::of("scoring", &[self.usage])
            .column("estimator", |_| estimator)
            .column("source", |_| self.source.name())
            .column("level", |_| self.level)
            .column("input", |usage| usage.input)
            .column("observed", |usage| usage.observed)
            .column("omitted", |usage| usage.omitted)
            .column("roster_persons", |usage| usage.roster_persons)
            .column("requested_persons", |usage| usage.requested_persons)
            .finish()
    }

    fn notes(&self) -> [Option<String>; 6] {
        let about = |holds: fn(&PersonScore) -> bool, text: &str| {
            let count = self.persons.iter().filter(|row| holds(row)).count();
            (count > 0).then(|| format!("{}: {text}", counted(count, "person")))
        };
        let (kind, extreme) = match self.method {
            Method::Pairwise => ("Warm's weighted likelihood estimates", "Warm's correction"),
            Method::Joint => ("maximum likelihood estimates", "moving the total 0.3 of a category inward"),
            _ => ("posterior means, drawn towards the mean of all persons", "the population of ability"),
        };
        let afresh = "The raters are judged from this roster alone. Score late candidates with --late to keep what the fit learned of them.";
        let over_scales =
            "Under partial credit, a fair average is the mean of the expected scores on all the scales.";
        [
            Some(format!(
                "Person estimates are {kind}. Their limits leave out the uncertainty of the calibration."
            )),
            (self.source == Source::Roster && self.method == Method::Shared).then(|| afresh.into()),
            self.partial_credit.then(|| over_scales.into()),
            about(
                |row| row.extreme,
                &format!("extreme scores throughout, so the measure is finite only through {extreme}."),
            ),
            about(|row| row.counted == 0, "not measured, for want of a score that counts."),
            about(
                |row| row.counted < row.observed,
                "some scores do not count, because they are at a level that has no measure.",
            ),
        ]
    }
}
