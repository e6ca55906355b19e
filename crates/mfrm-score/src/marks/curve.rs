//! A mix of many cells, tabulated so that a value costs the same however many they are.
//!
//! Each logit is tabulated when it is first needed, and from the mix alone, so no value depends on which
//! others were asked for. Between nodes the curve is the quintic that matches two derivatives at both.

use mfrm_kernel::root::falling_root;
use mfrm_model::{Jet, Mix, Probe};
use std::sync::OnceLock;

/// Abilities further from zero than this are rare, and are evaluated cell by cell.
const REACH: f64 = 48.0;
/// The error aimed for, in categories.
const ACCURACY: f64 = 1e-9;
/// Halving the spacing divides a quintic's error by this.
const GAIN: f64 = 64.0;
const MOST_INTERVALS: usize = 4096;

pub(super) struct Curve<'a> {
    mix: Mix<'a>,
    /// The values at the least and the greatest ability.
    pub(super) ends: [f64; 2],
    /// The equally spaced nodes of each logit.
    pieces: Vec<OnceLock<Vec<Jet>>>,
}

impl<'a> Curve<'a> {
    pub(super) fn tabulated(mix: Mix<'a>) -> Self {
        Self { pieces: vec![OnceLock::new(); 2 * REACH as usize], ..Self::direct(mix) }
    }

    /// Without a table, for a mix of few cells.
    pub(super) fn direct(mix: Mix<'a>) -> Self {
        Self { ends: mix.ends(), mix, pieces: Vec::new() }
    }

    /// The value at any ability, infinite ones included.
    #[inline]
    pub(super) fn at(&self, ability: f64) -> f64 {
        self.with_slope(ability).0
    }

    /// The value and the slope.
    #[inline(always)]
    pub(super) fn with_slope(&self, ability: f64) -> (f64, f64) {
        let place = ability + REACH;
        if !(place >= 0.0 && place < self.pieces.len() as f64) {
            return self.untabulated(ability);
        }
        let piece = place as usize;
        let nodes = self.pieces[piece].get_or_init(|| self.tabulate(piece as f64 - REACH));
        let intervals = (nodes.len() - 1) as f64;
        let within = (place - piece as f64) * intervals;
        let node = within as usize;
        quintic(nodes[node], nodes[node + 1], intervals.recip(), within - node as f64)
    }

    /// The ability that has a value. It is infinite at or beyond an end.
    pub(super) fn ability_at(&self, value: f64) -> f64 {
        let root = || {
            falling_root(self.mix.guess(value), 1e-10, |ability| {
                let (found, slope) = self.with_slope(ability);
                (value - found, slope)
            })
        };
        Mix::end_reached(value, self.ends).or_else(root).unwrap_or(f64::NAN)
    }

    #[inline(never)]
    fn untabulated(&self, ability: f64) -> (f64, f64) {
        if ability.is_infinite() {
            return (self.ends[usize::from(ability > 0.0)], 0.0);
        }
        let jet = self.mix.at(Probe::new().move_to(ability));
        (jet.value, jet.slope)
    }

    fn tabulate(&self, start: f64) -> Vec<Jet> {
        let mut probe = Probe::new();
        let mut nodes = Vec::from([start, start + 1.0].map(|ability| self.mix.at(probe.move_to(ability))));
        loop {
            let spacing = ((nodes.len() - 1) as f64).recip();
            let (mut finer, mut error) = (vec![nodes[0]], 0.0f64);
            for (interval, pair) in nodes.windows(2).enumerate() {
                let middle = self.mix.at(probe.move_to(start + (interval as f64 + 0.5) * spacing));
                let (value, slope) = quintic(pair[0], pair[1], spacing, 0.5);
                // The slope shows an error that is odd about the middle.
                error = error
                    .max((value - middle.value).abs())
                    .max(0.25 * spacing * (slope - middle.slope).abs());
                finer.extend([middle, pair[1]]);
            }
            if error < GAIN * ACCURACY || finer.len() > MOST_INTERVALS {
                return finer;
            }
            nodes = finer;
        }
    }
}

/// The value and the slope at the share `x` of the way from one node to the next.
#[inline(always)]
fn quintic(left: Jet, right: Jet, spacing: f64, x: f64) -> (f64, f64) {
    let (first, second) = (left.slope * spacing, 0.5 * left.bend * spacing * spacing);
    // What the left node's parabola misses of the right node's value and derivatives.
    let value = right.value - left.value - first - second;
    let slope = right.slope * spacing - first - 2.0 * second;
    let bend = 0.5 * right.bend * spacing * spacing - second;
    let third = 10.0 * value - 4.0 * slope + bend;
    let fourth = -15.0 * value + 7.0 * slope - 2.0 * bend;
    let fifth = 6.0 * value - 3.0 * slope + bend;
    (
        left.value + x * (first + x * (second + x * (third + x * (fourth + x * fifth)))),
        (first + x * (2.0 * second + x * (3.0 * third + x * (4.0 * fourth + x * 5.0 * fifth)))) / spacing,
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use mfrm_kernel::Steps;
    use mfrm_model::Term;

    #[test]
    fn the_table_gives_the_binomial_mean_and_a_sharp_jump() {
        let steps: Vec<f64> = (1..=100).map(|k| (f64::from(k) / f64::from(101 - k)).ln()).collect();
        let binomial = Steps::from_steps(&steps);
        let jump = Steps::from_sums((0..=100).map(|category| (category % 100 == 0).then_some(0.0)));
        for (steps, rate) in [(&binomial, 1.0), (&jump, 100.0)] {
            let curve = Curve::tabulated(Mix { terms: vec![(Term::new(steps, 0.3), 1.0)], ..Mix::default() });
            for ability in (-6000..6000).map(|point| f64::from(point) * 0.00917) {
                let exact = 100.0 / (1.0 + (rate * (0.3 - ability)).exp());
                assert!((curve.at(ability) - exact).abs() < 2.0 * ACCURACY, "{ability}");
            }
            assert!((curve.ability_at(75.0) - 0.3 - 3f64.ln() / rate).abs() < 1e-8);
        }
    }
}
