//! Equally spaced nodes that follow one log-concave density out to both its tails.

use mfrm_kernel::lanes::{Vector, WIDTH};

/// How many log units below its peak a posterior is followed, past any tail that is asked for.
pub(super) const DEPTH: f64 = 19.0;
/// The first spacing of the nodes, in posterior SDs.
pub(super) const SPACING: f64 = 0.4;
pub(super) const MOST_HALVINGS: i32 = 7;
/// No posterior needs more vectors of nodes than this.
const MOST_VECTORS: usize = 4096;
/// A node with less weight than this changes no mean.
const LEAST_WEIGHT: f64 = 1e-9;
const LANES: [f64; WIDTH] = [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0];
/// Weights that leave out every second node.
const EVERY_SECOND: [f64; WIDTH] = [2.0, 0.0, 2.0, 0.0, 2.0, 0.0, 2.0, 0.0];

/// A mean and an SD.
#[derive(Clone, Copy)]
pub(super) struct Normal {
    pub(super) mean: f64,
    pub(super) sd: f64,
}

/// Vectors of nodes, laid upward from the centre and then downward, each until the density has fallen far enough.
pub(super) struct Grid<V> {
    pub(super) zero: V,
    pub(super) nodes: Vec<V>,
    /// After [`weigh`](Self::weigh), these add up to one.
    pub(super) weights: Vec<V>,
    /// The log densities; after [`weigh`](Self::weigh), the logarithms of the weights.
    logs: Vec<V>,
    centre: f64,
    pub(super) spacing: f64,
    depth: f64,
    peak: f64,
    /// How many vectors lie above the centre.
    upward: usize,
    /// The position of the next vector, counted from the centre.
    next: Option<isize>,
}

impl<V: Vector<Scalar = f64>> Grid<V> {
    pub(super) fn new(zero: V) -> Self {
        let (nodes, weights, logs, centre, spacing, depth, peak, upward, next) = Default::default();
        Self { zero, nodes, weights, logs, centre, spacing, depth, peak, upward, next }
    }

    /// Starts again, with nodes `spacing` SDs apart, that reach `depth` log units below the peak.
    pub(super) fn start(&mut self, guess: Normal, spacing: f64, depth: f64) {
        self.nodes.clear();
        self.logs.clear();
        // The 2 allows for the poles of a logistic curve, which limit the rule however wide the density is.
        self.spacing = spacing / (guess.sd.powi(-2) + 2.0).sqrt();
        (self.centre, self.depth, self.peak, self.next) = (guess.mean, depth, f64::NEG_INFINITY, Some(0));
    }

    /// The nodes whose log density [`record`](Self::record) needs next.
    #[inline(always)]
    pub(super) fn next_nodes(&mut self) -> Option<V> {
        let first = self.centre + (self.next? * WIDTH as isize) as f64 * self.spacing;
        let nodes = self.zero.splat(first).plus_times(self.zero.load(&LANES), self.spacing);
        self.nodes.push(nodes);
        Some(nodes)
    }

    /// Fails if the density is not finite, or never falls.
    #[inline(always)]
    pub(super) fn record(&mut self, log_density: V) -> Option<()> {
        self.logs.push(log_density);
        self.peak = self.peak.max(log_density.top());
        let (position, floor) = (self.next?, self.peak - self.depth);
        self.next = if position < 0 {
            (log_density.lane(0) > floor).then_some(position - 1)
        } else {
            self.upward = self.logs.len();
            Some(if log_density.lane(WIDTH - 1) > floor { position + 1 } else { -1 })
        };
        (log_density.total().is_finite() && self.logs.len() < MOST_VECTORS).then_some(())
    }

    /// Normalises the density. Gives its mean and SD, and the largest change in them or in the log
    /// of its integral when every second node is left out.
    #[inline(always)]
    pub(super) fn weigh(&mut self) -> (Normal, f64) {
        let zero = self.zero;
        let mut sums = [zero; 3];
        self.weights.clear();
        for (&nodes, &log) in self.nodes.iter().zip(&self.logs) {
            let (weight, distance) =
                ((log - zero.splat(self.peak)).exponential(), nodes - zero.splat(self.centre));
            sums = [sums[0] + weight, sums[1] + weight * distance, sums[2] + weight * distance * distance];
            self.weights.push(weight);
        }
        let total = sums[0].total();
        let log_total = zero.splat(self.peak + total.ln());
        for (weight, log) in self.weights.iter_mut().zip(&mut self.logs) {
            (*weight, *log) = (weight.times(total.recip()), *log - log_total);
        }
        let coarse_total = coarse_sum(sums[0]);
        let fine = self.moments(total, sums[1].total(), sums[2].total());
        let coarse = self.moments(coarse_total, coarse_sum(sums[1]), coarse_sum(sums[2]));
        let difference = (fine.mean - coarse.mean).abs().max((fine.sd - coarse.sd).abs());
        (fine, difference.max((coarse_total / total - 1.0).abs()))
    }

    /// The mean of a function. Every second node is enough once the checks have passed.
    pub(super) fn mean_of(&self, function: impl Fn(f64) -> f64) -> f64 {
        let (mut sum, mut total) = (0.0, 0.0);
        for (nodes, weights) in self.nodes.iter().zip(&self.weights) {
            for (&node, &weight) in nodes.values().iter().zip(weights.values()).step_by(2) {
                if weight > LEAST_WEIGHT {
                    (sum, total) = (sum + weight * function(node), total + weight);
                }
            }
        }
        sum / total
    }

    /// The logarithms of the weights, from the lowest node up.
    pub(super) fn rising_logs(&self) -> impl Iterator<Item = &[f64; WIDTH]> {
        let (upward, downward) = self.logs.split_at(self.upward);
        downward.iter().rev().chain(upward).map(Vector::values)
    }

    pub(super) fn lowest_node(&self) -> f64 {
        self.centre - ((self.logs.len() - self.upward) * WIDTH) as f64 * self.spacing
    }

    fn moments(&self, total: f64, first: f64, second: f64) -> Normal {
        let shift = first / total;
        Normal { mean: self.centre + shift, sd: (second / total - shift * shift).max(0.0).sqrt() }
    }
}

/// What the sum of the lanes becomes on a grid with every second node.
#[inline(always)]
pub(super) fn coarse_sum<V: Vector<Scalar = f64>>(terms: V) -> f64 {
    (terms * terms.load(&EVERY_SECOND)).total()
}
