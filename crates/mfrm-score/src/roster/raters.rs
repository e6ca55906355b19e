//! The raters of a roster, given its ratings and the fit's calibration.

use crate::ScoreError;
use crate::gauge::{Cell, RandomRaters};
use mfrm_design::FacetId;
use mfrm_estimate::Fit;
use mfrm_integrate::{Grid, Laplace, Likelihood, Quadrature, Rule};
use mfrm_model::{FitError, RaterErrors, Responses, ScaleParameters, Status, Structure, Target};
use std::sync::Arc;

/// The grid is widened to no more population SDs than this.
const LONGEST_REACH: f64 = 200.0;

/// The raters of a roster.
pub(super) struct Panel {
    /// Each rater's estimate in the fit, or zero, until [`condition`](Self::condition) moves them.
    pub(super) severities: Vec<f64>,
    anchored: Vec<usize>,
}

impl Panel {
    /// From the number that each has among the fit's raters, or after them.
    pub(super) fn new(fit: &Fit, raters: impl Iterator<Item = usize> + Clone) -> Self {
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
            anchored: raters.enumerate().filter(is_anchored).map(|(place, _)| place).collect(),
        }
    }

    /// Moves the raters to their joint mode given the `persons`' ratings, and gives their distribution
    /// about it. The offsets of `cells` leave the raters out.
    pub(super) fn condition(
        &mut self,
        fit: &Fit,
        cells: &[Cell],
        persons: Responses,
    ) -> Result<Option<RandomRaters>, ScoreError> {
        if cells.is_empty() {
            return Ok(None);
        }
        let (structure, mut values) = self.parameters(fit, cells);
        let variance = values[structure.rater_sd()].powi(2);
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
                let mut slope = laplace.slope(&mode);
                slope.shrinkage.scale(variance);
                self.severities.iter_mut().zip(mode.values).for_each(|(severity, mode)| *severity = mode);
                let errors = RaterErrors::Random(Arc::new(slope.shrinkage));
                return Ok(Some(RandomRaters { errors, skew: slope.skew, outsiders: None }));
            }
            (values, grid.reach) = (mode.values, 1.5 * grid.reach);
        }
        Err(FitError::NotFinite.into())
    }

    /// The raters, then the rest of each cell's offset, then the fit's steps and SDs.
    fn parameters(&self, fit: &Fit, cells: &[Cell]) -> (Structure, Vec<f64>) {
        let (own, origin, raters) = (fit.layout().structure(), fit.layout().origin(), self.severities.len());
        let mut values = self.severities.clone();
        values.extend(cells.iter().map(|cell| cell.offset + fit.values()[origin]));
        let moved = |scale: &ScaleParameters| ScaleParameters {
            first: scale.first - (origin + 1) + values.len(),
            used: scale.used.clone(),
        };
        let scales = own.scales.iter().map(moved).collect();
        values.extend(&fit.values()[origin + 1..]);
        let effects = cells.iter().zip(raters as u32..).flat_map(|(cell, rest)| [cell.rater, rest]).collect();
        let scale_of = cells.iter().map(|cell| cell.scale).collect();
        (
            Structure {
                raters,
                parameters: values.len(),
                width: 2,
                effects,
                scale_of,
                scales,
                terms: own.terms,
            },
            values,
        )
    }
}
