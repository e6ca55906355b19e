//! A many-facet Rasch fit with the results derived from it, and model comparison.

mod analysis;
mod comparison;
mod error;
mod plan;
mod results;
mod saved;

pub use analysis::Analysis;
pub use comparison::{
    ComparedModel, Comparison, EffectComparison, GroupComparison, Pair, PersonComparison, RatingComparison,
    ResponseComparison,
};
pub use error::ReportError;
pub use plan::Plan;
pub use results::{Results, Skipped};
pub use saved::Saved;
