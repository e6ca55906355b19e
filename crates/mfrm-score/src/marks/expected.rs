//! The expected score of a rating, and weighted means of such scores. Every fair mark rests on this alone.

use mfrm_design::limits::CATEGORIES;
use mfrm_kernel::{Cumulants, Steps};

/// The ratings of one cell, as a function of ability.
#[derive(Clone, Copy)]
pub(super) struct Term<'a> {
    pub(super) steps: &'a Steps,
    pub(super) offset: f64,
    /// `exp(-offset)`, so that one exponential serves every cell.
    factor: f64,
    ends: [f64; 2],
}

/// An ability, ready for any number of terms.
pub(super) struct Probe {
    ability: f64,
    power: f64,
    scratch: [f64; CATEGORIES],
}

/// A weighted sum of expected categories.
#[derive(Clone, Default)]
pub(super) struct Mix<'a> {
    pub(super) terms: Vec<(Term<'a>, f64)>,
    /// The part that ability does not change.
    pub(super) constant: f64,
}

/// A function's value and its first two derivatives.
#[derive(Clone, Copy, Default)]
pub(super) struct Jet {
    pub(super) value: f64,
    pub(super) slope: f64,
    pub(super) bend: f64,
}

impl<'a> Term<'a> {
    pub(super) fn new(steps: &'a Steps, offset: f64) -> Self {
        let (bottom, top) = steps.range();
        Self { steps, offset, factor: (-offset).exp(), ends: [bottom as f64, top as f64] }
    }

    /// The mean, variance and third cumulant are also the expected category and its two derivatives.
    #[inline(always)]
    pub(super) fn at(&self, probe: &mut Probe) -> Cumulants {
        self.steps.cumulants_with(probe.ability - self.offset, probe.power * self.factor, &mut probe.scratch)
    }
}

impl Probe {
    pub(super) fn new() -> Self {
        Self { ability: 0.0, power: 1.0, scratch: [0.0; CATEGORIES] }
    }

    pub(super) fn move_to(&mut self, ability: f64) -> &mut Self {
        (self.ability, self.power) = (ability, ability.exp());
        self
    }
}

impl Mix<'_> {
    pub(super) fn at(&self, probe: &mut Probe) -> Jet {
        let mut sum = Jet { value: self.constant, ..Jet::default() };
        for (term, weight) in &self.terms {
            sum.add(*weight, term.at(probe));
        }
        sum
    }

    /// The values at the least and the greatest ability.
    pub(super) fn ends(&self) -> [f64; 2] {
        [0, 1].map(|end| {
            self.terms.iter().fold(self.constant, |sum, (term, weight)| sum + weight * term.ends[end])
        })
    }

    /// Roughly, the ability at which the mix has a value between its ends.
    pub(super) fn guess(&self, value: f64) -> f64 {
        let [low, high] = self.ends();
        let rise = |(term, weight): &(Term, f64)| {
            let [bottom, top] = term.ends.map(|end| term.steps.sum(end as usize).unwrap_or(0.0));
            weight * (term.offset * (term.ends[1] - term.ends[0]) + top - bottom)
        };
        self.terms.iter().map(rise).sum::<f64>() / (high - low) + ((value - low) / (high - value)).ln()
    }
}

impl Jet {
    #[inline(always)]
    pub(super) fn add(&mut self, weight: f64, cumulants: Cumulants) {
        self.value += weight * cumulants.mean;
        self.slope += weight * cumulants.variance;
        self.bend += weight * cumulants.third;
    }
}
