//! The pairwise log-likelihood and its derivatives, from the counts.

use super::pairs::{Class, Pairs};
use super::splits::{Splits, possible};
use crate::concave::cell_table::{CellTable, effects};
use crate::concave::newton::{Concave, Expansion};
use mfrm_integrate::Structure;
use mfrm_linalg::{Symmetric, add_scaled};

struct Sums<'a> {
    structure: &'a Structure,
    splits: Splits,
    log_normalisers: f64,
    expected: CellTable,
    information: Symmetric,
    probabilities: Vec<f64>,
    /// The covariance of each split's indicator with the first cell's category, times the term's count.
    slopes: Vec<f64>,
    /// Within a class, the sum of the products of the probabilities of each two splits.
    products: Vec<f64>,
    /// The effects that one of a term's cells has and the other lacks, in rising order, with their signs.
    contrast: Vec<(usize, f64)>,
}

impl Concave for Pairs<'_> {
    fn expand(&mut self, values: &[f64], zeros: Symmetric) -> Expansion {
        let (structure, width) = (self.structure, self.observed.width());
        let mut sums = Sums {
            structure,
            splits: Splits::new(structure, values),
            log_normalisers: 0.0,
            expected: CellTable::zeros(structure),
            information: zeros,
            probabilities: vec![0.0; width],
            slopes: vec![0.0; width],
            products: vec![0.0; width * width],
            contrast: Vec::new(),
        };
        let ranges: Vec<_> = structure.scales.iter().map(|scale| scale.range()).collect();
        for class in &self.classes {
            // Short loops of a known length are unrolled.
            match possible(class.scales.map(|scale| ranges[scale]), class.total) {
                (lowest, 2) => sums.add_class(class, lowest, 2),
                (lowest, 3) => sums.add_class(class, lowest, 3),
                (lowest, 4) => sums.add_class(class, lowest, 4),
                (lowest, splits) => sums.add_class(class, lowest, splits),
            }
        }
        let observed = self.observed.entries.iter().zip(&sums.splits.logarithms.entries);
        let observed: f64 =
            observed.filter(|entry| *entry.0 > 0.0).map(|(count, logarithm)| count * logarithm).sum();
        add_scaled(&mut sums.expected.entries, -1.0, &self.observed.entries);
        Expansion {
            value: observed - sums.log_normalisers,
            gradient: sums.expected.statistics(structure),
            information: sums.information,
        }
    }
}

impl Sums<'_> {
    /// The first cell of each term can have `splits` categories, from `lowest` on.
    #[inline(always)]
    fn add_class(&mut self, class: &Class, lowest: usize, splits: usize) {
        // The lowest category that each side can have, and its parameter.
        let least = [lowest, class.total - lowest + 1 - splits];
        let steps = [0, 1].map(|side| self.structure.scales[class.scales[side]].first + least[side]);
        let first_step = steps[0].min(steps[1]);
        let (probabilities, slopes) = (&mut self.probabilities[..splits], &mut self.slopes[..splits]);
        let products = &mut self.products[..splits * splits];
        products.fill(0.0);
        let mut log_normalisers = 0.0;
        for term in &class.terms {
            let (cells, count) = (term.cells.map(|cell| cell as usize), term.count);
            log_normalisers += count * self.splits.split(cells, class.total, lowest, probabilities);
            let mean: f64 = (1..splits).map(|split| split as f64 * probabilities[split]).sum();
            let mut variance = 0.0;
            for split in 0..splits {
                let expected = count * probabilities[split];
                slopes[split] = expected * (split as f64 - mean);
                variance += slopes[split] * (split as f64 - mean);
                (0..split)
                    .for_each(|other| products[split * splits + other] += expected * probabilities[other]);
            }
            add_both_ways(
                &mut self.expected.entries,
                [0, 1].map(|side| cells[side] * self.splits.logarithms.width() + least[side]),
                count,
                probabilities,
            );
            set_contrast(self.structure, cells, &mut self.contrast);
            for (position, &(effect, sign)) in self.contrast.iter().enumerate() {
                let entries =
                    self.contrast[position..].iter().map(|other| (other.0, sign * other.1 * variance));
                self.information.add_to_column(effect, entries);
                let tail = self.information.tail_mut(effect, first_step);
                add_both_ways(tail, steps.map(|step| step - first_step), sign, slopes);
            }
        }
        self.log_normalisers += log_normalisers;
        self.add_steps(steps, splits);
    }

    /// The covariance of the splits' indicators is the sum, over each two splits, of the product of
    /// their probabilities times the outer product of their difference.
    fn add_steps(&mut self, steps: [usize; 2], splits: usize) {
        let parameters = |split: usize| [steps[0] + split, steps[1] + splits - 1 - split];
        for split in 1..splits {
            for other in 0..split {
                let ([a, b], [c, d]) = (parameters(split), parameters(other));
                let difference = [(a, 1.0), (b, 1.0), (c, -1.0), (d, -1.0)];
                let product = self.products[split * splits + other];
                for (row, row_sign) in difference {
                    for (column, sign) in difference.into_iter().filter(|column| column.0 <= row) {
                        self.information.add(row, column, row_sign * sign * product);
                    }
                }
            }
        }
    }
}

/// Adds `factor * amounts` from the first start upwards, and in reverse from the second.
#[inline(always)]
fn add_both_ways(target: &mut [f64], starts: [usize; 2], factor: f64, amounts: &[f64]) {
    target[starts[0]..][..amounts.len()]
        .iter_mut()
        .zip(amounts)
        .for_each(|(sum, amount)| *sum += factor * amount);
    let second = target[starts[1]..][..amounts.len()].iter_mut();
    second.zip(amounts.iter().rev()).for_each(|(sum, amount)| *sum += factor * amount);
}

#[inline(always)]
fn set_contrast(structure: &Structure, cells: [usize; 2], contrast: &mut Vec<(usize, f64)>) {
    contrast.clear();
    for (&first, &second) in effects(structure, cells[0]).iter().zip(effects(structure, cells[1])) {
        if first != second {
            let sign = if first < second { 1.0 } else { -1.0 };
            contrast.extend([(first.min(second) as usize, sign), (first.max(second) as usize, -sign)]);
        }
    }
}
