//! The report's section on the raters.

use super::contents::{Contents, listed};
use super::document::{Block, Section};
use super::listing::Show::{Number, Percent, Plain, Word};
use crate::format::{decimals_to_show, finite, fixed, interval_name, short};
use mfrm_inference::RaterFlag;
use mfrm_report::Part;

/// With more raters than this, the report links to the feedback pages of those who stand out.
const MOST_LINKS: usize = 60;

impl Contents<'_> {
    pub fn raters(&self) -> Section<'_> {
        let appraisal = self.appraisal;
        let rule = format!(
            "The effect is what a rater adds to an average person's score. A rater is called severe or lenient when it reaches {} points and chance does not explain it.",
            short(appraisal.settings.notable_effect, 4)
        );
        let logits = "Severity is in logits, the unit of every measure here: a rater one logit more severe treats a person as if they were one logit less able.";
        let blocks = [
            Some(Block::Paragraph(logits.into())),
            self.figure("raters"),
            self.cautions(Part::Intervals),
            listed("The raters, with those who stand out first", "rater_review", &appraisal.by_effect())
                .column("Rater", Plain, |row| &row.rater)
                .column("Marking", Word, |row| row.leaning.name())
                .column("Pattern", Word, |row| row.flag.as_ref().map(RaterFlag::flag))
                .column("Effect on scores", Number, |row| row.score_effect)
                .column("Severity", Number, |row| row.interval.estimate)
                .range(&interval_name(appraisal.level), |row| [row.interval.lower, row.interval.upper])
                .column("Persons", Plain, |row| row.persons)
                .block(&rule),
            self.replacement(),
            listed("Consistency and use of the scale", "flags", &appraisal.by_flag())
                .column("Rater", Plain, |row| &row.rater)
                .column("Inconsistency", Number, |row| row.inconsistency.value)
                .range("Chance range", |row| [row.inconsistency.lower, row.inconsistency.upper])
                .column("Use of the middle", Number, |row| row.middle_use.value)
                .range("Chance range", |row| [row.middle_use.lower, row.middle_use.upper])
                .column("Pattern", Word, |row| row.flag())
                .block(
                    "A value above its range raises a flag. Inconsistency is about 1 for a typical rater.",
                ),
            self.cautions(Part::Flags),
            self.agreement(),
        ];
        Section::new("raters", "Raters", blocks.into_iter().chain(self.feedback_links()))
    }

    fn replacement(&self) -> Option<Block<'_>> {
        let (interval, level) = self.results().replacement()?;
        let (lower, upper) = finite(interval.lower, interval.upper).filter(|ends| ends.0 < ends.1)?;
        let [lower, upper] = [lower, upper].map(|end| fixed(end, decimals_to_show([upper])));
        let name = interval_name(level);
        Some(Block::Paragraph(format!(
            "For a new rater like these, the {name} of severity is {lower} to {upper} logits."
        )))
    }

    fn agreement(&self) -> Option<Block<'_>> {
        let (_, raters) = self
            .results()
            .diagnosis()?
            .agreement
            .split_first()
            .filter(|(panel, _)| panel.opportunities > 0)?;
        let mut rows = Vec::from_iter(raters);
        rows.sort_by_key(|row| !row.rater.as_ref().is_some_and(|rater| self.appraisal.is_singled_out(rater)));
        listed("Agreement with other raters of the same work", "agreement", &rows)
            .column("Rater", Plain, |row| row.rater.as_ref())
            .column("Pairs of ratings", Plain, |row| row.opportunities)
            .column("Same score", Percent, |row| row.share(row.exact as f64))
            .column("Expected", Percent, |row| row.share(row.expected))
            .column("Within one category", Percent, |row| row.share(row.adjacent as f64))
            .block("")
    }

    fn feedback_links(&self) -> [Option<Block<'_>>; 3] {
        let count = self.feedback.len();
        let shown = (0..count)
            .filter(|&page| count <= MOST_LINKS || self.appraisal.is_singled_out(self.feedback.rater(page)));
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
