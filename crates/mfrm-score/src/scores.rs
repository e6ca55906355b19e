//! The scores of persons, and their tables.

use crate::{Marking, PersonScore, ScoreStatus, Scoring, Source, summaries};
use mfrm_design::text::{counted, natural_order};
use mfrm_design::{Disguise, Ratings};
use mfrm_model::{Abilities, Method};
use mfrm_table::{Label, Level, Note, Reason, Stat, Table, TableBuilder, Tables, note};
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
    /// How the fair marks were made. Scores that were saved in format 1 have none.
    pub marking: Option<Marking>,
    /// The fingerprint of the fit.
    pub fit_id: String,
    /// Each cut as an average, with the ability that has it as a fair average.
    pub(crate) cuts: Vec<(f64, Stat)>,
    pub(crate) cautions: Vec<mfrm_table::Note>,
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

impl ScoreUsage {
    pub(crate) fn new(ratings: &Ratings, requested_persons: usize) -> Self {
        let (observed, omitted) = (ratings.len(), ratings.omitted().len());
        let roster_persons = ratings.persons().levels().len();
        Self { input: observed + omitted, observed, omitted, roster_persons, requested_persons }
    }
}

impl Scores {
    /// The fingerprint of the fit that these scores came from.
    pub fn fit_id(&self) -> &str {
        &self.fit_id
    }

    /// The options that would score a fit's own persons by the same rules.
    pub fn scoring(&self) -> Scoring {
        let mut scoring = Scoring::new().level(self.level).cuts(self.cuts.iter().map(|&(cut, _)| cut));
        self.marking.iter().for_each(|marking| scoring.rules.clone_from(&marking.rules));
        scoring
    }

    /// Every person who is named.
    pub fn person_labels(&self) -> impl Iterator<Item = &Label> {
        let contrasted = self.marking.iter().flat_map(|marking| marking.rules.contrasts.as_flattened());
        self.persons.iter().map(|row| &row.person).chain(contrasted)
    }

    /// Renames the persons, puts them in their new order, and drops the kept columns.
    pub fn disguise(&mut self, disguise: &Disguise) {
        for row in &mut self.persons {
            disguise.rename(&mut row.person);
            row.kept.clear();
        }
        self.persons.sort_by(|a, b| natural_order(&a.person, &b.person));
        let Some(marking) = &mut self.marking else { return };
        marking.kept.clear();
        let contrasted = marking.contrasts.iter_mut().flat_map(|row| [&mut row.first, &mut row.second]);
        let marked = marking.criteria.iter_mut().map(|row| &mut row.person);
        let asked = marking.rules.contrasts.iter_mut().flatten();
        contrasted.chain(marked).chain(asked).for_each(|person| disguise.rename(person));
        marking.criteria.sort_by(|a, b| natural_order(&a.person, &b.person));
    }

    /// `scoring` and `persons`; `groups`, `contrasts` and `criterion_marks` if they have rows; and with cuts,
    /// `cuts` and `decisions`.
    pub fn tables(&self) -> Tables {
        let mut tables: Tables = [self.summary_table(), self.persons_table()].into_iter().collect();
        if let Some(Marking { groups, contrasts, criteria, .. }) = &self.marking {
            let further = [
                summaries::groups_table(groups),
                summaries::contrasts_table(contrasts),
                summaries::criteria_table(criteria),
            ];
            tables.tables.extend(further.into_iter().filter(|table| !table.is_empty()));
        }
        let notes = self.marking.iter().flat_map(Marking::notes).chain(self.notes().into_iter().flatten());
        self.cautions.iter().cloned().chain(notes).for_each(|note| tables.note(note));
        if !self.cuts.is_empty() {
            tables.merge(self.decision_tables());
        }
        tables
    }

    /// `results`: the sheet that a board signs, with one row for each person.
    pub fn results_table(&self) -> Table {
        let rules = self.marking.as_ref().map(|marking| &marking.rules);
        let table = self
            .table_of_persons("results")
            .column("raw_average", |row| row.raw_average)
            .column("raters", |row| row.rater_labels.join("; "))
            .column("adjustment", |row| row.fair_average.zip(row.raw_average, |fair, raw| fair - raw))
            .column("fair_average", |row| row.fair_average)
            .column("fair_lower", |row| row.fair_lower)
            .column("fair_upper", |row| row.fair_upper);
        let has_totals = rules.is_some_and(|rules| !rules.weights.is_empty() || !rules.cut_totals.is_empty());
        let mut table = if has_totals { with_totals(table) } else { table };
        if self.marking.is_some() {
            table = table.column("rank", |row| whole(row.rank));
        }
        if !self.cuts.is_empty() {
            let grades = self.grades();
            table = table.column("rounded_average", PersonScore::rounded_average);
            if let Some(marking) = self.marking.as_ref().filter(|_| has_totals) {
                table = table.column("rounded_total", |row| {
                    row.rounded_average().map(|own| mfrm_design::tidy(own * marking.whole_reading))
                });
            }
            table = table.column("grade", |row| self.cuts_reached(row).map(|reached| &grades[reached]));
        }
        table.finish()
    }

