//! The sandwich covariance, `H⁻¹ (sum of s s') H⁻¹`, where `s` is one person's gradient.

use super::splits::{Splits, possible};
use crate::Covariance;
use crate::concave::newton::Problem;
use crate::concave::outer::OuterProducts;
use crate::concave::responses::{Responses, spread};
use mfrm_integrate::Structure;
use mfrm_linalg::{Cholesky, Matrix, Symmetric, dot};
use mfrm_table::Reason;

const FEWEST_PERSONS: u32 = 10;
const FEWEST_EFFECTIVE_PERSONS: u32 = 8;

/// `per_person` has the number of each person's informative pairs, and `information` is `H`.
pub(super) fn covariance(
    problem: &Problem,
    responses: &Responses,
    per_person: &[f64],
    values: &[f64],
    information: &Cholesky,
) -> Result<Covariance, Reason> {
    let size = problem.basis.size();
    check_persons(per_person, size)?;
    let spread = gradient_products(problem.layout.structure(), responses, values);
    let spread = problem.basis.reduce(spread).into_cholesky().map_err(|_| Reason::NotIdentified)?;
    let half = information.solve_columns(&Matrix::from_fn(size, size, |row, column| spread.get(row, column)));
    let mut covariance = Symmetric::zeros(size);
    covariance.add_outer_products(1.0, &half);
    Ok(Covariance::new(problem.basis.clone(), covariance))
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

fn gradient_products(structure: &Structure, responses: &Responses, values: &[f64]) -> Symmetric {
    let splits = Splits::new(structure, values);
    let width = splits.logarithms.width();
    let ranges: Vec<_> = structure.scales.iter().map(|scale| scale.range()).collect();
    let mut products = OuterProducts::new(structure.parameters, 1.0);
    let (mut own, mut residuals, mut scratch) = (Vec::new(), Vec::new(), vec![0.0; width]);
    for ratings in responses.persons() {
        own.clear();
        own.extend(
            ratings
                .map(|rating| (usize::from(responses.categories[rating]), responses.cells[rating] as usize)),
        );
        // Runs of one category give runs of one total, and so loops of a steady length.
        own.sort_unstable();
        // For each rating, the expected less the observed count of each category, over its pairs.
        residuals.clear();
        residuals.resize(own.len() * width, 0.0);
        for (position, &(category, cell)) in own.iter().enumerate() {
            let (first, later) = residuals[position * width..].split_at_mut(width);
            let range = ranges[structure.scale_of[cell] as usize];
            for (&(other_category, other), second) in
                own[position + 1..].iter().zip(later.chunks_exact_mut(width))
            {
                let total = category + other_category;
                let (lowest, count) = possible([range, ranges[structure.scale_of[other] as usize]], total);
                let probabilities = &mut scratch[..count];
                splits.split([cell, other], total, lowest, probabilities);
                for (split, probability) in probabilities.iter().enumerate() {
                    first[lowest + split] += probability;
                    second[total - lowest - split] += probability;
                }
            }
            first[category] -= (own.len() - 1) as f64;
            spread(structure, cell, first, |parameter, amount| products.add(parameter, amount));
        }
        products.close(1.0);
    }
    products.finish()
}
