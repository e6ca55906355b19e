//! The Cholesky factorisation.

use crate::tiles::{Shape, TILE, add_product, column_strips};
use crate::{Matrix, Symmetric, elimination};
use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt::factor::{LltError, cholesky_in_place, cholesky_in_place_scratch};
use faer::linalg::triangular_solve::{solve_lower_triangular_in_place, solve_upper_triangular_in_place};
use faer::reborrow::{Reborrow, ReborrowMut};
use faer::{MatMut, Par};
use rayon::prelude::*;

/// A pivot that keeps less than this share of its diagonal entry is rounding error.
const SMALLEST_PIVOT: f64 = 1e-10;

/// The `L` with `L L' = A`. It is lower triangular; if `A` is sparse, in the order of elimination.
#[derive(Clone, Debug)]
pub struct Cholesky {
    pub(crate) factor: Symmetric,
    /// The stored entries of `A`, if it is sparse.
    pub(crate) sparse_original: Vec<f64>,
}

/// A matrix is not positive definite.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Singular {
    /// The first column that adds no positive curvature to those before it.
    pub column: usize,
}

impl Symmetric {
    /// Factorises the matrix.
    ///
    /// # Errors
    /// It is not positive definite, to working precision.
    pub fn cholesky(&self) -> Result<Cholesky, Singular> {
        self.clone().into_cholesky()
    }

    /// Factorises the matrix in its own memory.
    ///
    /// # Errors
    /// It is not positive definite, to working precision.
    pub fn into_cholesky(mut self) -> Result<Cholesky, Singular> {
        let diagonal = self.diagonal();
        let mut sparse_original = Vec::new();
        let failed = if let Some(pattern) = &self.pattern {
            sparse_original = self.storage.values().to_vec();
            elimination::factorise(pattern, self.storage.values_mut());
            None
        } else if self.is_diagonal() {
            self.storage.values_mut().iter_mut().for_each(|value| *value = value.sqrt());
            None
        } else {
            factorise(self.storage.view_mut()).err()
        };
        let sound = |&column: &usize| self.lower(column)[0].powi(2) > SMALLEST_PIVOT * diagonal[column];
        let unsound = self.columns().take(failed.unwrap_or(self.size())).find(|column| !sound(column));
        match unsound.or(failed) {
            Some(column) => Err(Singular { column }),
            None => Ok(Cholesky { factor: self, sparse_original }),
        }
    }

    /// A direction without positive curvature: the failed column less its regression on those before it.
    pub fn flat_direction(&self, singular: Singular) -> Vec<f64> {
        let rest: Vec<usize> = self.columns().skip_while(|&column| column != singular.column).collect();
        let mut leading = self.clone();
        leading.clear_all(&rest);
        let mut pull: Vec<f64> = (0..self.size()).map(|row| -self.get(row, singular.column)).collect();
        for &index in &rest {
            leading.add(index, index, 1.0);
            pull[index] = f64::from(index == singular.column);
        }
        leading
            .into_cholesky()
            .map_or_else(|earlier| self.flat_direction(earlier), |factor| factor.solve(&pull))
    }
}

fn factorise(mut matrix: MatMut<'_, f64>) -> Result<(), usize> {
    let size = matrix.nrows();
    let mut memory =
        MemBuffer::new(cholesky_in_place_scratch::<f64>(size.min(TILE), Par::Seq, Default::default()));
    for start in (0..size).step_by(TILE) {
        let (left, width) = (size - start, TILE.min(size - start));
        let (mut corner, _, mut below, rest) =
            matrix.rb_mut().submatrix_mut(start, start, left, left).split_at_mut(width, width);
        cholesky_in_place(
            corner.rb_mut(),
            Default::default(),
            Par::Seq,
            MemStack::new(&mut memory),
            Default::default(),
        )
        .map_err(|LltError::NonPositivePivot { index }| start + index)?;
        if left > width {
            column_strips(below.rb_mut().transpose_mut())
                .into_par_iter()
                .for_each(|(_, strip)| solve_lower_triangular_in_place(corner.rb(), strip, Par::Seq));
            add_product(
                (rest, Shape::Lower),
                -1.0,
                (below.rb(), Shape::Full),
                (below.rb().transpose(), Shape::Full),
            );
        }
    }
    Ok(())
}

