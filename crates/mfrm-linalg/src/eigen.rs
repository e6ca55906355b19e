//! Eigenvalues and eigenvectors of symmetric matrices.

use crate::{Matrix, Symmetric};
use faer::Par;
use faer::diag::Diag;
use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::evd::{ComputeEigenvectors, self_adjoint_evd, self_adjoint_evd_scratch};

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
        let mut vectors = Matrix::zeros(self.size(), self.size());
        Some(Eigen { values: self.decompose(Some(&mut vectors))?, vectors })
    }

    /// The eigenvalues alone, smallest first, unless an entry is not finite.
    pub fn eigenvalues(&self) -> Option<Vec<f64>> {
        self.decompose(None)
    }

    /// faer's shorter calls follow a global setting of threads, which another crate's features can turn on.
    fn decompose(&self, vectors: Option<&mut Matrix>) -> Option<Vec<f64>> {
        let matrix =
            Some(self.to_matrix()).filter(|matrix| matrix.values().iter().all(|value| value.is_finite()))?;
        let wanted = if vectors.is_some() { ComputeEigenvectors::Yes } else { ComputeEigenvectors::No };
        let mut memory = MemBuffer::new(self_adjoint_evd_scratch::<f64>(
            self.size(),
            wanted,
            Par::Seq,
            Default::default(),
        ));
        let (mut values, vectors) = (Diag::zeros(self.size()), vectors.map(Matrix::view_mut));
        self_adjoint_evd(
            matrix.view(),
            values.as_mut(),
            vectors,
            Par::Seq,
            MemStack::new(&mut memory),
            Default::default(),
        )
        .ok()?;
        Some(values.column_vector().iter().copied().collect())
    }
}
