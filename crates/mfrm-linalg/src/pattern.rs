//! Which entries a sparse symmetric matrix stores: those that its Cholesky factor can fill.
//!
//! The indices are eliminated in an order that keeps that fill small. An entry belongs to the column of
//! whichever of its two indices goes first, so users never see the order.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::sparse::SymbolicSparseColMatRef;
use faer::sparse::linalg::amd;
use std::ops::Range;

/// A smaller matrix is cheap however it is stored.
const SMALLEST: usize = 128;
/// A sparse factorisation takes about as long for each step as a dense one for this much of `size³`.
const STEP_COST: usize = 100;

/// The stored entries of sparse [`Symmetric`](crate::Symmetric) matrices.
#[derive(Debug)]
pub struct Pattern {
    /// The indices, in the order of elimination.
    pub(crate) order: Vec<u32>,
    /// Each index's place in that order.
    rank: Vec<u32>,
    starts: Vec<usize>,
    /// For each column, its own index and then the others in rising order.
    rows: Vec<u32>,
    steps: usize,
}

impl Pattern {
    /// The pattern of a matrix in which two indices meet only if some clique holds both.
    ///
    /// Gives nothing where dense storage would be the faster. That is decided by counting, not by timing.
    pub fn of_cliques<Clique: Iterator<Item = u32>>(
        size: usize,
        cliques: impl Iterator<Item = Clique>,
    ) -> Option<Self> {
        if size < SMALLEST {
            return None;
        }
        let most_steps = size.pow(3) / STEP_COST;
        let graph = Graph::new(size, cliques, most_steps)?;
        let (order, rank) = graph.minimum_degree_order(most_steps)?;
        Some(Self::filled(&graph, order, &rank)).filter(|pattern| pattern.steps <= most_steps)
    }

    /// Eliminating an index links all the later ones that it meets. The first of them takes them over.
    fn filled(graph: &Graph, order: Vec<u32>, rank: &[u32]) -> Self {
        let mut later = vec![Vec::new(); order.len()];
        for index in 0..order.len() as u32 {
            for &other in graph.above(index as usize) {
                let (first, second) =
                    if rank[index as usize] < rank[other as usize] { (index, other) } else { (other, index) };
                later[first as usize].push(second);
            }
        }
        for &index in &order {
            let mut own = std::mem::take(&mut later[index as usize]);
            own.sort_unstable();
            own.dedup();
            if let Some(&heir) = own.iter().min_by_key(|&&row| rank[row as usize]) {
                later[heir as usize].extend(own.iter().filter(|&&row| row != heir));
            }
            later[index as usize] = own;
        }
        Self::new(order, later)
    }

    /// From the order of elimination, and each column's rows after the diagonal.
    fn new(order: Vec<u32>, later: Vec<Vec<u32>>) -> Self {
        let mut rank = vec![0; order.len()];
        (0..).zip(&order).for_each(|(place, &index)| rank[index as usize] = place);
        let steps = later.iter().flatten().map(|&row| 1 + later[row as usize].len()).sum();
        let (mut starts, mut rows) = (vec![0], Vec::new());
        for (index, own) in later.into_iter().enumerate() {
            rows.push(index as u32);
            rows.extend(own);
            starts.push(rows.len());
        }
        Self { order, rank, starts, rows, steps }
    }

    pub(crate) fn diagonal(size: usize) -> Self {
        Self::new((0..size as u32).collect(), vec![Vec::new(); size])
    }

    /// The pattern among the `kept` indices, which rise and are numbered afresh, followed by a `border` of
    /// further indices that meet all others. Those are eliminated last, in their own order.
    #[must_use]
    pub fn bordered(&self, kept: &[usize], border: usize) -> Self {
        let mut renumbered = vec![None; self.size()];
        (0..).zip(kept).for_each(|(new, &old)| renumbered[old] = Some(new));
        let (first, end) = (kept.len() as u32, (kept.len() + border) as u32);
        let extended =
            |old: &[u32]| old.iter().filter_map(|&old| renumbered[old as usize]).chain(first..end).collect();
        let later = kept.iter().map(|&old| extended(self.later(old)));
        Self::new(
            extended(&self.order),
            later.chain((first..end).map(|index| (index + 1..end).collect())).collect(),
        )
    }

    /// The number of rows and of columns.
    pub fn size(&self) -> usize {
        self.order.len()
    }

    /// The number of stored entries.
    pub fn entries(&self) -> usize {
        self.rows.len()
    }

    /// The cube of the size of a dense matrix that takes as long to factorise.
    pub fn cost(&self) -> usize {
        self.steps * STEP_COST
    }

