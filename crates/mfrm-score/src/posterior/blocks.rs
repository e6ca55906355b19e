//! One person's ratings and prior, summed by the uncertain effect that each depends on.
//!
//! The mean `m` of a person's pools enters through the prior, `exp(-(t - m)²/2σ²)`. That is the likelihood
//! of one more rater, of severity `m`, with a total of zero and the log-normaliser `x²/2σ²`.

use super::buffer::reset;
use super::grid::Normal;
use super::halo::Halo;
use super::reading::{Cumulants, Reading, magnitude};
use crate::gauge::{Effect, Gauge, Population, Prior, RandomEffects};
use crate::locate::Item;
use mfrm_design::limits::CATEGORIES;
use mfrm_kernel::Steps;
use mfrm_kernel::lanes::Vector;
use mfrm_kernel::root::falling_root;
use mfrm_model::Group;
use std::ops::Range;

/// Stands in for an SD of ability of zero, under which ratings still have probabilities.
const LEAST_SD: f64 = 1e-6;
/// With a narrower prior, rounding would swamp what is known of pools, so they are taken as known.
const LEAST_SD_WITH_POOLS: f64 = 1e-3;

/// A person's ratings. Each uncertain rater has a block, then the mean of any pools has one, and a last
/// block holds all that is known.
pub(super) struct Blocks<'a, V> {
    gauge: &'a Gauge,
    pub(super) population: &'a Population,
    /// The person's prior mean, from which ability and the items' offsets are counted.
    pub(super) origin: f64,
    pub(super) items: Vec<Item<'a>>,
    /// The largest variance that a rating of each item can have.
    pub(super) rating_variances: Vec<f64>,
    /// In the order of their raters.
    pub(super) readings: Vec<Part>,
    /// The uncertain ones among those raters.
    raters: Vec<usize>,
    has_pools: bool,
    pub(super) total: f64,
    /// The total that the group's first person has in each block.
    pub(super) given: Vec<f64>,
    /// Those of each block's total, as last evaluated.
    pub(super) cumulants: Vec<Cumulants<V>>,
    /// Room for the probabilities of one rating.
    pub(super) probabilities: Vec<V>,
    /// Those of the readings, if the model has halo. There may be spare ones.
    halos: Vec<Halo>,
    precision: f64,
    scratch: [f64; CATEGORIES],
}

/// Where one reading stands among a person's items and blocks.
#[derive(Clone)]
pub(super) struct Part {
    rater: usize,
    pub(super) items: Range<usize>,
    pub(super) block: usize,
    pub(super) total: f64,
}

impl<'a, V: Vector<Scalar = f64>> Blocks<'a, V> {
    pub(super) fn new(zero: V, gauge: &'a Gauge, population: &'a Population) -> Self {
        let categories = gauge.scales.iter().map(Steps::categories).max().unwrap_or(0);
        Self {
            gauge,
            population,
            origin: 0.0,
            items: Vec::new(),
            rating_variances: Vec::new(),
            readings: Vec::new(),
            raters: Vec::new(),
            has_pools: false,
            total: 0.0,
            given: Vec::new(),
            cumulants: Vec::new(),
            probabilities: vec![zero; categories],
            halos: Vec::new(),
            precision: 0.0,
            scratch: [0.0; CATEGORIES],
        }
    }

    pub(super) fn load(&mut self, group: Group, prior: Prior) {
        (self.total, self.origin, self.precision) =
            (group.total, prior.mean, prior.sd.max(LEAST_SD).powi(-2));
        self.gauge.load_items(group, &mut self.items);
        self.items.iter_mut().for_each(|item| item.offset -= prior.mean);
        self.split(group);
        let effects = self.population.effects.as_deref();
        let is_uncertain = |effect| effects.is_some_and(|all| all.covariance(effect, effect) > 0.0);
        self.raters.clear();
        let raters = self.readings.iter().map(|part| part.rater);
        self.raters.extend(raters.clone().filter(|&rater| is_uncertain(Effect::Severity(rater))));
        self.has_pools = prior.sd >= LEAST_SD_WITH_POOLS && raters.map(Effect::Pool).any(is_uncertain);
        let known = self.uncertain();
        reset(&mut self.given, known + 1, 0.0);
        for part in &mut self.readings {
            part.block = self.raters.binary_search(&part.rater).unwrap_or(known);
            self.given[part.block] += part.total;
        }
        if self.population.halo > 0.0 {
            self.halos.resize_with(self.halos.len().max(self.readings.len()), Halo::default);
            for (halo, part) in self.halos.iter_mut().zip(&self.readings) {
                let variances =
                    part.items.clone().map(|item| (self.items[item].count, self.rating_variances[item]));
                halo.load(self.population.halo, part.total, variances);
            }
        }
    }

