//! The persons who are to be measured, in groups that have one posterior each.

use crate::gauge::{Gauge, Prior, Rule};
use mfrm_estimate::Fit;
use mfrm_model::{Groups, Responses};
use rustc_hash::FxHashMap;

/// Some persons, numbered in the order in which they were chosen.
#[derive(Clone, Debug)]
pub(crate) struct Cohort {
    pub(crate) groups: Groups,
    /// That of each person. It is empty without a population.
    pub(crate) priors: Vec<Prior>,
}

impl Cohort {
    /// The `responses` are in the gauge's cells.
    pub(crate) fn new(gauge: &Gauge, responses: Responses, priors: Vec<Prior>) -> Self {
        // An outsider's ratings say something of each rater that the calibration does not hold.
        let by_reading = match &gauge.rule {
            Rule::Posterior(population) => {
                population.halo > 0.0 || gauge.effects().is_some_and(|effects| effects.outsiders.is_some())
            }
            Rule::Point(_) => false,
        };
        // Each further fact about a person leads from one kind to another.
        let mut kinds = FxHashMap::default();
        let mut refine = |kind: u32, fact: u64| {
            let next = kinds.len() as u32 + 1;
            *kinds.entry((kind, fact)).or_insert(next)
        };
        let kind = |person: usize| {
            let (mut kind, (cells, categories)) = (0, responses.of(person));
            let (rater, mut categories) = (|cell: &u32| gauge.cells[*cell as usize].rater, categories.iter());
            for reading in cells.chunk_by(|a, b| rater(a) == rater(b)).take_while(|_| by_reading) {
                kind = refine(kind, categories.by_ref().take(reading.len()).map(|&own| u64::from(own)).sum());
            }
            let prior = priors.get(person).into_iter().flat_map(|prior| [prior.sd, prior.mean]);
            prior.fold(kind, |kind, fact| refine(kind, fact.to_bits()))
        };
        let kinds: Vec<u32> = (0..responses.persons().len()).map(kind).collect();
        Self { groups: Groups::of_kinds(responses, |person| kinds[person]), priors }
    }

    /// Some of a fit's own persons.
    pub(crate) fn of_fit(fit: &Fit, gauge: &Gauge, persons: impl Iterator<Item = usize> + Clone) -> Self {
        let own =
            |person| fit.layout().ratings_of(fit.ratings(), person).map(|rating| gauge.within_scale(rating));
        let priors = fit.person_mean().value().zip(fit.person_sd().value()).map(|(mean, sd)| {
            let means = fit.prior_means();
            persons.clone().map(|person| Prior { mean: mean + means[person], sd }).collect()
        });
        Self::new(gauge, Responses::new(persons.map(own)), priors.unwrap_or_default())
    }
}
