//! `Λ`, the SD of each rater and each pool.

use crate::Structure;
use mfrm_linalg::{ByHalves, Cholesky, Symmetric, dot};
use std::ops::Range;

/// Stands for an SD of zero. It changes no sum, and the derivative in the variance can still be read off `G`.
const IDLE: f64 = 1e-20;

/// `Λ`. The effects are of two kinds: the raters, then any pools.
#[derive(Clone, Copy, Debug)]
pub struct Sides {
    /// Of each kind. It is zero only if that kind is absent or not random.
    pub(crate) sds: [f64; 2],
    pub(crate) raters: usize,
    effects: usize,
}

impl Sides {
    /// At the parameter `values`.
    pub fn new(structure: &Structure, values: &[f64]) -> Self {
        let mut sds = [0.0; 2];
        Self::parameters(structure)
            .for_each(|(kind, sd)| sds[kind] = if values[sd].abs() < IDLE { IDLE } else { values[sd] });
        Self { sds, raters: structure.raters, effects: structure.effects() }
    }

    /// Each kind that is random, with the parameter that is its SD.
    pub fn parameters(structure: &Structure) -> impl Iterator<Item = (usize, usize)> + use<> {
        let raters = (!structure.terms.fixed_raters).then(|| (0, structure.rater_sd()));
        raters.into_iter().chain(structure.pool_sd().map(|sd| (1, sd)))
    }

    /// The effects of one kind.
    pub fn of_kind(self, kind: usize) -> Range<usize> {
        if kind == 0 { 0..self.raters } else { self.raters..self.effects }
    }

    /// The effects that are random.
    pub fn random(self) -> Range<usize> {
        if self.sds[0] == 0.0 { self.raters..self.effects } else { 0..self.effects }
    }

    /// One effect's SD.
    pub fn of(self, effect: usize) -> f64 {
        self.sds[usize::from(effect >= self.raters)]
    }

    /// `Λ vector`.
    pub fn times(self, mut vector: Vec<f64>) -> Vec<f64> {
        vector.iter_mut().enumerate().for_each(|(effect, value)| *value *= self.of(effect));
        vector
    }

    /// The factor of `I + ΛJΛ`, unless it is not finite.
    pub fn factor(self, curvature: &Symmetric) -> Option<Cholesky> {
        curvature.scaled_by_halves(self.raters, self.products(), 1.0).into_cholesky().ok()
    }

    /// `Λg - v`, which is zero at the mode.
    pub fn residual(self, score: &[f64], effects: &[f64]) -> Vec<f64> {
        let mut residual = vec![0.0; self.effects];
        self.random().for_each(|effect| {
            residual[effect] = self.of(effect) * score[effect] - effects[effect] / self.of(effect)
        });
        residual
    }

    /// `v'v/2`.
    pub fn penalty(self, effects: &[f64]) -> f64 {
        let kinds = (0..2).filter(|&kind| self.sds[kind] != 0.0);
        let of_kind = |kind: usize| {
            dot(&effects[self.of_kind(kind)], &effects[self.of_kind(kind)]) / self.sds[kind].powi(2)
        };
        0.5 * kinds.map(of_kind).sum::<f64>()
    }

    pub(crate) fn is_idle(self, effect: usize) -> bool {
        self.of(effect) == IDLE
    }

    pub(crate) fn true_sds(self) -> [f64; 2] {
        self.sds.map(|sd| if sd == IDLE { 0.0 } else { sd })
    }

    pub(crate) fn products(self) -> ByHalves {
        self.sds.map(|row| self.sds.map(|column| row * column))
    }
}
