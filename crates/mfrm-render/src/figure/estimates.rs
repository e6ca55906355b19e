//! Estimates with their intervals: of raters, persons and fixed facets, in three views.

use super::{Design, Groups, Sort, Source, View, chosen, legend, members};
use crate::RenderError;
use crate::format::{capitalised, interval_name};
use crate::plot::{
    Axis, Chart, Ink, Layer, Mark, Panel, Panels, Ranges, Row, Rows, Sample, Span, Stroke, Xy,
};
use crate::record::{Record, gathered, only, records, rows_of};
use mfrm_table::{Label, Table, Tables};
use std::collections::HashSet;

const NOT_A_GRADE: &str =
    "Severity is not a grade, and each interval is for one rater, not for a difference between two.";

/// The raters whom the report singles out.
pub(crate) fn flagged_raters(tables: &Tables) -> HashSet<&str> {
    rows_of(tables, "rater_review").filter(|row| row.is("discuss")).map(|row| row.text("rater")).collect()
}

/// A set of estimates, and the words for them.
struct Estimates<'a> {
    groups: Groups<'a>,
    label: &'static str,
    unit: &'static str,
    /// What is estimated.
    quantity: &'static str,
    title: &'static str,
    ends: [&'static str; 2],
    caution: &'static str,
    level: Option<f64>,
    flagged: HashSet<&'a str>,
}

pub fn raters(source: Source) -> Result<Design, RenderError> {
    let table = source.table("rater_review", "a fit").or_else(|_| source.table("raters", "a fit"))?;
    Ok(Estimates::of_raters(source, records(table).collect()).design(source))
}

pub fn persons(source: Source) -> Result<Design, RenderError> {
    let mut rows: Vec<Record> = records(source.table("persons", "the result of `mfrm score`")?).collect();
    if !source.options.persons.is_empty() {
        rows = members(&chosen(gathered(rows, "person"), &source.options.persons, "person", str::to_owned)?);
    }
    let estimates = Estimates {
        groups: vec![(Label::default(), rows)],
        label: "person",
        unit: "person",
        quantity: "measure",
        title: "Measures of persons",
        ends: ["lower", "higher"],
        caution: "These intervals take the calibration as known.",
        level: only(source.tables, "scoring").and_then(|row| row.number("level")),
        flagged: HashSet::new(),
    };
    Ok(estimates.design(source))
}

pub fn measures(source: Source) -> Result<Design, RenderError> {
    let rows = records(source.table("measures", "a fit")?);
    let estimates = Estimates {
        groups: source.facets(rows, |facet| facet != source.setting("rater"))?,
        label: "level",
        unit: "level",
        quantity: "difficulty",
        title: "Difficulty of each level",
        ends: ["easier", "harder"],
        caution: "Each interval is for one level, not for a difference between two.",
        level: only(source.tables, "measures").and_then(|row| row.number("interval_level")),
        flagged: HashSet::new(),
    };
    Ok(estimates.design(source))
}

pub fn bootstrap(source: Source) -> Result<Design, RenderError> {
    let rows = records(source.table("bootstrap_raters", "the result of `mfrm bootstrap`")?).collect();
    let estimates = Estimates {
        title: "Bootstrap intervals for severity",
        caution: "The bootstrap is a comparison, not a correction.",
        flagged: HashSet::new(),
        ..Estimates::of_raters(source, rows)
    };
    let normal = Stroke { width: 1.4, ..Stroke::REFERENCE };
    let mut design = estimates.design(source);
    let shows_normal = source.options.show_normal && source.options.show_intervals;
    let beside = |row: Record| {
        let (lower, upper) = row.pair("normal_lower", "normal_upper").filter(|_| shows_normal)?;
        Some(Span { drop: 0.3, ..Span::new(lower, upper, normal) })
    };
    design.chart = Chart::Rows(estimates.rows(source, beside));
    let rows = &estimates.groups[0].1;
    let is_unbounded = |row: &Record| row.interval().is_some_and(|ends| (ends.1 - ends.0).is_infinite());
    design.legend = legend([
        (
            source.options.show_intervals,
            Sample::Line(Stroke::MAIN),
            &format!("Bootstrap {}", interval_name(estimates.level)),
        ),
        (rows.iter().any(|&row| beside(row).is_some()), Sample::Line(normal), "Normal interval"),
        (rows.iter().any(is_unbounded), Sample::Arrow, "Unbounded limit"),
    ]);
    let data = design.data.extend(rows).column("normal_lower", |row| row.cell("normal_lower").clone());
    let data = data.column("normal_upper", |row| row.cell("normal_upper").clone());
    design.data = data.column("reason", |&row| estimates.omission(row, View::Interval)).finish();
    Ok(design)
}

