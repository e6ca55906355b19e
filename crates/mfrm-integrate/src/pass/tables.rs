//! The moments of every cell and block of a batch, at every node.

use super::Pass;
use crate::batches::Batch;
use crate::quadrature::Nodes;
use crate::{Detail, ScaleParameters, Structure};
use mfrm_kernel::Moments;
use mfrm_kernel::lanes::{Real, Vector, WIDTH};
use num_dual::DualNum;
use std::ops::Range;

/// Functions of ability, one row of vectors for each block or cell.
pub(super) struct Rows<V> {
    vectors: Vec<V>,
    length: usize,
}

impl<V: Copy> Rows<V> {
    #[inline(always)]
    pub(super) fn filled(rows: usize, length: usize, zero: V) -> Self {
        Self { vectors: vec![zero; rows * length], length }
    }

    #[inline(always)]
    fn empty(rows: usize, length: usize) -> Self {
        Self { vectors: Vec::with_capacity(rows * length), length }
    }

    #[inline(always)]
    pub(super) fn part(&self, row: u32, span: &Range<usize>) -> &[V] {
        &self.vectors[row as usize * self.length + span.start..][..span.end - span.start]
    }

    #[inline(always)]
    pub(super) fn part_mut(&mut self, row: u32, span: &Range<usize>) -> &mut [V] {
        &mut self.vectors[row as usize * self.length + span.start..][..span.end - span.start]
    }
}

pub(super) struct Tables<'a, V: Vector> {
    pub(super) zero: V,
    pub(super) structure: &'a Structure,
    pub(super) batch: &'a Batch,
    pub(super) nodes: &'a Nodes,
    pub(super) person_sd: V::Scalar,
    pub(super) cells: Rows<Moments<V>>,
    /// For each cell, vector after vector, the probability of every category; kept only if needed.
    probabilities: Vec<V>,
    probability_starts: Vec<usize>,
    /// The sums of each block's cells.
    pub(super) log_normalisers: Rows<V>,
    pub(super) means: Rows<V>,
    pub(super) variances: Rows<V>,
    /// The posterior weight of all the persons who have each block.
    pub(super) mass: Rows<V>,
    /// The Laplace term's further derivatives in each block's log-normaliser and mean.
    pub(super) normaliser_tilt: Rows<V>,
    pub(super) mean_tilt: Rows<V>,
    /// The vectors in which any panel has weight.
    pub(super) touched: Range<usize>,
}

impl<'a, V: Vector> Tables<'a, V> {
    #[inline(always)]
    pub(super) fn new(zero: V, pass: &Pass<'a, V::Scalar>, batch: &'a Batch) -> Self {
        let nodes = &*pass.quadrature.tiers[batch.tier];
        let (blocks, length) = (batch.blocks.len(), nodes.at.len());
        let tilted = if matches!(pass.request.detail, Detail::Corrected(_)) { blocks } else { 0 };
        let mut tables = Self {
            zero,
            structure: pass.structure,
            batch,
            nodes,
            person_sd: pass.values[pass.structure.person_sd()],
            cells: Rows::empty(batch.cells.len(), length),
            probabilities: Vec::new(),
            probability_starts: Vec::new(),
            log_normalisers: Rows::empty(blocks, length),
            means: Rows::empty(blocks, length),
            variances: Rows::empty(blocks, length),
            mass: Rows::filled(blocks, length, zero),
            normaliser_tilt: Rows::filled(tilted, length, zero),
            mean_tilt: Rows::filled(tilted, length, zero),
            touched: length..0,
        };
        tables.tabulate_cells(pass);
        tables.sum_blocks();
        tables
    }

    #[inline(always)]
    fn tabulate_cells(&mut self, pass: &Pass<'a, V::Scalar>) {
        let zero = self.zero;
        let mut abilities = Vec::with_capacity(self.nodes.at.len());
        for nodes in &self.nodes.at {
            let ability = zero.load(nodes) * zero.splat(self.person_sd);
            let farthest = nodes[0].abs().max(nodes[WIDTH - 1].abs()) * self.person_sd.value().abs();
            abilities.push((ability, ability.exponential(), farthest));
        }
        let keep = !matches!(pass.request.detail, Detail::Raters);
        let most = pass.steps.iter().map(|steps| steps.categories()).max().unwrap_or(0);
        let mut size = 0;
        for cell in 0..if keep { self.batch.cells.len() as u32 } else { 0 } {
            self.probability_starts.push(size);
            size += self.scale(cell).used.len() * abilities.len();
        }
        self.probabilities = vec![zero; size.max(most)];

        let mut start = 0;
        for &cell in &self.batch.cells {
            let steps = &pass.steps[self.structure.scale_of[cell as usize] as usize];
            let offset = self.structure.offset(cell as usize, pass.values);
            let (shift, factor) = (zero.splat(offset), zero.splat((-offset).exp()));
            for &(ability, power, farthest) in &abilities {
                let bound = farthest + offset.value().abs();
                let moments = steps.distribution(
                    ability - shift,
                    power * factor,
                    bound,
                    &mut self.probabilities[start..],
                );
                self.cells.vectors.push(moments);
                start += if keep { steps.categories() } else { 0 };
            }
        }
    }

    #[inline(always)]
    fn sum_blocks(&mut self) {
        let length = self.cells.length;
        for block in &self.batch.blocks {
            let cells = self.batch.cells_of(block);
            for vector in 0..length {
                let (mut log_normaliser, mut mean, mut variance) = (self.zero, self.zero, self.zero);
                for &cell in cells {
                    let moments = &self.cells.vectors[cell as usize * length + vector];
                    log_normaliser = log_normaliser + moments.log_normaliser;
                    mean = mean + moments.mean;
                    variance = variance + moments.variance;
                }
                self.log_normalisers.vectors.push(log_normaliser);
                self.means.vectors.push(mean);
                self.variances.vectors.push(variance);
            }
        }
    }

    /// The scale of a cell of the batch.
    #[inline(always)]
    pub(super) fn scale(&self, cell: u32) -> &'a ScaleParameters {
        &self.structure.scales[self.structure.scale_of[self.batch.cells[cell as usize] as usize] as usize]
    }

    /// The effects of a cell of the batch, its rater first.
    #[inline(always)]
    pub(super) fn effects(&self, cell: u32) -> &'a [u32] {
        self.structure.effects_of(self.batch.cells[cell as usize] as usize)
    }

    /// A cell's category probabilities in a span of vectors: all the categories of one, then the next.
    #[inline(always)]
    pub(super) fn probabilities(&self, cell: u32, span: &Range<usize>) -> &[V] {
        let categories = self.scale(cell).used.len();
        &self.probabilities[self.probability_starts[cell as usize] + span.start * categories..]
            [..span.len() * categories]
    }

    #[inline(always)]
    pub(super) fn touch(&mut self, span: &Range<usize>) {
        self.touched = self.touched.start.min(span.start)..self.touched.end.max(span.end);
    }
}
