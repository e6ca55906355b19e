//! A measure for every group of persons, by the fit's own method.

use crate::ScoreError;
use crate::cohort::Cohort;
use crate::gauge::{Gauge, RandomEffects, Rule};
use crate::locate::{Estimator, locate};
use crate::measured::{Measured, PersonMeasure};
use crate::posterior::{self, Request};
use mfrm_estimate::Fit;
use mfrm_kernel::distributions::normal_quantile;
use mfrm_model::Groups;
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
        fit.require_ready()?;
        let parameters = fit.parameters();
        let effects = RandomEffects::are_in(&parameters).then(|| fit.random_effects(observer)).transpose()?;
        let effects = effects.map(|(errors, skew)| RandomEffects { errors, skew, outsiders: None });
        let gauge = Gauge::new(&parameters, fit.spec().abilities, effects).with_cells_of(fit);
        let cohort = Cohort::of_fit(fit, &gauge, 0..fit.ratings().persons().levels().len());
        let mut predicted = vec![0.0; stride * slots(&cohort.groups, 0..cohort.groups.len())];
        let request = Request { tail: None, mark: None, stride };
        let found = measure(&gauge, &cohort, request, &mut predicted, observer)?;
        Ok((Self { groups: cohort.groups, found, fit: fit.clone() }, predicted))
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
        if self.fit.spec().has_population() {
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

/// A run of groups has a *slot* for each rating of each group.
fn slots(groups: &Groups, run: Range<usize>) -> usize {
    run.map(|group| groups.get(group).cells.len()).sum()
}

/// Measures every group, and fills in `predicted` with `request.stride` numbers for each slot.
pub(crate) fn measure(
    gauge: &Gauge,
    cohort: &Cohort,
    request: Request,
    mut predicted: &mut [f64],
    observer: &Observer,
) -> Result<Vec<Result<Measured, Reason>>, Cancelled> {
    let groups = &cohort.groups;
    let stage = observer.stage("persons", Some(groups.len() as u64));
    let share = |first: usize| {
        let run = first..groups.len().min(first + GROUPS_PER_TASK);
        let own = predicted.split_off_mut(..request.stride * slots(groups, run.clone()));
        (run, own.expect("there is room for every slot"))
    };
    let tasks: Vec<_> = (0..groups.len()).step_by(GROUPS_PER_TASK).map(share).collect();
    let work = |(run, predicted): (Range<usize>, &mut [f64])| match &gauge.rule {
        _ if stage.advance(run.len() as u64).is_err() => Vec::new(),
        Rule::Point(estimator) => by_point(gauge, *estimator, groups, run, request),
        Rule::Posterior(population) => {
            posterior::summarise(posterior::Job { gauge, population, cohort, run, request, predicted })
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

/// Limits are those of a normal distribution about the estimate.
fn by_point(
    gauge: &Gauge,
    estimator: Estimator,
    groups: &Groups,
    run: Range<usize>,
    request: Request,
) -> Vec<Result<Measured, Reason>> {
    let (mut items, reach) = (Vec::new(), request.tail.map_or(0.0, |tail| -normal_quantile(tail)));
    let one = |position| {
        let group = groups.get(position);
        gauge.load_items(group, &mut items);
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