impl<'a> Estimates<'a> {
    fn of_raters(source: Source<'a>, rows: Vec<Record<'a>>) -> Self {
        Self {
            level: rows.first().and_then(|row| row.number("interval_level")),
            groups: vec![(Label::default(), rows)],
            label: "rater",
            unit: "rater",
            quantity: "severity",
            title: "Severity of raters",
            ends: ["more lenient", "more severe"],
            caution: NOT_A_GRADE,
            flagged: flagged_raters(source.tables),
        }
    }

    fn design(&self, source: Source) -> Design {
        let (view, rows, interval) = (source.view(), members(&self.groups), interval_name(self.level));
        let Self { unit, quantity, .. } = self;
        let has_intervals = source.options.show_intervals && rows.iter().any(|row| row.interval().is_some());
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
                Chart::Rows(self.rows(source, |_| None)),
            ),
        };
        let has = |mark: Mark| view != View::Distribution && rows.iter().any(|&row| self.mark(row) == mark);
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

    fn mark(&self, row: Record) -> Mark {
        match row.text("status") {
            "prior_only" => Mark::RING,
            _ if !self.flagged.is_empty() && self.flagged.contains(row.text(self.label)) => Mark::FLAGGED,
            _ => Mark::DOT,
        }
    }

    fn omission(&self, row: Record, view: View) -> Option<&'static str> {
        match view {
            _ if centre(row).is_none() => Some("no estimate"),
            View::Precision if width(row).is_none() => Some("no finite interval"),
            View::Distribution if self.mark(row).open => Some("prior only"),
            _ => None,
        }
    }

    fn data(&self, rows: &[Record], source: Source) -> Table {
        let marks = [Mark::DOT, Mark::RING, Mark::FLAGGED];
        let words = marks
            .map(|mark| (Label::from(mark.name()), Label::from(mark.ink.colour(source.options.palette))));
        let words =
            |row: &Record| &words[marks.iter().position(|&mark| mark == self.mark(*row)).unwrap_or(0)];
        let mut table = Table::of("display_data", rows);
        if self.unit == "level" {
            table = table.column("facet", |row| row.cell("facet").clone());
        }
        table = table.column("label", |row| row.cell(self.label).clone());
        for column in ["estimate", "lower", "upper"] {
            table = table.column(column, |row| row.cell(column).clone());
        }
        table
            .column("width", |&row| width(row))
            .column("shape", |row| &words(row).0)
            .column("colour", |row| &words(row).1)
            .column("included", |&row| self.omission(row, source.view()).is_none())
            .column("reason", |&row| self.omission(row, source.view()))
            .finish()
    }

    fn axis(&self) -> Axis {
        Axis::new(format!("{} (logits)", capitalised(self.quantity)))
    }

    fn rows(&self, source: Source, beside: impl Fn(Record) -> Option<Span>) -> Rows {
        let options = source.options;
        let row = |record: Record| {
            let (estimate, mark) = (centre(record), self.mark(record));
            let interval = record.interval().filter(|_| options.show_intervals && estimate.is_some());
            let span = interval.map(|ends| Span::new(ends.0, ends.1, Stroke::solid(mark.ink, 1.6)));
            Row {
                label: record.label(self.label),
                marks: estimate.map(|estimate| (estimate, mark)).into_iter().collect(),
                spans: span.into_iter().chain(beside(record)).collect(),
                absence: record.reason("estimate").filter(|_| estimate.is_none()).unwrap_or_default(),
                notable: mark == Mark::FLAGGED,
            }
        };
        let group = |(title, rows): &(Label, Vec<Record>)| {
            let key = |row: Record| match options.sort {
                Sort::Uncertainty => row.interval().map(|ends| ends.1 - ends.0),
                _ => centre(row),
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
        let layers = |rows: &[Record]| {
            let points = |mark: Mark| {
                let own = rows.iter().filter(|&&row| self.mark(row) == mark);
                let point = |&row: &Record| Some((centre(row).zip(width(row))?, row.label(self.label)));
                Layer::Points(own.filter_map(point).collect(), mark)
            };
            let headroom = Layer::Reach(1.15 * rows.iter().filter_map(|&row| width(row)).fold(0.0, f64::max));
            [Mark::DOT, Mark::RING, Mark::FLAGGED].map(points).into_iter().chain([headroom]).collect()
        };
        self.panels(
            source,
            Axis::new(format!("Width of the {} (logits)", interval_name(self.level))).starting_at(0.0),
            layers,
        )
    }

    fn distribution(&self, source: Source) -> Panels {
        let layers = |rows: &[Record]| {
            let shown = rows.iter().filter(|&&row| self.omission(row, View::Distribution).is_none());
            let mut values: Vec<f64> = shown.filter_map(|row| row.number("estimate")).collect();
            values.sort_by(f64::total_cmp);
            let share = |rank: usize| rank as f64 / values.len() as f64;
            let steps =
                values.iter().enumerate().flat_map(|(rank, &x)| [(x, share(rank)), (x, share(rank + 1))]);
            let steps: Vec<Xy> = steps.collect();
            vec![Layer::Curve(steps, Stroke::solid(Ink::Main, 1.8), String::new()), Layer::Rug(values)]
        };
        self.panels(source, Axis::new("Share at or below").between(-0.05, 1.02), layers)
    }

    fn panels(&self, source: Source, y: Axis, layers: impl Fn(&[Record]) -> Vec<Layer>) -> Panels {
        let panel = |(title, rows): &(Label, Vec<Record>)| {
            Panel::new(
                &**title,
                source.options.reference.map(Layer::Vertical).into_iter().chain(layers(rows)).collect(),
            )
        };
        let panels = Panels::new(self.axis(), y, Ranges::Shared, self.groups.iter().map(panel).collect());
        Panels { labels: source.options.show_labels, ..panels }
    }
}

/// Where a row's mark goes. A person with no ratings has no estimate, only the population's interval.
pub(super) fn centre(row: Record) -> Option<f64> {
    let prior = || row.pair("lower", "upper").filter(|_| row.text("status") == "prior_only");
    row.number("estimate").or_else(|| prior().map(|(lower, upper)| lower.midpoint(upper)))
}

fn width(row: Record) -> Option<f64> {
    row.pair("lower", "upper").map(|(lower, upper)| upper - lower)
}

/// The rows in rising order of `key`, with those that have none last.
pub(super) fn sorted<'a>(
    rows: &[Record<'a>],
    sort: Sort,
    key: impl Fn(Record) -> Option<f64>,
) -> Vec<Record<'a>> {
    let mut keyed: Vec<(Option<f64>, Record)> = rows.iter().map(|&row| (key(row), row)).collect();
    if sort != Sort::Input {
        keyed.sort_by(|a, b| match (a.0, b.0) {
            (Some(a), Some(b)) => a.total_cmp(&b),
            (a, b) => b.is_some().cmp(&a.is_some()),
        });
    }
    keyed.into_iter().map(|pair| pair.1).collect()
}
