//! Persons with the same cells and the same total have the same measure, so each such group is measured once.

use rustc_hash::FxHashMap;
use std::ops::Range;

const NO_GROUP: u32 = u32::MAX;

/// The distinct pairs of cells and total among some persons.
#[derive(Clone, Debug)]
pub(crate) struct Groups {
    /// The cell of each rating of each group, rising within a group. A position here is a *slot*.
    cells: Vec<u32>,
    starts: Vec<u32>,
    totals: Vec<u32>,
    of_person: Vec<u32>,
}

/// The ratings of any one person of a group.
#[derive(Clone, Copy)]
pub(crate) struct Group<'a> {
    pub(crate) cells: &'a [u32],
    /// The sum of the categories.
    pub(crate) total: f64,
}

impl Groups {
    /// From each person's `(cell, category)`. A person without any is in no group.
    pub(crate) fn new<Own: Iterator<Item = (u32, u8)>>(persons: impl Iterator<Item = Own>) -> Self {
        // Each person's key is their sorted cells and then their total.
        let (mut keys, mut ends) = (Vec::new(), vec![0]);
        for own in persons {
            let (start, mut total) = (keys.len(), 0);
            for (cell, category) in own {
                keys.push(cell);
                total += u32::from(category);
            }
            keys[start..].sort_unstable();
            keys.push(total);
            ends.push(keys.len());
        }
        let (mut cells, mut starts, mut totals) = (Vec::new(), vec![0], Vec::new());
        let mut seen = FxHashMap::default();
        let group_of = |ends: &[usize]| match &keys[ends[0]..ends[1]] {
            [] | [_] => NO_GROUP,
            key @ [own @ .., total] => *seen.entry(key).or_insert_with(|| {
                cells.extend_from_slice(own);
                starts.push(cells.len() as u32);
                totals.push(*total);
                totals.len() as u32 - 1
            }),
        };
        let of_person = ends.windows(2).map(group_of).collect();
        Self { cells, starts, totals, of_person }
    }

    pub(crate) fn len(&self) -> usize {
        self.totals.len()
    }

    pub(crate) fn get(&self, group: usize) -> Group<'_> {
        Group { cells: &self.cells[self.slots(group..group + 1)], total: f64::from(self.totals[group]) }
    }

    /// The slots of a run of groups.
    pub(crate) fn slots(&self, groups: Range<usize>) -> Range<usize> {
        self.starts[groups.start] as usize..self.starts[groups.end] as usize
    }

    /// The group of each person, in the order in which they were given.
    pub(crate) fn of_persons(&self) -> impl Iterator<Item = Option<usize>> + '_ {
        (0..self.of_person.len()).map(|person| self.of_person(person))
    }

    pub(crate) fn of_person(&self, person: usize) -> Option<usize> {
        Some(self.of_person[person]).filter(|&group| group != NO_GROUP).map(|group| group as usize)
    }

    /// The first slot of a group that has this cell.
    pub(crate) fn slot_of(&self, group: usize, cell: usize) -> usize {
        self.starts[group] as usize + self.get(group).cells.partition_point(|&other| (other as usize) < cell)
    }
}

impl Group<'_> {
    /// Each distinct cell, with its number of ratings.
    pub(crate) fn counted_cells(&self) -> impl Iterator<Item = (usize, usize)> + Clone + '_ {
        self.cells.chunk_by(|a, b| a == b).map(|same| (same[0] as usize, same.len()))
    }
}
