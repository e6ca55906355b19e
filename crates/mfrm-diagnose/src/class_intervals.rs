//! Persons in bands of ability, and observed against expected scores in each.

use crate::Residuals;
use crate::residuals::Response;
use crate::selection::Selection;
use mfrm_table::{Label, Table, TableBuilder};
use serde::{Deserialize, Serialize};
use std::borrow::Borrow;

/// The ratings of one band of ability: all of them, or those of one level of a facet.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ClassInterval {
    /// The facet, or none for all ratings.
    pub facet: Option<Label>,
    /// Its level.
    pub level: Option<Label>,
    /// The band, counted from 1 at the lowest.
    pub interval: usize,
    /// The number of ratings.
    pub count: usize,
    /// The mean measure of their persons.
    pub measure: f64,
    /// Their mean score.
    pub observed: f64,
    /// Their mean expected score.
    pub expected: f64,
}

/// Cuts measures into `intervals` bands of nearly equal size, and gives the band of each, from 0.
///
/// Equal measures are never parted, so there are fewer bands when there are fewer distinct measures.
/// It gives nothing if a measure is not finite, or no band is asked for.
///
/// ```
/// assert_eq!(mfrm_diagnose::class_intervals(&[0.3, -1.0, 0.3, 2.0, 0.3, 1.0], 2).unwrap(), [0, 0, 0, 1, 0, 1]);
/// ```
pub fn class_intervals(measures: &[f64], intervals: usize) -> Option<Vec<usize>> {
    (intervals > 0 && measures.iter().all(|measure| measure.is_finite()))
        .then(|| bands_of(measures, intervals.min(measures.len())))
}

/// [`class_intervals`] of measures that are known to be finite.
pub(crate) fn bands_of(measures: &[f64], intervals: usize) -> Vec<usize> {
    let mut sorted = measures.to_vec();
    sorted.sort_unstable_by(f64::total_cmp);
    // Each distinct measure, with the number of measures up to and including it.
    let mut running = 0;
    let mut step = |equal: &[f64]| {
        running += equal.len();
        (equal[0], running)
    };
    let distinct: Vec<(f64, usize)> = sorted.chunk_by(|a, b| a == b).map(&mut step).collect();
    let mut tops = Vec::new();
    let (mut first, bands) = (0, intervals.min(distinct.len()));
    for band in 1..bands {
        let candidates = first..distinct.len() - bands + band;
        let distance = |&end: &usize| (distinct[end].1 * intervals).abs_diff(measures.len() * band);
        let end = candidates.min_by_key(distance).expect("a measure is kept for every band");
        tops.push(distinct[end].0);
        first = end + 1;
    }
    measures.iter().map(|measure| tops.partition_point(|top| top < measure)).collect()
}

/// One band for every 50 persons, and from 2 to 10.
pub(crate) fn default_intervals(persons: usize) -> usize {
    (persons / 50).clamp(2, 10)
}

/// Sums over the ratings of one band.
#[derive(Clone, Copy, Default)]
struct Band {
    count: usize,
    measures: f64,
    categories: f64,
    expected: f64,
}

impl Band {
    fn add(&mut self, response: &Response, measure: f64) {
        self.count += 1;
        self.measures += measure;
        self.categories += response.category as f64;
        self.expected += response.expected;
    }
}

pub(crate) fn curves(residuals: &Residuals, selection: &Selection) -> Vec<ClassInterval> {
    let (layout, ratings) = (residuals.fit().layout(), residuals.fit().ratings());
    let counted = (0..ratings.persons().levels().len()).filter(|&person| residuals.counts(person));
    let (persons, measures): (Vec<usize>, Vec<f64>) =
        counted.filter_map(|person| Some((person, residuals.measure(person)?))).unzip();
    // A curve needs more points than a test does.
    let bands = (persons.len() / 10).clamp(2, 5).max(default_intervals(persons.len()));
    let mut band_of = vec![(0, 0.0); ratings.persons().levels().len()];
    for ((person, band), &measure) in persons.into_iter().zip(bands_of(&measures, bands)).zip(&measures) {
        band_of[person] = (band, measure);
    }
    let levels = ratings
        .facets()
        .iter()
        .flat_map(|facet| facet.levels().iter().map(|level| Some((facet.name(), level))));
    let owners: Vec<_> = std::iter::once(None).chain(levels).collect();
    let mut sums = vec![Band::default(); owners.len() * bands];
    for response in residuals.counted(selection) {
        let (band, measure) = band_of[response.person];
        sums[band].add(&response, measure);
        let mut first_owner = 1;
        for (facet, &level) in ratings.facets().iter().zip(layout.cell_levels(response.cell)) {
            sums[(first_owner + level as usize) * bands + band].add(&response, measure);
            first_owner += facet.levels().len();
        }
    }
    let row = |(place, sums): (usize, &Band)| {
        let (owner, count) = (owners[place / bands], sums.count as f64);
        ClassInterval {
            facet: owner.map(|owner| owner.0.clone()),
            level: owner.map(|owner| owner.1.clone()),
            interval: place % bands + 1,
            count: sums.count,
            measure: sums.measures / count,
            observed: ratings.scale().score(sums.categories / count),
            expected: ratings.scale().score(sums.expected / count),
        }
    };
    sums.iter().enumerate().filter(|(_, sums)| sums.count > 0).map(row).collect()
}

impl ClassInterval {
    /// Adds the columns of `class_intervals` to a table of these.
    pub fn columns<Row: Borrow<Self>>(table: TableBuilder<'_, Row>) -> TableBuilder<'_, Row> {
        table
            .column("facet", |row| row.borrow().facet.as_ref())
            .column("level", |row| row.borrow().level.as_ref())
            .column("interval", |row| row.borrow().interval)
            .column("count", |row| row.borrow().count)
            .column("measure", |row| row.borrow().measure)
            .column("observed", |row| row.borrow().observed)
            .column("expected", |row| row.borrow().expected)
    }
}

pub(crate) fn table(rows: &[ClassInterval]) -> Table {
    ClassInterval::columns(Table::of("class_intervals", rows)).finish()
}
