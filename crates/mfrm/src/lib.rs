//! Many-facet Rasch measurement for assessments marked by people: how severe each rater is, what each
//! candidate's fair score is, and what a replacement rater would do.
//!
//! This crate offers all that the `mfrm` program does. The way in is always the same: [`Ratings`], then a
//! [`Model`], then an immutable [`Fit`], then results derived from it. The modules hold the rows, options and
//! errors of those results.
//!
//! # Ratings
//!
//! `read` takes ratings from a CSV file or a workbook, and [`Ratings::builder`] from memory. [`Columns`]
//! says what the columns mean. The rest of this page uses the simulated [`example`].
//!
//! ```
//! use mfrm::{Columns, Ratings};
//!
//! let mut builder = Ratings::builder(&Columns::new("student", "marker", "score"))?;
//! for (student, marker, score) in [("Ana", "Kim", 2), ("Ana", "Lee", 1), ("Ben", "Lee", 0), ("Ben", "Kim", 1)] {
//!     builder.push(student, marker, &[], score)?;
//! }
//! assert_eq!(builder.finish()?.check().subsets.len(), 1);
//! # Ok::<(), mfrm::Error>(())
//! ```
//!
//! # How severe is each rater?
//!
//! A number that may not exist is a [`Stat`]: the value, or the [`Reason`] that there is none.
//!
//! ```
//! use mfrm::{Intervals, Level, Model};
//!
//! let fit = Model::shared_raters().fit(&mfrm::example())?;
//! assert!(fit.is_ready());
//!
//! let intervals = Intervals::of(&fit, Level::default());
//! let severe = intervals.raters.iter().filter(|row| row.interval.lower.value() > Some(0.0));
//! assert_eq!(severe.map(|row| &*row.rater).collect::<Vec<_>>(), ["Dagmar"]);
//! # Ok::<(), mfrm::Error>(())
//! ```
//!
//! [`Model`] lists the other methods and their options. [`Profile`] and [`Bootstrap`] give further intervals.
//!
//! # What is each candidate's fair score?
//!
//! ```
//! let fit = mfrm::Model::shared_raters().fit(&mfrm::example())?;
//! for row in mfrm::score(&fit)?.persons {
//!     println!("{}: given {:.2}, fair {:.2}", row.person, row.raw_average, row.fair_average);
//! }
//! # Ok::<(), mfrm::Error>(())
//! ```
//!
//! [`Scoring`] adds weights, cuts, ranks and late candidates, and [`predict`] says what a given or a new rater would do.
//! A marking service keeps only a [`Calibration`], which holds no candidate, and a [`Scorer`].
//!
//! # Who needs a conversation?
//!
//! ```
//! let fit = mfrm::Model::shared_raters().fit(&mfrm::example())?;
//! let flags = mfrm::RaterFlags::new(&fit, &Default::default())?;
//! let flagged = flags.rows.iter().filter(|row| row.is_flagged());
//! assert_eq!(flagged.map(|row| &*row.rater).collect::<Vec<_>>(), ["Hugo"]);
//! # Ok::<(), mfrm::Error>(())
//! ```
//!
//! [`Diagnosis`] has the residuals and FACETS's tables; [`Bias`], [`InteractionTest`] and [`Dif`] look for
//! raters and items that treat some of the work differently.
//!
//! # All of it, as tables or a report
//!
//! Every result has a `tables()` method. A [`Plan`] runs the whole analysis, and `write_report` turns its
//! [`Results`] into pages, figures and an archive.
//!
//! ```
//! let results = mfrm::Plan::new(mfrm::Model::shared_raters()).cuts([3.0]).run(&mfrm::example())?;
//! assert_eq!(results.tables().get("persons").map(mfrm::Table::len), Some(180));
//! # Ok::<(), mfrm::Error>(())
//! ```
//!
//! # A command as a value
//!
//! [`run`] does any command of the program from a [`Request`], which reads from JSON. It is the way in for
//! other languages and for services: its inputs may be files or values in memory, and an [`Observer`] can cancel it.
//!
//! # Features and threads
//!
//! | Feature | Default | Adds |
//! |---|---|---|
//! | `io` | on | reading ratings, writing tables, saved files |
//! | `render` | on | figures and report pages |
//! | `clap` | off | a [`Request`] and its options parse from a command line |
//!
//! Large jobs use the current rayon pool. Results are the same at any number of threads.

#[cfg(feature = "io")]
mod anchors;
mod error;
#[cfg(feature = "io")]
mod files;
#[cfg(feature = "io")]
mod queries;
#[cfg(feature = "render")]
mod report;
pub mod request;
#[cfg(feature = "io")]
mod saved;

