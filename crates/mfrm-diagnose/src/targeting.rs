//! Whether the ratings suit the persons: where the thresholds lie, and how much information there is.

use crate::Residuals;
use crate::sample::Sample;
use crate::selection::Selection;
use mfrm_design::text::list;
use mfrm_estimate::Target;
use mfrm_model::{Groups, Responses};
use mfrm_table::{Cancelled, Label, Observer, Reason, Stat, Table};

use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// The commonest sets of cells get a curve of their own.
const MOST_CURVES: usize = 8;
const POINTS_PER_LOGIT: f64 = 4.0;
/// Curves reach at least this far either side of the persons' mean, in logits, and at most five times as far.
const LEAST_REACH: f64 = 4.0;

/// The persons' measures beside the thresholds of the cells, in logits.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Targeting {
    /// The number of measured persons.
    pub persons: usize,
    /// The mean of their measures.
    pub person_mean: Stat,
    /// The SD of their measures.
    pub person_sd: Stat,
    /// The mean without the extreme persons.
    pub person_mean_non_extreme: Stat,
    /// The lowest threshold of any cell.
    pub lowest_threshold: Stat,
    /// The highest.
    pub highest_threshold: Stat,
    /// The share of persons below the lowest threshold.
    pub share_below: Stat,
    /// The share above the highest.
    pub share_above: Stat,
}

/// The information about ability in one set of cells, or the mean over all persons.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct InformationCurve {
    /// `average`, or a number and the raters of the set.
    pub curve: Label,
    /// The number of persons who were rated in those cells.
    pub persons: usize,
    /// Abilities, each with the sum of the ratings' variances there, less what halo takes of each reading's.
    pub points: Vec<(f64, f64)>,
}

impl Targeting {
    pub(crate) fn new(residuals: &Residuals) -> Self {
        let (fit, structure) = (residuals.fit(), residuals.fit().layout().structure());
        let widen = |range: (f64, f64), low: f64, high: f64| (range.0.min(low), range.1.max(high));
        let empty = (f64::INFINITY, f64::NEG_INFINITY);
        let mut ranges = vec![empty; structure.scales.len()];
        for (scale, category) in fit.layout().steps() {
            if let Some(threshold) = fit.estimate_of(Target::Threshold(scale, category)).value() {
                ranges[scale] = widen(ranges[scale], threshold, threshold);
            }
        }
        let (lowest, highest) = (0..residuals.cells()).fold(empty, |range, cell| {
            let (own, offset) = (ranges[structure.scale_of[cell] as usize], residuals.offset(cell));
            widen(range, own.0 + offset, own.1 + offset)
        });
        let persons = 0..fit.ratings().persons().levels().len();
        let measures = persons.clone().filter_map(|person| residuals.measure(person));
        let all: Sample = measures.clone().collect();
        let inner = persons.filter(|&person| !residuals.is_extreme(person));
        let [lowest, highest] = [lowest, highest].map(|end| Stat::or(end, Reason::UnusedCategory));
        let beyond = |end: f64, sign: f64| {
            measures.clone().filter(|own| sign * (own - end) > 0.0).count() as f64 / all.count
        };
        Self {
            persons: all.count as usize,
            person_mean: all.mean(),
            person_sd: all.sd(),
            person_mean_non_extreme: inner
                .filter_map(|person| residuals.measure(person))
                .collect::<Sample>()
                .mean(),
            lowest_threshold: lowest,
            highest_threshold: highest,
            share_below: lowest.map(|end| beyond(end, -1.0)),
            share_above: highest.map(|end| beyond(end, 1.0)),
        }
    }

    pub(crate) fn table(&self) -> Table {
        Table::of("targeting", &[self])
            .column("persons", |row| row.persons)
            .column("person_mean", |row| row.person_mean)
            .column("person_sd", |row| row.person_sd)
            .column("person_mean_non_extreme", |row| row.person_mean_non_extreme)
            .column("lowest_threshold", |row| row.lowest_threshold)
            .column("highest_threshold", |row| row.highest_threshold)
            .column("share_below", |row| row.share_below)
            .column("share_above", |row| row.share_above)
            .finish()
    }
}

