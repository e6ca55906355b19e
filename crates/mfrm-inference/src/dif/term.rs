//! The terms of the analysis of variance.

use std::collections::BTreeMap;

/// A product of some factors, and perhaps of the class intervals.
pub(super) struct Term {
    /// By position, rising.
    pub(super) factors: Vec<usize>,
    /// Whether it is free of the class intervals.
    pub(super) uniform: bool,
    /// For each class, the number of its combination of those variables' levels.
    pub(super) level_of: Vec<usize>,
    pub(super) levels: usize,
}

impl Term {
    /// The class intervals; then each product of up to `most` factors, the shorter first; then each of those by
    /// the class intervals. `groups` has each group's level of every factor.
    pub(super) fn all(factors: usize, most: usize, groups: &[&Vec<u32>], intervals: usize) -> Vec<Self> {
        let mut products = vec![Vec::new()];
        for factor in 0..factors {
            let longer: Vec<Vec<usize>> = products.iter().map(|own| [own, &[factor][..]].concat()).collect();
            products.extend(longer);
        }
        products.retain(|product| (1..=most).contains(&product.len()));
        products.sort_by_key(Vec::len);
        let mut terms = vec![Self::new(&[], false, groups, intervals)];
        for uniform in [true, false] {
            terms.extend(products.iter().map(|product| Self::new(product, uniform, groups, intervals)));
        }
        terms
    }

    /// Whether it has every variable of `other`.
    pub(super) fn contains(&self, other: &Self) -> bool {
        (other.uniform || !self.uniform) && other.factors.iter().all(|factor| self.factors.contains(factor))
    }

    /// Whether it is `other` times further factors.
    pub(super) fn refines(&self, other: &Self) -> bool {
        self.uniform == other.uniform && self.factors.len() > other.factors.len() && self.contains(other)
    }

    fn new(factors: &[usize], uniform: bool, groups: &[&Vec<u32>], intervals: usize) -> Self {
        let mut numbers = BTreeMap::new();
        let level = |class: usize| {
            let levels: Vec<u32> = factors.iter().map(|&factor| groups[class / intervals][factor]).collect();
            let next = numbers.len();
            *numbers.entry((levels, (!uniform).then_some(class % intervals))).or_insert(next)
        };
        let level_of = (0..groups.len() * intervals).map(level).collect();
        Self { factors: factors.to_vec(), uniform, level_of, levels: numbers.len() }
    }
}
