//! A page for each rater. It is built only from that rater's rows and from unnamed numbers.

use super::answers::effect;
use super::document::{Answer, Block, Document, Section};
use super::notes;
use super::sections::surprises;
use crate::figure::{Design, legend, plotted};
use crate::format::{counted, interval_name, percent};
use crate::plot::{
    Axis, Chart, Extent, Ink, Layer, Mark, Panels, Row, Rows, Sample, Span, Stroke, histogram,
};
use crate::record::{Record, gathered, only, rows_of};
use crate::{Drawing, FigureOptions};
use mfrm_table::{Label, Tables};
use std::collections::HashMap;

/// Fewer colleagues than this could be told apart, so they are not drawn. More than that become a histogram.
const DRAWN_COLLEAGUES: std::ops::RangeInclusive<usize> = 3..=60;
/// A rating is worth discussing from this standardised residual.
const SURPRISING: f64 = 2.0;
const LONGEST_NAME: usize = 24;

/// The feedback pages of a report, one for each rater, in the order of the raters.
pub struct Feedback<'a> {
    tables: &'a Tables,
    raters: Vec<Record<'a>>,
    /// Everyone's severity, rising, so that the order says nothing of who is who.
    severities: Vec<f64>,
    bars: Vec<(Extent, f64)>,
    category_use: Own<'a>,
    agreement: Own<'a>,
    unexpected: Own<'a>,
}

/// Each rater's rows of a table.
struct Own<'a>(HashMap<Label, Vec<Record<'a>>>);

impl<'a> Feedback<'a> {
    pub(super) fn new(tables: &'a Tables) -> Self {
        // Nobody should be handed a verdict from a fit that failed its checks.
        let is_ready = only(tables, "summary").is_some_and(|summary| summary.is("ready"));
        let raters: Vec<Record> = rows_of(tables, "rater_review").filter(|_| is_ready).collect();
        let mut severities: Vec<f64> = raters.iter().filter_map(|row| row.number("estimate")).collect();
        severities.sort_by(f64::total_cmp);
        let bars = histogram(&severities, Extent::of(severities.iter().copied()), 40.0);
        let own = |table| Own(gathered(rows_of(tables, table), "rater").into_iter().collect());
        let [category_use, agreement, unexpected] =
            ["category_use", "agreement", "rater_unexpected"].map(own);
        Self { tables, raters, severities, bars, category_use, agreement, unexpected }
    }

    /// The number of pages. A fit that is not ready has none.
    pub fn len(&self) -> usize {
        self.raters.len()
    }

    /// Whether there are no pages.
    pub fn is_empty(&self) -> bool {
        self.raters.is_empty()
    }