/// The mean curve, then those of the commonest sets of cells, or of every chosen person's set.
pub(crate) fn information(
    residuals: &Residuals,
    selection: &Selection,
    targeting: &Targeting,
    observer: &Observer,
) -> Result<Vec<InformationCurve>, Cancelled> {
    let (layout, ratings) = (residuals.fit().layout(), residuals.fit().ratings());
    let everyone: Vec<usize> = (0..ratings.persons().levels().len()).collect();
    let chosen = if selection.persons.is_empty() { &everyone } else { &selection.persons };
    let groups = Groups::new(Responses::new(chosen.iter().map(|&person| layout.ratings_of(ratings, person))));
    let mut sets: Vec<(&[u32], usize)> =
        (0..groups.bundles()).map(|bundle| (groups.bundle(bundle), 0)).collect();
    groups.bundle_of().iter().for_each(|&bundle| sets[bundle as usize].1 += 1);
    sets.retain(|set| !set.0.is_empty());
    let mut uses = BTreeMap::new();
    for &(cells, persons) in &sets {
        independent_parts(residuals, cells)
            .for_each(|part| *uses.entry(part).or_insert(0.0) += persons as f64);
    }
    sets.sort_unstable_by(|a, b| b.1.cmp(&a.1).then_with(|| a.0.cmp(b.0)));
    let persons = sets.iter().map(|set| set.1).sum();
    let abilities = abilities(targeting);
    let weighted = uses.into_iter().map(|(part, uses)| (part, uses / persons as f64));
    let points = curve(residuals, &abilities, weighted, observer)?;
    let average = InformationCurve { curve: "average".into(), persons, points };
    let of_set = |(position, (cells, persons)): (usize, &(&[u32], usize))| {
        let mut raters: Vec<_> =
            cells.iter().map(|&cell| layout.cell_levels(cell as usize)[0] as usize).collect();
        raters.dedup();
        let raters = list(raters.into_iter().map(|rater| &ratings.raters().levels()[rater]));
        let points = curve(
            residuals,
            &abilities,
            independent_parts(residuals, cells).map(|part| (part, 1.0)),
            observer,
        )?;
        Ok(InformationCurve {
            curve: format!("{}: {raters}", position + 1).into(),
            persons: *persons,
            points,
        })
    };
    let own_curves = sets.iter().take(MOST_CURVES.max(selection.persons.len())).enumerate().map(of_set);
    std::iter::once(Ok(average)).chain(own_curves).collect()
}

fn abilities(targeting: &Targeting) -> Vec<f64> {
    let [centre, sd] = [targeting.person_mean, targeting.person_sd].map(|stat| stat.value().unwrap_or(0.0));
    let reach = ((3.0 * sd).ceil().clamp(LEAST_REACH, 5.0 * LEAST_REACH) * POINTS_PER_LOGIT) as i32;
    (-reach..=reach).map(|point| centre.round() + f64::from(point) / POINTS_PER_LOGIT).collect()
}

/// A person's readings, or without halo, their single ratings.
fn independent_parts<'a>(residuals: &Residuals, cells: &'a [u32]) -> impl Iterator<Item = &'a [u32]> {
    let rater = |cell: &u32| residuals.fit().layout().structure().rater_of(*cell as usize);
    cells.chunk_by(move |a, b| residuals.halo().exists() && rater(a) == rater(b))
}

fn curve<'a>(
    residuals: &Residuals,
    abilities: &[f64],
    parts: impl Iterator<Item = (&'a [u32], f64)>,
    observer: &Observer,
) -> Result<Vec<(f64, f64)>, Cancelled> {
    let mut points: Vec<(f64, f64)> = abilities.iter().map(|&ability| (ability, 0.0)).collect();
    let mut scratch = vec![0.0; residuals.fit().ratings().scale().categories()];
    for (cells, weight) in parts {
        observer.check()?;
        for (ability, information) in &mut points {
            let known = residuals.halo().average(|halo| {
                let variance = |cell: usize| {
                    residuals
                        .steps(cell)
                        .moments(*ability + halo - residuals.offset(cell), &mut scratch)
                        .variance
                        .max(0.0)
                };
                cells.iter().map(|&cell| cell as usize).map(variance).sum()
            });
            *information += weight * known * residuals.halo().kept(known);
        }
    }
    Ok(points)
}

pub(crate) fn information_table(curves: &[InformationCurve]) -> Table {
    let rows: Vec<_> =
        curves.iter().flat_map(|curve| curve.points.iter().map(move |point| (curve, point))).collect();
    Table::of("information", &rows)
        .column("curve", |(curve, _)| &curve.curve)
        .column("persons", |(curve, _)| curve.persons)
        .column("ability", |(_, point)| point.0)
        .column("information", |(_, point)| point.1)
        .column("sem", |(_, point)| point.1.sqrt().recip())
        .finish()
}
