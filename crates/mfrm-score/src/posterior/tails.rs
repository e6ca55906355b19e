//! Quantiles of the continuous density through a grid's nodes.
//!
//! Between two nodes the log density is the polynomial through those around them. It is nearly
//! quadratic, so that is very accurate. Positions are counted in nodes, from the end of the tail.

use super::grid::Grid;
use mfrm_kernel::lanes::{Vector, WIDTH};

/// The seven-point Gauss-Legendre rule on (0, 1). The last lane gives the density at the far end.
const NODES: [f64; WIDTH] = [
    0.025_446_043_828_620_7,
    0.129_234_407_200_302_8,
    0.297_077_424_311_301_4,
    0.5,
    0.702_922_575_688_698_6,
    0.870_765_592_799_697_2,
    0.974_553_956_171_379_3,
    1.0,
];
const WEIGHTS: [f64; WIDTH] = [
    0.064_742_483_084_434_8,
    0.139_852_695_744_638_3,
    0.190_915_025_252_559_5,
    0.208_979_591_836_734_7,
    0.190_915_025_252_559_5,
    0.139_852_695_744_638_3,
    0.064_742_483_084_434_8,
    0.0,
];
/// The weights of Lagrange's formula on eight equally spaced points, and on the six that check them.
const EIGHT_POINTS: [f64; 8] = lagrange_weights();
const SIX_POINTS: [f64; 6] = lagrange_weights();
/// Newton's method leaves about the square of a last step of this size.
const TOLERANCE: f64 = 1e-4;
const MOST_STEPS: usize = 50;

#[derive(Default)]
pub(super) struct Tails {
    /// The log weights from the lowest node up, and from the highest down.
    rising: Vec<f64>,
    falling: Vec<f64>,
    lowest: f64,
    highest: f64,
    spacing: f64,
}

impl Tails {
    pub(super) fn load<V: Vector<Scalar = f64>>(&mut self, grid: &Grid<V>) {
        self.rising.clear();
        grid.rising_logs().for_each(|logs| self.rising.extend_from_slice(logs));
        self.falling.clear();
        self.falling.extend(self.rising.iter().rev());
        (self.lowest, self.spacing) = (grid.lowest_node(), grid.spacing);
        self.highest = self.lowest + (self.rising.len() - 1) as f64 * self.spacing;
    }

    /// The equal-tail limits, and their largest change under a lower degree of interpolation.
    #[inline(always)]
    pub(super) fn limits<V: Vector<Scalar = f64>>(&self, zero: V, tail: f64) -> ([f64; 2], f64) {
        let (mut distances, mut difference) = ([0.0; 2], 0.0f64);
        for (distance, logs) in distances.iter_mut().zip([&self.rising, &self.falling]) {
            *distance = self.spacing * quantile(zero, logs, &EIGHT_POINTS, tail);
            let change = (self.spacing * quantile(zero, logs, &SIX_POINTS, tail) - *distance).abs();
            difference = if change.is_nan() { f64::INFINITY } else { difference.max(change) };
        }
        ([self.lowest + distances[0], self.highest - distances[1]], difference)
    }
}

/// The position below which the density has this probability.
#[inline(always)]
fn quantile<V: Vector<Scalar = f64>, const POINTS: usize>(
    zero: V,
    logs: &[f64],
    lagrange: &[f64; POINTS],
    probability: f64,
) -> f64 {
    let mut rest = probability;
    for interval in 0..logs.len() - 1 {
        let (whole, _) = mass(zero, logs, lagrange, interval, 1.0);
        if whole < rest {
            rest -= whole;
            continue;
        }
        let mut part = rest / whole;
        for _ in 0..MOST_STEPS {
            let (found, density) = mass(zero, logs, lagrange, interval, part);
            let step = (rest - found) / density;
            part = (part + step).clamp(0.0, 1.0);
            if step.abs() < TOLERANCE {
                return interval as f64 + part;
            }
        }
        break;
    }
    f64::NAN
}

/// The probability in the first `part` of an interval between nodes, and the density at the end of it.
#[inline(always)]
fn mass<V: Vector<Scalar = f64>, const POINTS: usize>(
    zero: V,
    logs: &[f64],
    lagrange: &[f64; POINTS],
    interval: usize,
    part: f64,
) -> (f64, f64) {
    let first = (interval + 1).saturating_sub(POINTS / 2).min(logs.len() - POINTS);
    let mut distance = zero.splat((interval - first) as f64).plus_times(zero.load(&NODES), part);
    let (mut sum, mut product) = (zero, zero.splat(1.0));
    for (log, weight) in logs[first..][..POINTS].iter().zip(lagrange) {
        sum = (sum * distance).plus_times(product, log * weight);
        product = product * distance;
        distance = distance - zero.splat(1.0);
    }
    let density = sum.exponential();
    (part * (density * zero.load(&WEIGHTS)).total(), density.lane(WIDTH - 1))
}

const fn lagrange_weights<const POINTS: usize>() -> [f64; POINTS] {
    let (mut weights, mut pair) = ([1.0; POINTS], 0);
    while pair < POINTS * POINTS {
        let (point, other) = (pair / POINTS, pair % POINTS);
        if point != other {
            weights[point] /= point as f64 - other as f64;
        }
        pair += 1;
    }
    weights
}
