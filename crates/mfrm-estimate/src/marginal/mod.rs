//! Marginal maximum likelihood: the shared and the fixed method.
//!
//! [`newton`] climbs the likelihood given the raters and pools, which is all that a fit needs if neither is
//! random. Otherwise it lands near the Laplace optimum, and [`search`] goes the rest of the way. [`boundaries`]
//! says which variances are zero. [`conclude`] then finds the information and checks the quadrature.

mod boundaries;
mod conclude;
mod derived;
mod joint;
mod newton;
mod problem;
mod search;
mod spreads;

pub use derived::{ProfilePoint, RaterPosterior};
pub use problem::Expansion;

use crate::model::LARGEST_SD;
use crate::solution::Solution;
use crate::start::Start;
use crate::{FitError, Layout, Model};
use mfrm_design::Ratings;
use mfrm_integrate::Likelihood;
use mfrm_model::Variance::{Ability, Pools, Raters};
use mfrm_table::{Observer, Reason};
use problem::{Problem, Setting};
use spreads::Spreads;
use std::sync::Arc;

pub(crate) fn compile(model: &Model, layout: &Layout, ratings: &Ratings) -> Likelihood {
    let persons = (0..ratings.persons().levels().len())
        .filter(|&person| layout.has_covariates() && layout.counts(person));
    let covariates: Vec<_> = persons.flat_map(|person| layout.covariate_terms(ratings, person)).collect();
    let likelihood =
        Likelihood::with_covariates(Arc::clone(layout.structure()), layout.responses(ratings), &covariates)
            .expect("a layout holds only the cells, categories and covariates of its own ratings");
    if model.dense { likelihood.dense() } else { likelihood }
}

pub(crate) fn estimate(
    ratings: &Ratings,
    model: &Model,
    layout: &Layout,
    likelihood: &Likelihood,
    observer: &Observer,
) -> Result<Solution, FitError> {
    let setting = Setting::new(ratings, model, layout, likelihood, observer)?;
    let (given, start) = (Spreads::given(layout.spec()), Start::new(layout, ratings));
    let mut interior = Problem::new(&setting, likelihood, given).maximise_from(&start)?;
    let limit = model.person_variance_max.map_or(LARGEST_SD, f64::sqrt).min(LARGEST_SD);
    let runaway = given[Ability].is_none() && interior.values[layout.structure().person_sd()] >= limit - 1e-5;
    if runaway {
        interior =
            Problem::new(&setting, likelihood, given.holding(Ability, limit)).maximise(interior.values)?;
    }

    let pooled = setting.is_textbook().then(|| likelihood.pooled());
    let (mut best, boundaries) = match &pooled {
        Some(pooled) => boundaries::refit_each(interior, pooled, &start)?,
        None => boundaries::settle(interior)?,
    };
    // Pools that leave the persons no spread have taken the place of ability, and such a fit is not wanted.
    let is_flat = boundaries.has_reached(Ability) && given[Pools].is_none() && !boundaries.has_reached(Pools);
    best.converged &= !is_flat;
    let exactness = best.problem.exactness();
    let mut solution = best.conclude(exactness)?;
    let checks = &mut solution.checks;
    checks.person_variance_upper_boundary = runaway;
    if runaway || given[Ability].is_some() {
        checks.person_zero_variance_score = if runaway { Reason::NotReady } else { Reason::Known }.into();
    }
    if layout.spec().random_raters && given[Raters].is_some() {
        [checks.zero_variance_score, checks.higher_order_zero_variance_score] = [Reason::Known.into(); 2];
    }
    boundaries.record(checks);
    likelihood.free_workspaces();
    Ok(solution)
}
