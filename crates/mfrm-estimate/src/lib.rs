//! The estimators of the many-facet Rasch model.
//!
//! ```text
//! log P(k)/P(k-1) = ability + halo - rater - sum of facet effects - step(scale, k)
//! ```
//!
//! A [`Model`] names the method and its options; fitting it gives an immutable [`Fit`]. Every method
//! works on the same [`Layout`] of parameters and reports through the same tables.

mod checks;
mod concave;
mod curves;
mod fit;
mod marginal;
mod model;
mod solution;
mod start;
mod trace;

pub use checks::Checks;
pub use curves::CellCurves;
pub use fit::{Fit, InteractionEffect, Measure, Population, Rater, Slope, SparseCategories, Step};
pub use marginal::{Expansion, ProfilePoint, RaterPosterior};
pub use mfrm_model::{
    Abilities, Anchors, Calibrated, Calibration, Combination, Covariance, FitError, Layout, LevelAnchor,
    Method, Omission, Spec, Status, StepAnchor, StepForm, StepShape, Target, Variance,
};
pub use model::Model;
pub use trace::{SearchKind, SearchStage, Stop};
