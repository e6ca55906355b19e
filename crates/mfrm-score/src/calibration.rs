//! What scoring takes from a fit.

use crate::groups::Group;
use crate::{Estimator, Item, ScoreError};
use mfrm_estimate::{Fit, Method};
use mfrm_kernel::Steps;
use mfrm_linalg::Inverse;
use mfrm_table::Observer;

/// The scales and cells on which some persons were rated, and how the fit's method measures them.
pub(crate) struct Calibration {
    pub(crate) scales: Vec<Steps>,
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

pub(crate) enum Rule {
    Point(Estimator),
    Posterior(Population),
}

/// The normal population of ability, and what is known of random raters.
pub(crate) struct Population {
    pub(crate) mean: f64,
    pub(crate) sd: f64,
    pub(crate) raters: Option<RandomRaters>,
}

/// The raters given all the ratings, about their modes. A known rater has zeros.
pub(crate) struct RandomRaters {
    /// `W`.
    pub(crate) covariance: Inverse,
    /// `λ`, their mean less their mode.
    pub(crate) skew: Vec<f64>,
}

impl Calibration {
    /// For the fit's own ratings.
    pub(crate) fn of_fit(fit: &Fit, observer: &Observer) -> Result<Self, ScoreError> {
        let mut calibration = Self::with_known_raters(fit)?;
        if let Rule::Posterior(population) = &mut calibration.rule
            && has_random_raters(fit)
        {
            let posterior = fit.rater_posterior_observed(observer)?;
            population.raters = Some(RandomRaters { covariance: posterior.covariance, skew: posterior.skew });
        }
        Ok(calibration)
    }

    /// The fit's cells, with nothing yet said of the uncertainty of random raters.
    pub(crate) fn with_known_raters(fit: &Fit) -> Result<Self, ScoreError> {
        require_ready(fit)?;
        let structure = fit.layout().structure();
        let cell = |(cell, offset)| Cell {
            rater: structure.rater_of(cell),
            scale: structure.scale_of[cell],
            offset,
        };
        let rule = match (fit.person_mean().value(), fit.person_sd().value()) {
            (Some(mean), Some(sd)) => Rule::Posterior(Population { mean, sd, raters: None }),
            _ if fit.method() == Method::Pairwise => Rule::Point(Estimator::Warm),
            _ => Rule::Point(Estimator::MaximumLikelihood),
        };
        Ok(Self {
            scales: fit.scales(),
            cells: fit.offsets().into_iter().enumerate().map(cell).collect(),
            rule,
        })
    }

    /// The covariance of the random raters, if any is uncertain.
    pub(crate) fn rater_covariance(&self) -> Option<&Inverse> {
        let Rule::Posterior(population) = &self.rule else { return None };
        population.raters.as_ref().map(|raters| &raters.covariance)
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

pub(crate) fn require_ready(fit: &Fit) -> Result<(), ScoreError> {
    fit.checks().failure().map_or(Ok(()), |failure| Err(ScoreError::NotReady { failure }))
}

pub(crate) fn has_random_raters(fit: &Fit) -> bool {
    fit.rater_sd().value().is_some_and(|sd| sd > 0.0)
}
