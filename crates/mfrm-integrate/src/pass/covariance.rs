//! Posterior covariances of the scores of a panel's parameters: the part of the information that
//! not knowing ability takes away.
//!
//! A *feature* is a parameter's score as a function of ability. Its row holds that function over the
//! panel's span and then its posterior mean in each group. Against the weights `(mass, -persons)`,
//! one product of two rows gives the covariance summed over all the panel's persons.

use super::buffer::make_room;
use super::halo::Halo;
use super::mean::PriorMean;
use super::posterior::Posterior;
use super::scores::{Scores, products_with_rows};
use super::tables::Tables;
use crate::Sums;
use crate::batches::Panel;
use mfrm_kernel::lanes::{Real, Vector, WIDTH, add_row, sum_of_products};

pub(super) struct Features<V: Vector> {
    zero: V,
    /// The panel's raters in rising order, then any prior mean, then any other parameters.
    pub(super) scores: Scores<V>,
    pub(super) raters: usize,
    weights: Vec<V>,
    scratch: Vec<V>,
    products: Vec<V::Scalar>,
}

impl<V: Vector> Features<V> {
    #[inline(always)]
    pub(super) fn new(zero: V) -> Self {
        let (weights, scratch, products) = Default::default();
        Self { zero, scores: Scores::new(zero), raters: 0, weights, scratch, products }
    }

    /// Makes the rows of the panel's raters and its prior mean and, with `everything`, of its other parameters.
    #[inline(always)]
    pub(super) fn gather(
        &mut self,
        tables: &Tables<V>,
        halo: Option<&Halo<V>>,
        panel: &Panel,
        posterior: &Posterior<V>,
        everything: bool,
    ) {
        let (width, batch, scores) = (posterior.mass.len(), tables.batch, &mut self.scores);
        scores.begin(width + posterior.windows.len().div_ceil(WIDTH));
        for &row in batch.rows_of(panel) {
            let rater = batch.blocks.get(row as usize).map_or(u32::MAX, |block| block.rater);
            add_row(scores.lead(rater), tables.rows.means.part(row, &posterior.span));
        }
        self.raters = batch.blocks_of(panel).len();
        for &block in if everything { batch.blocks_of(panel) } else { &[] } {
            match halo {
                Some(halo) => halo.readings.add_block(block, &posterior.span, scores),
                None => scores.add_block(tables, block, &posterior.span),
            }
        }
        make_room(&mut self.products, self.scores.parameters.len(), 0.0.into());
        let means = &mut self.products[..self.scores.parameters.len()];
        for (group, window) in posterior.windows.iter().enumerate() {
            products_with_rows(
                self.zero,
                posterior.weights(window),
                &self.scores.rows[posterior.within(window).start..],
                self.scores.stride,
                means,
            );
            for (row, &mean) in means.iter().enumerate() {
                self.scores.rows[row * self.scores.stride + width + group / WIDTH]
                    .set_lane(group % WIDTH, mean);
            }
        }
    }

