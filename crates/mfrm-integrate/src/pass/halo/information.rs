//! Each block's scores given ability alone, and the information that not knowing its halo takes away.

use super::Halo;
use crate::Sums;
use crate::pass::buffer::make_room;
use crate::pass::scores::{Scores, products_with_rows};
use crate::pass::tables::Tables;
use mfrm_kernel::Moments;
use mfrm_kernel::lanes::{Vector, add_row};
use std::ops::Range;

/// The scores of every family. A row holds one at the points, and then its mean in each block at the nodes.
/// The first row is the rater's and the last is that of the SD of halo.
pub(in crate::pass) struct Readings<V: Vector> {
    parameters: Vec<u32>,
    rows: Vec<V>,
    places: Vec<Place>,
    weights: Vec<V>,
    weighted: Vec<V>,
    products: Vec<V::Scalar>,
}

/// Where a block's scores are.
#[derive(Clone, Default)]
struct Place {
    parameters: Range<usize>,
    /// Of its family's first row, and of its own part within a row.
    start: usize,
    offset: usize,
    stride: usize,
}

impl<V: Vector> Halo<V> {
    #[inline(always)]
    pub(super) fn begin_scores(&mut self, tables: &Tables<V>, family: &[u32]) {
        let points = 0..self.family.len();
        self.scores.begin(points.end + family.len() * self.at_nodes.len());
        let rater = self.scores.lead(tables.batch.blocks[family[0] as usize].rater);
        for (score, (moments, _)) in rater.iter_mut().zip(&self.family) {
            *score = moments.mean;
        }
        self.scores.add_block(tables, family[0], &points);
        self.scores.find(tables.structure.first_sd() as u32);
    }

    /// For the block at a `position` in its family, whose `E` is in hand.
    #[inline(always)]
    pub(super) fn integrate_scores(
        &mut self,
        tables: &Tables<V>,
        block: u32,
        position: usize,
        live: &Range<usize>,
    ) {
        let (zero, whole, last) = (tables.zero, 0..self.at_nodes.len(), self.scores.parameters.len() - 1);
        let (offset, stride, rows) =
            (self.family.len() + position * whole.end, self.scores.stride, &mut self.scores.rows);
        let (total, ratios) =
            (zero.splat(tables.batch.blocks[block as usize].total.into()), self.ratios.part(block, &whole));
        for (node, &mean) in tables.rows.means.part(block, &whole).iter().enumerate() {
            let second = (total - mean) * (total - mean) - tables.rows.variances.part(block, &whole)[node];
            (rows[offset + node], rows[last * stride + offset + node]) = (mean, second * zero.splat(self.sd));
        }
        for first in (1..last).step_by(3) {
            let three = first..last.min(first + 3);
            for (place, row) in three.clone().enumerate() {
                for point in live.clone() {
                    self.at_points[point][place] = self.likelihood[point] * rows[row * stride + point];
                }
            }
            self.blur.forward(zero, &self.at_points, live, &mut self.at_nodes);
            for (place, row) in three.enumerate() {
                for node in whole.clone() {
                    rows[row * stride + offset + node] = self.at_nodes[node][place] * ratios[node][0];
                }
            }
        }
    }
}

impl<V: Vector> Readings<V> {
    pub(super) fn new() -> Self {
        let (parameters, rows, places, weights, weighted, products) = Default::default();
        Self { parameters, rows, places, weights, weighted, products }
    }

    pub(super) fn clear(&mut self, blocks: usize) {
        self.parameters.clear();
        self.rows.clear();
        self.places.resize(blocks, Place::default());
    }

    #[inline(always)]
    pub(super) fn keep(&mut self, scores: &Scores<V>, family: &[u32], points: usize, nodes: usize) {
        let (first, start, stride) = (self.parameters.len(), self.rows.len(), scores.stride);
        self.parameters.extend(&scores.parameters);
        self.rows.extend_from_slice(&scores.rows[..scores.parameters.len() * stride]);
        for (position, &block) in family.iter().enumerate() {
            let (parameters, offset) = (first..self.parameters.len(), points + position * nodes);
            self.places[block as usize] = Place { parameters, start, offset, stride };
        }
    }

    /// Adds a block's scores but its rater's, over a span of nodes.
    #[inline(always)]
    pub(in crate::pass) fn add_block(&self, block: u32, span: &Range<usize>, scores: &mut Scores<V>) {
        let Place { parameters, start, offset, stride } = self.places[block as usize].clone();
        for (row, &parameter) in self.parameters[parameters].iter().enumerate().skip(1) {
            add_row(scores.find(parameter), &self.rows[start + row * stride + offset..][span.clone()]);
        }
    }

    /// Takes away the covariances of a family's scores given ability. A slope in its log-normaliser is minus the
    /// posterior mass at a point. The rater's own variance, and all of halo's SD, are in the blocks' moments.
    #[inline(always)]
    pub(super) fn subtract_covariances(
        &mut self,
        tables: &Tables<V>,
        family: &[u32],
        slopes: &[Moments<V>],
        sums: &mut Sums<V::Scalar>,
    ) {
        let Place { parameters, start, stride, .. } = self.places[family[0] as usize].clone();
        let (parameters, rows) =
            (&self.parameters[parameters.start..parameters.end - 1], &self.rows[start..]);
        self.weights.clear();
        for slope in slopes {
            self.weights.push(slope.log_normaliser);
        }
        for &block in family {
            self.weights.extend_from_slice(tables.rows.mass.part(block, &(0..tables.nodes.at.len())));
        }
        make_room(&mut self.products, parameters.len(), 0.0.into());
        for (row, &parameter) in parameters.iter().enumerate() {
            self.weighted.clear();
            for (&weight, &score) in self.weights.iter().zip(&rows[row * stride..]) {
                self.weighted.push(weight * score);
            }
            let first = row.max(1);
            let products = &mut self.products[first..parameters.len()];
            products_with_rows(tables.zero, &self.weighted, &rows[first * stride..], stride, products);
            sums.add_informations(parameter, &parameters[first..], products);
        }
    }
}
