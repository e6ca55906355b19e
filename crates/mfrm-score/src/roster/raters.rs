//! The raters of a roster and their pools, given its ratings and the fit's calibration.

use super::priors::whole_spread;
use crate::ScoreError;
use crate::gauge::{Cell, RandomEffects};
use mfrm_design::FacetId;
use mfrm_estimate::Fit;
use mfrm_integrate::{Grid, Laplace, Likelihood, Quadrature, Rule};
use mfrm_model::{
    FitError, Parameters, RaterErrors, Responses, ScaleParameters, Status, Structure, Target, Terms,
};
use std::sync::Arc;

/// The grid is widened to no more population SDs than this.
const LONGEST_REACH: f64 = 200.0;

/// The raters of a roster.
pub(super) struct Panel {
    /// Each rater's estimate in the fit, or zero, until [`condition`](Self::condition) moves them.
    pub(super) severities: Vec<f64>,
    /// Likewise, if pools differ.
    pub(super) pools: Vec<f64>,
    pub(super) person_sd: f64,
    anchored: Vec<usize>,
}

impl Panel {
    /// From the number that each has among the fit's raters, or after them.
    pub(super) fn new(
        fit: &Fit,
        parameters: &Parameters,
        raters: impl Iterator<Item = usize> + Clone,
    ) -> Self {
        let known = |rater: &usize| *rater < fit.layout().structure().raters;
        let estimate = |rater| fit.estimate_of(Target::Level(FacetId::RATER, rater)).value();
        let is_anchored = |(_, rater): &(usize, usize)| {
            known(rater) && fit.layout().status(FacetId::RATER, *rater) == Status::Anchored
        };
        Self {
            severities: raters
                .clone()
                .map(|rater| Some(rater).filter(known).and_then(estimate).unwrap_or(0.0))
                .collect(),
            pools: match parameters.pool_sd.value() {
                Some(sd) if sd > 0.0 => {
                    raters.clone().map(|rater| parameters.pools.get(rater).copied().unwrap_or(0.0)).collect()
                }
                _ => Vec::new(),
            },
            person_sd: whole_spread(parameters),
            anchored: raters.enumerate().filter(is_anchored).map(|(place, _)| place).collect(),
        }
    }

    /// Moves the raters and pools to their joint mode given the `persons`' ratings, and gives their distribution
    /// about it. The offsets of `cells` leave the raters out.
    pub(super) fn condition(
        &mut self,
        fit: &Fit,
        cells: &[Cell],
        persons: Responses,
    ) -> Result<Option<RandomEffects>, ScoreError> {
        if cells.is_empty() {
            return Ok(None);
        }
        let (structure, mut values) = self.parameters(fit, cells);
        let raters = structure.raters;
        // The fit may have found that its scales need a finer grid than the usual one.
        let mut grid = match fit.rule() {
            Some(Rule::Grid(own)) => own,
            _ => Grid::new(&fit.scales(), values[structure.person_sd()]),
        };
        let likelihood = Likelihood::with_known_steps(Arc::new(structure), persons)
            .expect("every category has been brought within its scale");
        while grid.reach < LONGEST_REACH {
            let quadrature = Quadrature::new(Rule::Grid(grid), &likelihood);
            let laplace = Laplace {
                likelihood: &likelihood,
                quadrature: &quadrature,
                known: &self.anchored,
                stage: None,
            };
            let mode = laplace.mode(values, None).ok_or(FitError::NotFinite)?;
            if !mode.reaches_edge {
                let slope = laplace.slope(&mode);
                let effects = self.severities.iter_mut().chain(&mut self.pools);
                effects.zip(mode.values).for_each(|(effect, mode)| *effect = mode);
                let skew = slope.skew.clone();
                let errors = RaterErrors::Random(Arc::new(slope.into_covariance()), raters);
                return Ok(Some(RandomEffects { errors, skew, outsiders: None }));
            }
            (values, grid.reach) = (mode.values, 1.5 * grid.reach);
        }
        Err(FitError::NotFinite.into())
    }

    /// The raters and any pools, then the rest of each cell's offset, then the fit's steps and SDs.
    fn parameters(&self, fit: &Fit, cells: &[Cell]) -> (Structure, Vec<f64>) {
        let (own, origin) = (fit.layout().structure(), fit.values()[fit.layout().origin()]);
        let mut values = [&self.severities[..], &self.pools].concat();
        let rests = cells.iter().zip(values.len() as u32..);
        let effects = rests.flat_map(|(cell, rest)| [cell.rater, rest]).collect();
        values.extend(cells.iter().map(|cell| cell.offset + origin));
        let moved = |scale: &ScaleParameters| {
            let first = values.len();
            values.extend(&fit.values()[scale.first..][..scale.used.len()]);
            ScaleParameters { first, used: scale.used.clone() }
        };
        let scales = own.scales.iter().map(moved).collect();
        let [halo_sd, pool_sd] = [fit.halo_sd(), fit.pool_sd()].map(|sd| sd.value().filter(|&sd| sd > 0.0));
        values
            .extend(halo_sd.into_iter().chain(pool_sd).chain([self.person_sd, fit.values()[own.rater_sd()]]));
        let terms =
            Terms { halo: halo_sd.is_some(), pools: pool_sd.is_some(), fixed_raters: own.terms.fixed_raters };
        let (raters, scale_of) = (self.severities.len(), cells.iter().map(|cell| cell.scale).collect());
        (Structure { raters, parameters: values.len(), width: 2, effects, scale_of, scales, terms }, values)
    }
}
