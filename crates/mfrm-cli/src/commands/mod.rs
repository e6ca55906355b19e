//! The commands. Each has a module with its `Args` and a `run`, and one line in the list below.

use crate::Status;

macro_rules! commands {
    ($($variant:ident => $module:ident,)*) => {
        #[derive(clap::Subcommand)]
        #[allow(clippy::large_enum_variant, reason = "only one is ever made")]
        pub enum Command {
            $($variant($module::Args),)*
        }

        impl Command {
            pub fn run(self) -> anyhow::Result<Status> {
                match self {
                    $(Self::$variant(args) => $module::run(args),)*
                }
            }
        }
    };
}

mod analyze;
mod bias;
mod bootstrap;
mod check;
mod compare;
mod completions;
mod diagnose;
mod dif;
mod example;
mod fit;
mod intervals;
mod laplace;
mod plot;
mod predict;
mod profile;
mod report;
mod score;
mod simulate;

// In the order of the help.
commands! {
    Analyze => analyze,
    Check => check,
    Fit => fit,
    Intervals => intervals,
    Profile => profile,
    Bootstrap => bootstrap,
    Laplace => laplace,
    Score => score,
    Predict => predict,
    Diagnose => diagnose,
    Bias => bias,
    Dif => dif,
    Compare => compare,
    Simulate => simulate,
    Example => example,
    Plot => plot,
    Report => report,
    Completions => completions,
}