impl Cholesky {
    /// The number of rows and of columns.
    pub fn size(&self) -> usize {
        self.factor.size()
    }

    /// One entry of `L`.
    pub fn get(&self, row: usize, column: usize) -> f64 {
        let is_below =
            self.factor.pattern.as_ref().map_or(row > column, |pattern| pattern.precedes(column, row));
        if is_below || row == column { self.factor.get(row, column) } else { 0.0 }
    }

    /// `log det A`.
    pub fn log_determinant(&self) -> f64 {
        2.0 * (0..self.size()).map(|column| self.factor.lower(column)[0].ln()).sum::<f64>()
    }

    /// `A⁻¹ vector`.
    pub fn solve(&self, vector: &[f64]) -> Vec<f64> {
        let mut solution = vector.to_vec();
        self.solve_lower(&mut solution);
        self.solve_upper(&mut solution);
        solution
    }

    /// Replaces `vector` by `L⁻¹ vector`.
    pub fn solve_lower(&self, vector: &mut [f64]) {
        for column in self.factor.columns() {
            vector[column] /= self.factor.lower(column)[0];
            self.factor.add_below(column, -vector[column], vector);
        }
    }

    /// Replaces `vector` by `L'⁻¹ vector`.
    pub fn solve_upper(&self, vector: &mut [f64]) {
        for column in self.factor.columns().rev() {
            vector[column] =
                (vector[column] - self.factor.dot_below(column, vector)) / self.factor.lower(column)[0];
        }
    }

    /// `A⁻¹ columns`.
    pub fn solve_columns(&self, columns: &Matrix) -> Matrix {
        if !self.factor.is_dense() {
            return columns.map_columns(self.size(), |column| self.solve(column));
        }
        let (mut solution, factor) = (columns.clone(), self.factor.storage.view());
        solve_lower_triangular_in_place(factor, solution.view_mut(), Par::Seq);
        solve_upper_triangular_in_place(factor.transpose(), solution.view_mut(), Par::Seq);
        solution
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The correlations of a first-order autoregression, whose inverse and determinant are known.
    fn autoregression(size: usize) -> Symmetric {
        Symmetric::from_fn(size, |row, column| 0.5f64.powi((row - column) as i32))
    }

    #[test]
    fn inverse_and_determinant_match_closed_forms_across_tiles() {
        for size in [2, 7, TILE + 1, 2 * TILE + 37] {
            let factor = autoregression(size).cholesky().unwrap();
            assert!((factor.log_determinant() - (size - 1) as f64 * 0.75f64.ln()).abs() < 1e-10);
            let inverse = factor.inverse().to_matrix();
            for (row, column) in (0..size).flat_map(|row| (0..size).map(move |column| (row, column))) {
                let expected = match row.abs_diff(column) {
                    0 if row == 0 || row == size - 1 => 1.0,
                    0 => 1.25,
                    1 => -0.5,
                    _ => 0.0,
                };
                assert!((inverse[(row, column)] - expected / 0.75).abs() < 1e-12);
            }
        }
    }

    #[test]
    fn a_matrix_whitens_itself() {
        for size in [1, 5, 2 * TILE + 37] {
            let matrix = autoregression(size);
            let whitener = matrix.cholesky().unwrap().inverse_factor();
            let [white, other] =
                [matrix.clone(), matrix.scaled(0.0, 1.0)].map(|each| whitener.congruence(each));
            assert!((white.trace_with(&white) - size as f64).abs() < 1e-10);
            assert!(
                (white.trace_with(&other) - whitener.inverse_diagonal().iter().sum::<f64>()).abs() < 1e-10
            );
        }
    }

    #[test]
    fn a_dependent_column_is_named_with_its_direction() {
        let columns = Matrix::from_fn(3, 2, |row, column| [[1.0, 0.3], [0.7, 1.0], [1.7, 1.3]][row][column]);
        let mut gram = Symmetric::zeros(3);
        gram.add_outer_products(1.0, &columns);
        let singular = gram.cholesky().unwrap_err();
        let direction = gram.flat_direction(singular);
        assert!(
            direction.iter().zip([-1.0, -1.0, 1.0]).all(|(found, expected)| (found - expected).abs() < 1e-12)
        );
    }
}
