//! All of a DIF analysis that stays the same from one replicate to the next, and the tests of one fit.
//!
//! A replicate keeps every person's cells and total. So it keeps who is extreme, and who shares a measure.

use super::anova::{Anova, ClassSums, Test};
use super::groups::PersonGroups;
use mfrm_design::FacetId;
use mfrm_diagnose::class_intervals;
use mfrm_estimate::{Fit, FitError};
use mfrm_model::{Groups, Responses};
use mfrm_score::{Estimator, Item, locate};
use mfrm_table::{Cancelled, Label, Observer, Reason};

pub(super) struct Plan {
    pub(super) groups: PersonGroups,
    pub(super) units: Vec<Unit>,
    /// The members by their cells and total. Those of one pattern share a measure.
    patterns: Groups,
    /// The persons who are not extreme.
    members: Vec<usize>,
}

pub(super) struct Residuals<'a> {
    categories: &'a [u8],
    /// For each member.
    measures: Vec<f64>,
    interval_of: Vec<usize>,
    moments: Moments,
}

/// One person's standardised residuals in a unit: their sum and their number.
pub(super) struct Pooled {
    pub(super) person: usize,
    pub(super) group: usize,
    pub(super) interval: usize,
    pub(super) measure: f64,
    pub(super) sum: f64,
    pub(super) count: f64,
}

/// What is tested: an item, or one cell.
pub(super) struct Unit {
    pub(super) label: Label,
    /// In the order of their persons.
    responses: Vec<Response>,
}

#[derive(Clone, Copy)]
struct Response {
    member: u32,
    rating: u32,
    /// The position of its cell among those of all the patterns.
    slot: u32,
}

/// For each slot, the expected category and one over its SD.
type Moments = Vec<(f64, f64)>;

/// The number of persons behind a unit's tests, and those tests.
pub(super) type UnitTests = (usize, Vec<Result<Test, Reason>>);

impl Plan {
    /// The units are the levels of `item`, or the cells.
    pub(super) fn new(fit: &Fit, groups: PersonGroups, item: FacetId, by_cell: bool) -> Self {
        let (layout, ratings) = (fit.layout(), fit.ratings());
        let (labels, unit_of) = if by_cell { cell_units(fit, item) } else { item_units(fit, item) };
        let mut units: Vec<Unit> =
            labels.into_iter().map(|label| Unit { label, responses: Vec::new() }).collect();
        let ranges: Vec<_> = layout.structure().scales.iter().map(|scale| scale.range()).collect();
        let is_member = |&person: &usize| {
            let own = || {
                layout.ratings_of(ratings, person).map(|(cell, category)| {
                    (ranges[layout.structure().scale_of[cell as usize] as usize], usize::from(category))
                })
            };
            layout.counts(person)
                && own().any(|((lowest, _), category)| category > lowest)
                && own().any(|((_, highest), category)| category < highest)
        };
        let members: Vec<usize> = (0..ratings.persons().levels().len()).filter(is_member).collect();
        let patterns =
            Groups::new(Responses::new(members.iter().map(|&person| layout.ratings_of(ratings, person))));
        let mut first_slots = vec![0];
        patterns.iter().for_each(|pattern| {
            first_slots.push(first_slots[first_slots.len() - 1] + pattern.cells.len() as u32)
        });
        let mut own = Vec::new();
        for ((member, &person), pattern) in (0..).zip(&members).zip(patterns.of_persons().flatten()) {
            let rated = ratings.by_person().of(person).iter();
            own.clear();
            own.extend(rated.filter_map(|&rating| Some((layout.cell_of(rating as usize)?, rating))));
            own.sort_unstable();
            for (&(cell, rating), slot) in own.iter().zip(first_slots[pattern]..) {
                units[unit_of[cell]].responses.push(Response { member, rating, slot });
            }
        }
        Self { groups, units, patterns, members }
    }

