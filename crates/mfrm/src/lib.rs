//! Many-facet Rasch measurement for assessments marked by people.
//!
//! This crate offers all that the `mfrm` program does, under the same names.
//!
//! # Ratings
//!
//! Everything starts from [`Ratings`]. `read` takes them from a CSV file or a workbook, and
//! [`Ratings::builder`] from memory; [`Columns`] says what the columns mean.
//!
//! ```
//! use mfrm::{Columns, Ratings};
//!
//! let mut builder = Ratings::builder(&Columns::new("student", "marker", "score"))?;
//! for (student, marker, score) in [("Ana", "Kim", 2), ("Ana", "Lee", 1), ("Ben", "Lee", 0), ("Ben", "Kim", 1)] {
//!     builder.push(student, marker, &[], score)?;
//! }
//! let ratings = builder.finish()?;
//! assert_eq!(ratings.check().subsets.len(), 1);
//! # Ok::<(), mfrm::Error>(())
//! ```
//!
//! # Features
//!
//! | Feature | Default | Adds |
//! |---|---|---|
//! | `io` | on | reading ratings, writing tables, saved files |
//! | `render` | on | figures and report pages |

#[cfg(feature = "io")]
mod anchors;
mod error;
#[cfg(feature = "io")]
mod files;
#[cfg(feature = "io")]
mod queries;
#[cfg(feature = "render")]
mod report;
#[cfg(feature = "io")]
mod saved;

#[cfg(feature = "io")]
pub use anchors::read_anchors;
pub use error::{Error, Result};
#[cfg(feature = "io")]
pub use files::{read, read_from, read_roster};
pub use mfrm_design::{
    ByPerson, Columns, Culprits, DataError, Facet, FacetId, Factor, Finding, Missing, Omitted, Origin, Place,
    Ratings, RatingsBuilder, Repeats, Review, Scale, Subset, SubsetRow, Usage, Wide, WorkloadRow, limits,
};
pub use mfrm_diagnose::{
    Agreement, Basis, Bias, BiasContrast, BiasTerm, Category, CategoryUse, CellFit, ClassInterval,
    Components, DiagnoseError, DiagnoseOptions, Diagnosis, Dimensionality, Extra, FitResidual,
    InformationCurve, ItemTrait, LevelFit, MeanSquares, Overview, Pool, Probabilities, Q3, RatingStatus,
    Residual, Residuals, Separation, Targeting,
};
pub use mfrm_estimate::{
    Anchors, Checks, Fit, FitError, InteractionEffect, LevelAnchor, Measure, Method, Model, Population,
    Rater, SparseCategories, Status, Step, StepAnchor, StepForm, Target,
};
pub use mfrm_inference::{
    Bootstrap, BootstrapMethod, BootstrapRater, Contrast, InferenceError, InteractionInterval, Interval,
    IntervalMethod, IntervalOptions, Intervals, LaplaceCheck, LaplaceShift, MeasureInterval, Profile,
    ProfileEvaluation, RaterInterval, Replacement, StepInterval, Trial,
};
pub use mfrm_inference::{Diagnostics, RaterFlag, RaterFlags, Reference, Resampling, SimulatedTest};
pub use mfrm_inference::{
    Dif, DifBootstrap, DifMean, DifOptions, DifRow, DifSize, InteractionCell, InteractionTest,
};
#[cfg(feature = "io")]
pub use mfrm_io::{
    Existing, FileError, Length, Problem, Sheet, check_destination, write_csv, write_file, write_json,
    write_ratings, write_terminal, write_workbook,
};
#[cfg(feature = "render")]
pub use mfrm_render::{
    Answer, Drawing, Feedback, Figure, FigureOptions, FitStat, Metric, Palette, RenderError, Report, Sort,
    View, check_folder,
};
pub use mfrm_report::{
    Analysis, ComparedModel, Comparison, EffectComparison, GroupComparison, Pair, PersonComparison, Plan,
    RatingComparison, ReportError, ResponseComparison, Results, Saved, Skipped,
};
pub use mfrm_score::{
    Ability, Decision, FairAverages, Measures, PersonMeasure, PersonScore, PredictedRating, Prediction,
    Predictions, Predictive, Query, Raters, ScoreError, ScoreStatus, ScoreUsage, Scores, Scoring, Sides,
    Source, measures, predict, predictive, score,
};
pub use mfrm_simulate::{
    ConditionalSampler, Design, RaterDistribution, RaterStyle, Redraw, Redrawn, SimulateError, Simulated,
    Simulation, Stream, Truth, example,
};
pub use mfrm_table::{Cell, Column, Finite, Label, Level, LevelError, Limit, Reason, Stat, Table, Tables};
#[cfg(feature = "io")]
pub use queries::read_queries;
#[cfg(feature = "render")]
pub use report::{Summary, load_results, write_report};
#[cfg(feature = "io")]
pub use saved::{load, load_fit, save};
