//! A measure for every group of persons, by the fit's own method.

use crate::calibration::{Calibration, Rule};
use crate::groups::Groups;
use crate::locate::{locate, total_range};
use crate::posterior::{self, Request};
use crate::{Estimator, ScoreError};
use mfrm_estimate::Fit;
use mfrm_kernel::distributions::normal_quantile;
use mfrm_table::{Cancelled, Observer, Reason, Stat};
use rayon::prelude::*;
use std::ops::Range;

/// The groups that one task measures. Each is measured alone, so this changes no result.
const GROUPS_PER_TASK: usize = 32;

/// The measure of every person of a fit, with no labels or limits.
#[derive(Clone, Debug)]
pub struct Measures {
    pub(crate) groups: Groups,
    pub(crate) found: Vec<Result<Measured, Reason>>,
    fit: Fit,
}

/// One person's ability, in logits.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct PersonMeasure {
    /// The posterior mean, Warm's estimate or the maximum likelihood estimate, by the fit's method.
    pub estimate: f64,
    /// The posterior SD or the standard error.
    pub sd: f64,
    /// Whether every score is at the bottom of its scale, or every one at the top.
    pub extreme: bool,
}

/// A group's measure, and whatever else was requested.
#[derive(Clone, Debug, Default)]
pub(crate) struct Measured {
    pub(crate) measure: PersonMeasure,
    pub(crate) limits: [f64; 2],
    /// The mean of the requested mark over the posterior, or else its value at the estimate.
    pub(crate) mark: f64,
    pub(crate) integration_difference: f64,
    pub(crate) interpolation_difference: f64,
}

/// Measures every person of a fit. [`score`](crate::score) adds labels, limits and fair averages.
///
/// # Errors
/// The fit is not ready.
pub fn measures(fit: &Fit) -> Result<Measures, ScoreError> {
    measures_observed(fit, &Observer::default())
}

/// As [`measures`], telling an observer of its progress.
///
/// # Errors
/// As [`measures`], or the observer cancels.
pub fn measures_observed(fit: &Fit, observer: &Observer) -> Result<Measures, ScoreError> {
    Ok(Measures::new(fit, 0, observer)?.0)
}

impl Measures {
    /// Also gives the predictive numbers of each slot, if `stride` leaves room for them.
    pub(crate) fn new(fit: &Fit, stride: usize, observer: &Observer) -> Result<(Self, Vec<f64>), ScoreError> {
        let calibration = Calibration::of_fit(fit, observer)?;
        let groups = own_groups(fit, 0..fit.ratings().persons().levels().len());
        let mut predicted = vec![0.0; stride * groups.slots(0..groups.len()).len()];
        let request = Request { tail: None, mark: None, stride };
        let found = measure(&calibration, &groups, request, &mut predicted, observer)?;
        Ok((Self { groups, found, fit: fit.clone() }, predicted))
    }

    /// The measure of the person at this position among the fit's persons.
    ///
    /// # Errors
    /// Why they have none.
    pub fn of(&self, person: usize) -> Result<PersonMeasure, Reason> {
        if self.fit.checks().estimated_person_variance_boundary {
            return Err(Reason::EstimatedVarianceBoundary);
        }
        let unrated = || unmeasured(self.fit.ratings().by_person().of(person).len());
        let group = self.groups.of_person(person).ok_or_else(unrated)?;
        self.found[group].as_ref().map(|found| found.measure).map_err(|&reason| reason)
    }

    /// The mean of the population, or without one, of the persons who are not extreme.
    pub fn mean_ability(&self) -> Stat {
        if self.fit.method().is_marginal() {
            return self.fit.person_mean();
        }
        let found = self.groups.of_persons().filter_map(|group| self.found[group?].as_ref().ok());
        let inner = found.map(|found| found.measure).filter(|measure| !measure.extreme);
        let (sum, count) = inner.fold((0.0, 0.0), |(sum, count), one| (sum + one.estimate, count + 1.0));
        Stat::or(sum / count, Reason::ExtremeScore)
    }

    pub(crate) fn fit(&self) -> &Fit {
        &self.fit
    }
}

/// Why a person with this many scores, none of them in a cell, has no measure.
pub(crate) fn unmeasured(observed: usize) -> Reason {
    if observed == 0 { Reason::NoRatings } else { Reason::UnmeasuredLevel }
}

/// The groups of some of the fit's own persons.
pub(crate) fn own_groups(fit: &Fit, persons: impl Iterator<Item = usize>) -> Groups {
    let (layout, structure) = (fit.layout(), fit.layout().structure());
    let ranges: Vec<_> = structure.scales.iter().map(|scale| scale.range()).collect();
    // An extreme person is no part of a conditional calibration, and may be past the categories that it used.
    let within_scale = |(cell, category): (u32, u8)| {
        let (bottom, top) = ranges[structure.scale_of[cell as usize] as usize];
        (cell, category.clamp(bottom as u8, top as u8))
    };
    Groups::new(persons.map(|person| layout.ratings_of(fit.ratings(), person).map(within_scale)))
}

/// Measures every group, and fills in `predicted` with `request.stride` numbers for each slot.
pub(crate) fn measure(
    calibration: &Calibration,
    groups: &Groups,
    request: Request,
    mut predicted: &mut [f64],
    observer: &Observer,
) -> Result<Vec<Result<Measured, Reason>>, Cancelled> {
    let stage = observer.stage("persons", Some(groups.len() as u64));
    let share = |first: usize| {
        let run = first..groups.len().min(first + GROUPS_PER_TASK);
        let own = predicted.split_off_mut(..request.stride * groups.slots(run.clone()).len());
        (run, own.expect("there is room for every slot"))
    };
    let tasks: Vec<_> = (0..groups.len()).step_by(GROUPS_PER_TASK).map(share).collect();
    let work = |(run, predicted): (Range<usize>, &mut [f64])| match &calibration.rule {
        _ if stage.advance(run.len() as u64).is_err() => Vec::new(),
        Rule::Point(estimator) => by_point(calibration, *estimator, groups, run, request),
        Rule::Posterior(population) => {
            posterior::summarise(posterior::Job { calibration, population, groups, run, request, predicted })
        }
    };
    // Waking the threads costs as much as a few tasks.
    let found = if tasks.len() <= 4 {
        tasks.into_iter().flat_map(work).collect()
    } else {
        tasks.into_par_iter().flat_map_iter(work).collect()
    };
    observer.check().map(|()| found)
}

/// Whether a total is at an end of its range.
pub(crate) fn is_extreme(items: &[crate::Item], total: f64) -> bool {
    let (lowest, highest) = total_range(items);
    total <= lowest || total >= highest
}

/// Limits are those of a normal distribution about the estimate.
fn by_point(
    calibration: &Calibration,
    estimator: Estimator,
    groups: &Groups,
    run: Range<usize>,
    request: Request,
) -> Vec<Result<Measured, Reason>> {
    let (mut items, reach) = (Vec::new(), request.tail.map_or(0.0, |tail| -normal_quantile(tail)));
    let one = |position| {
        let group = groups.get(position);
        calibration.load_items(group, &mut items);
        let found = locate(estimator, &items, group.total).ok_or(Reason::NotFinite)?;
        let (estimate, sd) = (found.estimate, found.se);
        Ok(Measured {
            measure: PersonMeasure { estimate, sd, extreme: found.extreme },
            limits: [estimate - reach * sd, estimate + reach * sd],
            mark: request.mark.map_or(0.0, |mark| mark(position, estimate)),
            ..Measured::default()
        })
    };
    run.map(one).collect()
}
