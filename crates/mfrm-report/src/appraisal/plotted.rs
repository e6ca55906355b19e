//! Rows that exist to be drawn: the Wright map's locations, category curves, and who rated whom.

use mfrm_design::{FacetId, Ratings, Scale};
use mfrm_estimate::{Fit, Target};
use mfrm_table::{Label, Reason, Stat, Table, TableBuilder};

/// Curves are tabled for this many scales, this far beyond their thresholds, down to this probability.
const MOST_SCALES: usize = 60;
const REACH: f64 = 3.0;
const LEAST_PROBABILITY: f64 = 5e-4;
/// The picture of the design has at most this many rows and columns.
const MOST_BANDS: usize = 100;
const MOST_BLOCKS: usize = 240;

/// A place on the Wright map, in logits.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Location {
    /// What is placed.
    pub kind: LocationKind,
    /// The facet's name, or `step`.
    pub facet: Label,
    /// The level's label, or the scores that a step lies between.
    pub level: Label,
    /// The measure, or the step's threshold.
    pub source_estimate: Stat,
    /// The mean step, which is added to a measure.
    pub step_center: Option<Stat>,
}

/// What is placed on the Wright map.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LocationKind {
    /// A rater.
    Rater,
    /// A level of another facet.
    Facet,
    /// A step.
    Step,
}

/// The probability of one score at one ability, where every other measure is zero.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct CurvePoint {
    /// The partial credit level, or none on a rating scale.
    pub scale: Option<Label>,
    /// The score's category, counted from 0.
    pub category: usize,
    /// The ability, in logits.
    pub ability: f64,
    /// The probability.
    pub probability: f64,
}

/// The share of a block of persons that a band of raters scored. Positions count from 1.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Assignment {
    /// The band's position.
    pub band: usize,
    /// Its first rater.
    pub first_rater: Label,
    /// Its number of raters.
    pub raters: usize,
    /// The block's position.
    pub block: usize,
    /// The position of its first person.
    pub first: usize,
    /// That of its last.
    pub last: usize,
    /// The share.
    pub share: f64,
}

impl Assignment {
    /// Adds a column for each field.
    pub fn columns(table: TableBuilder<Self>) -> TableBuilder<Self> {
        table
            .column("band", |row| row.band)
            .column("first_rater", |row| &row.first_rater)
            .column("raters", |row| row.raters)
            .column("block", |row| row.block)
            .column("first", |row| row.first)
            .column("last", |row| row.last)
            .column("share", |row| row.share)
    }
}

impl Location {
    /// The place.
    pub fn estimate(&self) -> Stat {
        let own = self.source_estimate;
        self.step_center.map_or(own, |centre| own.zip(centre, |measure, centre| measure + centre))
    }
}

pub fn locations(fit: &Fit) -> Vec<Location> {
    let (ratings, steps) = (fit.ratings(), fit.steps());
    let known: Vec<f64> = steps.iter().filter_map(|step| step.estimate.value()).collect();
    let step_center = Some(Stat::or(known.iter().sum::<f64>() / known.len() as f64, Reason::UnusedCategory));
    let mut rows = Vec::new();
    for id in fit.layout().facets() {
        let facet = ratings.facet(id);
        rows.extend(facet.levels().iter().enumerate().map(|(position, level)| Location {
            kind: if id == FacetId::RATER { LocationKind::Rater } else { LocationKind::Facet },
            facet: facet.name().clone(),
            level: level.clone(),
            source_estimate: fit.estimate_of(Target::Level(id, position)),
            step_center,
        }));
    }
    rows.extend(steps.iter().map(|step| {
        let [from, to] = [step.category - 1, step.category].map(|category| ratings.scale().label(category));
        let owner = step.scale.as_ref().map(|scale| format!("{scale}: ")).unwrap_or_default();
        Location {
            kind: LocationKind::Step,
            facet: "step".into(),
            level: format!("{owner}{from} to {to}").into(),
            source_estimate: step.threshold,
            step_center: None,
        }
    }));
    rows
}

pub fn locations_table(rows: &[Location]) -> Table {
    Table::of("map_locations", rows)
        .column("kind", |row| match row.kind {
            LocationKind::Rater => "rater",
            LocationKind::Facet => "facet",
            LocationKind::Step => "step",
        })
        .column("facet", |row| &row.facet)
        .column("level", |row| &row.level)
        .column("source_estimate", |row| row.source_estimate)
        .column("step_center", |row| row.step_center)
        .column("estimate", Location::estimate)
        .finish()
}

pub fn curves(fit: &Fit) -> Vec<CurvePoint> {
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
            rows.extend(shown.map(|(category, &probability)| CurvePoint {
                scale: owner.cloned(),
                category,
                ability,
                probability,
            }));
        }
        rows[start..].sort_by_key(|row| row.category);
    }
    rows
}

pub fn curves_table(rows: &[CurvePoint], scale: &Scale) -> Table {
    Table::of("category_curves", rows)
        .column("scale", |row| row.scale.as_ref())
        .column("score", |row| scale.cell(row.category))
        .column("ability", |row| row.ability)
        .column("probability", |row| row.probability)
        .finish()
}

/// Persons are put in order of their raters, so that those with the same raters fall in the same block.
pub fn assignment(ratings: &Ratings) -> Vec<Assignment> {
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
        rows.extend(scored.map(|(band, count)| Assignment {
            band: band + 1,
            first_rater: raters.levels()[band * per_band].clone(),
            raters: per_band.min(raters.levels().len() - band * per_band),
            block: block + 1,
            first: block * size + 1,
            last: block * size + members.len(),
            share: f64::from(count) / members.len() as f64,
        }));
    }
    rows.sort_unstable_by_key(|row| (row.band, row.block));
    rows
}
