//! The distribution of one more rating like each of those that were made.

use crate::posterior::CHECKS;
use crate::{Measures, ScoreError};
use mfrm_estimate::{Fit, FitError};
use mfrm_table::{Observer, Reason};

/// The posterior predictive category probabilities of every rating of a shared or fixed fit.
///
/// They are those of one more rating by the same rater of the same person at the same levels, and so with
/// the same halo, given all the ratings. Ability, halo, pools and any random raters are integrated out; the
/// calibration is held fixed.
#[derive(Clone, Debug)]
pub struct Predictive {
    measures: Measures,
    numbers: Vec<f64>,
    stride: usize,
    /// The first slot of each group.
    starts: Vec<usize>,
}

/// The distribution of one more rating like a given one.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PredictedRating<'a> {
    /// One for each category of the ratings' scale. An unused category has zero.
    pub probabilities: &'a [f64],
    /// The largest change in a probability when every second node of ability is left out. It is under 1e-7.
    pub integration_difference: f64,
    /// The sum of the probabilities less one. They are expectations under one distribution, so it is rounding.
    pub normalization_error: f64,
}

/// Finds the predictive probabilities of every rating, and with them the measure of every person.
///
/// # Errors
/// The fit is not ready, or is pairwise or joint and so has no posterior.
pub fn predictive(fit: &Fit) -> Result<Predictive, ScoreError> {
    predictive_observed(fit, &Observer::default())
}

/// As [`predictive`], telling an observer of its progress.
///
/// # Errors
/// As [`predictive`], or the observer cancels.
pub fn predictive_observed(fit: &Fit, observer: &Observer) -> Result<Predictive, ScoreError> {
    let method = fit.method();
    if !fit.spec().has_population() {
        let what = "a posterior predictive probability";
        return Err(FitError::WrongMethod { what, method, methods: "shared or fixed" }.into());
    }
    let stride = fit.ratings().scale().categories() + CHECKS;
    let (measures, numbers) = Measures::new(fit, stride, observer)?;
    let starts = measures
        .groups
        .iter()
        .scan(0, |next, group| Some(std::mem::replace(next, *next + group.cells.len())));
    Ok(Predictive { starts: starts.collect(), measures, numbers, stride })
}

impl Predictive {
    /// The distribution for the rating at this position among the fit's scored ratings.
    ///
    /// # Errors
    /// One of its levels has no measure, or its person's integration failed its check.
    pub fn of(&self, rating: usize) -> Result<PredictedRating<'_>, Reason> {
        let (fit, groups) = (self.measures.fit(), &self.measures.groups);
        let person = fit.ratings().persons().codes()[rating] as usize;
        let (cell, group) =
            fit.layout().cell_of(rating).zip(groups.of_person(person)).ok_or(Reason::UnmeasuredLevel)?;
        self.measures.found[group].as_ref().map_err(|&reason| reason)?;
        let slot =
            self.starts[group] + groups.get(group).cells.partition_point(|&other| (other as usize) < cell);
        let numbers = &self.numbers[slot * self.stride..][..self.stride];
        let (probabilities, checks) = numbers.split_at(self.stride - CHECKS);
        Ok(PredictedRating {
            probabilities,
            integration_difference: checks[0],
            normalization_error: checks[1],
        })
    }

    /// The measures of the persons, from the same posteriors.
    pub fn measures(&self) -> &Measures {
        &self.measures
    }
}
