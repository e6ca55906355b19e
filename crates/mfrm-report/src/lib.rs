//! A many-facet Rasch fit with the results derived from it, and model comparison.

mod analysis;
mod error;
mod saved;

pub use analysis::Analysis;
pub use error::ReportError;
pub use saved::Saved;
