//! The expected score of a rating, and weighted means of such scores. Every fair mark rests on this alone.

use crate::halo_rule::{HaloRule, Summand};
use mfrm_design::limits::CATEGORIES;
use mfrm_kernel::root::falling_root;
use mfrm_kernel::{Cumulants, Steps};
use std::ops::{AddAssign, Range};

/// Newton's method leaves about the square of a last step of this size.
const TOLERANCE: f64 = 1e-6;
/// A value this close to an end has reached it.
const ROUNDING: f64 = 1e-11;

/// The ratings of one cell, as a function of ability.
#[derive(Clone, Copy, Debug)]
pub struct Term<'a> {
    /// Its scale.
    pub steps: &'a Steps,
    /// What is taken from ability.
    pub offset: f64,
    /// `exp(-offset)`, so that one exponential serves every cell.
    factor: f64,
    ends: [f64; 2],
}

/// An ability, ready for any number of terms.
#[derive(Debug)]
pub struct Probe {
    ability: f64,
    power: f64,
    scratch: [f64; CATEGORIES],
}

/// A weighted sum of expected categories.
#[derive(Clone, Debug, Default)]
pub struct Mix<'a> {
    /// Each term, with its weight.
    pub terms: Vec<(Term<'a>, f64)>,
    /// The part that ability does not change.
    pub constant: f64,
    /// What each term is averaged over, if the model has halo.
    pub halo: Option<HaloRule>,
}

/// A weighted sum of the ratings of one reading.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Reading {
    /// Its mean, as a function of ability.
    pub mean: Jet,
    /// Its variance.
    pub variance: f64,
    /// Half the derivative of that.
    pub half_slope: f64,
}

/// A function's value and its first two derivatives.
#[derive(Clone, Copy, Debug, Default)]
pub struct Jet {
    /// The value.
    pub value: f64,
    /// The first derivative.
    pub slope: f64,
    /// The second.
    pub bend: f64,
}

impl<'a> Term<'a> {
    /// The ratings on a scale, with this `offset` taken from ability.
    pub fn new(steps: &'a Steps, offset: f64) -> Self {
        let (bottom, top) = steps.range();
        Self { steps, offset, factor: (-offset).exp(), ends: [bottom as f64, top as f64] }
    }

    /// The mean, variance and third cumulant are also the expected category and its two derivatives.
    #[inline(always)]
    pub fn at(&self, probe: &mut Probe) -> Cumulants {
        self.steps.cumulants_with(probe.ability - self.offset, probe.power * self.factor, &mut probe.scratch)
    }
}

impl Default for Probe {
    fn default() -> Self {
        Self::new()
    }
}

impl Probe {
    /// At an ability of zero.
    pub fn new() -> Self {
        Self { ability: 0.0, power: 1.0, scratch: [0.0; CATEGORIES] }
    }

    /// Changes the ability.
    pub fn move_to(&mut self, ability: f64) -> &mut Self {
        (self.ability, self.power) = (ability, ability.exp());
        self
    }
}

