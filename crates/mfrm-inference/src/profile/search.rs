//! The refits that find a profile's limits.

use super::curve::ProfileEvaluation;
use mfrm_estimate::{Fit, FitError, ProfilePoint, Target, Variance};
use mfrm_kernel::distributions::chi_square_quantile;
use mfrm_kernel::root::{Probe, find_root};
use mfrm_table::{Level, Observer, Stage};
use serde::Serialize;

/// A limit is found when the likelihood ratio there is this close to the cutoff, or this share of a cutoff below one.
const ROOT_TOLERANCE: f64 = 1e-4;
/// The most by which a refit's log-likelihood may exceed the fit's.
const LARGEST_GAIN: f64 = 1e-5;
const MOST_REFITS: usize = 40;
/// The search gives up at this multiple of the larger of 0.25 and one and a half times the estimate.
const FURTHEST: f64 = 4096.0;
/// In the coordinates of the search.
const LONGEST_STRIDE: f64 = 2.0;
/// Ends a search at the point just refitted.
const STOP: Probe = Probe { is_below: false, step: 0.0, tolerance: 0.0 };

/// Why a profile has no limits.
#[derive(Clone, Debug, PartialEq, Serialize, thiserror::Error)]
#[serde(tag = "code", rename_all = "snake_case")]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its variant and fields mean")]
pub enum ProfileStop {
    #[error("a refit at the estimate does not reproduce the fit")]
    NotReproduced,
    #[error("no {side} limit was found")]
    NoLimit { side: &'static str },
    #[error("the refit at an SD of {sd:.4} failed: {error}")]
    RefitFailed { sd: f64, error: Box<FitError> },
    #[error("the refit at an SD of {sd:.4} has no variance of ability")]
    NoPersonVariance { sd: f64 },
    #[error("the refit at an SD of {sd:.4} is not ready: {failure}")]
    NotReady { sd: f64, failure: &'static str },
    #[error("the refit at an SD of {sd:.4} is better than the fit, so the likelihood has more than one peak")]
    SecondPeak { sd: f64 },
}

/// The search works where the profile is nearly a straight line: the root of the likelihood ratio
/// against `log(τ + noise)`, for the raters' variance `τ` and the error variance of a typical rater.
pub(super) struct Search<'a> {
    fit: &'a Fit,
    variance: Variance,
    /// The least SD that can be fitted. It stands for zero.
    least: f64,
    estimate: f64,
    log_likelihood: f64,
    pub(super) cutoff: f64,
    noise: f64,
    /// The number of raters in a balanced design that would be as informative.
    degrees: f64,
    points: Vec<ProfilePoint>,
    stage: Stage,
    quiet: Observer,
}

/// A refit in the coordinates of the search.
#[derive(Clone, Copy)]
struct Sighting {
    position: f64,
    root: f64,
    /// The derivative of the position in the root.
    rate: f64,
}

impl<'a> Search<'a> {
    pub(super) fn new(fit: &'a Fit, variance: Variance, level: Level, observer: &Observer) -> Self {
        let estimate = fit.estimate_of(variance.into()).value().unwrap_or(0.0);
        let (noise, degrees) = match (variance, fit.standard_error(variance.into()).value()) {
            (Variance::Raters, _) => rater_guides(fit, estimate),
            (_, se) => {
                // Any guess serves: the search mends it at the cost of a refit or two.
                let error = se.map_or(0.05, |se| se * (2.0 * estimate + se));
                (error, 2.0 * (1.0 + estimate * estimate / error).powi(2))
            }
        };
        let log_likelihood = fit.log_likelihood().value().unwrap_or(f64::NAN);
        Self {
            fit,
            variance,
            least: if variance == Variance::Ability { fit.least_person_sd().min(estimate) } else { 0.0 },
            estimate,
            log_likelihood,
            cutoff: chi_square_quantile(level.get(), 1.0),
            noise,
            degrees,
            points: Vec::new(),
            stage: observer.stage("profile", None),
            quiet: observer.quiet(),
        }
    }

    pub(super) fn limits(&mut self) -> Result<[f64; 2], ProfileStop> {
        if self.refit(self.estimate)?.lr.abs() > (2.0 * LARGEST_GAIN).min(ROOT_TOLERANCE * self.cutoff) {
            return Err(ProfileStop::NotReproduced);
        }
        let lower = if self.reaches_zero()? { 0.0 } else { self.limit(-1.0, self.least)? };
        Ok([lower, self.limit(1.0, FURTHEST * (1.5 * self.estimate).max(0.25))?])
    }

    fn reaches_zero(&mut self) -> Result<bool, ProfileStop> {
        // Persons nearly always differ, and a refit at which they do not is slow and far away.
        let is_clear = self.variance == Variance::Ability && self.degrees > 20.0 * self.cutoff;
        Ok(!is_clear && self.refit(self.least)?.lr <= self.cutoff)
    }

