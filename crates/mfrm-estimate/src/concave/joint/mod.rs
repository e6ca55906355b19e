//! Joint maximum likelihood.
//!
//! Persons with the same cells and total share one ability. Each expansion first solves for those
//! abilities, and then takes them out of the information by a Schur complement.

mod batches;
mod pass;

use super::Effort;
use super::cell_table::{CellTable, effects};
use super::newton::{Concave, Expansion, Problem};
use crate::solution::{Pull, Solution};
use crate::{CellCurves, Combination, Covariance, FitError, Layout, Status, Target};
use batches::Batch;
use mfrm_integrate::Structure;
use mfrm_kernel::lanes::run;
use mfrm_linalg::{Symmetric, add_scaled, dot};
use mfrm_model::Groups;
use mfrm_table::{Reason, Stat};
use pass::{Pass, Sums};
use std::sync::Arc;

struct Joint<'a> {
    structure: &'a Arc<Structure>,
    batches: Vec<Batch>,
    /// The statistic that multiplies each parameter.
    observed: Vec<f64>,
    /// The sum of the variances of each cell's ratings, at the last expansion.
    variances: Vec<f64>,
}

pub(super) fn estimate(problem: &Problem, start: Vec<f64>, effort: Effort) -> Result<Solution, FitError> {
    let layout = problem.layout;
    let uncentred = layout.uncentred(problem.ratings)?;
    let mut joint = Joint::new(problem);
    let mut optimum = problem.maximise(&mut joint, start)?;
    if let Some(facet) = uncentred {
        layout.shift(facet, -joint.mean_ability(), &mut optimum.values);
    }
    let (covariance, errors) = match effort {
        Effort::Full => (
            Ok(Covariance::new(problem.basis.clone(), optimum.factor.inverse_factor().inverse())),
            joint.model_errors(layout),
        ),
        Effort::Estimates(_) => (Err(Reason::NotRequested), Vec::new()),
    };
    Ok(Solution {
        errors,
        trace: vec![optimum.stage],
        ..Solution::new(optimum.values, optimum.log_likelihood, optimum.checks, covariance)
    })
}

pub(super) fn covariance(problem: &Problem, values: &[f64]) -> Result<Covariance, Reason> {
    Ok(Covariance::new(
        problem.basis.clone(),
        problem.factor(&mut Joint::new(problem), values)?.inverse_factor().inverse(),
    ))
}

/// A level's information takes the abilities as known, as its standard error does.
pub(super) fn pulls(problem: &Problem, values: &[f64], anchors: &[(Target, Combination)]) -> Vec<Pull> {
    let mut joint = Joint::new(problem);
    let mut pulls = joint.expand(values, problem.zeros()).pulls(anchors);
    let variances = joint.level_variances(problem.layout);
    for (pull, (target, _)) in pulls.iter_mut().zip(anchors) {
        if matches!(target, Target::Level(..)) {
            pull.information = variances[problem.layout.slot(*target)];
        }
    }
    pulls
}

pub(super) fn objective(problem: &Problem, values: &[f64]) -> f64 {
    Joint::new(problem).expand(values, problem.zeros()).value
}

impl<'a> Joint<'a> {
    fn new(problem: &Problem<'a>) -> Self {
        let structure = problem.layout.structure();
        let responses = problem.layout.responses(problem.ratings);
        let mut observed = CellTable::zeros(structure);
        for (&cell, &category) in responses.cells.iter().zip(&responses.categories) {
            observed.of_mut(cell as usize)[usize::from(category)] += 1.0;
        }
        let batches = batches::batches(structure, &Groups::new(responses));
        Self { structure, batches, observed: observed.statistics(structure), variances: Vec::new() }
    }

    fn mean_ability(&self) -> f64 {
        let sum = |of: fn(&Batch) -> f64| self.batches.iter().map(of).sum::<f64>();
        sum(|batch| dot(&batch.sizes, &batch.abilities)) / sum(|batch| batch.sizes.iter().sum())
    }

    /// The sum of the variances of each level's ratings, at the level's parameter: its information
    /// when all else is known.
    fn level_variances(&self, layout: &Layout) -> Vec<f64> {
        let mut sums = vec![0.0; layout.origin()];
        for (cell, variance) in self.variances.iter().enumerate() {
            for (facet, &level) in layout.facets().zip(layout.cell_levels(cell)) {
                sums[layout.levels(facet).start + level as usize] += variance;
            }
        }
        sums
    }

    fn model_errors(&self, layout: &Layout) -> Vec<(Target, Stat)> {
        let variances = self.level_variances(layout);
        let estimated = |target: &Target| matches!(*target, Target::Level(facet, level) if layout.status(facet, level) == Status::Estimated);
        let error = |target| (target, Stat::new(variances[layout.slot(target)].powf(-0.5)));
        layout.targets().filter(estimated).map(error).collect()
    }

    /// Adds the information on the effects that the ratings would hold if the abilities were known.
    /// `slopes` has the derivative of each expected count in ability.
    fn add_effects(&mut self, information: &mut Symmetric, slopes: &CellTable) {
        self.variances.clear();
        for cell in 0..self.structure.cells() {
            let scale = &self.structure.scales[self.structure.scale_of[cell] as usize];
            let (effects, slopes) = (effects(self.structure, cell), slopes.of(cell));
            let variance: f64 = scale.categories().map(|category| category as f64 * slopes[category]).sum();
            self.variances.push(variance);
            for (position, &effect) in effects.iter().enumerate() {
                let (effect, later) = (effect as usize, &effects[position..]);
                information.add_to_column(effect, later.iter().map(|&other| (other as usize, variance)));
                add_scaled(
                    &mut information.tail_mut(effect, scale.first)[..scale.used.len()],
                    1.0,
                    &slopes[..scale.used.len()],
                );
            }
        }
    }
}

impl Concave for Joint<'_> {
    fn expand(&mut self, values: &[f64], zeros: Symmetric) -> Expansion {
        let curves = CellCurves::new(self.structure, values);
        let pass = Pass { structure: self.structure, curves, batches: &mut self.batches, zeros };
        let Sums { value, expected: mut gradient, slopes, mut information } = run(pass);
        self.add_effects(&mut information, &slopes);
        add_scaled(&mut gradient, -1.0, &self.observed);
        Expansion { value: value - dot(&self.observed, values), gradient, information }
    }
}
