//! A study's figure: the measures that its protocol names, by condition.

use super::record::Unit;
use super::results::{Results, Row};
use mfrm::Table;

pub fn svg(results: &Results) -> String {
    let protocol = results.protocol;
    let measures = protocol.figure.iter();
    let rows: Vec<&Row> =
        measures.flat_map(|name| results.rows.iter().filter(|row| row.measure == *name)).collect();
    // A rate of zero would hide that there was nothing to judge.
    let interval = |row: &Row| row.summary.interval.filter(|_| row.summary.available > 0);
    let table = Table::of("figure", &rows)
        .column("measure", |row| &row.measure)
        .column("condition", |row| label(row))
        .column("estimate", |row| row.summary.estimate.filter(|_| row.summary.available > 0))
        .column("mc_lower", |row| interval(row).map(|ends| ends.0))
        .column("mc_upper", |row| interval(row).map(|ends| ends.1))
        .column("missed", |row| row.verdicts.iter().any(|(_, verdict)| !verdict.passes()));
    let all_rates = rows.iter().all(|row| row.summary.unit != Unit::Number);
    let axis = if all_rates { "Rate" } else { "Mean over the data sets" };
    mfrm_render::study_svg(&table.finish(), &protocol.title, axis, protocol.reference)
}

/// The condition, and how many data sets gave the measure if some did not.
fn label(row: &Row) -> String {
    let (name, summary) = (&row.condition.name, &row.summary);
    if (1..summary.datasets).contains(&summary.available) {
        format!("{name} ({} of {})", summary.available, summary.datasets)
    } else {
        name.clone()
    }
}
