//! Infit and outfit. No figure draws a band, because none holds on every basis.

use super::drawing::{Design, legend};
use super::estimates::sorted;
use super::options::{FitStat, View};
use super::plotted::{Plotted, lacking};
use super::source::Source;
use crate::RenderError;
use crate::format::capitalised;
use crate::groups::{Groups, members};
use crate::plot::{
    Axis, Chart, Ink, Layer, Mark, Panel, Panels, Ranges, Row, Rows, Sample, Span, Stroke, Xy,
};
use mfrm_diagnose::LevelFit;
use mfrm_report::LocationKind;
use mfrm_table::Label;
use std::collections::{HashMap, HashSet};

const CAUTION: &str =
    "Mean squares do not grade a rater. Compare the levels with each other, not with a fixed band.";

pub fn mean_squares(source: Source) -> Result<Design, RenderError> {
    let diagnosis = source.need(source.results().diagnosis(), "the result of `diagnose()`")?;
    let first = diagnosis.fit.first().map(|row| &*row.facet);
    let groups = source.facets(&diagnosis.fit, |row| row.facet.clone(), |facet| Some(facet) == first)?;
    let (chart, caption, legend) = if source.view() == View::Scatter {
        let (mut panels, has_flags) = points(source, &groups, both);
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
    let data = Plotted::new(
        &members(&groups),
        |row| lacking([row.squares.infit, row.squares.outfit]),
        |table| {
            table
                .column("facet", |row| &row.facet)
                .column("level", |row| &row.level)
                .column("count", |row| row.squares.count)
                .column("basis", |_| diagnosis.overview.basis.name())
                .column("infit", |row| row.squares.infit)
                .column("outfit", |row| row.squares.outfit)
        },
    );
    Ok(Design { title, caption: caption.into(), caution: CAUTION, chart, legend, data, unit: "level" })
}

pub fn pathway(source: Source) -> Result<Design, RenderError> {
    let both = source.digest.appraisal().zip(source.results().diagnosis());
    let (appraisal, diagnosis) = source.need(both, "a fit and the result of `diagnose()`")?;
    let locations = appraisal.locations.iter().filter(|row| row.kind != LocationKind::Step);
    let locations: HashMap<_, _> = locations.map(|row| ((&row.facet, &row.level), row.estimate())).collect();
    // Persons are at their own measures, which the diagnostics carry.
    let location = |row: &LevelFit| locations.get(&(&row.facet, &row.level)).copied().or(row.estimate);
    let groups = source.facets(
        &diagnosis.fit,
        |row| row.facet.clone(),
        |facet| Some(facet) != source.person_column(),
    )?;
    let statistic = source.options.fit_stat.name();
    let square = |row: &LevelFit| match source.options.fit_stat {
        FitStat::Infit => row.squares.infit,
        FitStat::Outfit => row.squares.outfit,
    };
    let place = |row: &LevelFit| square(row).value().zip(location(row)?.value());
    let (panels, has_flags) = points(source, &groups, place);
    let panels = Panels::new(
        Axis::new(capitalised(statistic)),
        Axis::new("Location (logits)"),
        Ranges::SharedAcross,
        panels,
    );
    let omission = |row: &&LevelFit| {
        lacking([square(row)]).or_else(|| place(row).is_none().then(|| "no estimate".into()))
    };
    let data = Plotted::new(&members(&groups), omission, |table| {
        table
            .column("facet", |row| &row.facet)
            .column("level", |row| &row.level)
            .column("basis", |_| diagnosis.overview.basis.name())
            .column(statistic, |row| square(row))
            .column("included", |row| place(row).is_some())
            .column("location", |row| location(row))
    });
    Ok(Design {
        title: "Fit pathway".into(),
        caption: format!(
            "Each level's place on the Wright map against its {statistic}. Further right is less predictable."
        ),
        caution: CAUTION,
        chart: Chart::Panels(Panels { labels: source.options.show_labels, ..panels }),
        legend: flag_legend(has_flags),
        data,
        unit: "level",
    })
}

fn paired(source: Source, groups: &Groups<&LevelFit>) -> Rows {
    let flags = source.results().diagnostics().into_iter().flat_map(|own| &own.flags.rows);
    let flagged: HashSet<_> = flags.filter(|row| row.is_flagged()).map(|row| &row.rater).collect();
    let raters = source.results().diagnosis().map(|own| &own.facets[0]);
    let row = |own: &LevelFit| {
        let pair = both(own);
        Row {
            label: own.level.clone(),
            marks: pair
                .into_iter()
                .flat_map(|pair| [(pair.0, Mark::DOT), (pair.1, Mark::TRIANGLE)])
                .collect(),
            spans: pair
                .map(|(a, b)| Span::new(a.min(b), a.max(b), Stroke::solid(Ink::Grey, 1.2)))
                .into_iter()
                .collect(),
            absence: lacking([own.squares.infit]).unwrap_or_default(),
            notable: Some(&own.facet) == raters && flagged.contains(&own.level),
        }
    };
    let group = |(facet, rows): &(Label, Vec<&LevelFit>)| {
        let rows = sorted(rows, source.options.sort, |row| row.squares.infit.value());
        (
            if groups.len() > 1 { facet.to_string() } else { String::new() },
            rows.into_iter().map(row).collect(),
        )
    };
    let (groups, axis) = (groups.iter().map(group).collect(), Axis::new("Mean square").starting_at(0.0));
    Rows { groups, axis, labels: source.options.show_labels, ..Rows::default() }
}

/// A panel of points for each facet, and whether a rater among them is singled out.
fn points(
    source: Source,
    groups: &Groups<&LevelFit>,
    place: impl Fn(&LevelFit) -> Option<Xy>,
) -> (Vec<Panel>, bool) {
    let is_flagged =
        |row: &&LevelFit| Some(&*row.facet) == source.rater_column() && source.is_singled_out(&row.level);
    let panel = |(facet, rows): &(Label, Vec<&LevelFit>)| {
        let layer = |mark: Mark| {
            let own = rows.iter().filter(|row| is_flagged(row) == (mark == Mark::FLAGGED));
            Layer::Points(own.filter_map(|&row| Some((place(row)?, row.level.clone()))).collect(), mark)
        };
        Panel::new(if groups.len() > 1 { &**facet } else { "" }, [Mark::DOT, Mark::FLAGGED].map(layer).into())
    };
    (groups.iter().map(panel).collect(), groups.iter().flat_map(|group| &group.1).any(is_flagged))
}

fn both(row: &LevelFit) -> Option<Xy> {
    row.squares.infit.value().zip(row.squares.outfit.value())
}

fn flag_legend(has_flags: bool) -> Vec<(Sample, String)> {
    legend([(has_flags, Sample::Mark(Mark::FLAGGED), "Worth a conversation")])
}
