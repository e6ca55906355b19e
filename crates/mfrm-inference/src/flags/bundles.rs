//! Ratings in small bundles, each of one person, and their distribution given each bundle's total.
//!
//! Given its total, a bundle does not depend on the person's ability, and bundles are independent.
//! A much-rated person is dealt into several, which loses little and keeps the work linear.

use mfrm_estimate::{CellCurves, Fit};
use mfrm_simulate::GivenTotal;
use mfrm_table::{Cancelled, Observer};
use std::ops::Range;

const MOST_RATINGS: usize = 12;
/// Work per rating grows with a bundle's greatest total, so long scales get smaller bundles.
const MOST_POINTS: usize = 100;

/// The bundles whose scores could have been otherwise, given their totals.
pub(super) struct Bundles {
    /// The person, the places of the ratings, and an ability that expects their total.
    bundles: Vec<(usize, Range<usize>, f64)>,
    cells: Vec<u32>,
    categories: Vec<u8>,
    width: usize,
}

/// One bundle, its ratings in the order of their raters.
pub(super) struct Bundle<'a> {
    pub(super) person: usize,
    pub(super) cells: &'a [u32],
    pub(super) categories: &'a [u8],
    pub(super) width: usize,
    pub(super) given: GivenTotal<'a>,
    /// Row `i`, at `s`: the weight of the ratings before `i` leaving `s` of the total to the rest.
    before: &'a [f64],
}

impl Bundles {
    pub(super) fn new(
        fit: &Fit,
        curves: &CellCurves,
        included: &[bool],
        observer: &Observer,
    ) -> Result<Self, Cancelled> {
        let (layout, width) = (fit.layout(), fit.ratings().scale().categories());
        let most = (MOST_POINTS / (width - 1).max(1)).clamp(2, MOST_RATINGS);
        let (mut bundles, mut cells, mut categories) = (Vec::new(), Vec::new(), Vec::new());
        let (mut own, mut scratch) = (Vec::new(), vec![0.0; width]);
        for person in (0..fit.ratings().persons().levels().len()).filter(|&person| layout.counts(person)) {
            observer.check()?;
            own.clear();
            own.extend(layout.ratings_of(fit.ratings(), person));
            own.retain(|&(cell, _)| included[layout.structure().rater_of(cell as usize) as usize]);
            // Repeated ratings keep their order: sorting them by score would decide the bundles by the outcome.
            own.sort_by_key(|&(cell, _)| cell);
            let hands = own.len().div_ceil(most);
            for hand in 0..hands {
                let (start, dealt) = (cells.len(), own[hand..].iter().step_by(hands));
                cells.extend(dealt.clone().map(|rated| rated.0));
                categories.extend(dealt.clone().map(|rated| rated.1));
                let total = dealt.map(|rated| usize::from(rated.1)).sum();
                match curves.ability(&cells[start..], total, &mut scratch) {
                    Some(ability) if cells.len() - start > 1 => {
                        bundles.push((person, start..cells.len(), ability))
                    }
                    _ => {
                        cells.truncate(start);
                        categories.truncate(start);
                    }
                }
            }
        }
        Ok(Self { bundles, cells, categories, width })
    }

    pub(super) fn ratings(&self) -> usize {
        self.cells.len()
    }

    /// Each bundle's total fixes one of its ratings.
    pub(super) fn degrees_of_freedom(&self) -> usize {
        self.cells.len() - self.bundles.len()
    }

    pub(super) fn for_each(
        &self,
        curves: &CellCurves,
        mut visit: impl FnMut(&Bundle) -> Result<(), Cancelled>,
    ) -> Result<(), Cancelled> {
        let (mut weights, mut before, mut after, width) = (Vec::new(), Vec::new(), Vec::new(), self.width);
        for (person, range, ability) in &self.bundles {
            let (cells, categories, power) =
                (&self.cells[range.clone()], &self.categories[range.clone()], ability.exp());
            let total: usize = categories.iter().map(|&category| usize::from(category)).sum();
            weights.clear();
            weights.resize(cells.len() * width, 0.0);
            for (&cell, own) in cells.iter().zip(weights.chunks_exact_mut(width)) {
                curves.at(cell as usize, *ability, power, own);
            }
            let Some(given) = GivenTotal::new(&weights, width, total, &mut after) else { continue };
            let length = total + 1;
            before.clear();
            before.resize(cells.len() * length, 0.0);
            before[total] = 1.0;
            for rating in 0..cells.len() - 1 {
                let (earlier, row) = before[rating * length..].split_at_mut(length);
                for (category, &weight) in given.weights(rating).iter().enumerate() {
                    row.iter_mut()
                        .zip(&earlier[category..])
                        .for_each(|(sum, earlier)| *sum += weight * earlier);
                }
            }
            visit(&Bundle { person: *person, cells, categories, width, given, before: &before })?;
        }
        Ok(())
    }
}

impl Bundle<'_> {
    #[inline]
    pub(super) fn before(&self, rating: usize) -> &[f64] {
        let length = self.given.total() + 1;
        &self.before[rating * length..][..length]
    }

    /// A rating's probabilities, given the total.
    #[inline]
    pub(super) fn marginal(&self, rating: usize, probabilities: &mut [f64]) {
        let (before, after, scale) =
            (self.before(rating), self.given.after(rating + 1), self.given.normaliser().recip());
        probabilities.fill(0.0);
        for (category, weight) in self.given.weights(rating).iter().enumerate() {
            let rest: f64 = before[category..].iter().zip(after).map(|(before, after)| before * after).sum();
            probabilities[category] = weight * rest * scale;
        }
    }
}
