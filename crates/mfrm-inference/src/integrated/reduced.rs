//! The quadratic in one kind of effect, with the other kind integrated out at a given variance.
//!
//! With `P` the covariance of the others given those that are kept, a direction `w` becomes `w - J*Pw`.

use super::quadratic::Quadratic;
use super::shrinkage::Shrinkage;
use mfrm_linalg::{Matrix, Symmetric, add_scaled, dot};
use std::ops::Range;

pub(super) struct Reduced {
    kept: Range<usize>,
    /// The variance of the others.
    pub(super) variance: f64,
    /// Absent if there are none, or their variance is zero.
    others: Option<Shrinkage>,
    /// `c` among the kept.
    pub(super) linear: Vec<f64>,
    /// What the others add to the restricted log-likelihood, but for a constant.
    pub(super) log_likelihood: f64,
}

/// A sum of effects as one of the kept effects, and a part that is independent of them.
pub(super) struct Parts {
    pub(super) direction: Vec<f64>,
    pub(super) mean: f64,
    pub(super) variance: f64,
}

impl Reduced {
    /// Keeps the effects of one `kind`.
    pub(super) fn new(quadratic: &Quadratic, kind: usize, variance: f64) -> Option<Self> {
        let (kept, variances) = match kind {
            0 => (0..quadratic.leading, [0.0, variance]),
            _ => (quadratic.leading..quadratic.effects(), [variance, 0.0]),
        };
        let others = if variance > 0.0 { Some(Shrinkage::new(quadratic, variances)?) } else { None };
        let cost = others.as_ref().map_or(0.0, |others| others.log_determinant);
        let reduced = Self { kept, variance, others, linear: Vec::new(), log_likelihood: 0.0 };
        let Parts { direction, variance: gain, .. } = reduced.split(quadratic, &quadratic.linear);
        Some(Self { linear: direction, log_likelihood: 0.5 * (gain - cost), ..reduced })
    }

    pub(super) fn split(&self, quadratic: &Quadratic, sum: &[f64]) -> Parts {
        let mut direction = sum[self.kept.clone()].to_vec();
        let Some(others) = &self.others else { return Parts { direction, mean: 0.0, variance: 0.0 } };
        let moved = others.covariance_times(sum);
        add_scaled(&mut direction, -1.0, &quadratic.information_times(&moved)[self.kept.clone()]);
        Parts { direction, mean: dot(&moved, &quadratic.linear), variance: dot(&moved, sum) }
    }

    /// Every effect's response to a `gradient`, given that of the kept ones.
    pub(super) fn completed(&self, quadratic: &Quadratic, gradient: &[f64], own: &[f64]) -> Vec<f64> {
        let mut response = vec![0.0; gradient.len()];
        response[self.kept.clone()].copy_from_slice(own);
        if let Some(others) = &self.others {
            let mut rest = gradient.to_vec();
            add_scaled(&mut rest, -1.0, &quadratic.information_times(&response));
            add_scaled(&mut response, 1.0, &others.covariance_times(&rest));
        }
        response
    }

    /// The information on the kept effects, given all of `J*`.
    pub(super) fn information(&self, whole: &Symmetric) -> Symmetric {
        let (first, size) = (self.kept.start, self.kept.len());
        let Some(others) = &self.others else {
            return Symmetric::from_fn(size, |row, column| whole.get(first + row, first + column));
        };
        let columns = Matrix::from_fn(whole.size(), size, |effect, column| whole.get(effect, first + column));
        let lost = columns
            .transposed_times(&columns.map_columns(whole.size(), |column| others.covariance_times(column)));
        Symmetric::from_fn(size, |row, column| columns[(first + row, column)] - lost[(row, column)])
    }
}
