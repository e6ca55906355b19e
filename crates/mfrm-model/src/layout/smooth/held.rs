//! The steps of a smooth scale that has two or more of them anchored.
//!
//! The anchors then are the curve. The steps between them are interpolated, and those beyond go on at
//! the anchors' own average rate, so that nothing is asked of ratings that may not reach so far.

use crate::anchors::StepForm;
use crate::layout::anchored::{Anchored, AnchoredStep};

/// The steps beyond the anchors start from the mean of this outer share of them, since free steps are rough.
const OUTER_SHARE: f64 = 0.1;

/// The step into each category from 1 to `top`, but for a constant. Nothing if the anchors are too few.
pub(super) fn steps(anchored: &Anchored, scale: usize, top: usize) -> Option<Vec<f64>> {
    let in_form = |form| {
        let mut own: Vec<&AnchoredStep> =
            anchored.steps.iter().filter(|step| step.scale == scale && step.form == form).collect();
        own.sort_by_key(|step| step.to);
        own.dedup_by(|later, earlier| later.from < earlier.to);
        (own.len() > 1).then_some(own)
    };
    let anchors = in_form(StepForm::Threshold).or_else(|| in_form(StepForm::Centred))?;
    // An anchor that crosses several steps gives each its share of the sum.
    let shares = |rate: f64| -> Vec<(f64, f64)> {
        let own = |anchor: &&AnchoredStep| {
            let (mean, middle) =
                (anchor.value / (anchor.to - anchor.from) as f64, (anchor.from + anchor.to + 1) as f64 / 2.0);
            (anchor.from + 1..=anchor.to).map(move |to| (to as f64, mean + rate * (to as f64 - middle)))
        };
        anchors.iter().flat_map(own).collect()
    };
    let rate = slope(&shares(0.0));
    let known = shares(rate);
    let outer = (OUTER_SHARE * known.len() as f64).ceil() as usize;
    let beyond = |from: (f64, f64), to: f64| from.1 + rate.max(0.0) * (to - from.0);
    let step = |to: f64| match known.partition_point(|point| point.0 < to) {
        above if above == known.len() => beyond(centre(&known[above - outer..]), to),
        above if known[above].0 == to => known[above].1,
        0 => beyond(centre(&known[..outer]), to),
        above => known[above].1 + slope(&known[above - 1..=above]) * (to - known[above].0),
    };
    Some((1..=top).map(|to| step(to as f64)).collect())
}

fn centre(points: &[(f64, f64)]) -> (f64, f64) {
    let count = points.len() as f64;
    points.iter().fold((0.0, 0.0), |mean, point| (mean.0 + point.0 / count, mean.1 + point.1 / count))
}

/// By least squares.
fn slope(points: &[(f64, f64)]) -> f64 {
    let middle = centre(points).0;
    let moment =
        |of: fn(&(f64, f64)) -> f64| points.iter().map(|point| (point.0 - middle) * of(point)).sum::<f64>();
    moment(|point| point.1) / moment(|point| point.0)
}
