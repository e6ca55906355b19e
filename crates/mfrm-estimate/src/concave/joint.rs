//! Joint maximum likelihood.
//!
//! Persons with the same cells and total share one ability. Each expansion first solves for those
//! abilities, and then takes them out of the information by a Schur complement.

use super::Effort;
use super::newton::{Concave, Expansion, Problem};
use super::outer::OuterProducts;
use super::responses::{CellTable, Responses, effects, spread};
use crate::fit::{Pull, Solution};
use crate::layout::find_facet;
use crate::{CellCurves, Combination, Covariance, FitError, Layout, Model, Status, Target};
use mfrm_design::{FacetId, Ratings, text::fold};
use mfrm_integrate::Structure;
use mfrm_linalg::{Symmetric, add_scaled, dot};
use mfrm_table::{Reason, Stat};
use rustc_hash::FxHashMap;
use std::ops::Range;
use std::sync::Arc;

struct Joint<'a> {
    structure: &'a Arc<Structure>,
    cells: Vec<u32>,
    groups: Vec<Group>,
    observed: CellTable,
    /// The sum of the variances of each cell's ratings, at the last expansion.
    variances: Vec<f64>,
}

/// Persons with the same cells and total.
struct Group {
    ratings: Range<usize>,
    total: f64,
    size: f64,
    ability: f64,
}

pub(super) fn estimate(
    problem: &Problem,
    model: &Model,
    start: Vec<f64>,
    effort: Effort,
) -> Result<Solution, FitError> {
    let layout = problem.layout;
    let uncentred = uncentred(problem.ratings, model, layout)?;
    let mut joint = Joint::new(problem);
    let mut optimum = problem.maximise(&mut joint, start)?;
    if let Some(facet) = uncentred {
        layout.shift(facet, -joint.mean_ability(), &mut optimum.values);
    }
    let (covariance, errors) = match effort {
        Effort::Full => {
            (Ok(Covariance::new(problem.basis.clone(), optimum.factor.inverse())), joint.model_errors(layout))
        }
        Effort::Estimates(_) => (Err(Reason::NotRequested), Vec::new()),
    };
    Ok(Solution {
        errors,
        ..Solution::new(optimum.values, optimum.log_likelihood, optimum.checks, covariance)
    })
}

pub(super) fn covariance(problem: &Problem, values: &[f64]) -> Result<Covariance, Reason> {
    Ok(Covariance::new(problem.basis.clone(), problem.factor(&mut Joint::new(problem), values)?.inverse()))
}

/// A level's information takes the abilities as known, as its standard error does.
pub(super) fn pulls(problem: &Problem, values: &[f64], anchors: &[(Target, Combination)]) -> Vec<Pull> {
    let mut joint = Joint::new(problem);
    let mut pulls = joint.expand(values).pulls(anchors);
    let variances = joint.level_variances(problem.layout);
    for (pull, (target, _)) in pulls.iter_mut().zip(anchors) {
        if matches!(target, Target::Level(..)) {
            pull.information = variances[problem.layout.slot(*target)];
        }
    }
    pulls
}

/// The facet that gives up its centring to the persons, if one does.
fn uncentred(ratings: &Ratings, model: &Model, layout: &Layout) -> Result<Option<FacetId>, FitError> {
    let names_persons =
        |name: &&String| [&**ratings.persons().name(), "person"].map(fold).contains(&fold(name));
    let Some(name) = model.uncentred.as_ref().filter(|name| !names_persons(name)) else { return Ok(None) };
    let facet = find_facet(ratings, name)?;
    if !layout.is_centred(facet) || layout.partial_credit() == Some(facet) && layout.steps_are_located() {
        return Err(FitError::UncentredAnchors { facet: ratings.facet(facet).name().clone() });
    }
    Ok(Some(facet))
}

impl<'a> Joint<'a> {
    fn new(problem: &Problem<'a>) -> Self {
        let structure = problem.layout.structure();
        let responses = Responses::new(problem.layout, problem.ratings);
        let mut observed = CellTable::zeros(structure);
        let mut groups: Vec<Group> = Vec::new();
        let mut known = FxHashMap::with_capacity_and_hasher(responses.persons().len(), Default::default());
        for own in responses.persons() {
            let mut total = 0u64;
            for rating in own.clone() {
                observed.of_mut(responses.cells[rating] as usize)
                    [usize::from(responses.categories[rating])] += 1.0;
                total += u64::from(responses.categories[rating]);
            }
            let group = *known.entry((&responses.cells[own.clone()], total)).or_insert(groups.len());
            if group == groups.len() {
                groups.push(Group { ratings: own, total: total as f64, size: 0.0, ability: 0.0 });
            }
            groups[group].size += 1.0;
        }
        drop(known);
        Self { structure, cells: responses.cells, groups, observed, variances: Vec::new() }
    }

