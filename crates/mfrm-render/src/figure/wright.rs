//! The Wright map.

use super::drawing::{Design, legend};
use super::estimates::Estimate;
use super::plotted::{Plotted, lacking};
use super::source::Source;
use crate::RenderError;
use crate::format::capitalised;
use crate::groups::members;
use crate::plot::{Axis, Chart, Column, Columns, Item, Mark, Sample};
use mfrm_report::{Location, LocationKind};
use mfrm_table::Label;

/// What has a place on the map.
#[derive(Clone, Copy)]
enum Placed<'a> {
    Person(&'a Estimate),
    Level(&'a Location),
}

pub fn map(source: Source) -> Result<Design, RenderError> {
    let (options, appraisal) = (source.options, source.appraisal()?);
    let persons = source.persons("a fit and the result of `score()`")?;
    let estimates: Vec<Estimate> = persons.into_iter().map(Estimate::of_person).collect();
    let persons: Vec<Placed> = estimates.iter().map(Placed::Person).collect();
    let person_column = appraisal.fit.ratings().persons().name();
    let facet = |row: &Placed| row.level().map_or(person_column, |own| &own.facet).clone();
    let (steps, levels): (Vec<_>, Vec<_>) =
        appraisal.locations.iter().partition(|row| row.kind == LocationKind::Step);
    let facets = source.facets(levels.into_iter().map(Placed::Level), facet, |_| true)?;
    let steps: Vec<Placed> = steps.into_iter().filter(|_| options.show_steps).map(Placed::Level).collect();

    let column = |title: &str, rows: &[Placed], labelled: bool| {
        let item = |row: &Placed| {
            let whisker = row.person().and_then(Estimate::finite_limits).filter(|_| options.show_intervals);
            Some(Item { label: row.label().clone(), value: row.height()?, whisker, mark: row.mark() })
        };
        Column { title: capitalised(title), items: rows.iter().filter_map(item).collect(), labelled }
    };
    let labelled = options.show_labels != Some(false);
    let mut columns = vec![column(person_column, &persons, options.show_labels == Some(true))];
    columns.extend(facets.iter().map(|(facet, rows)| column(facet, rows, labelled)));
    columns.push(column("Steps", &steps, labelled));
    columns.retain(|column| !column.items.is_empty());

    let priors = estimates.iter().filter(|row| row.is_prior()).count();
    let bars = if columns.iter().any(Column::is_crowded) { " Bars count those at each height." } else { "" };
    let rows = [persons, members(&facets), steps].concat();
    let estimate = |row: &Placed| match row {
        Placed::Person(own) => own.estimate,
        Placed::Level(own) => own.estimate(),
    };
    let data = Plotted::new(
        &rows,
        |row| row.height().map_or_else(|| lacking([estimate(row)]), |_| None),
        |table| {
            table
                .column("facet", facet)
                .column("label", |row| row.label())
                .column("source_estimate", |row| row.level().map_or(estimate(row), |own| own.source_estimate))
                .column("step_center", |row| row.level().and_then(|own| own.step_center))
                .column("estimate", estimate)
                .column("lower", |row| row.person().map(|own| own.lower))
                .column("upper", |row| row.person().map(|own| own.upper))
                .column("shape", |row| row.mark().name())
        },
    );
    Ok(Design {
        title: "Wright map".into(),
        caption: format!(
            "Everything on one scale. Higher up are abler persons, more severe raters, harder levels and higher steps.{bars}"
        ),
        caution: "Raters and levels are each placed at the mean step, so their positions must not be added up.",
        chart: Chart::Columns(Columns { columns, axis: Axis::new("Location (logits)") }),
        legend: legend([(priors > 0, Sample::Mark(Mark::RING), "No ratings: the population's mean")]),
        data: Plotted { priors, ..data },
        unit: "location",
    })
}

impl<'a> Placed<'a> {
    fn person(self) -> Option<&'a Estimate> {
        if let Self::Person(own) = self { Some(own) } else { None }
    }

    fn level(self) -> Option<&'a Location> {
        if let Self::Level(own) = self { Some(own) } else { None }
    }

    fn label(self) -> &'a Label {
        match self {
            Self::Person(own) => &own.label,
            Self::Level(own) => &own.level,
        }
    }

    fn height(self) -> Option<f64> {
        match self {
            Self::Person(own) => own.centre(),
            Self::Level(own) => own.estimate().value(),
        }
    }

    fn mark(self) -> Mark {
        match self {
            Self::Person(own) => own.mark,
            Self::Level(own) => match own.kind {
                LocationKind::Rater => Mark::SQUARE,
                LocationKind::Facet => Mark::TRIANGLE,
                LocationKind::Step => Mark::DIAMOND,
            },
        }
    }
}
