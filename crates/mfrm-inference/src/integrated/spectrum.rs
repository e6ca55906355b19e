//! The eigenvalues `d` of the raters' information `J*`, exactly or in summary.
//!
//! Given their variance `τ`, the raters are normal with covariance `P = U diag(τ / (1 + τd)) U'` and
//! mean `Pc`. So one spectrum serves every `τ`.

use super::quadratic::{Quadratic, shrunk};
use super::reduced::Reduced;
use super::summary::{Summary, Sums};
use mfrm_linalg::{Eigen, Matrix, Symmetric, add_scaled, largest};

/// An eigenvalue below this share of the largest information on one rater is rounding error.
const NEGLIGIBLE: f64 = 1e-9;

pub(super) struct Spectrum {
    /// Orthonormal columns that span `Pc` for every `τ`.
    pub(super) vectors: Matrix,
    /// The information `d` along each.
    pub(super) values: Vec<f64>,
    /// The part of `c` along each.
    pub(super) loadings: Vec<f64>,
    /// Present when the vectors are only a few, and so say nothing of variances.
    pub(super) summary: Option<Summary>,
}

/// The distributions of some sums of the raters: a row for each `τ` and a column for each sum.
pub(super) struct Conditional {
    pub(super) means: Matrix,
    pub(super) variances: Matrix,
}

impl Spectrum {
    /// `whole` is `J*` of all the effects.
    pub(super) fn exact(quadratic: &Quadratic, reduced: &Reduced, whole: &Symmetric) -> Option<Self> {
        let eigen = reduced.information(whole).eigen()?;
        let loadings = eigen.vectors.apply_transposed(&reduced.linear);
        Some(
            Self { vectors: eigen.vectors, values: eigen.values, loadings, summary: None }.rounded(quadratic),
        )
    }

    /// The summary about the variance `centre`.
    pub(super) fn summarised(quadratic: &Quadratic, reduced: &Reduced, centre: f64) -> Option<Self> {
        let summary = Summary::new(quadratic, [centre, reduced.variance])?;
        let (Eigen { values, vectors }, loadings) = summary.along(&reduced.linear)?;
        Some(Self { vectors, values, loadings, summary: Some(summary) }.rounded(quadratic))
    }

    /// Clears the directions on which the ratings are silent, such as the mean of the panel.
    fn rounded(mut self, quadratic: &Quadratic) -> Self {
        let least = NEGLIGIBLE * largest(&quadratic.expansion.raters.diagonal());
        for (value, loading) in self.values.iter_mut().zip(&mut self.loadings) {
            if *value < least {
                (*value, *loading) = (0.0, 0.0);
            }
        }
        self
    }

    /// All the positive eigenvalues, as `(d, how many times it counts)`.
    pub(super) fn counted_values(&self) -> Vec<(f64, f64)> {
        let mut values: Vec<_> = match &self.summary {
            Some(summary) => summary.raters.iter().map(|lump| (lump.information, lump.informed)).collect(),
            None => self.values.iter().map(|&value| (value, 1.0)).collect(),
        };
        values.retain(|&(value, count)| value > 0.0 && count > 0.0);
        values
    }

    /// `P vector` at this variance.
    pub(super) fn covariance_times(&self, vector: &[f64], variance: f64) -> Vec<f64> {
        if let Some(summary) = &self.summary {
            return summary.covariance_times(vector, variance);
        }
        let mut along = self.vectors.apply_transposed(vector);
        along.iter_mut().zip(&self.values).for_each(|(along, &value)| *along *= shrunk(variance, value));
        self.vectors.apply(&along)
    }

    /// The distribution of some sums at each of the `variances`.
    pub(super) fn conditional(&self, sums: Sums, variances: &[f64]) -> Conditional {
        let mut along = match sums {
            Sums::These(directions) => self.vectors.transposed_times(directions),
            Sums::Each(centre) => {
                let (mut along, common) = (self.vectors.transposed(), self.vectors.apply_transposed(centre));
                (0..along.columns()).for_each(|rater| add_scaled(along.column_mut(rater), -1.0, &common));
                along
            }
        };
        let by_node = |entry: &dyn Fn(f64, usize) -> f64| {
            Matrix::from_fn(variances.len(), self.values.len(), |node, k| entry(variances[node], k))
        };
        let means = by_node(&|variance, k| self.loadings[k] * shrunk(variance, self.values[k])).times(&along);
        let variances = match &self.summary {
            Some(summary) => summary.variances(sums, variances),
            None => {
                along.values_mut().iter_mut().for_each(|weight| *weight *= *weight);
                by_node(&|variance, k| shrunk(variance, self.values[k])).times(&along)
            }
        };
        Conditional { means, variances }
    }
}
