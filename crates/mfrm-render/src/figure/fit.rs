//! Infit and outfit. No figure draws a band, because none holds on every basis.

use super::estimates::sorted;
use super::{Design, Groups, Source, View, flagged_raters, legend, members, plotted};
use crate::RenderError;
use crate::format::capitalised;
use crate::plot::{
    Axis, Chart, Ink, Layer, Mark, Panel, Panels, Ranges, Row, Rows, Sample, Span, Stroke, Xy,
};
use crate::record::{Record, records};
use mfrm_table::Label;
use std::collections::HashMap;

const NEEDS: &str = "the result of `mfrm diagnose`";
const CAUTION: &str =
    "Mean squares do not grade a rater. Compare the levels with each other, not with a fixed band.";

pub fn mean_squares(source: Source) -> Result<Design, RenderError> {
    let rows = records(source.table("fit", NEEDS)?);
    let first = rows.clone().next().map(|row| row.text("facet"));
    let groups = source.facets(rows, |facet| Some(facet) == first)?;
    let (chart, caption, legend) = if source.view() == View::Scatter {
        let (mut panels, has_flags) = points(source, &groups, |row| row.pair("infit", "outfit"));
        panels.iter_mut().for_each(|panel| panel.layers.insert(0, Layer::Diagonal));
        let panels = Panels::new(Axis::new("Infit"), Axis::new("Outfit"), Ranges::Equal, panels);
        let caption = "Points above the dashed line owe their misfit to a few very unexpected ratings.";
        (
            Chart::Panels(Panels { labels: source.options.show_labels, ..panels }),
            caption,
            flag_legend(has_flags),
        )
    } else {
        let legend = legend([
            (true, Sample::Mark(Mark::DOT), "Infit"),
            (true, Sample::Mark(Mark::TRIANGLE), "Outfit"),
        ]);
        let caption =
            "Larger values mean less predictable scores. Outfit is the more sensitive to a few surprises.";
        (Chart::Rows(paired(source, &groups)), caption, legend)
    };
    let title = if source.view() == View::Scatter { "Outfit against infit" } else { "Infit and outfit" };
    let title = match groups.as_slice() {
        [(facet, _)] => format!("{title} by {facet}"),
        _ => title.into(),
    };
    let data = plotted(&members(&groups), &["facet", "level", "count", "basis"], &["infit", "outfit"]);
    Ok(Design { title, caption: caption.into(), caution: CAUTION, chart, legend, data, unit: "level" })
}

pub fn pathway(source: Source) -> Result<Design, RenderError> {
    let needs = "a fit and the result of `mfrm diagnose`";
    let locations = records(source.table("map_locations", needs)?).filter(|row| row.text("kind") != "step");
    let locations: HashMap<(&str, &str), Record> =
        locations.map(|row| ((row.text("facet"), row.text("level")), row)).collect();
    // Persons are at their own measures, which the diagnostics carry.
    let location = |row: Record| match locations.get(&(row.text("facet"), row.text("level"))) {
        Some(placed) => placed.cell("estimate").clone(),
        None => row.cell("estimate").clone(),
    };
    let groups =
        source.facets(records(source.table("fit", needs)?), |facet| facet != source.setting("person"))?;
    let statistic = source.options.fit_stat.name();
    let (panels, has_flags) =
        points(source, &groups, |row| row.number(statistic).zip(location(row).number()));
    let panels = Panels::new(
        Axis::new(capitalised(statistic)),
        Axis::new("Location (logits)"),
        Ranges::SharedAcross,
        panels,
    );
    let rows = members(&groups);
    let omission = |&row: &Record| {
        row.reason(statistic).or_else(|| location(row).number().is_none().then(|| "no estimate".into()))
    };
    let data = plotted(&rows, &["facet", "level", "basis"], &[statistic])
        .extend(&rows)
        .column("location", |&row| location(row))
        .column("included", |row| omission(row).is_none())
        .column("reason", omission);
    Ok(Design {
        title: "Fit pathway".into(),
        caption: format!(
            "Each level's place on the Wright map against its {statistic}. Further right is less predictable."
        ),
        caution: CAUTION,
        chart: Chart::Panels(Panels { labels: source.options.show_labels, ..panels }),
        legend: flag_legend(has_flags),
        data: data.finish(),
        unit: "level",
    })
}

fn paired(source: Source, groups: &Groups) -> Rows {
    let row = |record: Record| {
        let pair = record.pair("infit", "outfit");
        Row {
            label: record.label("level"),
            marks: pair
                .into_iter()
                .flat_map(|pair| [(pair.0, Mark::DOT), (pair.1, Mark::TRIANGLE)])
                .collect(),
            spans: pair
                .map(|(a, b)| Span::new(a.min(b), a.max(b), Stroke::solid(Ink::Grey, 1.2)))
                .into_iter()
                .collect(),
            absence: record.reason("infit").unwrap_or_default(),
            notable: !["", "none", "not_tested"].contains(&record.text("flag")),
        }
    };
    let group = |(facet, rows): &(Label, Vec<Record>)| {
        let rows = sorted(rows, source.options.sort, |row| row.number("infit"));
        (
            if groups.len() > 1 { facet.to_string() } else { String::new() },
            rows.into_iter().map(row).collect(),
        )
    };
    let (groups, axis) = (groups.iter().map(group).collect(), Axis::new("Mean square").starting_at(0.0));
    Rows { groups, axis, labels: source.options.show_labels, ..Rows::default() }
}

/// A panel of points for each facet, and whether a rater among them is singled out.
fn points(source: Source, groups: &Groups, place: impl Fn(Record) -> Option<Xy>) -> (Vec<Panel>, bool) {
    let flagged = flagged_raters(source.tables);
    let is_flagged =
        |row: &Record| row.text("facet") == source.setting("rater") && flagged.contains(row.text("level"));
    let panel = |(facet, rows): &(Label, Vec<Record>)| {
        let layer = |mark: Mark| {
            let own = rows.iter().filter(|row| is_flagged(row) == (mark == Mark::FLAGGED));
            Layer::Points(own.filter_map(|&row| Some((place(row)?, row.label("level")))).collect(), mark)
        };
        Panel::new(if groups.len() > 1 { &**facet } else { "" }, [Mark::DOT, Mark::FLAGGED].map(layer).into())
    };
    (groups.iter().map(panel).collect(), groups.iter().flat_map(|group| &group.1).any(is_flagged))
}

fn flag_legend(has_flags: bool) -> Vec<(Sample, String)> {
    legend([(has_flags, Sample::Mark(Mark::FLAGGED), "Worth a conversation")])
}
