//! Compiles persons' ratings to sufficient statistics, in batches that can be summed apart.
//!
//! A person enters the likelihood only through the cells they were rated in and their total.
//! A *block* is one rater's cells for a person, a *panel* is a bundle as a list of blocks, and a *group* is the
//! persons who share a panel and a total. A *tier* is the panels with similar numbers of ratings,
//! which share a grid. The cut into batches and shards depends on the data alone, never on threads.

use mfrm_linalg::Pattern;
use mfrm_model::{Groups, Structure};
use rustc_hash::FxHashMap;
use std::ops::Range;
use std::sync::Arc;

/// A batch tabulates at most about this many vectors, which bounds the memory of a pass.
const BATCH_VECTORS: usize = 600_000;
/// Less work than this does not repay a thread.
const SHARD_WORK: usize = 40_000;
const MOST_SHARDS: usize = 4;

/// Panels of one tier, with the blocks and cells that they use.
#[derive(Clone, Debug, Default)]
pub(crate) struct Batch {
    pub(crate) tier: usize,
    /// Positions in the structure. Blocks refer to cells by their place in this list.
    pub(crate) cells: Vec<u32>,
    pub(crate) blocks: Vec<Block>,
    pub(crate) panels: Vec<Panel>,
    block_cells: Vec<u32>,
    panel_blocks: Vec<u32>,
    groups: Vec<Group>,
}

#[derive(Clone, Debug)]
pub(crate) struct Block {
    pub(crate) rater: u32,
    cells: Range<u32>,
}

#[derive(Clone, Debug)]
pub(crate) struct Panel {
    blocks: Range<u32>,
    groups: Range<u32>,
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
    /// The most ratings of any person in each tier.
    pub(crate) tiers: Vec<usize>,
    /// Whether any person has two raters.
    pub(crate) coupled: bool,
    /// Which raters meet, where that makes their matrix worth storing as sparse.
    pub(crate) pattern: Option<Arc<Pattern>>,
    /// The cost of one pass, in units of a few vector operations.
    pub(crate) work: usize,
}

impl Batch {
    #[inline(always)]
    pub(crate) fn cells_of(&self, block: &Block) -> &[u32] {
        slice(&self.block_cells, &block.cells)
    }

    /// A panel's blocks, in the order of their raters.
    #[inline(always)]
    pub(crate) fn blocks_of(&self, panel: &Panel) -> &[u32] {
        slice(&self.panel_blocks, &panel.blocks)
    }

    /// A panel's groups, lowest total first.
    #[inline(always)]
    pub(crate) fn groups_of(&self, panel: &Panel) -> &[Group] {
        slice(&self.groups, &panel.groups)
    }

    /// With no spread of ability a person's blocks are independent, so each can stand as a panel.
    pub(crate) fn pooled(&self) -> Self {
        let mut groups = vec![Group { total: 0.0, persons: 0.0 }; self.blocks.len()];
        for panel in &self.panels {
            let persons: f64 = self.groups_of(panel).iter().map(|group| group.persons).sum();
            self.blocks_of(panel).iter().for_each(|&block| groups[block as usize].persons += persons);
        }
        let blocks = 0..self.blocks.len() as u32;
        Self {
            tier: self.tier,
            cells: self.cells.clone(),
            blocks: self.blocks.clone(),
            block_cells: self.block_cells.clone(),
            panels: blocks
                .clone()
                .map(|block| Panel { blocks: block..block + 1, groups: block..block + 1 })
                .collect(),
            panel_blocks: blocks.collect(),
            groups,
        }
    }
}

#[inline(always)]
fn slice<'a, T>(items: &'a [T], range: &Range<u32>) -> &'a [T] {
    &items[range.start as usize..range.end as usize]
}

/// A panel before it is placed in a batch.
struct Draft<'a> {
    cells: &'a [u32],
    /// Its place in the sorted list of groups.
    groups: Range<usize>,
    raters: usize,
    tier: usize,
    work: usize,
}

pub(crate) fn compile(structure: &Structure, groups: &Groups) -> Compiled {
    let (mut drafts, groups) = find_panels(structure, groups);
    let tiers = assign_tiers(&mut drafts);
    drafts.sort_by_key(|draft| (draft.tier, draft.cells[0]));

    let coupled = drafts.iter().any(|draft| draft.raters > 1);
    // About how many vectors of nodes a tier's grid has.
    let vectors = |tier: usize| 3 + 3 * tiers[tier].isqrt();
    let rows: usize =
        structure.scale_of.iter().map(|&scale| structure.scales[scale as usize].used.len() + 3).sum();
    let work = drafts.iter().map(|draft| draft.work).sum::<usize>() + rows * vectors(0) / 3;
    let panels = drafts
        .iter()
        .map(|draft| by_rater(structure, draft.cells).map(|cells| structure.rater_of(cells[0] as usize)));
    let pattern = Pattern::of_cliques(structure.raters, panels).map(Arc::new);
    let entries = pattern.as_ref().map_or(structure.raters.pow(2) / 2, |pattern| pattern.entries());
    // Each shard has its own rater matrix, which must be worth adding up.
    let least = SHARD_WORK.max(if coupled { entries } else { 0 });
    let shard_count = 1 << (work / least).clamp(1, MOST_SHARDS).ilog2();
    let share = drafts.iter().map(|draft| draft.work).sum::<usize>().div_ceil(shard_count);

    let mut shards = vec![Vec::new(); shard_count];
    let mut filler = Filler::new(structure);
    let (mut done, mut shard) = (0, 0);
    for draft in &drafts {
        let due = done / share;
        if due != shard
            || draft.tier != filler.batch.tier
            || filler.categories * vectors(draft.tier) > BATCH_VECTORS
        {
            shards[shard].extend(filler.take());
            (shard, filler.batch.tier) = (due, draft.tier);
        }
        filler.add(draft.cells, &groups[draft.groups.clone()]);
        done += draft.work;
    }
    shards[shard].extend(filler.take());
    Compiled { shards, tiers, coupled, pattern, work }
}

