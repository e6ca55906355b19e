//! Damped Newton steps on a concave log-likelihood.

use crate::solution::Pull;
use crate::{Checks, Combination, FitError, Layout, Model, SearchKind, SearchStage, Stop, Target};
use mfrm_design::Ratings;
use mfrm_kernel::newton::{Ascent, Ending, climb};
use mfrm_linalg::{Cholesky, Pattern, Singular, Symmetric, dot, largest};
use mfrm_model::Basis;
use mfrm_table::{Observer, Reason};
use std::sync::Arc;

const MOST_STEPS: u32 = 60;
const MOST_ATTEMPTS: i32 = 30;
/// Estimates that the next step would move by less than this many logits are final.
const SMALL_STEP: f64 = 1e-8;
const SMALL_GRADIENT: f64 = 1e-5;
/// No step moves a parameter by more logits than this, for each category of the scale.
const LONGEST_STEP: f64 = 2.0;
/// A direction with less information than this is one in which the estimates are running away.
const LEAST_INFORMATION: f64 = 1e-7;

/// A log-likelihood in the parameters of a layout.
pub(super) trait Concave {
    /// The information is summed into the `zeros` of a [`Problem`].
    fn expand(&mut self, values: &[f64], zeros: Symmetric) -> Expansion;
}

/// A log-likelihood with its first two derivatives in every parameter.
pub(super) struct Expansion {
    pub(super) value: f64,
    pub(super) gradient: Vec<f64>,
    /// The negative Hessian.
    pub(super) information: Symmetric,
}

pub(super) struct Problem<'a> {
    pub(super) ratings: &'a Ratings,
    pub(super) layout: &'a Layout,
    pub(super) basis: Basis,
    /// Which parameters meet, if the information is sparse.
    pattern: Option<Arc<Pattern>>,
    pub(super) observer: Observer,
}

pub(super) struct Optimum {
    pub(super) values: Vec<f64>,
    pub(super) log_likelihood: f64,
    pub(super) checks: Checks,
    pub(super) stage: SearchStage,
    /// The information in the free coordinates.
    pub(super) factor: Cholesky,
}

/// The point that a climb has reached.
struct Climb<'a, Function> {
    problem: &'a Problem<'a>,
    function: &'a mut Function,
    stage: mfrm_table::Stage,
    start: Vec<f64>,
    values: Vec<f64>,
    here: Expansion,
    /// Of the information at the last point from which a step was sought.
    factor: Option<Cholesky>,
    was_small: bool,
}

impl<Function: Concave> Ascent for Climb<'_, Function> {
    type Step = Vec<f64>;
    type Error = FitError;

    fn propose(&mut self) -> Result<Option<Vec<f64>>, FitError> {
        let (problem, is_first) = (self.problem, self.factor.take().is_none());
        let factor = match factorise(problem.basis.reduce(std::mem::take(&mut self.here.information))) {
            Ok(factor) => self.factor.insert(factor),
            Err(_) if is_first => return Err(problem.confounded(self.function, &self.values)),
            Err(_) => return Err(problem.unbounded(&self.start, &self.values)),
        };
        let score = problem.basis.pull(&self.here.gradient);
        let step = factor.solve(&score);
        let is_small = largest(&step) < SMALL_STEP;
        if !is_small && dot(&step, &score) < LEAST_INFORMATION * largest(&step).powi(2) {
            let mut ahead = self.values.clone();
            problem.basis.advance(&mut ahead, 1.0, &step);
            return Err(problem.unbounded(&self.values, &ahead));
        }
        // With very many ratings, rounding alone can keep the gradient from falling further.
        let converged = is_small && (self.was_small || largest(&score) < SMALL_GRADIENT);
        self.was_small = is_small;
        Ok((!converged).then_some(step))
    }

    fn attempt(&mut self, step: &Vec<f64>, share: f64) -> Result<bool, FitError> {
        self.stage.advance(1)?;
        let longest = LONGEST_STEP * self.problem.ratings.scale().categories() as f64;
        let mut moved = self.values.clone();
        self.problem.basis.advance(&mut moved, share * (longest / largest(step)).min(1.0), step);
        let there = self.function.expand(&moved, self.problem.zeros());
        let climbs =
            there.value.is_finite() && there.value >= self.here.value - 1e-9 - 1e-10 * self.here.value.abs();
        if climbs {
            (self.values, self.here) = (moved, there);
        }
        Ok(climbs)
    }
}

