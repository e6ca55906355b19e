//! The covariance of a fit's estimates.

use crate::basis::Basis;
use mfrm_linalg::{Inverse, Matrix, Symmetric, add_scaled};

/// The covariance of any two sums of parameters. For a random rater it is that of the prediction error.
#[derive(Clone, Debug)]
pub struct Covariance {
    basis: Basis,
    /// Of the free coordinates.
    free: Symmetric,
    random: Option<RandomRaters>,
}

#[derive(Clone, Debug)]
struct RandomRaters {
    /// Given the calibration.
    conditional: Inverse,
    /// How each rater's mode moves with the coordinates, a column for each rater.
    sensitivity: Matrix,
}

impl Covariance {
    pub(crate) fn new(basis: Basis, free: Symmetric) -> Self {
        Self { basis, free, random: None }
    }

    /// Adds random raters, given their conditional covariance and the change in their modes with each coordinate.
    pub(crate) fn with_random_raters(self, conditional: Inverse, sensitivity: &Matrix) -> Self {
        Self { random: Some(RandomRaters { conditional, sensitivity: sensitivity.transposed() }), ..self }
    }

    /// The number of free parameters.
    pub fn parameters(&self) -> usize {
        self.basis.size()
    }

    /// The variance of a sum of parameters. It is exactly zero if the constraints fix the sum.
    pub fn variance(&self, combination: &[(usize, f64)]) -> f64 {
        let terms = self.terms(combination);
        quadratic(&self.free, &terms, &terms) + self.conditional(combination, combination)
    }

    /// The covariance of two sums of parameters.
    pub fn between(&self, first: &[(usize, f64)], second: &[(usize, f64)]) -> f64 {
        quadratic(&self.free, &self.terms(first), &self.terms(second)) + self.conditional(first, second)
    }

    /// The covariance matrix of several sums of parameters.
    pub fn matrix(&self, combinations: &[Vec<(usize, f64)>]) -> Symmetric {
        let free = columns(self.free.size(), combinations.iter().map(|sum| self.terms(sum)));
        let mut matrix = Symmetric::from_lower(free.transposed_times(&self.free.times(&free)));
        if let Some(random) = &self.random {
            let raters: Vec<_> = combinations.iter().map(|sum| random.among(sum)).collect();
            matrix.add_scaled(1.0, &random.conditional.among(&raters));
        }
        matrix
    }

    fn terms(&self, combination: &[(usize, f64)]) -> Vec<(usize, f64)> {
        let terms = self.basis.terms(combination);
        let Some(random) = self.random.as_ref().filter(|random| !random.among(combination).is_empty()) else {
            return terms;
        };
        let mut dense = vec![0.0; self.free.size()];
        terms.into_iter().for_each(|(coordinate, weight)| dense[coordinate] = weight);
        random
            .among(combination)
            .into_iter()
            .for_each(|(rater, weight)| add_scaled(&mut dense, weight, random.sensitivity.column(rater)));
        dense.into_iter().enumerate().collect()
    }

    fn conditional(&self, first: &[(usize, f64)], second: &[(usize, f64)]) -> f64 {
        let Some(random) = &self.random else { return 0.0 };
        random.conditional.between(&random.among(first), &random.among(second))
    }
}

impl RandomRaters {
    fn among(&self, combination: &[(usize, f64)]) -> Vec<(usize, f64)> {
        combination.iter().copied().filter(|term| term.0 < self.conditional.size()).collect()
    }
}

fn columns(rows: usize, sums: impl ExactSizeIterator<Item = Vec<(usize, f64)>>) -> Matrix {
    let mut columns = Matrix::zeros(rows, sums.len());
    for (column, terms) in sums.enumerate() {
        terms.into_iter().for_each(|(row, weight)| columns[(row, column)] = weight);
    }
    columns
}

fn quadratic(matrix: &Symmetric, first: &[(usize, f64)], second: &[(usize, f64)]) -> f64 {
    first.iter().map(|a| a.1 * second.iter().map(|b| b.1 * matrix.get(a.0, b.0)).sum::<f64>()).sum()
}
