//! The report's section on fair marks.

use super::contents::{Contents, listed};
use super::document::{Block, Section};
use super::listing::Show::{Number, Percent, Plain};
use crate::format::interval_name;
use mfrm_report::Part;
use mfrm_score::{Marking, Scores, Sides};
use mfrm_table::{Cell, Stat};

const MEANING: &str = "A fair average is what the same work would have got, on average, had the scripts been dealt out again. It rests on the person's own marks, raters and tasks alone. The raters' and the tasks' effects are what the person's own added to the raw average.";

impl Contents<'_> {
    pub fn persons(&self) -> Section<'_> {
        let Some((scores, impact)) = self.results().scores().zip(self.appraisal.impact.as_ref()) else {
            return Section::new("persons", "Persons", []);
        };
        let (interval, marking) = (&interval_name(scores.level), scores.marking.as_ref());
        let blocks = [
            marking.map(|_| Block::Paragraph(MEANING.into())),
            Some(Block::Links(vec![("The results sheet".into(), "results.xlsx".into())])),
            listed("Persons most affected by their raters", "affected", &impact.affected)
                .column("Person", Plain, |row| &row.person)
                .column("Raw average", Number, |row| row.raw_average)
                .column("Raters' effect", Number, |row| row.rater_effect)
                .column("Fair average", Number, |row| row.fair_average)
                .range(interval, |row| [row.fair_lower, row.fair_upper])
                .block(""),
            listed("Cut scores", "cuts", &self.appraisal.cuts)
                .column(cut_heading(scores), Plain, |row| row.cut_total.unwrap_or(row.cut))
                .column("At or above, raw", Plain, |row| row.raw_above)
                .column("At or above, fair", Plain, |row| row.fair_above)
                .column("Moved up", Plain, |row| row.moved_up)
                .column("Moved down", Plain, |row| row.moved_down)
                .column("Borderline", Plain, |row| row.borderline.ok())
                .block(""),
            changes_of_side(scores),
            ranking(scores, interval),
        ];
        let summaries = marking.into_iter().flat_map(|marking| self.summaries(marking, interval));
        let closing = [self.figure("persons"), self.cautions(Part::Scores)];
        Section::new("persons", "Persons", blocks.into_iter().chain(summaries).chain(closing))
    }

    fn summaries(&self, marking: &Marking, interval: &str) -> [Option<Block<'_>>; 3] {
        // The intervals of raters may have a table of that name too.
        let contrasts =
            if self.digest.get("scores_contrasts").is_some() { "scores_contrasts" } else { "contrasts" };
        [
            listed("Groups", "groups", &marking.groups)
                .column("Factor", Plain, |row| &row.factor)
                .column("Group", Plain, |row| &row.level)
                .column("Persons", Plain, |row| row.persons)
                .column("Raw average", Number, |row| row.raw_average)
                .column("Fair average", Number, |row| row.fair_average)
                .range(interval, |row| [row.fair_lower, row.fair_upper])
                .block("The interval is for the mean of such persons, and allows for the raters that they share. A group of one has that person's own."),
            listed("Differences between persons", contrasts, &marking.contrasts)
                .column("Person", Plain, |row| &row.first)
                .column("Less person", Plain, |row| &row.second)
                .column("Raw difference", Number, |row| row.raw_difference)
                .column("Fair difference", Number, |row| row.difference)
                .range(interval, |row| [row.lower, row.upper])
                .block(""),
            listed("Marks on each criterion", "criterion_marks", &marking.criteria)
                .column("Person", Plain, |row| &row.person)
                .column("Criterion", Plain, |row| &row.level)
                .column("Raw average", Number, |row| row.raw_average)
                .column("Fair average", Number, |row| row.fair_average)
                .range(interval, |row| [row.fair_lower, row.fair_upper])
                .block(""),
        ]
    }
}

fn changes_of_side(scores: &Scores) -> Option<Block<'static>> {
    let mut changed = scores.decisions();
    changed.retain(|row| row.sides.is_some_and(Sides::changes_side));
    let lister = listed("Persons who change side", "decisions", &changed)
        .column("Person", Plain, |row| &row.score.person);
    let lister = match has_cut_totals(scores) {
        true => lister
            .column("Raw total", Number, |row| row.score.raw_total)
            .column("Fair total", Number, |row| row.score.fair_total)
            .column("Rounded", Number, |row| scores.as_total(row.score.rounded_average().value()?)),
        false => lister
            .column("Raw average", Number, |row| row.score.raw_average)
            .column("Raters' effect", Number, |row| row.score.rater_effect)
            .column("Fair average", Number, |row| row.score.fair_average)
            .column("Rounded", Number, |row| row.score.rounded_average()),
    };
    lister
        .column(cut_heading(scores), Plain, |row| scores.as_total(row.cut).unwrap_or(row.cut))
        .column("Now", Plain, |row| row.sides.map(|sides| if sides.fair_above { "above" } else { "below" }))
        .column("Chance of being above", Percent, |row| row.probability_above)
        .block("")
}

/// Everyone, the best first.
fn ranking(scores: &Scores, interval: &str) -> Option<Block<'static>> {
    let mut rows = Vec::from_iter(&scores.persons);
    rows.sort_by_cached_key(|row| row.rank.value().map_or(usize::MAX, |rank| rank as usize));
    let place = |rank: Stat| rank.result().map_or_else(Cell::from, |rank| Cell::from(rank as usize));
    let has_tasks = rows.iter().any(|row| row.task_effect.value().is_some_and(|effect| effect != 0.0));
    let marking = scores.marking.as_ref();
    let (weights, top) = (marking.and_then(Marking::weights), marking.and_then(Marking::top));
    listed("Fair marks, the best first", "persons", &rows)
        .column("Rank", Plain, |row| place(row.rank))
        .range("Could be", |row| [row.rank_lower, row.rank_upper].map(place))
        .column("Person", Plain, |row| &row.person)
        .column("Raw average", Number, |row| row.raw_average)
        .column("Raters' effect", Number, |row| row.rater_effect)
        .column("Tasks' effect", Number, |row| has_tasks.then_some(row.task_effect))
        .column("Fair average", Number, |row| row.fair_average)
        .range(interval, |row| [row.fair_lower, row.fair_upper])
        .column("Fair total", Number, |row| weights.as_ref().map(|_| row.fair_total))
        .column(&format!("Chance of the best {}", top.unwrap_or(0)), Percent, |row| {
            top.map(|_| row.probability_top)
        })
        .block("")
}

fn has_cut_totals(scores: &Scores) -> bool {
    scores.as_total(0.0).is_some()
}

/// Cuts are shown in the form in which they were given.
fn cut_heading(scores: &Scores) -> &'static str {
    if has_cut_totals(scores) { "Cut total" } else { "Cut score" }
}
