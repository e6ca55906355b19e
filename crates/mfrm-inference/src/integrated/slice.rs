//! The distribution of the effects at one variance of the pools, over a grid of the raters' variance.

use super::grid::VarianceGrid;
use super::quadratic::Quadratic;
use super::reduced::Reduced;
use super::restricted::Restricted;
use super::spectrum::{Conditional, Spectrum};
use super::summary::Sums;
use mfrm_linalg::Matrix;
use mfrm_table::Level;

pub(super) struct Slice {
    pub(super) reduced: Reduced,
    pub(super) spectrum: Spectrum,
    pub(super) grid: VarianceGrid,
    /// The variance that maximises the restricted likelihood, or the known one.
    pub(super) restricted: f64,
}

/// What a fit says of the variance of the leading effects.
#[derive(Clone, Copy)]
pub(super) struct Fitted {
    pub(super) variance: f64,
    pub(super) is_known: bool,
    /// The most that it can be.
    pub(super) largest: f64,
    /// See [`Restricted::calibration`].
    pub(super) calibration: f64,
}

/// The quantities whose limits are wanted.
#[derive(Clone, Copy)]
pub(super) enum Wanted<'a> {
    /// Each rater, less this weighted sum of them all.
    Raters(&'a [f64]),
    /// Sums of all the effects, as columns.
    Sums(&'a Matrix),
}

impl Slice {
    pub(super) fn new(reduced: Reduced, spectrum: Spectrum, fitted: Fitted, level: Level) -> Option<Self> {
        let restricted = Restricted::new(&spectrum)
            .map(|restricted| restricted.calibrated(fitted.variance, fitted.calibration));
        let (restricted, mut grid) = if fitted.is_known {
            let log_weight = restricted.map_or(0.0, |restricted| restricted.log_likelihood(fitted.variance));
            (
                fitted.variance,
                VarianceGrid { variances: vec![fitted.variance], log_weights: vec![log_weight] },
            )
        } else {
            let restricted = restricted?;
            let maximum = restricted.maximum(fitted.variance)?;
            (maximum, restricted.grid(maximum, fitted.largest, level)?)
        };
        grid.prune(f64::MIN);
        grid.log_weights.iter_mut().for_each(|log_weight| *log_weight += reduced.log_likelihood);
        Some(Self { reduced, spectrum, grid, restricted })
    }

    /// The distribution of what is wanted, at each of the raters' `variances`.
    pub(super) fn conditional(
        &self,
        quadratic: &Quadratic,
        wanted: Wanted,
        variances: &[f64],
    ) -> Conditional {
        let sums = match wanted {
            Wanted::Raters(centre) => return self.spectrum.conditional(Sums::Each(centre), variances),
            Wanted::Sums(sums) => sums,
        };
        let parts: Vec<_> =
            (0..sums.columns()).map(|column| self.reduced.split(quadratic, sums.column(column))).collect();
        let directions =
            Matrix::from_fn(quadratic.leading, parts.len(), |effect, column| parts[column].direction[effect]);
        let mut conditional = self.spectrum.conditional(Sums::These(&directions), variances);
        for (column, parts) in parts.iter().enumerate() {
            conditional.means.column_mut(column).iter_mut().for_each(|mean| *mean += parts.mean);
            conditional
                .variances
                .column_mut(column)
                .iter_mut()
                .for_each(|variance| *variance += parts.variance);
        }
        conditional
    }

    /// The covariance of all the effects at one `variance` of the raters, times a vector.
    pub(super) fn covariance_times(&self, quadratic: &Quadratic, vector: &[f64], variance: f64) -> Vec<f64> {
        let own = self.spectrum.covariance_times(&self.reduced.split(quadratic, vector).direction, variance);
        self.reduced.completed(quadratic, vector, &own)
    }
}
