//! The figure of a simulation study.

use crate::FigureOptions;
use crate::figure::legend;
use crate::plot::{Axis, Chart, Mark, Row, Rows, Sample, Sheet, Span, Stroke};
use crate::record::{Record, gathered, records};
use mfrm_table::Table;

const CAPTION: &str = "Each line is a 95% Monte Carlo interval, over the simulated data sets.";

/// Draws the estimates of a simulation study as SVG: a group of rows for each measure, and a row for each condition.
///
/// `results` has the columns `measure`, `condition`, `estimate`, `mc_lower`, `mc_upper` and `missed`. A row that
/// missed its rule stands out. `reference` is a value to mark, such as 0.95.
pub fn study_svg(results: &Table, title: &str, reference: Option<f64>) -> String {
    let groups = gathered(records(results), "measure").into_iter();
    let groups = groups.map(|(measure, own)| (measure.to_string(), own.iter().map(row).collect())).collect();
    let chart = Chart::Rows(Rows {
        groups,
        axis: Axis::new("Mean over the data sets"),
        reference,
        ..Rows::default()
    });
    let any_missed = records(results).any(|record| record.is("missed"));
    let legend = legend([(any_missed, Sample::Mark(Mark::FLAGGED), "does not meet its rule")]);
    let (footer, alt) = ([CAPTION.to_owned()], format!("{title}. {CAPTION}"));
    let sheet = Sheet { chart: &chart, legend: &legend, title, footer: &footer, alt: &alt, if_crowded: "" };
    sheet.draw(&FigureOptions::default()).svg
}

fn row(record: &Record) -> Row {
    let mark = if record.is("missed") { Mark::FLAGGED } else { Mark::DOT };
    let interval = record.number("mc_lower").zip(record.number("mc_upper"));
    Row {
        label: record.text("condition").into(),
        marks: record.number("estimate").map(|estimate| (estimate, mark)).into_iter().collect(),
        spans: interval.map(|(lower, upper)| Span::new(lower, upper, Stroke::MAIN)).into_iter().collect(),
        absence: if record.number("estimate").is_none() { "not available".into() } else { String::new() },
        ..Row::default()
    }
}
