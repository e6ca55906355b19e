//! The moments of every cell and block of a batch, at every node.

use super::buffer::{make_room, zeroed};
use crate::batches::Batch;
use crate::quadrature::Nodes;
use crate::{Detail, ScaleParameters, Structure};
use crate::{Quadrature, Request};
use mfrm_kernel::Moments;
use mfrm_kernel::Steps;
use mfrm_kernel::lanes::{Real, Vector, WIDTH};
use num_dual::DualNum;
use std::ops::Range;

/// What every batch of a pass is tabulated from.
pub(crate) struct Inputs<'a, D> {
    pub(crate) structure: &'a Structure,
    pub(crate) quadrature: &'a Quadrature,
    pub(crate) values: &'a [D],
    pub(crate) steps: &'a [Steps<D>],
    /// The largest variance of one rating, if there is halo.
    pub(crate) rating_variance: f64,
    pub(crate) request: Request<'a>,
}

/// Functions of ability, one row of vectors for each block or cell.
pub(super) struct Rows<V> {
    vectors: Vec<V>,
    length: usize,
}

impl<V> Default for Rows<V> {
    fn default() -> Self {
        Self { vectors: Vec::new(), length: 0 }
    }
}

impl<V: Copy> Rows<V> {
    /// Makes room for the rows, whose contents are whatever was there.
    #[inline(always)]
    pub(super) fn reshape(&mut self, rows: usize, length: usize, filler: V) {
        make_room(&mut self.vectors, rows * length, filler);
        self.length = length;
    }

    #[inline(always)]
    pub(super) fn reset(&mut self, rows: usize, length: usize, zero: V) {
        zeroed(&mut self.vectors, rows * length, zero);
        self.length = length;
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
    /// Its reciprocal, or zero.
    pub(super) rate: V::Scalar,
    pub(super) rows: &'a mut Store<V>,
    /// The vectors in which any panel has weight.
    pub(super) touched: Range<usize>,
}

/// The memory behind [`Tables`], which passes from batch to batch.
pub(super) struct Store<V> {
    /// Each vector of abilities at which the cells are tabulated, its exponential, and its largest size.
    abilities: Vec<(V, V, f64)>,
    /// How each moves with the SD of ability.
    pub(super) ability_rates: Vec<[f64; WIDTH]>,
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
}

impl<V> Store<V> {
    pub(super) fn new() -> Self {
        let (abilities, ability_rates, cells, probabilities, probability_starts) = Default::default();
        let (log_normalisers, means, variances, mass, normaliser_tilt, mean_tilt) = Default::default();
        Self {
            abilities,
            ability_rates,
            cells,
            probabilities,
            probability_starts,
            log_normalisers,
            means,
            variances,
            mass,
            normaliser_tilt,
            mean_tilt,
        }
    }
}

impl<'a, V: Vector> Tables<'a, V> {
    #[inline(always)]
    pub(super) fn new(
        zero: V,
        pass: &Inputs<'a, V::Scalar>,
        batch: &'a Batch,
        rows: &'a mut Store<V>,
    ) -> Self {
        let nodes = &*pass.quadrature.tiers[batch.tier];
        let (blocks, length) = (batch.blocks.len() + usize::from(batch.has_means), nodes.at.len());
        for sums in [&mut rows.log_normalisers, &mut rows.means, &mut rows.variances] {
            sums.reshape(blocks, length, zero);
        }
        rows.mass.reset(blocks, length, zero);
        if matches!(pass.request.detail, Detail::Corrected(_)) {
            rows.normaliser_tilt.reset(blocks, length, zero);
            rows.mean_tilt.reset(blocks, length, zero);
        }
        let person_sd = pass.values[pass.structure.person_sd()];
        let rate = if person_sd.value() == 0.0 { 0.0.into() } else { person_sd.recip() };
        rows.abilities.clear();
        rows.ability_rates.clear();
        Self { zero, structure: pass.structure, batch, nodes, person_sd, rate, rows, touched: length..0 }
    }

