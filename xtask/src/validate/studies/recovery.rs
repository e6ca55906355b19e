//! Errors of estimation, and their size against the standard errors.

use super::truth::{Aligned, centred};
use super::{Dataset, ready_fit};
use crate::validate::record::{Record, mean};
use mfrm::{Fit, Method, Stat};

/// One estimate beside its true value.
struct Estimate {
    value: Stat,
    se: Stat,
    truth: f64,
}

pub fn record(fit: &Fit, truth: &Aligned, record: &mut Record) {
    let raters = fit.raters().into_iter().zip(&truth.raters);
    let raters = raters.map(|(row, &truth)| Estimate { value: row.estimate, se: row.prediction_se, truth });
    let criteria = fit.measures().into_iter().filter(|row| &*row.facet == "criterion").zip(&truth.criteria);
    let criteria = criteria.map(|(row, &truth)| Estimate { value: row.estimate, se: row.se, truth });
    let steps = fit.steps().into_iter().map(|row| Estimate {
        value: row.threshold,
        se: row.threshold_se,
        truth: truth.threshold(fit, row.scale.as_deref(), row.category),
    });
    let families: [(&str, Vec<Estimate>); 3] =
        [("rater", raters.collect()), ("criterion", criteria.collect()), ("step", steps.collect())];
    for (name, estimates) in families {
        let pairs = centred_pairs(estimates.iter().map(|estimate| (estimate.value, estimate.truth)));
        record.number(&format!("{name} mse"), pairs.as_deref().and_then(squared_error));
        record.number(&format!("{name} slope"), pairs.as_deref().map(slope));
        let standardised = |estimate: &Estimate| {
            estimate.value.zip(estimate.se, |value, se| (value - estimate.truth) / se).value()
        };
        record.number(
            &format!("{name} z squared"),
            mean(estimates.iter().filter_map(standardised).map(|z| z * z)),
        );
    }
    if fit.spec().has_population() && fit.model().person_sd.is_none() {
        record.number("person sd bias", fit.person_sd().value().map(|sd| sd - truth.person_sd));
    }
    if fit.spec().random_raters {
        record.number("rater sd bias", fit.rater_sd().value().map(|sd| sd - truth.rater_sd));
        record.number(
            "true panel mean squared",
            mean(truth.raters.iter().copied()).map(|centre| centre * centre),
        );
    }
}

/// Fits the same options by another method, and records how much less accurate the first fit's raters are.
///
/// It uses the automatic grid, so that a fixed rule's check loses no pair beyond those of the first fit.
pub fn compare(dataset: &Dataset, fit: &Fit, method: Method, record: &mut Record) -> anyhow::Result<()> {
    let mut model = dataset.model.clone();
    (model.method, model.gauss_hermite, model.plain) = (method, None, fit.spec().plain);
    let other = rater_error(dataset, &ready_fit(&model, &dataset.ratings)?);
    record.number(&format!("{method} rater mse"), other);
    record
        .number("rater mse difference", rater_error(dataset, fit).zip(other).map(|(own, other)| own - other));
    Ok(())
}

/// Records by how much the raters' squared error exceeds `allowance` times that of the plain model.
pub fn compare_plain(
    dataset: &Dataset,
    fit: &Fit,
    allowance: f64,
    record: &mut Record,
) -> anyhow::Result<()> {
    let plain = rater_error(dataset, &ready_fit(&dataset.model.clone().plain(), &dataset.ratings)?);
    record.number("plain relative mse", plain);
    record.number(
        "mse over allowance",
        rater_error(dataset, fit).zip(plain).map(|(own, plain)| own - allowance * plain),
    );
    Ok(())
}

fn rater_error(dataset: &Dataset, fit: &Fit) -> Option<f64> {
    let raters = fit.raters().into_iter().zip(&dataset.truth.severities);
    squared_error(&centred_pairs(raters.map(|(row, &truth)| (row.estimate, truth)))?)
}

/// Estimates and true values, each less their own mean. There are none if an estimate is missing.
fn centred_pairs(pairs: impl Iterator<Item = (Stat, f64)>) -> Option<Vec<(f64, f64)>> {
    let (estimates, truths): (Vec<f64>, Vec<f64>) =
        pairs.map(|(estimate, truth)| Some((estimate.value()?, truth))).collect::<Option<_>>()?;
    Some(centred(&estimates).into_iter().zip(centred(&truths)).collect())
}

fn squared_error(pairs: &[(f64, f64)]) -> Option<f64> {
    mean(pairs.iter().map(|(estimate, truth)| (estimate - truth).powi(2)))
}

/// The slope of estimates on true values: above 1 if the scale is stretched, and below if it is shrunk.
fn slope(pairs: &[(f64, f64)]) -> f64 {
    let (products, squares) = pairs
        .iter()
        .fold((0.0, 0.0), |sums, (estimate, truth)| (sums.0 + estimate * truth, sums.1 + truth * truth));
    products / squares
}
