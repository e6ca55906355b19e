//! True values on the origin of a fit.

use super::Dataset;
use crate::validate::record::mean;
use mfrm::Fit;

/// What a fit's estimates are estimates of, in the order of its rows.
pub struct Aligned {
    pub raters: Vec<f64>,
    pub criteria: Vec<f64>,
    /// The threshold of each step: one scale's, or under partial credit each criterion's in turn.
    pub steps: Vec<Vec<f64>>,
    pub person_sd: f64,
    pub rater_sd: f64,
}

impl Aligned {
    /// A shared fit's populations have mean zero, so its raters are not centred and its steps take up
    /// the mean ability. The other methods centre raters and steps, and leave the rest to the persons.
    pub fn new(dataset: &Dataset, fit: &Fit) -> Self {
        let (simulation, truth) = (dataset.simulation, &dataset.truth);
        let is_shared = fit.spec().random_raters;
        let origin = if is_shared { simulation.person_mean } else { 0.0 };
        let raters = if is_shared { truth.severities.clone() } else { centred(&truth.severities) };
        let shifted = |values: &[f64], by: f64| values.iter().map(|value| value + by).collect::<Vec<f64>>();
        let (criteria, steps) = if fit.layout().partial_credit().is_some() {
            let criteria = shifted(&truth.difficulties, -origin);
            let steps =
                truth.steps.iter().zip(&criteria).map(|(steps, &level)| shifted(steps, level)).collect();
            (criteria, steps)
        } else {
            (truth.difficulties.clone(), vec![shifted(&truth.steps[0], -origin)])
        };
        Self { raters, criteria, steps, person_sd: simulation.person_sd, rater_sd: simulation.rater_sd }
    }

    /// The true threshold of a fit's step. Under partial credit, a fit lacks a top step that nobody took.
    pub fn threshold(&self, fit: &Fit, scale: Option<&str>, category: usize) -> f64 {
        let criterion = scale.and_then(|label| fit.ratings().facets()[1].level(label));
        self.steps[criterion.unwrap_or(0)][category - 1]
    }
}

pub fn centred(values: &[f64]) -> Vec<f64> {
    let centre = mean(values.iter().copied()).unwrap_or(0.0);
    values.iter().map(|value| value - centre).collect()
}
