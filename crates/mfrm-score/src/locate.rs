//! The measure at which some ratings would be expected to reach their total.

use mfrm_design::limits::CATEGORIES;
use mfrm_kernel::root::falling_root;
use mfrm_kernel::{Cumulants, Steps};

/// How far maximum likelihood moves an extreme total inward, in categories.
const EXTREME_ADJUSTMENT: f64 = 0.3;
/// A root is found when a step is shorter than this. That step is still taken.
const TOLERANCE: f64 = 1e-10;

/// How a measure is found from a total, with all else known.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Estimator {
    /// Warm's (1989) weighted likelihood, which is finite at extreme totals too.
    Warm,
    /// Maximum likelihood. An extreme total is first moved 0.3 of a category inward.
    MaximumLikelihood,
}

/// Ratings whose predictor is the measure less `offset`.
#[derive(Clone, Copy, Debug)]
pub struct Item<'a> {
    /// Their scale.
    pub steps: &'a Steps,
    /// What is taken from the measure.
    pub offset: f64,
    /// How many such ratings there are.
    pub count: f64,
}

/// A measure in logits.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Location {
    /// The measure.
    pub estimate: f64,
    /// One over the root of the information, with the offsets and steps taken as known.
    pub se: f64,
    /// Whether the total is the lowest or the highest possible.
    pub extreme: bool,
}

/// The measure of some ratings whose categories add up to `total`. Without any rating there is none.
///
/// ```
/// use mfrm_kernel::Steps;
/// use mfrm_score::{Estimator, Item, locate};
///
/// // With equal pass-or-fail items, Warm's estimate adds a half to the passes and to the failures.
/// let items = [Item { steps: &Steps::from_steps(&[0.0]), offset: 0.0, count: 4.0 }];
/// let top = locate(Estimator::Warm, &items, 4.0).unwrap();
/// assert!(top.extreme && (top.estimate - (4.5f64 / 0.5).ln()).abs() < 1e-9);
/// ```
pub fn locate(estimator: Estimator, items: &[Item], total: f64) -> Option<Location> {
    let (lowest, highest) = total_range(items);
    if highest <= lowest {
        return None;
    }
    let margin = if estimator == Estimator::Warm { 0.0 } else { EXTREME_ADJUSTMENT };
    let target = total.max(lowest + margin).min(highest - margin);
    let (mut information, mut scratch) = (0.0, [0.0; CATEGORIES]);
    let estimate = falling_root(first_guess(items, target), TOLERANCE, |measure| {
        let (sum, fourth) = summed(items, measure, &mut scratch);
        information = sum.variance;
        match estimator {
            Estimator::MaximumLikelihood => (target - sum.mean, sum.variance),
            Estimator::Warm => {
                let ratio = sum.third / sum.variance;
                (
                    target - sum.mean + 0.5 * ratio,
                    sum.variance - 0.5 * (fourth / sum.variance - ratio * ratio),
                )
            }
        }
    })?;
    Some(Location { estimate, se: information.sqrt().recip(), extreme: total <= lowest || total >= highest })
}

/// Whether a total is at an end of its range.
pub(crate) fn is_extreme(items: &[Item], total: f64) -> bool {
    let (lowest, highest) = total_range(items);
    total <= lowest || total >= highest
}

/// The lowest and the highest total that the ratings can have.
fn total_range(items: &[Item]) -> (f64, f64) {
    items.iter().fold((0.0, 0.0), |(lowest, highest), item| {
        let (bottom, top) = item.steps.range();
        (lowest + item.count * bottom as f64, highest + item.count * top as f64)
    })
}

/// The cumulants of the total, and its fourth cumulant.
fn summed(items: &[Item], measure: f64, scratch: &mut [f64]) -> (Cumulants, f64) {
    let (mut sum, mut fourth) = (Cumulants::default(), 0.0);
    for item in items {
        let one = item.steps.cumulants(measure - item.offset, scratch);
        sum.mean += item.count * one.mean;
        sum.variance += item.count * one.variance;
        sum.third += item.count * one.third;
        fourth += item.count * (one.fourth_moment - 3.0 * one.variance * one.variance);
    }
    (sum, fourth)
}

/// The log odds of the total, about the middle of the items.
fn first_guess(items: &[Item], total: f64) -> f64 {
    let (lowest, highest) = total_range(items);
    let middle = |item: &Item| {
        let (bottom, top) = item.steps.range();
        let rise = item.steps.sum(top).zip(item.steps.sum(bottom)).map_or(0.0, |(top, bottom)| top - bottom);
        item.count * (item.offset * (top - bottom) as f64 + rise)
    };
    items.iter().map(middle).sum::<f64>() / (highest - lowest)
        + ((total - lowest + 0.5) / (highest - total + 0.5)).ln()
}
