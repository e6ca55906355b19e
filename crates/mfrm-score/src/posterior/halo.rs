//! A reading's likelihood, with its halo integrated out.
//!
//! With `T` the reading's total, `A` the sum of its log-normalisers and `h` the variance of halo,
//!
//! ```text
//! F(x) = ∫ exp(T y - A(y)) N(y; x, h) dy
//! ```
//!
//! `T x - log F(x)` takes the place of `A(x)`, and its derivatives that of the total's cumulants. On an even
//! lattice of `y`, `A` is found once and `F` is a polynomial in one exponential of `x`. A halo so small that
//! the lattice would be long has a few Gauss-Hermite nodes about each `x` instead.

use super::reading::{Cumulants, Reading, magnitude};
use crate::smoothing::normal_nodes;
use mfrm_kernel::lanes::{Vector, WIDTH};

/// Up to this product of the variances of halo and of the total, five Gauss-Hermite nodes serve.
const SLIGHT: f64 = 0.05;
/// The total's distance from its mean tilts the halo, so nodes are chosen as if it were this many times larger.
const CAUTION: f64 = 4.0;
/// The lattice's spacing, in SDs of the narrowest integrand. The rule is then good to about 1e-11.
const SPACING: f64 = 0.85;
/// How many log units below its peak an integrand is followed.
const DEPTH: f64 = 26.0;
/// The polynomial cannot overflow while the lanes lie within this many SDs of halo.
const WIDEST: f64 = 28.0;
/// Only a search that has gone astray needs a longer lattice.
const MOST_NODES: usize = 1 << 18;
const LANES: [f64; WIDTH] = [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0];

/// The halo of one reading. Its memory is used again for the next.
#[derive(Default)]
pub(super) struct Halo {
    variance: f64,
    total: f64,
    /// Standard normal nodes, if the halo is slight.
    nodes: Option<&'static [(f64, f64)]>,
    spacing: f64,
    /// `T y - A(y)` at `y = origin + position * spacing`, for the positions from `first` on.
    logs: Vec<f64>,
    origin: f64,
    first: isize,
    /// The position at which the latest integrand peaked.
    peak: isize,
    coefficients: Vec<f64>,
}

impl Halo {
    /// Takes up a reading with this `total`. `variances` has the largest that each of its ratings can have.
    pub(super) fn load(&mut self, variance: f64, total: f64, variances: impl Iterator<Item = (f64, f64)>) {
        let (sum, largest) = variances
            .fold((0.0, 0.0f64), |(sum, largest), (count, own)| (sum + count * own, largest.max(own)));
        (self.variance, self.total) = (variance, total);
        self.nodes = (variance * (sum + 0.5) <= SLIGHT).then(|| normal_nodes(CAUTION * variance, sum));
        // The last two terms allow for the poles of the sharpest rating.
        self.spacing = SPACING / (variance.recip() + sum + 3.0 * largest + 1.0).sqrt();
        self.logs.clear();
    }

    /// `T x - log F(x)` up to a constant, and its derivatives. They are NaN if the lattice grows too long.
    #[inline(always)]
    pub(super) fn integrate<V: Vector<Scalar = f64>>(
        &mut self,
        reading: &mut Reading<V>,
        at: V,
    ) -> Cumulants<V> {
        if let Some(nodes) = self.nodes {
            return self.on_nodes(reading, at, nodes);
        }
        let (mut sums, ends) = (Cumulants::zero(at), [-at.times(-1.0).top(), at.top()]);
        let is_narrow = ends[1] - ends[0] <= WIDEST * self.variance.sqrt();
        for lane in 0..if is_narrow { 1 } else { WIDTH } {
            let (own, ends) =
                if is_narrow { (at, ends) } else { (at.splat(at.lane(lane)), [at.lane(lane); 2]) };
            let Some(window) = self.window(reading, own, ends) else {
                return Cumulants { log_normaliser: at.splat(f64::NAN), ..sums };
            };
            let found = self.on_lattice(own, 0.5 * (ends[0] + ends[1]), window);
            if is_narrow {
                return found;
            }
            sums.log_normaliser.set_lane(lane, found.log_normaliser.lane(0));
            sums.mean.set_lane(lane, found.mean.lane(0));
            sums.variance.set_lane(lane, found.variance.lane(0));
            sums.third.set_lane(lane, found.third.lane(0));
        }
        sums
    }

    #[inline(always)]
    fn on_nodes<V: Vector<Scalar = f64>>(
        &self,
        reading: &mut Reading<V>,
        at: V,
        nodes: &[(f64, f64)],
    ) -> Cumulants<V> {
        let (sd, furthest) = (self.variance.sqrt(), magnitude(at).top());
        let [mut total, mut first, mut second, mut cubes, mut variance, mut mixed, mut third] =
            [at.splat(0.0); 7];
        let mut pivot = None;
        for &(node, share) in nodes {
            let own = reading.at(at + at.splat(sd * node), furthest + sd * node.abs());
            let (log_normaliser, mean) = *pivot.get_or_insert((own.log_normaliser, own.mean));
            let log_ratio = at.splat(self.total * sd * node) + log_normaliser - own.log_normaliser;
            let (weight, distance) = (log_ratio.exponential().times(share), own.mean - mean);
            let weighted = weight * distance;
            (total, first, second) =
                (total + weight, first + weighted, second.plus_product(weighted, distance));
            cubes = cubes.plus_product(weighted * distance, distance);
            variance = variance.plus_product(weight, own.variance);
            (mixed, third) =
                (mixed.plus_product(weighted, own.variance), third.plus_product(weight, own.third));
        }
        let ((log_normaliser, mean), share) = (pivot.expect("a rule has nodes"), total.reciprocal());
        let ([shift, spread, skew], variance) =
            (central(first * share, second * share, cubes * share), variance * share);
        Cumulants {
            log_normaliser: log_normaliser - total.logarithm(),
            mean: mean + shift,
            variance: variance - spread,
            third: (third * share + skew).plus_times(mixed * share - shift * variance, -3.0),
        }
    }

