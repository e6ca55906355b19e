//! What a person's measure in logits is found from.

use crate::locate::{Estimator, Item};
use mfrm_estimate::Fit;
use mfrm_kernel::Steps;
use mfrm_model::{Abilities, Calibration, Group, RaterErrors};
use std::sync::Arc;

/// The scales and cells on which some persons were rated, and how they are measured.
#[derive(Clone)]
pub(crate) struct Gauge {
    pub(crate) scales: Arc<[Steps]>,
    /// In the order of their raters.
    pub(crate) cells: Vec<Cell>,
    pub(crate) rule: Rule,
}

/// A rater with one level of every other facet.
#[derive(Clone, Copy)]
pub(crate) struct Cell {
    pub(crate) rater: u32,
    pub(crate) scale: u32,
    /// What is taken from ability, with a random rater at their mode.
    pub(crate) offset: f64,
}

#[derive(Clone)]
pub(crate) enum Rule {
    Point(Estimator),
    Posterior(Population),
}

/// The normal population of ability, and what is known of random raters.
#[derive(Clone)]
pub(crate) struct Population {
    pub(crate) mean: f64,
    pub(crate) sd: f64,
    pub(crate) raters: Option<Arc<RandomRaters>>,
}

/// Random raters about their modes. A known rater has zeros.
pub(crate) struct RandomRaters {
    /// `W`.
    pub(crate) errors: RaterErrors,
    /// `λ`, their mean less their mode.
    pub(crate) skew: Vec<f64>,
    /// If the persons being measured had no part in those, the variance of any rater after these.
    pub(crate) outsiders: Option<f64>,
}

impl Gauge {
    /// The fit's own cells, given what is known of its `raters`.
    pub(crate) fn of_fit(fit: &Fit, raters: Option<RandomRaters>) -> Self {
        let structure = fit.layout().structure();
        let cell = |(cell, offset)| Cell {
            rater: structure.rater_of(cell),
            scale: structure.scale_of[cell],
            offset,
        };
        let population = fit.person_mean().value().zip(fit.person_sd().value());
        Self {
            scales: fit.scales().into(),
            cells: fit.offsets().into_iter().enumerate().map(cell).collect(),
            rule: Rule::new(fit.spec().abilities, population, raters),
        }
    }

    /// For persons who had no part in a calibration. It has no cells yet.
    pub(crate) fn for_outsiders(calibration: &Calibration) -> Self {
        let (parameters, method) = (&calibration.predictor.parameters, calibration.predictor.method);
        let outsiders = Some(parameters.newcomer_sd.powi(2));
        let raters = RandomRaters::of(calibration).map(|raters| RandomRaters { outsiders, ..raters });
        let population = parameters.person_mean.value().zip(parameters.person_sd.value());
        let rule = Rule::new(method.spec().abilities, population, raters);
        Self { scales: parameters.scales.as_slice().into(), cells: Vec::new(), rule }
    }

    /// The random raters, if any is uncertain.
    pub(crate) fn raters(&self) -> Option<&RandomRaters> {
        let Rule::Posterior(population) = &self.rule else { return None };
        population.raters.as_deref()
    }

    /// The nearest category that a cell's scale has. An extreme or late person may be past those that it used.
    pub(crate) fn within_scale(&self, (cell, category): (u32, u8)) -> (u32, u8) {
        let (bottom, top) = self.scales[self.cells[cell as usize].scale as usize].range();
        (cell, category.clamp(bottom as u8, top as u8))
    }

    /// Replaces `items` by a group's ratings.
    pub(crate) fn load_items<'a>(&'a self, group: Group, items: &mut Vec<Item<'a>>) {
        items.clear();
        items.extend(group.counted_cells().map(|(cell, count)| {
            let Cell { scale, offset, .. } = self.cells[cell];
            Item { steps: &self.scales[scale as usize], offset, count: count as f64 }
        }));
    }
}

impl Rule {
    fn new(abilities: Abilities, population: Option<(f64, f64)>, raters: Option<RandomRaters>) -> Self {
        match population {
            Some((mean, sd)) => Self::Posterior(Population { mean, sd, raters: raters.map(Arc::new) }),
            None if abilities == Abilities::ConditionedOut => Self::Point(Estimator::Warm),
            None => Self::Point(Estimator::MaximumLikelihood),
        }
    }
}

impl RandomRaters {
    /// Those of a calibration, unless none is uncertain.
    pub(crate) fn of(calibration: &Calibration) -> Option<Self> {
        calibration.predictor.parameters.rater_sd.value().filter(|&sd| sd > 0.0)?;
        Some(Self {
            errors: calibration.rater_errors.clone(),
            skew: calibration.rater_skew.clone(),
            outsiders: None,
        })
    }

    #[inline]
    pub(crate) fn covariance(&self, first: usize, second: usize) -> f64 {
        match first.max(second) < self.skew.len() {
            true => self.errors.get(first, second),
            false => self.outsiders.filter(|_| first == second).unwrap_or(0.0),
        }
    }
}
