//! P-values for statistics of residuals that have no usable textbook distribution.

use crate::{Resampling, replicates};
use mfrm_diagnose::{DiagnoseOptions, Diagnosis, Dimensionality, ItemTrait, Residuals};
use mfrm_estimate::{Abilities, Fit};
use mfrm_simulate::{ConditionalSampler, Stream, Totals};
use mfrm_table::{Cancelled, Observer, Reason, Stat, Tables, note};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

const USUAL_REPLICATES: usize = 199;
/// Each replicate costs a fit, so larger data are simulated only when a number of replicates is given.
const MOST_RATINGS_BY_DEFAULT: usize = 20_000;

/// A statistic's place among those of simulated data.
///
/// Each replicate keeps the design and every person's total, redraws the scores and any halo from the fit, is
/// fitted again, and repeats the whole calculation, the choice of a split included.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SimulatedTest {
    /// The seed.
    pub seed: u64,
    /// The replicates that gave the statistic.
    pub replicates: usize,
    /// Their mean.
    pub expected: Stat,
    /// The share of them, with the observed value counted in, that are at least as large as it.
    pub p: Stat,
}

/// The tests of a diagnosis's item-trait total and of its first-component split, where it has them.
pub(crate) fn run(
    fit: &Fit,
    diagnosis: &Diagnosis,
    options: &DiagnoseOptions,
    resampling: &Resampling,
    observer: &Observer,
) -> Result<[Option<SimulatedTest>; 2], Cancelled> {
    let split = diagnosis.dimensionality.as_ref().filter(|found| found.split.is_none());
    let observed = [diagnosis.item_trait.map(|total| total.chi_square), split.map(|found| found.share)];
    let planned = match resampling.replicates {
        // Joint estimates are too far apart, so data drawn from them are not like the observed data.
        _ if fit.spec().abilities == Abilities::Fitted => Err(Reason::NotCalibrated),
        None if fit.ratings().len() > MOST_RATINGS_BY_DEFAULT => Err(Reason::NotRequested),
        given => Ok(given.unwrap_or(USUAL_REPLICATES)),
    };
    let wanted = observed.map(|own| own.and_then(Stat::value).is_some());
    let draws = match planned {
        Ok(replicates) if wanted.contains(&true) => {
            simulate(fit, options, wanted, replicates, resampling.seed, observer)?
        }
        _ => Vec::new(),
    };
    Ok([0, 1].map(|statistic| {
        let drawn: Vec<f64> = draws.iter().filter_map(|draw| draw[statistic]).collect();
        let observed = observed[statistic]?.result().and_then(|observed| match (planned? * 9).div_ceil(10) {
            needed if drawn.len() < needed => {
                Err(Reason::TooFewReplicates { found: drawn.len() as u32, needed: needed as u32 })
            }
            _ => Ok(observed),
        });
        let as_large = |observed: f64| drawn.iter().filter(|&&own| own >= observed).count();
        Some(SimulatedTest {
            seed: resampling.seed,
            replicates: drawn.len(),
            expected: observed.map(|_| drawn.iter().sum::<f64>() / drawn.len() as f64).into(),
            p: observed.map(|observed| (1 + as_large(observed)) as f64 / (1 + drawn.len()) as f64).into(),
        })
    }))
}

fn simulate(
    fit: &Fit,
    options: &DiagnoseOptions,
    wanted: [bool; 2],
    replicates: usize,
    seed: u64,
    observer: &Observer,
) -> Result<Vec<[Option<f64>; 2]>, Cancelled> {
    // Both statistics compare raters, so the readings' totals must be free to vary.
    let sampler = ConditionalSampler::keeping(fit, Totals::Persons);
    let replicate = |number: u64, observer: &Observer| {
        let refit =
            fit.refit_estimates_observed(&sampler.draw(&mut Stream::new(seed, number)), observer).ok()?;
        let residuals = Residuals::new_observed(&refit, observer).ok()?;
        let total = wanted[0].then(|| ItemTrait::total(&residuals).chi_square.value());
        let share = wanted[1].then(|| Dimensionality::new(&residuals, options, observer).ok()?.share.value());
        Some([total.flatten(), share.flatten()])
    };
    replicates::run("residual_tests", replicates, observer, replicate).filter_map(Result::transpose).collect()
}

impl SimulatedTest {
    /// Adds its columns to the one-row table of that name. `rejected` is the verdict when `p` is at most 5%.
    pub(crate) fn add_to(&self, tables: &mut Tables, name: &str, rejected: &str) {
        let Some(table) = tables.get(name).cloned() else { return };
        let verdict = |p: f64| if p <= 0.05 { rejected } else { "no_evidence" };
        let rows = [self];
        let table = table
            .extend(&rows)
            .column("verdict", |test| test.p.value().map(verdict))
            .column("expected", |test| test.expected)
            .column("p", |test| test.p)
            .column("replicates", |test| test.replicates)
            .column("seed", |test| test.seed);
        tables.insert(table.finish());
        if self.p.reason() == Some(Reason::NotRequested) {
            tables.note(note!(Remark, "not_simulated", "With over 20,000 ratings, p-values by simulation are worked out only when `replicates` is given.", limit = MOST_RATINGS_BY_DEFAULT));
        }
    }
}
