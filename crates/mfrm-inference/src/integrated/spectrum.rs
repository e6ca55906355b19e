//! The eigenvalues `d` of the raters' information `J*`, exactly or in summary.
//!
//! Given their variance `τ`, the raters are normal with covariance `P = U diag(τ / (1 + τd)) U'` and
//! mean `Pc`. So one spectrum serves every `τ`.

use super::quadratic::{Quadratic, shrunk};
use super::summary::Summary;
use mfrm_linalg::{Eigen, Matrix, largest};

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
    /// How far the mean is from where it stands at the fitted `τ`.
    pub(super) shifts: Matrix,
    pub(super) variances: Matrix,
}

impl Spectrum {
    pub(super) fn exact(quadratic: &Quadratic) -> Option<Self> {
        let eigen = quadratic.information().eigen()?;
        let loadings = eigen.vectors.apply_transposed(&quadratic.linear);
        Some(
            Self { vectors: eigen.vectors, values: eigen.values, loadings, summary: None }.rounded(quadratic),
        )
    }

    /// The summary about the variance `centre`.
    pub(super) fn summarised(quadratic: &Quadratic, centre: f64) -> Option<Self> {
        let summary = Summary::new(quadratic, centre)?;
        let (Eigen { values, vectors }, loadings) = summary.along(&quadratic.linear)?;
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

    /// The distribution of each rater, or else of each of the weighted sums in `directions`.
    pub(super) fn conditional(
        &self,
        directions: Option<&Matrix>,
        variances: &[f64],
        fitted: f64,
    ) -> Conditional {
        let mut along =
            directions.map_or_else(|| self.vectors.transposed(), |sums| self.vectors.transposed_times(sums));
        let by_node = |entry: &dyn Fn(f64, usize) -> f64| {
            Matrix::from_fn(variances.len(), self.values.len(), |node, k| entry(variances[node], k))
        };
        let shift = |variance, k: usize| {
            self.loadings[k] * (shrunk(variance, self.values[k]) - shrunk(fitted, self.values[k]))
        };
        let shifts = by_node(&shift).times(&along);
        let variances = match &self.summary {
            Some(summary) => summary.variances(directions, variances),
            None => {
                along.values_mut().iter_mut().for_each(|weight| *weight *= *weight);
                by_node(&|variance, k| shrunk(variance, self.values[k])).times(&along)
            }
        };
        Conditional { shifts, variances }
    }
}
