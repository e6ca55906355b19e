//! From categories to the file's units.

use mfrm_design::Scale;
use mfrm_table::{Reason, Stat};

/// Turns categories into the file's units.
#[derive(Clone, Copy)]
pub(crate) struct Units<'a> {
    pub(crate) scale: &'a Scale,
    pub(crate) whole_reading: f64,
}

impl Units<'_> {
    pub(crate) fn mark(self, category: Result<f64, Reason>) -> Stat {
        category.map(|category| self.scale.score(category)).into()
    }

    pub(crate) fn limits(self, categories: Result<[f64; 2], Reason>) -> [Stat; 2] {
        [0, 1].map(|end| self.mark(categories.map(|limits| limits[end])))
    }

    pub(crate) fn difference(self, categories: Result<f64, Reason>) -> Stat {
        categories.map(|categories| categories * self.scale.spacing()).into()
    }

    pub(crate) fn total(self, average: Stat) -> Stat {
        average.map(|average| average * self.whole_reading)
    }
}
