//! Quadrature over ability and halo, and Laplace over raters and pools, with derivatives.
//!
//! A [`Structure`] says which parameters each cell of ratings depends on. A [`Likelihood`] holds the
//! ratings as sufficient statistics and integrates each person's ability, and any halo, out on a [`Quadrature`].
//! [`Laplace`] integrates the raters and their pools out as well. Nothing here knows a label or an optimiser.
//!
//! ```
//! use mfrm_integrate::{Likelihood, Quadrature, Request, Rule, ScaleParameters, Structure};
//! use mfrm_model::Responses;
//! use std::sync::Arc;
//!
//! // One rater and one pass-or-fail scale. Parameters: the rater, C_0, C_1 and the two SDs.
//! let scales = vec![ScaleParameters { first: 1, used: vec![true, true] }];
//! let terms = mfrm_model::Terms::default();
//! let structure = Structure { raters: 1, parameters: 5, width: 1, effects: vec![0], scale_of: vec![0], scales, terms };
//! let likelihood = Likelihood::new(Arc::new(structure), Responses::new([[(0, 1)]].into_iter()))?;
//!
//! // With everything at zero a pass has probability one half, whatever the SD of ability.
//! let quadrature = Quadrature::new(Rule::GaussHermite(21), &likelihood);
//! let sums = likelihood.sums(&[0.0, 0.0, 0.0, 1.3, 0.0], &quadrature, Request::GRADIENT);
//! assert!((sums.value - 0.5f64.ln()).abs() < 1e-12);
//! # Ok::<(), mfrm_integrate::IntegrateError>(())
//! ```

mod batches;
mod compile;
mod error;
mod hermite;
mod information;
mod laplace;
mod likelihood;
mod pass;
mod quadrature;
mod sides;
mod sums;

pub use error::IntegrateError;
pub use hermite::gauss_hermite;
pub use information::{Exactness, Information, Linearisation};
pub use laplace::{Laplace, Mode, Slope};
pub use likelihood::Likelihood;
pub use mfrm_model::{ScaleParameters, Structure};
pub use quadrature::{Grid, Quadrature, Rule, Tier};
pub use sides::Sides;
pub use sums::{Correction, Curvature, Detail, Request, Sums};
