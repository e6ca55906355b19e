//! The shapes that a smooth scale's running sums may take.
//!
//! The distance between neighbouring steps runs straight from knot to knot, and is constant beyond them. A
//! polynomial would be free to turn back in a tail, and make far scores likelier than near ones.

use super::curve::quantile;

/// From this many ratings on, the knots are at these quantiles. With fewer, one stray mark could bend a tail.
const KNOTS: [(u32, &[f64]); 2] = [(4000, &[0.05, 0.27, 0.5, 0.73, 0.95]), (400, &[0.1, 0.5, 0.9])];
/// In categories.
const CLOSEST_KNOTS: f64 = 2.0;
/// An end of the scale has a step of its own if this many ratings are there, and as many in the tenth beside it.
/// Marks then press against that end. A heap that stands alone, as blank scripts do, would draw every weak mark to it.
const SMALLEST_HEAP: u32 = 5;

/// Each shape, by category, for a scale with these `counts`.
pub(super) fn bends(counts: &[u32]) -> Vec<Vec<f64>> {
    let top = counts.len() - 1;
    let inner = &counts[1..top];
    let size: u32 = inner.iter().sum();
    let shares = KNOTS.iter().find(|rule| size >= rule.0).map_or(&[][..], |rule| rule.1);
    let mut knots: Vec<f64> = shares.iter().map(|&share| 1.0 + quantile(inner, share) as f64).collect();
    knots.dedup_by(|later, earlier| *later - *earlier < CLOSEST_KNOTS);
    let ramp = |pair: &[f64]| summed_twice(top, |at| ((at - pair[0]) / (pair[1] - pair[0])).clamp(0.0, 1.0));
    let mut bends = vec![summed_twice(top, |_| 1.0)];
    bends.extend(knots.windows(2).map(ramp));
    let tenth = inner.len().div_ceil(10);
    for (end, beside) in [(0, &inner[..tenth]), (top, &inner[inner.len() - tenth..])] {
        if counts[end].min(beside.iter().sum()) >= SMALLEST_HEAP {
            bends.push((0..=top).map(|category| f64::from(category == end)).collect());
        }
    }
    bends
}

/// The running sums of steps that are this far apart on either side of each category.
fn summed_twice(top: usize, spacing: impl Fn(f64) -> f64) -> Vec<f64> {
    let (mut sums, mut step) = (vec![0.0; top + 1], 0.0);
    for category in 1..top {
        step += spacing(category as f64);
        sums[category + 1] = sums[category] + step;
    }
    sums
}
