//! Tables that exist to be drawn: the Wright map's locations, category curves, and who rated whom.

use mfrm_design::Ratings;
use mfrm_estimate::{Fit, Method};
use mfrm_table::{Label, Reason, Stat, Table};

/// Curves are tabled for this many scales, this far beyond their thresholds, down to this probability.
const MOST_SCALES: usize = 60;
const REACH: f64 = 3.0;
const LEAST_PROBABILITY: f64 = 5e-4;
/// The picture of the design has at most this many rows and columns.
const MOST_BANDS: usize = 100;
const MOST_BLOCKS: usize = 240;

/// `map_locations`: raters and levels at their measure plus the mean step, and steps at their thresholds.
pub fn map_locations(fit: &Fit) -> Table {
    let (ratings, steps) = (fit.ratings(), fit.steps());
    let known: Vec<f64> = steps.iter().filter_map(|step| step.estimate.value()).collect();
    let centre = Stat::or(known.iter().sum::<f64>() / known.len() as f64, Reason::UnusedCategory);
    let raters = ratings.raters().name();
    let mut rows: Vec<(&str, Label, Label, Stat, Option<Stat>)> = Vec::new();
    if fit.method() == Method::Shared {
        rows.extend(
            fit.raters()
                .into_iter()
                .map(|row| ("rater", raters.clone(), row.rater, row.estimate, Some(centre))),
        );
    }
    rows.extend(fit.measures().into_iter().map(|row| {
        (
            if row.facet == *raters { "rater" } else { "facet" },
            row.facet,
            row.level,
            row.estimate,
            Some(centre),
        )
    }));
    rows.extend(steps.iter().map(|step| {
        let [from, to] = [step.category - 1, step.category].map(|category| ratings.scale().label(category));
        let owner = step.scale.as_ref().map(|scale| format!("{scale}: ")).unwrap_or_default();
        ("step", "step".into(), format!("{owner}{from} to {to}").into(), step.threshold, None)
    }));
    Table::of("map_locations", &rows)
        .column("kind", |row| row.0)
        .column("facet", |row| &row.1)
        .column("level", |row| &row.2)
        .column("source_estimate", |row| row.3)
        .column("step_center", |row| row.4)
        .column("estimate", |row| {
            row.4.map_or(row.3, |centre| row.3.zip(centre, |measure, centre| measure + centre))
        })
        .finish()
}

/// `category_curves`: the probability of each score along each scale, where every other measure is zero.
pub fn category_curves(fit: &Fit) -> Table {
    let (ratings, layout) = (fit.ratings(), fit.layout());
    let thresholds = fit.steps().into_iter().filter_map(|step| step.threshold.value());
    let (low, high) =
        thresholds.fold((0.0_f64, 0.0_f64), |ends, value| (ends.0.min(value), ends.1.max(value)));
    let (low, high) = ((low - REACH).floor(), (high + REACH).ceil());
    let points = (48 + 3 * ratings.scale().categories()).min(160);
    let mut rows = Vec::new();
    for (position, scale) in fit.scales().iter().enumerate().take(MOST_SCALES) {
        let owner = match layout.partial_credit() {
            Some(facet) if !layout.status(facet, position).is_active() => continue,
            facet => facet.map(|facet| &ratings.facet(facet).levels()[position]),
        };
        let (start, mut probabilities) = (rows.len(), vec![0.0; scale.categories()]);
        for point in 0..=points {
            let ability = low + (high - low) * point as f64 / points as f64;
            scale.moments(ability, &mut probabilities);
            let shown = probabilities.iter().enumerate().filter(|pair| *pair.1 >= LEAST_PROBABILITY);
            rows.extend(shown.map(|(category, &probability)| (owner, category, ability, probability)));
        }
        rows[start..].sort_by_key(|row| row.1);
    }
    Table::of("category_curves", &rows)
        .column("scale", |row| row.0)
        .column("score", |row| ratings.scale().cell(row.1))
        .column("ability", |row| row.2)
        .column("probability", |row| row.3)
        .finish()
}

/// `assignment`: the share of each block of persons that each band of raters scored.
///
/// Persons are put in order of their raters, so that those with the same raters fall in the same block.
pub fn assignment(ratings: &Ratings) -> Table {
    let raters = ratings.raters();
    let per_band = raters.levels().len().div_ceil(MOST_BANDS);
    let panel = |own: &[u32]| {
        let mut bands: Vec<u8> =
            own.iter().map(|&i| (raters.codes()[i as usize] as usize / per_band) as u8).collect();
        bands.sort_unstable();
        bands.dedup();
        bands
    };
    let mut panels: Vec<Vec<u8>> =
        ratings.by_person().iter().filter(|own| !own.is_empty()).map(panel).collect();
    // Those whom most of the raters scored come first, where they show as the link that they are.
    let bands = raters.levels().len().div_ceil(per_band);
    let is_own = |panel: &[u8]| panel.len() <= 3 || 2 * panel.len() <= bands;
    panels.sort_unstable_by(|a, b| (is_own(a), a).cmp(&(is_own(b), b)));
    let size = panels.len().div_ceil(MOST_BLOCKS).max(1);
    let mut rows = Vec::new();
    for (block, members) in panels.chunks(size).enumerate() {
        let mut counts = vec![0_u32; bands];
        members.iter().flatten().for_each(|&band| counts[usize::from(band)] += 1);
        let scored = counts.into_iter().enumerate().filter(|pair| pair.1 > 0);
        rows.extend(scored.map(|(band, count)| (band, block, members.len(), count)));
    }
    rows.sort_unstable();
    Table::of("assignment", &rows)
        .column("band", |row| row.0 + 1)
        .column("first_rater", |row| &raters.levels()[row.0 * per_band])
        .column("raters", |row| per_band.min(raters.levels().len() - row.0 * per_band))
        .column("block", |row| row.1 + 1)
        .column("first", |row| row.1 * size + 1)
        .column("last", |row| row.1 * size + row.2)
        .column("share", |row| f64::from(row.3) / row.2 as f64)
        .finish()
}
