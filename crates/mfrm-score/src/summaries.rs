//! Fair marks of groups, of differences between persons, and on single criteria.

use crate::marks::{Marked, Marker};
use crate::units::Units;
use mfrm_design::Ratings;
use mfrm_model::{Dealt, FacetMeasures};
use mfrm_table::{Cancelled, Label, Level, Observer, Stat, Table};
use serde::{Deserialize, Serialize};

/// The persons at one level of a factor.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct GroupMean {
    /// The name of the factor, or of a facet that never changes within a person.
    pub factor: Label,
    /// The group's label.
    pub level: Label,
    /// How many of its persons have a fair mark.
    pub persons: usize,
    /// The mean of their raw averages.
    pub raw_average: Stat,
    /// The mean of their fair averages.
    pub fair_average: Stat,
    /// The lower limit of the mean of such persons. It allows for the raters that they share.
    pub fair_lower: Stat,
    /// The upper limit.
    pub fair_upper: Stat,
}

/// One person's average less another's.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PersonContrast {
    /// The first person.
    pub first: Label,
    /// The second.
    pub second: Label,
    /// The difference between their raw averages.
    pub raw_difference: Stat,
    /// The difference between their fair averages.
    pub difference: Stat,
    /// Its lower limit. The error of a rater whom they share cancels.
    pub lower: Stat,
    /// Its upper limit.
    pub upper: Stat,
}

/// One person's marks at one level of a facet, equated as if they were all their marks.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CriterionMark {
    /// The person.
    pub person: Label,
    /// The facet's name.
    pub facet: Label,
    /// The level's label.
    pub level: Label,
    /// The mean of their scores there.
    pub raw_average: Stat,
    /// The fair average.
    pub fair_average: Stat,
    /// Its lower limit.
    pub fair_lower: Stat,
    /// Its upper limit.
    pub fair_upper: Stat,
}

/// What it takes to mark some ratings again, a level at a time.
pub(crate) struct Criteria<'a> {
    /// The fit's facets after the raters.
    pub(crate) facets: &'a [FacetMeasures],
    pub(crate) marker: &'a Marker<'a>,
    pub(crate) dealt: &'a Dealt,
}

pub(crate) fn groups(
    ratings: &Ratings,
    merit: &[Label],
    marked: &Marked,
    units: Units,
    level: Level,
) -> Vec<GroupMean> {
    let mut rows = Vec::new();
    let mut add = |factor: &Label, labels: &[Label], level_of: &dyn Fn(usize) -> Option<u32>| {
        let mut members = vec![Vec::new(); labels.len()];
        for person in 0..ratings.persons().levels().len() {
            level_of(person).inspect(|&level| members[level as usize].push(person));
        }
        for (label, members) in labels.iter().zip(members) {
            let Some((persons, mean)) = marked.mean(&members, level) else { continue };
            let (raw_average, fair_average) = (units.mark(Ok(mean.raw)), units.mark(Ok(mean.fair)));
            let ([fair_lower, fair_upper], factor, level) =
                (units.limits(mean.limits), factor.clone(), label.clone());
            rows.push(GroupMean {
                factor,
                level,
                persons,
                raw_average,
                fair_average,
                fair_lower,
                fair_upper,
            });
        }
    };
    for factor in ratings.factors() {
        add(factor.name(), factor.levels(), &|person| factor.codes()[person]);
    }
    for facet in merit.iter().filter_map(|name| ratings.find_facet(name)).map(|facet| ratings.facet(facet)) {
        let level_of =
            |person| ratings.by_person().of(person).first().map(|&rating| facet.codes()[rating as usize]);
        add(facet.name(), facet.levels(), &level_of);
    }
    rows
}

pub(crate) fn contrasts(
    ratings: &Ratings,
    pairs: &[[usize; 2]],
    marked: &Marked,
    units: Units,
) -> Vec<PersonContrast> {
    let contrast = |&pair: &[usize; 2]| {
        let ([first, second], found) =
            (pair.map(|person| ratings.persons().levels()[person].clone()), marked.difference(pair));
        let [lower, upper] =
            [0, 1].map(|end| units.difference(found.and_then(|found| Ok(found.limits?[end]))));
        let (raw_difference, difference) =
            (units.difference(found.map(|found| found.raw)), units.difference(found.map(|found| found.fair)));
        PersonContrast { first, second, raw_difference, difference, lower, upper }
    };
    pairs.iter().map(contrast).collect()
}

impl Criteria<'_> {
    /// For each of the `chosen` persons in turn, the levels at which they have a score.
    pub(crate) fn marks(
        &self,
        ratings: &Ratings,
        chosen: &[usize],
        units: Units,
        observer: &Observer,
    ) -> Result<Vec<CriterionMark>, Cancelled> {
        let mut rows = vec![Vec::new(); chosen.len()];
        for facet in self.facets.iter().filter(|facet| !self.marker.merit().contains(&facet.name)) {
            for level in &facet.levels {
                observer.check()?;
                let Some(marker) = self.marker.within(&facet.name, level) else { continue };
                let marked = marker.mark(self.dealt);
                for (own, &person) in rows.iter_mut().zip(chosen) {
                    let (Ok(raw), mark) = (marked.raw(person), marked.mark(person)) else { continue };
                    let [fair_lower, fair_upper] = units.limits(mark.and_then(|mark| mark.limits));
                    own.push(CriterionMark {
                        person: ratings.persons().levels()[person].clone(),
                        facet: facet.name.clone(),
                        level: level.clone(),
                        raw_average: units.mark(Ok(raw)),
                        fair_average: units.mark(mark.map(|mark| mark.fair)),
                        fair_lower,
                        fair_upper,
                    });
                }
            }
        }
        Ok(rows.concat())
    }
}

pub(crate) fn groups_table(rows: &[GroupMean]) -> Table {
    Table::of("groups", rows)
        .column("factor", |row| &row.factor)
        .column("level", |row| &row.level)
        .column("persons", |row| row.persons)
        .column("raw_average", |row| row.raw_average)
        .column("fair_average", |row| row.fair_average)
        .column("fair_lower", |row| row.fair_lower)
        .column("fair_upper", |row| row.fair_upper)
        .finish()
}

pub(crate) fn contrasts_table(rows: &[PersonContrast]) -> Table {
    Table::of("contrasts", rows)
        .column("first", |row| &row.first)
        .column("second", |row| &row.second)
        .column("raw_difference", |row| row.raw_difference)
        .column("difference", |row| row.difference)
        .column("lower", |row| row.lower)
        .column("upper", |row| row.upper)
        .finish()
}

pub(crate) fn criteria_table(rows: &[CriterionMark]) -> Table {
    Table::of("criterion_marks", rows)
        .column("person", |row| &row.person)
        .column("facet", |row| &row.facet)
        .column("level", |row| &row.level)
        .column("raw_average", |row| row.raw_average)
        .column("fair_average", |row| row.fair_average)
        .column("fair_lower", |row| row.fair_lower)
        .column("fair_upper", |row| row.fair_upper)
        .finish()
}
