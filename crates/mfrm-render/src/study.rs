//! The figure of a simulation study.

use crate::FigureOptions;
use crate::figure::legend;
use crate::groups::gathered;
use crate::plot::{Axis, Chart, Mark, Row, Rows, Sample, Sheet, Span, Stroke};
use mfrm_table::Label;

const CAPTION: &str = "Each line is a 95% Monte Carlo interval, over the simulated data sets.";

/// One measure of a simulation study, under one condition.
#[derive(Clone, Debug, PartialEq)]
pub struct StudyRow {
    /// What was measured.
    pub measure: Label,
    /// The condition.
    pub condition: Label,
    /// The mean over the data sets.
    pub estimate: Option<f64>,
    /// Its Monte Carlo limits.
    pub limits: Option<(f64, f64)>,
    /// Whether it missed its rule, and so stands out.
    pub missed: bool,
}

/// Draws the estimates of a simulation study as SVG: a group of rows for each measure, and a row for each condition.
///
/// `reference` is a value to mark, such as 0.95.
pub fn study_svg(results: &[StudyRow], title: &str, reference: Option<f64>) -> String {
    let groups = gathered(results, |own| own.measure.clone()).into_iter();
    let groups =
        groups.map(|(measure, own)| (measure.to_string(), own.into_iter().map(row).collect())).collect();
    let chart = Chart::Rows(Rows {
        groups,
        axis: Axis::new("Mean over the data sets"),
        reference,
        ..Rows::default()
    });
    let any_missed = results.iter().any(|own| own.missed);
    let legend = legend([(any_missed, Sample::Mark(Mark::FLAGGED), "does not meet its rule")]);
    let (footer, alt) = ([CAPTION.to_owned()], format!("{title}. {CAPTION}"));
    let sheet = Sheet { chart: &chart, legend: &legend, title, footer: &footer, alt: &alt, if_crowded: "" };
    sheet.draw(&FigureOptions::default()).svg
}

fn row(own: &StudyRow) -> Row {
    let mark = if own.missed { Mark::FLAGGED } else { Mark::DOT };
    Row {
        label: own.condition.clone(),
        marks: own.estimate.map(|estimate| (estimate, mark)).into_iter().collect(),
        spans: own.limits.map(|(lower, upper)| Span::new(lower, upper, Stroke::MAIN)).into_iter().collect(),
        absence: if own.estimate.is_none() { "not available".into() } else { String::new() },
        ..Row::default()
    }
}
