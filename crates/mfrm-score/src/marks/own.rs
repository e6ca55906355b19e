//! The raw mark of one bundle of cells: its mean and its SD at each ability.
//!
//! With `w` a rating's share of the mark, `V` its variance, and `S_r` the sum of `wV` over rater `r`'s reading,
//!
//! ```text
//! variance = sum w²V + halo · sum_r S_r² + doubt · (sum_r S_r)²
//! ```
//!
//! That is to first order in a matched halo. A model's own halo is integrated over instead, reading by reading.

use super::session::Weighted;
use mfrm_kernel::root::falling_root;
use mfrm_model::{HaloRule, Jet, Mix, Probe};

/// Newton's method leaves about the square of a last step of this size.
const TOLERANCE: f64 = 1e-6;
/// Weights that differ by less than this share of the largest are the same.
const WEIGHT_ROUNDING: f64 = 1e-9;

/// One bundle at a time. Its memory is used again for the next.
pub(super) struct Own<'a> {
    pub(super) mix: Mix<'a>,
    /// The rater of each term, rising.
    pub(super) raters: Vec<u32>,
    /// The sum of the weights.
    pub(super) weight: f64,
    /// The highest raw mark that can be given.
    pub(super) ceiling: f64,
    pub(super) probe: Probe,
}

/// The variances, in logits squared, that add to that of the ratings themselves.
#[derive(Clone, Copy)]
pub(super) struct Noise {
    /// Of each reading's halo, where the model has none of its own.
    pub(super) halo: f64,
    /// Of the error in how the bundle's raters differ from the panel.
    pub(super) doubt: f64,
}

impl<'a> Own<'a> {
    pub(super) fn new(halo: Option<HaloRule>) -> Self {
        Self { mix: Mix::over(halo), raters: Vec::new(), weight: 0.0, ceiling: 0.0, probe: Probe::new() }
    }

    pub(super) fn load(&mut self, bundle: &[u32], cells: &[Weighted<'a>]) {
        let counted = bundle.iter().map(|&cell| &cells[cell as usize]).filter(|cell| cell.weight > 0.0);
        self.weight = counted.clone().map(|cell| cell.weight).sum();
        self.mix.terms.clear();
        self.raters.clear();
        (self.mix.constant, self.ceiling) = (0.0, 0.0);
        for cell in counted {
            cell.add_to(&mut self.mix, cell.weight / self.weight);
            self.raters.extend(cell.term.map(|_| cell.rater));
            self.ceiling += cell.ceiling * cell.weight / self.weight;
        }
    }

    /// The ability at which a raw mark is expected. It is infinite at or beyond an end, and NaN without terms.
    pub(super) fn ability_at(&mut self, raw: f64) -> f64 {
        self.mix.ability_at(raw, &mut self.probe)
    }

    /// The abilities from which `raw` is `reach` SDs above and below its mean. `ability` is where it is expected.
    pub(super) fn limits(&mut self, raw: f64, ability: f64, reach: f64, noise: Noise) -> [f64; 2] {
        let [low, high] = self.mix.ends();
        let margin = 0.5 * (high - low) / (self.mix.terms.len() + 1) as f64;
        let near = if ability.is_finite() {
            ability
        } else {
            self.mix.guess(raw.clamp(low + margin, high - margin))
        };
        let (mean, sd, _) = self.at(near, noise);
        [-reach, reach].map(|reach| {
            if ability == f64::INFINITY.copysign(reach) {
                return ability;
            }
            let start = near + (reach * sd / mean.slope.max(f64::MIN_POSITIVE)).clamp(-2.0, 2.0);
            let root = falling_root(start, TOLERANCE, |ability| {
                let (mean, sd, sd_slope) = self.at(ability, noise);
                let deviate = (raw.clamp(low, high) - mean.value) / sd;
                (deviate + reach, (mean.slope + deviate * sd_slope) / sd)
            });
            root.unwrap_or(f64::NAN)
        })
    }

    /// How many SDs `raw` is above its mean at a finite ability.
    pub(super) fn deviate(&mut self, raw: f64, ability: f64, noise: Noise) -> f64 {
        let ([low, high], (mean, sd, _)) = (self.mix.ends(), self.at(ability, noise));
        (raw.clamp(low, high) - mean.value) / sd
    }

    /// Each rater's share of the part of the mark that ability changes.
    pub(super) fn rater_shares(&self, shares: &mut Vec<(usize, f64)>) {
        let moving: f64 = self.mix.terms.iter().map(|(_, share)| share).sum();
        shares.clear();
        for (&rater, (_, share)) in self.raters.iter().zip(&self.mix.terms) {
            match shares.last_mut() {
                Some((last, sum)) if *last == rater as usize => *sum += share / moving,
                _ => shares.push((rater as usize, share / moving)),
            }
        }
    }

    /// The mean, the SD and the SD's slope.
    fn at(&mut self, ability: f64, noise: Noise) -> (Jet, f64, f64) {
        self.probe.move_to(ability);
        let mut mean = Jet { value: self.mix.constant, ..Jet::default() };
        let (mut variance, mut half_slope, mut first) = (0.0, 0.0, 0);
        for same in self.raters.chunk_by(|a, b| a == b) {
            let reading = self.mix.reading(first..first + same.len(), &mut self.probe);
            mean += reading.mean;
            variance += reading.variance + noise.halo * reading.mean.slope * reading.mean.slope;
            half_slope += reading.half_slope + noise.halo * reading.mean.slope * reading.mean.bend;
            first += same.len();
        }
        variance += noise.doubt * mean.slope * mean.slope;
        half_slope += noise.doubt * mean.slope * mean.bend;
        let sd = variance.max(f64::MIN_POSITIVE).sqrt();
        (mean, sd, half_slope / sd)
    }
}

/// The distance between the weighted totals that a bundle can have: the weights' greatest common divisor.
pub(super) fn step_of_total(bundle: &[u32], cells: &[Weighted]) -> f64 {
    let weights = bundle.iter().map(|&cell| cells[cell as usize].weight);
    let least = WEIGHT_ROUNDING * weights.clone().fold(0.0, f64::max);
    weights.fold(0.0, |mut divisor, mut weight| {
        while weight > least && weight != divisor {
            (divisor, weight) = (weight, (divisor - weight * (divisor / weight).round()).abs());
        }
        divisor
    })
}