    #[inline(always)]
    pub(super) fn subtract_covariances(
        &mut self,
        posterior: &Posterior<V>,
        mean: &Option<PriorMean<V::Scalar>>,
        sums: &mut Sums<V::Scalar>,
    ) {
        self.weights.clear();
        for &mass in &posterior.mass {
            self.weights.push(self.zero - mass);
        }
        for windows in posterior.windows.chunks(WIDTH) {
            let mut persons = [0.0; WIDTH];
            for (lane, window) in persons.iter_mut().zip(windows) {
                *lane = window.persons;
            }
            self.weights.push(self.zero.load(&persons));
        }
        make_room(&mut self.scratch, self.scores.stride, self.zero);
        let (weighted, count) = (&mut self.scratch[..self.scores.stride], self.scores.parameters.len());
        for (row, &parameter) in self.scores.parameters.iter().enumerate() {
            for ((product, &weight), &feature) in
                weighted.iter_mut().zip(&self.weights).zip(&self.scores.rows[row * self.scores.stride..])
            {
                *product = weight * feature;
            }
            let apart = row < self.raters && sums.raters.is_diagonal();
            let first = if apart { self.raters } else { row };
            let covariances = &mut self.products[..count];
            products_with_rows(
                self.zero,
                weighted,
                &self.scores.rows[first * self.scores.stride..],
                self.scores.stride,
                &mut covariances[first..],
            );
            if apart {
                sums.raters.lower_mut(parameter as usize)[0] +=
                    sum_of_products(self.zero, weighted, &self.scores.rows[row * self.scores.stride..])
                        .total()
                        .highest();
            } else if row < self.raters {
                let entries = self.scores.parameters[row..self.raters].iter().zip(&covariances[row..]);
                sums.raters.add_to_column(
                    parameter as usize,
                    entries.map(|(&other, covariance)| (other as usize, covariance.highest())),
                );
            }
            let others = row.max(self.raters + usize::from(mean.is_some()));
            match mean {
                Some(mean) if row < self.raters => mean.add_with(parameter, covariances[self.raters], sums),
                Some(mean) if row == self.raters => {
                    mean.add_own(covariances[row], sums);
                    for other in others..count {
                        mean.add_with(self.scores.parameters[other], covariances[other], sums);
                    }
                    continue;
                }
                _ => {}
            }
            sums.add_informations(parameter, &self.scores.parameters[others..], &covariances[others..]);
        }
    }

    /// The score of the SD of ability, `node * (total - expected total) - ν φ`, differs from group to group.
    #[inline(always)]
    pub(super) fn subtract_spread_covariances(
        &mut self,
        tables: &Tables<V>,
        panel: &Panel,
        posterior: &Posterior<V>,
        prior: &Option<PriorMean<V::Scalar>>,
        sums: &mut Sums<V::Scalar>,
    ) {
        let (zero, spread) = (self.zero, tables.structure.person_sd());
        let width = posterior.mass.len();
        let (losses, deviations) = (&mut self.weights[..width], &mut self.scratch[..width]);
        for (loss, deviation) in losses.iter_mut().zip(deviations.iter_mut()) {
            (*loss, *deviation) = (zero, zero);
        }
        for &block in tables.batch.blocks_of(panel) {
            add_row(losses, tables.rows.means.part(block, &posterior.span));
        }
        for (vector, loss) in losses.iter_mut().enumerate() {
            *loss = *loss * zero.load(&tables.nodes.at[posterior.span.start + vector]);
            if let Some(prior) = prior {
                *loss = loss.plus_product(zero.splat(prior.lean), self.scores.row(self.raters)[vector]);
            }
        }
        let mut variance = zero;
        for window in &posterior.windows {
            let (weights, within) = (posterior.weights(window), posterior.within(window));
            let (at, losses, total) = (
                &tables.nodes.at[window.span.clone()],
                &losses[within.clone()],
                zero.splat(window.total.into()),
            );
            let mut mean = zero;
            for vector in 0..weights.len() {
                mean = mean.plus_product(weights[vector], zero.load(&at[vector]) * total - losses[vector]);
            }
            let mean = zero.splat(mean.total());
            for (vector, sum) in deviations[within].iter_mut().enumerate() {
                let deviation = zero.load(&at[vector]) * total - losses[vector] - mean;
                let weighted = (weights[vector] * deviation).times(-window.persons);
                *sum = *sum + weighted;
                variance = variance.plus_product(weighted, deviation);
            }
        }
        sums.add_information(spread, spread, variance.total());
        let covariances = &mut self.products[..self.scores.parameters.len()];
        products_with_rows(zero, deviations, &self.scores.rows, self.scores.stride, covariances);
        let (parameters, others) = (&self.scores.parameters, self.raters + usize::from(prior.is_some()));
        sums.add_informations(spread as u32, &parameters[..self.raters], covariances);
        sums.add_informations(spread as u32, &parameters[others..], &covariances[others..]);
        if let Some(prior) = prior {
            prior.add_with(spread as u32, covariances[self.raters], sums);
        }
    }
}
