//! Smooth scales on which ratings of one person all but coincide.
//!
//! Steps lie about one over the error variance apart, so the SD of ability in logits is about the SD of the scores
//! over that variance. It grows without limit as raters agree, past any that a search can follow.

use crate::layout::one_sided::View;

/// The steps are never so far apart that the scores' SD is worth more logits than this.
const WIDEST_SPREAD: f64 = 12.0;

/// For each scale, the variance among one person's scores on it, if anybody has two.
pub(in crate::layout) fn within_variances(
    view: &View,
    scale_of: impl Fn(usize) -> usize,
    scales: usize,
) -> Vec<Option<f64>> {
    // The sum of squares, and its degrees of freedom.
    let (mut pooled, mut own) = (vec![(0.0, 0); scales], Vec::new());
    for (ratings, _) in view.ratings.by_person().iter().zip(view.counted).filter(|person| *person.1) {
        own.clear();
        for &rating in ratings {
            let (cell, category) =
                (view.cells.of_rating[rating as usize] as usize, view.ratings.categories()[rating as usize]);
            own.extend(view.active[cell].then(|| (scale_of(cell), category)));
        }
        own.sort_unstable();
        for same in own.chunk_by(|a, b| a.0 == b.0) {
            let sum = &mut pooled[same[0].0];
            *sum =
                (sum.0 + squares(same.iter().map(|rating| (rating.1.into(), 1.0))), sum.1 + same.len() - 1);
        }
    }
    pooled.into_iter().map(|(squares, degrees)| (degrees > 0).then(|| squares / degrees as f64)).collect()
}

/// The distance at which the steps are held, if the variance `within` persons asks for a greater one.
pub(super) fn held_spacing(counts: &[u32], within: f64) -> Option<f64> {
    let widest = WIDEST_SPREAD / variance(counts).sqrt();
    (within * widest < 1.0).then_some(widest)
}

/// Of the scores, given the number in each category.
pub(super) fn variance(counts: &[u32]) -> f64 {
    let weighted = counts.iter().zip(0..).map(|(&count, category)| (f64::from(category), f64::from(count)));
    squares(weighted.clone()) / weighted.map(|score| score.1).sum::<f64>()
}

/// The sum of squares about the mean, of scores with their counts.
fn squares(scores: impl Iterator<Item = (f64, f64)> + Clone) -> f64 {
    let sum = |power| scores.clone().map(|(score, count)| count * score.powi(power)).sum::<f64>();
    sum(2) - sum(1).powi(2) / sum(0)
}
