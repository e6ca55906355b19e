//! Two safeguards for sparse ratings. With many ratings for each person and rater, neither matters.
//!
//! The mixtures hold the SD of ability at its estimate. That SD stretches the whole scale, so when
//! persons have only a rating or two, its error is much of the error of an outer step. It is added back.
//!
//! The expansion peaks a Newton step away from the fit, because it leaves out the Laplace term. When
//! raters have few ratings that step is a bias, and many standard errors long. It is cut short.

use super::quadratic::Quadratic;
use super::spectrum::Spectrum;
use mfrm_kernel::distributions::normal_quantile;
use mfrm_linalg::{add_scaled, dot};
use mfrm_table::Level;

/// Error from the SD of ability is left out below this share of an interval's variance, which costs a
/// 95% interval 0.6 points of coverage at most. From twice this share it counts in full.
const MINOR_SHARE: f64 = 0.05;
/// The most that an interval follows the Newton step, as a share of half its width.
const LONGEST_SHIFT: f64 = 0.02;

pub(super) struct Adjustments {
    /// To the peak of the expansion.
    newton: Move,
    /// As the SD of ability goes to a limit of its own, if it is estimated.
    stretch: Option<Move>,
}

/// A change in all the parameters.
pub(super) struct Move {
    pub(super) raters: Vec<f64>,
    /// Besides what follows from the change in the raters.
    coordinates: Vec<f64>,
}

impl Adjustments {
    /// At the raters' `fitted` variance.
    pub(super) fn new(quadratic: &Quadratic, spectrum: &Spectrum, fitted: f64, level: Level) -> Self {
        // The response to a gradient, and its inner product with that gradient.
        let respond = |mut by_raters: Vec<f64>, by_coordinates: &[f64]| {
            add_scaled(&mut by_raters, -1.0, &quadratic.regression.apply(by_coordinates));
            let raters = spectrum.covariance_times(&by_raters, fitted);
            let coordinates = quadratic.own_covariance.apply(by_coordinates);
            (dot(&raters, &by_raters) + dot(&coordinates, by_coordinates), Move { raters, coordinates })
        };
        let stretch = quadratic.ability.as_ref().and_then(|coupling| {
            let (explained, mut rates) = respond(coupling.raters.clone(), &coupling.coordinates);
            let margin = normal_quantile(level.tail()) / (coupling.own - explained).sqrt();
            rates.raters.iter_mut().chain(&mut rates.coordinates).for_each(|rate| *rate *= margin);
            margin.is_finite().then_some(rates)
        });
        Self { newton: respond(vec![0.0; quadratic.raters()], &quadratic.expansion.score).1, stretch }
    }

    /// Adjusts the limits of a target, given how it `changes` with any move.
    pub(super) fn apply(&self, [lower, upper]: [f64; 2], changes: impl Fn(&Move) -> f64) -> [f64; 2] {
        let half = 0.5 * (upper - lower);
        let shift = changes(&self.newton).min(LONGEST_SHIFT * half).max(-LONGEST_SHIFT * half);
        // The stretch is independent of the rest, so squared margins add: the new half is `half sqrt(1 + share)`.
        let share = self.stretch.as_ref().map_or(0.0, |stretch| (changes(stretch) / half).powi(2));
        // The weight rises from 0 at `MINOR_SHARE` to 1 at twice that, so that limits never jump as the data change.
        let counted =
            if share.is_finite() { share * (share / MINOR_SHARE - 1.0).clamp(0.0, 1.0) } else { 0.0 };
        let growth = half * ((1.0 + counted).sqrt() - 1.0);
        [lower + shift - growth, upper + shift + growth]
    }
}

impl Move {
    /// The change in a sum that follows the raters along `direction`, and has these `terms` in the coordinates.
    pub(super) fn of_sum(&self, direction: &[f64], terms: &[(usize, f64)]) -> f64 {
        let own = terms.iter().map(|&(coordinate, weight)| weight * self.coordinates[coordinate]);
        dot(direction, &self.raters) + own.sum::<f64>()
    }
}
