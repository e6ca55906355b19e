//! Ranks by fair mark, with their limits. The best is first, and equal marks share the better rank.
//!
//! The number of others whose true mark is above `x` has a mean `m(x)` and a variance `v(x)`. A limit of the rank
//! lies as far out as `m` does at the limit of the mark, with `z √v` added in quadrature. Marks scatter more
//! than true marks do, so the others are first drawn in, as empirical Bayes has it. That is done on the log odds
//! of a mark, where no true mark can spill past an end of the scale.

use mfrm_kernel::distributions::normal_cdf;
use mfrm_table::Reason;
use std::sync::LazyLock;

/// Marks closer than this, in categories, are equal.
pub(super) const TIE: f64 = 1e-9;
/// A normal distribution is followed this many SDs each way.
const TAIL: f64 = 4.5;
const NODES_PER_SD: f64 = 3.0;
const MOST_NODES: f64 = 4096.0;
/// Marks that vary no more than their errors may yet differ, so at most this share of the scatter is taken as error.
const MOST_SHRINKAGE: f64 = 0.8;

/// Some persons with one mark.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub(super) persons: f64,
    pub(super) fair: f64,
    pub(super) limits: Result<[f64; 2], Reason>,
    /// The distance between the raw marks that they could have had.
    pub(super) step: f64,
}

/// A place among the persons who have a mark.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Rank {
    pub(crate) rank: f64,
    /// The best and the worst.
    pub(crate) limits: Result<[f64; 2], Reason>,
}

/// A true mark, as a normal distribution.
#[derive(Clone, Copy)]
pub(super) struct Belief {
    pub(super) mean: f64,
    pub(super) sd: f64,
}

/// `m` and `v` at equally spaced marks.
struct Field {
    lowest: f64,
    spacing: f64,
    moments: Vec<[f64; 2]>,
}

/// The rank of each entry. Their limits are `reach` SDs from their marks, and true marks lie between the `ends`.
pub(super) fn ranks(entries: &[Entry], reach: f64, ends: [f64; 2]) -> Vec<Rank> {
    let mut order: Vec<(f64, usize)> = entries.iter().map(|entry| entry.fair).zip(0..).collect();
    order.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
    let (mut places, mut ahead) = (vec![0.0; entries.len()], 0.0);
    for tied in order.chunk_by(|a, b| a.0 - b.0 < TIE) {
        tied.iter().for_each(|&(_, entry)| places[entry] = ahead + 1.0);
        ahead += tied.iter().map(|&(_, entry)| entries[entry].persons).sum::<f64>();
    }
    let observed: Vec<Belief> = entries.iter().map(|entry| entry.in_log_odds(reach, ends)).collect();
    let beliefs = drawn_in(entries, &observed);
    let field = Field::new(entries, &beliefs);
    let rank = |((entry, own), rank): ((&Entry, Belief), f64)| {
        let limits = entry.limits.map(|[lower, upper]| {
            let [middle, _] = field.others_above(log_odds(entry.fair, ends, 0.0), own);
            let [rise, fall] = [upper, lower].map(|limit| {
                let [mean, variance] = field.others_above(log_odds(limit, ends, 0.0), own);
                ((mean - middle).powi(2) + reach * reach * variance).sqrt()
            });
            [(1.0 + middle - rise).round().clamp(1.0, rank), (1.0 + middle + fall).round().clamp(rank, ahead)]
        });
        Rank { rank, limits }
    };
    entries.iter().zip(beliefs).zip(places).map(rank).collect()
}

impl Entry {
    /// Half a step keeps an extreme mark finite. A mark without limits is taken as it is.
    fn in_log_odds(&self, reach: f64, ends: [f64; 2]) -> Belief {
        let mean = log_odds(self.fair, ends, 0.5 * self.step);
        let sides = self.limits.into_iter().flatten().map(|limit| (log_odds(limit, ends, 0.0) - mean).abs());
        let (sum, count) = sides
            .filter(|side| side.is_finite())
            .fold((0.0, 0.0), |(sum, count), side| (sum + side, count + 1.0));
        Belief { mean, sd: (sum / (reach * f64::max(count, 1.0))).max(TIE) }
    }
}

