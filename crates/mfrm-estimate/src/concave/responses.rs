//! The ratings that inform a calibration, person by person, and tables over their cells and categories.

use crate::Layout;
use mfrm_design::Ratings;
use mfrm_integrate::Structure;
use std::ops::Range;

/// Each counted person's ratings, in the order of their cells.
pub(super) struct Responses {
    starts: Vec<usize>,
    pub(super) cells: Vec<u32>,
    pub(super) categories: Vec<u8>,
}

/// A number for each category of each cell.
#[derive(Clone)]
pub(super) struct CellTable {
    width: usize,
    pub(super) entries: Vec<f64>,
}

impl Responses {
    pub(super) fn new(layout: &Layout, ratings: &Ratings) -> Self {
        let (cells, categories) = (Vec::with_capacity(ratings.len()), Vec::with_capacity(ratings.len()));
        let mut responses = Self { starts: vec![0], cells, categories };
        let mut sorted = Vec::new();
        for own in layout.counted_ratings(ratings) {
            sorted.clear();
            sorted.extend(own.map(|(cell, category)| u64::from(cell) << 8 | u64::from(category)));
            sorted.sort_unstable();
            responses.cells.extend(sorted.iter().map(|&key| (key >> 8) as u32));
            responses.categories.extend(sorted.iter().map(|&key| key as u8));
            responses.starts.push(responses.cells.len());
        }
        responses
    }

    /// The persons who pass a test of their cells, and the others.
    pub(super) fn partition(&self, passes: impl Fn(&[u32]) -> bool) -> [Self; 2] {
        let mut parts = [0, 1].map(|_| Self { starts: vec![0], cells: Vec::new(), categories: Vec::new() });
        for own in self.persons() {
            let part = &mut parts[usize::from(!passes(&self.cells[own.clone()]))];
            part.cells.extend(&self.cells[own.clone()]);
            part.categories.extend(&self.categories[own]);
            part.starts.push(part.cells.len());
        }
        parts
    }

    /// The positions of each person's ratings.
    pub(super) fn persons(&self) -> impl ExactSizeIterator<Item = Range<usize>> {
        self.starts.windows(2).map(|ends| ends[0]..ends[1])
    }
}

impl CellTable {
    pub(super) fn zeros(structure: &Structure) -> Self {
        let width = structure.scales.iter().map(|scale| scale.used.len()).max().unwrap_or(1);
        Self { width, entries: vec![0.0; width * structure.cells()] }
    }

    /// The number of categories of the longest scale.
    pub(super) fn width(&self) -> usize {
        self.width
    }

    #[inline]
    pub(super) fn of(&self, cell: usize) -> &[f64] {
        &self.entries[cell * self.width..][..self.width]
    }

    #[inline]
    pub(super) fn of_mut(&mut self, cell: usize) -> &mut [f64] {
        &mut self.entries[cell * self.width..][..self.width]
    }

    /// Taking the entries as counts, the statistic that multiplies each parameter: a level's total
    /// score, or a category's count. For expected less observed counts, that is the gradient.
    pub(super) fn statistics(&self, structure: &Structure) -> Vec<f64> {
        let mut statistics = vec![0.0; structure.parameters];
        for cell in 0..structure.cells() {
            spread(structure, cell, self.of(cell), |parameter, amount| statistics[parameter] += amount);
        }
        statistics
    }
}

/// Hands each parameter of a cell its share of counts in the cell's categories.
#[inline]
pub(super) fn spread(structure: &Structure, cell: usize, counts: &[f64], mut add: impl FnMut(usize, f64)) {
    let scale = &structure.scales[structure.scale_of[cell] as usize];
    let mut total = 0.0;
    for (category, &count) in counts[..scale.used.len()].iter().enumerate() {
        add(scale.first + category, count);
        total += category as f64 * count;
    }
    effects(structure, cell).iter().for_each(|&effect| add(effect as usize, total));
}

/// A cell's effects without the origin, which these methods hold at zero.
#[inline]
pub(super) fn effects(structure: &Structure, cell: usize) -> &[u32] {
    &structure.effects_of(cell)[..structure.width - 1]
}
