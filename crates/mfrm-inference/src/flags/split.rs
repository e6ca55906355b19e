//! How a total splits among some independent ratings.

use mfrm_simulate::GivenTotal;

/// The distribution of each of some ratings, given their total or its distribution.
pub(super) struct Split<'a> {
    pub(super) given: GivenTotal<'a>,
    /// Row `i`, at `s`: the weight of the ratings before `i` leaving `s` of the total to the rest.
    before: &'a [f64],
    /// The weight of all the patterns.
    pub(super) normaliser: f64,
}

impl<'a> Split<'a> {
    /// For so many ratings, which have the total that is `given`. `table` is room to work in.
    pub(super) fn new(given: GivenTotal<'a>, ratings: usize, table: &'a mut Vec<f64>) -> Self {
        table.clear();
        table.resize(given.total(), 0.0);
        table.push(1.0);
        Self { given, before: complete(&given, ratings, table), normaliser: given.normaliser() }
    }

    /// As [`new`](Self::new), with these `probabilities` of each total up to the given one.
    pub(super) fn of_random_total(
        given: GivenTotal<'a>,
        ratings: usize,
        probabilities: &[f64],
        table: &'a mut Vec<f64>,
    ) -> Self {
        let ratio = |(&weight, &probability): (&f64, &f64)| {
            if probability > 0.0 { probability / weight } else { 0.0 }
        };
        table.clear();
        table.extend(given.after(0).iter().zip(probabilities).map(ratio));
        Self { given, before: complete(&given, ratings, table), normaliser: 1.0 }
    }

    #[inline]
    pub(super) fn before(&self, rating: usize) -> &[f64] {
        let length = self.given.total() + 1;
        &self.before[rating * length..][..length]
    }

    /// A rating's probabilities.
    #[inline]
    pub(super) fn marginal(&self, rating: usize, probabilities: &mut [f64]) {
        let (before, after, scale) =
            (self.before(rating), self.given.after(rating + 1), self.normaliser.recip());
        probabilities.fill(0.0);
        for (category, weight) in self.given.weights(rating).iter().enumerate() {
            let rest: f64 = before[category..].iter().zip(after).map(|(before, after)| before * after).sum();
            probabilities[category] = weight * rest * scale;
        }
    }
}

/// Adds the later rows of `before` to its first.
fn complete<'a>(given: &GivenTotal, ratings: usize, before: &'a mut Vec<f64>) -> &'a [f64] {
    let length = given.total() + 1;
    before.resize(ratings * length, 0.0);
    for rating in 0..ratings - 1 {
        let (earlier, row) = before[rating * length..].split_at_mut(length);
        for (category, &weight) in given.weights(rating).iter().enumerate() {
            row.iter_mut().zip(&earlier[category..]).for_each(|(sum, earlier)| *sum += weight * earlier);
        }
    }
    before
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_random_total_mixes_the_splits_of_each() {
        let (weights, mut after, mut before) = ([0.5, 0.5, 0.75, 0.25], Vec::new(), Vec::new());
        let given = GivenTotal::up_to(&weights, 2, 2, &mut after).unwrap();
        let mut found = [0.0; 2];
        Split::of_random_total(given, 2, &[0.1, 0.4, 0.5], &mut before).marginal(1, &mut found);
        // The second rating is 1 in a quarter of the totals of 1, and in every total of 2.
        assert!((found[1] - 0.6).abs() < 1e-15 && (found[0] - 0.4).abs() < 1e-15);
    }
}
