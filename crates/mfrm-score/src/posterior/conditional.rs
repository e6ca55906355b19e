//! A person's raters given each node of ability: their mode, and Laplace's integral about it.
//!
//! With few raters, each lane inverts its own Hessian `L + diag V`. With many, `V` hardly changes
//! over the nodes, so every step uses the cavity's `P`, and the change enters the determinant through
//! the diagonal alone.

use super::blocks::Blocks;
use super::buffer::reset;
use super::cavity::Cavity;
use super::packed::{apply, at, invert};
use mfrm_kernel::lanes::{Vector, sum_of_products};

/// The mode is found when a step gains less than this. That step is still taken, to first order.
const LEAST_GAIN: f64 = 1e-8;
/// A fall in the log density by more than rounding, after which the step is halved.
const OVERSHOOT: f64 = 1e-7;
const MOST_STEPS: usize = 200;

/// A rater's departure from their joint mode, given ability.
#[derive(Clone, Copy)]
pub(super) struct Severity<V> {
    pub(super) mean: V,
    pub(super) variance: V,
}

/// Vectors have an entry for each uncertain rater.
pub(super) struct Conditional<V> {
    /// `e`.
    shifts: Vec<V>,
    /// `a - Le`, the cavity's gradient.
    pulls: Vec<V>,
    gradient: Vec<V>,
    steps: Vec<V>,
    /// The change in the pulls that goes with the steps.
    pull_steps: Vec<V>,
    /// The diagonal of the inverse Hessian.
    variances: Vec<V>,
    inverse: Vec<V>,
    /// Each rater at each vector of nodes.
    kept: Vec<Severity<V>>,
}

impl<V: Vector<Scalar = f64>> Conditional<V> {
    pub(super) fn new() -> Self {
        let (shifts, pulls, gradient, steps, pull_steps, variances, inverse, kept) = Default::default();
        Self { shifts, pulls, gradient, steps, pull_steps, variances, inverse, kept }
    }

    /// Forgets the raters that were kept.
    pub(super) fn clear(&mut self) {
        self.kept.clear();
    }

    pub(super) fn raters(&self) -> &[Severity<V>] {
        &self.kept
    }

    /// The log posterior at some nodes, up to a constant.
    #[inline(always)]
    pub(super) fn integrate(&mut self, blocks: &mut Blocks<V>, cavity: &Cavity<V>, nodes: V) -> Option<V> {
        let zero = nodes.splat(0.0);
        self.start(cavity, nodes);
        let mut last = zero.splat(f64::MIN);
        for _ in 0..MOST_STEPS {
            let value = blocks.evaluate(nodes, &self.shifts) + self.log_cavity(cavity, zero);
            if (last - value).top() > OVERSHOOT {
                self.halve_step();
                continue;
            }
            for ((gradient, &pull), own) in self.gradient.iter_mut().zip(&self.pulls).zip(&blocks.cumulants) {
                *gradient = pull + own.mean;
            }
            let log_determinant = if cavity.has_few_raters() {
                self.newton_step(blocks, cavity, zero)
            } else {
                self.chord_step(blocks, cavity, zero)
            };
            let gain = sum_of_products(zero, &self.gradient, &self.steps);
            let mut correction = gain - log_determinant;
            for rater in 0..cavity.size() {
                self.shifts[rater] = self.shifts[rater] + self.steps[rater];
                self.pulls[rater] = self.pulls[rater] + self.pull_steps[rater];
                correction = correction
                    .plus_product(self.variances[rater] * self.steps[rater], blocks.cumulants[rater].third);
            }
            if gain.top() < LEAST_GAIN {
                return Some(value.plus_times(correction, 0.5));
            }
            last = value;
        }
        None
    }

    /// Keeps each rater's mean and variance at the nodes that were last integrated.
    #[inline(always)]
    pub(super) fn keep_raters(&mut self, blocks: &Blocks<V>, cavity: &Cavity<V>) {
        // The mean lies off the mode by half the inverse Hessian times the third derivatives.
        for ((tilt, &variance), own) in self.gradient.iter_mut().zip(&self.variances).zip(&blocks.cumulants) {
            *tilt = (variance * own.third).times(0.5);
        }
        if cavity.has_few_raters() {
            apply(
                &self.inverse,
                #[inline(always)]
                |entry| entry,
                &self.gradient,
                &mut self.steps,
            );
        } else {
            self.apply_covariance(cavity);
        }
        for ((&mode, &skew), &variance) in self.shifts.iter().zip(&self.steps).zip(&self.variances) {
            self.kept.push(Severity { mean: mode + skew, variance });
        }
    }

