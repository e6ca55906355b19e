//! How a total is split between two cells.

use crate::concave::cell_table::CellTable;
use mfrm_integrate::Structure;

/// Below this, products of weights have lost digits, and the split is found from their logarithms.
const SMALLEST_SUM: f64 = 1e-280;

/// The weight of each category of each cell, in proportion to its probability at ability zero.
pub(super) struct Splits {
    pub(super) weights: CellTable,
    pub(super) logarithms: CellTable,
}

impl Splits {
    pub(super) fn new(structure: &Structure, values: &[f64]) -> Self {
        let mut logarithms = CellTable::zeros(structure);
        for cell in 0..structure.cells() {
            let (scale, own) =
                (&structure.scales[structure.scale_of[cell] as usize], logarithms.of_mut(cell));
            let offset = structure.offset(cell, values);
            own.fill(f64::NEG_INFINITY);
            scale.categories().for_each(|category| {
                own[category] = -(category as f64) * offset - values[scale.first + category]
            });
            let largest = own.iter().copied().fold(f64::MIN, f64::max);
            own.iter_mut().for_each(|logarithm| *logarithm -= largest);
        }
        let mut weights = logarithms.clone();
        weights.entries.iter_mut().for_each(|weight| *weight = weight.exp());
        Self { weights, logarithms }
    }

    /// Fills in the probabilities that the first cell has the categories from `lowest` on, and the
    /// second the rest of `total`. Gives the logarithm of the sum of the products of their weights.
    #[inline(always)]
    pub(super) fn split(
        &self,
        cells: [usize; 2],
        total: usize,
        lowest: usize,
        probabilities: &mut [f64],
    ) -> f64 {
        let mut sum = 0.0;
        for (probability, (first, second)) in
            probabilities.iter_mut().zip(opposed(&self.weights, cells, total, lowest))
        {
            *probability = first * second;
            sum += *probability;
        }
        let mut shift = 0.0;
        if sum < SMALLEST_SUM {
            (shift, sum) = self.rescaled(cells, total, lowest, probabilities);
        }
        let share = sum.recip();
        probabilities.iter_mut().for_each(|probability| *probability *= share);
        shift + sum.ln()
    }

    #[cold]
    fn rescaled(&self, cells: [usize; 2], total: usize, lowest: usize, products: &mut [f64]) -> (f64, f64) {
        let pairs = products.iter_mut().zip(opposed(&self.logarithms, cells, total, lowest));
        pairs.for_each(|(product, (first, second))| *product = first + second);
        let shift = products.iter().copied().fold(f64::MIN, f64::max);
        products.iter_mut().for_each(|product| *product = (*product - shift).exp());
        (shift, products.iter().sum())
    }
}

/// The first cell's entries from `lowest` upwards, beside the second's from the rest of `total` downwards.
#[inline(always)]
fn opposed(
    table: &CellTable,
    cells: [usize; 2],
    total: usize,
    lowest: usize,
) -> impl Iterator<Item = (&f64, &f64)> {
    table.of(cells[0])[lowest..].iter().zip(table.of(cells[1])[..=total - lowest].iter().rev())
}

/// The lowest category that the first of two scales can have in a total, and how many it can have.
#[inline(always)]
pub(super) fn possible(ranges: [(usize, usize); 2], total: usize) -> (usize, usize) {
    let lowest = ranges[0].0.max(total.saturating_sub(ranges[1].1));
    (lowest, ranges[0].1.min(total - ranges[1].0) + 1 - lowest)
}
