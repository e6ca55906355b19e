//! Carries what the blocks of a batch have gathered back to the parameters.
//!
//! If `a`, `b` and `c` are the derivatives of the objective in a cell's log-normaliser, mean `m` and
//! variance `v` at a node, then with `r_k = p_k (a + b (k - m) + c ((k - m)² - v))` its derivative is
//! `-r_k` in `C_k`, and `sum_k k r_k` in the predictor.

use super::buffer::zeroed;
use super::halo::Halo;
use super::sweep::Sweep;
use super::tables::{Rows, Tables};
use crate::{Curvature, Detail, Request, Sums};
use mfrm_kernel::Moments;
use mfrm_kernel::lanes::{Real, Vector, sum_of_products};

/// The objective's derivative in each cell's three moments, over the touched vectors.
pub(super) struct Slopes<V: Vector> {
    cells: Rows<Moments<V>>,
    block: Vec<Moments<V>>,
    scratch: Vec<V>,
    /// A column of the information, with halo.
    column: Vec<V::Scalar>,
}

impl<V: Vector> Slopes<V> {
    pub(super) fn new() -> Self {
        Self { cells: Rows::default(), block: Vec::new(), scratch: Vec::new(), column: Vec::new() }
    }
}

#[inline(always)]
pub(super) fn carry_back<V: Vector>(
    tables: &Tables<V>,
    mut halo: Option<&mut Halo<V>>,
    request: Request,
    slopes: &mut Slopes<V>,
    sums: &mut Sums<V::Scalar>,
) {
    let (zero, span) = (tables.zero, &tables.touched);
    for (place, block) in tables.batch.blocks.iter().enumerate() {
        let (mass, rater) = (tables.rows.mass.part(place as u32, span), block.rater as usize);
        if request.curvature != Curvature::None {
            let variance = sum_of_products(zero, mass, tables.rows.variances.part(place as u32, span));
            sums.raters.lower_mut(rater)[0] += variance.total().highest();
        }
        if matches!(request.detail, Detail::Raters) {
            sums.gradient[rater] +=
                sum_of_products(zero, mass, tables.rows.means.part(place as u32, span)).total();
        }
    }
    if matches!(request.detail, Detail::Raters) {
        return;
    }
    let (structure, is_informed) = (tables.structure, matches!(request.detail, Detail::Information));
    let (ability, halo_sd) = (structure.person_sd(), halo.as_ref().map_or(0.0.into(), |halo| halo.sd));
    // Through halo, the information's columns for the two SDs are sweeps of their own.
    let sweeps = [Sweep::Objective(request.detail), Sweep::Ability, Sweep::Halo(halo_sd)];
    for &sweep in &sweeps[..if is_informed && halo.is_some() { 3 } else { 1 }] {
        let (length, is_objective) = (tables.cell_span().len(), matches!(sweep, Sweep::Objective(_)));
        let none = Moments { log_normaliser: zero, mean: zero, variance: zero };
        slopes.cells.reset(tables.batch.cells.len(), length, none);
        let by_sds = match &mut halo {
            Some(halo) => Some(halo.carry_back(tables, sweep, &mut slopes.cells, sums)),
            None => {
                spread_to_cells(tables, sweep, zeroed(&mut slopes.block, length, none), &mut slopes.cells);
                None
            }
        };
        let Slopes { cells, scratch, column, .. } = slopes;
        let gradient =
            if is_objective { &mut sums.gradient } else { zeroed(column, structure.parameters, 0.0.into()) };
        let mut spread_slope = zero;
        for cell in 0..tables.batch.cells.len() as u32 {
            spread_slope =
                spread_slope + add_gradient(tables, cell, cells.part(cell, &(0..length)), gradient);
        }
        gradient[ability] += spread_slope.total();
        if let Some([by_ability, by_variance]) = by_sds {
            gradient[ability] += by_ability;
            gradient[structure.first_sd()] += by_variance * halo_sd * 2.0;
        }
        if is_objective {
            let by_variance = by_sds.map_or(0.0.into(), |[_, by_variance]| by_variance);
            sums.halo_score += by_variance.value();
            for cell in 0..if is_informed { tables.batch.cells.len() as u32 } else { 0 } {
                add_information(tables, cell, cells.part(cell, &(0..length)), scratch, sums);
            }
            if is_informed && halo.is_some() {
                // The score of the SD is `2 sd` times that of the variance, and the sweep holds that factor.
                sums.add_information(structure.first_sd(), structure.first_sd(), by_variance * -2.0);
            }
        } else {
            // The two columns share an entry, which the first of them gives.
            let own = if matches!(sweep, Sweep::Ability) { ability } else { structure.first_sd() };
            for parameter in 0..=own {
                sums.add_information(parameter, own, column[parameter]);
            }
        }
    }
}

#[inline(always)]
fn spread_to_cells<V: Vector>(
    tables: &Tables<V>,
    sweep: Sweep<V::Scalar>,
    own: &mut [Moments<V>],
    cells: &mut Rows<Moments<V>>,
) {
    for (place, block) in tables.batch.blocks.iter().enumerate() {
        sweep.slopes(tables, place as u32, own);
        for &cell in tables.batch.cells_of(block) {
            for (sum, own) in cells.part_mut(cell, &(0..own.len())).iter_mut().zip(&*own) {
                *sum = *sum + *own;
            }
        }
    }
}

