//! What is known of a roster's persons before their raters are.

use crate::ScoreError;
use crate::gauge::Prior;
use mfrm_design::Ratings;
use mfrm_model::{Calibration, Parameters};

/// The prior of each person, or none without a population.
pub(super) fn of_persons(calibration: &Calibration, ratings: &Ratings) -> Result<Vec<Prior>, ScoreError> {
    let parameters = &calibration.predictor.parameters;
    let Some(mean) = parameters.person_mean.value() else { return Ok(Vec::new()) };
    Ok(vec![Prior { mean, sd: whole_spread(parameters) }; ratings.persons().levels().len()])
}

/// The SD of ability among persons whose covariates are not known.
pub(super) fn whole_spread(parameters: &Parameters) -> f64 {
    parameters.person_sd.value().unwrap_or(0.0).hypot(parameters.covariate_variance.sqrt())
}
