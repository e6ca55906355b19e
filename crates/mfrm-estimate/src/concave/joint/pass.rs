//! One pass over the batches: the abilities, and then the sums behind the joint likelihood's derivatives.

use super::batches::{Batch, EMPTY, Row};
use crate::CellCurves;
use crate::concave::cell_table::{CellTable, effects};
use crate::concave::outer::OuterProducts;
use crate::curves::{MOST_ABILITY_STEPS, step_ability};
use mfrm_integrate::Structure;
use mfrm_kernel::Moments;
use mfrm_kernel::lanes::{Task, Vector, WIDTH};
use mfrm_kernel::root::Search;
use mfrm_linalg::{Symmetric, largest};

pub(super) struct Pass<'a> {
    pub(super) structure: &'a Structure,
    pub(super) curves: CellCurves,
    pub(super) batches: &'a mut [Batch],
    /// What the information is summed into.
    pub(super) zeros: Symmetric,
}

pub(super) struct Sums {
    /// The log-likelihood, but for the part that is linear in the parameters.
    pub(super) value: f64,
    /// The expected value of each parameter's statistic.
    pub(super) expected: Vec<f64>,
    /// For each cell, the derivative in ability of each category's expected count.
    pub(super) slopes: CellTable,
    /// The information among the steps, less the Schur complement of the abilities.
    pub(super) information: Symmetric,
}

/// What a row has in each lane. `present` is one or zero.
#[derive(Clone, Copy)]
struct Loaded<V> {
    offset: V,
    factor: V,
    present: V,
}

struct Work<'a, V> {
    structure: &'a Structure,
    curves: &'a CellCurves,
    zero: V,
    // Of the batch in hand:
    loaded: Vec<Loaded<V>>,
    largest_offset: f64,
    probabilities: Vec<V>,
    /// For each row: its mean, its variance, and the slope of each category's probability.
    found: Vec<V>,
    /// For each step parameter on the batch's scales, the sum of those slopes.
    step_slopes: Vec<(usize, V)>,
    // Of all batches so far:
    value: f64,
    expected: Vec<f64>,
    means: Vec<f64>,
    slopes: CellTable,
    /// For each scale, the sum of the products of each two categories' probabilities.
    products: Vec<Vec<V>>,
    schur: OuterProducts,
}

impl Task<f64> for Pass<'_> {
    type Output = Sums;

    #[inline(always)]
    fn run<V: Vector<Scalar = f64>>(self, zero: V) -> Sums {
        let (structure, slopes) = (self.structure, CellTable::zeros(self.structure));
        let mut work = Work {
            structure,
            curves: &self.curves,
            zero,
            loaded: Vec::new(),
            largest_offset: 0.0,
            probabilities: vec![zero; slopes.width()],
            found: Vec::new(),
            step_slopes: Vec::new(),
            value: 0.0,
            expected: vec![0.0; structure.parameters],
            means: vec![0.0; structure.cells()],
            slopes,
            products: structure.scales.iter().map(|scale| vec![zero; scale.used.len().pow(2)]).collect(),
            schur: OuterProducts::new(self.zeros, -1.0),
        };
        for batch in self.batches {
            work.load(batch);
            work.solve(batch);
            let [value, residual, variance] = work.expand(batch);
            for lane in 0..batch.lanes {
                work.add_group(batch, lane, value.lane(lane), residual.lane(lane), variance.lane(lane));
            }
        }
        work.finish()
    }
}

