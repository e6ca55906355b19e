//! Figures of curves: categories, information, expected scores, the profile and DIF.

use super::{Design, Groups, Source, chosen, flagged_raters, legend, members, plotted};
use crate::RenderError;
use crate::format::{fixed, interval_name};
use crate::plot::{
    Axis, Chart, Extent, Ink, Layer, Mark, Panel, Panels, Ranges, Sample, Shape, Stroke, Xy, histogram,
};
use crate::record::{Record, gathered, only, records, rows_of};
use mfrm_table::Label;
use std::cmp::Ordering;

const MOST_PANELS: usize = 12;
const DIAGNOSE: &str = "the result of `mfrm diagnose --table information,class_intervals`";
/// The profile is shown up to this multiple of its cutoff.
const PROFILE_HEIGHT: f64 = 1.6;

pub fn categories(source: Source) -> Result<Design, RenderError> {
    let (scales, rest) =
        first_few(source, gathered(records(source.table("category_curves", "a fit")?), "scale"))?;
    let rows = members(&scales);
    // A score has the same line in every panel.
    let mut scores = gathered(rows.iter().copied(), "score");
    scores.sort_by(|a, b| {
        a.1[0].number("score").partial_cmp(&b.1[0].number("score")).unwrap_or(Ordering::Equal)
    });
    let panel = |(scale, rows): &(Label, Vec<Record>)| {
        let curve = |(score, rows): (Label, Vec<Record>)| {
            let position = scores.iter().position(|known| known.0 == score).unwrap_or(0);
            Layer::Curve(line(&rows, "ability", "probability"), Stroke::series(position), score.to_string())
        };
        let title = match scale.parse::<f64>() {
            Ok(_) => format!("{} {scale}", source.setting("partial_credit")),
            Err(_) => scale.to_string(),
        };
        Panel::new(title, gathered(rows.iter().copied(), "score").into_iter().map(curve).collect())
    };
    let reach = Extent::of(rows.iter().filter_map(|row| row.number("ability")));
    let x = Axis::new("Ability, less severity and difficulty (logits)");
    let x = if rows.is_empty() { x } else { x.between(reach.0, reach.1) };
    let panels = Panels::new(
        x,
        Axis::new("Probability").between(0.0, 1.12),
        Ranges::Shared,
        scales.iter().map(panel).collect(),
    );
    Ok(Design {
        title: "Probability of each score".into(),
        caption: format!(
            "A curve for each score. One that is nowhere the highest is a score that raters seldom settle on.{rest}"
        ),
        caution: "",
        chart: Chart::Panels(Panels { labels: source.options.show_labels, ..panels }),
        legend: Vec::new(),
        data: plotted(&rows, &["scale", "score"], &["ability", "probability"]),
        unit: "point",
    })
}

pub fn information(source: Source) -> Result<Design, RenderError> {
    let rows: Vec<Record> = records(source.table("information", DIAGNOSE)?).collect();
    let curves = gathered(rows.iter().copied(), "curve");
    let (average, own) = (Stroke::solid(Ink::Second, 2.2), Stroke::solid(Ink::Grey, 0.7));
    // With one set of raters its curve is the average.
    let shown = curves.iter().take(if curves.len() == 2 { 1 } else { curves.len() }).rev();
    let layers = shown.map(|(name, rows)| {
        Layer::Curve(
            line(rows, "ability", "information"),
            if &**name == "average" { average } else { own },
            String::new(),
        )
    });
    let mut panels = vec![Panel::new("Information in a person's ratings", layers.collect())];
    let persons = rows_of(source.tables, "persons").filter(|row| row.text("status") != "prior_only");
    let measures: Vec<f64> = persons.filter_map(|row| row.number("estimate")).collect();
    if !measures.is_empty() {
        let over =
            Extent::of(rows.iter().filter_map(|row| row.number("ability"))).with(measures.iter().copied());
        let bars = histogram(&measures, over, if measures.len() > 400 { 80.0 } else { 45.0 });
        panels.push(Panel::new("Number of persons", vec![Layer::Bars(bars, Ink::Main)]));
    }
    let panels =
        Panels::new(Axis::new("Ability (logits)"), Axis::default().starting_at(0.0), Ranges::Stacked, panels);
    Ok(Design {
        title: "Information and targeting".into(),
        caption: "Ratings measure best where information is high. The assessment suits the persons if they lie under the peak.".into(),
        caution: "",
        chart: Chart::Panels(panels),
        legend: legend([
            (curves.len() > 2, Sample::Line(average), "Mean over persons"),
            (curves.len() > 2, Sample::Line(own), "The commonest sets of raters"),
        ]),
        data: plotted(&rows, &["curve", "persons"], &["ability", "information"]),
        unit: "point",
    })
}

