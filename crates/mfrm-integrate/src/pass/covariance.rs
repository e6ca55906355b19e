//! Posterior covariances of the scores of a panel's parameters: the part of the information that
//! not knowing ability takes away.
//!
//! A *feature* is a parameter's score as a function of ability. Its row holds that function over the
//! panel's span and then its posterior mean in each group. Against the weights `(mass, -persons)`,
//! one product of two rows gives the covariance summed over all the panel's persons.

use super::buffer::make_room;
use super::posterior::Posterior;
use super::tables::Tables;
use crate::Sums;
use crate::batches::Panel;
use mfrm_kernel::lanes::{Real, Vector, WIDTH, add_row, sum_of_products};

pub(super) struct Features<V: Vector> {
    zero: V,
    /// The parameter of each row: the panel's raters in rising order, then any others.
    pub(super) parameters: Vec<u32>,
    raters: usize,
    pub(super) rows: Vec<V>,
    /// The length of a row.
    pub(super) stride: usize,
    row_of: Vec<Option<u32>>,
    weights: Vec<V>,
    scratch: Vec<V>,
    products: Vec<V::Scalar>,
}

impl<V: Vector> Features<V> {
    #[inline(always)]
    pub(super) fn new(zero: V) -> Self {
        let (parameters, rows, row_of, weights, scratch, products) = Default::default();
        Self { zero, parameters, raters: 0, rows, stride: 0, row_of, weights, scratch, products }
    }

    #[inline(always)]
    pub(super) fn row(&self, row: usize) -> &[V] {
        &self.rows[row * self.stride..][..self.stride]
    }

    /// Makes the rows of the panel's raters and, with `everything`, of its other effects and its steps.
    #[inline(always)]
    pub(super) fn gather(
        &mut self,
        tables: &Tables<V>,
        panel: &Panel,
        posterior: &Posterior<V>,
        everything: bool,
    ) {
        let width = posterior.mass.len();
        self.stride = width + posterior.windows.len().div_ceil(WIDTH);
        self.parameters.clear();
        for &block in tables.batch.blocks_of(panel) {
            let row = self.start_row(tables.batch.blocks[block as usize].rater);
            add_row(&mut self.rows[row..], tables.rows.means.part(block, &posterior.span));
        }
        self.raters = self.parameters.len();
        if everything {
            self.gather_others(tables, panel, posterior);
        }
        make_room(&mut self.products, self.parameters.len(), 0.0.into());
        let means = &mut self.products[..self.parameters.len()];
        for (group, window) in posterior.windows.iter().enumerate() {
            products_with_rows(
                self.zero,
                posterior.weights(window),
                &self.rows[posterior.within(window).start..],
                self.stride,
                means,
            );
            for (row, &mean) in means.iter().enumerate() {
                self.rows[row * self.stride + width + group / WIDTH].set_lane(group % WIDTH, mean);
            }
        }
    }

    /// Adds a row of zeros, and gives where it starts.
    #[inline(always)]
    fn start_row(&mut self, parameter: u32) -> usize {
        let start = self.parameters.len() * self.stride;
        self.parameters.push(parameter);
        make_room(&mut self.rows, start + self.stride, self.zero);
        for vector in &mut self.rows[start..][..self.stride] {
            *vector = self.zero;
        }
        start
    }

    #[inline(always)]
    fn find_row(&mut self, parameter: u32) -> usize {
        match self.row_of[parameter as usize] {
            Some(row) => row as usize * self.stride,
            None => {
                self.row_of[parameter as usize] = Some(self.parameters.len() as u32);
                self.start_row(parameter)
            }
        }
    }

    #[inline(always)]
    fn gather_others(&mut self, tables: &Tables<V>, panel: &Panel, posterior: &Posterior<V>) {
        self.row_of.resize(tables.structure.parameters, None);
        for &block in tables.batch.blocks_of(panel) {
            for &cell in tables.batch.cells_of(&tables.batch.blocks[block as usize]) {
                let moments = tables.rows.cells.part(cell, &posterior.span);
                for &effect in &tables.effects(cell)[1..] {
                    let row = self.find_row(effect);
                    for (sum, moments) in self.rows[row..].iter_mut().zip(moments) {
                        *sum = *sum + moments.mean;
                    }
                }
                let (scale, probabilities) =
                    (tables.scale(cell), tables.probabilities(cell, &posterior.span));
                for category in scale.categories().skip(1) {
                    let row = self.find_row((scale.first + category) as u32);
                    for (vector, sum) in self.rows[row..][..moments.len()].iter_mut().enumerate() {
                        *sum = *sum + probabilities[vector * scale.used.len() + category];
                    }
                }
            }
        }
        for &parameter in &self.parameters[self.raters..] {
            self.row_of[parameter as usize] = None;
        }
    }

