//! Rectangular matrices, stored by column.

use crate::tiles::{Shape, add_product};
use crate::{add_scaled, dot};
use faer::{MatMut, MatRef};
use std::ops::{Index, IndexMut};

/// A dense matrix, indexed by `(row, column)`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Matrix {
    rows: usize,
    columns: usize,
    values: Vec<f64>,
}

impl Matrix {
    /// A matrix of zeros.
    pub fn zeros(rows: usize, columns: usize) -> Self {
        let mut matrix = Self { rows, columns, values: vec![0.0; rows * columns] };
        claim(&mut matrix.values);
        matrix
    }

    /// A square matrix of zeros whose upper triangle takes no memory until it is written.
    pub(crate) fn lower_zeros(size: usize) -> Self {
        let mut matrix = Self { rows: size, columns: size, values: vec![0.0; size * size] };
        (0..size).for_each(|column| claim(&mut matrix.column_mut(column)[column..]));
        matrix
    }

    /// A matrix whose entries are `entry(row, column)`.
    pub fn from_fn(rows: usize, columns: usize, mut entry: impl FnMut(usize, usize) -> f64) -> Self {
        let mut values = Vec::with_capacity(rows * columns);
        for column in 0..columns {
            values.extend((0..rows).map(|row| entry(row, column)));
        }
        Self { rows, columns, values }
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The number of columns.
    pub fn columns(&self) -> usize {
        self.columns
    }

    /// One column.
    #[inline]
    pub fn column(&self, column: usize) -> &[f64] {
        &self.values[column * self.rows..][..self.rows]
    }

    /// One column, to change.
    #[inline]
    pub fn column_mut(&mut self, column: usize) -> &mut [f64] {
        &mut self.values[column * self.rows..][..self.rows]
    }

    /// Every entry, column after column.
    #[inline]
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// Every entry, to change.
    #[inline]
    pub fn values_mut(&mut self) -> &mut [f64] {
        &mut self.values
    }

    /// The transpose.
    #[must_use]
    pub fn transposed(&self) -> Self {
        let mut transposed = Self::zeros(self.columns, self.rows);
        transposed.view_mut().copy_from(self.view().transpose());
        transposed
    }

    /// `self * vector`.
    pub fn apply(&self, vector: &[f64]) -> Vec<f64> {
        let mut product = vec![0.0; self.rows];
        for (column, &factor) in vector.iter().enumerate() {
            add_scaled(&mut product, factor, self.column(column));
        }
        product
    }

    /// `self' * vector`.
    pub fn apply_transposed(&self, vector: &[f64]) -> Vec<f64> {
        (0..self.columns).map(|column| dot(self.column(column), vector)).collect()
    }

    /// `self * other`.
    #[must_use]
    pub fn times(&self, other: &Self) -> Self {
        Self::product(self.view(), other.view())
    }

    /// `self' * other`.
    #[must_use]
    pub fn transposed_times(&self, other: &Self) -> Self {
        Self::product(self.view().transpose(), other.view())
    }

    /// `self * other'`.
    #[must_use]
    pub fn times_transposed(&self, other: &Self) -> Self {
        Self::product(self.view(), other.view().transpose())
    }

    /// The matrix whose columns, of `rows` entries each, are `map` of these.
    #[must_use]
    pub fn map_columns(&self, rows: usize, map: impl Fn(&[f64]) -> Vec<f64>) -> Self {
        let mut mapped = Self::zeros(rows, self.columns);
        (0..self.columns)
            .for_each(|column| mapped.column_mut(column).copy_from_slice(&map(self.column(column))));
        mapped
    }

    fn product(left: MatRef<'_, f64>, right: MatRef<'_, f64>) -> Self {
        let mut product = Self::zeros(left.nrows(), right.ncols());
        add_product((product.view_mut(), Shape::Full), 1.0, (left, Shape::Full), (right, Shape::Full));
        product
    }

    pub(crate) fn view(&self) -> MatRef<'_, f64> {
        MatRef::from_column_major_slice(&self.values, self.rows, self.columns)
    }

    pub(crate) fn view_mut(&mut self) -> MatMut<'_, f64> {
        MatMut::from_column_major_slice_mut(&mut self.values, self.rows, self.columns)
    }
}

/// Writes to each page of fresh zeros. A page that is read first, as `+=` does, faults a second time
/// and interrupts every other thread, which can cost a large fit half of its time.
fn claim(zeros: &mut [f64]) {
    const PAGE: usize = 512;
    let zero = std::hint::black_box(0.0);
    for page in zeros.chunks_mut(PAGE) {
        (page[0], page[page.len() - 1]) = (zero, zero);
    }
}

impl Index<(usize, usize)> for Matrix {
    type Output = f64;
    #[inline]
    fn index(&self, (row, column): (usize, usize)) -> &f64 {
        &self.column(column)[row]
    }
}

impl IndexMut<(usize, usize)> for Matrix {
    #[inline]
    fn index_mut(&mut self, (row, column): (usize, usize)) -> &mut f64 {
        &mut self.column_mut(column)[row]
    }
}
