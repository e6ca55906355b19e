//! What passes between a fit and its estimator.

use crate::{Checks, Model, SearchStage};
use mfrm_design::Ratings;
use mfrm_integrate::Rule;
use mfrm_model::{Combination, Covariance, Layout, Target};
use mfrm_table::{Reason, Stat};

/// What an estimator needs to work out more about a finished fit.
#[derive(Clone, Copy)]
pub(crate) struct Estimates<'a> {
    pub(crate) ratings: &'a Ratings,
    pub(crate) model: &'a Model,
    pub(crate) layout: &'a Layout,
    pub(crate) values: &'a [f64],
}

/// What an estimator hands over.
pub(crate) struct Solution {
    /// Every parameter of the layout.
    pub(crate) values: Vec<f64>,
    pub(crate) log_likelihood: f64,
    pub(crate) checks: Checks,
    pub(crate) covariance: Result<Covariance, Reason>,
    /// Standard errors that stand in place of those from the covariance.
    pub(crate) errors: Vec<(Target, Stat)>,
    pub(crate) rule: Option<Rule>,
    /// Of each random rater, given the calibration.
    pub(crate) conditional_variances: Vec<f64>,
    pub(crate) trace: Vec<SearchStage>,
}

impl Solution {
    pub(crate) fn new(
        values: Vec<f64>,
        log_likelihood: f64,
        checks: Checks,
        covariance: Result<Covariance, Reason>,
    ) -> Self {
        Self {
            values,
            log_likelihood,
            checks,
            covariance,
            errors: Vec::new(),
            rule: None,
            conditional_variances: Vec::new(),
            trace: Vec::new(),
        }
    }
}

/// The gradient of a log-likelihood along a direction, and its information there.
pub(crate) struct Pull {
    pub(crate) gradient: f64,
    pub(crate) information: f64,
}

impl Pull {
    pub(crate) fn along(
        direction: &Combination,
        gradient: &[f64],
        information: impl Fn(usize, usize) -> f64,
    ) -> Self {
        let row = |a: &(usize, f64)| direction.iter().map(|b| a.1 * b.1 * information(a.0, b.0)).sum::<f64>();
        Self {
            gradient: direction.iter().map(|term| term.1 * gradient[term.0]).sum(),
            information: direction.iter().map(row).sum(),
        }
    }
}
