//! Symmetric matrices, dense or diagonal. Only the lower triangle is ever read or written.

use crate::tiles::{Shape, add_product};
use crate::{Matrix, add_scaled, dot};

/// A symmetric matrix. A diagonal one costs time and memory in proportion to its size alone.
#[derive(Debug, Default)]
pub struct Symmetric {
    /// Square when dense; a single column when diagonal.
    pub(crate) storage: Matrix,
}

impl Symmetric {
    /// A dense matrix of zeros.
    pub fn zeros(size: usize) -> Self {
        Self { storage: Matrix::zeros(size, size) }
    }

    /// A diagonal matrix of zeros.
    pub fn diagonal_zeros(size: usize) -> Self {
        Self { storage: Matrix::zeros(size, 1) }
    }

    /// A dense matrix whose entries are `entry(row, column)`, asked for `row >= column` only.
    pub fn from_fn(size: usize, mut entry: impl FnMut(usize, usize) -> f64) -> Self {
        let mut matrix = Self::zeros(size);
        for column in 0..size {
            for (below, value) in matrix.lower_mut(column).iter_mut().enumerate() {
                *value = entry(column + below, column);
            }
        }
        matrix
    }

    /// The lower triangle of a square matrix.
    pub fn from_lower(matrix: Matrix) -> Self {
        assert_eq!(matrix.rows(), matrix.columns(), "a symmetric matrix is square");
        Self { storage: matrix }
    }

    /// The number of rows and of columns.
    #[inline]
    pub fn size(&self) -> usize {
        self.storage.rows()
    }

    /// Whether only the diagonal is stored.
    #[inline]
    pub fn is_diagonal(&self) -> bool {
        self.storage.columns() == 1
    }

    /// The stored part of a column, from the diagonal down.
    #[inline]
    pub fn lower(&self, column: usize) -> &[f64] {
        if self.is_diagonal() {
            &self.storage.values()[column..=column]
        } else {
            &self.storage.column(column)[column..]
        }
    }

    /// The stored part of a column, from the diagonal down, to change.
    #[inline]
    pub fn lower_mut(&mut self, column: usize) -> &mut [f64] {
        if self.is_diagonal() {
            &mut self.storage.values_mut()[column..=column]
        } else {
            &mut self.storage.column_mut(column)[column..]
        }
    }

    /// One entry.
    #[inline]
    pub fn get(&self, row: usize, column: usize) -> f64 {
        self.lower(row.min(column)).get(row.abs_diff(column)).copied().unwrap_or(0.0)
    }

    /// Adds to one entry, and so to its mirror image.
    #[inline]
    pub fn add(&mut self, row: usize, column: usize, value: f64) {
        self.lower_mut(row.min(column))[row.abs_diff(column)] += value;
    }

    /// The diagonal.
    pub fn diagonal(&self) -> Vec<f64> {
        (0..self.size()).map(|index| self.lower(index)[0]).collect()
    }

    /// Sets a row and its column to zero.
    pub fn clear(&mut self, index: usize) {
        self.lower_mut(index).fill(0.0);
        if !self.is_diagonal() {
            (0..index).for_each(|column| self.storage[(index, column)] = 0.0);
        }
    }

    /// `factor * self + shift * I`.
    #[must_use]
    pub fn scaled(&self, factor: f64, shift: f64) -> Self {
        let mut scaled = self.zeros_like();
        for column in 0..self.size() {
            let target = scaled.lower_mut(column);
            target.iter_mut().zip(self.lower(column)).for_each(|(target, value)| *target = factor * value);
            target[0] += shift;
        }
        scaled
    }

    /// Multiplies every entry by `factor`.
    pub fn scale(&mut self, factor: f64) {
        (0..self.size())
            .for_each(|column| self.lower_mut(column).iter_mut().for_each(|value| *value *= factor));
    }

    /// Adds `factor * other`. A diagonal matrix can take only a diagonal one.
    pub fn add_scaled(&mut self, factor: f64, other: &Self) {
        for column in 0..self.size() {
            let source = other.lower(column);
            add_scaled(&mut self.lower_mut(column)[..source.len()], factor, source);
        }
    }

    /// Adds `factor * columns * columns'` to a dense matrix.
    pub fn add_outer_products(&mut self, factor: f64, columns: &Matrix) {
        let (left, right) = (columns.view(), columns.view().transpose());
        add_product(
            (self.storage.view_mut(), Shape::Lower),
            factor,
            (left, Shape::Full),
            (right, Shape::Full),
        );
    }

    /// `self * vector`.
    pub fn apply(&self, vector: &[f64]) -> Vec<f64> {
        let mut product = vec![0.0; self.size()];
        for column in 0..self.size() {
            let lower = self.lower(column);
            product[column] += dot(lower, &vector[column..][..lower.len()]);
            add_scaled(&mut product[column + 1..][..lower.len() - 1], vector[column], &lower[1..]);
        }
        product
    }

    /// `self * other`.
    pub fn times(&self, other: &Matrix) -> Matrix {
        if self.is_diagonal() {
            return Matrix::from_fn(other.rows(), other.columns(), |row, column| {
                self.lower(row)[0] * other[(row, column)]
            });
        }
        // Filling in the upper triangle costs about as much as this many products with a vector.
        const FEW_COLUMNS: usize = 8;
        if other.columns() > FEW_COLUMNS || self.size() <= FEW_COLUMNS {
            return self.to_matrix().times(other);
        }
        let mut product = Matrix::zeros(other.rows(), other.columns());
        for column in 0..other.columns() {
            product.column_mut(column).copy_from_slice(&self.apply(other.column(column)));
        }
        product
    }

    /// The trace of `self * other`.
    pub fn trace_with(&self, other: &Self) -> f64 {
        let column_sum = |column| {
            let (first, second) = (self.lower(column), other.lower(column));
            let shared = first.len().min(second.len());
            first[0] * second[0] + 2.0 * dot(&first[1..shared], &second[1..shared])
        };
        (0..self.size()).map(column_sum).sum()
    }

    /// The matrix with both triangles filled in.
    pub fn to_matrix(&self) -> Matrix {
        let mut full = Matrix::zeros(self.size(), self.size());
        // Square patches keep the mirrored writes in the cache.
        const PATCH: usize = 32;
        for first in (0..self.size()).step_by(PATCH) {
            let last = self.size().min(first + PATCH);
            for column in first..last {
                let lower = self.lower(column);
                full.column_mut(column)[column..][..lower.len()].copy_from_slice(lower);
            }
            for row in first + 1..self.size() {
                (first..last.min(row)).for_each(|column| full[(column, row)] = full[(row, column)]);
            }
        }
        full
    }

    pub(crate) fn zeros_like(&self) -> Self {
        Self { storage: Matrix::zeros(self.storage.rows(), self.storage.columns()) }
    }
}

impl Clone for Symmetric {
    // The upper triangle of a large matrix is never touched, so it takes no memory.
    fn clone(&self) -> Self {
        self.scaled(1.0, 0.0)
    }
}
