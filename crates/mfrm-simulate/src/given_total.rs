//! The distribution of some independent ratings, given their total.

/// Some ratings with a weight for each category, and the weight of every sum that the later ones can make.
///
/// Given the total, each pattern of categories has a probability in proportion to the product of its weights.
/// Ratings are counted from 0, and a method panics on one that is not there, or on a sum above the total.
///
/// ```
/// use mfrm_simulate::GivenTotal;
///
/// // A total of 1 splits as (0, 1) or (1, 0), with weights 0.5 * 0.25 and 0.5 * 0.75.
/// let (weights, mut table) = ([0.5, 0.5, 0.75, 0.25], Vec::new());
/// let given = GivenTotal::new(&weights, 2, 1, &mut table).unwrap();
/// assert_eq!((given.normaliser(), given.draw(0, 1, 0.24), given.draw(0, 1, 0.26)), (0.5, 0, 1));
/// ```
#[derive(Clone, Copy, Debug)]
pub struct GivenTotal<'a> {
    weights: &'a [f64],
    width: usize,
    total: usize,
    after: &'a [f64],
}

impl<'a> GivenTotal<'a> {
    /// `weights` has a row of `width` for each rating, and `table` is room to work in.
    ///
    /// Gives nothing if the rows are not whole, a weight is negative, or the total cannot occur. Probabilities at
    /// an ability that expects the total keep the products clear of underflow.
    #[inline]
    pub fn new(weights: &'a [f64], width: usize, total: usize, table: &'a mut Vec<f64>) -> Option<Self> {
        Self::up_to(weights, width, total, table).filter(|given| given.normaliser().is_normal())
    }

    /// As [`new`](Self::new), for use with any sum up to `total`, which itself need not be able to occur.
    #[inline]
    pub fn up_to(weights: &'a [f64], width: usize, total: usize, table: &'a mut Vec<f64>) -> Option<Self> {
        let size = weights.len().checked_div(width)?;
        let is_negative = weights.iter().fold(false, |found, &weight| found | (weight < 0.0));
        if size * width != weights.len() || total > size * (width - 1) || is_negative {
            return None;
        }
        let length = total + 1;
        table.clear();
        table.resize((size + 1) * length, 0.0);
        table[size * length] = 1.0;
        for rating in (0..size).rev() {
            let (row, later) = table[rating * length..].split_at_mut(length);
            for (category, &weight) in weights[rating * width..][..width.min(length)].iter().enumerate() {
                row[category..].iter_mut().zip(&*later).for_each(|(sum, later)| *sum += weight * later);
            }
        }
        Some(Self { weights, width, total, after: table })
    }

    /// The total.
    #[inline]
    pub fn total(&self) -> usize {
        self.total
    }

    /// A rating's weights, for the categories that the total leaves possible.
    #[inline]
    pub fn weights(&self, rating: usize) -> &'a [f64] {
        &self.weights[rating * self.width..][..self.width.min(self.total + 1)]
    }

    /// At `s`, the weight of the ratings from this one on summing to `s`. It may be the one after the last.
    #[inline]
    pub fn after(&self, rating: usize) -> &'a [f64] {
        &self.after[rating * (self.total + 1)..][..=self.total]
    }

    /// The weight of the total.
    #[inline]
    pub fn normaliser(&self) -> f64 {
        self.after[self.total]
    }

    /// The category in which a draw from [0, 1) falls, when the ratings from this one on must sum to `rest`.
    #[inline]
    pub fn draw(&self, rating: usize, rest: usize, uniform: f64) -> usize {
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_no_distribution_is_refused() {
        let cases: [(&[f64], usize, usize); 6] = [
            (&[0.5, 0.5], 0, 0),
            (&[0.5, 0.5, 0.5], 2, 1),
            (&[0.5, 0.5], 2, usize::MAX),
            (&[-0.5, 1.5], 2, 1),
            (&[0.5, f64::NAN], 2, 1),
            (&[0.5, 0.0, 0.5], 3, 1),
        ];
        for (weights, width, total) in cases {
            assert!(GivenTotal::new(weights, width, total, &mut Vec::new()).is_none(), "{weights:?}");
        }
    }
}
