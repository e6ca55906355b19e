//! Category probabilities, cumulants, vector primitives and distributions for Rasch models.
//!
//! A rating with linear predictor `eta` falls in category `k` with probability proportional to
//! `exp(k eta - C_k)`, where `C_k` is the sum of the first `k` steps. [`Steps`] evaluates that once,
//! for plain numbers, dual numbers, and SIMD vectors of either (see [`lanes`]).
//!
//! ```
//! use mfrm_kernel::Steps;
//!
//! // Where the predictor equals the only step, both categories are equally likely.
//! let steps = Steps::from_steps(&[0.7]);
//! let mut probabilities = [0.0; 2];
//! let cumulants = steps.cumulants(0.7, &mut probabilities);
//! assert!((cumulants.mean - 0.5).abs() < 1e-15 && (cumulants.variance - 0.25).abs() < 1e-15);
//! ```

pub mod distributions;
mod elementary;
pub mod lanes;
pub mod newton;
pub mod root;
mod steps;

pub use steps::{Cumulants, Moments, Steps};
