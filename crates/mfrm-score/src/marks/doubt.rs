//! The error in how some raters differ from the panel.

use super::sheet::Sheet;
use mfrm_design::FacetId;
use mfrm_estimate::{Combination, Covariance, Fit, Method, Status, Target};
use mfrm_linalg::{Inverse, dot};

/// The covariance of the raters' severities, in logits squared.
pub(super) struct Severities<'a> {
    errors: Errors<'a>,
    /// The number of raters that it covers. Any after them are new.
    known: usize,
    /// The variance of a new rater's severity.
    newcomer: f64,
    /// What the model's own covariance is multiplied by, where readings disagree more than it expects.
    inflation: f64,
}

enum Errors<'a> {
    Random(&'a Inverse),
    /// With each rater as a sum of parameters.
    Fitted(&'a Covariance, Vec<Combination>),
    Independent(Vec<f64>),
}

/// [`Severities`] against one panel.
pub(super) struct Doubt<'a> {
    severities: &'a Severities<'a>,
    /// The covariance of each rater with the panel's mean, and the variance of that mean.
    with_panel: Vec<f64>,
    of_panel: f64,
}

impl<'a> Severities<'a> {
    /// Of random raters, whose `covariance` is absent if their SD is zero.
    pub(super) fn random(fit: &Fit, covariance: Option<&'a Inverse>) -> Self {
        let errors = covariance.map_or(Errors::Independent(Vec::new()), Errors::Random);
        let newcomer = fit.rater_sd().value().unwrap_or(0.0).powi(2);
        Self { errors, known: covariance.map_or(0, Inverse::size), newcomer, inflation: 1.0 }
    }

    /// Of fixed raters. Where the fit has no covariance, each has the error of their own ratings on the `sheet`.
    pub(super) fn fixed(fit: &'a Fit, sheet: &Sheet) -> Self {
        let (layout, known) = (fit.layout(), sheet.dealt.severities.len());
        let sum = |rater| layout.combination(Target::Level(FacetId::RATER, rater)).unwrap_or_default();
        let errors = match fit.covariance() {
            Ok(covariance) => Errors::Fitted(covariance, (0..known).map(sum).collect()),
            Err(_) => Errors::Independent(own_errors(fit, sheet)),
        };
        Self { errors, known, newcomer: fit.panel_sd().powi(2), inflation: 1.0 }
    }

    /// A pairwise covariance comes from the scatter between persons, so it holds the dispersion already.
    pub(super) fn dispersed(self, fit: &Fit, dispersion: f64) -> Self {
        let is_robust = fit.method() == Method::Pairwise && matches!(self.errors, Errors::Fitted(..));
        Self { inflation: if is_robust { 1.0 } else { dispersion }, ..self }
    }

    /// How many parameters the differences between a fit's own raters amount to.
    pub(super) fn parameters(&self, fit: &Fit) -> f64 {
        let estimated =
            (0..self.known).filter(|&rater| fit.layout().status(FacetId::RATER, rater) == Status::Estimated);
        let worth = |rater| match self.errors {
            Errors::Random(covariance) => 1.0 - covariance.get(rater, rater) / self.newcomer,
            _ => 1.0,
        };
        (estimated.map(worth).sum::<f64>() - 1.0).max(0.0)
    }

    /// Against a panel with these shares of the raters. With none, the standard is taken as exact.
    pub(super) fn against(&'a self, shares: Option<&[f64]>) -> Doubt<'a> {
        let Some(shares) = shares.filter(|_| self.known > 0) else {
            return Doubt { severities: self, with_panel: vec![0.0; self.known], of_panel: 0.0 };
        };
        let with_panel = match &self.errors {
            Errors::Random(covariance) => covariance.apply(shares),
            Errors::Fitted(covariance, sums) => {
                covariance.with_each(&combine(sums, shares.iter().copied().enumerate()), sums)
            }
            Errors::Independent(variances) => {
                variances.iter().zip(shares).map(|(own, share)| own * share).collect()
            }
        };
        Doubt { severities: self, of_panel: dot(&with_panel, shares), with_panel }
    }
}

impl Doubt<'_> {
    /// The variance of a weighted sum of the raters' departures from the panel. The raters are distinct and rising.
    pub(super) fn variance(&self, weights: &[(usize, f64)]) -> f64 {
        let Severities { errors, known, newcomer, inflation } = self.severities;
        let (known, new) = weights.split_at(weights.partition_point(|(rater, _)| rater < known));
        let own = match errors {
            Errors::Random(covariance) => covariance.between(known, known),
            Errors::Fitted(covariance, sums) => covariance.variance(&combine(sums, known.iter().copied())),
            Errors::Independent(variances) => {
                known.iter().map(|&(rater, weight)| weight * weight * variances[rater]).sum()
            }
        };
        let total: f64 = weights.iter().map(|(_, weight)| weight).sum();
        let shared: f64 = known.iter().map(|&(rater, weight)| weight * self.with_panel[rater]).sum();
        inflation * (own - 2.0 * total * shared + total * total * self.of_panel).max(0.0)
            + newcomer * new.iter().map(|(_, weight)| weight * weight).sum::<f64>()
    }
}

fn combine(sums: &[Combination], weights: impl Iterator<Item = (usize, f64)>) -> Combination {
    weights
        .flat_map(|(rater, weight)| {
            sums[rater].iter().map(move |&(parameter, own)| (parameter, weight * own))
        })
        .collect()
}

/// One over the information in each estimated rater's ratings.
fn own_errors(fit: &Fit, sheet: &Sheet) -> Vec<f64> {
    let variances = sheet.map_cases(|own, case| {
        own.probe.move_to(case.ability);
        let terms = own.raters.iter().zip(&own.mix.terms).filter(|_| case.ability.is_finite());
        let variance = |(&rater, (term, _)): (&u32, &(super::expected::Term, f64))| {
            (rater as usize, f64::from(case.persons) * term.at(&mut own.probe).variance)
        };
        terms.map(variance).collect::<Vec<_>>()
    });
    let mut information = vec![0.0; sheet.dealt.severities.len()];
    variances.into_iter().flatten().for_each(|(rater, variance)| information[rater] += variance);
    let error = |(rater, information): (usize, f64)| {
        let is_estimated = fit.layout().status(FacetId::RATER, rater) == Status::Estimated;
        if is_estimated && information > 0.0 { information.recip() } else { 0.0 }
    };
    information.into_iter().enumerate().map(error).collect()
}
