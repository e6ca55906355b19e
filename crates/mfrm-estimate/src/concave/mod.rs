//! The pairwise and the joint method, which assume nothing about the distribution of ability.
//!
//! Once the persons are conditioned or maximised out, both log-likelihoods are concave in the layout's
//! parameters, so [`newton`] climbs either.

mod cell_table;
mod joint;
mod newton;
mod outer;
mod pairwise;

use crate::solution::{Estimates, Pull, Solution};
use crate::start::Start;
use crate::{Combination, Covariance, FitError, Layout, Model, Target};
use mfrm_design::Ratings;
use mfrm_model::Abilities;
use mfrm_table::{Observer, Reason};
use newton::Problem;

/// Whether a fit is to have standard errors.
#[derive(Clone, Copy)]
pub(crate) enum Effort<'a> {
    Full,
    /// Estimates alone, from a start near them if there is one.
    Estimates(Option<&'a [f64]>),
}

pub(crate) fn estimate(
    ratings: &Ratings,
    model: &Model,
    layout: &Layout,
    effort: Effort,
    observer: &Observer,
) -> Result<Solution, FitError> {
    let mut problem = Problem::new(ratings, model, layout)?;
    problem.observer = observer.clone();
    let start = match effort {
        Effort::Estimates(Some(near)) => {
            let mut start = near.to_vec();
            layout.rebase_steps(&mut start);
            problem.basis.conform(&mut start, 0);
            start
        }
        _ => Start::new(layout, ratings).values(&problem.basis, false),
    };
    if is_pairwise(layout) {
        pairwise::estimate(&problem, start, effort)
    } else {
        joint::estimate(&problem, start, effort)
    }
}

/// The covariance of a fit's estimates, from its saved values.
pub(crate) fn covariance(fit: Estimates) -> Result<Covariance, Reason> {
    let problem = Problem::new(fit.ratings, fit.model, fit.layout).map_err(|_| Reason::NotIdentified)?;
    if is_pairwise(fit.layout) {
        pairwise::covariance(&problem, fit.values)
    } else {
        joint::covariance(&problem, fit.values)
    }
}

/// The pull of a fit's ratings on each anchor, which moves in the direction given.
pub(crate) fn pulls(fit: Estimates, anchors: &[(Target, Combination)]) -> Option<Vec<Pull>> {
    let problem = Problem::new(fit.ratings, fit.model, fit.layout).ok()?;
    if is_pairwise(fit.layout) {
        Some(pairwise::expansion(&problem, fit.values)?.pulls(anchors))
    } else {
        Some(joint::pulls(&problem, fit.values, anchors))
    }
}

/// The log-likelihood at a fit's saved values.
pub(crate) fn objective(fit: Estimates) -> Option<f64> {
    let problem = Problem::new(fit.ratings, fit.model, fit.layout).ok()?;
    if is_pairwise(fit.layout) {
        Some(pairwise::expansion(&problem, fit.values)?.value)
    } else {
        Some(joint::objective(&problem, fit.values))
    }
}

fn is_pairwise(layout: &Layout) -> bool {
    layout.spec().abilities == Abilities::ConditionedOut
}
