//! What a pass over the ratings is asked for, and what it finds.

use mfrm_kernel::lanes::Real;
use mfrm_linalg::{Matrix, Pattern, Symmetric, add_scaled};
use mfrm_model::Structure;
use std::sync::Arc;

/// What one pass over the ratings should sum.
#[derive(Clone, Copy, Debug)]
pub struct Request<'a> {
    /// How much of the raters' information matrix.
    pub curvature: Curvature,
    /// How much else.
    pub detail: Detail<'a>,
}

/// How much of `J`, the negative Hessian in the raters and any pools, to sum.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Curvature {
    /// None.
    None,
    /// The diagonal.
    Diagonal,
    /// All.
    Full,
}

/// Which derivatives to sum besides `J`.
#[derive(Clone, Copy, Debug)]
pub enum Detail<'a> {
    /// The gradient in the raters and any pools only.
    Raters,
    /// The whole gradient.
    Gradient,
    /// The whole gradient of `l - tr(W J)/2 + λ'g`, for the raters' gradient `g`, at fixed `W` and `λ`.
    Corrected(Correction<'a>),
    /// The whole gradient, and the rest of the negative Hessian by Louis' identity.
    Information,
}

/// The constants of the Laplace term.
#[derive(Clone, Copy, Debug)]
pub struct Correction<'a> {
    /// The SD of the raters, which is zero if they are fixed, and that of the pools.
    pub sds: [f64; 2],
    /// `W` over the SDs of its row and its column, wherever `J` has an entry.
    pub shrinkage: &'a Symmetric,
    /// `λ`.
    pub skew: &'a [f64],
}

/// What a pass found. With dual numbers the matrices hold derivatives, not values.
#[derive(Clone, Debug)]
pub struct Sums<D> {
    /// The log-likelihood.
    pub value: f64,
    /// The gradient in each parameter.
    pub gradient: Vec<D>,
    /// The derivative in the variance of halo, which at zero decides the boundary.
    pub halo_score: f64,
    /// `J`.
    pub raters: Symmetric,
    /// The negative Hessian's columns after those of `J`, each down to the diagonal.
    pub(crate) others: Matrix,
    /// Whether a posterior has weight at an end of its nodes.
    pub reaches_edge: bool,
}

impl Correction<'_> {
    /// A rater's entries of `W` and `λ`.
    #[inline(always)]
    pub(crate) fn of_rater(&self, rater: usize) -> (f64, f64) {
        (self.sds[0] * self.sds[0] * self.shrinkage.lower(rater)[0], self.skew[rater])
    }
}

impl Request<'_> {
    /// The value and the whole gradient.
    pub const GRADIENT: Self = Self { curvature: Curvature::None, detail: Detail::Gradient };
}

impl<D: Real> Sums<D> {
    pub(crate) fn zeros(structure: &Structure, pattern: Option<&Arc<Pattern>>, request: Request) -> Self {
        let (raters, parameters) = (structure.effects(), structure.parameters);
        let others = if matches!(request.detail, Detail::Information) { parameters - raters } else { 0 };
        let raters = match request.curvature {
            Curvature::None => Symmetric::default(),
            Curvature::Diagonal => Symmetric::diagonal_zeros(raters),
            Curvature::Full => pattern.map_or_else(|| Symmetric::zeros(raters), Symmetric::sparse_zeros),
        };
        let others = Matrix::zeros(parameters, others);
        Self {
            value: 0.0,
            gradient: vec![0.0.into(); parameters],
            halo_score: 0.0,
            raters,
            others,
            reaches_edge: false,
        }
    }

    /// Whether the whole negative Hessian is wanted.
    #[inline(always)]
    pub(crate) fn has_information(&self) -> bool {
        self.others.columns() > 0
    }

    /// Adds to the negative Hessian in two parameters that are not both in `J`.
    #[inline(always)]
    pub(crate) fn add_information(&mut self, first: usize, second: usize, value: D) {
        self.add_informations(first as u32, &[second as u32], &[value]);
    }

    /// The same for one parameter with each of several.
    #[inline(always)]
    pub(crate) fn add_informations(&mut self, first: u32, others: &[u32], values: &[D]) {
        let (rows, raters) = (self.others.rows(), self.others.rows() - self.others.columns());
        let entries = self.others.values_mut();
        for (&second, value) in others.iter().zip(values) {
            entries[first.min(second) as usize + (first.max(second) as usize - raters) * rows] +=
                value.highest();
        }
    }

    pub(crate) fn merged(mut self, other: Self) -> Self {
        self.value += other.value;
        self.halo_score += other.halo_score;
        self.gradient.iter_mut().zip(other.gradient).for_each(|(sum, part)| *sum += part);
        self.raters.add_scaled(1.0, &other.raters);
        add_scaled(self.others.values_mut(), 1.0, other.others.values());
        self.reaches_edge |= other.reaches_edge;
        self
    }

    /// One entry of the negative Hessian, after [`Detail::Information`].
    #[inline]
    pub fn information(&self, row: usize, column: usize) -> f64 {
        let (low, high, raters) =
            (row.min(column), row.max(column), self.others.rows() - self.others.columns());
        if high < raters { self.raters.get(high, low) } else { self.others[(low, high - raters)] }
    }

    /// Its whole columns from parameter `first` on.
    pub fn information_from(&self, first: usize) -> Matrix {
        let parameters = self.others.rows();
        Matrix::from_fn(parameters, parameters - first, |row, column| self.information(row, first + column))
    }
}