    /// Where a column's entries are stored, the diagonal first.
    #[inline]
    pub(crate) fn span(&self, column: usize) -> Range<usize> {
        self.starts[column]..self.starts[column + 1]
    }

    /// The rows of a column's entries after the diagonal.
    #[inline]
    pub(crate) fn later(&self, column: usize) -> &[u32] {
        &self.rows[self.span(column)][1..]
    }

    /// Where an entry is stored, if it is.
    pub(crate) fn place(&self, row: usize, column: usize) -> Option<usize> {
        if row == column {
            return Some(self.starts[column]);
        }
        let (column, row) = if self.precedes(column, row) { (column, row) } else { (row, column) };
        self.later(column).binary_search(&(row as u32)).ok().map(|found| self.starts[column] + 1 + found)
    }

    /// Whether one index is eliminated before another.
    pub(crate) fn precedes(&self, first: usize, second: usize) -> bool {
        self.rank[first] < self.rank[second]
    }
}

/// The entries above the diagonal before any fill, by column.
struct Graph {
    starts: Vec<u32>,
    rows: Vec<u32>,
}

impl Graph {
    /// Gives up as soon as the entries alone would take more than `most_steps`.
    fn new<Clique: Iterator<Item = u32>>(
        size: usize,
        cliques: impl Iterator<Item = Clique>,
        most_steps: usize,
    ) -> Option<Self> {
        // For each index, the smaller members of each of its cliques.
        let (mut members, mut own, mut smaller) = (Vec::new(), Vec::new(), vec![Vec::new(); size]);
        for clique in cliques {
            let start = members.len();
            own.extend(clique);
            own.sort_unstable();
            own.dedup();
            members.append(&mut own);
            if (members.len() - start).pow(3) / 6 > most_steps {
                return None;
            }
            (start + 1..members.len()).for_each(|end| smaller[members[end] as usize].push(start..end));
        }
        // Columns of equal length would take the fewest steps, half the square of that length each.
        let most_entries = ((2 * most_steps / size).isqrt() * size).min(i32::MAX as usize / 4);
        let (mut starts, mut rows, mut seen_in) = (vec![0], Vec::new(), vec![usize::MAX; size]);
        for (column, spans) in smaller.into_iter().enumerate() {
            let start = rows.len();
            for &row in spans.into_iter().flat_map(|span| &members[span]) {
                if std::mem::replace(&mut seen_in[row as usize], column) != column {
                    rows.push(row);
                }
            }
            if rows.len() > most_entries {
                return None;
            }
            rows[start..].sort_unstable();
            starts.push(rows.len() as u32);
        }
        Some(Self { starts, rows })
    }

    fn above(&self, column: usize) -> &[u32] {
        &self.rows[self.starts[column] as usize..self.starts[column + 1] as usize]
    }

    /// The approximate minimum degree order and its inverse, unless its own estimate of the steps is too high.
    fn minimum_degree_order(&self, most_steps: usize) -> Option<(Vec<u32>, Vec<u32>)> {
        let size = self.starts.len() - 1;
        let (mut order, mut rank) = (vec![0; size], vec![0; size]);
        let matrix = SymbolicSparseColMatRef::new_checked(size, size, &self.starts, None, &self.rows);
        let mut memory = MemBuffer::new(amd::order_scratch::<u32>(size, self.rows.len()));
        let count =
            amd::order(&mut order, &mut rank, matrix, Default::default(), MemStack::new(&mut memory)).ok()?;
        (count.n_mult_subs_ldl <= most_steps as f64).then_some((order, rank))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of_pairs(size: u32, pairs: impl Iterator<Item = [u32; 2]>) -> Option<Pattern> {
        Pattern::of_cliques(size as usize, pairs.map(IntoIterator::into_iter))
    }

    #[test]
    fn a_ring_and_a_star_fill_no_more_than_they_must_under_any_labels() {
        for stride in [1, 7, 389] {
            let label = |place: u32| place * stride % 1000;
            let ring = of_pairs(1000, (0..1000).map(|place| [label(place), label(place + 1)]));
            assert_eq!(ring.unwrap().entries(), 1000 + 1000 + 997);
            let star = of_pairs(1000, (2..=1000).map(|place| [label(1), label(place)]));
            assert_eq!(star.unwrap().entries(), 1000 + 999);
        }
    }

    #[test]
    fn what_is_small_or_fills_in_stays_dense() {
        assert!(of_pairs(100, (1..100).map(|place| [place - 1, place])).is_none());
        assert!(Pattern::of_cliques(1000, std::iter::once(0..900)).is_none());
        let scattered = |place| [3, 7, 11, 29, 53, 97, 211, 401].map(|factor| [place, place * factor % 1009]);
        assert!(of_pairs(1009, (1..1009).flat_map(scattered)).is_none());
    }
}