/// A panel for each bundle, and each one's groups in rising order of their totals.
fn find_panels<'a>(structure: &Structure, groups: &'a Groups) -> (Vec<Draft<'a>>, Vec<Group>) {
    let keyed = |group: mfrm_model::Group| ((group.bundle as u64) << 32 | group.total as u64, group.persons);
    let mut sorted: Vec<(u64, u32)> = groups.iter().map(keyed).collect();
    sorted.sort_unstable_by_key(|&(key, _)| key);
    let mut start = 0;
    let draft = |members: &[(u64, u32)]| {
        let (cells, count) = (groups.bundle((members[0].0 >> 32) as usize), members.len());
        let raters = by_rater(structure, cells).count();
        start += count;
        Draft {
            cells,
            groups: start - count..start,
            raters,
            tier: 0,
            work: raters * (6 + raters) + count * (12 + 2 * raters),
        }
    };
    let drafts = sorted.chunk_by(|a, b| a.0 >> 32 == b.0 >> 32).map(draft).collect();
    (
        drafts,
        sorted
            .iter()
            .map(|&(key, persons)| Group { total: f64::from(key as u32), persons: persons.into() })
            .collect(),
    )
}

/// A quarter of the ratings needs half the nodes. Gives the most ratings in each tier.
fn assign_tiers(drafts: &mut [Draft]) -> Vec<usize> {
    let most = drafts.iter().map(|draft| draft.cells.len()).max().unwrap_or(1);
    let mut tiers = Vec::new();
    for draft in drafts {
        // Below a handful of ratings the prior sets the spacing, and a further tier would gain nothing.
        draft.tier = (most / draft.cells.len().max(4)).max(1).ilog(4) as usize;
        tiers.resize(tiers.len().max(draft.tier + 1), 0);
        tiers[draft.tier] = tiers[draft.tier].max(draft.cells.len());
    }
    tiers
}

fn by_rater<'a>(structure: &Structure, cells: &'a [u32]) -> impl Iterator<Item = &'a [u32]> {
    cells.chunk_by(|&a, &b| structure.rater_of(a as usize) == structure.rater_of(b as usize))
}

/// The batch being filled, with the look-ups that keep its cells and blocks distinct.
struct Filler<'a> {
    structure: &'a Structure,
    batch: Batch,
    categories: usize,
    place_of_cell: Vec<Option<u32>>,
    place_of_block: FxHashMap<&'a [u32], u32>,
}

impl<'a> Filler<'a> {
    fn new(structure: &'a Structure) -> Self {
        let place_of_cell = vec![None; structure.cells()];
        Self {
            structure,
            batch: Batch::default(),
            categories: 0,
            place_of_cell,
            place_of_block: FxHashMap::default(),
        }
    }

    fn add(&mut self, cells: &'a [u32], groups: &[Group]) {
        let (first_block, first_group) =
            (self.batch.panel_blocks.len() as u32, self.batch.groups.len() as u32);
        for cells in by_rater(self.structure, cells) {
            let next = self.batch.blocks.len() as u32;
            let block = *self.place_of_block.entry(cells).or_insert(next);
            if block == next {
                self.add_block(cells);
            }
            self.batch.panel_blocks.push(block);
        }
        let batch = &mut self.batch;
        batch.groups.extend(groups);
        let (blocks, groups) =
            (first_block..batch.panel_blocks.len() as u32, first_group..batch.groups.len() as u32);
        batch.panels.push(Panel { blocks, groups });
    }

    fn add_block(&mut self, cells: &[u32]) {
        let (batch, structure) = (&mut self.batch, self.structure);
        let first = batch.block_cells.len() as u32;
        for &cell in cells {
            let place = self.place_of_cell[cell as usize].get_or_insert_with(|| {
                self.categories +=
                    structure.scales[structure.scale_of[cell as usize] as usize].used.len() + 3;
                batch.cells.push(cell);
                batch.cells.len() as u32 - 1
            });
            batch.block_cells.push(*place);
        }
        self.categories += 3;
        batch.blocks.push(Block {
            rater: structure.rater_of(cells[0] as usize),
            cells: first..batch.block_cells.len() as u32,
        });
    }

    fn take(&mut self) -> Option<Batch> {
        self.batch.cells.iter().for_each(|&cell| self.place_of_cell[cell as usize] = None);
        self.place_of_block.clear();
        self.categories = 0;
        Some(std::mem::take(&mut self.batch)).filter(|batch| !batch.panels.is_empty())
    }
}
