//! Figures of curves: categories, information, expected scores, the profile and DIF.

use super::drawing::{Design, legend};
use super::plotted::Plotted;
use super::source::{Source, chosen};
use crate::RenderError;
use crate::format::{decimals_to_show, finite, fixed, interval_name, written};
use crate::groups::{Groups, gathered, members};
use crate::plot::{
    Axis, Chart, Extent, Ink, Layer, Mark, Panel, Panels, Ranges, Sample, Shape, Stroke, Xy, histogram,
};
use mfrm_diagnose::{Basis, ClassInterval};
use mfrm_estimate::Variance;
use mfrm_inference::{DifMean, ProfileEvaluation};
use mfrm_report::CurvePoint;
use mfrm_score::ScoreStatus;
use mfrm_table::{Label, spell_flags};
use std::collections::BTreeSet;

const MOST_PANELS: usize = 12;
const DIAGNOSE: &str = "the result of `diagnose(table = information,class_intervals)`";
/// The profile is shown up to this multiple of its cutoff.
const PROFILE_HEIGHT: f64 = 1.6;

pub fn categories(source: Source) -> Result<Design, RenderError> {
    let appraisal = source.appraisal()?;
    let (scales, rest) =
        first_few(source, gathered(&appraisal.curves, |row| row.scale.clone().unwrap_or_default()))?;
    let (rows, scale) = (members(&scales), appraisal.fit.ratings().scale());
    // A score has the same line in every panel.
    let scores: BTreeSet<usize> = rows.iter().map(|row| row.category).collect();
    let panel = |(owner, rows): &(Label, Vec<&CurvePoint>)| {
        let curve = |rows: &[&CurvePoint]| {
            let (category, line) = (rows[0].category, rows.iter().map(|row| (row.ability, row.probability)));
            let stroke = Stroke::series(scores.range(..category).count());
            Layer::Curve(line.collect(), stroke, written(&scale.cell(category)).to_string())
        };
        let title = match &appraisal.settings.partial_credit {
            Some(facet) if owner.parse::<f64>().is_ok() => format!("{facet} {owner}"),
            _ => owner.to_string(),
        };
        Panel::new(title, rows.chunk_by(|a, b| a.category == b.category).map(curve).collect())
    };
    let reach = Extent::of(rows.iter().map(|row| row.ability));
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
        data: Plotted::whole(&rows, |table| {
            table
                .column("scale", |row| row.scale.as_ref())
                .column("score", |row| scale.cell(row.category))
                .column("ability", |row| row.ability)
                .column("probability", |row| row.probability)
        }),
        unit: "point",
    })
}

pub fn information(source: Source) -> Result<Design, RenderError> {
    let curves =
        source.need(source.results().diagnosis().and_then(|own| own.information.as_ref()), DIAGNOSE)?;
    let rows: Vec<_> =
        curves.iter().flat_map(|curve| curve.points.iter().map(move |&point| (curve, point))).collect();
    let (average, own) = (Stroke::solid(Ink::Second, 2.2), Stroke::solid(Ink::Grey, 0.7));
    // The average comes first. With one set of raters, its curve is the same.
    let shown = curves.iter().enumerate().take(if curves.len() == 2 { 1 } else { curves.len() }).rev();
    let layers = shown.map(|(position, curve)| {
        Layer::Curve(curve.points.clone(), if position == 0 { average } else { own }, String::new())
    });
    let mut panels = vec![Panel::new("Information in a person's ratings", layers.collect())];
    let persons = source.results().scores().into_iter().flat_map(|scores| &scores.persons);
    let measures: Vec<f64> = persons
        .filter(|row| row.status != ScoreStatus::PriorOnly)
        .filter_map(|row| row.estimate.value())
        .collect();
    if !measures.is_empty() {
        let over = Extent::of(rows.iter().map(|row| row.1.0)).with(measures.iter().copied());
        let bars = histogram(&measures, over, if measures.len() > 400 { 80.0 } else { 45.0 });
        panels.push(Panel::new("Number of persons", vec![Layer::Bars(bars, Ink::Main)]));
    }
    let panels =
        Panels::new(Axis::new("Ability (logits)"), Axis::default().starting_at(0.0), Ranges::Stacked, panels);
    let data = Plotted::whole(&rows, |table| {
        table
            .column("curve", |row| &row.0.curve)
            .column("persons", |row| row.0.persons)
            .column("ability", |row| row.1.0)
            .column("information", |row| row.1.1)
    });
    Ok(Design {
        title: "Information and targeting".into(),
        caption: "Ratings measure best where information is high. The assessment suits the persons if they lie under the peak.".into(),
        caution: "",
        chart: Chart::Panels(panels),
        legend: legend([
            (curves.len() > 2, Sample::Line(average), "Mean over persons"),
            (curves.len() > 2, Sample::Line(own), "The commonest sets of raters"),
        ]),
        data,
        unit: "point",
    })
}

