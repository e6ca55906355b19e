//! How often each two cells have each total, among the pairs of one person's ratings.
//!
//! A pair with both ratings at the bottom of their scales, or both at the top, says nothing and is left out.

use crate::FitError;
use crate::concave::cell_table::CellTable;
use mfrm_integrate::Structure;
use mfrm_model::Responses;
use std::ops::Range;

/// Counting this many takes seconds.
const MOST_PAIRS: u64 = 4_000_000_000;
/// At 16 bytes each, the terms then stay within a gigabyte.
const MOST_TERMS: u64 = 50_000_000;

pub(super) struct Pairs<'a> {
    pub(super) structure: &'a Structure,
    pub(super) classes: Vec<Class>,
    /// The ratings in each cell and category, each counted once for every informative pair it is in.
    pub(super) observed: CellTable,
    /// The informative pairs of each person.
    per_person: Vec<f64>,
}

/// The terms whose cells lie on the same two scales and have the same total.
pub(super) struct Class {
    pub(super) scales: [usize; 2],
    pub(super) total: usize,
    pub(super) terms: Vec<Term>,
}

/// Two cells, and the number of pairs in them that have the class's total.
pub(super) struct Term {
    pub(super) cells: [u32; 2],
    pub(super) count: f64,
}

/// The totals of one cell with each cell that it meets.
struct Partners {
    totals: usize,
    /// Where each cell's counts start, or zero until it is met.
    start_of: Vec<usize>,
    met: Vec<u32>,
    counts: Vec<f64>,
}

impl<'a> Pairs<'a> {
    pub(super) fn count(structure: &'a Structure, responses: &Responses) -> Result<Self, FitError> {
        Self::weighted(structure, responses, |_| 1.0)
    }

    /// The terms count each pair with a `weight` that follows its person's number of ratings.
    pub(super) fn weighted(
        structure: &'a Structure,
        responses: &Responses,
        weight: fn(usize) -> f32,
    ) -> Result<Self, FitError> {
        let all: u64 = responses.persons().map(|own| pairs_among(own.len())).sum();
        if all > MOST_PAIRS {
            return Err(FitError::TooManyPairs { what: "pairs of ratings of one person", limit: MOST_PAIRS });
        }
        let ranges: Vec<_> = structure.scales.iter().map(|scale| scale.range()).collect();
        let (observed, per_person) = informative(structure, &ranges, responses);
        let totals = 2 * observed.width() - 1;
        let mut partners =
            Partners { totals, start_of: vec![0; structure.cells()], met: Vec::new(), counts: vec![0.0] };
        let by_cell = ByCell::new(structure.cells(), responses, weight);
        let scale_of = |cell: &u32| structure.scale_of[*cell as usize] as usize;
        let mut cells: Vec<u32> = (0..structure.cells() as u32).collect();
        cells.sort_by_key(scale_of);

        let (mut classes, mut terms) = (Vec::new(), 0);
        // For the scale in hand, the class that it has with each other scale and total, if it is recent.
        let mut class_of = vec![usize::MAX; ranges.len() * totals];
        for same_scale in cells.chunk_by(|a, b| scale_of(a) == scale_of(b)) {
            let (own, earlier) = (scale_of(&same_scale[0]), classes.len());
            for &cell in same_scale {
                by_cell.of(cell).iter().for_each(|later| partners.meet(responses, later));
                partners.drain(|partner, counts| {
                    let other = scale_of(&partner);
                    let informative = ranges[own].0 + ranges[other].0 + 1..ranges[own].1 + ranges[other].1;
                    for total in informative.filter(|&total| counts[total] > 0.0) {
                        let class = &mut class_of[other * totals + total];
                        if !(earlier..classes.len()).contains(class) {
                            *class = classes.len();
                            classes.push(Class { scales: [own, other], total, terms: Vec::new() });
                        }
                        classes[*class].terms.push(Term { cells: [cell, partner], count: counts[total] });
                        terms += 1;
                    }
                });
                if terms > MOST_TERMS {
                    return Err(FitError::TooManyPairs {
                        what: "distinct pairs of ratings",
                        limit: MOST_TERMS,
                    });
                }
            }
        }
        if classes.is_empty() {
            return Err(FitError::NoPairs);
        }
        Ok(Self { structure, classes, observed, per_person })
    }

