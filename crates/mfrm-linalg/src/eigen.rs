//! Eigenvalues and eigenvectors of symmetric matrices.

use crate::{Matrix, Symmetric};
use faer::Side;

/// `A = vectors * diag(values) * vectors'`.
#[derive(Clone, Debug)]
pub struct Eigen {
    /// The eigenvalues, smallest first.
    pub values: Vec<f64>,
    /// The eigenvector of each, as a column of length one.
    pub vectors: Matrix,
}

impl Symmetric {
    /// The eigendecomposition, unless an entry is not finite.
    pub fn eigen(&self) -> Option<Eigen> {
        let found = self.finite_matrix()?.view().self_adjoint_eigen(Side::Lower).ok()?;
        let mut vectors = Matrix::zeros(self.size(), self.size());
        vectors.view_mut().copy_from(found.U());
        Some(Eigen { values: found.S().column_vector().iter().copied().collect(), vectors })
    }

    /// The eigenvalues alone, smallest first, unless an entry is not finite.
    pub fn eigenvalues(&self) -> Option<Vec<f64>> {
        self.finite_matrix()?.view().self_adjoint_eigenvalues(Side::Lower).ok()
    }

    fn finite_matrix(&self) -> Option<Matrix> {
        Some(self.to_matrix()).filter(|matrix| matrix.values().iter().all(|value| value.is_finite()))
    }
}
