//! One error for the whole API.

use mfrm_design::text::quote;
use mfrm_table::Note;
use serde::Serialize;
use std::path::PathBuf;

/// A result whose error is [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a request cannot be met. Each variant holds the error of one layer, and prints its message.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Ratings built in memory, or the options for reading them, are refused.
    #[error(transparent)]
    Data(#[from] mfrm_design::DataError),
    /// A file cannot be read or written, or what it holds is refused.
    #[cfg(feature = "io")]
    #[error(transparent)]
    File(#[from] mfrm_io::FileError),
    /// The model cannot be fitted.
    #[error(transparent)]
    Fit(#[from] mfrm_estimate::FitError),
    /// Persons cannot be scored, or ratings predicted.
    #[error(transparent)]
    Score(#[from] mfrm_score::ScoreError),
    /// Ratings cannot be simulated.
    #[error(transparent)]
    Simulate(#[from] mfrm_simulate::SimulateError),
    /// An interval or a test cannot be given.
    #[error(transparent)]
    Inference(#[from] mfrm_inference::InferenceError),
    /// A diagnosis cannot be made.
    #[error(transparent)]
    Diagnose(#[from] mfrm_diagnose::DiagnoseError),
    /// A figure or a report cannot be made.
    #[cfg(feature = "render")]
    #[error(transparent)]
    Render(#[from] mfrm_render::RenderError),
    /// Results cannot be put together.
    #[error(transparent)]
    Report(#[from] mfrm_report::ReportError),
    /// An interval level is outside (0, 1).
    #[error(transparent)]
    Level(#[from] mfrm_table::LevelError),
    /// A request's options do not suit each other, or its inputs.
    #[error(transparent)]
    Request(#[from] RequestError),
    /// The observer stopped the job.
    #[error("the job was cancelled")]
    Cancelled,
}

/// Why a request is refused before any layer sees it.
#[derive(Clone, Debug, Serialize, thiserror::Error)]
#[serde(tag = "code", rename_all = "snake_case")]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its variant and fields mean")]
pub enum RequestError {
    #[error("the input {} must be {wanted}", quote(&name.to_string_lossy()))]
    NoInput { name: PathBuf, wanted: &'static str },
    #[error("these options describe a file of ratings, but none is named; name it after `analyze()`")]
    NoFile,
    #[error("this result has no table {}; it has {}. `help` lists any others", quote(name), known.join(", "))]
    UnknownTable { name: String, known: Vec<String> },
    #[error("CSV holds one table; name one with `table`, or use `format = json`")]
    NotOneTable { tables: usize },
    #[error("`contrast = {text}` needs two labels with a comma between them, as in A,B")]
    ContrastNeedsTwo { text: String },
    #[error("give `roster` or `late`, but not both")]
    RosterAndLate,
    #[error("a calibration holds no candidates; name some with `late`, or give the fit")]
    NoCandidates,
    #[error("the bootstrap of a fit needs `seed = N`, so that it can be repeated")]
    NeedsSeed,
    #[error(
        "this bootstrap has {replicates} replicates from seed {seed}; for others, give the saved fit instead"
    )]
    OtherBootstrap { replicates: usize, seed: u64 },
    #[error("`raters` names {}, who is not a rater of this fit", quote(label))]
    NotARater { label: String },
    #[error("`labels` takes two labels, as in `labels = Fixed,Shared`")]
    NotTwoLabels { labels: usize },
    #[error("{}: {cause}", name.display())]
    NotCompared {
        name: PathBuf,
        #[serde(skip)]
        cause: Box<mfrm_report::ReportError>,
    },
    #[error(
        "`level` and `method` apply to the bootstrap; for other intervals, plot the result of `intervals(save)`"
    )]
    OnlyForBootstrap,
    #[error("{} must end in .{} or .{}", path.display(), endings[0], endings[1])]
    WrongEnding { path: PathBuf, endings: [&'static str; 2] },
    #[error("{}: {detail}", path.display())]
    NoFont { path: PathBuf, detail: String },
}

impl Error {
    /// The error's code, fields and text, for a caller that does not match on Rust's enums.
    pub fn note(&self) -> Note {
        let plain = |code| Note::new(mfrm_table::Severity::Error, code, self.to_string());
        match self {
            Self::Data(error) => Note::of_error(error),
            #[cfg(feature = "io")]
            Self::File(error) => Note::of_error(error),
            Self::Simulate(error) => Note::of_error(error),
            Self::Fit(error) => Note::of_error(error),
            Self::Score(error) => Note::of_error(error),
            Self::Inference(error) => Note::of_error(error),
            Self::Diagnose(error) => Note::of_error(error),
            #[cfg(feature = "render")]
            Self::Render(error) => Note::of_error(error),
            Self::Report(error) => Note::of_error(error),
            Self::Level(_) => plain("level_out_of_range"),
            Self::Request(error) => Note::of_error(error),
            Self::Cancelled => plain("cancelled"),
        }
    }
}

impl From<mfrm_table::Cancelled> for Error {
    fn from(_: mfrm_table::Cancelled) -> Self {
        Self::Cancelled
    }
}

impl From<mfrm_report::PlanError> for Error {
    fn from(error: mfrm_report::PlanError) -> Self {
        match error {
            mfrm_report::PlanError::Fit(error) => error.into(),
            mfrm_report::PlanError::Score(error) => error.into(),
        }
    }
}