pub fn expected(source: Source) -> Result<Design, RenderError> {
    let rows = records(source.table("class_intervals", DIAGNOSE)?);
    let by_level = !source.options.levels.is_empty();
    let facets = source.facets(rows, |facet| facet.is_empty() != by_level)?;
    let mut levels: Groups =
        facets.iter().flat_map(|facet| gathered(facet.1.iter().copied(), "level")).collect();
    let flagged = flagged_raters(source.tables);
    if levels.len() > MOST_PANELS {
        levels.sort_by_key(|level| !flagged.contains(&*level.0));
    }
    let (levels, rest) = first_few(source, levels)?;
    let observed = Mark::new(Shape::Circle, Ink::Second);
    let panel = |(level, rows): &(Label, Vec<Record>)| {
        let expected = line(rows, "measure", "expected");
        let lone = Layer::dots(expected.iter().copied().filter(|_| expected.len() == 1), Mark::RING);
        let dots = Layer::dots(line(rows, "measure", "observed"), observed);
        Panel::new(&**level, vec![Layer::Curve(expected, Stroke::MAIN, String::new()), lone, dots])
    };
    let (x, y) = (Axis::new("Mean measure of the class interval (logits)"), Axis::new("Mean score"));
    let shrunken = match only(source.tables, "overview").map(|overview| overview.text("basis")) {
        Some("predictive") => {
            " Expectations are drawn towards the mean, so the points should rise a little more steeply."
        }
        _ => "",
    };
    let by = match facets.as_slice() {
        [(facet, _)] if !facet.is_empty() => format!(" by {facet}"),
        _ => String::new(),
    };
    Ok(Design {
        title: format!("Observed and expected scores{by}"),
        caption: format!(
            "Persons are grouped by their measure. Points that stray from the line show where the model describes the scores poorly.{shrunken}{rest}"
        ),
        caution: "",
        chart: Chart::Panels(Panels::new(x, y, Ranges::Shared, levels.iter().map(panel).collect())),
        legend: legend([
            (true, Sample::Mark(observed), "Observed"),
            (true, Sample::Line(Stroke::MAIN), "Expected"),
        ]),
        data: plotted(
            &members(&levels),
            &["facet", "level", "interval", "count"],
            &["measure", "observed", "expected"],
        ),
        unit: "class interval",
    })
}

pub fn profile(source: Source) -> Result<Design, RenderError> {
    let rows: Vec<Record> = records(source.table("profile", "the result of `mfrm profile`")?).collect();
    let interval = only(source.tables, "profile_interval");
    let cutoff = interval.and_then(|row| row.number("cutoff")).unwrap_or(4.0);
    let highest = PROFILE_HEIGHT * cutoff;
    let is_shown = |row: &Record| row.number("lr").is_some_and(|lr| lr <= highest);
    let mut shown: Vec<Record> = rows.iter().copied().filter(is_shown).collect();
    let dots = Layer::dots(line(&shown, "sd", "lr"), Mark::DOT);
    shown.dedup_by_key(|row| row.number("sd"));
    let curve = shown.windows(2).flat_map(|pair| between(pair[0], pair[1])).collect();
    let mut layers = vec![Layer::Horizontal(cutoff), Layer::Curve(curve, Stroke::MAIN, String::new()), dots];
    let limits = interval.and_then(|row| row.pair("lower", "upper"));
    let drop = Stroke::solid(Ink::Second, 1.4);
    let drops = limits.into_iter().flat_map(|(lower, upper)| [lower, upper]).filter(|&sd| sd > 0.0);
    layers.insert(0, Layer::Segments(drops.map(|sd| ((sd, 0.0), (sd, cutoff))).collect(), drop));
    let name = interval_name(interval.and_then(|row| row.number("interval_level")));
    let reading = limits.map(|(lower, upper)| {
        let [lower, upper] =
            [lower, upper].map(|limit| fixed(limit, crate::format::decimals_to_show([upper])));
        format!(" The {name} runs from {lower} to {upper}.")
    });
    let (x, y) = (
        Axis::new("SD of the raters' severity (logits)").starting_at(0.0),
        Axis::new("Likelihood ratio statistic"),
    );
    let data = plotted(&rows, &[], &["sd", "lr", "lr_slope"]).extend(&rows).column("included", is_shown);
    Ok(Design {
        title: "Profile likelihood of the raters' SD".into(),
        caption: format!(
            "Values under the dashed line are compatible with the ratings.{}",
            reading.unwrap_or_default()
        ),
        caution: if limits.is_some_and(|ends| ends.0 == 0.0) {
            "A lower limit of zero does not prove the raters equal."
        } else {
            ""
        },
        chart: Chart::Panels(Panels::single(x, y.starting_at(0.0), layers)),
        legend: legend([
            (true, Sample::Mark(Mark::DOT), "Refit"),
            (limits.is_some(), Sample::Line(drop), "Limit"),
        ]),
        data: data.column("reason", |row| (!is_shown(row)).then_some("far above the dashed line")).finish(),
        unit: "refit",
    })
}

