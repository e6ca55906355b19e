//! Two models side by side.

use super::drawing::Design;
use super::options::{Metric, View};
use super::plotted::{Plotted, lacking};
use super::source::{Source, chosen};
use crate::RenderError;
use crate::format::written;
use crate::groups::{Groups, gathered, members};
use crate::plot::{Axis, Chart, Layer, Mark, Panel, Panels, Ranges};
use mfrm_report::{Comparison, GroupComparison, Pair, RatingComparison};
use mfrm_table::{Cell, Label, Reason};

/// One point: a level, a person or a rating under both models.
struct Compared {
    facet: Option<Label>,
    label: Cell,
    score: Option<Cell>,
    pair: Pair,
}

pub fn comparison(source: Source) -> Result<Design, RenderError> {
    let (options, metric) = (source.options, source.options.metric);
    let (label, unit, quantity) = match metric {
        Metric::Effects => ("level", "level", "Measures"),
        Metric::Person => ("person", "person", "Persons' measures"),
        Metric::ExpectedScore => ("row_reference", "rating", "Expected scores"),
        Metric::Variance => ("row_reference", "rating", "Predictive variances"),
        Metric::Infit => ("level", "level", "Infit"),
        Metric::Outfit => ("level", "level", "Outfit"),
        Metric::Probability => ("row_reference", "point", "Probabilities"),
    };
    let needs = match metric {
        Metric::Effects => "the result of `compare()`",
        Metric::Person => "the result of `compare()` with the scores of both fits",
        Metric::Infit | Metric::Outfit => "the result of `compare()` with the diagnostics of both fits",
        _ => "the result of `compare()` with diagnostics saved with `table = residuals,probabilities`",
    };
    let comparison = source.need(source.results().comparison(), needs)?;
    let rows = source.need(compared(comparison, metric), needs)?;
    let groups = groups(source, &rows)?;
    let (is_paired, in_logits) =
        (source.view() == View::Paired, matches!(metric, Metric::Effects | Metric::Person));
    let is_named = options.show_labels.unwrap_or(unit == "level");
    let blank = Label::default();
    let point = |row: &&Compared| {
        let (first, second) = (row.pair.reference.value()?, row.pair.comparison.value()?);
        let label = if is_named { written(&row.label) } else { blank.clone() };
        Some((if is_paired { (first, second) } else { (first.midpoint(second), second - first) }, label))
    };
    let panel = |(title, rows): &(Label, Vec<&Compared>)| {
        let points =
            Some(rows.iter().filter_map(point).collect::<Vec<_>>()).filter(|points| !points.is_empty())?;
        let guide = if is_paired { Layer::Diagonal } else { Layer::Horizontal(0.0) };
        let mut layers = vec![guide, Layer::Points(points, Mark::DOT)];
        // Differences in the fourth decimal should not fill the panel.
        layers.extend((!is_paired && in_logits).then_some(Layer::Reach(0.05)));
        Some(Panel::new(&**title, layers))
    };
    let [one, other] = comparison.models.each_ref().map(|model| model.label.as_str());
    let (axes, ranges, title, caption) = match is_paired {
        true => ([one, other], Ranges::Equal, "", "On the dashed line the two models agree.".to_owned()),
        false => {
            let caption = format!("The difference is “{other}” less “{one}”.");
            (["Mean of the two", "Difference"], Ranges::Own, ": the differences", caption)
        }
    };
    let [x, y] = axes.map(|name| Axis::new(format!("{name}{}", if in_logits { " (logits)" } else { "" })));
    let panels = Panels::new(x, y, ranges, groups.iter().filter_map(panel).collect());
    let shown = members(&groups);
    let data = Plotted::new(
        &shown,
        |row| lacking([row.pair.difference()]),
        |mut table| {
            if unit == "level" {
                table = table.column("facet", |row| row.facet.as_ref());
            }
            table = table.column(label, |row| row.label.clone());
            if shown.iter().any(|row| row.score.is_some()) {
                table = table.column("score", |row| row.score.clone());
            }
            table
                .column("reference", |row| row.pair.reference)
                .column("comparison", |row| row.pair.comparison)
                .column("difference", |row| row.pair.difference())
        },
    );
    Ok(Design {
        title: format!("{quantity} under two models{title}"),
        caption: format!(
            "{caption}{}",
            if in_logits { " Each model's values are centred first." } else { "" }
        ),
        caution: "The differences are descriptive, and prefer neither model.",
        chart: Chart::Panels(Panels { labels: options.show_labels, ..panels }),
        legend: Vec::new(),
        data,
        unit,
    })
}

/// Nothing if the comparison lacks what the metric needs.
fn compared(comparison: &Comparison, metric: Metric) -> Option<Vec<Compared>> {
    let named = |facet: Option<&Label>, label: &Label, pair| Compared {
        facet: facet.cloned(),
        label: label.into(),
        score: None,
        pair,
    };
    let responses = comparison.responses.as_ref();
    let levels = |pair: fn(&GroupComparison) -> Pair| {
        Some(responses?.groups.iter().map(|row| named(Some(&row.facet), &row.level, pair(row))).collect())
    };
    let rated = |row: &RatingComparison, category: Option<usize>, pair| {
        let score =
            responses.zip(category).map_or(Reason::MissingScore.into(), |(own, at)| own.scale.cell(at));
        Compared { facet: None, label: row.rows[0].into(), score: Some(score), pair }
    };
    let ratings = responses.iter().flat_map(|own| &own.ratings);
    let rows: Vec<Compared> = match metric {
        Metric::Effects => {
            comparison.effects.iter().map(|row| named(Some(&row.facet), &row.level, row.centred())).collect()
        }
        Metric::Person => {
            comparison.persons.as_ref()?.iter().map(|row| named(None, &row.person, row.estimate)).collect()
        }
        Metric::Infit => levels(|row| row.infit)?,
        Metric::Outfit => levels(|row| row.outfit)?,
        Metric::ExpectedScore => {
            ratings.map(|row| rated(row, row.category.map(usize::from), row.expected_score)).collect()
        }
        Metric::Variance => {
            ratings.map(|row| rated(row, row.category.map(usize::from), row.variance)).collect()
        }
        Metric::Probability => ratings
            .flat_map(|row| {
                row.probabilities.iter().enumerate().map(|(at, &pair)| rated(row, Some(at), pair))
            })
            .collect(),
    };
    Some(rows).filter(|rows| !rows.is_empty())
}

/// A panel for each facet, or for each score.
fn groups<'a>(source: Source, rows: &'a [Compared]) -> Result<Groups<&'a Compared>, RenderError> {
    if source.options.metric != Metric::Probability {
        let blank = Label::default();
        let facet = |row: &&Compared| row.facet.as_ref().unwrap_or(&blank).clone();
        return source.facets(rows, facet, |facet| Some(facet) != source.person_column());
    }
    let scores = gathered(rows, |row| row.score.as_ref().map(written).unwrap_or_default());
    let scores =
        chosen(scores, source.options.category.as_slice(), "score", |score| score.replace('−', "-"))?;
    Ok(scores.into_iter().map(|(score, rows)| (format!("Score {score}").into(), rows)).collect())
}
