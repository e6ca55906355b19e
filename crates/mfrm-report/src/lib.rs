//! A many-facet Rasch fit with the results derived from it, and model comparison.
//!
//! [`Plan`] runs a whole analysis and gives [`Results`], whose [`Digest`] has every table and the judgements that a report words.
//! [`Analysis`] is one fit with its intervals, and [`Comparison`] sets a fixed fit beside a shared one.
//!
//! ```
//! use mfrm_estimate::Model;
//! use mfrm_report::{Leaning, Plan};
//!
//! let tables = Plan::new(Model::pairwise()).run(&mfrm_simulate::example())?.tables();
//! let singled = tables.appraisal().expect("every fit has one").singled_out();
//!
//! assert!(singled.iter().any(|row| &*row.rater == "Dagmar" && row.leaning == Leaning::Severe));
//! assert_eq!(tables.get("rater_review").map(|table| table.len()), Some(8));
//! # Ok::<(), mfrm_report::PlanError>(())
//! ```

mod analysis;
mod appraisal;
mod comparison;
mod digest;
mod error;
mod part;
mod plan;
mod results;
mod saved;
mod skipped;

pub use analysis::Analysis;
pub use appraisal::{
    Appraisal, Assignment, Availability, CurvePoint, Differences, Gap, Impact, IntervalBasis, Leaning,
    Location, LocationKind, PanelAgreement, RaterReview, Reliability, Settings, Soundness, Verdict,
    is_worth_discussing,
};
pub use comparison::{
    ComparedModel, Comparison, EffectComparison, GroupComparison, Pair, PersonComparison, RatingComparison,
    ResponseComparison,
};
pub use digest::Digest;
pub use error::{PlanError, ReportError};
pub use part::Part;
pub use plan::Plan;
pub use results::Results;
pub use saved::Saved;
pub use skipped::Skipped;
