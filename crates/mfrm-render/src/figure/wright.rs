//! The Wright map.

use super::estimates::centre;
use super::{Design, Source, chosen, legend, members};
use crate::RenderError;
use crate::format::capitalised;
use crate::plot::{Axis, Chart, Column, Columns, Item, Mark, Sample};
use crate::record::{Record, gathered, records};
use mfrm_table::{Label, Table};

pub fn map(source: Source) -> Result<Design, RenderError> {
    let options = source.options;
    let locations = records(source.table("map_locations", "a fit")?);
    let mut persons: Vec<Record> =
        records(source.table("persons", "a fit and the result of `mfrm score`")?).collect();
    if !options.persons.is_empty() {
        persons = members(&chosen(gathered(persons, "person"), &options.persons, "person", str::to_owned)?);
    }
    let facets = source.facets(locations.clone().filter(|row| row.text("kind") != "step"), |_| true)?;
    let steps: Vec<Record> =
        locations.filter(|row| options.show_steps && row.text("kind") == "step").collect();

    let column = |title: &str, rows: &[Record], label: &str, labelled: bool| {
        let item = |row: &Record| {
            let whisker = row.pair("lower", "upper").filter(|_| options.show_intervals);
            Some(Item { label: row.label(label), value: centre(*row)?, whisker, mark: mark(*row) })
        };
        Column { title: capitalised(title), items: rows.iter().filter_map(item).collect(), labelled }
    };
    let labelled = options.show_labels != Some(false);
    let mut columns =
        vec![column(source.setting("person"), &persons, "person", options.show_labels == Some(true))];
    columns.extend(facets.iter().map(|(facet, rows)| column(facet, rows, "level", labelled)));
    columns.push(column("Steps", &steps, "level", labelled));
    columns.retain(|column| !column.items.is_empty());

    let has_priors = persons.iter().any(|&row| mark(row).open);
    let bars = if columns.iter().any(Column::is_crowded) { " Bars count those at each height." } else { "" };
    let rows: Vec<Record> = persons.iter().copied().chain(members(&facets)).chain(steps).collect();
    Ok(Design {
        title: "Wright map".into(),
        caption: format!(
            "Everything on one scale. Higher up are abler persons, more severe raters, harder levels and higher steps.{bars}"
        ),
        caution: "Raters and levels are each placed at the mean step, so their positions must not be added up.",
        chart: Chart::Columns(Columns { columns, axis: Axis::new("Location (logits)") }),
        legend: legend([(has_priors, Sample::Mark(Mark::RING), "No ratings: the population's mean")]),
        data: data(&rows, source.setting("person").into()),
        unit: "location",
    })
}

fn mark(row: Record) -> Mark {
    match row.text("kind") {
        "rater" => Mark::SQUARE,
        "facet" => Mark::TRIANGLE,
        "step" => Mark::DIAMOND,
        _ if row.text("status") == "prior_only" => Mark::RING,
        _ => Mark::DOT,
    }
}

fn data(rows: &[Record], persons: Label) -> Table {
    let is_person = |row: &Record| row.table.name() == "persons";
    let either =
        |row: &Record, own: &str, other: &str| row.cell(if is_person(row) { own } else { other }).clone();
    Table::of("display_data", rows)
        .column("facet", |row| if is_person(row) { persons.clone() } else { row.label("facet") })
        .column("label", |row| either(row, "person", "level"))
        .column("source_estimate", |row| either(row, "estimate", "source_estimate"))
        .column("step_center", |row| row.cell("step_center").clone())
        .column("estimate", |row| row.cell("estimate").clone())
        .column("lower", |row| row.cell("lower").clone())
        .column("upper", |row| row.cell("upper").clone())
        .column("shape", |&row| mark(row).name())
        .column("included", |&row| centre(row).is_some())
        .column("reason", |&row| row.reason("estimate").filter(|_| centre(row).is_none()))
        .finish()
}
