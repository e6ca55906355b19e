//! Posterior covariances of the scores of a panel's parameters: the part of the information that
//! not knowing ability takes away.
//!
//! A *feature* is a parameter's score as a function of ability. Its row holds that function over the
//! panel's span and then its posterior mean in each group. Against the weights `(mass, -persons)`,
//! one product of two rows gives the covariance summed over all the panel's persons.

use super::posterior::Posterior;
use super::tables::Tables;
use crate::Sums;
use crate::batches::Panel;
use mfrm_kernel::lanes::{Real, Vector, WIDTH, add_row, sum_of_products};

pub(super) struct Features<V> {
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
}

impl<V: Vector> Features<V> {
    #[inline(always)]
    pub(super) fn new(zero: V) -> Self {
        let (parameters, rows, row_of, weights, scratch) = Default::default();
        Self { zero, parameters, raters: 0, rows, stride: 0, row_of, weights, scratch }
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
            add_row(&mut self.rows[row..], tables.means.part(block, &posterior.span));
        }
        self.raters = self.parameters.len();
        if everything {
            self.gather_others(tables, panel, posterior);
        }
        for (group, window) in posterior.windows.iter().enumerate() {
            let (weights, within) = (posterior.weights(window), posterior.within(window));
            for row in self.rows.chunks_exact_mut(self.stride).take(self.parameters.len()) {
                let mean = sum_of_products(self.zero, weights, &row[within.start..]).total();
                row[width + group / WIDTH].set_lane(group % WIDTH, mean);
            }
        }
    }

    /// Adds a row of zeros, and gives where it starts.
    #[inline(always)]
    fn start_row(&mut self, parameter: u32) -> usize {
        let start = self.parameters.len() * self.stride;
        self.parameters.push(parameter);
        if self.rows.len() < start + self.stride {
            self.rows.resize(2 * (start + self.stride), self.zero);
        }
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
                let moments = tables.cells.part(cell, &posterior.span);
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
        self.scratch.resize(self.stride, self.zero);
        for (row, &parameter) in self.parameters.iter().enumerate() {
            for ((product, &weight), &feature) in
                self.scratch.iter_mut().zip(&self.weights).zip(&self.rows[row * self.stride..])
            {
                *product = weight * feature;
            }
            if row < self.raters {
                let end = if sums.raters.is_diagonal() { row + 1 } else { self.raters };
                let column = sums.raters.lower_mut(parameter as usize);
                for (&other, feature) in self.parameters[row..end]
                    .iter()
                    .zip(self.rows[row * self.stride..].chunks_exact(self.stride))
                {
                    column[(other - parameter) as usize] +=
                        sum_of_products(self.zero, &self.scratch, feature).total().highest();
                }
            }
            for other in row.max(self.raters)..self.parameters.len() {
                let covariance = sum_of_products(self.zero, &self.scratch, self.row(other)).total();
                sums.add_information(parameter as usize, self.parameters[other] as usize, covariance);
            }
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
            add_row(expected, tables.means.part(block, &posterior.span));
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
        for (&parameter, feature) in self.parameters.iter().zip(self.rows.chunks_exact(self.stride)) {
            sums.add_information(
                parameter as usize,
                spread,
                sum_of_products(zero, deviations, feature).total(),
            );
        }
    }
}
