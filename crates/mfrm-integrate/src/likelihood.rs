//! The log-likelihood given the raters, with ability integrated out, and its derivatives.
//!
//! With offsets `o`, totals `T` and the log-normaliser `A` of each rating,
//!
//! ```text
//! l = - sum_i y_i o_i - sum_k N_k C_k + sum_p log ∫ exp(T_p t - sum_{i of p} A(t - o_i)) N(t; 0, sd²) dt
//! ```

use crate::batches::{Compiled, compile};
use crate::pass::{Pass, Workspaces};
use crate::{IntegrateError, Quadrature, Structure};
use mfrm_kernel::lanes::{Real, run};
use mfrm_linalg::{Matrix, Pattern, Symmetric, add_scaled};
use mfrm_model::{Groups, Responses, ScaleParameters};
use rayon::prelude::*;
use std::sync::Arc;

/// Ratings reduced to what the marginal likelihood needs.
#[derive(Debug)]
pub struct Likelihood {
    structure: Arc<Structure>,
    /// The statistic that multiplies each parameter: a level's total score, or a category's count.
    observed: Vec<f64>,
    compiled: Compiled,
    workspaces: Arc<Workspaces>,
}

/// What one pass over the ratings should sum.
#[derive(Clone, Copy, Debug)]
pub struct Request<'a> {
    /// How much of the raters' information matrix.
    pub curvature: Curvature,
    /// How much else.
    pub detail: Detail<'a>,
}

/// How much of `J`, the negative Hessian in the raters, to sum.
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
    /// The gradient in the raters only.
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
    /// The raters' variance.
    pub variance: f64,
    /// `W` over the variance, wherever `J` has an entry.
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
    /// `J`.
    pub raters: Symmetric,
    /// The negative Hessian's columns after the raters', each down to the diagonal.
    pub(crate) others: Matrix,
    /// Whether a posterior has weight at an end of its nodes.
    pub reaches_edge: bool,
}

impl Request<'_> {
    /// The value and the whole gradient.
    pub const GRADIENT: Self = Self { curvature: Curvature::None, detail: Detail::Gradient };
}

impl Likelihood {
    /// Compiles the persons' ratings. A person without any is passed over.
    ///
    /// # Errors
    /// The structure is not sound, or a rating has an unknown cell or a category that cannot occur.
    pub fn new(structure: Arc<Structure>, responses: Responses) -> Result<Self, IntegrateError> {
        Self::compiled(structure, responses, |scale, category| scale.used.get(category) == Some(&true))
    }

    /// As [`new`](Self::new), where only the effects and the SDs will move. A category between two that can occur
    /// is then as good as any, and the log-likelihood lacks a constant.
    ///
    /// # Errors
    /// As [`new`](Self::new), for a category beyond those.
    pub fn with_known_steps(structure: Arc<Structure>, responses: Responses) -> Result<Self, IntegrateError> {
        Self::compiled(structure, responses, |scale, category| {
            scale.used.get(category..).is_some_and(|above| above.contains(&true))
                && scale.used[..=category].contains(&true)
        })
    }

    fn compiled(
        structure: Arc<Structure>,
        responses: Responses,
        can_occur: impl Fn(&ScaleParameters, usize) -> bool,
    ) -> Result<Self, IntegrateError> {
        if !structure.is_sound() {
            return Err(IntegrateError::Structure);
        }
        let (mut counts, mut cell_totals) = (vec![0u32; structure.parameters], vec![0u64; structure.cells()]);
        for (&cell, &category) in responses.cells.iter().zip(&responses.categories) {
            let scale = structure
                .scale_of
                .get(cell as usize)
                .ok_or(IntegrateError::UnknownCell { cell, cells: structure.cells() })?;
            let scale = &structure.scales[*scale as usize];
            if !can_occur(scale, category.into()) {
                return Err(IntegrateError::OffScale { cell, category });
            }
            cell_totals[cell as usize] += u64::from(category);
            counts[scale.first + usize::from(category)] += 1;
        }
        let mut observed: Vec<f64> = counts.into_iter().map(f64::from).collect();
        for (cell, total) in cell_totals.into_iter().enumerate() {
            structure.effects_of(cell).iter().for_each(|&effect| observed[effect as usize] += total as f64);
        }
        Ok(Self {
            compiled: compile(&structure, &Groups::new(responses)),
            structure,
            observed,
            workspaces: Arc::default(),
        })
    }

