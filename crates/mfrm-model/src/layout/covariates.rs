//! The slopes of the covariates of ability.
//!
//! Covariates are centred over the persons, so that they leave the mean of ability alone. A numeric one is also
//! scaled to an SD of one, and its parameter is the slope on that scale. A categorical one has a parameter for
//! each level, and their mean over the persons is held at zero.

use super::{Combination, Layout};
use mfrm_design::{CovariateValues, Ratings};
use mfrm_table::Reason;
use std::ops::Range;

/// The parameters of one covariate.
#[derive(Clone, Debug)]
pub(super) struct Slopes {
    pub(super) parameters: Range<usize>,
    coding: Coding,
}

#[derive(Clone, Debug)]
enum Coding {
    Numeric {
        mean: f64,
        sd: f64,
    },
    /// The number of persons of each level.
    Categorical(Vec<f64>),
}

/// The slopes of each covariate, from the parameter `next` on, which is moved past them.
pub(super) fn place(ratings: &Ratings, next: &mut usize) -> Vec<Slopes> {
    let rated =
        || (0..ratings.persons().levels().len()).filter(|&person| !ratings.by_person().of(person).is_empty());
    let slopes = |values: &CovariateValues| {
        let (count, coding) = match values {
            CovariateValues::Numeric(numbers) => {
                let average = |of: &dyn Fn(f64) -> f64| {
                    rated().map(|person| of(numbers[person])).sum::<f64>() / rated().count() as f64
                };
                let mean = average(&|number| number);
                (
                    1,
                    Coding::Numeric {
                        mean,
                        sd: average(&|number| (number - mean).powi(2)).sqrt().max(f64::MIN_POSITIVE),
                    },
                )
            }
            CovariateValues::Categorical { levels, codes } => {
                let mut persons = vec![0.0; levels.len()];
                rated().for_each(|person| persons[codes[person] as usize] += 1.0);
                (levels.len(), Coding::Categorical(persons))
            }
        };
        *next += count;
        Slopes { parameters: *next - count..*next, coding }
    };
    ratings.covariates().iter().map(|covariate| &covariate.values).map(slopes).collect()
}

impl Layout {
    /// Whether persons differ in their prior means by covariates.
    pub fn has_covariates(&self) -> bool {
        !self.slopes.is_empty()
    }

    /// The parameters that are slopes.
    pub fn slope_parameters(&self) -> Range<usize> {
        let end = self.structure.first_sd();
        self.slopes.first().map_or(end, |first| first.parameters.start)..end
    }

    /// Every slope, as `(covariate, level)`. A numeric covariate has the one level 0.
    pub fn slopes(&self) -> impl Iterator<Item = (usize, usize)> + '_ {
        let levels = |(covariate, slopes): (usize, &Slopes)| {
            (0..slopes.parameters.len()).map(move |level| (covariate, level))
        };
        self.slopes.iter().enumerate().flat_map(levels)
    }

    /// What a person's covariates add to their prior mean, as `(parameter, weight)`.
    pub fn covariate_terms<'a>(
        &'a self,
        ratings: &'a Ratings,
        person: usize,
    ) -> impl Iterator<Item = (u32, f64)> + 'a {
        self.slopes.iter().zip(ratings.covariates()).map(move |(slopes, covariate)| {
            let first = slopes.parameters.start as u32;
            match (&covariate.values, &slopes.coding) {
                (CovariateValues::Numeric(numbers), Coding::Numeric { mean, sd }) => {
                    (first, (numbers[person] - mean) / sd)
                }
                (CovariateValues::Categorical { codes, .. }, _) => (first + codes[person], 1.0),
                _ => unreachable!("a covariate keeps its kind"),
            }
        })
    }

    /// The same at the parameter `values`.
    pub(crate) fn covariate_effect(&self, ratings: &Ratings, person: usize, values: &[f64]) -> f64 {
        self.covariate_terms(ratings, person).fold(0.0, |sum, term| sum + values[term.0 as usize] * term.1)
    }

    /// The slope per unit of a numeric covariate, or a level's difference from the first level that has ratings.
    pub(super) fn slope(&self, covariate: usize, level: usize) -> Result<Combination, Reason> {
        let Slopes { parameters, coding } = self.slopes.get(covariate).ok_or(Reason::NotApplicable)?;
        match coding {
            Coding::Numeric { sd, .. } => Ok(vec![(parameters.start, sd.recip())]),
            Coding::Categorical(persons) if persons[level] == 0.0 => Err(Reason::NoRatings),
            Coding::Categorical(persons) => {
                let reference = persons.iter().take_while(|&&count| count == 0.0).count();
                Ok(vec![(parameters.start + level, 1.0), (parameters.start + reference, -1.0)])
            }
        }
    }

    /// The sums that are held at zero.
    pub(super) fn slope_constraints(&self) -> impl Iterator<Item = Combination> + '_ {
        self.slopes.iter().flat_map(|Slopes { parameters, coding }| {
            let Coding::Categorical(persons) = coding else { return Vec::new() };
            let terms = parameters.clone().zip(persons.iter().copied());
            let idle = terms.clone().filter(|term| term.1 == 0.0).map(|term| vec![(term.0, 1.0)]);
            idle.chain([terms.collect()]).collect()
        })
    }
}
