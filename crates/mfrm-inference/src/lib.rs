//! Intervals, resampling and tests for many-facet Rasch fits.
//!
//! [`Intervals`] gives limits for raters, facet levels, steps and their differences. [`Profile`] gives
//! the interval for the SD of the raters, and [`Bootstrap`] compares by refitting.
//!
//! ```
//! use mfrm_estimate::Model;
//! use mfrm_inference::{IntervalOptions, Intervals};
//! use mfrm_simulate::Simulation;
//!
//! let fit = Model::shared_raters().fit(&Simulation::default().generate(1)?.ratings)?;
//! let intervals = Intervals::new(&fit, &IntervalOptions::default().contrast("R1", "R2"))?;
//! // With six raters, the unknown mean of the panel is most of a rater's error. A difference is free of it.
//! assert!(intervals.contrasts[0].interval.width() < intervals.raters[0].interval.width());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod bootstrap;
mod diagnostics;
mod dif;
mod error;
mod family;
mod flags;
mod integrated;
mod interaction;
mod interval;
mod intervals;
mod laplace;
mod profile;
mod replicates;
mod resampling;
mod residual_tests;

pub use bootstrap::{Bootstrap, BootstrapMethod, BootstrapParameter, BootstrapRater, Trial};
pub use diagnostics::Diagnostics;
pub use dif::{Dif, DifBootstrap, DifMean, DifOptions, DifRow, DifSize};
pub use error::InferenceError;
pub use flags::{RaterFlag, RaterFlags, Reference};
pub use interaction::{InteractionCell, InteractionTest};
pub use interval::Interval;
pub use intervals::{
    Contrast, InteractionInterval, IntervalMethod, IntervalOptions, Intervals, MeasureInterval,
    RaterInterval, Replacement, SlopeInterval, StepInterval,
};
pub use laplace::{LaplaceCheck, LaplaceShift};
pub use profile::{Profile, ProfileEvaluation, ProfileStop};
pub use resampling::Resampling;
pub use residual_tests::SimulatedTest;