    /// The first and last positions at which the integrand counts, for any `x` between the two `ends`.
    #[inline(always)]
    fn window<V: Vector<Scalar = f64>>(
        &mut self,
        reading: &mut Reading<V>,
        any: V,
        ends: [f64; 2],
    ) -> Option<[isize; 2]> {
        if self.logs.is_empty() {
            (self.origin, self.first, self.peak) = (ends[0], 0, 0);
        }
        let (mut window, curvature) = ([0; 2], 0.5 / self.variance);
        for (side, outward) in [-1, 1].into_iter().enumerate() {
            // The integrand is log-concave: it is followed inward until it falls, then outward until it is spent.
            let (mut position, mut step, mut top) = (self.peak, -outward, f64::NEG_INFINITY);
            loop {
                if !(0..self.logs.len() as isize).contains(&(position - self.first)) {
                    self.extend(reading, any, position)?;
                }
                let distance = self.node(position) - ends[side];
                let log = self.logs[(position - self.first) as usize] - curvature * distance * distance;
                if log > top {
                    (top, self.peak) = (log, position);
                } else if step != outward {
                    (position, step) = (self.peak, outward);
                } else if log < top - DEPTH {
                    break;
                }
                position += step;
            }
            window[side] = position - outward;
        }
        Some(window)
    }

    /// Adds the vector of nodes that holds a `position` just off an end of the lattice.
    #[inline(always)]
    fn extend<V: Vector<Scalar = f64>>(
        &mut self,
        reading: &mut Reading<V>,
        any: V,
        position: isize,
    ) -> Option<()> {
        let is_below = position < self.first;
        let start = if is_below { self.first - WIDTH as isize } else { position };
        let nodes = any.splat(self.node(start)).plus_times(any.load(&LANES), self.spacing);
        let logs = nodes.times(self.total) - reading.at(nodes, magnitude(nodes).top()).log_normaliser;
        self.logs.extend_from_slice(logs.values());
        if is_below {
            self.logs.rotate_right(WIDTH);
            self.first = start;
        }
        (logs.total().is_finite() && self.logs.len() < MOST_NODES).then_some(())
    }

    #[inline(always)]
    fn on_lattice<V: Vector<Scalar = f64>>(
        &mut self,
        at: V,
        centre: f64,
        [low, high]: [isize; 2],
    ) -> Cumulants<V> {
        let (precision, start) = (self.variance.recip(), self.node(low) - centre);
        let logs = &self.logs[(low - self.first) as usize..=(high - self.first) as usize];
        self.coefficients.clear();
        self.coefficients.extend_from_slice(logs);
        self.coefficients.resize(logs.len().next_multiple_of(WIDTH), f64::MIN);
        let (mut distances, mut top) =
            (at.splat(start).plus_times(at.load(&LANES), self.spacing), at.splat(f64::MIN));
        for chunk in self.coefficients.as_chunks_mut().0 {
            let logs = at.load(chunk).plus_times(distances * distances, -0.5 * precision);
            (*chunk, top) = (*logs.values(), top.larger(logs));
            distances = distances + at.splat(WIDTH as f64 * self.spacing);
        }
        let top = at.splat(top.top());
        for chunk in self.coefficients.as_chunks_mut().0 {
            *chunk = *(at.load(chunk) - top).exponential().values();
        }
        let distance = at - at.splat(centre);
        let power = distance.times(self.spacing * precision).exponential();
        // Horner's rule gives the polynomial, and its derivatives over 1!, 2! and 3!.
        let [mut value, mut first, mut second, mut third] = [at.splat(0.0); 4];
        for &coefficient in self.coefficients[..logs.len()].iter().rev() {
            third = second.plus_product(third, power);
            second = first.plus_product(second, power);
            first = value.plus_product(first, power);
            value = at.splat(coefficient).plus_product(value, power);
        }
        // The moments of the position, counted from `low`.
        let share = value.reciprocal() * power;
        let (first, second, third) = (first * share, second * share * power, third * share * power * power);
        let [mean, variance, skew] =
            central(first, first.plus_times(second, 2.0), first.plus_times(second + third, 6.0));
        let (rate, lead) = (self.spacing * precision, at.splat(start) - distance);
        let log = (top + value.logarithm()).plus_times(distance * lead.plus_times(distance, 0.5), precision);
        Cumulants {
            log_normaliser: at.times(self.total) - log,
            mean: at.splat(self.total).plus_times(lead, -precision).plus_times(mean, -rate),
            variance: at.splat(precision).plus_times(variance, -rate * rate),
            third: skew.times(-rate * rate * rate),
        }
    }

    #[inline(always)]
    fn node(&self, position: isize) -> f64 {
        self.origin + position as f64 * self.spacing
    }
}

/// The first three cumulants, from the moments about zero.
#[inline(always)]
fn central<V: Vector>(first: V, second: V, third: V) -> [V; 3] {
    let variance = second - first * first;
    [first, variance, third - first * (first * first).plus_times(variance, 3.0)]
}
