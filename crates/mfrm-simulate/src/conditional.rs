//! Redraws a fit's scores, given each person's total.
//!
//! Given the total, the scores do not depend on ability, so any ability serves. All but one of a
//! person's ratings are drawn at the ability that expects their total, and the draw is kept with a
//! chance in proportion to the probability that the last rating makes up the rest. That is exact, and
//! takes about the square root of the number of ratings in tries. Where it is unlucky for too long,
//! a table of all partial totals gives a draw from the same distribution.

use crate::{GivenTotal, Stream};
use mfrm_design::Ratings;
use mfrm_estimate::{CellCurves, Fit};

/// The tries before the table takes over, for each unit of the square root of the number of ratings.
const PATIENCE: f64 = 100.0;

/// Draws ratings from a fit with the same design and the same total for every person.
///
/// No abilities and no population are assumed. Random raters are taken at their estimates. Extreme
/// persons, and ratings of levels that have no measure, keep their scores.
#[derive(Clone, Debug)]
pub struct ConditionalSampler {
    ratings: Ratings,
    curves: CellCurves,
    persons: Vec<Person>,
    /// The ratings to redraw and their cells, person after person. Each person's first makes up the rest.
    positions: Vec<u32>,
    cells: Vec<u32>,
}

#[derive(Clone, Debug)]
struct Person {
    ratings: std::ops::Range<usize>,
    total: usize,
    ability: f64,
}

impl ConditionalSampler {
    /// Prepares the draws from a fit by any method.
    pub fn new(fit: &Fit) -> Self {
        let (ratings, layout) = (fit.ratings(), fit.layout());
        let curves = CellCurves::new(layout.structure(), fit.values());
        let (mut persons, mut positions, mut cells) = (Vec::new(), Vec::new(), Vec::new());
        let mut scratch = vec![0.0; ratings.scale().categories()];
        for (_, own) in ratings.by_person().iter().enumerate().filter(|(person, _)| layout.counts(*person)) {
            let (start, mut total) = (cells.len(), 0);
            for &rating in own {
                let Some(cell) = layout.cell_of(rating as usize) else { continue };
                positions.push(rating);
                cells.push(cell as u32);
                total += usize::from(ratings.categories()[rating as usize]);
            }
            let Some(ability) = curves.ability(&cells[start..], total, &mut scratch) else { continue };
            let mut variance =
                |cell: u32| curves.at(cell as usize, ability, ability.exp(), &mut scratch).variance;
            let variances = (start..cells.len()).map(|index| (variance(cells[index]), index));
            let widest = variances.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(start, |widest| widest.1);
            positions.swap(start, widest);
            cells.swap(start, widest);
            persons.push(Person { ratings: start..cells.len(), total, ability });
        }
        Self { ratings: ratings.clone(), curves, persons, positions, cells }
    }

    /// One replicate.
    pub fn draw(&self, stream: &mut Stream) -> Ratings {
        let width = self.ratings.scale().categories();
        let mut categories = self.ratings.categories().to_vec();
        let (mut probabilities, mut drawn) = (Vec::new(), Vec::new());
        for person in &self.persons {
            let (cells, power) = (&self.cells[person.ratings.clone()], person.ability.exp());
            probabilities.clear();
            probabilities.resize(cells.len() * width, 0.0);
            for (&cell, own) in cells.iter().zip(probabilities.chunks_exact_mut(width)) {
                self.curves.at(cell as usize, person.ability, power, own);
            }
            drawn.resize(cells.len(), 0);
            // A total so unlikely that its probability underflows keeps its scores.
            if !(by_rejection(&probabilities, person.total, stream, &mut drawn)
                || by_table(&probabilities, person.total, stream, &mut drawn))
            {
                continue;
            }
            for (&position, &category) in self.positions[person.ratings.clone()].iter().zip(&drawn) {
                categories[position as usize] = category as u8;
            }
        }
        self.ratings.with_categories(categories)
    }
}

/// Says whether it filled in `drawn`. `probabilities` has a row of equal length for each rating.
fn by_rejection(probabilities: &[f64], total: usize, stream: &mut Stream, drawn: &mut [usize]) -> bool {
    let (first, others) = probabilities.split_at(probabilities.len() / drawn.len());
    let likeliest = first.iter().copied().fold(0.0, f64::max);
    (0..(PATIENCE * (drawn.len() as f64).sqrt()) as usize).any(|_| {
        let mut sum = 0;
        for (category, own) in drawn[1..].iter_mut().zip(others.chunks_exact(first.len())) {
            *category = pick(own, stream.uniform());
            sum += *category;
        }
        drawn[0] = total.wrapping_sub(sum);
        first.get(drawn[0]).is_some_and(|&probability| stream.uniform() * likeliest < probability)
    })
}

/// As [`by_rejection`], drawing each rating in turn, from the last, given what is left of the total.
fn by_table(probabilities: &[f64], total: usize, stream: &mut Stream, drawn: &mut [usize]) -> bool {
    let (width, mut table) = (probabilities.len() / drawn.len(), Vec::new());
    let reversed: Vec<f64> = probabilities.rchunks_exact(width).flatten().copied().collect();
    let Some(given) = GivenTotal::new(&reversed, width, total, &mut table) else { return false };
    let mut rest = total;
    for (rating, category) in drawn.iter_mut().rev().enumerate() {
        *category = given.draw(rating, rest, stream.uniform());
        rest -= *category;
    }
    true
}

/// The last category of some weight whose predecessors weigh no more than `point`.
#[inline]
fn pick(weights: &[f64], point: f64) -> usize {
    let (mut below, mut picked) = (0.0, 0);
    for (category, &weight) in weights.iter().enumerate() {
        picked = std::hint::select_unpredictable((weight > 0.0) & (point >= below), category, picked);
        below += weight;
    }
    picked
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_table_draws_each_split_in_proportion_to_its_product() {
        // A total of 2 splits as (0, 2) or (2, 0), with weights 0.2 * 0.1 and 0.8 * 0.6.
        let (probabilities, mut drawn) = ([0.2, 0.0, 0.8, 0.6, 0.3, 0.1], [0; 2]);
        let mut stream = Stream::new(1, 0);
        let mut low = 0;
        for _ in 0..10_000 {
            assert!(by_table(&probabilities, 2, &mut stream, &mut drawn));
            assert!(drawn == [0, 2] || drawn == [2, 0]);
            low += usize::from(drawn == [0, 2]);
        }
        // 400 are expected, with an SD of 20.
        assert!(low.abs_diff(400) < 70, "{low}");
    }
}
