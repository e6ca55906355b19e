//! Residuals of a many-facet Rasch fit, and the statistics built on them.
//!
//! [`Residuals`] holds what a fit by any method expects of each rating. [`Diagnosis`] builds the
//! tables on it: fit, separation, categories, agreement, unexpected ratings, targeting and, on request,
//! dependence and dimensionality. [`Bias`] screens pairs of levels. Nothing here simulates, so a
//! statistic that would mislead with a textbook p-value comes without one.
//!
//! ```
//! use mfrm_diagnose::{DiagnoseOptions, Diagnosis};
//! use mfrm_estimate::Model;
//! use mfrm_simulate::Simulation;
//!
//! // The last rater scores at random.
//! let ratings = Simulation { erratic_raters: 1, erratic_share: 1.0, ..Simulation::default() }.generate(1)?.ratings;
//! let diagnosis = Diagnosis::new(&Model::shared_raters().fit(&ratings)?, &DiagnoseOptions::default())?;
//! let infit = |rater| diagnosis.level("rater", rater).and_then(|row| row.squares.infit.value());
//! assert!(infit("R6") > infit("R3"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod agreement;
mod basis;
mod bias;
mod categories;
mod cells;
mod class_intervals;
mod dependence;
mod diagnosis;
mod dimensionality;
mod error;
mod grouping;
mod halo;
mod levels;
mod listing;
mod options;
mod overview;
mod residuals;
mod sample;
mod selection;
mod separation;
mod squares;
mod targeting;

pub use agreement::Agreement;
pub use basis::{Basis, RatingStatus};
pub use bias::{Bias, BiasContrast, BiasTerm};
pub use categories::{Category, CategoryUse};
pub use cells::{CellFit, ItemTrait};
pub use class_intervals::{ClassInterval, class_intervals};
pub use dependence::{Components, Q3};
pub use diagnosis::Diagnosis;
pub use dimensionality::Dimensionality;
pub use error::DiagnoseError;
pub use grouping::item_facet;
pub use levels::LevelFit;
pub use listing::{Probabilities, Residual, level_columns};
pub use options::{DiagnoseOptions, Extra, Pool};
pub use overview::Overview;
pub use residuals::Residuals;
pub use separation::Separation;
pub use squares::{FitResidual, MeanSquares};
pub use targeting::{InformationCurve, Targeting};