impl Expansion {
    pub(super) fn pulls(&self, anchors: &[(Target, Combination)]) -> Vec<Pull> {
        let information = |row, column| self.information.get(row, column);
        anchors.iter().map(|anchor| Pull::along(&anchor.1, &self.gradient, information)).collect()
    }
}

impl<'a> Problem<'a> {
    pub(super) fn new(ratings: &'a Ratings, model: &Model, layout: &'a Layout) -> Result<Self, FitError> {
        let (structure, mut basis) = (layout.structure(), layout.basis()?);
        let panels =
            layout.counted_ratings(ratings).map(|own| own.map(|(cell, _)| structure.rater_of(cell as usize)));
        let among_raters = (!model.dense).then(|| Pattern::of_cliques(structure.raters, panels)).flatten();
        if among_raters.is_some() {
            basis = basis.into_sparse(structure, layout.origin());
        }
        let pattern = among_raters.filter(|_| basis.is_sparse()).map(|pattern| {
            let raters: Vec<usize> = (0..structure.raters).collect();
            Arc::new(pattern.bordered(&raters, structure.parameters - structure.raters))
        });
        Ok(Self { ratings, layout, basis, pattern, observer: Observer::default() })
    }

    /// A matrix over the parameters with room for every two that meet in one person's ratings.
    pub(super) fn zeros(&self) -> Symmetric {
        self.pattern
            .as_ref()
            .map_or_else(|| Symmetric::zeros(self.layout.structure().parameters), Symmetric::sparse_zeros)
    }

    /// Climbs from values that meet the constraints. The last expansion is at the values returned.
    pub(super) fn maximise(&self, function: &mut impl Concave, start: Vec<f64>) -> Result<Optimum, FitError> {
        let (stage, here) = (self.observer.stage("fit", None), function.expand(&start, self.zeros()));
        if !here.value.is_finite() {
            return Err(FitError::NotFinite);
        }
        let values = start.clone();
        let mut ascent =
            Climb { problem: self, function, stage, start, values, here, factor: None, was_small: false };
        let (steps, ending) = climb(&mut ascent, MOST_STEPS, MOST_ATTEMPTS)?;
        let Climb { values, here, factor, .. } = ascent;
        Ok(Optimum {
            values,
            log_likelihood: here.value,
            checks: Checks::new(
                ending == Ending::Arrived,
                steps,
                largest(&self.basis.pull(&here.gradient)),
                true,
            ),
            stage: SearchStage::new(SearchKind::Newton, steps, here.value, Stop::of(ending, Stop::Converged)),
            factor: factor.expect("a step was sought"),
        })
    }

    /// The factorised information at values that were found earlier.
    pub(super) fn factor(&self, function: &mut impl Concave, values: &[f64]) -> Result<Cholesky, Reason> {
        factorise(self.basis.reduce(function.expand(values, self.zeros()).information))
            .map_err(|_| Reason::NotIdentified)
    }

    /// The information is found again, because factorising it in place has used it up.
    fn confounded(&self, function: &mut impl Concave, values: &[f64]) -> FitError {
        let information = self.basis.reduce(function.expand(values, self.zeros()).information);
        let Err(singular) = factorise(information.clone()) else { return FitError::NotFinite };
        self.layout.confounded(self.ratings, &self.basis, &information, singular)
    }

    fn unbounded(&self, from: &[f64], to: &[f64]) -> FitError {
        let direction: Vec<f64> = to.iter().zip(from).map(|(to, from)| to - from).collect();
        self.layout.unbounded(self.ratings, &direction)
    }
}

/// Taking out the persons can cancel a whole diagonal entry, so pivots are also judged by their size.
fn factorise(information: Symmetric) -> Result<Cholesky, Singular> {
    let least = LEAST_INFORMATION.max(1e-12 * largest(&information.diagonal()));
    let rounded = information.diagonal().iter().position(|&entry| entry < least);
    let factor = match (information.into_cholesky(), rounded) {
        (Err(singular), Some(column)) => return Err(Singular { column: column.min(singular.column) }),
        (factor, _) => factor?,
    };
    match (0..factor.size()).find(|&column| factor.get(column, column).powi(2) < least) {
        Some(column) => Err(Singular { column }),
        None => Ok(factor),
    }
}