    /// The residuals of the fit that the plan was made from, or of a replicate of it.
    pub(super) fn residuals<'a>(&self, fit: &'a Fit, observer: &Observer) -> Result<Residuals<'a>, FitError> {
        let (measures, moments) = self.expectations(fit, observer)?;
        let measures: Vec<f64> =
            self.patterns.of_persons().flatten().map(|pattern| measures[pattern]).collect();
        let interval_of = class_intervals(&measures, self.groups.intervals).ok_or(FitError::NotFinite)?;
        Ok(Residuals { categories: fit.ratings().categories(), measures, interval_of, moments })
    }

    /// Each person who has a group and a rating in the unit.
    pub(super) fn persons_of(&self, unit: &Unit, residuals: &Residuals) -> impl Iterator<Item = Pooled> {
        let standardized = |response: &Response| {
            let (mean, precision) = residuals.moments[response.slot as usize];
            (f64::from(residuals.categories[response.rating as usize]) - mean) * precision
        };
        unit.responses.chunk_by(|a, b| a.member == b.member).filter_map(move |own| {
            let member = own[0].member as usize;
            let person = self.members[member];
            Some(Pooled {
                person,
                group: self.groups.of_person[person]?,
                interval: residuals.interval_of[member],
                measure: residuals.measures[member],
                sum: own.iter().map(standardized).sum(),
                count: own.len() as f64,
            })
        })
    }

    pub(super) fn tests(
        &self,
        residuals: &Residuals,
        observer: &Observer,
    ) -> Result<Vec<UnitTests>, Cancelled> {
        let stage = observer.stage("dif", Some(self.units.len() as u64));
        let test = |unit: &Unit| {
            let mut sums = vec![ClassSums::default(); self.groups.terms[0].level_of.len()];
            for own in self.persons_of(unit, residuals) {
                sums[own.group * self.groups.intervals + own.interval].add(own.sum / own.count.sqrt());
            }
            let anova = Anova::new(&self.groups.terms, &sums);
            let tests = anova.tests(observer)?;
            stage.advance(1).map(|()| (anova.persons(), tests))
        };
        self.units.iter().map(test).collect()
    }

    /// Warm's measure for each pattern, and the moments there.
    fn expectations(&self, fit: &Fit, observer: &Observer) -> Result<(Vec<f64>, Moments), FitError> {
        let (scales, offsets, scale_of) = (fit.scales(), fit.offsets(), &fit.layout().structure().scale_of);
        let (mut measures, mut moments, mut items) = (Vec::new(), Vec::new(), Vec::new());
        let mut scratch = vec![0.0; fit.ratings().scale().categories()];
        for pattern in self.patterns.iter() {
            observer.check()?;
            let cells = pattern.cells.iter().map(|&cell| cell as usize);
            items.clear();
            items.extend(cells.map(|cell| Item {
                steps: &scales[scale_of[cell] as usize],
                offset: offsets[cell],
                count: 1.0,
            }));
            let measure = locate(Estimator::Warm, &items, pattern.total).ok_or(FitError::NotFinite)?.estimate;
            let own = items.iter().map(|item| item.steps.moments(measure - item.offset, &mut scratch));
            moments.extend(own.map(|own| (own.mean, own.variance.max(1e-12).sqrt().recip())));
            measures.push(measure);
        }
        Ok((measures, moments))
    }
}

/// The units' labels, and the unit of each cell.
fn item_units(fit: &Fit, item: FacetId) -> (Vec<Label>, Vec<usize>) {
    let cells = 0..fit.layout().structure().cells();
    (
        fit.ratings().facet(item).levels().to_vec(),
        cells.map(|cell| fit.layout().cell_levels(cell)[item.0] as usize).collect(),
    )
}

/// A cell is named by its item, and then its other levels.
fn cell_units(fit: &Fit, item: FacetId) -> (Vec<Label>, Vec<usize>) {
    let layout = fit.layout();
    let mut order: Vec<usize> = (0..layout.structure().cells()).collect();
    order.sort_by_key(|&cell| layout.cell_levels(cell)[item.0]);
    let mut unit_of = vec![0; order.len()];
    order.iter().enumerate().for_each(|(unit, &cell)| unit_of[cell] = unit);
    let label = |cell: usize| {
        let facets = [item].into_iter().chain(layout.facets().filter(|&facet| facet != item));
        let levels = facets
            .map(|facet| &*fit.ratings().facet(facet).levels()[layout.cell_levels(cell)[facet.0] as usize]);
        levels.collect::<Vec<_>>().join(":").into()
    };
    (order.into_iter().map(label).collect(), unit_of)
}
