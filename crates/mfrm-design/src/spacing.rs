//! Reads an undeclared scale from the scores, and finds the stray values that would distort it.

use crate::{Scale, limits};

/// Scores are compared in millionths, so that 0.1 + 0.2 from a spreadsheet formula is 0.3.
const PER_POINT: f64 = 1e6;
/// A spacing that rests on a smaller share of the ratings is more likely a slip than a rubric.
const TRUSTED_SHARE: f64 = 0.02;

/// A score in millionths, and how many ratings have it.
pub(crate) type Tally = (i64, usize);

/// Scores that cannot be taken on trust.
#[derive(Debug, PartialEq)]
pub(crate) enum Stray {
    MinusOne,
    /// They fall between the others, which have this spacing.
    Between(f64),
    /// They lie beyond two or more unused categories from the others, which have this range.
    Beyond(f64, f64),
}

/// Very large scores are capped, far off any scale, so that differences cannot overflow.
pub(crate) fn millionths(score: f64) -> i64 {
    (score.clamp(-1e12, 1e12) * PER_POINT).round() as i64
}

fn points(millionths: i64) -> f64 {
    millionths as f64 / PER_POINT
}

/// The evenly spaced run through distinct, rising scores that have no strays.
pub(crate) fn scale_through(scores: &[Tally]) -> Option<Scale> {
    let spacing = spacing(scores);
    let categories = ((scores.last()?.0 - scores[0].0) / spacing + 1) as usize;
    (categories <= limits::CATEGORIES)
        .then(|| Scale::inferred(points(scores[0].0), points(spacing), categories))
}

/// The `--scale` that would accept all these scores.
pub(crate) fn declaration(scores: &[Tally]) -> String {
    scale_through(scores).map_or_else(|| "LOWEST,...,HIGHEST".into(), |scale| scale.to_string())
}

/// Each kind of stray among distinct, rising scores, with the scores of that kind.
pub(crate) fn strays(scores: &[Tally]) -> Vec<(Stray, Vec<i64>)> {
    let mut rest = scores.to_vec();
    let mut found = Vec::new();
    let mut set_aside = |rest: &mut Vec<Tally>, stray, is_stray: &dyn Fn(i64) -> bool| {
        found.push((stray, rest.extract_if(.., |score| is_stray(score.0)).map(|score| score.0).collect()));
    };
    if rest[0].0 == millionths(-1.0) && rest.get(1).is_some_and(|next| next.0 >= 0) {
        set_aside(&mut rest, Stray::MinusOne, &|score| score < 0);
    }
    if let Some((through, spacing)) = coarser_grid(&rest) {
        set_aside(&mut rest, Stray::Between(points(spacing)), &|score| (score - through) % spacing != 0);
    }
    let spacing = trusted_spacing(&rest);
    let runs = rest.chunk_by(|low, high| high.0 - low.0 <= spacing.saturating_mul(2));
    let main = runs.rev().max_by_key(|run| count(run)).expect("some score is left");
    if main.len() < rest.len() {
        let (lowest, highest) = (main[0].0, main[main.len() - 1].0);
        let stray = Stray::Beyond(points(lowest), points(highest));
        set_aside(&mut rest, stray, &|score| score < lowest || score > highest);
    }
    found
}

fn count(scores: &[Tally]) -> usize {
    scores.iter().map(|score| score.1).sum()
}

fn too_few(some: usize, all: usize) -> bool {
    some == 1 || (some as f64) < TRUSTED_SHARE * all as f64
}

/// The greatest common divisor of the gaps; one point if there is only one score.
fn spacing(scores: &[Tally]) -> i64 {
    fn divisor(a: i64, b: i64) -> i64 {
        if b == 0 { a } else { divisor(b, a % b) }
    }
    scores.windows(2).map(|pair| pair[1].0 - pair[0].0).reduce(divisor).unwrap_or(millionths(1.0))
}

/// With only two scores, one of them rare, their distance says nothing about the rubric.
fn trusted_spacing(scores: &[Tally]) -> i64 {
    match scores {
        [low, high] if too_few(low.1.min(high.1), count(scores)) => spacing(scores).min(millionths(1.0)),
        _ => spacing(scores),
    }
}

/// A score and a wider spacing through it that fit all but a very few ratings.
fn coarser_grid(scores: &[Tally]) -> Option<(i64, i64)> {
    let pairs = (0..scores.len()).flat_map(|i| scores[i + 1..].iter().map(move |high| (scores[i].0, high.0)));
    let misfits = |through: i64, spacing: i64| -> usize {
        scores.iter().filter(|score| (score.0 - through) % spacing != 0).map(|score| score.1).sum()
    };
    let (all, finest) = (count(scores), spacing(scores));
    let grids = pairs.filter(|(low, high)| high - low > finest);
    let grids = grids.map(|(low, high)| (misfits(low, high - low), high - low, low));
    // Of the grids that fit, the widest sets aside every kind of slip at once.
    let (_, spacing, through) =
        grids.filter(|&(misfits, ..)| too_few(misfits, all)).max_by_key(|grid| grid.1)?;
    Some((through, spacing))
}
