//! Each person's ratings by cell, and the persons whom nothing tells apart.
//!
//! A person enters any likelihood through their cells and their total alone. Persons with the same cells
//! share a *bundle*, and those of a bundle with the same total are a *group*.

use rustc_hash::FxHashMap;
use std::ops::Range;

const NO_GROUP: u32 = u32::MAX;

/// Some persons' ratings, person after person, in the order of their cells.
#[derive(Clone, Debug)]
pub struct Responses {
    /// The cell of each rating.
    pub cells: Vec<u32>,
    /// The category of each rating.
    pub categories: Vec<u8>,
    starts: Vec<u32>,
}

/// [`Responses`] in bundles and groups, each numbered in the order of its first person.
#[derive(Clone, Debug)]
pub struct Groups {
    /// The ratings of every person.
    pub responses: Responses,
    bundle_of: Vec<u32>,
    /// The first person of each bundle.
    bundles: Vec<u32>,
    group_of: Vec<u32>,
    groups: Vec<Members>,
}

#[derive(Clone, Copy, Debug)]
struct Members {
    first: u32,
    persons: u32,
    total: u32,
}

/// The ratings of a group's first person.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Group<'a> {
    /// Their cells, rising.
    pub cells: &'a [u32],
    /// Their categories. Only the sum is the same for all the group.
    pub categories: &'a [u8],
    /// That sum.
    pub total: f64,
    /// The number of persons.
    pub persons: u32,
    /// The position of their bundle.
    pub bundle: usize,
    /// The position of the first of them.
    pub first: usize,
}

impl Responses {
    /// From each person's `(cell, category)`, in any order.
    pub fn new<Own: IntoIterator<Item = (u32, u8)>>(persons: impl Iterator<Item = Own>) -> Self {
        let (mut responses, mut sorted) =
            (Self { cells: Vec::new(), categories: Vec::new(), starts: vec![0] }, Vec::new());
        for own in persons {
            sorted.clear();
            sorted.extend(own.into_iter().map(|(cell, category)| u64::from(cell) << 8 | u64::from(category)));
            sorted.sort_unstable();
            responses.cells.extend(sorted.iter().map(|&key| (key >> 8) as u32));
            responses.categories.extend(sorted.iter().map(|&key| key as u8));
            responses.starts.push(responses.cells.len() as u32);
        }
        responses
    }

    /// The positions of each person's ratings.
    pub fn persons(&self) -> impl ExactSizeIterator<Item = Range<usize>> + Clone {
        self.starts.windows(2).map(|ends| ends[0] as usize..ends[1] as usize)
    }

    /// One person's cells and categories.
    #[inline]
    pub fn of(&self, person: usize) -> (&[u32], &[u8]) {
        let own = self.starts[person] as usize..self.starts[person + 1] as usize;
        (&self.cells[own.clone()], &self.categories[own])
    }

    /// The persons whose cells pass a test.
    #[must_use]
    pub fn only(&self, passes: impl Fn(&[u32]) -> bool) -> Self {
        let chosen = self.persons().filter(|own| passes(&self.cells[own.clone()]));
        Self::new(chosen.map(|own| own.map(|rating| (self.cells[rating], self.categories[rating]))))
    }
}

impl Groups {
    /// A person without ratings is in no group.
    pub fn new(responses: Responses) -> Self {
        Self::of_kinds(responses, |_| 0)
    }

    /// With persons in one group only if they are also of one `kind`.
    pub fn of_kinds(responses: Responses, kind: impl Fn(usize) -> u32) -> Self {
        let (mut bundles, mut groups) = (Vec::new(), Vec::<Members>::new());
        let (mut bundle_at, mut group_at) = (FxHashMap::default(), FxHashMap::default());
        let place = |person: usize| {
            let ((cells, categories), first) = (responses.of(person), person as u32);
            let bundle = *bundle_at.entry(cells).or_insert_with(|| {
                bundles.push(first);
                bundles.len() as u32 - 1
            });
            if cells.is_empty() {
                return (bundle, NO_GROUP);
            }
            let total = categories.iter().map(|&category| u32::from(category)).sum();
            let group = *group_at.entry((bundle, total, kind(person))).or_insert_with(|| {
                groups.push(Members { first, persons: 0, total });
                groups.len() as u32 - 1
            });
            groups[group as usize].persons += 1;
            (bundle, group)
        };
        let (bundle_of, group_of) = (0..responses.persons().len()).map(place).unzip();
        Self { responses, bundle_of, bundles, group_of, groups }
    }

    /// The number of groups.
    pub fn len(&self) -> usize {
        self.groups.len()
    }

    /// Whether nobody has a rating.
    pub fn is_empty(&self) -> bool {
        self.groups.is_empty()
    }

    /// One group.
    #[inline]
    pub fn get(&self, group: usize) -> Group<'_> {
        let Members { first, persons, total } = self.groups[group];
        let (cells, categories) = self.responses.of(first as usize);
        Group {
            cells,
            categories,
            total: total.into(),
            persons,
            bundle: self.bundle_of[first as usize] as usize,
            first: first as usize,
        }
    }

    /// Every group.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Group<'_>> + Clone {
        (0..self.len()).map(|group| self.get(group))
    }

    /// A person's group.
    #[inline]
    pub fn of_person(&self, person: usize) -> Option<usize> {
        Some(self.group_of[person]).filter(|&group| group != NO_GROUP).map(|group| group as usize)
    }

    /// The group of each person in turn.
    pub fn of_persons(&self) -> impl Iterator<Item = Option<usize>> + '_ {
        (0..self.group_of.len()).map(|person| self.of_person(person))
    }

    /// The bundle of each person.
    pub fn bundle_of(&self) -> &[u32] {
        &self.bundle_of
    }

    /// The number of bundles. One is empty if some person has no ratings.
    pub fn bundles(&self) -> usize {
        self.bundles.len()
    }

    /// The cell of each rating of a bundle, rising.
    #[inline]
    pub fn bundle(&self, bundle: usize) -> &[u32] {
        self.responses.of(self.bundles[bundle] as usize).0
    }
}

impl Group<'_> {
    /// Each distinct cell, with its number of ratings.
    pub fn counted_cells(&self) -> impl Iterator<Item = (usize, usize)> + Clone + '_ {
        self.cells.chunk_by(|a, b| a == b).map(|same| (same[0] as usize, same.len()))
    }
}
