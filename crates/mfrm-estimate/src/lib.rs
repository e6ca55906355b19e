//! The estimators of the many-facet Rasch model.
//!
//! ```text
//! log P(k)/P(k-1) = ability - rater - sum of facet effects - step(scale, k)
//! ```
//!
//! A [`Model`] names the method and its options; fitting it gives an immutable [`Fit`]. Every method
//! works on the same [`Layout`] of parameters and reports through the same tables.

mod anchors;
mod basis;
mod checks;
mod concave;
mod covariance;
mod curves;
mod error;
mod fit;
mod layout;
mod marginal;
mod model;
mod spec;
mod standard;
mod start;
mod trace;

pub use anchors::{Anchors, LevelAnchor, StepAnchor, StepForm};
pub use checks::Checks;
pub use covariance::Covariance;
pub use curves::CellCurves;
pub use error::FitError;
pub use fit::{Fit, InteractionEffect, Measure, Population, Rater, SparseCategories, Step};
pub use layout::{Combination, Layout, Status, Target};
pub use marginal::{Expansion, ProfilePoint, RaterPosterior};
pub use model::{Method, Model};
pub use spec::{Abilities, Spec};
pub use standard::{Cells, Dealt, Portion, Response, Standard, StandardFacet};
pub use trace::{SearchKind, SearchStage, Stop};
