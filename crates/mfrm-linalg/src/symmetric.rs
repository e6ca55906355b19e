//! Symmetric matrices, dense, diagonal or sparse. Only one triangle is ever read or written.

use crate::tiles::{Shape, add_product};
use crate::{Matrix, Pattern, add_scaled, dot};
use std::ops::Range;
use std::sync::Arc;

/// A symmetric matrix. A diagonal or a sparse one costs time and memory for its stored entries alone.
///
/// Two matrices that are added or multiplied must be stored alike, unless the second is diagonal.
#[derive(Debug, Default)]
pub struct Symmetric {
    /// Square when dense; otherwise a single column.
    pub(crate) storage: Matrix,
    pub(crate) pattern: Option<Arc<Pattern>>,
}

impl Symmetric {
    /// A dense matrix of zeros.
    pub fn zeros(size: usize) -> Self {
        Self { storage: Matrix::lower_zeros(size), pattern: None }
    }

    /// A diagonal matrix of zeros.
    pub fn diagonal_zeros(size: usize) -> Self {
        Self { storage: Matrix::zeros(size, 1), pattern: None }
    }

    /// A sparse matrix of zeros.
    pub fn sparse_zeros(pattern: &Arc<Pattern>) -> Self {
        Self { storage: Matrix::zeros(pattern.entries(), 1), pattern: Some(Arc::clone(pattern)) }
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

    /// A sparse or diagonal matrix among the `kept` indices, which rise, followed by the whole columns of a `border`.
    #[must_use]
    pub fn bordered(&self, kept: &[usize], border: &Matrix) -> Self {
        let pattern =
            if self.is_diagonal() { &Pattern::diagonal(self.size()) } else { self.sparse_pattern() };
        let pattern = Arc::new(pattern.bordered(kept, border.columns()));
        let mut bordered = Self::sparse_zeros(&pattern);
        for column in 0..pattern.size() {
            let rows = [column].into_iter().chain(pattern.later(column).iter().map(|&row| row as usize));
            for (row, value) in rows.zip(bordered.lower_mut(column)) {
                *value = match row.checked_sub(kept.len()) {
                    Some(outer) => border[(column, outer)],
                    None => self.get(kept[row], kept[column]),
                };
            }
        }
        bordered
    }

    /// The lower triangle of a square matrix.
    pub fn from_lower(matrix: Matrix) -> Self {
        assert_eq!(matrix.rows(), matrix.columns(), "a symmetric matrix is square");
        Self { storage: matrix, pattern: None }
    }

    /// The number of rows and of columns.
    #[inline]
    pub fn size(&self) -> usize {
        self.pattern.as_ref().map_or(self.storage.rows(), |pattern| pattern.size())
    }

    /// Whether only the diagonal is stored.
    #[inline]
    pub fn is_diagonal(&self) -> bool {
        self.storage.columns() == 1 && self.pattern.is_none()
    }

    /// Whether every entry is stored.
    #[inline]
    pub fn is_dense(&self) -> bool {
        self.storage.columns() == self.size()
    }

    #[inline]
    fn span(&self, column: usize) -> Range<usize> {
        let rows = self.storage.rows();
        match &self.pattern {
            Some(pattern) => pattern.span(column),
            None if self.is_diagonal() => column..column + 1,
            None => column * rows + column..(column + 1) * rows,
        }
    }

    /// Where an entry is stored, if it is.
    #[inline]
    fn place(&self, row: usize, column: usize) -> Option<usize> {
        if let Some(pattern) = &self.pattern {
            return pattern.place(row, column);
        }
        self.span(row.min(column)).nth(row.abs_diff(column))
    }

    /// The stored part of a column, from the diagonal down. Only if the matrix is not sparse are these
    /// the next rows in order.
    #[inline]
    pub fn lower(&self, column: usize) -> &[f64] {
        &self.storage.values()[self.span(column)]
    }

    /// The same, to change.
    #[inline]
    pub fn lower_mut(&mut self, column: usize) -> &mut [f64] {
        let span = self.span(column);
        &mut self.storage.values_mut()[span]
    }

    /// One entry, if it is stored.
    #[inline]
    pub(crate) fn find(&self, row: usize, column: usize) -> Option<f64> {
        self.place(row, column).map(|place| self.storage.values()[place])
    }

    /// One entry.
    #[inline]
    pub fn get(&self, row: usize, column: usize) -> f64 {
        self.find(row, column).unwrap_or(0.0)
    }

    /// Adds to one stored entry, and so to its mirror image.
    #[inline]
    pub fn add(&mut self, row: usize, column: usize, value: f64) {
        let place = self.place(row, column).expect("the entry is stored");
        self.storage.values_mut()[place] += value;
    }

    /// Adds to stored entries of one column, given as `(row, value)` and not above the diagonal.
    #[inline(always)]
    pub fn add_to_column(&mut self, column: usize, entries: impl Iterator<Item = (usize, f64)>) {
        if self.pattern.is_some() {
            entries.for_each(|(row, value)| self.add(row, column, value));
        } else {
            let lower = self.lower_mut(column);
            for (row, value) in entries {
                lower[row - column] += value;
            }
        }
    }

    /// A column from row `first` to the end, to change. In a sparse matrix those rows must be its border.
    #[inline]
    pub fn tail_mut(&mut self, column: usize, first: usize) -> &mut [f64] {
        let (length, lower) = (self.size() - first, self.lower_mut(column));
        let start = lower.len() - length;
        &mut lower[start..]
    }

    /// Appends to `values` `factor` times stored entries of one column, in `rows` that are not above the diagonal.
    #[inline(always)]
    pub fn gather_column(&self, column: u32, rows: &[u32], factor: f64, values: &mut Vec<f64>) {
        if self.pattern.is_some() {
            values.extend(rows.iter().map(|&row| factor * self.get(row as usize, column as usize)));
        } else {
            let lower = self.lower(column as usize);
            values.extend(rows.iter().map(|&row| factor * lower[(row - column) as usize]));
        }
    }

    /// The diagonal.
    pub fn diagonal(&self) -> Vec<f64> {
        (0..self.size()).map(|index| self.lower(index)[0]).collect()
    }

    /// Sets a row and its column to zero.
    pub fn clear(&mut self, index: usize) {
        self.clear_all(&[index]);
    }

    /// Sets rows and their columns to zero.
    pub fn clear_all(&mut self, indices: &[usize]) {
        indices.iter().for_each(|&index| self.lower_mut(index).fill(0.0));
        if self.is_dense() {
            for &index in indices {
                (0..index).for_each(|column| self.storage[(index, column)] = 0.0);
            }
        } else if let Some(pattern) = self.pattern.as_ref().filter(|_| !indices.is_empty()) {
            let mut cleared = vec![false; pattern.size()];
            indices.iter().for_each(|&index| cleared[index] = true);
            for column in 0..pattern.size() {
                let below = self.storage.values_mut()[pattern.span(column)][1..].iter_mut();
                below
                    .zip(pattern.later(column))
                    .filter(|entry| cleared[*entry.1 as usize])
                    .for_each(|entry| *entry.0 = 0.0);
            }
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

    /// Adds `factor * other`.
    pub fn add_scaled(&mut self, factor: f64, other: &Self) {
        self.require_alike(other);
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
            product[column] += self.lower(column)[0] * vector[column] + self.dot_below(column, vector);
            self.add_below(column, vector[column], &mut product);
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
        if self.is_dense() && (other.columns() > FEW_COLUMNS || self.size() <= FEW_COLUMNS) {
            return self.to_matrix().times(other);
        }
        other.map_columns(self.size(), |column| self.apply(column))
    }

    /// The trace of `self * other`.
    pub fn trace_with(&self, other: &Self) -> f64 {
        self.require_alike(other);
        let column_sum = |column| {
            let (first, second) = (self.lower(column), other.lower(column));
            let shared = first.len().min(second.len());
            first[0] * second[0] + 2.0 * dot(&first[1..shared], &second[1..shared])
        };
        (0..self.size()).map(column_sum).sum()
    }

    /// The matrix with both triangles filled in.
    pub fn to_matrix(&self) -> Matrix {
        if self.pattern.is_some() {
            return Matrix::from_fn(self.size(), self.size(), |row, column| self.get(row, column));
        }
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
        if self.is_dense() {
            return Self::zeros(self.size());
        }
        Self { storage: Matrix::zeros(self.storage.rows(), 1), pattern: self.pattern.clone() }
    }

    pub(crate) fn sparse_pattern(&self) -> &Pattern {
        self.pattern.as_ref().expect("the matrix is sparse")
    }

    fn require_alike(&self, other: &Self) {
        let [own, others] = [self, other].map(|matrix| matrix.pattern.as_ref().map(Arc::as_ptr));
        assert!(own == others || other.is_diagonal(), "the matrices are stored alike");
    }

    /// The columns, in the order of elimination.
    #[inline]
    pub(crate) fn columns(&self) -> impl DoubleEndedIterator<Item = usize> + '_ {
        (0..self.size())
            .map(|place| self.pattern.as_ref().map_or(place, |pattern| pattern.order[place] as usize))
    }

    /// The inner product of `vector` with what a column stores off the diagonal.
    #[inline]
    pub(crate) fn dot_below(&self, column: usize, vector: &[f64]) -> f64 {
        let below = &self.lower(column)[1..];
        match &self.pattern {
            Some(pattern) => pattern
                .later(column)
                .iter()
                .zip(below)
                .map(|(&row, value)| value * vector[row as usize])
                .sum(),
            None => dot(below, &vector[column + 1..][..below.len()]),
        }
    }

    /// Adds to `vector` `factor` times what a column stores off the diagonal.
    #[inline]
    pub(crate) fn add_below(&self, column: usize, factor: f64, vector: &mut [f64]) {
        let below = &self.lower(column)[1..];
        match &self.pattern {
            Some(pattern) => pattern
                .later(column)
                .iter()
                .zip(below)
                .for_each(|(&row, value)| vector[row as usize] += factor * value),
            None => add_scaled(&mut vector[column + 1..][..below.len()], factor, below),
        }
    }
}

impl Clone for Symmetric {
    // The upper triangle of a large matrix is never touched, so it takes no memory.
    fn clone(&self) -> Self {
        self.scaled(1.0, 0.0)
    }
}
