//! Person scores and predictions from a many-facet Rasch fit.
//!
//! [`score`] gives every person a fair mark in the file's units, and a measure in logits by the fit's own method.
//! [`Scoring`] chooses persons, sets weights and cuts, and scores another roster or late candidates.
//! A [`Scorer`] marks late candidates from a calibration alone.
//! [`predict`] gives category probabilities at given abilities, and [`predictive`] those of each rating
//! that was made, on which residuals rest.
//!
//! ```
//! use mfrm_estimate::Model;
//! use mfrm_score::Scoring;
//!
//! let ratings = mfrm_simulate::Simulation::default().generate(1)?.ratings;
//! let fit = Model::shared_raters().fit(&ratings)?;
//! let scores = Scoring::new().persons(["P1"]).cuts([1.5]).score(&fit)?;
//!
//! let first = &scores.persons[0];
//! assert!(first.lower.value() < first.estimate.value() && first.estimate.value() < first.upper.value());
//! assert_eq!(scores.decisions().len(), 1);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod assemble;
mod cohort;
mod decisions;
mod error;
mod fair;
mod gauge;
mod locate;
mod marking;
mod marks;
mod measured;
mod measures;
mod person;
mod posterior;
mod predict;
mod predictive;
mod roster;
mod scorer;
mod scores;
mod scoring;
mod smoothing;
mod summaries;
mod units;

pub use decisions::{CutCount, Decision, Sides};
pub use error::ScoreError;
pub use fair::FairAverages;
pub use locate::{Estimator, Item, Location, locate};
pub use marking::{Marking, StandardKind};
pub use measured::PersonMeasure;
pub use measures::{Measures, measures, measures_observed};
pub use person::{Ability, PersonScore, ScoreStatus};
pub use predict::{Prediction, Predictions, Query, Raters, predict, predict_observed};
pub use predictive::{PredictedRating, Predictive, predictive, predictive_observed};
pub use scorer::{Scorer, score};
pub use scores::{ScoreUsage, Scores};
pub use scoring::{Rules, Scoring, Source};
pub use summaries::{CriterionMark, GroupMean, PersonContrast};
