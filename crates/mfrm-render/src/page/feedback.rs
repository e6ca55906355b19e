//! A page for each rater. It is built only from that rater's rows and from unnamed numbers.

use super::document::{Answer, Block, Document, Section};
use super::listing::{Listing, Show};
use super::surprises;
use super::wording::{effect, notes};
use crate::figure::{Design, Plotted, legend};
use crate::format::{counted, finite, interval_name, percent, written};
use crate::plot::{
    Axis, Chart, Extent, Ink, Layer, Mark, Panels, Row, Rows, Sample, Span, Stroke, histogram,
};
use crate::{Drawing, FigureOptions};
use mfrm_diagnose::{Agreement, CategoryUse, Diagnosis, Residual};
use mfrm_report::{Appraisal, Digest, Leaning, Part, RaterReview, Verdict, is_worth_discussing};
use std::collections::HashMap;

/// Fewer colleagues than this could be told apart, so they are not drawn. More than that become a histogram.
const DRAWN_COLLEAGUES: std::ops::RangeInclusive<usize> = 3..=60;
const LONGEST_NAME: usize = 24;

/// The feedback pages of a report, one for each rater, in the order of the raters.
pub struct Feedback<'a> {
    digest: &'a Digest,
    appraisal: &'a Appraisal,
    diagnosis: Option<&'a Diagnosis>,
    raters: &'a [RaterReview],
    /// Everyone's severity, rising, so that the order says nothing of who is who.
    severities: Vec<f64>,
    bars: Vec<(Extent, f64)>,
    own: HashMap<&'a str, Own<'a>>,
}

/// One rater's rows of a diagnosis.
#[derive(Default)]
struct Own<'a> {
    category_use: Vec<&'a CategoryUse>,
    agreement: Option<&'a Agreement>,
    surprises: Vec<&'a Residual>,
}

impl<'a> Feedback<'a> {
    pub(super) fn new(digest: &'a Digest, appraisal: &'a Appraisal) -> Self {
        // Nobody should be handed a verdict from a fit that failed its checks.
        let raters = if appraisal.soundness.verdict == Verdict::NotReady { &[] } else { &*appraisal.raters };
        let mut severities: Vec<f64> =
            raters.iter().filter_map(|row| row.interval.estimate.value()).collect();
        severities.sort_by(f64::total_cmp);
        let bars = histogram(&severities, Extent::of(severities.iter().copied()), 40.0);
        let diagnosis = digest.results().diagnosis();
        let mut own: HashMap<&str, Own> = HashMap::new();
        if let Some(diagnosis) = diagnosis {
            for row in &diagnosis.category_use {
                own.entry(&row.rater).or_default().category_use.push(row);
            }
            for (rater, row) in diagnosis.agreement.iter().filter_map(|row| Some((row.rater.as_ref()?, row)))
            {
                own.entry(rater).or_default().agreement = Some(row);
            }
            for row in diagnosis.rater_unexpected.iter().flatten().filter(|row| is_worth_discussing(row)) {
                own.entry(&row.levels[0]).or_default().surprises.push(row);
            }
        }
        Self { digest, appraisal, diagnosis, raters, severities, bars, own }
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
        &self.raters[page].rater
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
        let (review, rater, nothing) = (&self.raters[page], self.rater(page), Own::default());
        let own = self.own.get(rater).unwrap_or(&nothing);
        let (severity, scale) = (self.severity(review), self.scale_use(&own.category_use));
        let chance = "The expectation rests on the person's ratings and on your own severity. Every rater has a few surprises, and you may have seen what others missed.";
        let ratings =
            self.diagnosis.filter(|diagnosis| diagnosis.rater_unexpected.is_some()).map(|diagnosis| {
                let lister = Listing::of("Your scores furthest from what was expected", None, &own.surprises);
                let lister =
                    surprises::columns(lister.column("Person", Show::Plain, |row| &row.person), diagnosis);
                let none = || Block::Paragraph("None of your scores was far from what was expected.".into());
                lister.noting(chance).map_or_else(none, Block::Table)
            });
        let caution = "Severity is not a grade: a severe or lenient rater can be an excellent one, and fair averages allow for it.";
        let cautions =
            notes(self.digest, Part::Caution).chain([caution.into()]).map(|text| Some(Block::Caution(text)));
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
        let is_anonymous = self.appraisal.settings.anonymized;
        let privacy =
            if is_anonymous { "" } else { " It may hold the identifiers of persons whom you rated." };
        Document {
            title: format!("Feedback for {rater}"),
            subtitle: format!("From your ratings of {}.", counted(review.persons, "person")),
            answers: &[severity_answer(review), agreement_answer(review, own.agreement)],
            sections: sections.into_iter().filter(|section| !section.blocks.is_empty()).collect(),
            footer: format!(
                "Written by mfrm {}. This page is for you alone.{privacy}",
                env!("CARGO_PKG_VERSION")
            ),
        }
        .html()
    }

