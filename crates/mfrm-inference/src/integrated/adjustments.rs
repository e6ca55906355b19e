//! Two safeguards for sparse ratings. With many ratings for each person and rater, neither matters.
//!
//! The mixtures hold the SDs of ability and halo at their estimates. They stretch the whole scale, so when persons
//! have only a rating or two, their error is much of that of an outer step. The law of total variance adds it back.
//!
//! The expansion peaks a Newton step away from the fit, because it leaves out the Laplace term. When
//! raters have few ratings that step is a bias, and many standard errors long. It is cut short.

use super::quadratic::Quadratic;
use super::slice::Slice;
use mfrm_kernel::distributions::normal_quantile;
use mfrm_linalg::{add_scaled, dot};
use mfrm_table::Level;

/// Error from those SDs is left out below this share of an interval's variance, which costs a
/// 95% interval 0.6 points of coverage at most. From twice this share it counts in full.
const MINOR_SHARE: f64 = 0.05;
/// The most that an interval follows the Newton step, as a share of half its width.
const LONGEST_SHIFT: f64 = 0.02;

pub(super) struct Adjustments {
    /// To the peak of the expansion.
    newton: Move,
    /// As each held SD goes to a limit of its own. They are independent.
    stretches: Vec<Move>,
}

/// A change in all the parameters.
pub(super) struct Move {
    /// And then any pools.
    pub(super) raters: Vec<f64>,
    /// Besides what follows from the change in the raters.
    coordinates: Vec<f64>,
}

impl Adjustments {
    /// At the raters' `fitted` variance.
    pub(super) fn new(quadratic: &Quadratic, slice: &Slice, fitted: f64, level: Level) -> Self {
        // A gradient in the effects, once the coordinates have followed them, and the response to it.
        let respond = |by_raters: &[f64], by_coordinates: &[f64]| {
            let mut by_raters = by_raters.to_vec();
            add_scaled(&mut by_raters, -1.0, &quadratic.regression.apply(by_coordinates));
            let raters = slice.covariance_times(quadratic, &by_raters, fitted);
            (by_raters, Move { raters, coordinates: quadratic.own_covariance.apply(by_coordinates) })
        };
        // Each SD is taken given those before it, as a Cholesky factorisation would.
        let mut stretches: Vec<(usize, f64, Move)> = Vec::new();
        for (place, coupling) in quadratic.held.iter().enumerate() {
            let (by_raters, mut rates) = respond(&coupling.raters, &coupling.coordinates);
            let left = |other: usize, rates: &Move| {
                coupling.own[other]
                    - dot(&rates.raters, &by_raters)
                    - dot(&rates.coordinates, &coupling.coordinates)
            };
            let mut information = left(place, &rates);
            for (other, own, earlier) in &stretches {
                let share = left(*other, earlier) / own;
                information -= share * share * own;
                add_scaled(&mut rates.raters, -share, &earlier.raters);
                add_scaled(&mut rates.coordinates, -share, &earlier.coordinates);
            }
            stretches.extend((information > 0.0).then_some((place, information, rates)));
        }
        let to_limit = |(_, information, mut rates): (usize, f64, Move)| {
            let margin = normal_quantile(level.tail()) / information.sqrt();
            rates.raters.iter_mut().chain(&mut rates.coordinates).for_each(|rate| *rate *= margin);
            rates
        };
        let newton = respond(&vec![0.0; quadratic.effects()], &quadratic.expansion.score).1;
        Self { newton, stretches: stretches.into_iter().map(to_limit).collect() }
    }

    /// The Newton step, then the stretches.
    pub(super) fn moves(&self) -> impl Iterator<Item = &Move> {
        [&self.newton].into_iter().chain(&self.stretches)
    }
}

/// Adjusts the limits of a target, given how it `changes` with each of the [moves](Adjustments::moves).
pub(super) fn apply([lower, upper]: [f64; 2], mut changes: impl Iterator<Item = f64>) -> [f64; 2] {
    let half = 0.5 * (upper - lower);
    let shift = changes.next().unwrap_or(0.0).min(LONGEST_SHIFT * half).max(-LONGEST_SHIFT * half);
    // The stretch is independent of the rest, so squared margins add: the new half is `half sqrt(1 + share)`.
    let share: f64 = changes.map(|change| (change / half).powi(2)).sum();
    // The weight rises from 0 at `MINOR_SHARE` to 1 at twice that, so that limits never jump as the data change.
    let counted = if share.is_finite() { share * (share / MINOR_SHARE - 1.0).clamp(0.0, 1.0) } else { 0.0 };
    let growth = half * ((1.0 + counted).sqrt() - 1.0);
    [lower + shift - growth, upper + shift + growth]
}

impl Move {
    /// The change in a sum that follows the raters along `direction`, and has these `terms` in the coordinates.
    pub(super) fn of_sum(&self, direction: &[f64], terms: &[(usize, f64)]) -> f64 {
        let own = terms.iter().map(|&(coordinate, weight)| weight * self.coordinates[coordinate]);
        dot(direction, &self.raters) + own.sum::<f64>()
    }
}