/// With this `margin` added at each end.
fn log_odds(mark: f64, [low, high]: [f64; 2], margin: f64) -> f64 {
    let side = |distance: f64| if distance > TIE { distance + margin } else { margin };
    (side(mark - low) / side(high - mark)).ln()
}

/// James and Stein's shrinkage, which is none for three persons or fewer.
fn drawn_in(entries: &[Entry], observed: &[Belief]) -> Vec<Belief> {
    let sum = |of: &dyn Fn(&Belief) -> f64| {
        entries.iter().zip(observed).map(|(entry, own)| entry.persons * of(own)).sum::<f64>()
    };
    let persons = sum(&|_| 1.0);
    let (mean, error) = (sum(&|own| own.mean) / persons, sum(&|own| own.sd * own.sd) / persons);
    let scatter = sum(&|own| (own.mean - mean).powi(2)).max(f64::MIN_POSITIVE);
    let shrinkage = ((persons - 3.0) * error / scatter).clamp(0.0, MOST_SHRINKAGE);
    let belief = |own: &Belief| {
        let kept = (1.0 - shrinkage) / (1.0 - shrinkage + shrinkage * own.sd * own.sd / error);
        Belief { mean: mean + kept * (own.mean - mean), sd: own.sd * kept.sqrt() }
    };
    observed.iter().map(belief).collect()
}

impl Belief {
    /// The probability of being above `mark`, to about 1e-5. A rank needs many, so it comes from a table.
    #[inline]
    pub(super) fn above(self, mark: f64) -> f64 {
        const INTERVALS: usize = 512;
        static TABLE: LazyLock<[f64; INTERVALS + 2]> = LazyLock::new(|| {
            std::array::from_fn(|node| match node {
                0 => 0.0,
                INTERVALS.. => 1.0,
                _ => normal_cdf(TAIL * (2.0 * node as f64 / INTERVALS as f64 - 1.0)),
            })
        });
        let place = (0.5 + (self.mean - mark) * (0.5 / (TAIL * self.sd))).clamp(0.0, 1.0) * INTERVALS as f64;
        let node = place as usize;
        TABLE[node] + (place - node as f64) * (TABLE[node + 1] - TABLE[node])
    }

    /// Where the probability stops being one, and where it becomes zero.
    pub(super) fn range(self) -> [f64; 2] {
        [self.mean - TAIL * self.sd, self.mean + TAIL * self.sd]
    }
}

impl Field {
    fn new(entries: &[Entry], beliefs: &[Belief]) -> Self {
        let lowest = beliefs.iter().map(|own| own.range()[0]).fold(f64::INFINITY, f64::min);
        let highest = beliefs.iter().map(|own| own.range()[1]).fold(lowest, f64::max);
        let typical = beliefs.iter().map(|own| own.sd).sum::<f64>() / beliefs.len() as f64;
        let spacing = (typical / NODES_PER_SD).max((highest - lowest) / MOST_NODES);
        let nodes = ((highest - lowest) / spacing) as usize + 3;
        // The persons who are surely above every node before each.
        let (mut moments, mut sure) = (vec![[0.0; 2]; nodes], vec![0.0; nodes]);
        for (entry, own) in entries.iter().zip(beliefs) {
            let [first, last] = own.range().map(|end| ((end - lowest) / spacing) as usize);
            sure[first] += entry.persons;
            for node in first..=last {
                let above = own.above(lowest + node as f64 * spacing);
                moments[node][0] += entry.persons * above;
                moments[node][1] += entry.persons * above * (1.0 - above);
            }
        }
        let mut ahead = 0.0;
        for (moments, sure) in moments.iter_mut().zip(sure).rev() {
            moments[0] += ahead;
            ahead += sure;
        }
        Self { lowest, spacing, moments }
    }

    /// `m` and `v` without one person who has this belief.
    fn others_above(&self, mark: f64, own: Belief) -> [f64; 2] {
        let place = ((mark - self.lowest) / self.spacing).clamp(0.0, (self.moments.len() - 2) as f64);
        let [left, right] = [place as usize, place as usize + 1].map(|node| {
            let (above, [mean, variance]) =
                (own.above(self.lowest + node as f64 * self.spacing), self.moments[node]);
            [mean - above, variance - above * (1.0 - above)]
        });
        [0, 1].map(|moment| (left[moment] + place.fract() * (right[moment] - left[moment])).max(0.0))
    }
}