    fn severity(&self, review: &RaterReview) -> Option<Drawing> {
        let (own, interval) =
            (review.interval.estimate.value()?, finite(review.interval.lower, review.interval.upper));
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
        let with = interval.map(|_| format!(", with its {}", interval_name(self.appraisal.level)));
        let caption = format!("Your severity{}.{colleagues}", with.unwrap_or_default());
        let data = Plotted::whole(&[own], |table| table.column("estimate", |&own| own));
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

    fn scale_use(&self, rows: &[&CategoryUse]) -> Option<Drawing> {
        let scale = &self.diagnosis.filter(|_| !rows.is_empty())?.scale;
        let each = || (0..).map(f64::from).zip(rows);
        let bars = each().map(|(x, row)| (Extent(x - 0.36, x + 0.36), row.count as f64)).collect();
        let expected = Layer::dots(each().map(|(x, row)| (x, row.expected)), Mark::DIAMOND);
        let layers = vec![Layer::Bars(bars, Ink::Pale), expected];
        let x = Axis::new("Score")
            .named(rows.iter().map(|row| written(&scale.cell(row.category)).to_string()).collect());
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
            data: Plotted::whole(rows, |table| table.column("count", |row| row.count)),
            unit: "score",
        }))
    }
}

impl std::fmt::Debug for Feedback<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Feedback").field("pages", &self.len()).finish_non_exhaustive()
    }
}

fn agreement_answer(review: &RaterReview, agreement: Option<&Agreement>) -> Answer {
    let is_tested = review.flag.as_ref().is_some_and(|flag| flag.is_tested());
    let headline = match (review.is_inconsistent(), review.is_central()) {
        (true, true) => "Your scores are unusually inconsistent, and drawn to the middle.",
        (true, false) => "Your scores depart from your colleagues' by more than chance.",
        (false, true) => "You use the middle of the scale more than your colleagues.",
        _ if is_tested => "There is no sign of inconsistency.",
        _ => "Your consistency could not be checked.",
    };
    let agreement = agreement.and_then(|row| {
        Some(format!(
            "In {} with a colleague who marked the same work, you gave the same score {} of the time. Given your severities, {} was expected.",
            counted(row.opportunities as usize, "comparison"),
            percent(row.share(row.exact as f64).value()?),
            percent(row.share(row.expected).value()?)
        ))
    });
    let is_flagged = review.is_inconsistent() || review.is_central();
    Answer::new("How well do you agree with others?", headline).attention(is_flagged).with(agreement)
}

fn severity_answer(review: &RaterReview) -> Answer {
    const QUESTION: &str = "How severe are you?";
    if review.leaning.is_notable() {
        let detail = [format!("You are scoring {}.", effect(review))];
        return Answer::new(QUESTION, format!("More {} than your colleagues.", review.leaning.name()))
            .attention(true)
            .with(detail);
    }
    let detail = review.score_effect.value().map(|size| match size {
        _ if size.abs() < 0.005 => "Your scores are level with those of an average rater.".into(),
        _ => format!(
            "You are scoring about {}. That is too small, or too uncertain, to act on.",
            effect(review)
        ),
    });
    let headline = if review.leaning == Leaning::Neither {
        "Not notably severe or lenient."
    } else {
        "These ratings cannot say."
    };
    Answer::new(QUESTION, headline).with(detail)
}

fn figure(design: Design) -> Drawing {
    Drawing::new(design, FigureOptions::default(), [])
}