    /// A table that starts with the persons and their kept columns.
    fn table_of_persons(&self, name: &str) -> TableBuilder<'_, PersonScore> {
        const OURS: &str = "person observed raters estimate sd lower upper predicted_average raw_average fair_average fair_lower fair_upper rater_effect task_effect raw_total fair_total fair_total_lower fair_total_upper rank rank_lower rank_upper probability_top extreme status integration_difference interpolation_difference adjustment rounded_average rounded_total grade reason";
        let kept = self.marking.iter().flat_map(|marking| &marking.kept).enumerate();
        kept.fold(
            Table::of(name, &self.persons).column("person", |row| &row.person),
            |table, (position, name)| {
                let is_taken = OURS.split(' ').any(|ours| ours.eq_ignore_ascii_case(name));
                let name = if is_taken { format!("kept_{name}") } else { name.to_string() };
                table.column(&name, |row| row.kept.get(position).cloned().flatten())
            },
        )
    }

    fn persons_table(&self) -> Table {
        let statuses = [ScoreStatus::AvailableConditional, ScoreStatus::PriorOnly, ScoreStatus::Unavailable];
        let words = statuses.map(|status| Label::from(status.name()));
        let mut table = self
            .table_of_persons("persons")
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
            .column("rater_effect", |row| row.rater_effect);
        if let Some(marking) = &self.marking {
            table = with_totals(table.column("task_effect", |row| row.task_effect))
                .column("predicted_average", |row| row.predicted_average)
                .column("rank", |row| whole(row.rank))
                .column("rank_lower", |row| whole(row.rank_lower))
                .column("rank_upper", |row| whole(row.rank_upper));
            if marking.rules.top.is_some() {
                table = table.column("probability_top", |row| row.probability_top);
            }
        }
        table =
            table.column("extreme", |row| row.extreme).column("status", |row| &words[row.status as usize]);
        if self.method.spec().has_population() {
            table = table
                .column("integration_difference", |row| row.integration_difference)
                .column("interpolation_difference", |row| row.interpolation_difference);
        }
        table.finish()
    }

    fn summary_table(&self) -> Table {
        let estimator = match self.method.spec().abilities {
            Abilities::ConditionedOut => "warm",
            Abilities::Fitted => "maximum_likelihood",
            Abilities::Population => "posterior_mean",
        };
        let usage = [self.usage];
        let table = Table::of("scoring", &usage)
            .column("estimator", |_| estimator)
            .column("source", |_| self.source.name())
            .column("level", |_| self.level)
            .column("input", |usage| usage.input)
            .column("observed", |usage| usage.observed)
            .column("omitted", |usage| usage.omitted)
            .column("roster_persons", |usage| usage.roster_persons)
            .column("requested_persons", |usage| usage.requested_persons);
        let Some(marking) = &self.marking else { return table.finish() };
        table
            .column("standard", |_| marking.standard.name())
            .column("weights", |_| marking.weights())
            .column("whole_reading", |_| marking.whole_reading)
            .column("halo_sd", |_| marking.halo_sd)
            .column("top", |_| marking.rules.top)
            .finish()
    }

    fn notes(&self) -> [Option<Note>; 7] {
        let about = |holds: fn(&PersonScore) -> bool| {
            let count = self.persons.iter().filter(|row| holds(row)).count();
            (count > 0).then(|| counted(count, "person"))
        };
        let (kind, extreme) = match self.method.spec().abilities {
            Abilities::ConditionedOut => ("Warm's weighted likelihood estimates", "Warm's correction"),
            Abilities::Fitted => {
                ("maximum likelihood estimates", "moving the total 0.3 of a category inward")
            }
            Abilities::Population => {
                ("posterior means, drawn towards the mean of all persons", "the population of ability")
            }
        };
        let earlier = note!(
            Caution,
            "format_1_scores",
            "These scores were saved in format 1, where the fair average is the estimate in the units of an average item, and is not rounded for decisions. Score the fit again for a pass list."
        );
        let measures = match self
            .persons
            .iter()
            .any(|row| row.estimate.reason() == Some(Reason::SingleRatings))
        {
            true => note!(
                Caution,
                "no_limits",
                "Nobody has two ratings, so the error of a mark cannot be told from ability: there are no limits and no measures."
            ),
            false => note!(
                Advice,
                "measures",
                "The measures in logits are {kind}. Their limits leave out the uncertainty of the calibration.",
                kind
            ),
        };
        let afresh = note!(
            Remark,
            "raters_afresh",
            "The raters are judged from this roster alone. Score late candidates with `late` to keep what the fit learned of them."
        );
        let ranks = match self.persons.iter().any(|row| row.rank.reason() == Some(Reason::NotApplicable)) {
            true => note!(Advice, "no_ranks", "A calibration holds no candidates, so there are no ranks."),
            false => {
                note!(Advice, "late_ranks", "Ranks are among the fit's persons and the late ones together.")
            }
        };
        [
            self.marking.is_none().then_some(earlier),
            Some(measures),
            (self.source == Source::Roster && self.method.spec().random_raters).then_some(afresh),
            (self.source == Source::Late && self.marking.is_some())
.then_some(ranks),
            about(|row| row.extreme).map(|persons| note!(Remark, "extreme_persons", "{persons}: extreme scores throughout, so the measure is finite only through {extreme}.", persons, extreme)),
            about(|row| row.counted == 0).map(|persons| note!(Remark, "unmeasured_persons", "{persons}: not measured, for want of a score that counts.", persons)),
            about(|row| row.counted < row.observed).map(|persons| note!(Remark, "uncounted_scores", "{persons}: some scores are at a level that has no measure. They count in the raw mark, but not in the measure.", persons)),
        ]
    }
}

fn with_totals(table: TableBuilder<'_, PersonScore>) -> TableBuilder<'_, PersonScore> {
    table
        .column("raw_total", |row| row.raw_total)
        .column("fair_total", |row| row.fair_total)
        .column("fair_total_lower", |row| row.fair_total_lower)
        .column("fair_total_upper", |row| row.fair_total_upper)
}

fn whole(rank: Stat) -> Result<u64, Reason> {
    rank.result().map(|rank| rank as u64)
}