    /// The informative pairs of each person. The memory of the counts is given back.
    pub(super) fn into_per_person(self) -> Vec<f64> {
        self.per_person
    }
}

fn pairs_among(ratings: usize) -> u64 {
    ratings as u64 * (ratings as u64).saturating_sub(1) / 2
}

/// The informative pairs, by cell and category and by person.
fn informative(
    structure: &Structure,
    ranges: &[(usize, usize)],
    responses: &Responses,
) -> (CellTable, Vec<f64>) {
    let mut observed = CellTable::zeros(structure);
    // 1 at the bottom of its scale, 2 at the top, 0 between.
    let end_of = |rating: usize| {
        let (bottom, top) = ranges[structure.scale_of[responses.cells[rating] as usize] as usize];
        let category = usize::from(responses.categories[rating]);
        usize::from(category == bottom) + 2 * usize::from(category == top && top > bottom)
    };
    let per_person = responses.persons().map(|own| {
        let mut at_end = [0; 3];
        own.clone().for_each(|rating| at_end[end_of(rating)] += 1);
        at_end[0] = 1;
        for rating in own.clone() {
            observed.of_mut(responses.cells[rating] as usize)[usize::from(responses.categories[rating])] +=
                (own.len() - at_end[end_of(rating)]) as f64;
        }
        (pairs_among(own.len()) - pairs_among(at_end[1]) - pairs_among(at_end[2])) as f64
    });
    let per_person = per_person.collect();
    (observed, per_person)
}

/// The positions from a rating to the end of its person's ratings, and the person's weight.
type Later = (Range<u32>, f32);

/// The ratings of each cell.
struct ByCell {
    starts: Vec<usize>,
    ranges: Vec<Later>,
}

impl ByCell {
    fn new(cells: usize, responses: &Responses, weight: fn(usize) -> f32) -> Self {
        let mut starts = vec![0; cells + 2];
        responses.cells.iter().for_each(|&cell| starts[cell as usize + 2] += 1);
        (2..starts.len()).for_each(|cell| starts[cell] += starts[cell - 1]);
        let mut ranges = vec![(0..0, 0.0); responses.cells.len()];
        for own in responses.persons() {
            for rating in own.clone() {
                let next = &mut starts[responses.cells[rating] as usize + 1];
                ranges[*next] = (rating as u32..own.end as u32, weight(own.len()));
                *next += 1;
            }
        }
        Self { starts, ranges }
    }

    fn of(&self, cell: u32) -> &[Later] {
        &self.ranges[self.starts[cell as usize]..self.starts[cell as usize + 1]]
    }
}

impl Partners {
    /// Counts the pairs of the first of `ratings` with the rest.
    #[inline]
    fn meet(&mut self, responses: &Responses, (ratings, weight): &Later) {
        let own = usize::from(responses.categories[ratings.start as usize]);
        let later = ratings.start as usize + 1..ratings.end as usize;
        for (&cell, &category) in responses.cells[later.clone()].iter().zip(&responses.categories[later]) {
            let start = &mut self.start_of[cell as usize];
            if *start == 0 {
                *start = self.counts.len();
                self.counts.resize(*start + self.totals, 0.0);
                self.met.push(cell);
            }
            self.counts[*start + own + usize::from(category)] += f64::from(*weight);
        }
    }

    /// Hands over each cell that was met with its count of each total, and starts afresh.
    fn drain(&mut self, mut take: impl FnMut(u32, &[f64])) {
        for (cell, counts) in self.met.drain(..).zip(self.counts[1..].chunks_exact(self.totals)) {
            take(cell, counts);
            self.start_of[cell as usize] = 0;
        }
        self.counts.truncate(1);
    }
}
