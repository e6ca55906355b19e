//! From slopes in the blocks at the nodes to slopes in the cells at the points, and in the two SDs.

use super::Halo;
use crate::pass::sweep::Sweep;
use crate::pass::tables::{Rows, Tables};
use crate::{Detail, Sums};
use mfrm_kernel::Moments;
use mfrm_kernel::lanes::Vector;

impl<V: Vector> Halo<V> {
    /// Adds to the `cells`' slopes, and gives the derivatives in the SD of ability and in the variance of halo.
    #[inline(always)]
    pub(in crate::pass) fn carry_back(
        &mut self,
        tables: &Tables<V>,
        sweep: Sweep<V::Scalar>,
        cells: &mut Rows<Moments<V>>,
        sums: &mut Sums<V::Scalar>,
    ) -> [V::Scalar; 2] {
        let (zero, batch, mut by_sds) = (tables.zero, tables.batch, [tables.zero; 2]);
        for family in batch.families() {
            self.sum_family(tables, family[0], false);
            for slope in &mut self.family_slopes {
                *slope = Moments { log_normaliser: zero, mean: zero, variance: zero };
            }
            for &block in family {
                sweep.slopes(tables, block, &mut self.block_slopes[tables.touched.clone()]);
                self.carry_block(tables, block, &mut by_sds);
            }
            for &cell in batch.cells_of(&batch.blocks[family[0] as usize]) {
                for (sum, own) in
                    cells.part_mut(cell, &(0..self.family.len())).iter_mut().zip(&self.family_slopes)
                {
                    *sum = *sum + *own;
                }
            }
            if matches!(sweep, Sweep::Objective(Detail::Information)) {
                self.readings.subtract_covariances(tables, family, &self.family_slopes, sums);
            }
        }
        [by_sds[0].total(), by_sds[1].total() * 0.5]
    }

    #[inline(always)]
    fn carry_block(&mut self, tables: &Tables<V>, block: u32, by_sds: &mut [V; 2]) {
        let (zero, whole, total) =
            (tables.zero, 0..self.at_nodes.len(), tables.batch.blocks[block as usize].total);
        let (mass, ratios) = (tables.rows.mass.part(block, &whole), self.ratios.part(block, &whole));
        let (means, variances) =
            (tables.rows.means.part(block, &whole), tables.rows.variances.part(block, &whole));
        let first = mass.iter().position(|mass| mass.values()[0] != 0.0).unwrap_or(0);
        let weighty = first..mass.iter().rposition(|mass| mass.values()[0] != 0.0).map_or(0, |last| last + 1);
        for slopes in &mut self.at_nodes {
            *slopes = [zero; 3];
        }
        for node in weighty.clone() {
            let (slope, [share, third, fourth]) = (self.block_slopes[node], ratios[node]);
            let first = zero.splat(total.into()) - means[node];
            let second = first * first - variances[node];
            // The slopes in `F`, `F'` and `F''`, times `F`.
            let by_value = slope.mean * first
                - slope.log_normaliser
                - slope.variance * (first * first + variances[node]);
            let (by_first, by_second) =
                ((slope.variance * first).times(2.0) - slope.mean, zero - slope.variance);
            let by_ability =
                slope.log_normaliser.times(total) + by_value * first + by_first * second + by_second * third;
            by_sds[0] = by_sds[0].plus_product(by_ability, zero.load(&tables.nodes.at[node]));
            by_sds[1] = by_sds[1] + by_value * second + by_first * third + by_second * fourth;
            self.at_nodes[node] = [by_value * share, by_first * share, by_second * share];
        }
        self.blur.backward(zero, &self.at_nodes, &weighty, &mut self.at_points);
        for point in self.weigh_points(zero, total).1 {
            let ([by_value, by_first, by_second], moments) = (self.at_points[point], self.family[point].0);
            let (likelihood, first) =
                (zero - self.likelihood[point], zero.splat(total.into()) - moments.mean);
            let by_log = by_value + by_first * first + by_second * (first * first - moments.variance);
            let slope = &mut self.family_slopes[point];
            slope.log_normaliser = slope.log_normaliser.plus_product(likelihood, by_log);
            slope.mean = slope.mean.plus_product(likelihood, by_first.plus_times(by_second * first, 2.0));
            slope.variance = slope.variance.plus_product(likelihood, by_second);
        }
    }
}
