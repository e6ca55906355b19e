//! The error in how some raters differ from the panel.

use mfrm_linalg::dot;
use mfrm_model::{Calibration, RaterErrors};

/// The errors of some raters' severities, against one panel, in logits squared.
pub(super) struct Doubt<'a> {
    /// Any rater after those that it covers is new.
    errors: Option<&'a RaterErrors>,
    /// The variance of a new rater's severity.
    newcomer: f64,
    inflation: f64,
    /// The covariance of each rater with the panel's mean, and the variance of that mean.
    with_panel: Vec<f64>,
    of_panel: f64,
}

impl<'a> Doubt<'a> {
    /// The panel has these `shares` of the raters. With none, the standard is taken as exact.
    pub(super) fn new(
        calibration: &Calibration,
        errors: Option<&'a RaterErrors>,
        shares: Option<&[f64]>,
    ) -> Self {
        let exact = || vec![0.0; errors.map_or(0, RaterErrors::raters)];
        let with_panel = errors.zip(shares).map_or_else(exact, |(errors, shares)| errors.with_raters(shares));
        let (newcomer, inflation) =
            (calibration.predictor.parameters.newcomer_sd.powi(2), calibration.inflation);
        Self {
            errors,
            newcomer,
            inflation,
            of_panel: shares.map_or(0.0, |shares| dot(&with_panel, shares)),
            with_panel,
        }
    }

    /// The variance of a weighted sum of the raters' departures from the panel. The raters are distinct and rising.
    pub(super) fn variance(&self, weights: &[(usize, f64)]) -> f64 {
        let (known, new) =
            weights.split_at(weights.partition_point(|&(rater, _)| rater < self.with_panel.len()));
        let own = self.errors.map_or(0.0, |errors| errors.variance(known));
        let total: f64 = weights.iter().map(|(_, weight)| weight).sum();
        let shared: f64 = known.iter().map(|&(rater, weight)| weight * self.with_panel[rater]).sum();
        self.inflation * (own - 2.0 * total * shared + total * total * self.of_panel).max(0.0)
            + self.newcomer * new.iter().map(|(_, weight)| weight * weight).sum::<f64>()
    }
}
