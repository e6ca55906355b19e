//! One quantity in both fits.

use mfrm_table::Stat;
use serde::{Deserialize, Serialize};

/// One quantity in both fits.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Pair {
    /// In the first fit.
    pub reference: Stat,
    /// In the second.
    pub comparison: Stat,
}

impl Pair {
    /// The comparison less the reference.
    pub fn difference(self) -> Stat {
        self.reference.zip(self.comparison, |reference, comparison| comparison - reference)
    }

    /// The mean of the two.
    pub fn mean(self) -> Stat {
        self.reference.zip(self.comparison, |reference, comparison| 0.5 * (reference + comparison))
    }

    pub(super) fn of<T>([reference, comparison]: [T; 2], stat: impl Fn(T) -> Stat) -> Self {
        Self { reference: stat(reference), comparison: stat(comparison) }
    }

    /// Each side from its own origin.
    pub(super) fn less(self, origins: Self) -> Self {
        let sides = [(self.reference, origins.reference), (self.comparison, origins.comparison)];
        Self::of(sides, |(value, origin)| value.zip(origin, |value, origin| value - origin))
    }
}