pub fn expected(source: Source) -> Result<Design, RenderError> {
    let diagnosis = source.need(source.results().diagnosis(), DIAGNOSE)?;
    let rows = source.need(diagnosis.class_intervals.as_ref(), DIAGNOSE)?;
    let by_level = !source.options.levels.is_empty();
    let facets = source.facets(
        rows,
        |row| row.facet.clone().unwrap_or_default(),
        |facet| facet.is_empty() != by_level,
    )?;
    let mut levels: Groups<_> = facets
        .iter()
        .flat_map(|facet| gathered(facet.1.iter().copied(), |row| row.level.clone().unwrap_or_default()))
        .collect();
    if levels.len() > MOST_PANELS {
        levels.sort_by_key(|level| !source.is_singled_out(&level.0));
    }
    let (levels, rest) = first_few(source, levels)?;
    let observed = Mark::new(Shape::Circle, Ink::Second);
    let panel = |(level, rows): &(Label, Vec<&ClassInterval>)| {
        let expected: Vec<Xy> = rows.iter().map(|row| (row.measure, row.expected)).collect();
        let lone = Layer::dots(expected.iter().copied().filter(|_| expected.len() == 1), Mark::RING);
        let dots = Layer::dots(rows.iter().map(|row| (row.measure, row.observed)), observed);
        Panel::new(&**level, vec![Layer::Curve(expected, Stroke::MAIN, String::new()), lone, dots])
    };
    let (x, y) = (Axis::new("Mean measure of the class interval (logits)"), Axis::new("Mean score"));
    let shrunken = match diagnosis.overview.basis {
        Basis::Predictive => {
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
        data: Plotted::whole(&members(&levels), ClassInterval::columns),
        unit: "class interval",
    })
}

