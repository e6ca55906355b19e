//! The order statistics that are a bootstrap's limits.

use mfrm_table::Level;

/// A level with more decimals than this is under 1e-13, and gives the same ranks as any other such.
const MOST_DECIMALS: u32 = 30;

/// With `B` replicates and `α` in each tail, the ranks `⌈Bα⌉` and `⌈B(1 - α)⌉`, counted from 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Ranks {
    replicates: usize,
    pub(super) lower: usize,
    pub(super) upper: usize,
}

impl Ranks {
    /// The level counts as the decimal that it prints as, so that 200 × 0.025 is exactly 5.
    pub(super) fn new(replicates: usize, level: Level) -> Self {
        let text = level.get().to_string();
        let digits = text.strip_prefix("0.").expect("a level is between 0 and 1");
        let (share, whole): (u128, u128) = match digits.len() as u32 {
            decimals @ ..=MOST_DECIMALS => (digits.parse().expect("these are digits"), 10u128.pow(decimals)),
            _ => (1, 10u128.pow(MOST_DECIMALS)),
        };
        let rank = |twice: u128| (replicates as u128 * twice).div_ceil(2 * whole) as usize;
        Self { replicates, lower: rank(whole - share), upper: rank(whole + share) }
    }

    /// The two order statistics, with every replicate that is not `known` beyond them both.
    pub(super) fn limits(self, known: &mut [f64]) -> [f64; 2] {
        known.sort_unstable_by(f64::total_cmp);
        let unresolved = self.replicates - known.len();
        let at = |rank: Option<usize>| known.get(rank?.checked_sub(1)?).copied();
        [
            at(self.lower.checked_sub(unresolved)).unwrap_or(f64::NEG_INFINITY),
            at(Some(self.upper)).unwrap_or(f64::INFINITY),
        ]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranks_are_exact_where_rounding_would_move_them() {
        let cases = [
            (499, 0.95, [13, 487]),
            (99, 0.95, [3, 97]),
            (19, 0.95, [1, 19]),
            (200, 0.95, [5, 195]),
            (1000, 0.99, [5, 995]),
            (20, 0.7, [3, 17]),
            (100_000, 1.0 - f64::EPSILON, [1, 100_000]),
            (10, 1e-300, [5, 6]),
        ];
        for (replicates, level, expected) in cases {
            let ranks = Ranks::new(replicates, Level::new(level).unwrap());
            assert_eq!([ranks.lower, ranks.upper], expected, "{replicates} at {level}");
        }
    }

    #[test]
    fn thirteen_unresolved_of_499_make_the_limits_infinite_and_twelve_do_not() {
        let limits = |unresolved: u32| {
            let mut known: Vec<f64> = (1..=499 - unresolved).rev().map(f64::from).collect();
            Ranks::new(499, Level::default()).limits(&mut known)
        };
        assert_eq!(limits(0), [13.0, 487.0]);
        assert_eq!(limits(12), [1.0, 487.0]);
        assert_eq!(limits(13), [f64::NEG_INFINITY, f64::INFINITY]);
    }
}