    /// The rater of a page, counted from 0.
    pub fn rater(&self, page: usize) -> &'a str {
        self.raters[page].text("rater")
    }

    /// The page's place in the archive. Its number keeps it distinct, whatever is left of the rater's name.
    pub fn file(&self, page: usize) -> String {
        let words: Vec<&str> = self
            .rater(page)
            .split(|c: char| !c.is_ascii_alphanumeric())
            .filter(|word| !word.is_empty())
            .collect();
        let name: String =
            words.iter().flat_map(|word| ['-'].into_iter().chain(word.chars())).take(LONGEST_NAME).collect();
        format!("raters/{:0digits$}{name}.html", page + 1, digits = self.len().to_string().len())
    }

    /// A page that needs no other file, and names no other rater.
    pub fn html(&self, page: usize) -> String {
        let (review, rater) = (self.raters[page], self.rater(page));
        let (severity, scale) = (self.severity(review), self.scale_use(rater));
        let surprising =
            |row: &Record| row.number("standardized_residual").is_some_and(|z| z.abs() >= SURPRISING);
        let ratings = surprises(
            "Your scores furthest from what was expected",
            self.unexpected.of(rater).iter().copied().filter(surprising),
            &[],
        );
        let chance = "The expectation rests on the person's ratings and on your own severity. Every rater has a few surprises, and you may have seen what others missed.";
        let ratings = match ratings {
            Some(listing) => Some(Block::Table(listing.noting(chance).unlinked())),
            None => self
                .tables
                .get("rater_unexpected")
                .map(|_| Block::Paragraph("None of your scores was far from what was expected.".into())),
        };
        let caution = "Severity is not a grade: a severe or lenient rater can be an excellent one, and fair averages allow for it.";
        let cautions =
            notes(self.tables, "caution").chain([caution.into()]).map(|text| Some(Block::Caution(text)));
        let sections = [
            Section::new(
                "severity",
                "Your severity",
                [severity.as_ref().map(|figure| Block::Figure(figure, None))].into_iter().chain(cautions),
            ),
            Section::new(
                "scale",
                "Your use of the scale",
                [scale.as_ref().map(|figure| Block::Figure(figure, None))],
            ),
            Section::new("ratings", "Ratings worth discussing", [ratings]),
        ];
        let is_anonymous = only(self.tables, "settings").is_some_and(|settings| settings.is("anonymized"));
        let privacy =
            if is_anonymous { "" } else { " It may hold the identifiers of persons whom you rated." };
        Document {
            title: format!("Feedback for {rater}"),
            subtitle: format!("From your ratings of {}.", counted(review.count("persons"), "person")),
            answers: &[severity_answer(review), self.agreement_answer(review)],
            sections: sections.into_iter().filter(|section| !section.blocks.is_empty()).collect(),
            footer: format!(
                "Written by mfrm {}. This page is for you alone.{privacy}",
                env!("CARGO_PKG_VERSION")
            ),
        }
        .html()
    }

    fn agreement_answer(&self, review: Record) -> Answer {
        let flag = review.text("flag");
        let headline = match flag {
            "none" => "There is no sign of inconsistency.",
            "" | "not_tested" => "Your consistency could not be checked.",
            "central" => "You use the middle of the scale more than your colleagues.",
            "inconsistent" => "Your scores depart from your colleagues' by more than chance.",
            _ => "Your scores are unusually inconsistent, and drawn to the middle.",
        };
        let agreement = self.agreement.of(review.text("rater")).first().and_then(|row| {
            let (exact, expected) = row.pair("exact_share", "expected_share")?;
            Some(format!(
                "In {} with a colleague who marked the same work, you gave the same score {} of the time. Given your severities, {} was expected.",
                counted(row.count("opportunities"), "comparison"),
                percent(exact),
                percent(expected)
            ))
        });
        let is_flagged = flag.contains("inconsistent") || flag.contains("central");
        Answer::new("How well do you agree with others?", headline).attention(is_flagged).with(agreement)
    }

    fn severity(&self, review: Record) -> Option<Drawing> {
        let (own, interval) = (review.number("estimate")?, review.pair("lower", "upper"));
        let (you, stroke) = (Mark::FLAGGED, Stroke::solid(Ink::Second, 1.8));
        let (axis, others) = (Axis::new("Severity (logits)"), self.severities.len() - 1);
        let (chart, colleagues) = if others > *DRAWN_COLLEAGUES.end() {
            let height = 1.15 * self.bars.iter().map(|bar| bar.1).fold(0.0, f64::max);
            let layers = vec![
                Layer::Bars(self.bars.clone(), Ink::Pale),
                Layer::Segments(
                    interval.map(|ends| ((ends.0, height), (ends.1, height))).into_iter().collect(),
                    stroke,
                ),
                Layer::Points(vec![((own, height), "You".into())], you),
            ];
            let y = Axis::new("Number of raters").between(0.0, 1.15 * height).whole();
            (
                Chart::Panels(Panels::single(axis, y, layers)),
                " The bars count all the raters; further right is more severe.",
            )
        } else {
            let spans = interval.map(|ends| Span::new(ends.0, ends.1, stroke)).into_iter().collect();
            let mut rows =
                vec![Row { label: "You".into(), marks: vec![(own, you)], spans, ..Row::default() }];
            let mut marks: Vec<(f64, Mark)> =
                self.severities.iter().map(|&severity| (severity, Mark::RING)).collect();
            marks.remove(self.severities.partition_point(|&severity| severity < own));
            rows.extend(DRAWN_COLLEAGUES.contains(&others).then(|| Row {
                label: "Colleagues".into(),
                marks,
                ..Row::default()
            }));
            let ends = Some(["more lenient", "more severe"]);
            let note = if rows.len() > 1 { " Each ring is a colleague." } else { "" };
            (
                Chart::Rows(Rows {
                    groups: vec![(String::new(), rows)],
                    axis,
                    reference: Some(0.0),
                    ends,
                    labels: None,
                }),
                note,
            )
        };
        let with = interval.map(|_| format!(", with its {}", interval_name(review.number("interval_level"))));
        let caption = format!("Your severity{}.{colleagues}", with.unwrap_or_default());
        let data = plotted(&[review], &[], &["estimate"]);
        Some(figure(Design {
            title: "You among your colleagues".into(),
            caption,
            caution: "",
            chart,
            legend: Vec::new(),
            data,
            unit: "estimate",
        }))
    }

    fn scale_use(&self, rater: &str) -> Option<Drawing> {
        let rows = Some(self.category_use.of(rater)).filter(|rows| !rows.is_empty())?;
        let each =
            |column| (0..).map(f64::from).zip(rows.iter().map(move |row| row.number(column).unwrap_or(0.0)));
        let bars = each("count").map(|(x, count)| (Extent(x - 0.36, x + 0.36), count)).collect();
        let layers = vec![Layer::Bars(bars, Ink::Pale), Layer::dots(each("expected"), Mark::DIAMOND)];
        let x = Axis::new("Score").named(rows.iter().map(|row| row.label("score").to_string()).collect());
        Some(figure(Design {
            title: "How often you gave each score".into(),
            caption:
                "The diamonds show what to expect from a consistent rater of your severity with the same persons."
                    .into(),
            caution: "",
            chart: Chart::Panels(Panels::single(x, Axis::new("Ratings").starting_at(0.0).whole(), layers)),
            legend: legend([
                (true, Sample::Bar(Ink::Pale, 1.0), "You"),
                (true, Sample::Mark(Mark::DIAMOND), "Expected"),
            ]),
            data: plotted(rows, &["score"], &["count"]),
            unit: "score",
        }))
    }
}

impl std::fmt::Debug for Feedback<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Feedback").field("pages", &self.len()).finish_non_exhaustive()
    }
}

impl<'a> Own<'a> {
    fn of(&self, rater: &str) -> &[Record<'a>] {
        self.0.get(rater).map_or(&[], Vec::as_slice)
    }
}

fn severity_answer(review: Record) -> Answer {
    const QUESTION: &str = "How severe are you?";
    let word = review.text("severity");
    if matches!(word, "severe" | "lenient") {
        let detail = [format!("You are scoring {}.", effect(review))];
        return Answer::new(QUESTION, format!("More {word} than your colleagues."))
            .attention(true)
            .with(detail);
    }
    let detail = review.number("score_effect").map(|size| match size {
        _ if size.abs() < 0.005 => "Your scores are level with those of an average rater.".into(),
        _ => format!(
            "You are scoring about {}. That is too small, or too uncertain, to act on.",
            effect(review)
        ),
    });
    let headline =
        if word == "none" { "Not notably severe or lenient." } else { "These ratings cannot say." };
    Answer::new(QUESTION, headline).with(detail)
}

fn figure(design: Design) -> Drawing {
    Drawing::new(design, FigureOptions::default(), Vec::new())
}
