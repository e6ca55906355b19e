//! The distribution of the p-values when no item has DIF, given each person's total.

use super::plan::{Plan, UnitTests};
use crate::replicates;
use mfrm_estimate::Fit;
use mfrm_simulate::{ConditionalSampler, Stream, Totals};
use mfrm_table::{Cancelled, Observer, Reason, Stat};
use rayon::prelude::*;

/// Of the replicates so far: how many were usable and, for each test, in how many its own p-value, and
/// the family's smallest, was at most the observed one.
pub(super) struct Tally {
    pub(super) usable: usize,
    replicates: usize,
    counts: Vec<[usize; 2]>,
}

/// `observed` has the p-value of each test. Those without one are no part of the family.
pub(super) fn run(
    fit: &Fit,
    plan: &Plan,
    observed: &[Stat],
    (replicates, seed): (usize, u64),
    observer: &Observer,
) -> Result<Tally, Cancelled> {
    // Items may be raters, or differ only between readings. To hold each reading's total would hold what is tested.
    let sampler = ConditionalSampler::keeping(fit, Totals::Persons);
    let replicate = |number: u64, observer: &Observer| {
        let refit =
            fit.refit_estimates_observed(&sampler.draw(&mut Stream::new(seed, number)), observer).ok();
        let refit =
            refit.filter(|refit| refit.is_ready() && refit.layout().has_same_parameters(fit.layout()))?;
        p_values(plan.tests(&plan.residuals(&refit, observer).ok()?, observer).ok()?, observed)
    };
    let empty = || Tally { usable: 0, replicates, counts: vec![[0; 2]; observed.len()] };
    replicates::run("dif_bootstrap", replicates, observer, replicate)
        .filter_map(Result::transpose)
        .try_fold(empty, |tally, p_values| Ok(tally.add(&p_values?, observed)))
        .try_reduce(empty, |own, other| Ok(own.merge(other)))
}

/// A replicate's p-values, if it can test the whole family.
fn p_values(tests: Vec<UnitTests>, observed: &[Stat]) -> Option<Vec<f64>> {
    let tests = tests.into_iter().flat_map(|unit| unit.1).zip(observed);
    tests
        .map(|(test, observed)| observed.value().map_or(Some(1.0), |_| test.ok().map(|test| test.p)))
        .collect()
}

impl Tally {
    fn add(mut self, p_values: &[f64], observed: &[Stat]) -> Self {
        let smallest = p_values.iter().copied().fold(1.0, f64::min);
        for ((counts, &p), observed) in self.counts.iter_mut().zip(p_values).zip(observed) {
            counts[0] += usize::from(Some(p) <= observed.value());
            counts[1] += usize::from(Some(smallest) <= observed.value());
        }
        self.usable += 1;
        self
    }

    fn merge(mut self, other: Self) -> Self {
        self.usable += other.usable;
        self.counts
            .iter_mut()
            .zip(other.counts)
            .for_each(|(own, other)| *own = [own[0] + other[0], own[1] + other[1]]);
        self
    }

    /// A test's own and familywise probabilities, unless so many replicates failed that the rest may be a biased lot.
    pub(super) fn probabilities(&self, test: usize, observed: Stat) -> [Stat; 2] {
        let needed = if self.replicates < 30 {
            self.replicates / 2 + 1
        } else {
            (9 * self.replicates).div_ceil(10).max(30)
        };
        let too_few = Reason::TooFewReplicates { found: self.usable as u32, needed: needed as u32 };
        self.counts[test].map(|count| match self.usable < needed {
            true => observed.result().and(Err(too_few)).into(),
            false => observed.map(|_| (1 + count) as f64 / (1 + self.usable) as f64),
        })
    }
}
