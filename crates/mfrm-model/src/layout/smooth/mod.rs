//! Smooth steps: which scales have them, how far those reach, and the constraints that they add.

mod agreement;
mod curve;
mod held;
mod spline;

pub(super) use agreement::within_variances;
pub(super) use curve::Curve;

use super::anchored::Anchored;
use crate::spec::{Spec, Variance};
use crate::step_shape::{StepShape, is_long};
use mfrm_design::FacetId;

/// Fewer different scores than this cannot set the bend of a curve.
const FEWEST_SCORES: usize = 3;
/// A partial credit level whose highest score is this share of anyone's is taken to be marked on the whole scale.
const NEAR_TOP: f64 = 0.8;

/// Which scales are smooth, before any curve is drawn.
pub(super) struct Smoothing<'a> {
    pub(super) spec: &'a Spec,
    pub(super) partial_credit: Option<FacetId>,
    pub(super) anchored: &'a Anchored,
    /// Whether nobody has two ratings.
    pub(super) is_single_marked: bool,
}

impl Smoothing<'_> {
    /// The highest category of a scale, if it is smooth. `counts` has its ratings in every category,
    /// and `highest` the highest category that is given or anchored on it, and on any scale.
    pub(super) fn top(&self, scale: usize, counts: &[u32], highest: [usize; 2]) -> Option<usize> {
        // Criteria may be marked out of different numbers, and nothing but their scores says so.
        let is_whole = self.partial_credit.is_none_or(|facet| facet == FacetId::RATER)
            || highest[0] as f64 >= NEAR_TOP * highest[1] as f64 && 2 * highest[1] >= counts.len();
        let top = if is_whole { counts.len() - 1 } else { highest[0] };
        let is_wanted = match self.spec.steps {
            Some(shape) => shape == StepShape::Smooth,
            None => !self.spec.plain && is_long(top + 1),
        };
        let is_possible = || {
            counts.iter().filter(|&&count| count > 0).count() >= FEWEST_SCORES
                || held::steps(self.anchored, scale, top).is_some()
        };
        (is_wanted && is_possible()).then_some(top)
    }

    /// The curve of a smooth scale, which has these `counts` up to its top, and this variance `within` persons.
    pub(super) fn curve(&self, scale: usize, counts: &[u32], within: Option<f64>) -> Curve {
        if let Some(steps) = held::steps(self.anchored, scale, counts.len() - 1) {
            return Curve::new(counts, Vec::new(), &steps);
        }
        let evenly = |spacing: f64| {
            let steps: Vec<f64> = (1..counts.len()).map(|to| spacing * to as f64).collect();
            Curve::new(counts, Vec::new(), &steps)
        };
        if self.is_single_marked && self.spec.known_sd(Variance::Ability).is_none() {
            // Normal errors cannot be told from normal abilities, so each is given half of the variance.
            return evenly(2.0 / agreement::variance(counts));
        }
        match within.and_then(|within| agreement::held_spacing(counts, within)) {
            Some(spacing) => evenly(spacing).capped(),
            None => Curve::new(counts, spline::bends(counts), &[]),
        }
    }
}
