//! `G = (I + ΛJ*Λ)⁻¹` for the SDs `Λ` of the effects, whose covariance is then `ΛGΛ`.

use super::quadratic::Quadratic;
use mfrm_linalg::{Inverse, Matrix, Symmetric, add_scaled};

/// `G = (I + ΛJΛ)⁻¹ + LL'`, by Woodbury's identity, so that a diagonal or sparse `J` stays cheap.
pub(super) struct Shrinkage {
    pub(super) own: Inverse,
    pub(super) update: Matrix,
    /// The SD of each effect.
    sides: Vec<f64>,
    /// `log det(I + ΛJ*Λ)`, but for a constant.
    pub(super) log_determinant: f64,
}

impl Shrinkage {
    /// With these `variances` of the two kinds of effect.
    pub(super) fn new(quadratic: &Quadratic, variances: [f64; 2]) -> Option<Self> {
        let (expansion, sds) = (&quadratic.expansion, variances.map(f64::sqrt));
        let sides: Vec<f64> =
            (0..quadratic.effects()).map(|effect| sds[usize::from(effect >= quadratic.leading)]).collect();
        let products = sds.map(|row| sds.map(|column| row * column));
        let outer =
            expansion.raters.scaled_by_halves(quadratic.leading, products, 1.0).into_cholesky().ok()?;
        let own = outer.inverse_factor().inverse();
        let cross = Matrix::from_fn(sides.len(), expansion.cross.columns(), |effect, column| {
            sides[effect] * expansion.cross[(effect, column)]
        });
        let shrunk_cross = own.times(&cross);
        let lost = cross.transposed_times(&shrunk_cross);
        let left = Symmetric::from_fn(lost.rows(), |a, b| expansion.own.get(a, b) - lost[(a, b)]);
        let (factor, mut update) = (left.into_cholesky().ok()?, shrunk_cross.transposed());
        (0..update.columns()).for_each(|effect| factor.solve_lower(update.column_mut(effect)));
        let log_determinant = outer.log_determinant() + factor.log_determinant();
        Some(Self { own, update: update.transposed(), sides, log_determinant })
    }

    /// `G` among the first `count` effects, with zeros elsewhere.
    pub(super) fn among_first(mut self, count: usize) -> Self {
        self.own.scale_sides(count, [1.0, 0.0]);
        (0..self.update.columns()).for_each(|column| self.update.column_mut(column)[count..].fill(0.0));
        self
    }

    /// `G vector`, for the first effects, as many as the vector has.
    pub(super) fn apply(&self, vector: &[f64]) -> Vec<f64> {
        let mut padded = vector.to_vec();
        padded.resize(self.sides.len(), 0.0);
        let mut product = self.own.apply(&padded);
        add_scaled(&mut product, 1.0, &self.update.apply(&self.update.apply_transposed(&padded)));
        product.truncate(vector.len());
        product
    }

    /// `ΛGΛ vector`.
    pub(super) fn covariance_times(&self, vector: &[f64]) -> Vec<f64> {
        let sided =
            |vector: &[f64]| Vec::from_iter(vector.iter().zip(&self.sides).map(|(value, side)| value * side));
        sided(&self.apply(&sided(vector)))
    }
}
