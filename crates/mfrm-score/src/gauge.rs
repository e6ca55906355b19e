//! What a person's measure in logits is found from.

use crate::locate::{Estimator, Item};
use mfrm_estimate::Fit;
use mfrm_kernel::Steps;
use mfrm_model::{Abilities, Calibration, Group, Parameters, RaterErrors};
use mfrm_table::Stat;
use std::sync::Arc;

/// A smaller variance of halo changes no measure, and would be lost in rounding.
const LEAST_HALO: f64 = 1e-12;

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

/// What every person's posterior shares.
#[derive(Clone)]
pub(crate) struct Population {
    /// The variance of halo.
    pub(crate) halo: f64,
    /// The largest variance of a rating on each scale.
    pub(crate) rating_variances: Arc<[f64]>,
    /// Nothing, if none is uncertain.
    pub(crate) effects: Option<Arc<RandomEffects>>,
}

/// A person's ability before their ratings are seen, with any pools at their modes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Prior {
    pub(crate) mean: f64,
    pub(crate) sd: f64,
}

/// Random raters and pools about their modes. A known one has zeros.
pub(crate) struct RandomEffects {
    /// `W`.
    pub(crate) errors: RaterErrors,
    /// `λ`, their mean less their mode.
    pub(crate) skew: Vec<f64>,
    /// If the persons being measured had no part in those, the variances of a new rater's severity and pool.
    pub(crate) outsiders: Option<[f64; 2]>,
}

/// What a rater has.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Effect {
    Severity(usize),
    Pool(usize),
}

impl Gauge {
    /// It has no cells yet.
    pub(crate) fn new(parameters: &Parameters, abilities: Abilities, effects: Option<RandomEffects>) -> Self {
        let rule = match abilities {
            Abilities::Population => Rule::Posterior(Population {
                halo: Some(variance(parameters.halo_sd)).filter(|&halo| halo >= LEAST_HALO).unwrap_or(0.0),
                rating_variances: parameters.scales.iter().map(Steps::largest_variance).collect(),
                effects: effects.map(Arc::new),
            }),
            Abilities::ConditionedOut => Rule::Point(Estimator::Warm),
            Abilities::Fitted => Rule::Point(Estimator::MaximumLikelihood),
        };
        Self { scales: parameters.scales.as_slice().into(), cells: Vec::new(), rule }
    }

    /// With a fit's own cells.
    pub(crate) fn with_cells_of(self, fit: &Fit) -> Self {
        let structure = fit.layout().structure();
        let cell = |(cell, offset)| Cell {
            rater: structure.rater_of(cell),
            scale: structure.scale_of[cell],
            offset,
        };
        Self { cells: fit.offsets().into_iter().enumerate().map(cell).collect(), ..self }
    }

    /// The random raters and pools, if any is uncertain.
    pub(crate) fn effects(&self) -> Option<&RandomEffects> {
        let Rule::Posterior(population) = &self.rule else { return None };
        population.effects.as_deref()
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

impl RandomEffects {
    /// Whether any rater or pool is uncertain, given the other parameters.
    pub(crate) fn are_in(parameters: &Parameters) -> bool {
        variance(parameters.rater_sd) + variance(parameters.pool_sd) > 0.0
    }

    /// Those of a calibration, for persons who had a part in it, unless none is uncertain.
    pub(crate) fn of(calibration: &Calibration) -> Option<Self> {
        Self::are_in(&calibration.predictor.parameters).then(|| Self {
            errors: calibration.pool_errors.as_ref().unwrap_or(&calibration.rater_errors).clone(),
            skew: calibration.rater_skew.clone(),
            outsiders: None,
        })
    }

    /// The same for persons who had none.
    pub(crate) fn for_outsiders(calibration: &Calibration) -> Option<Self> {
        let parameters = &calibration.predictor.parameters;
        let outsiders = Some([parameters.rater_sd, parameters.pool_sd].map(variance));
        Self::of(calibration).map(|effects| Self { outsiders, ..effects })
    }

    #[inline]
    pub(crate) fn covariance(&self, first: Effect, second: Effect) -> f64 {
        match (self.position(first), self.position(second), self.outsiders) {
            (Some(first), Some(second), _) => self.errors.get(first, second),
            (.., Some(variances)) if first == second => {
                variances[usize::from(matches!(first, Effect::Pool(_)))]
            }
            _ => 0.0,
        }
    }

    pub(crate) fn skew(&self, effect: Effect) -> f64 {
        self.position(effect).map_or(0.0, |position| self.skew[position])
    }

    #[inline]
    fn position(&self, effect: Effect) -> Option<usize> {
        let raters = self.errors.raters();
        match effect {
            Effect::Severity(rater) => Some(rater).filter(|&rater| rater < raters),
            Effect::Pool(rater) => Some(raters + rater).filter(|&position| position < self.skew.len()),
        }
    }
}

/// The square of an SD, or zero if the model has none.
pub(crate) fn variance(sd: Stat) -> f64 {
    sd.value().map_or(0.0, |sd| sd * sd)
}
