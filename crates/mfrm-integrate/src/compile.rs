//! Sorts persons into groups, panels, tiers, batches and shards. The cut depends on the data alone, never on threads.

use crate::Tier;
use crate::batches::{Batch, Block, Compiled, Group, Panel};
use mfrm_linalg::Pattern;
use mfrm_model::{Groups, Responses, Structure};
use rustc_hash::FxHashMap;
use std::ops::Range;
use std::sync::Arc;

/// A batch tabulates at most about this many vectors, which bounds the memory of a pass.
const BATCH_VECTORS: usize = 600_000;
/// Halo's tables cost so much that a large design is better off with one set of them than with threads.
const HALO_VECTORS: usize = 5_000_000;
/// Less work than this does not repay a thread.
const SHARD_WORK: usize = 40_000;
pub(crate) const MOST_SHARDS: usize = 4;
/// The work of integrating halo out of one block.
const HALO_WORK: usize = 40;

/// A panel before it is placed in a batch.
struct Draft<'a> {
    /// Those of its first person.
    cells: &'a [u32],
    categories: &'a [u8],
    covariates: &'a [(u32, f64)],
    /// Its place in the sorted list of groups.
    groups: Range<usize>,
    raters: usize,
    tier: usize,
    work: usize,
}

/// `covariates` has as many terms for each person.
pub(crate) fn compile(structure: &Structure, responses: Responses, covariates: &[(u32, f64)]) -> Compiled {
    let width = covariates.len() / responses.persons().len().max(1);
    let covariates_of = |person: usize| &covariates[person * width..][..width];
    let kinds = (structure.terms.halo || width > 0).then(|| find_kinds(structure, &responses, covariates_of));
    let kind = |person: usize| kinds.as_ref().map_or(0, |kinds| kinds[person]);
    let groups = Groups::of_kinds(responses, kind);
    let (mut drafts, groups) = find_panels(structure, &groups, kind, covariates_of);
    let tiers = assign_tiers(&mut drafts);
    drafts.sort_by_key(|draft| (draft.tier, draft.cells[0]));

    let coupled = structure.terms.pools || drafts.iter().any(|draft| draft.raters > 1);
    // About how many vectors of nodes a tier's grid has.
    let vectors = |tier: usize| 3 + 3 * tiers[tier].ratings.isqrt();
    let rows: usize =
        structure.scale_of.iter().map(|&scale| structure.scales[scale as usize].used.len() + 3).sum();
    let mut work = drafts.iter().map(|draft| draft.work).sum::<usize>() + rows * vectors(0) / 3;
    let cliques = drafts.iter().map(|draft| {
        let raters = by_rater(structure, draft.cells).map(|cells| structure.rater_of(cells[0] as usize));
        raters.chain(pools(structure, draft.cells))
    });
    let pattern = Pattern::of_cliques(structure.effects(), cliques).map(Arc::new);
    let entries = pattern.as_ref().map_or(structure.effects().pow(2) / 2, |pattern| pattern.entries());
    // Each shard has its own rater matrix, which must be worth adding up.
    let least = SHARD_WORK.max(if coupled { entries } else { 0 });
    let shard_count = 1 << (work / least).clamp(1, MOST_SHARDS).ilog2();
    let fill = |shard_count: usize, limit: usize| {
        let share = drafts.iter().map(|draft| draft.work).sum::<usize>().div_ceil(shard_count);
        let (mut shards, mut filler) = (vec![Vec::new(); shard_count], Filler::new(structure));
        let (mut done, mut shard, mut largest) = (0, 0, 0);
        for draft in &drafts {
            let due = done / share;
            if due != shard || draft.tier != filler.batch.tier || filler.rows * vectors(draft.tier) > limit {
                shards[shard].extend(filler.take());
                (shard, filler.batch.tier) = (due, draft.tier);
            }
            filler.add(draft, &groups[draft.groups.clone()]);
            (done, largest) = (done + draft.work, largest.max(filler.rows * vectors(draft.tier)));
        }
        shards[shard].extend(filler.take());
        (shards, largest)
    };
    let (mut shards, largest) = fill(shard_count, BATCH_VECTORS);
    if structure.terms.halo && largest > BATCH_VECTORS {
        shards = fill(1, HALO_VECTORS).0;
    }
    let at_once = if largest > BATCH_VECTORS / 2 { 2 } else { MOST_SHARDS };
    work += shards.iter().flatten().map(|batch| HALO_WORK * batch.by_cells.len()).sum::<usize>();
    Compiled { shards, at_once, tiers, coupled, pattern, work }
}