    /// The limit on one `side` of the estimate, short of the SD `end`.
    fn limit(&mut self, side: f64, end: f64) -> Result<f64, ProfileStop> {
        let (noise, goal) = (self.noise, self.cutoff.sqrt());
        let [origin, end] = [self.estimate, end].map(|sd| (sd * sd + noise).ln());
        // A proposal that is no use gives way to a short stride, since a refit far away is apt to fail.
        let onward = |from: f64, proposal: f64| {
            let is_ahead = side * (proposal - from) > 0.0 && side * (end - proposal) > 0.0;
            if is_ahead { proposal } else { from + side * (0.5 * (end - from).abs()).min(LONGEST_STRIDE) }
        };
        let mut last = Sighting { position: origin, root: 0.0, rate: side * (2.0 / self.degrees).sqrt() };
        // The series of the root in a balanced design.
        let reach = last.rate * goal;
        let start = onward(origin, origin + reach * (1.0 + reach / 6.0 + reach * reach / 36.0));
        let (mut outcome, mut refits, mut is_bracketed) = (None, 0, false);
        find_root([origin.min(end), origin.max(end)], start, |position| {
            let sd = (position.exp() - noise).max(0.0).sqrt();
            let found = match self.refit(sd) {
                Ok(found) if (found.lr - self.cutoff).abs() > ROOT_TOLERANCE * self.cutoff.min(1.0) => found,
                ended => {
                    outcome = Some(ended.map(|_| sd));
                    return STOP;
                }
            };
            let (is_inside, root) = (found.lr < self.cutoff, found.lr.max(0.0).sqrt());
            let next = Sighting { position, root, rate: 4.0 * root * sd / (found.lr_slope * position.exp()) };
            // At an estimate of zero the profile has a corner, which no smooth curve passes through.
            let proposal =
                if refits == 0 && self.estimate == 0.0 { next.tangent(goal) } else { next.cubic(last, goal) };
            (last, refits, is_bracketed) = (next, refits + 1, is_bracketed || !is_inside);
            let step = if is_bracketed { proposal } else { onward(position, proposal) } - position;
            if refits == MOST_REFITS {
                STOP
            } else {
                Probe { is_below: is_inside == (side > 0.0), step, tolerance: 0.0 }
            }
        });
        outcome.unwrap_or(Err(ProfileStop::NoLimit { side: if side < 0.0 { "lower" } else { "upper" } }))
    }

    pub(super) fn refit(&mut self, sd: f64) -> Result<ProfileEvaluation, ProfileStop> {
        let distance = |point: &ProfilePoint| (point.sd - sd).abs();
        let nearby = self.points.iter().min_by(|a, b| distance(a).total_cmp(&distance(b)));
        if let Some(point) = nearby.filter(|point| point.sd == sd) {
            return Ok(self.evaluation(point));
        }
        let failed = |error: FitError| ProfileStop::RefitFailed { sd, error: error.into() };
        let point =
            self.fit.profile_point_observed(self.variance, sd, nearby, &self.quiet).map_err(failed)?;
        self.stage.advance(1).map_err(|cancelled| failed(cancelled.into()))?;
        let found = self.evaluation(&point);
        self.points.push(point);
        if found.checks.estimated_person_variance_boundary && self.variance == Variance::Raters {
            Err(ProfileStop::NoPersonVariance { sd })
        } else if let Some(failure) = found.checks.failure() {
            Err(ProfileStop::NotReady { sd, failure })
        } else if found.lr < -2.0 * LARGEST_GAIN {
            Err(ProfileStop::SecondPeak { sd })
        } else {
            Ok(found)
        }
    }

    /// Every refit so far, by rising SD.
    pub(super) fn evaluations(&self) -> Vec<ProfileEvaluation> {
        let mut evaluations: Vec<_> = self.points.iter().map(|point| self.evaluation(point)).collect();
        evaluations.sort_by(|a, b| a.sd.total_cmp(&b.sd));
        evaluations
    }

    fn evaluation(&self, point: &ProfilePoint) -> ProfileEvaluation {
        ProfileEvaluation {
            sd: point.sd,
            log_likelihood: point.log_likelihood,
            lr: 2.0 * (self.log_likelihood - point.log_likelihood),
            lr_slope: -4.0 * point.sd * point.variance_score,
            person_sd: point.person_sd,
            checks: point.checks.clone(),
        }
    }
}

/// The error variance of a typical rater, and the number of raters in a balanced design that would be as informative.
fn rater_guides(fit: &Fit, estimate: f64) -> (f64, f64) {
    let variance = estimate * estimate;
    // The share of each rater's variance that their ratings explain.
    let shares: Vec<f64> = fit
        .raters()
        .iter()
        .filter_map(|rater| rater.conditional_sd.value())
        .map(|sd| 1.0 - sd * sd / variance)
        .collect();
    let raters = shares.len() as f64;
    let share = shares.iter().map(|share| share * share).sum::<f64>() / shares.iter().sum::<f64>();
    match fit.standard_error(Target::RaterSd).value() {
        // The panel's mean is known far less well than a rater, and takes up one degree of freedom.
        Some(se) if share > 0.0 && share < 1.0 => {
            let share = (share * raters / (raters - 1.0).max(1.0)).min(share.midpoint(1.0));
            (variance / share - variance, 0.5 * variance / (share * se).powi(2))
        }
        _ => (2.0 * raters / fit.ratings().len() as f64, raters),
    }
}

impl Sighting {
    fn tangent(self, root: f64) -> f64 {
        self.position + self.rate * (root - self.root)
    }

    /// The position at `root` on the cubic that has the values and rates of both sightings.
    fn cubic(self, other: Self, root: f64) -> f64 {
        let span = other.root - self.root;
        let chord = (other.position - self.position) / span;
        let bend = (chord - self.rate) + (other.rate + self.rate - 2.0 * chord) * (root - other.root) / span;
        self.tangent(root) + (root - self.root).powi(2) * bend / span
    }
}
