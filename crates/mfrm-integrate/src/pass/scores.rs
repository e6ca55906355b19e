//! Parameters' scores as functions of ability, a row for each.

use super::buffer::make_room;
use super::tables::Tables;
use mfrm_kernel::lanes::{Vector, sum_of_products};
use std::ops::Range;

pub(super) struct Scores<V> {
    zero: V,
    /// The parameter of each row.
    pub(super) parameters: Vec<u32>,
    pub(super) rows: Vec<V>,
    /// The length of a row.
    pub(super) stride: usize,
    row_of: Vec<Option<u32>>,
    /// The first row that `row_of` knows.
    first_found: usize,
}

impl<V: Vector> Scores<V> {
    #[inline(always)]
    pub(super) fn new(zero: V) -> Self {
        let (parameters, rows, row_of) = Default::default();
        Self { zero, parameters, rows, stride: 0, row_of, first_found: 0 }
    }

    /// Drops every row.
    #[inline(always)]
    pub(super) fn begin(&mut self, stride: usize) {
        for &parameter in &self.parameters[self.first_found..] {
            self.row_of[parameter as usize] = None;
        }
        self.parameters.clear();
        (self.stride, self.first_found) = (stride, 0);
    }

    #[inline(always)]
    pub(super) fn row(&self, row: usize) -> &[V] {
        &self.rows[row * self.stride..][..self.stride]
    }

    /// Adds a row of zeros that will not be looked for again. Such rows come first.
    #[inline(always)]
    pub(super) fn lead(&mut self, parameter: u32) -> &mut [V] {
        self.first_found += 1;
        let start = self.append(parameter);
        &mut self.rows[start..]
    }

    /// A parameter's row, which is added if it is new.
    #[inline(always)]
    pub(super) fn find(&mut self, parameter: u32) -> &mut [V] {
        make_room(&mut self.row_of, parameter as usize + 1, None);
        let start = match self.row_of[parameter as usize] {
            Some(row) => row as usize * self.stride,
            None => {
                self.row_of[parameter as usize] = Some(self.parameters.len() as u32);
                self.append(parameter)
            }
        };
        &mut self.rows[start..]
    }

    #[inline(always)]
    fn append(&mut self, parameter: u32) -> usize {
        let start = self.parameters.len() * self.stride;
        self.parameters.push(parameter);
        make_room(&mut self.rows, start + self.stride, self.zero);
        for vector in &mut self.rows[start..][..self.stride] {
            *vector = self.zero;
        }
        start
    }

    /// Adds a block's scores over a span of the cells' vectors, in its steps and in its effects but the rater.
    #[inline(always)]
    pub(super) fn add_block(&mut self, tables: &Tables<V>, block: u32, span: &Range<usize>) {
        for &cell in tables.batch.cells_of(&tables.batch.blocks[block as usize]) {
            let moments = tables.rows.cells.part(cell, span);
            for &effect in &tables.effects(cell)[1..] {
                for (sum, moments) in self.find(effect).iter_mut().zip(moments) {
                    *sum = *sum + moments.mean;
                }
            }
            let (scale, probabilities) = (tables.scale(cell), tables.probabilities(cell, span));
            for category in scale.moving_categories() {
                let row = &mut self.find((scale.first + category) as u32)[..moments.len()];
                for (vector, sum) in row.iter_mut().enumerate() {
                    *sum = *sum + probabilities[vector * scale.used.len() + category];
                }
            }
        }
    }
}

/// The inner product of `first` with the start of each row. The rows are so short that taking several
/// at a time matters: it shares the loop and overlaps their sums.
#[inline(always)]
pub(super) fn products_with_rows<V: Vector>(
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
