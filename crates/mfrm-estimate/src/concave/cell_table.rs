//! Tables over the cells and their categories.

use mfrm_model::Structure;

/// A number for each category of each cell.
#[derive(Clone)]
pub(super) struct CellTable {
    width: usize,
    pub(super) entries: Vec<f64>,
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