pub fn dif(source: Source) -> Result<Design, RenderError> {
    let rows = records(source.table("dif_means", "the result of `mfrm dif`")?);
    let is_flagged = |item: &str| {
        rows_of(source.tables, "dif").any(|row| row.text("item") == item && row.is("significant"))
    };
    let factors = gathered(rows, "factor");
    let mut items: Groups =
        factors.iter().flat_map(|factor| gathered(factor.1.iter().copied(), "item")).collect();
    if items.len() > MOST_PANELS {
        items.sort_by_cached_key(|item| !is_flagged(&item.0));
    }
    let (items, rest) = first_few(source, items)?;
    let name = |row: &Record| match factors.len() {
        1 => row.text("group").to_owned(),
        _ => format!("{}: {}", row.text("factor"), row.text("group")),
    };
    let mut groups: Vec<String> = Vec::new();
    members(&items)
        .iter()
        .map(name)
        .for_each(|name| groups.extend((!groups.contains(&name)).then_some(name)));
    let panel = |(item, rows): &(Label, Vec<Record>)| {
        let series = gathered(rows.iter().copied(), "group").into_iter().flat_map(|(_, rows)| {
            let position = groups.iter().position(|group| *group == name(&rows[0])).unwrap_or(0);
            let points = line(&rows, "measure", "residual");
            [
                Layer::Curve(points.clone(), Stroke::series(position), String::new()),
                Layer::dots(points, Mark::series(position)),
            ]
        });
        let title = format!("{item}{}", if is_flagged(item) { " (flagged)" } else { "" });
        Panel::new(title, [Layer::Horizontal(0.0), Layer::Reach(0.5)].into_iter().chain(series).collect())
    };
    let (x, y) =
        (Axis::new("Mean measure of the class interval (logits)"), Axis::new("Mean standardised residual"));
    Ok(Design {
        title: "Differential item functioning".into(),
        caption: format!(
            "A group above zero scored higher than others of the same ability. A steady gap is uniform DIF; lines that cross are non-uniform DIF.{rest}"
        ),
        caution: "A gap may be chance; the tests say whether it is.",
        chart: Chart::Panels(Panels::new(x, y, Ranges::Shared, items.iter().map(panel).collect())),
        legend: groups
            .iter()
            .enumerate()
            .take(24)
            .map(|(position, group)| (Sample::Mark(Mark::series(position)), group.clone()))
            .collect(),
        data: plotted(
            &members(&items),
            &["item", "factor", "group", "interval", "count"],
            &["measure", "residual"],
        ),
        unit: "class interval",
    })
}

/// The levels that were asked for, or else the first few with a sentence on the rest.
fn first_few<'a>(source: Source, levels: Groups<'a>) -> Result<(Groups<'a>, String), RenderError> {
    let mut levels = chosen(levels, &source.options.levels, "level", str::to_owned)?;
    if levels.len() <= MOST_PANELS || !source.options.levels.is_empty() {
        return Ok((levels, String::new()));
    }
    levels.truncate(MOST_PANELS);
    Ok((
        levels,
        format!(" Only {MOST_PANELS} panels are shown; the option --levels of mfrm plot draws the others."),
    ))
}

fn line(rows: &[Record], x: &str, y: &str) -> Vec<Xy> {
    rows.iter().filter_map(|row| row.pair(x, y)).collect()
}

/// The curve from one refit to the next. The root of the ratio is nearly straight, so it is what is smoothed.
fn between(from: Record, to: Record) -> impl Iterator<Item = Xy> {
    let read = |row: Record| {
        let [sd, lr, slope] = ["sd", "lr", "lr_slope"].map(|column| row.number(column).unwrap_or(0.0));
        let root = lr.max(0.0).sqrt();
        (sd, root, (root > 0.05).then(|| slope / (2.0 * root)))
    };
    let (from, to) = (read(from), read(to));
    let (span, rise) = (to.0 - from.0, to.1 - from.1);
    // How far each end's slope departs from the chord. At the estimate there is no slope, and a parabola serves.
    let (first, second) =
        match (from.2.map(|slope| slope * span - rise), to.2.map(|slope| slope * span - rise)) {
            (Some(first), Some(second)) => (first, second),
            (first, second) => (
                first.or(second.map(|bend| -bend)).unwrap_or(0.0),
                second.or(first.map(|bend| -bend)).unwrap_or(0.0),
            ),
        };
    (0..=24).map(move |step| {
        let t = f64::from(step) / 24.0;
        let root = from.1 + t * rise + t * (1.0 - t) * ((1.0 - t) * first - t * second);
        (from.0 + t * span, root.clamp(from.1.min(to.1), from.1.max(to.1)).powi(2))
    })
}
