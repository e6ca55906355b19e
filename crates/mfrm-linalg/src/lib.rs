//! The dense linear algebra of `mfrm`, on faer.
//!
//! No other crate names faer, so its kernels are compiled once. Large products and factorisations
//! are cut into tiles of a fixed size and spread over the current rayon pool; the cut does not
//! depend on the pool, so every thread count gives the same bits.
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
mod matrix;
mod symmetric;
mod tiles;
mod vector;

pub use cholesky::{Cholesky, InverseFactor, Singular};
pub use eigen::Eigen;
pub use matrix::Matrix;
pub use symmetric::Symmetric;
pub use vector::{add_scaled, dot, largest};