/// Adds a cell's gradient in its effects and steps, and gives the lanes of that in the SD of ability.
#[inline(always)]
fn add_gradient<V: Vector>(
    tables: &Tables<V>,
    cell: u32,
    slopes: &[Moments<V>],
    gradient: &mut [V::Scalar],
) -> V {
    let (zero, span, scale) = (tables.zero, &tables.cell_span(), tables.scale(cell));
    let (moments, probabilities) =
        (&tables.rows.cells.part(cell, span)[..slopes.len()], tables.probabilities(cell, span));
    let at = &tables.rows.ability_rates[span.start..][..slopes.len()];
    // Counting categories from the lowest drops its term.
    let lowest = scale.categories().next().unwrap_or(0);
    let (mut predictor_slope, mut spread_slope) = (V::Scalar::from(0.0), zero);
    for category in scale.moving_categories() {
        let score = zero.splat((category as f64).into());
        let (mut sum, mut by_node) = (zero, zero);
        for (vector, slope) in slopes.iter().enumerate() {
            let deviation = score - moments[vector].mean;
            let linear = slope.log_normaliser - slope.variance * moments[vector].variance;
            let factor = linear.plus_product(deviation, slope.mean.plus_product(slope.variance, deviation));
            let term = probabilities[vector * scale.used.len() + category] * factor;
            sum = sum + term;
            by_node = by_node.plus_product(term, zero.load(&at[vector]));
        }
        let (sum, above) = (sum.total(), (category - lowest) as f64);
        gradient[scale.first + category] -= sum;
        predictor_slope += sum * above;
        spread_slope = spread_slope.plus_times(by_node, above);
    }
    if lowest > 0 {
        // The count from the lowest category left out `lowest` times the sum of the r_k, which is `a`.
        let mut sum = zero;
        for (slope, at) in slopes.iter().zip(at) {
            sum = sum + slope.log_normaliser;
            spread_slope =
                spread_slope.plus_product(slope.log_normaliser, zero.load(at).times(lowest as f64));
        }
        predictor_slope += sum.total() * lowest as f64;
    }
    for &effect in tables.effects(cell) {
        gradient[effect as usize] -= predictor_slope;
    }
    spread_slope
}

/// Adds the information that a cell's ratings would hold if ability were known.
#[inline(always)]
fn add_information<V: Vector>(
    tables: &Tables<V>,
    cell: u32,
    slopes: &[Moments<V>],
    scratch: &mut Vec<V>,
    sums: &mut Sums<V::Scalar>,
) {
    let (zero, span, scale, effects) =
        (tables.zero, &tables.cell_span(), tables.scale(cell), tables.effects(cell));
    let (moments, probabilities) =
        (&tables.rows.cells.part(cell, span)[..slopes.len()], tables.probabilities(cell, span));
    let (at, spread, categories) = (
        &tables.rows.ability_rates[span.start..][..slopes.len()],
        tables.structure.person_sd(),
        scale.used.len(),
    );

    // Without a Laplace term, the slope in the log-normaliser is minus the posterior mass.
    let (mut plain, mut by_node, mut by_square) = (zero, zero, zero);
    for (vector, slope) in slopes.iter().enumerate() {
        let (node, variance) = (zero.load(&at[vector]), slope.log_normaliser * moments[vector].variance);
        plain = plain - variance;
        by_node = by_node.plus_product(variance, node);
        by_square = by_square - variance * node * node;
    }
    let (plain, by_node) = (plain.total(), by_node.total());
    sums.add_information(spread, spread, by_square.total());
    for (place, &effect) in effects.iter().enumerate() {
        sums.add_information(effect as usize, spread, by_node);
        for &other in &effects[place.max(1)..] {
            sums.add_information(effect as usize, other as usize, plain);
        }
    }

    for category in scale.moving_categories() {
        let (score, step) = (zero.splat((category as f64).into()), scale.first + category);
        let (mut share, mut plain, mut by_node) = (zero, zero, zero);
        scratch.clear();
        for (vector, slope) in slopes.iter().enumerate() {
            let weight = slope.log_normaliser * probabilities[vector * categories + category];
            let covariance = weight * (score - moments[vector].mean);
            scratch.push(weight);
            share = share - weight;
            plain = plain - covariance;
            by_node = by_node.plus_product(covariance, zero.load(&at[vector]));
        }
        let plain = plain.total();
        for &effect in effects {
            sums.add_information(effect as usize, step, plain);
        }
        sums.add_information(step, spread, by_node.total());
        for other in category..categories {
            let mut sum = if other == category { share } else { zero };
            for (vector, &weight) in scratch.iter().enumerate() {
                sum = sum.plus_product(weight, probabilities[vector * categories + other]);
            }
            sums.add_information(step, scale.first + other, sum.total());
        }
    }
}
