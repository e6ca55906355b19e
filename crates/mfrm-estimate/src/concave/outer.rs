//! A sum of outer products of sparse vectors, one vector for each person.

use mfrm_linalg::{Matrix, Symmetric};

/// Vectors wait in a matrix of this many columns for one dense product.
const BATCH: usize = 64;
/// A dense product is the faster once one entry in this many is filled.
const DENSE_SHARE: usize = 5;

/// Adds `sign * v v'` to a matrix for each of many vectors `v`, at a cost that follows their entries.
pub(super) struct OuterProducts {
    sum: Symmetric,
    sign: f64,
    vector: Vec<f64>,
    filled: Vec<usize>,
    is_filled: Vec<bool>,
    batch: Matrix,
    waiting: usize,
}

impl OuterProducts {
    pub(super) fn new(zeros: Symmetric, sign: f64) -> Self {
        let size = zeros.size();
        Self {
            sum: zeros,
            sign,
            vector: vec![0.0; size],
            filled: Vec::new(),
            is_filled: vec![false; size],
            batch: Matrix::zeros(size, BATCH),
            waiting: 0,
        }
    }

    /// Adds to one entry of the current vector.
    #[inline]
    pub(super) fn add(&mut self, index: usize, value: f64) {
        self.vector[index] += value;
        if !std::mem::replace(&mut self.is_filled[index], true) {
            self.filled.push(index);
        }
    }

    /// The filled entries of the current vector.
    pub(super) fn entries(&self) -> impl Iterator<Item = (usize, f64)> {
        self.filled.iter().map(|&index| (index, self.vector[index]))
    }

    /// Takes in the product of the current vector times `factor`, and starts another.
    pub(super) fn close(&mut self, factor: f64) {
        if self.filled.len() * DENSE_SHARE >= self.vector.len() && self.sum.is_dense() {
            let column = self.batch.column_mut(self.waiting);
            self.filled.iter().for_each(|&index| column[index] = factor * self.vector[index]);
            self.waiting += 1;
            if self.waiting == BATCH {
                self.flush();
            }
        } else {
            self.filled.sort_unstable();
            for (position, &column) in self.filled.iter().enumerate() {
                let weight = self.sign * factor * factor * self.vector[column];
                let entries = self.filled[position..].iter().map(|&row| (row, weight * self.vector[row]));
                self.sum.add_to_column(column, entries);
            }
        }
        for index in self.filled.drain(..) {
            (self.vector[index], self.is_filled[index]) = (0.0, false);
        }
    }

    pub(super) fn finish(mut self) -> Symmetric {
        if self.waiting > 0 {
            self.flush();
        }
        self.sum
    }

    fn flush(&mut self) {
        self.sum.add_outer_products(self.sign, &self.batch);
        self.batch.values_mut().fill(0.0);
        self.waiting = 0;
    }
}