    /// Has the cells tabulated at the nodes.
    #[inline(always)]
    pub(super) fn place_cells(&mut self) {
        for at in &self.nodes.at {
            self.place(self.zero.load(at) * self.zero.splat(self.person_sd), *at);
        }
    }

    /// Has them tabulated at other points. The caller then sees to the derivative in the SD of ability.
    #[inline(always)]
    pub(super) fn place_cells_at(&mut self, points: &[V]) {
        for &point in points {
            self.place(point, [0.0; WIDTH]);
        }
    }

    #[inline(always)]
    fn place(&mut self, ability: V, rates: [f64; WIDTH]) {
        let farthest = ability.values()[0].abs().max(ability.values()[WIDTH - 1].abs());
        self.rows.abilities.push((ability, ability.exponential(), farthest));
        self.rows.ability_rates.push(rates);
    }

    /// The vectors of the cells in which there is weight.
    #[inline(always)]
    pub(super) fn cell_span(&self) -> Range<usize> {
        if self.structure.terms.halo { 0..self.rows.abilities.len() } else { self.touched.clone() }
    }

    #[inline(always)]
    pub(super) fn tabulate_cells(&mut self, pass: &Inputs<'a, V::Scalar>) {
        let (zero, whole) = (self.zero, 0..self.rows.abilities.len());
        let Store { abilities, cells, probabilities, probability_starts, .. } = &mut *self.rows;
        cells.reshape(
            self.batch.cells.len(),
            whole.end,
            Moments { log_normaliser: zero, mean: zero, variance: zero },
        );
        let keep = !matches!(pass.request.detail, Detail::Raters);
        probability_starts.clear();
        let mut start = 0;
        for (place, &cell) in self.batch.cells.iter().enumerate() {
            let steps = &pass.steps[self.structure.scale_of[cell as usize] as usize];
            probability_starts.push(start);
            make_room(probabilities, start + steps.categories() * whole.end, zero);
            let offset = self.structure.offset(cell as usize, pass.values);
            let (shift, factor) = (zero.splat(offset), zero.splat((-offset).exp()));
            for (moments, &(ability, power, farthest)) in
                cells.part_mut(place as u32, &whole).iter_mut().zip(&*abilities)
            {
                let bound = farthest + offset.value().abs();
                *moments =
                    steps.distribution(ability - shift, power * factor, bound, &mut probabilities[start..]);
                start += if keep { steps.categories() } else { 0 };
            }
        }
    }

    #[inline(always)]
    pub(super) fn sum_blocks(&mut self) {
        let Store { cells, log_normalisers, means, variances, .. } = &mut *self.rows;
        let (length, whole) = (cells.length, 0..cells.length);
        for (place, block) in self.batch.blocks.iter().enumerate() {
            let (place, own) = (place as u32, self.batch.cells_of(block));
            let (log_normalisers, means) =
                (log_normalisers.part_mut(place, &whole), means.part_mut(place, &whole));
            for (vector, variances) in variances.part_mut(place, &whole).iter_mut().enumerate() {
                let (mut log_normaliser, mut mean, mut variance) = (self.zero, self.zero, self.zero);
                for &cell in own {
                    let moments = &cells.vectors[cell as usize * length + vector];
                    log_normaliser = log_normaliser + moments.log_normaliser;
                    mean = mean + moments.mean;
                    variance = variance + moments.variance;
                }
                (log_normalisers[vector], means[vector], *variances) = (log_normaliser, mean, variance);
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
        &self.rows.probabilities[self.rows.probability_starts[cell as usize] + span.start * categories..]
            [..span.len() * categories]
    }

    #[inline(always)]
    pub(super) fn touch(&mut self, span: &Range<usize>) {
        self.touched = self.touched.start.min(span.start)..self.touched.end.max(span.end);
    }
}