/// Numbers the persons so that two are of one kind only if they have the same covariates and, with halo, the
/// same total in each reading.
fn find_kinds<'a>(
    structure: &Structure,
    responses: &Responses,
    covariates_of: impl Fn(usize) -> &'a [(u32, f64)],
) -> Vec<u32> {
    let (mut known, mut key) = (FxHashMap::<Box<[u64]>, u32>::default(), Vec::new());
    let kind = |person| {
        let (cells, categories) = responses.of(person);
        key.clear();
        key.extend(covariates_of(person).iter().flat_map(|term| [term.0.into(), term.1.to_bits()]));
        if structure.terms.halo {
            key.extend(readings(structure, cells, categories).map(|(_, total)| u64::from(total)));
        }
        let next = known.len() as u32;
        known.get(&key[..]).copied().unwrap_or_else(|| *known.entry(key[..].into()).or_insert(next))
    };
    (0..responses.persons().len()).map(kind).collect()
}

/// A panel for each bundle and kind, and each one's groups in rising order of their totals.
fn find_panels<'a>(
    structure: &Structure,
    groups: &'a Groups,
    kind: impl Fn(usize) -> u32,
    covariates_of: impl Fn(usize) -> &'a [(u32, f64)],
) -> (Vec<Draft<'a>>, Vec<Group>) {
    let keyed = |group: mfrm_model::Group| {
        (
            (group.bundle as u64) << 32 | u64::from(kind(group.first)),
            group.total as u32,
            group.persons,
            group.first,
        )
    };
    let mut sorted: Vec<_> = groups.iter().map(keyed).collect();
    sorted.sort_unstable_by_key(|&(panel, total, ..)| (panel, total));
    let mut start = 0;
    let draft = |members: &[(u64, u32, u32, usize)]| {
        let (first, count) = (members[0].3, members.len());
        let ((cells, categories), covariates) = (groups.responses.of(first), covariates_of(first));
        let raters = by_rater(structure, cells).count();
        let rows = raters + usize::from(structure.terms.pools || !covariates.is_empty());
        start += count;
        let work = rows * (6 + rows) + count * (12 + 2 * rows);
        Draft { cells, categories, covariates, groups: start - count..start, raters, tier: 0, work }
    };
    let drafts = sorted.chunk_by(|a, b| a.0 == b.0).map(draft).collect();
    (drafts, sorted.iter().map(|group| Group { total: group.1.into(), persons: group.2.into() }).collect())
}

/// A quarter of the ratings needs half the nodes.
fn assign_tiers(drafts: &mut [Draft]) -> Vec<Tier> {
    let most = drafts.iter().map(|draft| draft.cells.len()).max().unwrap_or(1);
    let mut tiers = Vec::new();
    for draft in drafts {
        // Below a handful of ratings the prior sets the spacing, and a further tier would gain nothing.
        draft.tier = (most / draft.cells.len().max(4)).max(1).ilog(4) as usize;
        tiers.resize(tiers.len().max(draft.tier + 1), Tier { ratings: 0, readings: 1 });
        let Tier { ratings, readings } = &mut tiers[draft.tier];
        (*ratings, *readings) = (draft.cells.len().max(*ratings), draft.raters.max(*readings));
    }
    tiers
}

fn by_rater<'a>(structure: &Structure, cells: &'a [u32]) -> impl Iterator<Item = &'a [u32]> {
    cells.chunk_by(|&a, &b| structure.rater_of(a as usize) == structure.rater_of(b as usize))
}

/// The cells and the total of each of a person's readings.
fn readings<'a>(
    structure: &Structure,
    cells: &'a [u32],
    mut categories: &'a [u8],
) -> impl Iterator<Item = (&'a [u32], u32)> {
    by_rater(structure, cells).map(move |own| {
        let scores = categories.split_off(..own.len()).expect("each cell has a category");
        (own, scores.iter().map(|&category| u32::from(category)).sum())
    })
}

