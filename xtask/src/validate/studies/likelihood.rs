//! The Laplace log-likelihood near the estimates, against importance sampling from the joint posterior.
//!
//! Each draw keeps its whitened position as the calibration changes, so the weights stay close to one.

use super::scores::ALLOWANCE;
use super::{Dataset, Study};
use crate::validate::record::{Record, share_of};
use crate::validate::sampling::{Calibration, Draws, Joint, Length, Mixing, Series, Whitening, pareto_shape};
use anyhow::{Context, anyhow, ensure};
use mfrm::fit::Target;
use mfrm::{Fit, Reason};
use mfrm_integrate::{Laplace, Quadrature, Rule};
use mfrm_linalg::{add_scaled, dot, largest};
use serde::Deserialize;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LocalLikelihood {
    chains: Length,
    /// The most that a change in the log-likelihood may be out.
    tolerance: f64,
}

/// The tested change in the log-likelihood at one point, against the sampled one.
#[derive(Clone, Copy)]
struct Comparison {
    difference: f64,
    /// The larger distance to either end of the Monte Carlo interval.
    with_allowance: f64,
    mc_se: f64,
    importance_size: f64,
    pareto_shape: f64,
}

impl Study for LocalLikelihood {
    fn run(&self, dataset: &Dataset, record: &mut Record) -> anyhow::Result<()> {
        let fit = dataset.fit(record)?;
        let draws = Draws::new(
            &Joint::new(fit.ratings(), Calibration::new(&fit, fit.values())?),
            self.chains,
            dataset.seed,
        )?;
        let (centre, mut mixing, mut comparisons) =
            (laplace(&fit, fit.values())?, Mixing::default(), Vec::new());
        for direction in directions(&fit)? {
            for sign in [1.0, -1.0] {
                let mut values = fit.values().to_vec();
                add_scaled(&mut values, sign, &direction);
                let weights = weights(&Joint::new(fit.ratings(), Calibration::new(&fit, &values)?), &draws)?;
                mixing.add(&weights);
                comparisons.push(Comparison::new(laplace(&fit, &values)? - centre, &weights));
            }
        }
        // The first direction is also that of the last criterion less the first, which counts apart.
        comparisons.extend_from_within(..2);
        mixing.record(record);
        draws.record_health(record);
        let all = |of: fn(&Comparison) -> f64| comparisons.iter().map(of).collect::<Vec<_>>();
        record.number("importance size", all(|own| own.importance_size).into_iter().min_by(f64::total_cmp));
        let shapes = all(|own| own.pareto_shape);
        record.number(
            "pareto k",
            shapes.iter().copied().reduce(f64::max).filter(|_| largest(&shapes).is_finite()),
        );
        record.number("mc se", largest(&all(|own| own.mc_se)));
        record.number("difference", largest(&all(|own| own.difference)));
        record.number("with allowance", largest(&all(|own| own.with_allowance)));
        record.number("comparisons", comparisons.len() as f64);
        record.share(
            "agreed",
            share_of(comparisons.iter().map(|own| Some(own.with_allowance <= self.tolerance))),
        );
        Ok(())
    }
}

impl Comparison {
    fn new(tested: f64, weights: &Series) -> Self {
        let (mean, mc_se) = weights.mean();
        let ends = [-ALLOWANCE, ALLOWANCE].map(|errors| tested - (mean + errors * mc_se).ln());
        Self {
            difference: tested - mean.ln(),
            with_allowance: largest(&ends),
            mc_se: mc_se / mean,
            importance_size: (mean * weights.0.len() as f64).powi(2) / dot(&weights.0, &weights.0),
            pareto_shape: pareto_shape(&weights.0),
        }
    }
}

/// The library's log-likelihood at any calibration, on a grid twice as fine as the fit's.
fn laplace(fit: &Fit, values: &[f64]) -> anyhow::Result<f64> {
    let quadrature =
        Quadrature::new(fit.rule().map(Rule::finer).context("the fit has no quadrature")?, fit.likelihood());
    let mode = Laplace { likelihood: fit.likelihood(), quadrature: &quadrature, known: &[], stage: None }
        .mode(values.to_vec(), None);
    Ok(mode.context("the Laplace likelihood is not finite")?.log_likelihood)
}

/// Weights whose mean is the likelihood under `joint` over that under which the draws were made.
fn weights(joint: &Joint, draws: &Draws) -> anyhow::Result<Series> {
    let whitening = Whitening::at_mode(joint)?;
    let growth = whitening.log_volume() - draws.whitening.log_volume();
    let weight = |(position, before): (&Vec<f64>, &f64)| {
        (joint.with_gradient(&whitening.effects(position)).0 + growth - before).exp()
    };
    Ok(Series(draws.positions.iter().zip(&draws.log_densities).map(weight).collect()))
}

/// Moves of one standard error in the fit's values: the columns of the Cholesky factor of the
/// estimates' covariance, and then the profile directions of the two SDs.
fn directions(fit: &Fit) -> anyhow::Result<Vec<Vec<f64>>> {
    ensure!(fit.layout().partial_credit().is_none(), "this study takes a rating scale");
    let unavailable = |reason: Reason| anyhow!("a direction is unavailable: {reason}");
    let sum = |target| fit.layout().combination(target).map_err(unavailable);
    let (criteria, mut coordinates) = (fit.measures(), Vec::new());
    for criterion in criteria.iter().skip(1).rev() {
        let first = sum(criteria[0].target)?.into_iter().map(|(parameter, weight)| (parameter, -weight));
        coordinates.push(sum(criterion.target)?.into_iter().chain(first).collect());
    }
    for target in fit.steps().iter().map(|step| step.target).chain([Target::RaterSd, Target::PersonSd]) {
        coordinates.push(sum(target)?);
    }
    let (covariance, size) = (fit.covariance().map_err(unavailable)?, coordinates.len());
    let matrix = covariance.matrix(&coordinates);
    let factor = matrix.cholesky().map_err(|_| anyhow!("this study needs both SDs to be estimated"))?;
    // The covariance of each value with a sum of the coordinates that has unit variance.
    let direction = |weights: Vec<f64>| {
        let with = |parameter| {
            coordinates.iter().map(|own| covariance.between(&[(parameter, 1.0)], own)).collect::<Vec<_>>()
        };
        (0..fit.values().len()).map(|parameter| dot(&with(parameter), &weights)).collect()
    };
    let unit = |coordinate: usize, length: f64| {
        (0..size).map(|other| if other == coordinate { length } else { 0.0 }).collect::<Vec<_>>()
    };
    let columns = (0..size).map(|column| {
        let mut weights = unit(column, 1.0);
        factor.solve_upper(&mut weights);
        weights
    });
    let spreads = (size - 2..size).map(|spread| unit(spread, matrix.get(spread, spread).sqrt().recip()));
    Ok(columns.chain(spreads).map(direction).collect())
}
