//! A many-facet Rasch fit with the results derived from it, and model comparison.
//!
//! [`Plan`] runs a whole analysis and gives [`Results`], whose tables are what reports and figures read.
//! [`Analysis`] is one fit with its intervals, and [`Comparison`] sets a fixed fit beside a shared one.
//!
//! ```
//! use mfrm_estimate::Model;
//! use mfrm_report::Plan;
//!
//! let tables = Plan::new(Model::pairwise()).run(&mfrm_simulate::example())?.tables();
//! let review = tables.get("rater_review").expect("every fit has one");
//!
//! assert_eq!(review.cell(3, "rater").and_then(|cell| cell.text()), Some("Dagmar"));
//! assert_eq!(review.cell(3, "severity").and_then(|cell| cell.text()), Some("severe"));
//! # Ok::<(), mfrm_report::PlanError>(())
//! ```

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
pub use error::{PlanError, ReportError};
pub use plan::Plan;
pub use results::{Results, Skipped};
pub use saved::Saved;