pub fn profile(source: Source) -> Result<Design, RenderError> {
    let profile = source.need(source.results().profile(), "the result of `profile()`")?;
    let cutoff = profile.cutoff;
    let (whose, what) = match profile.variance {
        Variance::Raters => ("raters'", "severity"),
        Variance::Ability => ("persons'", "ability"),
        Variance::Halo => ("readings'", "halo"),
        Variance::Pools => ("pools'", "mean ability"),
    };
    let is_shown = |row: &ProfileEvaluation| row.lr <= PROFILE_HEIGHT * cutoff;
    let mut shown: Vec<_> = profile.evaluations.iter().filter(|row| is_shown(row)).collect();
    let dots = Layer::dots(shown.iter().map(|row| (row.sd, row.lr)), Mark::DOT);
    shown.dedup_by_key(|row| row.sd);
    let curve = shown.windows(2).flat_map(|pair| between(pair[0], pair[1])).collect();
    let mut layers = vec![Layer::Horizontal(cutoff), Layer::Curve(curve, Stroke::MAIN, String::new()), dots];
    let limits = finite(profile.interval.lower, profile.interval.upper);
    let drop = Stroke::solid(Ink::Second, 1.4);
    let drops = limits.into_iter().flat_map(|(lower, upper)| [lower, upper]).filter(|&sd| sd > 0.0);
    layers.insert(0, Layer::Segments(drops.map(|sd| ((sd, 0.0), (sd, cutoff))).collect(), drop));
    let name = interval_name(profile.level);
    let reading = limits.map(|(lower, upper)| {
        let [lower, upper] = [lower, upper].map(|limit| fixed(limit, decimals_to_show([upper])));
        format!(" The {name} runs from {lower} to {upper}.")
    });
    let (x, y) = (
        Axis::new(format!("SD of the {whose} {what} (logits)")).starting_at(0.0),
        Axis::new("Likelihood ratio statistic"),
    );
    let data = Plotted::new(
        &profile.evaluations,
        |row| (!is_shown(row)).then(|| "far above the dashed line".into()),
        |table| {
            table.column("sd", |row| row.sd).column("lr", |row| row.lr).column("lr_slope", |row| row.lr_slope)
        },
    );
    Ok(Design {
        title: format!("Profile likelihood of the {whose} SD"),
        caption: format!(
            "Values under the dashed line are compatible with the ratings.{}",
            reading.unwrap_or_default()
        ),
        caution: if limits.is_some_and(|ends| ends.0 == 0.0) {
            "A lower limit of zero does not prove that the SD is zero."
        } else {
            ""
        },
        chart: Chart::Panels(Panels::single(x, y.starting_at(0.0), layers)),
        legend: legend([
            (true, Sample::Mark(Mark::DOT), "Refit"),
            (limits.is_some(), Sample::Line(drop), "Limit"),
        ]),
        data,
        unit: "refit",
    })
}

pub fn dif(source: Source) -> Result<Design, RenderError> {
    let dif = source.need(source.results().dif(), "the result of `dif()`")?;
    let is_flagged =
        |item: &str| dif.rows.iter().any(|row| &*row.item == item && row.significant == Some(true));
    let factors = gathered(&dif.means, |row| row.factor.clone());
    let mut items: Groups<_> = factors
        .iter()
        .flat_map(|factor| gathered(factor.1.iter().copied(), |row| row.item.clone()))
        .collect();
    if items.len() > MOST_PANELS {
        items.sort_by_cached_key(|item| !is_flagged(&item.0));
    }
    let (items, rest) = first_few(source, items)?;
    let name = |row: &&DifMean| match factors.len() {
        1 => row.group.to_string(),
        _ => format!("{}: {}", row.factor, row.group),
    };
    let mut groups: Vec<String> = Vec::new();
    members(&items)
        .iter()
        .map(name)
        .for_each(|name| groups.extend((!groups.contains(&name)).then_some(name)));
    let panel = |(item, rows): &(Label, Vec<&DifMean>)| {
        let series =
            gathered(rows.iter().copied(), |row| row.group.clone()).into_iter().flat_map(|(_, rows)| {
                let position = groups.iter().position(|group| *group == name(&rows[0])).unwrap_or(0);
                let points: Vec<Xy> = rows.iter().map(|row| (row.measure, row.residual)).collect();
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
        data: Plotted::whole(&members(&items), DifMean::columns),
        unit: "class interval",
    })
}

/// The levels that were asked for, or else the first few with a sentence on the rest.
fn first_few<Row: Clone>(source: Source, levels: Groups<Row>) -> Result<(Groups<Row>, String), RenderError> {
    let mut levels = chosen(levels, &source.options.levels, "level", str::to_owned)?;
    if levels.len() <= MOST_PANELS || !source.options.levels.is_empty() {
        return Ok((levels, String::new()));
    }
    levels.truncate(MOST_PANELS);
    let rest =
        format!(" Only {MOST_PANELS} panels are shown; the option `levels` of mfrm plot draws the others.");
    Ok((levels, spell_flags(&rest)))
}

/// The curve from one refit to the next. The root of the ratio is nearly straight, so it is what is smoothed.
fn between(from: &ProfileEvaluation, to: &ProfileEvaluation) -> impl Iterator<Item = Xy> + use<> {
    let read = |row: &ProfileEvaluation| {
        let root = row.lr.max(0.0).sqrt();
        (row.sd, root, (root > 0.05).then(|| row.lr_slope / (2.0 * root)))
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
