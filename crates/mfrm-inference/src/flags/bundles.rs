//! Ratings in small bundles, each of one person, and their distribution given each bundle's total.
//!
//! Given its total, a bundle does not depend on the person's ability, and bundles are independent.
//! A much-rated person is dealt into several, which loses little and keeps the work linear.

use mfrm_estimate::{CellCurves, Fit};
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
    pub(super) total: usize,
    pub(super) width: usize,
    /// A row for each rating: its probabilities, at an ability that keeps the products clear of underflow.
    weights: &'a [f64],
    /// Row `i`, at `s`: the weight of the ratings before `i` leaving `s` of the total to the rest.
    before: &'a [f64],
    /// Row `i`, at `s`: the weight of the ratings from `i` on summing to `s`.
    after: &'a [f64],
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
            let (size, length) = (cells.len(), total + 1);
            for (table, entries) in [
                (&mut weights, size * width),
                (&mut before, size * length),
                (&mut after, (size + 1) * length),
            ] {
                table.clear();
                table.resize(entries, 0.0);
            }
            for (&cell, own) in cells.iter().zip(weights.chunks_exact_mut(width)) {
                curves.at(cell as usize, *ability, power, own);
            }
            (before[total], after[size * length]) = (1.0, 1.0);
            for rating in 0..size {
                let late = size - 1 - rating;
                let (rows, next) = after[late * length..].split_at_mut(length);
                for (category, &weight) in weights[late * width..][..width.min(length)].iter().enumerate() {
                    rows[category..].iter_mut().zip(&*next).for_each(|(sum, later)| *sum += weight * later);
                }
                let (earlier, rows) = before[rating * length..].split_at_mut(length);
                for (category, &weight) in weights[rating * width..][..width.min(length)].iter().enumerate() {
                    rows.iter_mut()
                        .zip(&earlier[category..])
                        .for_each(|(sum, earlier)| *sum += weight * earlier);
                }
            }
            if after[total].is_normal() {
                visit(&Bundle {
                    person: *person,
                    cells,
                    categories,
                    total,
                    width,
                    weights: &weights,
                    before: &before,
                    after: &after,
                })?;
            }
        }
        Ok(())
    }
}

impl Bundle<'_> {
    /// The weights of the categories that the total leaves possible.
    #[inline]
    pub(super) fn weights(&self, rating: usize) -> &[f64] {
        &self.weights[rating * self.width..][..self.width.min(self.total + 1)]
    }

    #[inline]
    pub(super) fn before(&self, rating: usize) -> &[f64] {
        &self.before[rating * (self.total + 1)..][..=self.total]
    }

    #[inline]
    pub(super) fn after(&self, rating: usize) -> &[f64] {
        &self.after[rating * (self.total + 1)..][..=self.total]
    }

    /// The weight of the total.
    #[inline]
    pub(super) fn normaliser(&self) -> f64 {
        self.after[self.total]
    }

    /// A rating's probabilities, given the total.
    #[inline]
    pub(super) fn marginal(&self, rating: usize, probabilities: &mut [f64]) {
        let (before, after, scale) = (self.before(rating), self.after(rating + 1), self.normaliser().recip());
        probabilities.fill(0.0);
        for (category, weight) in self.weights(rating).iter().enumerate() {
            let rest: f64 = before[category..].iter().zip(after).map(|(before, after)| before * after).sum();
            probabilities[category] = weight * rest * scale;
        }
    }

    /// The category in which a uniform draw falls, when the ratings from this one on must sum to `rest`.
    #[inline]
    pub(super) fn draw(&self, rating: usize, rest: usize, uniform: f64) -> usize {
        let (point, later) =
            (uniform * self.after(rating)[rest], self.after(rating + 1)[..=rest].iter().rev());
        // These are the terms of that row's sum in its order, so they pass the point at a possible category.
        let (mut below, mut category) = (0.0, 0);
        for (own, later) in self.weights(rating).iter().zip(later) {
            below += own * later;
            category += usize::from(below <= point);
        }
        category
    }
}
