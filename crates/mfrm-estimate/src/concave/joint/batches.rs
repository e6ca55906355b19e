//! Persons with the same cells and total form a group with one ability. Groups stand side by side in
//! batches, one to a SIMD lane.

use mfrm_kernel::lanes::WIDTH;
use mfrm_model::{Group, Groups, Structure};

/// Stands for the cell of a lane that has no rating in a row.
pub(super) const EMPTY: u32 = u32::MAX;

pub(super) struct Batch {
    /// In the order of their scales.
    pub(super) rows: Vec<Row>,
    /// The number of lanes that have a group.
    pub(super) lanes: usize,
    pub(super) totals: [f64; WIDTH],
    pub(super) sizes: [f64; WIDTH],
    pub(super) abilities: [f64; WIDTH],
}

/// At most one rating of each group, all on one scale.
pub(super) struct Row {
    pub(super) scale: u32,
    pub(super) cells: [u32; WIDTH],
}

pub(super) fn batches(structure: &Structure, groups: &Groups) -> Vec<Batch> {
    let mut groups: Vec<Group> = groups.iter().collect();
    // Groups of one length leave few lanes empty.
    groups.sort_by_key(|group| group.cells.len());
    groups.chunks(WIDTH).map(|groups| Batch::new(structure, groups)).collect()
}

impl Batch {
    fn new(structure: &Structure, groups: &[Group]) -> Self {
        let zeros = [0.0; WIDTH];
        let mut batch =
            Self { rows: Vec::new(), lanes: groups.len(), totals: zeros, sizes: zeros, abilities: zeros };
        let mut entries = Vec::with_capacity(groups.iter().map(|group| group.cells.len()).sum());
        for (lane, group) in groups.iter().enumerate() {
            (batch.totals[lane], batch.sizes[lane]) = (group.total, group.persons.into());
            entries.extend(group.cells.iter().map(|&cell| (structure.scale_of[cell as usize], lane, cell)));
        }
        entries.sort_by_key(|entry| entry.0);
        for same_scale in entries.chunk_by(|a, b| a.0 == b.0) {
            let mut next_row = [batch.rows.len(); WIDTH];
            for &(scale, lane, cell) in same_scale {
                if next_row[lane] == batch.rows.len() {
                    batch.rows.push(Row { scale, cells: [EMPTY; WIDTH] });
                }
                batch.rows[next_row[lane]].cells[lane] = cell;
                next_row[lane] += 1;
            }
        }
        batch
    }
}
