//! The chance that a true mark is among the best few.
//!
//! Each true mark is normal between its limits, independently of the rest. A person at `x` has a place if
//! fewer than `places` others are above `x`, and that chance is summed over bins of `x`.

use super::ranks::{Belief, Entry, TIE};
use mfrm_kernel::distributions::normal_cdf;
use mfrm_kernel::root::falling_root;

const BINS: usize = 200;
/// Up to this many persons times places, the number above is counted exactly. Past it, it is nearly normal.
const MOST_EXACT: f64 = 50_000.0;
/// The number above strays no further than this many SDs.
const STRAY: f64 = 6.0;

/// The chance for one person of each entry. Over all the persons, the chances add up to `places`.
pub(super) fn chances(entries: &[Entry], reach: f64, places: usize) -> Vec<f64> {
    let persons: f64 = entries.iter().map(|entry| entry.persons).sum();
    if places as f64 >= persons {
        return vec![1.0; entries.len()];
    }
    let belief = |entry: &Entry| {
        let [lower, upper] = entry.limits.unwrap_or([entry.fair; 2]);
        Belief { mean: 0.5 * (lower + upper), sd: (0.5 * (upper - lower) / reach).max(TIE) }
    };
    let beliefs: Vec<Belief> = entries.iter().map(belief).collect();
    let above = |mark: f64| beliefs.iter().map(|own| own.above(mark)).collect::<Vec<_>>();
    // The last place lies between the marks with surely too many, and surely too few, above them.
    let [lowest, highest] = [1.0, -1.0].map(|side| {
        crossing(&beliefs, |mark| {
            let [mean, variance] = moments(entries, &above(mark));
            mean - side * STRAY * variance.sqrt() > places as f64 + 0.5 * side
        })
    });
    let (mut chances, mut beyond) = (above(highest), above(highest));
    for bin in (0..BINS).rev() {
        let at = |share: f64| above(lowest + (highest - lowest) * (bin as f64 + share) / BINS as f64);
        let (edge, middle) = (at(0.0), at(0.5));
        let count = if persons * places as f64 <= MOST_EXACT { room_exactly } else { room_roughly };
        for (entry, room) in count(entries, &middle, places).into_iter().enumerate() {
            chances[entry] += (edge[entry] - beyond[entry]) * room;
        }
        beyond = edge;
    }
    filling(entries, chances, places as f64)
}

/// The mark at which `holds` turns false.
fn crossing(beliefs: &[Belief], holds: impl Fn(f64) -> bool) -> f64 {
    let mut low = beliefs.iter().map(|own| own.range()[0]).fold(f64::INFINITY, f64::min);
    let mut high = beliefs.iter().map(|own| own.range()[1]).fold(low, f64::max);
    for _ in 0..24 {
        let middle = 0.5 * (low + high);
        *(if holds(middle) { &mut low } else { &mut high }) = middle;
    }
    0.5 * (low + high)
}

/// The mean and the variance of the number above.
fn moments(entries: &[Entry], above: &[f64]) -> [f64; 2] {
    entries.iter().zip(above).fold([0.0; 2], |[mean, variance], (entry, above)| {
        [mean + entry.persons * above, variance + entry.persons * above * (1.0 - above)]
    })
}

/// For a person of each entry, the chance that fewer than `places` others are above.
fn room_roughly(entries: &[Entry], above: &[f64], places: usize) -> Vec<f64> {
    let [mean, variance] = moments(entries, above);
    let room = |own: &f64| {
        let sd = (variance - own * (1.0 - own)).max(f64::MIN_POSITIVE).sqrt();
        normal_cdf((places as f64 - 0.5 - (mean - own)) / sd)
    };
    above.iter().map(room).collect()
}

/// As [`room_roughly`], from the distributions of the count among the persons before and after each.
fn room_exactly(entries: &[Entry], above: &[f64], places: usize) -> Vec<f64> {
    let add = |counts: &mut [f64], above: f64, persons: f64| {
        for _ in 0..persons as usize {
            (1..places).rev().for_each(|count| counts[count] += above * (counts[count - 1] - counts[count]));
            counts[0] *= 1.0 - above;
        }
    };
    // The same recursion serves the chance of at most each count, which starts at one.
    let (mut at_most, mut later) = (vec![1.0; places], Vec::with_capacity(entries.len() * places));
    for (entry, &above) in entries.iter().zip(above).rev() {
        add(&mut at_most, above, entry.persons - 1.0);
        later.extend(at_most.iter().rev());
        add(&mut at_most, above, 1.0);
    }
    let mut earlier: Vec<f64> = (0..places).map(|count| f64::from(count == 0)).collect();
    let room = |((entry, &above), later): ((&Entry, &f64), &[f64])| {
        let room = mfrm_linalg::dot(&earlier, later);
        add(&mut earlier, above, entry.persons);
        room
    };
    entries.iter().zip(above).zip(later.rchunks(places)).map(room).collect()
}

/// Moves all the log odds alike, so that the approximations leave no place over or short.
fn filling(entries: &[Entry], chances: Vec<f64>, places: f64) -> Vec<f64> {
    let moved = |shift: f64| -> Vec<f64> {
        let odds = shift.exp();
        chances
            .iter()
            .map(|chance| chance.clamp(0.0, 1.0))
            .map(|chance| odds * chance / (1.0 - chance + odds * chance))
            .collect()
    };
    let shift = falling_root(0.0, 1e-9, |shift| {
        let [mean, variance] = moments(entries, &moved(shift));
        (places - mean, variance)
    });
    moved(shift.filter(|shift| shift.abs() < 1.0).unwrap_or(0.0))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn entry(persons: f64, fair: f64, sd: f64) -> Entry {
        Entry { persons, fair, limits: Ok([fair - 2.0 * sd, fair + 2.0 * sd]), step: 0.1 }
    }

    #[test]
    fn the_better_of_two_wins_as_the_normal_difference_says() {
        let found = chances(&[entry(1.0, 2.5, 0.3), entry(1.0, 2.0, 0.4)], 2.0, 1);
        assert!((found[0] - 0.841_345).abs() < 2e-4 && (found[1] - 0.158_655).abs() < 2e-4, "{found:?}");
    }

    #[test]
    fn equals_share_the_places_that_are_left() {
        for equals in [9.0, 90_000.0] {
            let entries = [entry(equals, 2.0, 0.1), entry(2.0, 9.0, 0.1), entry(3.0, -9.0, 0.1)];
            let found = chances(&entries, 2.0, 2 + equals as usize / 3);
            assert!((found[0] - 1.0 / 3.0).abs() < 1e-4 && found[1] > 0.9999 && found[2] < 1e-4, "{found:?}");
        }
    }
}
