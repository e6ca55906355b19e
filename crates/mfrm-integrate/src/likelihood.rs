//! The log-likelihood given the raters and pools, with ability and halo integrated out, and its derivatives.
//!
//! With offsets `o`, totals `T` and the log-normaliser `A` of each rating,
//!
//! ```text
//! l = - sum_i y_i o_i - sum_k N_k C_k + sum_p log ∫ exp(T_p t - sum_{i of p} A(t - o_i)) N(t; m_p, sd²) dt
//! ```
//!
//! The prior mean `m_p` is the mean of the pools of the person's raters, plus their covariates times the slopes.
//! With halo, each reading's factor in the integrand is averaged over its own normal shift of `t`.

use crate::batches::Compiled;
use crate::compile::{MOST_SHARDS, compile};
use crate::pass::{Inputs, Pass, Workspaces};
use crate::{Curvature, Grid, IntegrateError, Quadrature, Request, Rule, Structure, Sums, Tier};
use mfrm_kernel::lanes::{Real, run};
use mfrm_linalg::Pattern;
use mfrm_model::{Responses, ScaleParameters};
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

impl Likelihood {
    /// Compiles the persons' ratings. A person without any is passed over.
    ///
    /// # Errors
    /// The structure is not sound, or a rating has an unknown cell or a category that cannot occur.
    pub fn new(structure: Arc<Structure>, responses: Responses) -> Result<Self, IntegrateError> {
        Self::with_covariates(structure, responses, &[])
    }

    /// As [`new`](Self::new), with as many `(slope, value)` for each person in turn, whose products add to their
    /// prior mean. A slope is a parameter that is in no cell, and comes once for a person.
    ///
    /// # Errors
    /// As [`new`](Self::new), or the covariates are not as described.
    pub fn with_covariates(
        structure: Arc<Structure>,
        responses: Responses,
        covariates: &[(u32, f64)],
    ) -> Result<Self, IntegrateError> {
        Self::compiled(structure, responses, covariates, |scale, category| {
            scale.used.get(category) == Some(&true)
        })
    }

    /// As [`new`](Self::new), where only the effects and the SDs will move. A category between two that can occur
    /// is then as good as any, and the log-likelihood lacks a constant.
    ///
    /// # Errors
    /// As [`new`](Self::new), for a category beyond those.
    pub fn with_known_steps(structure: Arc<Structure>, responses: Responses) -> Result<Self, IntegrateError> {
        Self::compiled(structure, responses, &[], |scale, category| {
            scale.used.get(category..).is_some_and(|above| above.contains(&true))
                && scale.used[..=category].contains(&true)
        })
    }

    fn compiled(
        structure: Arc<Structure>,
        responses: Responses,
        covariates: &[(u32, f64)],
        can_occur: impl Fn(&ScaleParameters, usize) -> bool,
    ) -> Result<Self, IntegrateError> {
        if !structure.is_sound() {
            return Err(IntegrateError::Structure);
        }
        let slopes = structure.effects()..structure.first_sd();
        let is_sound = |&(slope, value): &(u32, f64)| slopes.contains(&(slope as usize)) && value.is_finite();
        if !covariates.len().is_multiple_of(responses.persons().len()) || !covariates.iter().all(is_sound) {
            return Err(IntegrateError::Covariates);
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
            compiled: compile(&structure, responses, covariates),
            structure,
            observed,
            workspaces: Arc::default(),
        })
    }

    /// A much smaller likelihood that equals this one where the SD of ability is zero. There are then no prior means.
    #[must_use]
    pub fn pooled(&self) -> Self {
        let batches: Vec<_> = self.compiled.shards.iter().flatten().map(|batch| batch.pooled()).collect();
        let work = batches.iter().map(|batch| 20 * batch.blocks.len()).sum();
        let compiled = Compiled {
            shards: vec![batches],
            at_once: 1,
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

    /// Whether a pass is too large for two to run at once.
    pub(crate) fn is_large(&self) -> bool {
        self.compiled.shards.len() > 1 || self.compiled.at_once < MOST_SHARDS
    }

    /// The tiers of persons who share a grid, those with the most ratings first.
    pub fn tiers(&self) -> &[Tier] {
        &self.compiled.tiers
    }

    /// The size of the largest prior mean, at the parameter `values`.
    pub fn largest_mean(&self, values: &[f64]) -> f64 {
        let batches = self.compiled.shards.iter().flatten().filter(|batch| batch.has_means);
        let terms = batches.flat_map(|batch| batch.panels.iter().map(|panel| batch.terms_of(panel)));
        terms
            .map(|own| own.iter().map(|term| values[term.0 as usize] * term.1).sum::<f64>().abs())
            .fold(0.0, f64::max)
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
        let Sums { value, gradient, halo_score, raters, others, reaches_edge } =
            self.generic_sums(&moving, quadrature, request);
        Sums {
            value,
            gradient: gradient.into_iter().map(Real::highest).collect(),
            halo_score,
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
        let rating_variance = match structure.terms.halo {
            true => {
                Grid::new(
                    &structure.steps(&values.iter().map(|value| value.value()).collect::<Vec<_>>()),
                    0.0,
                )
                .rating_variance
            }
            false => 0.0,
        };
        let sum_shard = |batches: &Vec<_>| {
            run(Pass {
                inputs: Inputs { structure, quadrature, values, steps, rating_variance, request },
                pattern,
                batches,
                workspaces,
            })
        };
        let mut sums = match self.compiled.shards.as_slice() {
            [shard] => sum_shard(shard),
            shards => {
                let together = |shards: &[_]| shards.par_iter().map(sum_shard).collect::<Vec<_>>();
                shards
                    .chunks(self.compiled.at_once)
                    .flat_map(together)
                    .reduce(Sums::merged)
                    .expect("there is a shard")
            }
        };
        for ((slope, value), &observed) in sums.gradient.iter_mut().zip(values).zip(&self.observed) {
            sums.value -= observed * value.value();
            *slope -= observed;
        }
        sums
    }
}

impl Quadrature {
    /// Lays the rule out for each tier of persons in the likelihood.
    pub fn new(rule: Rule, likelihood: &Likelihood) -> Self {
        Self::for_tiers(rule, likelihood.tiers())
    }
}
