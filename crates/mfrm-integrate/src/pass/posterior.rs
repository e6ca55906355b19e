//! The posterior weight of each node, for every group of one panel.

use super::tables::Tables;
use crate::batches::Panel;
use mfrm_kernel::lanes::{Real, Vector, WIDTH};
use num_dual::DualNum;
use std::ops::Range;

/// Nodes this many log units below a posterior's top add under 1e-10 of it, and are left out.
const DEPTH: f64 = 25.0;
/// A posterior that is still this near its top at the last node needs a wider grid.
const EDGE_DEPTH: f64 = 20.0;

/// The vectors in which one group has weight.
pub(super) struct Window {
    pub(super) span: Range<usize>,
    pub(super) total: f64,
    pub(super) persons: f64,
    start: usize,
}

pub(super) struct Posterior<V> {
    /// The log integrand at each node, before the term in a person's total.
    base: Vec<V>,
    weights: Vec<V>,
    pub(super) windows: Vec<Window>,
    /// The union of the windows.
    pub(super) span: Range<usize>,
    /// The weight of all the panel's persons, over the span.
    pub(super) mass: Vec<V>,
    // Running sums over every panel so far.
    pub(super) log_likelihood: f64,
    /// The derivative of `total * ability` in the SD of ability.
    pub(super) spread_slope: V,
    pub(super) reaches_edge: bool,
}

impl<V: Vector> Posterior<V> {
    #[inline(always)]
    pub(super) fn new(zero: V) -> Self {
        Self {
            base: Vec::with_capacity(32),
            weights: Vec::with_capacity(128),
            windows: Vec::with_capacity(32),
            span: 0..0,
            mass: Vec::with_capacity(32),
            log_likelihood: 0.0,
            spread_slope: zero,
            reaches_edge: false,
        }
    }

    /// A group's weights over its window. They sum to one.
    #[inline(always)]
    pub(super) fn weights(&self, window: &Window) -> &[V] {
        &self.weights[window.start..][..window.span.end - window.span.start]
    }

    /// A group's window, counted from the start of the span.
    #[inline(always)]
    pub(super) fn within(&self, window: &Window) -> Range<usize> {
        window.span.start - self.span.start..window.span.end - self.span.start
    }

    #[inline(always)]
    pub(super) fn weigh(&mut self, tables: &Tables<V>, panel: &Panel) {
        let (zero, nodes) = (tables.zero, tables.nodes);
        let whole = 0..nodes.at.len();
        self.base.resize(whole.end, zero);
        for (base, log_weights) in self.base.iter_mut().zip(&nodes.log_weights) {
            *base = zero.load(log_weights);
        }
        for &block in tables.batch.rows_of(panel) {
            for (base, &log_normaliser) in
                self.base.iter_mut().zip(tables.rows.log_normalisers.part(block, &whole))
            {
                *base = *base - log_normaliser;
            }
        }

        self.weights.clear();
        self.windows.clear();
        self.span = whole.end..0;
        let mut peak = whole.end / 2;
        for group in tables.batch.groups_of(panel) {
            let slope = tables.person_sd * group.total;
            if tables.structure.terms.halo {
                peak = self.highest(&nodes.at, slope.value());
            }
            let (span, top) = self.find_window(&nodes.at, slope.value(), &mut peak);
            let (slope, shift, start) = (zero.splat(slope), zero.splat(top.into()), self.weights.len());
            let mut sum = zero;
            for (&base, at) in self.base[span.clone()].iter().zip(&nodes.at[span.clone()]) {
                let weight = (base - shift).plus_product(slope, zero.load(at)).exponential();
                sum = sum + weight;
                self.weights.push(weight);
            }
            let sum = sum.total();
            self.log_likelihood += group.persons * (top + sum.value().ln());
            let share = zero.splat(sum.recip());
            for weight in &mut self.weights[start..] {
                *weight = *weight * share;
            }
            self.span = self.span.start.min(span.start)..self.span.end.max(span.end);
            self.windows.push(Window { span, total: group.total, persons: group.persons, start });
        }

        self.mass.clear();
        for _ in self.span.clone() {
            self.mass.push(zero);
        }
        for window in &self.windows {
            let masses = &mut self.mass[window.span.start - self.span.start..];
            let mut ability = zero;
            for ((mass, &weight), at) in
                masses.iter_mut().zip(&self.weights[window.start..]).zip(&nodes.at[window.span.clone()])
            {
                *mass = mass.plus_times(weight, window.persons);
                ability = ability.plus_product(weight, zero.load(at));
            }
            self.spread_slope = self.spread_slope.plus_times(ability, window.persons * window.total);
        }
    }

    /// The vector whose middle is highest. With halo the tables are flat far from a reading, where a climb would stall.
    #[inline(always)]
    fn highest(&self, at: &[[f64; WIDTH]], slope: f64) -> usize {
        let (mut peak, mut top) = (0, f64::MIN);
        for (vector, (base, at)) in self.base.iter().zip(at).enumerate() {
            let height = base.values()[WIDTH / 2] + slope * at[WIDTH / 2];
            (peak, top) = if height > top { (vector, height) } else { (peak, top) };
        }
        peak
    }

    /// The log integrand is concave, so a climb from the last group's `peak` finds this one's.
    #[inline(always)]
    fn find_window(&mut self, at: &[[f64; WIDTH]], slope: f64, peak: &mut usize) -> (Range<usize>, f64) {
        const LAST: usize = WIDTH - 1;
        let base = &self.base[..at.len()];
        let height = |vector: usize, lane: usize| base[vector].values()[lane] + slope * at[vector][lane];
        while *peak + 1 < at.len() && height(*peak + 1, 0) > height(*peak, LAST) {
            *peak += 1;
        }
        while *peak > 0 && height(*peak - 1, LAST) > height(*peak, 0) {
            *peak -= 1;
        }
        let top = base[*peak].plus_times(base[*peak].load(&at[*peak]), slope).top();
        let mut span = *peak..*peak + 1;
        while span.start > 0 && height(span.start - 1, LAST) > top - DEPTH {
            span.start -= 1;
        }
        while span.end < at.len() && height(span.end, 0) > top - DEPTH {
            span.end += 1;
        }
        self.reaches_edge |= height(0, 0).max(height(at.len() - 1, LAST)) > top - EDGE_DEPTH;
        (span, top)
    }
}
