//! Marginal maximum likelihood: the shared and the fixed method.
//!
//! [`newton`] climbs the likelihood given the raters, which is all that a fixed fit needs. With random
//! raters it lands near the Laplace optimum, and [`search`] goes the rest of the way. [`conclude`] then
//! finds the information and checks the quadrature. This module adds the fits with a variance at zero,
//! and chooses among them.

mod conclude;
mod derived;
mod newton;
mod problem;
mod search;

pub use derived::{ProfilePoint, RaterPosterior};
pub use problem::Expansion;

use crate::checks::BOUNDARY_SCORE;
use crate::model::LARGEST_SD;
use crate::solution::Solution;
use crate::start::Start;
use crate::{FitError, Layout, Model};
use mfrm_design::Ratings;
use mfrm_integrate::{Curvature, Detail, Likelihood, Quadrature, Request, Rule};
use mfrm_linalg::dot;
use mfrm_table::{Observer, Reason, Stat};
use problem::{Optimum, Problem, Setting, Spreads};
use std::sync::Arc;

/// A score at zero above this is positive beyond doubt, even from a rough fit.
const CLEAR_SCORE: f64 = 1.0;

pub(crate) fn compile(model: &Model, layout: &Layout, ratings: &Ratings) -> Likelihood {
    let likelihood = Likelihood::new(Arc::clone(layout.structure()), layout.responses(ratings))
        .expect("a layout holds only the cells and categories of its own ratings");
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
    let given = Spreads::given(layout.spec());
    let (start, pooled) = (Start::new(layout, ratings), &likelihood.pooled());
    let fit = |likelihood, spreads, start: &Start| {
        let problem = Problem::new(&setting, likelihood, spreads);
        let values = start.values(&problem.basis, problem.has_random_raters());
        problem.maximise(values)
    };

    let mut interior = fit(likelihood, given, &start)?;
    let limit = model.person_variance_max.map_or(LARGEST_SD, f64::sqrt).min(LARGEST_SD);
    let runaway = given.person.is_none() && interior.values[layout.structure().person_sd()] >= limit - 1e-5;
    let given = if runaway { Spreads { person: Some(limit), ..given } } else { given };
    if runaway {
        interior = Problem::new(&setting, likelihood, given).maximise(interior.values)?;
    }

    let bar = interior.as_good_from();
    // Each estimated variance is also fitted at zero, where its score says whether that is a maximum.
    let at_zero = |likelihood, spreads, start: &Start, scores: &dyn Fn(&Optimum) -> [f64; 2]| {
        let problem = Problem::new(&setting, likelihood, spreads);
        let values = start.values(&problem.basis, problem.has_random_raters());
        let rough = Problem { rough: true, ..problem.clone() }.maximise(values)?;
        match scores(&rough) {
            clear if clear[0] > CLEAR_SCORE => Ok((clear, None)),
            _ => problem.maximise(rough.values).map(|optimum| {
                let scores = scores(&optimum);
                (scores, (scores[0] <= BOUNDARY_SCORE && optimum.log_likelihood >= bar).then_some(optimum))
            }),
        }
    };
    let (mut rater_scores, mut person_score, mut without_raters, mut without_persons) =
        (None, None, None, None);
    if layout.spec().random_raters && given.rater.is_none() {
        let (scores, optimum) = at_zero(
            likelihood,
            Spreads { rater: Some(0.0), ..given },
            &start.without_raters(),
            &self::rater_scores,
        )?;
        (rater_scores, without_raters) = (Some(scores), optimum);
    }
    let flat_start = start.without_persons();
    if given.person.is_none() {
        let scores = |optimum: &Optimum| [self::person_score(optimum, likelihood); 2];
        let (scores, optimum) =
            at_zero(pooled, Spreads { person: Some(0.0), ..given }, &flat_start, &scores)?;
        (person_score, without_persons) = (Some(scores[0]), optimum);
    }

    let boundaries = (without_raters.is_some(), without_persons.is_some());
    let best = match (without_raters, without_persons) {
        (Some(_), Some(_)) => fit(pooled, Spreads { rater: Some(0.0), person: Some(0.0) }, &flat_start)?,
        (raters, persons) => raters.or(persons).unwrap_or(interior),
    };
    let mut solution = best.conclude(conclude::exactness(likelihood, &setting.basis))?;
    let checks = &mut solution.checks;
    (checks.estimated_variance_boundary, checks.estimated_person_variance_boundary) = boundaries;
    checks.person_variance_upper_boundary = runaway;
    checks.person_zero_variance_score =
        person_score.map_or(if runaway { Reason::NotReady } else { Reason::Known }.into(), Stat::new);
    if layout.spec().random_raters {
        [checks.zero_variance_score, checks.higher_order_zero_variance_score] =
            rater_scores.map_or([Reason::Known.into(); 2], |scores| scores.map(Stat::new));
    }
    likelihood.free_workspaces();
    Ok(solution)
}

/// `(g'g - tr J)/2` at the best fit without raters, on its own rule and on the finer one.
fn rater_scores(optimum: &Optimum) -> [f64; 2] {
    let finer = Quadrature::new(optimum.quadrature.rule().finer(), optimum.problem.likelihood);
    [&optimum.quadrature, &finer].map(|quadrature| rater_score(optimum, quadrature))
}

fn rater_score(optimum: &Optimum, quadrature: &Quadrature) -> f64 {
    let request = Request { curvature: Curvature::Diagonal, detail: Detail::Raters };
    let sums = optimum.problem.laplace(quadrature).sums(&optimum.values, request);
    let score = &sums.gradient[..sums.raters.size()];
    0.5 * (dot(score, score) - sums.raters.diagonal().iter().sum::<f64>())
}

/// The derivative in the variance of ability at zero: half the second derivative in its SD, which a
/// dual pass on two nodes gives exactly.
fn person_score(optimum: &Optimum, likelihood: &Likelihood) -> f64 {
    let spread = likelihood.structure().person_sd();
    let mut direction = vec![0.0; optimum.values.len()];
    direction[spread] = 1.0;
    let detail =
        optimum.point.as_ref().map_or(Detail::Gradient, |point| Detail::Corrected(point.slope.correction()));
    let quadrature = Quadrature::new(Rule::GaussHermite(2), likelihood);
    0.5 * likelihood
        .moving_sums(&optimum.values, &direction, &quadrature, Request { curvature: Curvature::None, detail })
        .gradient[spread]
}