impl<V: Vector<Scalar = f64>> Work<'_, V> {
    #[inline(always)]
    fn load(&mut self, batch: &Batch) {
        self.loaded.clear();
        self.largest_offset = 0.0;
        for row in &batch.rows {
            let (mut offsets, mut factors, mut present) = ([0.0; WIDTH], [1.0; WIDTH], [0.0; WIDTH]);
            for lane in (0..WIDTH).filter(|&lane| row.cells[lane] != EMPTY) {
                ((offsets[lane], factors[lane]), present[lane]) =
                    (self.curves.offset(row.cells[lane] as usize), 1.0);
            }
            self.largest_offset = self.largest_offset.max(largest(&offsets));
            let zero = self.zero;
            self.loaded.push(Loaded {
                offset: zero.load(&offsets),
                factor: zero.load(&factors),
                present: zero.load(&present),
            });
        }
    }

    /// The abilities, their exponentials, and a bound on the predictors.
    #[inline(always)]
    fn abilities(&self, batch: &Batch) -> (V, V, f64) {
        let abilities = self.zero.load(&batch.abilities);
        (abilities, abilities.exponential(), largest(&batch.abilities) + self.largest_offset)
    }

    #[inline(always)]
    fn moments(&mut self, position: usize, row: &Row, (abilities, powers, bound): (V, V, f64)) -> Moments<V> {
        let Loaded { offset, factor, .. } = self.loaded[position];
        self.curves.steps(row.scale as usize).distribution(
            abilities - offset,
            powers * factor,
            bound,
            &mut self.probabilities,
        )
    }

    #[inline(always)]
    fn solve(&mut self, batch: &mut Batch) {
        let mut searches = [Search::default(); WIDTH];
        for _ in 0..MOST_ABILITY_STEPS {
            let (at, mut residual, mut variance) =
                (self.abilities(batch), self.zero.load(&batch.totals), self.zero);
            for (position, row) in batch.rows.iter().enumerate() {
                let (moments, present) = (self.moments(position, row, at), self.loaded[position].present);
                (residual, variance) =
                    (residual - moments.mean * present, variance.plus_product(moments.variance, present));
            }
            let mut settled = true;
            for lane in 0..batch.lanes {
                settled &= step_ability(
                    &mut searches[lane],
                    &mut batch.abilities[lane],
                    residual.lane(lane),
                    variance.lane(lane),
                );
            }
            if settled {
                return;
            }
        }
    }

    /// Gives each group's log-likelihood, its total less the expected one, and the variance of that.
    #[inline(always)]
    fn expand(&mut self, batch: &Batch) -> [V; 3] {
        let (at, totals, sizes) =
            (self.abilities(batch), self.zero.load(&batch.totals), self.zero.load(&batch.sizes));
        let (mut value, mut residual, mut variance) = (totals * at.0, totals, self.zero);
        self.found.clear();
        self.step_slopes.clear();
        for (position, row) in batch.rows.iter().enumerate() {
            let (moments, present) = (self.moments(position, row, at), self.loaded[position].present);
            (value, residual) = (value - moments.log_normaliser * present, residual - moments.mean * present);
            variance = variance.plus_product(moments.variance, present);
            self.found.extend([moments.mean, moments.variance]);
            let scale = &self.structure.scales[row.scale as usize];
            let (zero, count) = (self.zero, scale.used.len());
            if position == 0 || batch.rows[position - 1].scale != row.scale {
                self.step_slopes
                    .extend((scale.first..scale.first + count).map(|parameter| (parameter, zero)));
            }
            let (first, probabilities) = (self.step_slopes.len() - count, &self.probabilities[..count]);
            for (category, products) in self.products[row.scale as usize].chunks_exact_mut(count).enumerate()
            {
                let probability = probabilities[category] * present;
                let (slope, sum) = (
                    probability * (zero.splat(category as f64) - moments.mean),
                    &mut self.step_slopes[first + category].1,
                );
                *sum = *sum + slope;
                self.found.push(slope);
                let weight = probability * sizes;
                for (product, &other) in products.iter_mut().zip(&probabilities[..=category]) {
                    *product = product.plus_product(weight, other);
                }
            }
        }
        [value, residual, variance]
    }

    #[inline(always)]
    fn add_group(&mut self, batch: &Batch, lane: usize, value: f64, residual: f64, variance: f64) {
        let (size, mut found) = (batch.sizes[lane], &self.found[..]);
        for row in &batch.rows {
            let own;
            (own, found) = found.split_at(2 + self.structure.scales[row.scale as usize].used.len());
            if row.cells[lane] != EMPTY {
                let cell = row.cells[lane] as usize;
                self.means[cell] += size * own[0].lane(lane);
                for &effect in effects(self.structure, cell) {
                    self.schur.add(effect as usize, own[1].lane(lane));
                }
                for (sum, slope) in self.slopes.of_mut(cell).iter_mut().zip(&own[2..]) {
                    *sum += size * slope.lane(lane);
                }
            }
        }
        for (parameter, slope) in self.step_slopes.iter().filter(|step| step.1.lane(lane) != 0.0) {
            self.schur.add(*parameter, slope.lane(lane));
        }
        // What is left of the ability's error is made good to first order.
        let rest = residual / variance;
        self.value += size * (value + 0.5 * rest * residual);
        for (parameter, slope) in self.schur.entries() {
            self.expected[parameter] += size * rest * slope;
        }
        self.schur.close((size / variance).sqrt());
    }

    #[inline(always)]
    fn finish(self) -> Sums {
        let (mut expected, mut information) = (self.expected, self.schur.finish());
        for (cell, mean) in self.means.into_iter().enumerate() {
            effects(self.structure, cell).iter().for_each(|&effect| expected[effect as usize] += mean);
        }
        // Probabilities sum to one, so a category's products with all the categories sum to its expected count.
        for (scale, products) in self.structure.scales.iter().zip(&self.products) {
            for (row, products) in (scale.first..).zip(products.chunks_exact(scale.used.len())) {
                expected[row] += products[row - scale.first].total();
                for (column, product) in (scale.first..row).zip(products) {
                    let product = product.total();
                    information.add(row, column, -product);
                    for parameter in [row, column] {
                        expected[parameter] += product;
                        information.add(parameter, parameter, product);
                    }
                }
            }
        }
        Sums { value: self.value, expected, slopes: self.slopes, information }
    }
}
