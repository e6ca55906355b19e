//! Estimates with their intervals: of raters, persons and fixed facets, in three views.

use super::drawing::{Design, legend};
use super::options::{Sort, View};
use super::plotted::{Plotted, lacking};
use super::source::Source;
use crate::RenderError;
use crate::format::{capitalised, finite, interval_name};
use crate::groups::{Groups, members};
use crate::plot::{
    Axis, Chart, Ink, Layer, Mark, Panel, Panels, Ranges, Row, Rows, Sample, Span, Stroke, Xy,
};
use mfrm_inference::Interval;
use mfrm_score::{PersonScore, ScoreStatus};
use mfrm_table::{Label, Level, Limit, Stat};

const NOT_A_GRADE: &str =
    "Severity is not a grade, and each interval is for one rater, not for a difference between two.";

/// One row of a figure of estimates.
pub struct Estimate {
    facet: Option<Label>,
    pub label: Label,
    pub estimate: Stat,
    pub lower: Limit,
    pub upper: Limit,
    pub mark: Mark,
    /// The normal interval beside a bootstrap's.
    normal: Option<Interval>,
}

/// A set of estimates, and the words for them.
struct Estimates<'a> {
    groups: Groups<&'a Estimate>,
    unit: &'static str,
    /// What is estimated.
    quantity: &'static str,
    title: &'static str,
    ends: [&'static str; 2],
    caution: &'static str,
    level: Level,
}

const NORMAL: Stroke = Stroke { width: 1.4, ..Stroke::REFERENCE };

pub fn raters(source: Source) -> Result<Design, RenderError> {
    let intervals = source.need(source.results().intervals(), "a fit")?;
    let rows = intervals.raters.iter().map(|row| Estimate {
        mark: if source.is_singled_out(&row.rater) { Mark::FLAGGED } else { Mark::DOT },
        ..Estimate::new(&row.rater, row.interval)
    });
    Ok(Estimates::of_raters(&rows.collect::<Vec<_>>(), intervals.level).design(source))
}

pub fn persons(source: Source) -> Result<Design, RenderError> {
    const NEEDS: &str = "the result of `score()`";
    let rows: Vec<Estimate> = source.persons(NEEDS)?.into_iter().map(Estimate::of_person).collect();
    let estimates = Estimates {
        groups: vec![(Label::default(), rows.iter().collect())],
        unit: "person",
        quantity: "measure",
        title: "Measures of persons",
        ends: ["lower", "higher"],
        caution: "These intervals take the calibration as known.",
        level: source.need(source.results().scores(), NEEDS)?.level,
    };
    Ok(estimates.design(source))
}

pub fn measures(source: Source) -> Result<Design, RenderError> {
    let intervals = source.need(source.results().intervals(), "a fit")?;
    let rows = intervals.measures.iter();
    let rows: Vec<Estimate> = rows
        .map(|row| Estimate { facet: Some(row.facet.clone()), ..Estimate::new(&row.level, row.interval) })
        .collect();
    let facet = |row: &&Estimate| row.facet.clone().unwrap_or_default();
    let estimates = Estimates {
        groups: source.facets(&rows, facet, |facet| Some(facet) != source.rater_column())?,
        unit: "level",
        quantity: "difficulty",
        title: "Difficulty of each level",
        ends: ["easier", "harder"],
        caution: "Each interval is for one level, not for a difference between two.",
        level: intervals.level,
    };
    Ok(estimates.design(source))
}

pub fn bootstrap(source: Source) -> Result<Design, RenderError> {
    let bootstrap = source.need(source.results().bootstrap(), "the result of `bootstrap()`")?;
    let rows = bootstrap.raters().into_iter();
    let rows: Vec<Estimate> = rows
        .map(|row| Estimate { normal: Some(row.normal), ..Estimate::new(&row.rater, row.interval) })
        .collect();
    let estimates = Estimates {
        title: "Bootstrap intervals for severity",
        caution: "The bootstrap is a comparison, not a correction.",
        ..Estimates::of_raters(&rows, bootstrap.level())
    };
    let is_unbounded = |row: &Estimate| row.limits().is_some_and(|ends| (ends.1 - ends.0).is_infinite());
    let legend = legend([
        (
            source.options.show_intervals,
            Sample::Line(Stroke::MAIN),
            &format!("Bootstrap {}", interval_name(estimates.level)),
        ),
        (rows.iter().any(|row| row.beside(source).is_some()), Sample::Line(NORMAL), "Normal interval"),
        (rows.iter().any(is_unbounded), Sample::Arrow, "Unbounded limit"),
    ]);
    Ok(Design { legend, ..estimates.design(source) })
}

impl Estimate {
    fn new(label: &Label, Interval { estimate, lower, upper, .. }: Interval) -> Self {
        Self { facet: None, label: label.clone(), estimate, lower, upper, mark: Mark::DOT, normal: None }
    }