    /// A much smaller likelihood that equals this one where the SD of ability is zero.
    #[must_use]
    pub fn pooled(&self) -> Self {
        let batches: Vec<_> = self.compiled.shards.iter().flatten().map(|batch| batch.pooled()).collect();
        let work = batches.iter().map(|batch| 20 * batch.blocks.len()).sum();
        let compiled = Compiled {
            shards: vec![batches],
            tiers: self.compiled.tiers.clone(),
            coupled: false,
            pattern: None,
            work,
        };
        Self {
            structure: Arc::clone(&self.structure),
            observed: self.observed.clone(),
            compiled,
            workspaces: Arc::clone(&self.workspaces),
        }
    }

    /// The same likelihood with the raters' matrix never sparse, to check the sparse one against.
    #[must_use]
    pub fn dense(mut self) -> Self {
        self.compiled.pattern = None;
        self
    }

    /// The entries that `J` stores, if it is sparse.
    pub fn pattern(&self) -> Option<&Pattern> {
        self.compiled.pattern.as_deref()
    }

    /// The parameters behind each cell.
    pub fn structure(&self) -> &Structure {
        &self.structure
    }

    /// Frees the memory that passes keep for each other. A later pass takes it again.
    pub fn free_workspaces(&self) {
        self.workspaces.clear();
    }

    /// The cost of a pass, in units of roughly ten nanoseconds.
    pub fn work(&self) -> usize {
        self.compiled.work
    }

    pub(crate) fn is_parallel(&self) -> bool {
        self.compiled.shards.len() > 1
    }

    /// The most ratings of any person, in each tier of persons who share a grid.
    pub fn tiers(&self) -> &[usize] {
        &self.compiled.tiers
    }

    /// One pass over the ratings at the parameter `values`.
    ///
    /// # Panics
    /// There is not one value for each parameter.
    pub fn sums(&self, values: &[f64], quadrature: &Quadrature, request: Request) -> Sums<f64> {
        self.generic_sums(values, quadrature, request)
    }

    /// The derivative of [`sums`](Self::sums) as the parameters move along `direction`.
    pub fn moving_sums(
        &self,
        values: &[f64],
        direction: &[f64],
        quadrature: &Quadrature,
        request: Request,
    ) -> Sums<f64> {
        let moving: Vec<_> =
            values.iter().zip(direction).map(|(&value, &rate)| num_dual::Dual64::new(value, rate)).collect();
        let Sums { value, gradient, raters, others, reaches_edge } =
            self.generic_sums(&moving, quadrature, request);
        Sums {
            value,
            gradient: gradient.into_iter().map(Real::highest).collect(),
            raters,
            others,
            reaches_edge,
        }
    }

    // Private, so that the passes are compiled in this crate and nowhere else.
    fn generic_sums<D: Real>(&self, values: &[D], quadrature: &Quadrature, mut request: Request) -> Sums<D> {
        assert_eq!(values.len(), self.structure.parameters, "there is one value for each parameter");
        if request.curvature == Curvature::Full && !self.compiled.coupled {
            request.curvature = Curvature::Diagonal;
        }
        let (structure, steps) = (&*self.structure, &self.structure.steps(values));
        let (pattern, workspaces) = (self.compiled.pattern.as_ref(), &*self.workspaces);
        let sum_shard = |batches: &Vec<_>| {
            run(Pass { structure, pattern, batches, quadrature, values, steps, request, workspaces })
        };
        let mut sums = match self.compiled.shards.as_slice() {
            [shard] => sum_shard(shard),
            shards => {
                let parts: Vec<_> = shards.par_iter().map(sum_shard).collect();
                parts.into_iter().reduce(Sums::merged).expect("there is a shard")
            }
        };
        for ((slope, value), &observed) in sums.gradient.iter_mut().zip(values).zip(&self.observed) {
            sums.value -= observed * value.value();
            *slope -= observed;
        }
        sums
    }
}

impl<D: Real> Sums<D> {
    pub(crate) fn zeros(structure: &Structure, pattern: Option<&Arc<Pattern>>, request: Request) -> Self {
        let (raters, parameters) = (structure.raters, structure.parameters);
        let others = if matches!(request.detail, Detail::Information) { parameters - raters } else { 0 };
        let raters = match request.curvature {
            Curvature::None => Symmetric::default(),
            Curvature::Diagonal => Symmetric::diagonal_zeros(raters),
            Curvature::Full => pattern.map_or_else(|| Symmetric::zeros(raters), Symmetric::sparse_zeros),
        };
        let others = Matrix::zeros(parameters, others);
        Self { value: 0.0, gradient: vec![0.0.into(); parameters], raters, others, reaches_edge: false }
    }

    /// Adds to the negative Hessian in two parameters that are not both raters.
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

    fn merged(mut self, other: Self) -> Self {
        self.value += other.value;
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
