//! Which SDs are held, and at what.

use mfrm_model::{Spec, Structure, Variance};
use std::ops::Index;

/// The SDs that are held at a value.
#[derive(Clone, Copy, Default)]
pub(super) struct Spreads([Option<f64>; Variance::ALL.len()]);

impl Spreads {
    /// Those that are known. A term that the model lacks is held at zero.
    pub(super) fn given(spec: &Spec) -> Self {
        let held = |variance| if spec.has(variance) { spec.known_sd(variance) } else { Some(0.0) };
        let mut spreads = Self::default();
        Variance::ALL.into_iter().for_each(|variance| spreads.0[variance as usize] = held(variance));
        spreads
    }

    pub(super) fn holding(mut self, variance: Variance, sd: f64) -> Self {
        self.0[variance as usize] = Some(sd);
        self
    }

    /// Whether a term plays a part.
    pub(super) fn has(self, variance: Variance) -> bool {
        self[variance] != Some(0.0)
    }

    /// The held SDs, as `(parameter, value)`.
    pub(super) fn pins(self, structure: &Structure) -> impl Iterator<Item = (usize, f64)> + '_ {
        structure.sds().filter_map(move |(variance, parameter)| Some((parameter, self[variance]?)))
    }

    pub(super) fn free(self) -> impl Iterator<Item = Variance> {
        Variance::ALL.into_iter().filter(move |&variance| self[variance].is_none())
    }
}

impl Index<Variance> for Spreads {
    type Output = Option<f64>;

    fn index(&self, variance: Variance) -> &Option<f64> {
        &self.0[variance as usize]
    }
}
