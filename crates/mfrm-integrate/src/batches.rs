//! Persons' ratings as sufficient statistics, in batches that can be summed apart.
//!
//! A person enters the likelihood only through the cells they were rated in, their total, and their prior mean.
//! A *block* is one rater's cells for a person, a *panel* is a list of blocks with a prior mean, and a *group* is
//! the persons who share a panel and a total. With halo, a block has its own total too, and so a panel has one
//! group. A *tier* is the panels with similar numbers of ratings, which share a grid.

use crate::Tier;
use mfrm_linalg::Pattern;
use std::ops::Range;
use std::sync::Arc;

/// Panels of one tier, with the blocks and cells that they use.
#[derive(Clone, Debug, Default)]
pub(crate) struct Batch {
    pub(crate) tier: usize,
    /// Positions in the structure. Blocks refer to cells by their place in this list.
    pub(crate) cells: Vec<u32>,
    pub(crate) blocks: Vec<Block>,
    pub(crate) panels: Vec<Panel>,
    /// Whether each panel's rows end with that of its prior mean, which is numbered after the blocks.
    pub(crate) has_means: bool,
    /// With halo, the blocks in an order that brings those of the same cells together.
    pub(crate) by_cells: Vec<u32>,
    pub(crate) block_cells: Vec<u32>,
    pub(crate) panel_rows: Vec<u32>,
    pub(crate) mean_terms: Vec<(u32, f64)>,
    pub(crate) groups: Vec<Group>,
}

#[derive(Clone, Debug)]
pub(crate) struct Block {
    pub(crate) rater: u32,
    pub(crate) cells: Range<u32>,
    /// The reading's total, if there is halo.
    pub(crate) total: f64,
}

#[derive(Clone, Debug)]
pub(crate) struct Panel {
    pub(crate) rows: Range<u32>,
    pub(crate) terms: Range<u32>,
    pub(crate) groups: Range<u32>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Group {
    pub(crate) total: f64,
    pub(crate) persons: f64,
}

/// All the batches, in the shards that threads take.
#[derive(Clone, Debug)]
pub(crate) struct Compiled {
    pub(crate) shards: Vec<Vec<Batch>>,
    /// How many shards may be summed at the same time. Each takes memory of its own.
    pub(crate) at_once: usize,
    pub(crate) tiers: Vec<Tier>,
    /// Whether any person has two raters, or a rater and a pool.
    pub(crate) coupled: bool,
    /// Which raters and pools meet, where that makes their matrix worth storing as sparse.
    pub(crate) pattern: Option<Arc<Pattern>>,
    /// The cost of one pass, in units of a few vector operations.
    pub(crate) work: usize,
}

impl Batch {
    #[inline(always)]
    pub(crate) fn cells_of(&self, block: &Block) -> &[u32] {
        slice(&self.block_cells, &block.cells)
    }

    /// A panel's blocks, in the order of their raters, and then any row of its prior mean.
    #[inline(always)]
    pub(crate) fn rows_of(&self, panel: &Panel) -> &[u32] {
        slice(&self.panel_rows, &panel.rows)
    }

    /// A panel's blocks alone.
    #[inline(always)]
    pub(crate) fn blocks_of(&self, panel: &Panel) -> &[u32] {
        let rows = self.rows_of(panel);
        &rows[..rows.len() - usize::from(self.has_means)]
    }

    /// A panel's prior mean as `(parameter, weight)`: the pools in rising order, then the slopes.
    #[inline(always)]
    pub(crate) fn terms_of(&self, panel: &Panel) -> &[(u32, f64)] {
        slice(&self.mean_terms, &panel.terms)
    }

    /// A panel's groups, lowest total first.
    #[inline(always)]
    pub(crate) fn groups_of(&self, panel: &Panel) -> &[Group] {
        slice(&self.groups, &panel.groups)
    }

    /// With halo, each set of blocks that differ in their totals alone.
    pub(crate) fn families(&self) -> impl Iterator<Item = &[u32]> {
        self.by_cells.chunk_by(|&a, &b| self.blocks[a as usize].cells == self.blocks[b as usize].cells)
    }

    /// With no spread of ability a person's blocks are independent, so each can stand as a panel.
    pub(crate) fn pooled(&self) -> Self {
        let mut groups = vec![Group { total: 0.0, persons: 0.0 }; self.blocks.len()];
        for panel in &self.panels {
            let persons: f64 = self.groups_of(panel).iter().map(|group| group.persons).sum();
            self.blocks_of(panel).iter().for_each(|&block| groups[block as usize].persons += persons);
        }
        let blocks = 0..self.blocks.len() as u32;
        let alone = |block| Panel { rows: block..block + 1, terms: 0..0, groups: block..block + 1 };
        Self {
            tier: self.tier,
            cells: self.cells.clone(),
            blocks: self.blocks.clone(),
            by_cells: self.by_cells.clone(),
            block_cells: self.block_cells.clone(),
            panels: blocks.clone().map(alone).collect(),
            panel_rows: blocks.collect(),
            groups,
            ..Self::default()
        }
    }
}

#[inline(always)]
fn slice<'a, T>(items: &'a [T], range: &Range<u32>) -> &'a [T] {
    &items[range.start as usize..range.end as usize]
}
