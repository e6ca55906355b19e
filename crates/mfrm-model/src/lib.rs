//! The many-facet Rasch model as a value. Nothing here estimates anything.
//!
//! ```text
//! log P(k)/P(k-1) = ability - rater - sum of facet effects - step(scale, k)
//! ```
//!
//! | Value | Says |
//! |---|---|
//! | [`Spec`] | what is assumed. A [`Method`] is a preset of one |
//! | [`Layout`] | which parameters that gives on some ratings, and their constraints |
//! | [`Responses`], [`Groups`] | each person's ratings by cell, and the persons whom nothing tells apart |
//! | [`Parameters`] | the estimates by name, and the predictor of any combination of levels |
//! | [`Calibration`] | all that it takes to score another person, with no person in it |
//!
//! ```
//! use mfrm_design::{Columns, Ratings};
//! use mfrm_model::{Layout, Method, Variance};
//!
//! let mut builder = Ratings::builder(&Columns::default())?;
//! for (person, rater, score) in [("Ana", "Kim", 2), ("Ana", "Lee", 1), ("Ben", "Lee", 0), ("Ben", "Kim", 1)] {
//!     builder.push(person, rater, &[], score)?;
//! }
//! let layout = Layout::new(&builder.finish()?, Method::Shared.spec())?;
//! assert!(layout.spec().variances().eq([Variance::Ability, Variance::Raters]));
//! // Two steps and the two SDs.
//! assert_eq!(layout.free_parameters()?, 4);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod anchors;
mod basis;
mod calibration;
mod covariance;
mod covariate_effect;
mod error;
mod expected;
mod fitted;
mod halo;
mod halo_rule;
mod layout;
mod method;
mod parameters;
mod patterns;
mod rater_errors;
mod running_sums;
mod spec;
mod standard;
mod step_shape;
mod structure;

pub use anchors::{Anchors, LevelAnchor, StepAnchor, StepForm};
pub use basis::Basis;
pub use calibration::{Calibrated, Calibration, Predictor};
pub use covariance::Covariance;
pub use covariate_effect::CovariateEffect;
pub use error::FitError;
pub use expected::{Jet, Mix, Probe, Reading, Term};
pub use halo::{Disagreement, Halo};
pub use halo_rule::HaloRule;
pub use layout::{Block, Combination, Layout, Status, Target};
pub use method::Method;
pub use parameters::{FacetMeasures, Parameters};
pub use patterns::{Group, Groups, Responses};
pub use rater_errors::RaterErrors;
pub use spec::{Abilities, Omission, Spec, Variance};
pub use standard::{Cells, Dealt, Portion, Response, Standard, StandardFacet};
pub use step_shape::StepShape;
pub use structure::{ScaleParameters, Structure, Terms};