    /// Finds the readings.
    fn split(&mut self, group: Group) {
        self.readings.clear();
        self.rating_variances.clear();
        let mut categories = group.categories.iter().map(|&category| f64::from(category));
        for (item, (cell, count)) in group.counted_cells().enumerate() {
            let (cell, total) = (self.gauge.cells[cell], categories.by_ref().take(count).sum::<f64>());
            let rater = cell.rater as usize;
            self.rating_variances.push(self.population.rating_variances[cell.scale as usize]);
            match self.readings.last_mut().filter(|part| part.rater == rater) {
                Some(part) => (part.items.end, part.total) = (item + 1, part.total + total),
                None => self.readings.push(Part { rater, items: item..item + 1, block: 0, total }),
            }
        }
    }

    /// The number of blocks whose effect is uncertain.
    #[inline(always)]
    pub(super) fn uncertain(&self) -> usize {
        self.raters.len() + usize::from(self.has_pools)
    }

    /// The covariance of two blocks' effects.
    pub(super) fn covariance(&self, all: &RandomEffects, first: usize, second: usize) -> f64 {
        self.mean_over(first, |one| self.mean_over(second, |other| all.covariance(one, other)))
    }

    /// The mean of a block's effect, less its mode.
    pub(super) fn skew(&self, all: &RandomEffects, block: usize) -> f64 {
        self.mean_over(block, |effect| all.skew(effect))
    }

    #[inline]
    fn mean_over(&self, block: usize, value: impl Fn(Effect) -> f64) -> f64 {
        let pools = || self.readings.iter().map(|part| value(Effect::Pool(part.rater))).sum::<f64>();
        match self.raters.get(block) {
            Some(&rater) => value(Effect::Severity(rater)),
            None => pools() / self.readings.len() as f64,
        }
    }

    /// Roughly, the posterior with every effect at its mode.
    pub(super) fn peak(&mut self) -> Option<Normal> {
        let mut information = 0.0;
        let mean = falling_root(0.0, 0.02, |ability| {
            let mut slope = -self.precision * ability;
            information = self.precision;
            for part in &self.readings {
                let (mut residual, mut variance) = (part.total, 0.0);
                for item in &self.items[part.items.clone()] {
                    let moments = item.steps.moments(ability - item.offset, &mut self.scratch);
                    residual -= item.count * moments.mean;
                    variance += item.count * moments.variance;
                }
                let share = (1.0 + self.population.halo * variance).recip();
                (slope, information) = (slope + share * residual, information + share * variance);
            }
            (slope, information)
        })?;
        Some(Normal { mean, sd: information.sqrt().recip() })
    }

    /// The log of the prior times the likelihood, with each effect above its mode by `shifts`. It leaves
    /// out the part that is linear in the shifts. An empty `shifts` is all zeros.
    #[inline(always)]
    pub(super) fn evaluate(&mut self, nodes: V, shifts: &[V]) -> V {
        let (zero, blocks) = (nodes.splat(0.0), self.uncertain() + 1);
        reset(&mut self.cumulants, blocks, Cumulants::zero(zero));
        let mut furthest = magnitude(nodes);
        for &shift in shifts {
            furthest = furthest.larger(magnitude(nodes - shift));
        }
        let furthest = furthest.top();
        for reading in 0..self.readings.len() {
            let block = self.readings[reading].block;
            let own = self.of_reading(reading, nodes - *shifts.get(block).unwrap_or(&zero), furthest);
            self.cumulants[block].add(1.0, own);
        }
        let distance = nodes - *shifts.get(self.raters.len()).unwrap_or(&zero);
        let (mean, variance) = (distance.times(self.precision), zero.splat(self.precision));
        let prior = Cumulants { log_normaliser: (distance * mean).times(0.5), mean, variance, third: zero };
        self.cumulants[self.raters.len()].add(1.0, prior);
        let mut value = nodes.times(self.total);
        for block in &self.cumulants {
            value = value - block.log_normaliser;
        }
        value
    }

    /// The cumulants of a reading where ability less its rater's shift is `at`, within `furthest` of zero.
    #[inline(always)]
    pub(super) fn of_reading(&mut self, reading: usize, at: V, furthest: f64) -> Cumulants<V> {
        let items = &self.items[self.readings[reading].items.clone()];
        let mut own = Reading { items, probabilities: &mut self.probabilities };
        match self.halos.get_mut(reading) {
            Some(halo) => halo.integrate(&mut own, at),
            None => own.at(at, furthest),
        }
    }
}
