//! One error for the whole API.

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
}

impl From<mfrm_report::PlanError> for Error {
    fn from(error: mfrm_report::PlanError) -> Self {
        match error {
            mfrm_report::PlanError::Fit(error) => error.into(),
            mfrm_report::PlanError::Score(error) => error.into(),
        }
    }
}