#[cfg(feature = "io")]
pub use anchors::read_anchors;
pub use error::{Error, Result};
#[cfg(feature = "io")]
pub use files::{read, read_from, read_roster};
pub use mfrm_design::{Columns, Ratings, Scale};
pub use mfrm_diagnose::{Bias, DiagnoseOptions, Diagnosis};
pub use mfrm_estimate::{Anchors, Calibration, Fit, Method, Model, StepShape};
pub use mfrm_inference::{
    Bootstrap, Diagnostics, Dif, DifOptions, InteractionTest, IntervalOptions, Intervals, LaplaceCheck,
    Profile, RaterFlags,
};
#[cfg(feature = "io")]
pub use mfrm_io::{Existing, write_csv, write_json, write_ratings, write_terminal, write_workbook};
#[cfg(feature = "render")]
pub use mfrm_render::{Figure, FigureOptions};
pub use mfrm_report::{Analysis, Comparison, Digest, Plan, Results, Saved};
pub use mfrm_score::{Predictions, Scorer, Scores, Scoring, predict, predict_observed, score};
pub use mfrm_simulate::{Simulation, example};
pub use mfrm_table::{Cell, Label, Level, Limit, Note, Observer, Reason, Stat, Table, Tables, spell_flags};
#[cfg(feature = "io")]
pub use queries::read_queries;
#[cfg(feature = "render")]
pub use report::{Summary, load_results, write_report, write_report_observed};
pub use request::{Inputs, Output, Request, run};
#[cfg(feature = "io")]
pub use saved::{load, load_fit, load_from, load_observed, save, save_observed, save_to};

/// The parts of [`Ratings`], the rules for reading them, and what `check` finds.
pub mod ratings {
    pub use mfrm_design::{
        ByPerson, Covariate, CovariateValues, Culprits, DataError, Disguise, Disguised, Facet, FacetId,
        Factor, Finding, Missing, Omitted, Origin, Place, RatingsBuilder, Repeats, Review, Subset, SubsetRow,
        Usage, Wide, WorkloadRow, limits,
    };
}

/// The rows, checks and errors of a [`Fit`], and the parts of [`Anchors`].
pub mod fit {
    pub use mfrm_estimate::{
        Abilities, Calibrated, Checks, FitError, InteractionEffect, LevelAnchor, Measure, Omission,
        Population, Rater, SearchKind, SearchStage, Slope, SparseCategories, Spec, Status, Step, StepAnchor,
        StepForm, Stop, Target, Variance,
    };
}

/// The rows and options of intervals, the profile, the bootstrap, rater flags, and tests.
pub mod inference {
    pub use mfrm_inference::{
        BootstrapMethod, BootstrapParameter, BootstrapRater, Contrast, DifBootstrap, DifMean, DifRow,
        DifSize, InferenceError, InteractionCell, InteractionInterval, Interval, IntervalMethod,
        LaplaceShift, MeasureInterval, ProfileEvaluation, ProfileStop, RaterFlag, RaterInterval, Reference,
        Replacement, Resampling, SimulatedTest, SlopeInterval, StepInterval, Trial,
    };
}

/// The rows of [`Scores`] and [`Predictions`], and the pieces behind them.
pub mod scoring {
    pub use mfrm_score::{
        Ability, CriterionMark, CutCount, Decision, FairAverages, GroupMean, Marking, Measures,
        PersonContrast, PersonMeasure, PersonScore, PredictedRating, Prediction, Predictive, Query, Raters,
        Rules, ScoreError, ScoreStatus, ScoreUsage, Sides, Source, StandardKind, measures, predictive,
    };
}

/// The rows and options of a [`Diagnosis`] and of [`Bias`].
pub mod diagnose {
    pub use mfrm_diagnose::{
        Agreement, Basis, BiasContrast, BiasTerm, Category, CategoryUse, CellFit, ClassInterval, Components,
        DiagnoseError, Dimensionality, Extra, FitResidual, InformationCurve, ItemTrait, LevelFit,
        MeanSquares, Overview, Pool, Probabilities, Q3, RatingStatus, Residual, Residuals, Separation,
        Targeting,
    };
}

/// The options and truth of a [`Simulation`], and draws from a fit.
pub mod simulate {
    pub use mfrm_simulate::{
        ConditionalSampler, Design, RaterDistribution, RaterStyle, ReadingHalo, Redraw, Redrawn,
        SimulateError, Simulated, Stream, Totals, Truth,
    };
}

/// What a report says of a fit and its results, as values.
pub mod appraisal {
    pub use mfrm_report::{
        Appraisal, Assignment, Availability, CurvePoint, Differences, Gap, Impact, IntervalBasis, Leaning,
        Location, LocationKind, PanelAgreement, Part, RaterReview, Reliability, Settings, Soundness, Verdict,
        is_worth_discussing,
    };
}

/// The rows of a [`Comparison`], and what can go wrong in putting [`Results`] together.
pub mod compare {
    pub use mfrm_report::{
        ComparedModel, EffectComparison, GroupComparison, Pair, PersonComparison, PlanError,
        RatingComparison, ReportError, ResponseComparison, Skipped,
    };
}

/// The lesser parts of tables and their values.
pub mod table {
    pub use mfrm_table::{
        Cancelled, CellSource, Column, ColumnType, Finite, LevelError, Mention, Progress, Severity, Stage,
        respell,
    };
}

/// Small sheets, atomic writes, and the errors of files.
#[cfg(feature = "io")]
pub mod io {
    pub use mfrm_io::{
        FileError, FolderError, Length, Problem, Sheet, check_destination, write_file, write_json_with_error,
    };
}

/// The options of a [`Figure`], and the parts of a report.
#[cfg(feature = "render")]
pub mod render {
    pub use mfrm_render::{
        Answer, Drawing, Feedback, FitStat, Metric, Palette, RenderError, Report, Sort, View, check_folder,
    };
}
