//! Damped Newton steps on a concave log-likelihood.

use crate::basis::Basis;
use crate::fit::Pull;
use crate::{Checks, Combination, FitError, Layout, Model, Target};
use mfrm_design::Ratings;
use mfrm_linalg::{Cholesky, Pattern, Singular, Symmetric, dot, largest};
use mfrm_table::Reason;
use std::sync::Arc;

const MOST_STEPS: u32 = 60;
const MOST_HALVINGS: usize = 30;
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
}

pub(super) struct Optimum {
    pub(super) values: Vec<f64>,
    pub(super) log_likelihood: f64,
    pub(super) checks: Checks,
    /// The information in the free coordinates.
    pub(super) factor: Cholesky,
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
        Ok(Self { ratings, layout, basis, pattern })
    }

    /// A matrix over the parameters with room for every two that meet in one person's ratings.
    pub(super) fn zeros(&self) -> Symmetric {
        self.pattern
            .as_ref()
            .map_or_else(|| Symmetric::zeros(self.layout.structure().parameters), Symmetric::sparse_zeros)
    }

    /// Climbs from values that meet the constraints. The last expansion is at the values returned.
    pub(super) fn maximise(
        &self,
        function: &mut impl Concave,
        mut values: Vec<f64>,
    ) -> Result<Optimum, FitError> {
        let start = values.clone();
        let mut here = function.expand(&values, self.zeros());
        if !here.value.is_finite() {
            return Err(FitError::NotFinite);
        }
        let (mut iterations, mut was_small) = (0, false);
        loop {
            let (log_likelihood, score) = (here.value, self.basis.pull(&here.gradient));
            let factor = match factorise(self.basis.reduce(here.information)) {
                Ok(factor) => factor,
                Err(_) if iterations == 0 => return Err(self.confounded(function, &values)),
                Err(_) => return Err(self.unbounded(&start, &values)),
            };
            let step = factor.solve(&score);
            let is_small = largest(&step) < SMALL_STEP;
            if !is_small && dot(&step, &score) < LEAST_INFORMATION * largest(&step).powi(2) {
                let mut ahead = values.clone();
                self.basis.advance(&mut ahead, 1.0, &step);
                return Err(self.unbounded(&values, &ahead));
            }
            // With very many ratings, rounding alone can keep the gradient from falling further.
            let converged = is_small && (was_small || largest(&score) < SMALL_GRADIENT);
            let goes_on = !converged && iterations < MOST_STEPS;
            match goes_on.then(|| self.damped_step(function, &values, log_likelihood, &step)).flatten() {
                Some(next) => (values, here) = next,
                None => {
                    let checks = Checks::new(converged, iterations, largest(&score), true);
                    return Ok(Optimum { values, log_likelihood, checks, factor });
                }
            }
            (iterations, was_small) = (iterations + 1, is_small);
        }
    }

    /// The factorised information at values that were found earlier.
    pub(super) fn factor(&self, function: &mut impl Concave, values: &[f64]) -> Result<Cholesky, Reason> {
        factorise(self.basis.reduce(function.expand(values, self.zeros()).information))
            .map_err(|_| Reason::NotIdentified)
    }

    /// The step, halved until it does no harm.
    fn damped_step(
        &self,
        function: &mut impl Concave,
        values: &[f64],
        log_likelihood: f64,
        step: &[f64],
    ) -> Option<(Vec<f64>, Expansion)> {
        let longest = LONGEST_STEP * self.ratings.scale().categories() as f64;
        let whole = (longest / largest(step)).min(1.0);
        let bar = log_likelihood - 1e-9 - 1e-10 * log_likelihood.abs();
        (0..MOST_HALVINGS).find_map(|halvings| {
            let mut moved = values.to_vec();
            self.basis.advance(&mut moved, whole / f64::from(1 << halvings), step);
            let there = function.expand(&moved, self.zeros());
            (there.value.is_finite() && there.value >= bar).then_some((moved, there))
        })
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
