//! Every command of the program as a value, for [`run`].
//!
//! A request reads from JSON or any other serde format. Its `command` is the program's, and its other keys are
//! the fields of the struct of that name here. What is left out has its default, and an unknown key is refused.

// To add a command, write a file like `bias.rs` and list it twice below.
#[cfg(feature = "render")]
mod analyze;
mod bias;
mod bootstrap;
mod calibration;
mod check;
mod compare;
mod diagnose;
mod dif;
mod fit;
mod intervals;
mod laplace;
#[cfg(feature = "render")]
mod plot;
mod predict;
mod profile;
#[cfg(feature = "render")]
mod report;
mod score;
mod simulate;

mod contrasts;
mod delivery;
mod inputs;
mod output;

pub use crate::error::RequestError;
pub use delivery::Delivery;
pub use inputs::{Input, Inputs};
pub use output::{Output, Product, Status};
#[cfg(feature = "render")]
pub use report::ReportFolder;

use crate::{Error, Observer, Result};
use serde::{Deserialize, Serialize};

macro_rules! commands {
    ($($(#[$when:meta])? $variant:ident($module:ident::$request:ident),)*) => {
        $($(#[$when])? pub use $module::$request;)*

        /// A command with its options. With the feature `clap`, these are the program's subcommands.
        #[derive(Clone, Debug, Serialize, Deserialize)]
        #[serde(tag = "command", rename_all = "snake_case")]
        #[cfg_attr(feature = "clap", derive(clap::Subcommand), command(about = None, long_about = None))]
        #[non_exhaustive]
        #[allow(missing_docs, reason = "each request describes itself")]
        #[allow(clippy::large_enum_variant, reason = "one is made for a whole job")]
        pub enum Request {
            $($(#[$when])? $variant($request),)*
        }

        impl Request {
            fn run(self, job: &inputs::Job) -> Result<Output> {
                match self {
                    $($(#[$when])? Self::$variant(request) => request.run(job),)*
                }
            }
        }
    };
}

// In the order of the help.
commands! {
    #[cfg(feature = "render")]
    Analyze(analyze::AnalyzeRequest),
    Check(check::CheckRequest),
    Fit(fit::FitRequest),
    Intervals(intervals::IntervalsRequest),
    Profile(profile::ProfileRequest),
    Bootstrap(bootstrap::BootstrapRequest),
    Laplace(laplace::LaplaceRequest),
    Score(score::ScoreRequest),
    Calibration(calibration::CalibrationRequest),
    Predict(predict::PredictRequest),
    Diagnose(diagnose::DiagnoseRequest),
    Bias(bias::BiasRequest),
    Dif(dif::DifRequest),
    Compare(compare::CompareRequest),
    Simulate(simulate::SimulateRequest),
    Example(simulate::ExampleRequest),
    #[cfg(feature = "render")]
    Plot(plot::PlotRequest),
    #[cfg(feature = "render")]
    Report(report::ReportRequest),
}

/// Does what a command of the program does, short of printing.
///
/// Where the request names a file to read, a value of that name among the `inputs` stands in for it. The
/// `observer` hears of progress and of the ratings that are read, and can cancel.
///
/// ```
/// use mfrm::{Inputs, Observer};
///
/// let fit = r#"{"command": "fit", "file": "essays", "model": {"method": "fixed"}, "output": {"hold": true}}"#;
/// let inputs = Inputs::default().with("essays", mfrm::example());
/// let fitted = mfrm::run(serde_json::from_str(fit)?, inputs, &Observer::default())?;
///
/// let score = r#"{"command": "score", "fit": "spring", "scoring": {"rules": {"cuts": [3]}}}"#;
/// let inputs = Inputs::default().with("spring", fitted.held[0].clone());
/// let scored = mfrm::run(serde_json::from_str(score)?, inputs, &Observer::default())?;
/// assert_eq!(scored.main_table()?.name(), "decisions");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// The request is refused, or the observer cancels it: that is always [`Error::Cancelled`].
pub fn run(request: Request, inputs: Inputs, observer: &Observer) -> Result<Output> {
    observer.check()?;
    let outcome = request.run(&inputs::Job { inputs, observer });
    // Each layer has its own word for being cancelled.
    outcome.map_err(|error| observer.check().map_or_else(Error::from, |()| error))
}