    pub fn of_person(row: &PersonScore) -> Self {
        let mark = if row.status == ScoreStatus::PriorOnly { Mark::RING } else { Mark::DOT };
        let (label, lower, upper) = (row.person.clone(), row.lower.into(), row.upper.into());
        Self { facet: None, label, estimate: row.estimate, lower, upper, mark, normal: None }
    }

    pub fn is_prior(&self) -> bool {
        self.mark == Mark::RING
    }

    /// Where its mark goes. A person with no ratings has no estimate, only the population's interval.
    pub fn centre(&self) -> Option<f64> {
        let prior = || self.finite_limits().filter(|_| self.is_prior());
        self.estimate.value().or_else(|| prior().map(|(lower, upper)| lower.midpoint(upper)))
    }

    pub fn finite_limits(&self) -> Option<(f64, f64)> {
        finite(self.lower, self.upper)
    }

    fn limits(&self) -> Option<(f64, f64)> {
        self.lower.value().zip(self.upper.value())
    }

    fn width(&self) -> Option<f64> {
        self.finite_limits().map(|(lower, upper)| upper - lower)
    }

    fn beside(&self, source: Source) -> Option<Span> {
        let normal = self.normal.filter(|_| source.options.show_normal && source.options.show_intervals)?;
        finite(normal.lower, normal.upper)
            .map(|(lower, upper)| Span { drop: 0.3, ..Span::new(lower, upper, NORMAL) })
    }

    fn omission(&self, view: View) -> Option<&'static str> {
        match view {
            _ if self.centre().is_none() => Some("no estimate"),
            View::Precision if self.width().is_none() => Some("no finite interval"),
            View::Distribution if self.is_prior() => Some("prior only"),
            _ => None,
        }
    }
}

impl<'a> Estimates<'a> {
    fn of_raters(rows: &'a [Estimate], level: Level) -> Self {
        Self {
            groups: vec![(Label::default(), rows.iter().collect())],
            unit: "rater",
            quantity: "severity",
            title: "Severity of raters",
            ends: ["more lenient", "more severe"],
            caution: NOT_A_GRADE,
            level,
        }
    }

    fn design(&self, source: Source) -> Design {
        let (view, rows, interval) = (source.view(), members(&self.groups), interval_name(self.level));
        let Self { unit, quantity, .. } = self;
        let has_intervals = source.options.show_intervals && rows.iter().any(|row| row.limits().is_some());
        let (title, caption, chart) = match view {
            View::Precision => (
                format!("{}: precision", self.title),
                format!(
                    "The width of each {unit}'s {interval} against their {quantity}. Lower is more precise."
                ),
                Chart::Panels(self.precision(source)),
            ),
            View::Distribution => (
                format!("{}: distribution", self.title),
                format!("The share of {unit}s at or below each {quantity}, with a tick for each."),
                Chart::Panels(self.distribution(source)),
            ),
            _ => (
                self.title.to_owned(),
                format!(
                    "Each {unit}'s {quantity}{}.",
                    if has_intervals { format!(", with its {interval}") } else { String::new() }
                ),
                Chart::Rows(self.rows(source)),
            ),
        };
        let has = |mark: Mark| view != View::Distribution && rows.iter().any(|row| row.mark == mark);
        let (has_priors, has_flags) = (has(Mark::RING), has(Mark::FLAGGED));
        let caution = match view {
            View::Distribution => "These are the estimates, which do not spread as the population does.",
            _ => self.caution,
        };
        let legend = legend([
            (has_priors, Sample::Mark(Mark::DOT), "From ratings"),
            (has_priors, Sample::Mark(Mark::RING), "No ratings: the population's mean"),
            (has_flags, Sample::Mark(Mark::FLAGGED), "Worth a conversation"),
        ]);
        Design { title, caption, caution, chart, legend, data: self.data(&rows, source), unit }
    }

    fn data(&self, rows: &[&Estimate], source: Source) -> Plotted {
        let marks = [Mark::DOT, Mark::RING, Mark::FLAGGED];
        let words = marks
            .map(|mark| (Label::from(mark.name()), Label::from(mark.ink.colour(source.options.palette))));
        let words = |row: &Estimate| &words[marks.iter().position(|&mark| mark == row.mark).unwrap_or(0)];
        let data = Plotted::new(
            rows,
            |row| row.omission(source.view()).map(String::from),
            |mut table| {
                if self.unit == "level" {
                    table = table.column("facet", |row| row.facet.as_ref());
                }
                table = table
                    .column("label", |row| &row.label)
                    .column("estimate", |row| row.estimate)
                    .column("lower", |row| row.lower)
                    .column("upper", |row| row.upper)
                    .column("width", |row| row.width())
                    .column("shape", |row| &words(row).0)
                    .column("colour", |row| &words(row).1);
                if rows.iter().all(|row| row.normal.is_none()) {
                    return table;
                }
                table
                    .column("included", |row| row.omission(source.view()).is_none())
                    .column("normal_lower", |row| row.normal.map(|own| own.lower))
                    .column("normal_upper", |row| row.normal.map(|own| own.upper))
            },
        );
        Plotted { priors: rows.iter().filter(|row| row.is_prior()).count(), ..data }
    }