impl Mix<'_> {
    /// With no terms yet.
    pub fn over(halo: Option<HaloRule>) -> Self {
        Self { halo, ..Self::default() }
    }

    /// The sum and its derivatives.
    #[inline]
    pub fn at(&self, probe: &mut Probe) -> Jet {
        let sum = self.reading(0..self.terms.len(), probe).mean;
        Jet { value: self.constant + sum.value, ..sum }
    }

    /// The sum of a `run` of the terms, as one rater's scores of one person.
    #[inline(always)]
    pub fn reading(&self, run: Range<usize>, probe: &mut Probe) -> Reading {
        let (terms, mut sum) = (&self.terms[run], Reading::default());
        if let Some(halo) = self.halo {
            let [value, slope, bend, variance, half_slope] =
                halo.moments(terms.iter().map(|(term, weight)| {
                    let (predictor, power) = (probe.ability - term.offset, probe.power * term.factor);
                    Summand { steps: term.steps, predictor, power, weight: *weight }
                }));
            return Reading { mean: Jet { value, slope, bend }, variance, half_slope };
        }
        for (term, weight) in terms {
            let Cumulants { mean, variance, third, .. } = term.at(probe);
            sum.mean += Jet { value: weight * mean, slope: weight * variance, bend: weight * third };
            sum.variance += weight * weight * variance;
            sum.half_slope += 0.5 * weight * weight * third;
        }
        sum
    }

    /// The values at the least and the greatest ability.
    pub fn ends(&self) -> [f64; 2] {
        [0, 1].map(|end| {
            self.terms.iter().fold(self.constant, |sum, (term, weight)| sum + weight * term.ends[end])
        })
    }

    /// The ability at which the mix has a value. It is infinite at or beyond an end, and NaN without terms.
    pub fn ability_at(&self, value: f64, probe: &mut Probe) -> f64 {
        let root = || {
            falling_root(self.guess(value), TOLERANCE, |ability| {
                let jet = self.at(probe.move_to(ability));
                (value - jet.value, jet.slope)
            })
        };
        if self.terms.is_empty() {
            f64::NAN
        } else {
            Self::end_reached(value, self.ends()).or_else(root).unwrap_or(f64::NAN)
        }
    }

    /// The infinite ability of a value that is at or beyond one of these ends.
    pub fn end_reached(value: f64, [low, high]: [f64; 2]) -> Option<f64> {
        match value {
            _ if value <= low + ROUNDING => Some(f64::NEG_INFINITY),
            _ if value >= high - ROUNDING => Some(f64::INFINITY),
            _ => None,
        }
    }

    /// Roughly, the ability at which the mix has a value between its ends.
    pub fn guess(&self, value: f64) -> f64 {
        let [low, high] = self.ends();
        let rise = |(term, weight): &(Term, f64)| {
            let [bottom, top] = term.ends.map(|end| term.steps.sum(end as usize).unwrap_or(0.0));
            weight * (term.offset * (term.ends[1] - term.ends[0]) + top - bottom)
        };
        self.terms.iter().map(rise).sum::<f64>() / (high - low) + ((value - low) / (high - value)).ln()
    }
}

impl AddAssign for Jet {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        self.value += other.value;
        self.slope += other.slope;
        self.bend += other.bend;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reading_under_halo_has_the_moments_of_its_score_patterns() {
        let (long, short) = (Steps::from_steps(&[-2.0, 0.5, -0.3, 1.9]), Steps::from_steps(&[0.4]));
        let terms = vec![(Term::new(&long, 0.3), 0.75), (Term::new(&short, -0.6), 0.25)];
        // The mean and variance of the weighted sum, over every pair of scores and a fine grid of halo.
        let exact = |ability: f64, sd: f64| {
            let (mut sums, mut first, mut second) = ([0.0; 3], [0.0; 5], [0.0; 2]);
            for node in (-900..=900).map(|node| f64::from(node) / 100.0) {
                long.moments(ability + sd * node - 0.3, &mut first);
                short.moments(ability + sd * node + 0.6, &mut second);
                for (a, b) in (0..5).flat_map(|a| [(a, 0), (a, 1)]) {
                    let (weight, sum) = (
                        (-0.5 * node * node).exp() * first[a] * second[b],
                        0.75 * a as f64 + 0.25 * b as f64,
                    );
                    sums = [sums[0] + weight, sums[1] + weight * sum, sums[2] + weight * sum * sum];
                }
            }
            (sums[1] / sums[0], sums[2] / sums[0] - (sums[1] / sums[0]).powi(2))
        };
        for (sd, ability) in
            [0.01, 0.5, 0.8, 2.0, 6.0].into_iter().flat_map(|sd| [-6.0, 0.2, 3.0].map(|at| (sd, at)))
        {
            let halo = HaloRule::new(sd, &[long.clone(), short.clone()]);
            let found = Mix { terms: terms.clone(), constant: 0.0, halo }
                .reading(0..2, Probe::new().move_to(ability));
            let [below, at, above] = [-1e-3, 0.0, 1e-3].map(|step| exact(ability + step, sd));
            let pairs = [
                (found.mean.value, at.0),
                (found.variance, at.1),
                (found.mean.slope, (above.0 - below.0) / 2e-3),
                (found.mean.bend, (above.0 - 2.0 * at.0 + below.0) / 1e-6),
                (found.half_slope, (above.1 - below.1) / 4e-3),
            ];
            // The rule aims at 1e-6, and each derivative loses about a digit.
            for ((found, expected), tolerance) in pairs.into_iter().zip([2e-6, 2e-5, 2e-5, 2e-4, 2e-4]) {
                assert!(
                    (found - expected).abs() < tolerance,
                    "{found} against {expected}, at {sd} and {ability}"
                );
            }
        }
    }
}