/// The parameters that are the pools of a person's raters, if there are pools.
fn pools(structure: &Structure, cells: &[u32]) -> impl Iterator<Item = u32> {
    let pool = |cells: &[u32]| structure.raters as u32 + structure.rater_of(cells[0] as usize);
    by_rater(structure, if structure.terms.pools { cells } else { &[] }).map(pool)
}

/// The batch being filled, with the look-ups that keep its cells and blocks distinct.
struct Filler<'a> {
    structure: &'a Structure,
    batch: Batch,
    /// How many functions of ability a pass tabulates for it.
    rows: usize,
    place_of_cell: Vec<Option<u32>>,
    /// The first block with some cells.
    place_of_block: FxHashMap<&'a [u32], u32>,
    /// The block with the cells of such a one and another total.
    place_of_variant: FxHashMap<(u32, u32), u32>,
}

impl<'a> Filler<'a> {
    fn new(structure: &'a Structure) -> Self {
        let (batch, rows, place_of_block, place_of_variant) = Default::default();
        let place_of_cell = vec![None; structure.cells()];
        Self { structure, batch, rows, place_of_cell, place_of_block, place_of_variant }
    }

    fn add(&mut self, draft: &Draft<'a>, groups: &[Group]) {
        let ends = |batch: &Batch| [batch.panel_rows.len(), batch.mean_terms.len(), batch.groups.len()];
        let starts = ends(&self.batch);
        for (cells, total) in readings(self.structure, draft.cells, draft.categories) {
            let block = self.place(cells, total);
            self.batch.panel_rows.push(block);
        }
        let (batch, share) = (&mut self.batch, (draft.raters as f64).recip());
        batch.mean_terms.extend(pools(self.structure, draft.cells).map(|pool| (pool, share)));
        batch.mean_terms.extend(draft.covariates);
        batch.has_means = !batch.mean_terms.is_empty();
        // Its number is known once the batch is full.
        batch.panel_rows.extend(batch.has_means.then_some(0));
        batch.groups.extend(groups);
        let [rows, terms, groups] = [0, 1, 2].map(|list| starts[list] as u32..ends(batch)[list] as u32);
        batch.panels.push(Panel { rows, terms, groups });
    }

    fn place(&mut self, cells: &'a [u32], total: u32) -> u32 {
        let (next, has_halo) = (self.batch.blocks.len() as u32, self.structure.terms.halo);
        let first = *self.place_of_block.entry(cells).or_insert(next);
        let block =
            if has_halo { *self.place_of_variant.entry((first, total)).or_insert(next) } else { first };
        if block == next {
            let own = if first == next {
                self.add_cells(cells)
            } else {
                self.batch.blocks[first as usize].cells.clone()
            };
            let rater = self.structure.rater_of(cells[0] as usize);
            self.batch.blocks.push(Block { rater, cells: own, total: total.into() });
            // With halo the information needs a row for each of the block's parameters.
            self.rows += if has_halo { 6 + cells.len() + self.categories(cells[0]) } else { 3 };
        }
        block
    }

    fn add_cells(&mut self, cells: &[u32]) -> Range<u32> {
        let first = self.batch.block_cells.len() as u32;
        for &cell in cells {
            let rows = self.categories(cell) + 3;
            let place = self.place_of_cell[cell as usize].get_or_insert_with(|| {
                self.rows += rows;
                self.batch.cells.push(cell);
                self.batch.cells.len() as u32 - 1
            });
            self.batch.block_cells.push(*place);
        }
        first..self.batch.block_cells.len() as u32
    }

    fn categories(&self, cell: u32) -> usize {
        self.structure.scales[self.structure.scale_of[cell as usize] as usize].used.len()
    }

    fn take(&mut self) -> Option<Batch> {
        let mut batch = std::mem::take(&mut self.batch);
        batch.cells.iter().for_each(|&cell| self.place_of_cell[cell as usize] = None);
        self.place_of_block.clear();
        self.place_of_variant.clear();
        self.rows = 0;
        let blocks = batch.blocks.len() as u32;
        for panel in batch.panels.iter().filter(|_| batch.has_means) {
            batch.panel_rows[panel.rows.end as usize - 1] = blocks;
        }
        if self.structure.terms.halo {
            batch.by_cells.extend(0..blocks);
            batch.by_cells.sort_by_key(|&block| batch.blocks[block as usize].cells.start);
        }
        Some(batch).filter(|batch| !batch.panels.is_empty())
    }
}
