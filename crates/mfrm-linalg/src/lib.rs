//! The linear algebra of `mfrm`, on faer.
//!
//! No other crate names faer, so its kernels are compiled once. Large products and factorisations
//! are cut into tiles of a fixed size and spread over the current rayon pool; the cut does not
//! depend on the pool, so every thread count gives the same bits.
//!
//! A [`Symmetric`] matrix is dense, diagonal, or sparse on a [`Pattern`]. Its [`Cholesky`] factor and its
//! [`Inverse`] are stored as it is, so a formula written on them serves all three.
//!
//! ```
//! use mfrm_linalg::Symmetric;
//!
//! let matrix = Symmetric::from_fn(2, |row, column| if row == column { 2.0 } else { 1.0 });
//! let factor = matrix.cholesky().expect("positive definite");
//! assert!((factor.log_determinant() - 3f64.ln()).abs() < 1e-15);
//! assert!((factor.solve(&[3.0, 3.0])[0] - 1.0).abs() < 1e-15);
//! ```

mod cholesky;
mod eigen;
mod elimination;
mod halves;
mod inverse;
mod matrix;
mod pattern;
mod symmetric;
mod terms;
mod tiles;
mod vector;

pub use cholesky::{Cholesky, Singular};
pub use eigen::Eigen;
pub use halves::ByHalves;
pub use inverse::{Inverse, InverseFactor, Whitened};
pub use matrix::Matrix;
pub use pattern::Pattern;
pub use symmetric::Symmetric;
pub use terms::summed_by_key;
pub use vector::{add_scaled, dot, largest};
