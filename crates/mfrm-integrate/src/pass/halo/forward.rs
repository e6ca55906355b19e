//! From the cells at the points to the blocks at the nodes.

use super::Halo;
use crate::Detail;
use crate::pass::tables::Tables;
use mfrm_kernel::Moments;
use mfrm_kernel::lanes::{Vector, WIDTH};
use std::ops::Range;

/// Points this many log units below the top of `E` are left out. Real readings can be very unlikely.
const DEPTH: f64 = 250.0;
/// Keeps `F` from vanishing far from a reading, where no posterior has weight.
const FLOOR: f64 = 1e-140;

impl<V: Vector> Halo<V> {
    #[inline(always)]
    pub(in crate::pass) fn integrate(&mut self, tables: &mut Tables<V>, detail: Detail) {
        let (zero, batch, whole) = (tables.zero, tables.batch, 0..tables.nodes.at.len());
        let is_deep = matches!(detail, Detail::Corrected(_) | Detail::Information);
        if is_deep {
            self.tabulate_higher(tables);
        }
        self.ratios.reshape(batch.blocks.len(), whole.end, [zero; 3]);
        self.readings.clear(batch.blocks.len());
        for family in batch.families() {
            self.sum_family(tables, family[0], is_deep);
            if matches!(detail, Detail::Information) {
                self.begin_scores(tables, family);
            }
            for (position, &block) in family.iter().enumerate() {
                let total = batch.blocks[block as usize].total;
                let (top, live) = self.weigh_points(zero, total);
                self.integrate_block(tables, block, top, &live, is_deep);
                if matches!(detail, Detail::Information) {
                    self.integrate_scores(tables, block, position, &live);
                }
            }
            if matches!(detail, Detail::Information) {
                self.readings.keep(&self.scores, family, self.blur.points.len(), whole.end);
            }
        }
    }

    #[inline(always)]
    fn tabulate_higher(&mut self, tables: &Tables<V>) {
        let (zero, points) = (tables.zero, 0..self.blur.points.len());
        self.higher.reshape(tables.batch.cells.len(), points.end, [zero; 2]);
        for cell in 0..tables.batch.cells.len() as u32 {
            let probabilities = tables.probabilities(cell, &points).chunks(tables.scale(cell).used.len());
            let moments = tables.rows.cells.part(cell, &points).iter().zip(probabilities);
            for (higher, (moments, probabilities)) in
                self.higher.part_mut(cell, &points).iter_mut().zip(moments)
            {
                let (mut third, mut fourth, mut deviation) = (zero, zero, zero - moments.mean);
                for &probability in probabilities {
                    let cube = probability * deviation * deviation * deviation;
                    (third, fourth) = (third + cube, fourth.plus_product(cube, deviation));
                    deviation = deviation + zero.splat(1.0.into());
                }
                *higher = [third, fourth.plus_times(moments.variance * moments.variance, -3.0)];
            }
        }
    }

    /// Adds up the cells of a block at the points.
    #[inline(always)]
    pub(super) fn sum_family(&mut self, tables: &Tables<V>, block: u32, with_higher: bool) {
        let (zero, points) = (tables.zero, 0..self.family.len());
        for sums in &mut self.family {
            *sums = (Moments { log_normaliser: zero, mean: zero, variance: zero }, [zero; 2]);
        }
        for &cell in tables.batch.cells_of(&tables.batch.blocks[block as usize]) {
            for ((sum, _), own) in self.family.iter_mut().zip(tables.rows.cells.part(cell, &points)) {
                *sum = *sum + *own;
            }
            if with_higher {
                for ((_, sum), own) in self.family.iter_mut().zip(self.higher.part(cell, &points)) {
                    *sum = [sum[0] + own[0], sum[1] + own[1]];
                }
            }
        }
    }

    /// Finds `E` over its top. Gives the logarithm of that top, and the vectors in which `E` counts.
    #[inline(always)]
    pub(super) fn weigh_points(&mut self, zero: V, total: f64) -> (f64, Range<usize>) {
        let mut top = zero.splat(f64::MIN.into());
        for ((height, &point), (moments, _)) in
            self.likelihood.iter_mut().zip(&self.blur.points).zip(&self.family)
        {
            *height = point.times(total) - moments.log_normaliser;
            top = top.larger(*height);
        }
        let (top, mut live) = (top.top(), 0..self.likelihood.len());
        if self.blur.is_even() {
            let is_deep = |vector: &V| vector.values()[0].max(vector.values()[WIDTH - 1]) < top - DEPTH;
            live.start += self.likelihood.iter().take_while(|vector| is_deep(vector)).count();
            live.end -=
                self.likelihood[live.start..].iter().rev().take_while(|vector| is_deep(vector)).count();
        }
        for height in &mut self.likelihood[live.clone()] {
            *height = (*height - zero.splat(top.into())).exponential();
        }
        (top, live)
    }

    #[inline(always)]
    fn integrate_block(
        &mut self,
        tables: &mut Tables<V>,
        block: u32,
        top: f64,
        live: &Range<usize>,
        is_deep: bool,
    ) {
        let (zero, whole) = (tables.zero, 0..self.at_nodes.len());
        let total = tables.batch.blocks[block as usize].total;
        for round in 0..1 + usize::from(is_deep) {
            for point in live.clone() {
                let (likelihood, (moments, [third, fourth])) = (self.likelihood[point], self.family[point]);
                // Each derivative of `E`, over `E`, follows from those before it.
                let (first, variance) = (zero.splat(total.into()) - moments.mean, moments.variance);
                let second = first * first - variance;
                self.at_points[point] = if round == 0 {
                    [likelihood, likelihood * first, likelihood * second]
                } else {
                    let cubic = (first * second - third).plus_times(first * variance, -2.0);
                    let quartic = (first * cubic - fourth)
                        .plus_times((variance * second).plus_product(third, first), -3.0);
                    [zero, likelihood * cubic, likelihood * quartic]
                };
            }
            self.blur.forward(zero, &self.at_points, live, &mut self.at_nodes);
            let (ratios, rows) = (self.ratios.part_mut(block, &whole), &mut *tables.rows);
            if round > 0 {
                for (ratios, means) in ratios.iter_mut().zip(&self.at_nodes) {
                    (ratios[1], ratios[2]) = (means[1] * ratios[0], means[2] * ratios[0]);
                }
                continue;
            }
            let (log_normalisers, means) =
                (rows.log_normalisers.part_mut(block, &whole), rows.means.part_mut(block, &whole));
            for (vector, variance) in rows.variances.part_mut(block, &whole).iter_mut().enumerate() {
                let [likelihood, first, second] = self.at_nodes[vector];
                let likelihood = likelihood + zero.splat(FLOOR.into());
                let share = likelihood.reciprocal();
                let (first, tilt) = (
                    first * share,
                    zero.load(&tables.nodes.at[vector]) * zero.splat(tables.person_sd * total),
                );
                log_normalisers[vector] = tilt - zero.splat(top.into()) - likelihood.logarithm();
                (means[vector], *variance) =
                    (zero.splat(total.into()) - first, first * first - second * share);
                ratios[vector] = [share, zero, zero];
            }
        }
    }
}