    #[inline(always)]
    pub(super) fn subtract_covariances(&mut self, posterior: &Posterior<V>, sums: &mut Sums<V::Scalar>) {
        self.weights.clear();
        for &mass in &posterior.mass {
            self.weights.push(self.zero - mass);
        }
        for windows in posterior.windows.chunks(WIDTH) {
            let mut persons = [0.0; WIDTH];
            for (lane, window) in persons.iter_mut().zip(windows) {
                *lane = window.persons;
            }
            self.weights.push(self.zero.load(&persons));
        }
        make_room(&mut self.scratch, self.stride, self.zero);
        let (weighted, count) = (&mut self.scratch[..self.stride], self.parameters.len());
        for (row, &parameter) in self.parameters.iter().enumerate() {
            for ((product, &weight), &feature) in
                weighted.iter_mut().zip(&self.weights).zip(&self.rows[row * self.stride..])
            {
                *product = weight * feature;
            }
            let apart = row < self.raters && sums.raters.is_diagonal();
            let first = if apart { self.raters } else { row };
            let covariances = &mut self.products[..count];
            products_with_rows(
                self.zero,
                weighted,
                &self.rows[first * self.stride..],
                self.stride,
                &mut covariances[first..],
            );
            if apart {
                sums.raters.lower_mut(parameter as usize)[0] +=
                    sum_of_products(self.zero, weighted, &self.rows[row * self.stride..]).total().highest();
            } else if row < self.raters {
                let entries = self.parameters[row..self.raters].iter().zip(&covariances[row..]);
                sums.raters.add_to_column(
                    parameter as usize,
                    entries.map(|(&other, covariance)| (other as usize, covariance.highest())),
                );
            }
            let others = row.max(self.raters);
            sums.add_informations(parameter, &self.parameters[others..], &covariances[others..]);
        }
    }

    /// The score of the SD of ability, `node * (total - expected total)`, differs from group to group.
    #[inline(always)]
    pub(super) fn subtract_spread_covariances(
        &mut self,
        tables: &Tables<V>,
        panel: &Panel,
        posterior: &Posterior<V>,
        sums: &mut Sums<V::Scalar>,
    ) {
        let (zero, spread) = (self.zero, tables.structure.person_sd());
        let (expected, deviations) =
            (&mut self.weights[..posterior.mass.len()], &mut self.scratch[..posterior.mass.len()]);
        for (expected, deviation) in expected.iter_mut().zip(deviations.iter_mut()) {
            (*expected, *deviation) = (zero, zero);
        }
        for &block in tables.batch.blocks_of(panel) {
            add_row(expected, tables.rows.means.part(block, &posterior.span));
        }
        let mut variance = zero;
        for window in &posterior.windows {
            let (weights, within) = (posterior.weights(window), posterior.within(window));
            let (at, expected, total) = (
                &tables.nodes.at[window.span.clone()],
                &expected[within.clone()],
                zero.splat(window.total.into()),
            );
            let mut mean = zero;
            for vector in 0..weights.len() {
                mean =
                    mean.plus_product(weights[vector], zero.load(&at[vector]) * (total - expected[vector]));
            }
            let mean = zero.splat(mean.total());
            for (vector, sum) in deviations[within].iter_mut().enumerate() {
                let deviation = zero.load(&at[vector]) * (total - expected[vector]) - mean;
                let weighted = (weights[vector] * deviation).times(-window.persons);
                *sum = *sum + weighted;
                variance = variance.plus_product(weighted, deviation);
            }
        }
        sums.add_information(spread, spread, variance.total());
        let covariances = &mut self.products[..self.parameters.len()];
        products_with_rows(zero, deviations, &self.rows, self.stride, covariances);
        sums.add_informations(spread as u32, &self.parameters, covariances);
    }
}

/// The inner product of `first` with the start of each row. The rows are so short that taking several
/// at a time matters: it shares the loop and overlaps their sums.
#[inline(always)]
fn products_with_rows<V: Vector>(
    zero: V,
    first: &[V],
    rows: &[V],
    stride: usize,
    products: &mut [V::Scalar],
) {
    let (fours, rest) = products.as_chunks_mut::<4>();
    let mut start = 0;
    for four in fours {
        let row = |place: usize| &rows[start + place * stride..][..first.len()];
        let (rows, mut sums) = ([row(0), row(1), row(2), row(3)], [zero; 4]);
        for (vector, &factor) in first.iter().enumerate() {
            for place in 0..4 {
                sums[place] = sums[place].plus_product(factor, rows[place][vector]);
            }
        }
        *four = [sums[0].total(), sums[1].total(), sums[2].total(), sums[3].total()];
        start += 4 * stride;
    }
    for product in rest {
        *product = sum_of_products(zero, first, &rows[start..]).total();
        start += stride;
    }
}
