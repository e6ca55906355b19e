//! Pairwise conditional maximum likelihood.
//!
//! Given the total of two ratings of one person, how it is split between them does not depend on the
//! person's ability. [`pairs`] counts the totals of each two cells, [`likelihood`] sums over those
//! counts, and [`sandwich`] allows for a rating being in many pairs.

mod gradients;
mod likelihood;
mod pairs;
mod sandwich;
mod splits;

use super::Effort;
use super::newton::{Concave, Expansion, Problem};
use crate::solution::Solution;
use crate::{Covariance, FitError};
use mfrm_table::Reason;
use pairs::Pairs;

pub(super) fn estimate(problem: &Problem, start: Vec<f64>, effort: Effort) -> Result<Solution, FitError> {
    let responses = problem.layout.responses(problem.ratings);
    let mut pairs = Pairs::count(problem.layout.structure(), &responses)?;
    problem.observer.check()?;
    let mut optimum = problem.maximise(&mut pairs, start)?;
    let per_person = pairs.into_per_person();
    let covariance = match effort {
        Effort::Full => {
            sandwich::covariance(problem, &responses, &per_person, &optimum.values, &optimum.factor)
        }
        Effort::Estimates(_) => Err(Reason::NotRequested),
    };
    optimum.checks.model_based_persons = covariance.as_ref().map_or(0, |found| found.1 as u32);
    let covariance = covariance.map(|found| found.0);
    let trace = vec![optimum.stage];
    Ok(Solution {
        trace,
        ..Solution::new(optimum.values, optimum.log_likelihood, optimum.checks, covariance)
    })
}

pub(super) fn covariance(problem: &Problem, values: &[f64]) -> Result<Covariance, Reason> {
    let responses = problem.layout.responses(problem.ratings);
    let mut pairs =
        Pairs::count(problem.layout.structure(), &responses).map_err(|_| Reason::NotIdentified)?;
    let factor = problem.factor(&mut pairs, values)?;
    sandwich::covariance(problem, &responses, &pairs.into_per_person(), values, &factor).map(|found| found.0)
}

pub(super) fn expansion(problem: &Problem, values: &[f64]) -> Option<Expansion> {
    let responses = problem.layout.responses(problem.ratings);
    Some(Pairs::count(problem.layout.structure(), &responses).ok()?.expand(values, problem.zeros()))
}
