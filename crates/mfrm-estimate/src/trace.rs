//! The course of a fit's search.

use mfrm_kernel::newton::Ending;
use mfrm_table::{Stat, Table};
use serde::{Deserialize, Serialize};

/// One stage of the search that found a fit's estimates.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SearchStage {
    /// How it moved.
    pub kind: SearchKind,
    /// Its steps, or its evaluations of the likelihood.
    pub iterations: u32,
    /// The log-likelihood at its end. Newton steps with random raters climb that given the raters.
    pub log_likelihood: Stat,
    /// Why it ended.
    pub stop: Stop,
}

/// How a stage of a search moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum SearchKind {
    /// Damped Newton steps from the starting values, with any random raters penalised.
    Newton,
    /// L-BFGS on the Laplace likelihood.
    Lbfgs,
    /// Newton steps on the Laplace likelihood, with the information that the standard errors use.
    Polish,
}

/// Why a stage of a search ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Stop {
    /// The gradient is as small as was asked.
    Converged,
    /// It is near enough for the next stage.
    Near,
    /// Its steps or evaluations ran out.
    Limit,
    /// No step that it tried was an improvement.
    NoAscent,
    /// The information gives no step.
    NoStep,
    /// An SD has passed any plausible size.
    RanAway,
    /// The SD of ability is as near zero as it can be while persons have prior means.
    AtFloor,
}

impl SearchStage {
    pub(crate) fn new(kind: SearchKind, iterations: u32, log_likelihood: f64, stop: Stop) -> Self {
        Self { kind, iterations, log_likelihood: Stat::new(log_likelihood), stop }
    }

    /// The table `search`.
    pub fn table(stages: &[Self]) -> Table {
        let kind = |row: &Self| match row.kind {
            SearchKind::Newton => "newton",
            SearchKind::Lbfgs => "lbfgs",
            SearchKind::Polish => "polish",
        };
        let stop = |row: &Self| match row.stop {
            Stop::Converged => "converged",
            Stop::Near => "near",
            Stop::Limit => "limit",
            Stop::NoAscent => "no_ascent",
            Stop::NoStep => "no_step",
            Stop::RanAway => "ran_away",
            Stop::AtFloor => "at_floor",
        };
        Table::of("search", stages)
            .column("stage", kind)
            .column("iterations", |row| row.iterations)
            .column("log_likelihood", |row| row.log_likelihood)
            .column("stop", stop)
            .finish()
    }
}

impl Stop {
    /// `arrival` is why no further step was proposed.
    pub(crate) fn of(ending: Ending, arrival: Self) -> Self {
        match ending {
            Ending::Arrived => arrival,
            Ending::StepLimit => Self::Limit,
            Ending::NoAscent => Self::NoAscent,
        }
    }
}
