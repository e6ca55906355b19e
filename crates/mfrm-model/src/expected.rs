//! The expected score of a rating, and weighted means of such scores. Every fair mark rests on this alone.

use mfrm_design::limits::CATEGORIES;
use mfrm_kernel::root::falling_root;
use mfrm_kernel::{Cumulants, Steps};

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
    /// The sum and its derivatives.
    #[inline]
    pub fn at(&self, probe: &mut Probe) -> Jet {
        let mut sum = Jet { value: self.constant, ..Jet::default() };
        for (term, weight) in &self.terms {
            sum.add(*weight, term.at(probe));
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

impl Jet {
    /// Adds a rating whose cumulants are the derivatives of its mean.
    #[inline(always)]
    pub fn add(&mut self, weight: f64, cumulants: Cumulants) {
        self.value += weight * cumulants.mean;
        self.slope += weight * cumulants.variance;
        self.bend += weight * cumulants.third;
    }
}
