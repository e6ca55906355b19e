//! The report's section on fair marks.

use super::Report;
use super::document::{Block, Section};
use super::listing::Show::{Number, Percent, Plain, Range};
use super::listing::{Listing, Shown};
use crate::format::{capitalised, interval_name};
use crate::record::{Record, only, rows_of};

const MEANING: &str = "A fair average is what the same work would have got, on average, had the scripts been dealt out again. It rests on the person's own marks, raters and tasks alone. The raters' and the tasks' effects are what the person's own added to the raw average.";
const SHEET: &str = "results.xlsx";
const PERSON: Shown = ("person", "Person", Plain);
const RAW: Shown = ("raw_average", "Raw average", Number);
const RATERS: Shown = ("rater_effect", "Raters' effect", Number);

impl Report<'_> {
    pub(super) fn persons(&self) -> Section<'_> {
        let Some(scoring) = only(self.tables, "scoring") else {
            return Section::new("persons", "Persons", []);
        };
        let interval = &*capitalised(&interval_name(scoring.number("level")));
        let fair = [("fair_average", "Fair average", Number), ("fair_lower", interval, Range("fair_upper"))];
        let groups =
            [("factor", "Factor", Plain), ("level", "Group", Plain), ("persons", "Persons", Plain), RAW];
        let contrasts = [
            ("first", "Person", Plain),
            ("second", "Less person", Plain),
            ("raw_difference", "Raw difference", Number),
            ("difference", "Fair difference", Number),
            ("lower", interval, Range("upper")),
        ];
        let criteria = [PERSON, ("level", "Criterion", Plain), RAW];
        // The intervals of raters may have a table of that name too.
        let contrasts_table =
            if self.tables.get("scores_contrasts").is_some() { "scores_contrasts" } else { "contrasts" };
        let is_of_persons =
            self.tables.get(contrasts_table).is_some_and(|table| table.column("raw_difference").is_some());
        let blocks = [
            (!scoring.text("standard").is_empty()).then(|| Block::Paragraph(MEANING.into())),
            self.tables
                .get("results")
                .map(|_| Block::Links(vec![("The results sheet".into(), SHEET.into())])),
            self.table(
                "affected",
                "Persons most affected by their raters",
                &[&[PERSON, RAW, RATERS], &fair[..]].concat(),
                "",
            ),
            self.cuts(),
            self.changes_of_side(),
            self.ranking(scoring, &fair),
            self.table(
                "groups",
                "Groups",
                &[&groups[..], &fair].concat(),
                "The interval is for the mean of such persons, and allows for the raters that they share. A group of one has that person's own.",
            ),
            self.table(contrasts_table, "Differences between persons", &contrasts, "")
                .filter(|_| is_of_persons),
            self.table("criterion_marks", "Marks on each criterion", &[&criteria[..], &fair].concat(), ""),
            self.figure("persons"),
            self.cautions("scores"),
        ];
        Section::new("persons", "Persons", blocks)
    }

    fn cuts(&self) -> Option<Block<'_>> {
        let counts = [
            ("raw_above", "At or above, raw", Plain),
            ("fair_above", "At or above, fair", Plain),
            ("moved_up", "Moved up", Plain),
            ("moved_down", "Moved down", Plain),
            ("borderline", "Borderline", Plain),
        ];
        self.table("cuts", "Cut scores", &[&[self.cut()], &counts[..]].concat(), "")
    }

    fn changes_of_side(&self) -> Option<Block<'_>> {
        let changed = rows_of(self.tables, "decisions").filter(|row| row.is("changes_side"));
        let marks = match self.cut().0 {
            "cut_total" => vec![
                ("raw_total", "Raw total", Number),
                ("fair_total", "Fair total", Number),
                ("rounded_total", "Rounded", Number),
            ],
            _ => vec![
                RAW,
                RATERS,
                ("fair_average", "Fair average", Number),
                ("rounded_average", "Rounded", Number),
            ],
        };
        let decision = [
            self.cut(),
            ("fair_side", "Now", Plain),
            ("probability_above", "Chance of being above", Percent),
        ];
        Listing::new("Persons who change side", changed, &[&[PERSON], &marks[..], &decision].concat())
            .map(Block::Table)
    }

    /// Everyone, the best first.
    fn ranking(&self, scoring: Record, fair: &[Shown]) -> Option<Block<'_>> {
        let mut rows: Vec<Record> = rows_of(self.tables, "persons").collect();
        rows.sort_by_cached_key(|row| row.number("rank").map_or(usize::MAX, |rank| rank as usize));
        let top = format!("Chance of the best {}", scoring.count("top"));
        let mut columns = vec![
            ("rank", "Rank", Plain),
            ("rank_lower", "Could be", Range("rank_upper")),
            PERSON,
            RAW,
            RATERS,
        ];
        if rows.iter().any(|row| row.number("task_effect").is_some_and(|effect| effect != 0.0)) {
            columns.push(("task_effect", "Tasks' effect", Number));
        }
        columns.extend(fair);
        if !scoring.text("weights").is_empty() {
            columns.push(("fair_total", "Fair total", Number));
        }
        columns.push(("probability_top", &top, Percent));
        Listing::new("Fair marks, the best first", rows, &columns).map(Block::Table)
    }

    /// The cut, in the form in which it was given.
    fn cut(&self) -> Shown<'static> {
        let is_total = only(self.tables, "cuts").is_some_and(|row| row.number("cut_total").is_some());
        if is_total { ("cut_total", "Cut total", Plain) } else { ("cut", "Cut score", Plain) }
    }
}