    fn mean_ability(&self) -> f64 {
        let sum = |of: fn(&Group) -> f64| self.groups.iter().map(of).sum::<f64>();
        sum(|group| group.size * group.ability) / sum(|group| group.size)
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

    /// Adds the information that the ratings would hold if the abilities were known, but for the
    /// products of probabilities. `slopes` has the derivative of each expected count in ability.
    fn add_cells(&mut self, information: &mut Symmetric, expected: &CellTable, slopes: &CellTable) {
        self.variances.clear();
        for cell in 0..self.structure.cells() {
            let scale = &self.structure.scales[self.structure.scale_of[cell] as usize];
            let (effects, slopes) = (effects(self.structure, cell), slopes.of(cell));
            let variance: f64 = scale.categories().map(|category| category as f64 * slopes[category]).sum();
            self.variances.push(variance);
            for (position, &effect) in effects.iter().enumerate() {
                let (effect, later) = (effect as usize, &effects[position..]);
                let lower = information.lower_mut(effect);
                later.iter().for_each(|&other| lower[other as usize - effect] += variance);
                add_scaled(
                    &mut lower[scale.first - effect..][..scale.used.len()],
                    1.0,
                    &slopes[..scale.used.len()],
                );
            }
            for category in scale.categories() {
                information.lower_mut(scale.first + category)[0] += expected.of(cell)[category];
            }
        }
    }
}

impl Concave for Joint<'_> {
    fn expand(&mut self, values: &[f64]) -> Expansion {
        let structure = self.structure;
        let curves = CellCurves::new(structure, values);
        let (mut expected, mut slopes) = (CellTable::zeros(structure), CellTable::zeros(structure));
        let width = expected.width();
        let (mut probabilities, mut slope) = (vec![0.0; width], vec![0.0; width]);
        let mut products = vec![0.0; structure.scales.len() * width * width];
        let mut schur = OuterProducts::new(structure.parameters, -1.0);
        let (mut value, mut gradient) = (0.0, vec![0.0; structure.parameters]);
        for group in &mut self.groups {
            let cells = &self.cells[group.ratings.clone()];
            group.ability = curves.solve(cells, group.total, group.ability, &mut probabilities);
            let (power, mut residual, mut variance) = (group.ability.exp(), group.total, 0.0);
            let mut own_value = group.total * group.ability;
            for cell in cells.iter().map(|&cell| cell as usize) {
                let moments = curves.at(cell, group.ability, power, &mut probabilities);
                (residual, variance) = (residual - moments.mean, variance + moments.variance);
                own_value -= moments.log_normaliser;
                let scale = structure.scale_of[cell] as usize;
                let probabilities = &probabilities[..structure.scales[scale].used.len()];
                let (expected, slopes) = (expected.of_mut(cell), slopes.of_mut(cell));
                let rows = products[scale * width * width..].chunks_exact_mut(width);
                for ((category, &probability), row) in probabilities.iter().enumerate().zip(rows) {
                    slope[category] = probability * (category as f64 - moments.mean);
                    slopes[category] += group.size * slope[category];
                    expected[category] += group.size * probability;
                    row.iter_mut()
                        .zip(probabilities)
                        .for_each(|(sum, other)| *sum += group.size * probability * other);
                }
                spread(structure, cell, &slope, |parameter, amount| schur.add(parameter, amount));
            }
            // What is left of the ability's error is made good to first order.
            let rest = residual / variance;
            value += group.size * (own_value + 0.5 * rest * residual);
            schur.entries().for_each(|(parameter, cross)| gradient[parameter] += group.size * rest * cross);
            schur.close((group.size / variance).sqrt());
        }
        let mut information = schur.finish();
        self.add_cells(&mut information, &expected, &slopes);
        for (scale, products) in structure.scales.iter().zip(products.chunks(width * width)) {
            for category in scale.categories() {
                let later = &products[category * width..][category..scale.used.len()];
                add_scaled(&mut information.lower_mut(scale.first + category)[..later.len()], -1.0, later);
            }
        }
        add_scaled(&mut expected.entries, -1.0, &self.observed.entries);
        add_scaled(&mut gradient, 1.0, &expected.statistics(structure));
        Expansion { value: value - dot(&self.observed.statistics(structure), values), gradient, information }
    }
}
