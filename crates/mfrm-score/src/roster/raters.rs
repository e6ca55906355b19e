//! The raters of a roster, given its ratings and the fit's calibration.

use super::is_anchored;
use crate::ScoreError;
use crate::calibration::{Cell, RandomRaters};
use mfrm_design::FacetId;
use mfrm_estimate::{Fit, FitError, Target};
use mfrm_integrate::{Grid, Laplace, Likelihood, Quadrature, Rule, ScaleParameters, Structure};
use std::sync::Arc;

/// The grid is widened to no more population SDs than this.
const LONGEST_REACH: f64 = 200.0;

/// The raters of a roster.
pub(super) struct Panel {
    /// Each rater's estimate in the fit, or zero, until [`condition`](Self::condition) moves them.
    pub(super) severities: Vec<f64>,
    anchored: Vec<usize>,
    /// Whether the fit's raters come first, in their own order.
    joins: bool,
}

impl Panel {
    pub(super) fn new(fit: &Fit, joins: bool) -> Self {
        let mut panel = Self { severities: Vec::new(), anchored: Vec::new(), joins };
        (0..fit.layout().structure().raters).filter(|_| joins).for_each(|rater| panel.push(fit, Some(rater)));
        panel
    }

    /// The place of a rater, who may be one of the fit's.
    pub(super) fn admit(&mut self, fit: &Fit, own: Option<usize>) -> u32 {
        own.filter(|_| self.joins).unwrap_or_else(|| {
            self.push(fit, own);
            self.severities.len() - 1
        }) as u32
    }

    /// Moves the raters to their joint mode given the `persons`' ratings, and gives their distribution
    /// about it. The offsets of `cells` leave the raters out.
    pub(super) fn condition(
        &mut self,
        fit: &Fit,
        cells: &[Cell],
        persons: impl Iterator<Item = Vec<(u32, u8)>>,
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
        let likelihood = Likelihood::new(Arc::new(structure), persons);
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
                return Ok(Some(RandomRaters { covariance: slope.shrinkage, skew: slope.skew }));
            }
            (values, grid.reach) = (mode.values, 1.5 * grid.reach);
        }
        Err(FitError::NotFinite.into())
    }

    fn push(&mut self, fit: &Fit, own: Option<usize>) {
        if own.is_some_and(|rater| is_anchored(fit, rater)) {
            self.anchored.push(self.severities.len());
        }
        let estimate = own.and_then(|rater| fit.estimate_of(Target::Level(FacetId::RATER, rater)).value());
        self.severities.push(estimate.unwrap_or(0.0));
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
        (Structure { raters, parameters: values.len(), width: 2, effects, scale_of, scales }, values)
    }
}