    /// Puts the raters on the line that their mode follows to first order.
    #[inline(always)]
    fn start(&mut self, cavity: &Cavity<V>, nodes: V) {
        let (zero, distance) = (nodes.splat(0.0), nodes - nodes.splat(cavity.centre));
        let Self { shifts, pulls, gradient, steps, pull_steps, variances, .. } = self;
        if shifts.len() != cavity.size() {
            for values in [&mut *shifts, &mut *pulls, gradient, steps, pull_steps, variances] {
                reset(values, cavity.size(), zero);
            }
        }
        for rater in 0..cavity.size() {
            shifts[rater] = zero.splat(cavity.shifts[rater]).plus_times(distance, cavity.drifts[rater]);
            let pull = zero.splat(-cavity.means[rater]).plus_times(distance, -cavity.slopes[rater]);
            pulls[rater] = pull.plus_times(shifts[rater], cavity.variances[rater]);
        }
    }

    /// A quadratic's rise between two points is the mean of its gradients there, times the distance.
    #[inline(always)]
    fn log_cavity(&self, cavity: &Cavity<V>, zero: V) -> V {
        let mut rise = zero;
        for rater in 0..cavity.size() {
            let first_pull = cavity.variances[rater] * cavity.shifts[rater] - cavity.means[rater];
            let distance = self.shifts[rater] - zero.splat(cavity.shifts[rater]);
            rise = rise.plus_product(self.pulls[rater] + zero.splat(first_pull), distance);
        }
        rise.times(0.5)
    }

    #[inline(always)]
    fn halve_step(&mut self) {
        for rater in 0..self.steps.len() {
            (self.steps[rater], self.pull_steps[rater]) =
                (self.steps[rater].times(0.5), self.pull_steps[rater].times(0.5));
            self.shifts[rater] = self.shifts[rater] - self.steps[rater];
            self.pulls[rater] = self.pulls[rater] - self.pull_steps[rater];
        }
    }

    /// Finds the step, and gives the log determinant of the Hessian.
    #[inline(always)]
    fn newton_step(&mut self, blocks: &Blocks<V>, cavity: &Cavity<V>, zero: V) -> V {
        self.inverse.clear();
        for &entry in &cavity.precision {
            self.inverse.push(zero.splat(entry));
        }
        for rater in 0..cavity.size() {
            let entry = &mut self.inverse[at(rater, rater)];
            *entry = *entry + blocks.cumulants[rater].variance;
        }
        let log_determinant = invert(zero, &mut self.inverse, &mut self.steps);
        apply(
            &self.inverse,
            #[inline(always)]
            |entry| entry,
            &self.gradient,
            &mut self.steps,
        );
        for rater in 0..cavity.size() {
            self.variances[rater] = self.inverse[at(rater, rater)];
            self.pull_steps[rater] =
                blocks.cumulants[rater].variance * self.steps[rater] - self.gradient[rater];
        }
        log_determinant
    }

    /// As [`newton_step`](Self::newton_step), along `P` times the gradient, and up to a constant.
    #[inline(always)]
    fn chord_step(&mut self, blocks: &Blocks<V>, cavity: &Cavity<V>, zero: V) -> V {
        self.apply_covariance(cavity);
        let slope = sum_of_products(zero, &self.gradient, &self.steps) + zero.splat(1e-100);
        let (mut curvature, mut log_determinant) = (slope, zero);
        for rater in 0..cavity.size() {
            let change = blocks.cumulants[rater].variance - zero.splat(cavity.variances[rater]);
            let usual = cavity.covariance[at(rater, rater)];
            let ratio = zero.splat(1.0).plus_times(change, usual);
            curvature = curvature.plus_product(change * self.steps[rater], self.steps[rater]);
            log_determinant = log_determinant + ratio.logarithm();
            self.variances[rater] = ratio.reciprocal().times(usual);
        }
        let length = slope * curvature.larger(slope.times(0.1)).reciprocal();
        for rater in 0..cavity.size() {
            self.steps[rater] = self.steps[rater] * length;
            self.pull_steps[rater] =
                self.steps[rater].times(cavity.variances[rater]) - self.gradient[rater] * length;
        }
        log_determinant
    }

    /// Sets the steps to `P` times the gradient.
    #[inline(always)]
    fn apply_covariance(&mut self, cavity: &Cavity<V>) {
        let any = self.gradient[0];
        apply(
            &cavity.covariance,
            #[inline(always)]
            |entry| any.splat(entry),
            &self.gradient,
            &mut self.steps,
        );
    }
}
