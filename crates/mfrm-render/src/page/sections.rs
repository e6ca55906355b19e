//! The report's sections of results. Each shows what the tables allow, and leaves out the rest.

use super::Report;
use super::document::{Block, Section};
use super::listing::Show::{Number, Percent, Plain, Probability, Range, Word};
use super::listing::{Listing, Shown};
use crate::format::{capitalised, counted, decimals_to_show, fixed, grouped, interval_name, short};
use crate::record::{Record, only, rows_of};
use std::collections::HashSet;

/// With more raters than this, the report links to the feedback pages of those who stand out.
const MOST_LINKS: usize = 60;

impl Report<'_> {
    pub(super) fn raters(&self) -> Section<'_> {
        let mut review: Vec<Record> = rows_of(self.tables, "rater_review").collect();
        let size = |row: &Record| row.number("score_effect").map_or(f64::INFINITY, f64::abs);
        review.sort_by(|a, b| b.is("discuss").cmp(&a.is("discuss")).then(size(b).total_cmp(&size(a))));
        let columns = [
            ("rater", "Rater", Plain),
            ("severity", "Marking", Word),
            ("flag", "Pattern", Word),
            ("score_effect", "Effect on scores", Number),
            ("estimate", "Severity", Number),
            ("lower", &self.interval_heading("rater_review"), Range("upper")),
            ("persons", "Persons", Plain),
        ];
        let rule = format!(
            "The effect is what a rater adds to an average person's score. A rater is called severe or lenient when it reaches {} points and chance does not explain it.",
            short(self.settings.number("notable_effect").unwrap_or(0.0), 4)
        );
        let review = Listing::new("The raters, with those who stand out first", review, &columns);
        let flags = [
            ("rater", "Rater", Plain),
            ("inconsistency", "Inconsistency", Number),
            ("inconsistency_lower", "Chance range", Range("inconsistency_upper")),
            ("middle_use", "Use of the middle", Number),
            ("middle_use_lower", "Chance range", Range("middle_use_upper")),
            ("flag", "Pattern", Word),
        ];
        let flagged_first = |table, title, columns: &[Shown], note| {
            let mut rows: Vec<Record> =
                rows_of(self.tables, table).filter(|row| !row.text("rater").is_empty()).collect();
            let singled: HashSet<&str> = crate::figure::flagged_raters(self.tables);
            rows.sort_by_key(|row| {
                (matches!(row.text("flag"), "none" | "not_tested"), !singled.contains(row.text("rater")))
            });
            Listing::new(title, rows, columns).map(|listing| Block::Table(listing.noting(note)))
        };
        let agreement = [
            ("rater", "Rater", Plain),
            ("opportunities", "Pairs of ratings", Plain),
            ("exact_share", "Same score", Percent),
            ("expected_share", "Expected", Percent),
            ("adjacent_share", "Within one category", Percent),
        ];
        let logits = "Severity is in logits, the unit of every measure here: a rater one logit more severe treats a person as if they were one logit less able.";
        let has_pairs = only(self.tables, "agreement").is_some_and(|panel| panel.count("opportunities") > 0);
        let blocks = [
            Some(Block::Paragraph(logits.into())),
            self.figure("raters"),
            self.cautions("intervals"),
            review.map(|listing| Block::Table(listing.noting(&rule))),
            self.replacement(),
            flagged_first(
                "flags",
                "Consistency and use of the scale",
                &flags,
                "A value above its range raises a flag. Inconsistency is about 1 for a typical rater.",
            ),
            self.cautions("flags"),
            flagged_first("agreement", "Agreement with other raters of the same work", &agreement, "")
                .filter(|_| has_pairs),
        ];
        Section::new("raters", "Raters", blocks.into_iter().chain(self.feedback_links()))
    }

    pub(super) fn scale(&self) -> Section<'_> {
        let levels =
            rows_of(self.tables, "measures").filter(|row| row.text("facet") != self.settings.text("rater"));
        let measures = [
            ("facet", "Facet", Plain),
            ("level", "Level", Plain),
            ("estimate", "Difficulty", Number),
            ("se", "Standard error", Number),
            ("lower", &self.interval_heading("measures"), Range("upper")),
            ("displacement", "Displacement", Number),
        ];
        let owner = ("scale", &*capitalised(self.settings.text("partial_credit")), Plain);
        let categories = [
            owner,
            ("score", "Score", Plain),
            ("count", "Ratings", Plain),
            ("share", "Share", Percent),
            ("average_measure", "Mean measure", Number),
            ("expected_measure", "Expected", Number),
            ("step", "Step into it", Number),
            ("step_se", "Standard error", Number),
        ];
        let steps = [
            owner,
            ("score", "Into score", Plain),
            ("estimate", "Step", Number),
            ("se", "Standard error", Number),
        ];
        let rising = "The mean measure should rise with the score, and so should the steps.";
        let blocks = [
            self.figure("wright"),
            self.caution_on("wright"),
            self.figure("measures"),
            Listing::new("Measures of the fixed facets", levels, &measures).map(Block::Table),
            self.figure("categories"),
            self.table("categories", "Use of the scale", &categories, rising)
                .or_else(|| self.table("steps", "Steps", &steps, "")),
            self.figure("information"),
        ];
        Section::new("scale", "Scale and tasks", blocks)
    }

    pub(super) fn model_fit(&self) -> Section<'_> {
        let separation = [
            ("facet", "Facet", Plain),
            ("levels", "Levels", Plain),
            ("reliability", "Reliability", Number),
            ("separation", "Separation", Number),
            ("strata", "Strata", Number),
        ];
        let unexpected = surprises("Most unexpected ratings", rows_of(self.tables, "unexpected"), &["rater"]);
        let count = rows_of(self.tables, "unexpected").count();
        let share = format!(
            "{} of {} lie far from what the model expects.",
            grouped(count),
            counted(self.summary.count("ratings"), "rating")
        );
        let blocks = [
            self.figure("expected"),
            self.figure("expected_raters"),
            self.figure("fit"),
            self.figure("pathway"),
            self.table("separation", "Reliability", &separation, ""),
            self.cautions("diagnostics"),
            unexpected.map(|listing| Block::Table(listing.noting(&share))),
            self.figure("q3"),
            self.caution_on("q3"),
            self.figure("components"),
            self.caution_on("components"),
        ];
        Section::new("fit", "Fit of the model", blocks)
    }

    pub(super) fn fairness(&self) -> Section<'_> {
        let test =
            [("f", "F", Number), ("df", "df", Plain), ("df2", "Error df", Plain), ("p", "p", Probability)];
        let dif = [
            ("item", "Item", Plain),
            ("term", "Term", Plain),
            ("f", "F", Number),
            ("p_adjusted", "Adjusted p", Probability),
            ("p_familywise", "Bootstrap p", Probability),
            ("significant", "Flagged", Plain),
            ("size", "Size in logits", Number),
            ("harder_for", "Harder for", Plain),
        ];
        let mut tests: Vec<Record> = rows_of(self.tables, "dif").collect();
        tests.sort_by_key(|row| !row.is("significant"));
        let terms = "A term with the class interval (ci) tests whether the gap changes with ability.";
        let blocks = [
            self.figure("interaction"),
            self.table(
                "interaction_test",
                "Test of the whole interaction",
                &[&[("wald", "Wald", Number)], &test[..]].concat(),
                "",
            ),
            self.figure("bias"),
            self.cautions("bias"),
            self.figure("dif"),
            Listing::new("Tests of differential item functioning", tests, &dif)
                .map(|listing| Block::Table(listing.noting(terms))),
            self.cautions("dif"),
        ];
        Section::new("bias", "Interactions and bias", blocks)
    }

    pub(super) fn sensitivity(&self) -> Section<'_> {
        let refits = only(self.tables, "bootstrap").map(|row| {
            let (planned, ready) = (row.count("planned"), row.count("fit_ready"));
            Block::Paragraph(format!(
                "The bootstrap made {}, of which {} passed their checks.",
                counted(planned, "refit"),
                grouped(ready)
            ))
        });
        let blocks = [
            self.figure("profile"),
            self.cautions("profile"),
            self.figure("comparison"),
            self.figure("comparison_persons"),
            self.cautions("comparison"),
            refits,
            self.figure("bootstrap"),
            self.cautions("bootstrap"),
        ];
        Section::new("sensitivity", "Sensitivity", blocks)
    }

    pub(super) fn design(&self) -> Section<'_> {
        let raters =
            rows_of(self.tables, "workload").filter(|row| row.text("facet") == self.settings.text("rater"));
        let columns = [
            ("level", "Rater", Plain),
            ("persons", "Persons", Plain),
            ("ratings", "Ratings", Plain),
            ("omitted", "Without a score", Plain),
            ("mean_score", "Mean score", Number),
            ("lowest", "Lowest", Plain),
            ("highest", "Highest", Plain),
        ];
        let columns: Vec<Shown> = columns
            .into_iter()
            .filter(|column| column.0 != "omitted" || self.summary.count("omitted") > 0)
            .collect();
        Section::new(
            "design",
            "Design",
            [self.figure("design"), Listing::new("Workload", raters, &columns).map(Block::Table)],
        )
    }

    fn interval_heading(&self, table: &str) -> String {
        capitalised(&interval_name(only(self.tables, table).and_then(|row| row.number("interval_level"))))
    }

    fn replacement(&self) -> Option<Block<'_>> {
        let row = only(self.tables, "replacement")?;
        let (lower, upper) = row.pair("lower", "upper").filter(|ends| ends.0 < ends.1)?;
        let name = interval_name(row.number("interval_level"));
        Some(Block::Paragraph(format!(
            "For a new rater like these, the {name} of severity is {} to {} logits.",
            fixed(lower, decimals_to_show([upper])),
            fixed(upper, decimals_to_show([upper]))
        )))
    }

    fn feedback_links(&self) -> [Option<Block<'_>>; 3] {
        let (count, singled) = (self.feedback.len(), crate::figure::flagged_raters(self.tables));
        let shown =
            (0..count).filter(|&page| count <= MOST_LINKS || singled.contains(self.feedback.rater(page)));
        let links = shown
            .take(MOST_LINKS)
            .map(|page| (self.feedback.rater(page).to_owned(), self.feedback.file(page)))
            .collect();
        let rest = if count > MOST_LINKS {
            " All are in the folder named raters; these are for some who stand out."
        } else {
            ""
        };
        let about = format!(
            "Each rater has a page of their own, which names no other rater and can be sent as it is.{rest}"
        );
        [Block::Heading("Feedback pages"), Block::Paragraph(about), Block::Links(links)]
            .map(|block| (count > 0).then_some(block))
    }
}

/// Unexpected ratings. The rater's column is shown only if `also` names it.
pub(super) fn surprises<'a>(
    title: &str,
    rows: impl Iterator<Item = Record<'a>>,
    also: &[&str],
) -> Option<Listing> {
    let mut rows = rows.peekable();
    // The facets' own columns lie between the rater and the score.
    let names = rows.peek()?.table.columns().iter().map(|column| column.name.as_str());
    let facets = names.skip_while(|&name| name != "rater").skip(1).take_while(|&name| name != "score");
    let headings: Vec<(&str, String)> = ["person"]
        .into_iter()
        .chain(also.iter().copied())
        .chain(facets)
        .map(|name| (name, capitalised(name)))
        .collect();
    let mut columns: Vec<Shown> =
        headings.iter().map(|(name, heading)| (*name, heading.as_str(), Plain)).collect();
    columns.extend([
        ("score", "Score", Plain),
        ("expected_score", "Expected", Number),
        ("line", "Line in the file", Plain),
    ]);
    Listing::new(title, rows, &columns)
}
