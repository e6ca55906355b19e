//! Redraws a fit's scores, given each person's total or each reading's.
//!
//! Given the total, the scores do not depend on ability, so any ability serves. All but one of the
//! ratings are drawn at the ability that expects their total, and the draw is kept with a
//! chance in proportion to the probability that the last rating makes up the rest. That is exact, and
//! takes about the square root of the number of ratings in tries. Where it is unlucky for too long,
//! a table of all partial totals gives a draw from the same distribution.

use crate::halo_given_total::HaloGivenTotal;
use crate::{GivenTotal, Stream};
use mfrm_design::Ratings;
use mfrm_estimate::{CellCurves, Fit};

/// The tries before the table takes over, for each unit of the square root of the number of ratings.
const PATIENCE: f64 = 100.0;

/// Which totals a draw keeps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Totals {
    /// Each person's. If the fit has halo, each reading gets a new one, and that rests on the fitted
    /// SDs and on a close approximation. It is for questions about raters.
    Persons,
    /// Each reading's: all of one rater's scores of one person. Ability, halo and severity all cancel, so
    /// the draw is exact whatever they are, and says nothing about them.
    Readings,
}

/// Draws ratings from a fit with the same design and the same totals.
///
/// No abilities are assumed. Random raters are taken at their estimates. Extreme
/// totals, and ratings of levels that have no measure, keep their scores.
#[derive(Clone, Debug)]
pub struct ConditionalSampler {
    ratings: Ratings,
    curves: CellCurves,
    sets: Vec<Set>,
    /// The ratings to redraw and their cells, set after set. Each set's first makes up the rest.
    positions: Vec<u32>,
    cells: Vec<u32>,
}

/// Some ratings whose total is kept.
#[derive(Clone, Debug)]
struct Set {
    ratings: std::ops::Range<usize>,
    total: usize,
    ability: f64,
    halo: Option<Box<HaloGivenTotal>>,
}

impl ConditionalSampler {
    /// Prepares exact draws from a fit by any method: given each reading's total if the fit has halo, and
    /// each person's otherwise, or if no reading has two scores.
    pub fn new(fit: &Fit) -> Self {
        let by_readings = (halo_sd(fit) > 0.0).then(|| Self::keeping(fit, Totals::Readings));
        by_readings.filter(|own| !own.sets.is_empty()).unwrap_or_else(|| Self::keeping(fit, Totals::Persons))
    }

    /// Prepares draws that keep these totals.
    pub fn keeping(fit: &Fit, totals: Totals) -> Self {
        let (ratings, layout) = (fit.ratings(), fit.layout());
        let (curves, raters) = (CellCurves::new(layout.structure(), fit.values()), ratings.raters().codes());
        let (sets, positions, cells) = Default::default();
        let mut sampler = Self { ratings: ratings.clone(), curves, sets, positions, cells };
        let (mut kept, mut scratch) = (Vec::new(), vec![0.0; ratings.scale().categories()]);
        let prior_means = layout.prior_means(ratings, fit.values());
        for (person, own) in
            ratings.by_person().iter().enumerate().filter(|(person, _)| layout.counts(*person))
        {
            kept.clear();
            kept.extend(
                own.iter().filter_map(|&rating| Some((rating, layout.cell_of(rating as usize)? as u32))),
            );
            let rater = |rating: &(u32, u32)| raters[rating.0 as usize];
            if totals == Totals::Readings {
                kept.sort_by_key(rater);
                for reading in kept.chunk_by_mut(|a, b| rater(a) == rater(b)).filter(|own| own.len() > 1) {
                    sampler.add(reading, &mut scratch);
                }
            } else if let Some(set) = sampler.add(&mut kept, &mut scratch) {
                let prior = fit.person_sd().value().map(|sd| (prior_means[person], sd));
                let halo = |prior| HaloGivenTotal::new(kept.iter().map(rater), prior, halo_sd(fit));
                set.halo = prior.and_then(halo).map(Box::new);
            }
        }
        sampler
    }

    /// Adds ratings with their cells as a set, unless their total is extreme. The one that varies most goes first.
    fn add(&mut self, ratings: &mut [(u32, u32)], scratch: &mut [f64]) -> Option<&mut Set> {
        let categories = self.ratings.categories();
        let total = ratings.iter().map(|rating| usize::from(categories[rating.0 as usize])).sum();
        let cells: Vec<u32> = ratings.iter().map(|rating| rating.1).collect();
        let ability = self.curves.ability(&cells, total, scratch)?;
        let variance = |&cell: &u32| self.curves.at(cell as usize, ability, ability.exp(), scratch).variance;
        ratings.swap(0, cells.iter().map(variance).zip(0..).max_by(|a, b| a.0.total_cmp(&b.0))?.1);
        let start = self.cells.len();
        self.positions.extend(ratings.iter().map(|rating| rating.0));
        self.cells.extend(ratings.iter().map(|rating| rating.1));
        self.sets.push(Set { ratings: start..self.cells.len(), total, ability, halo: None });
        self.sets.last_mut()
    }

    /// One replicate.
    pub fn draw(&self, stream: &mut Stream) -> Ratings {
        let width = self.ratings.scale().categories();
        let mut categories = self.ratings.categories().to_vec();
        let (mut probabilities, mut drawn) = (Vec::new(), Vec::new());
        for set in &self.sets {
            let (cells, power) = (&self.cells[set.ratings.clone()], set.ability.exp());
            probabilities.clear();
            probabilities.resize(cells.len() * width, 0.0);
            let seen = (set.halo.as_ref())
                .map(|halo| halo.draw(&self.curves, cells, (set.total, set.ability), width, stream));
            for (index, own) in probabilities.chunks_exact_mut(width).enumerate() {
                let (ability, power) =
                    seen.as_ref().map_or((set.ability, power), |seen| (seen[index], seen[index].exp()));
                self.curves.at(cells[index] as usize, ability, power, own);
            }
            drawn.resize(cells.len(), 0);
            // A total so unlikely that its probability underflows keeps its scores.
            if !(by_rejection(&probabilities, set.total, stream, &mut drawn)
                || by_table(&probabilities, set.total, stream, &mut drawn))
            {
                continue;
            }
            for (&position, &category) in self.positions[set.ratings.clone()].iter().zip(&drawn) {
                categories[position as usize] = category as u8;
            }
        }
        self.ratings.with_categories(categories)
    }
}

fn halo_sd(fit: &Fit) -> f64 {
    fit.halo_sd().value().unwrap_or(0.0)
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
