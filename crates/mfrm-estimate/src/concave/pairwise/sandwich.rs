//! The sandwich covariance, `H⁻¹ (sum of s s') H⁻¹`, where `s` is one person's gradient.
//!
//! The gradients sum to zero, so a level or a link that rests on one person shows no scatter at all, and
//! on a few persons too little. Those persons enter with the scatter that the model expects of them.

use super::gradients::gradient_products;
use super::pairs::Pairs;
use crate::concave::cell_table::effects;
use crate::concave::newton::{Concave, Problem};
use crate::{Covariance, Status};
use mfrm_linalg::{Cholesky, Symmetric, dot};
use mfrm_model::Responses;
use mfrm_table::Reason;

const FEWEST_PERSONS: u32 = 10;
const FEWEST_EFFECTIVE_PERSONS: u32 = 8;
/// A direction in which the gradients scatter by less than this share of the information has no scatter.
const LEAST_SCATTER: f64 = 1e-6;

/// The covariance, and the number of persons whose share of it is model-based.
/// `per_person` has the number of each person's informative pairs, and `information` is `H`.
pub(super) fn covariance(
    problem: &Problem,
    responses: &Responses,
    per_person: &[f64],
    values: &[f64],
    information: &Cholesky,
) -> Result<(Covariance, usize), Reason> {
    let size = problem.basis.size();
    check_persons(per_person, size)?;
    let factorise = |scatter: Symmetric| {
        let factor = problem.basis.reduce(scatter).into_cholesky().ok()?;
        let share = |column| (factor.get(column, column) / information.get(column, column)).powi(2);
        (0..size).all(|column| share(column) > LEAST_SCATTER).then_some(factor)
    };
    let is_thin = thin_cells(problem, responses, per_person);
    let has_thin = |cells: &[u32]| cells.iter().any(|&cell| is_thin[cell as usize]);
    let (thin, rest) = (responses.only(has_thin), responses.only(|cells| !has_thin(cells)));
    let mut scatter = gradient_products(problem, &rest, values);
    expected_products(problem, &thin, values)
        .into_iter()
        .for_each(|expected| scatter.add_scaled(1.0, &expected));
    let (factor, model_based) = factorise(scatter)
        .map(|factor| (factor, thin.persons().len()))
        .or_else(|| {
            Some((factorise(expected_products(problem, responses, values)?)?, responses.persons().len()))
        })
        .ok_or(Reason::NotIdentified)?;
    Ok((Covariance::new(problem.basis.clone(), information.sandwiched(&factor)), model_based))
}

/// Whether each cell has an estimated effect that too few persons bear on.
fn thin_cells(problem: &Problem, responses: &Responses, per_person: &[f64]) -> Vec<bool> {
    let (layout, structure) = (problem.layout, problem.layout.structure());
    // A partial credit level is known by its first step parameter.
    let parameters = |cell: usize| {
        let first_step = structure.scales[structure.scale_of[cell] as usize].first;
        effects(structure, cell).iter().map(|&effect| effect as usize).chain([first_step])
    };
    // The number of persons, and the last one counted.
    let mut tallies = vec![(0, usize::MAX); structure.parameters];
    for (person, own) in responses.persons().enumerate().filter(|(person, _)| per_person[*person] > 0.0) {
        for &cell in &responses.cells[own] {
            parameters(cell as usize).for_each(|parameter| {
                let tally = &mut tallies[parameter];
                *tally = (tally.0 + u32::from(tally.1 != person), person);
            });
        }
    }
    for facet in layout.facets() {
        let anchored =
            layout.active_levels(facet).filter(|&level| layout.status(facet, level) == Status::Anchored);
        anchored.for_each(|level| tallies[layout.direction(facet, level)[0].0].0 = FEWEST_PERSONS);
    }
    (0..structure.cells())
        .map(|cell| parameters(cell).any(|parameter| tallies[parameter].0 < FEWEST_PERSONS))
        .collect()
}

/// What the model expects of the sum of `s s'`: for a person with `c` ratings, `c/2` times their share
/// of `H`. That is exact for two ratings, and for effects on ratings of equal variance.
fn expected_products(problem: &Problem, responses: &Responses, values: &[f64]) -> Option<Symmetric> {
    responses.cells.first()?;
    Some(
        Pairs::weighted(problem.layout.structure(), responses, |ratings| ratings as f32 / 2.0)
            .ok()?
            .expand(values, problem.zeros())
            .information,
    )
}

/// The spread of the persons' gradients is itself an estimate, and needs more persons than parameters.
fn check_persons(per_person: &[f64], parameters: usize) -> Result<(), Reason> {
    let found = per_person.iter().filter(|&&pairs| pairs > 0.0).count() as u32;
    let effective = per_person.iter().sum::<f64>().powi(2) / dot(per_person, per_person);
    if found < FEWEST_PERSONS {
        Err(Reason::TooFewPersons { found, needed: FEWEST_PERSONS })
    } else if effective < f64::from(FEWEST_EFFECTIVE_PERSONS) || effective <= parameters as f64 {
        let needed = FEWEST_EFFECTIVE_PERSONS.max(parameters as u32 + 1);
        Err(Reason::TooFewEffectivePersons { found: effective as u32, needed })
    } else {
        Ok(())
    }
}