    fn axis(&self) -> Axis {
        Axis::new(format!("{} (logits)", capitalised(self.quantity)))
    }

    fn rows(&self, source: Source) -> Rows {
        let options = source.options;
        let row = |own: &Estimate| {
            let (centre, mark) = (own.centre(), own.mark);
            let interval = own.limits().filter(|_| options.show_intervals && centre.is_some());
            let span = interval.map(|ends| Span::new(ends.0, ends.1, Stroke::solid(mark.ink, 1.6)));
            Row {
                label: own.label.clone(),
                marks: centre.map(|centre| (centre, mark)).into_iter().collect(),
                spans: span.into_iter().chain(own.beside(source)).collect(),
                absence: lacking([own.estimate]).filter(|_| centre.is_none()).unwrap_or_default(),
                notable: mark == Mark::FLAGGED,
            }
        };
        let group = |(title, rows): &(Label, Vec<&Estimate>)| {
            let key = |row: &Estimate| match options.sort {
                Sort::Uncertainty => row.limits().map(|ends| ends.1 - ends.0),
                _ => row.centre(),
            };
            (title.to_string(), sorted(rows, options.sort, key).into_iter().map(row).collect())
        };
        let groups = self.groups.iter().map(group).collect();
        Rows {
            groups,
            axis: self.axis(),
            reference: options.reference,
            ends: Some(self.ends),
            labels: options.show_labels,
        }
    }

    fn precision(&self, source: Source) -> Panels {
        let layers = |rows: &[&Estimate]| {
            let points = |mark: Mark| {
                let own = rows.iter().filter(|row| row.mark == mark);
                let point = |row: &&Estimate| Some((row.centre().zip(row.width())?, row.label.clone()));
                Layer::Points(own.filter_map(point).collect(), mark)
            };
            let headroom = Layer::Reach(1.15 * rows.iter().filter_map(|row| row.width()).fold(0.0, f64::max));
            [Mark::DOT, Mark::RING, Mark::FLAGGED].map(points).into_iter().chain([headroom]).collect()
        };
        self.panels(
            source,
            Axis::new(format!("Width of the {} (logits)", interval_name(self.level))).starting_at(0.0),
            layers,
        )
    }

    fn distribution(&self, source: Source) -> Panels {
        let layers = |rows: &[&Estimate]| {
            let shown = rows.iter().filter(|row| row.omission(View::Distribution).is_none());
            let mut values: Vec<f64> = shown.filter_map(|row| row.estimate.value()).collect();
            values.sort_by(f64::total_cmp);
            let share = |rank: usize| rank as f64 / values.len() as f64;
            let steps =
                values.iter().enumerate().flat_map(|(rank, &x)| [(x, share(rank)), (x, share(rank + 1))]);
            let steps: Vec<Xy> = steps.collect();
            vec![Layer::Curve(steps, Stroke::solid(Ink::Main, 1.8), String::new()), Layer::Rug(values)]
        };
        self.panels(source, Axis::new("Share at or below").between(-0.05, 1.02), layers)
    }

    fn panels(&self, source: Source, y: Axis, layers: impl Fn(&[&Estimate]) -> Vec<Layer>) -> Panels {
        let panel = |(title, rows): &(Label, Vec<&Estimate>)| {
            Panel::new(
                &**title,
                source.options.reference.map(Layer::Vertical).into_iter().chain(layers(rows)).collect(),
            )
        };
        let panels = Panels::new(self.axis(), y, Ranges::Shared, self.groups.iter().map(panel).collect());
        Panels { labels: source.options.show_labels, ..panels }
    }
}

/// The rows in rising order of `key`, with those that have none last.
pub fn sorted<'a, Row>(rows: &[&'a Row], sort: Sort, key: impl Fn(&Row) -> Option<f64>) -> Vec<&'a Row> {
    let mut keyed: Vec<_> = rows.iter().map(|&row| (key(row), row)).collect();
    if sort != Sort::Input {
        keyed.sort_by(|a, b| match (a.0, b.0) {
            (Some(a), Some(b)) => a.total_cmp(&b),
            (a, b) => b.is_some().cmp(&a.is_some()),
        });
    }
    keyed.into_iter().map(|pair| pair.1).collect()
}
