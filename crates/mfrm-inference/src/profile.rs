//! The profile likelihood interval for the SD of the raters.

use crate::intervals::Caption;
use crate::{InferenceError, Interval};
use mfrm_estimate::{Checks, Fit, ProfilePoint, Target};
use mfrm_kernel::distributions::chi_square_quantile;
use mfrm_table::{Level, Observer, Reason, Stage, Stat, Table, Tables};
use serde::{Deserialize, Serialize};

/// A limit is found when the likelihood ratio there is this close to the cutoff, or this share of a cutoff below one.
const ROOT_TOLERANCE: f64 = 1e-4;
/// The most by which a refit's log-likelihood may exceed the fit's.
const LARGEST_GAIN: f64 = 1e-5;
const MOST_REFITS: usize = 40;
/// The search gives up at this multiple of the larger of 0.25 and one and a half times the estimate.
const FURTHEST: f64 = 4096.0;

/// The SDs of the rater population that the ratings do not reject.
///
/// They are those whose likelihood ratio against the fit, with all else refitted, is below the
/// chi-square quantile on one degree of freedom. That is conservative at zero (Self and Liang 1987).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Profile {
    /// The coverage.
    pub level: Level,
    /// The SD of the raters. Its lower limit may be zero.
    pub interval: Interval,
    /// The likelihood ratio at a limit.
    pub cutoff: f64,
    /// Every refit, by rising SD.
    pub evaluations: Vec<ProfileEvaluation>,
    /// The fingerprint of the fit.
    pub fit_id: String,
    cautions: Vec<mfrm_table::Note>,
}

/// The best fit with the SD of the raters held at one value.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ProfileEvaluation {
    /// The SD of the raters.
    pub sd: f64,
    /// The log-likelihood.
    pub log_likelihood: f64,
    /// Twice its fall from that of the fit.
    pub lr: f64,
    /// The derivative of that in the SD.
    pub lr_slope: f64,
    /// The SD of ability.
    pub person_sd: f64,
    /// The numerical checks.
    pub checks: Checks,
}

impl Profile {
    /// Finds the interval.
    ///
    /// # Errors
    /// The fit is not shared or not ready, its rater SD is known, or its variance of ability is zero.
    /// If a refit fails or no limit is found, [`InferenceError::ProfileStopped`] holds the refits so far.
    pub fn new(fit: &Fit, level: Level) -> Result<Self, InferenceError> {
        Self::with_points(fit, level, &[])
    }

    /// As [`new`](Self::new), and also refits at each of `sds`, as for a smoother curve.
    ///
    /// # Errors
    /// As [`new`](Self::new), or one of the SDs is outside 0 to 30.
    pub fn with_points(fit: &Fit, level: Level, sds: &[f64]) -> Result<Self, InferenceError> {
        Self::with_points_observed(fit, level, sds, &Observer::default())
    }

    /// As [`with_points`](Self::with_points), telling `observer` of the stage `profile`, which counts refits.
    ///
    /// # Errors
    /// As [`with_points`](Self::with_points), or the observer cancels it.
    pub fn with_points_observed(
        fit: &Fit,
        level: Level,
        sds: &[f64],
        observer: &Observer,
    ) -> Result<Self, InferenceError> {
        const WHAT: &str = "the profile of the rater SD";
        InferenceError::require_sound(fit, WHAT)?;
        if fit.model().rater_sd.is_some() {
            return Err(InferenceError::KnownRaterSd);
        }
        if let Some(&value) = sds.iter().find(|sd| !(0.0..=30.0).contains(*sd)) {
            return Err(mfrm_estimate::FitError::OptionOutOfRange {
                option: "--at",
                value,
                range: "from 0 to 30",
            }
            .into());
        }
        let mut search = Search::new(fit, level, observer);
        let limits = search
            .limits()
            .and_then(|limits| sds.iter().try_for_each(|&sd| search.refit(sd).map(drop)).map(|()| limits));
        // A cancellation stops the search as a failed refit does.
        observer.check()?;
        let mut evaluations: Vec<_> = search.points.iter().map(|point| search.evaluation(point)).collect();
        evaluations.sort_by(|a, b| a.sd.total_cmp(&b.sd));
        // The limits are SDs that were refitted, so they are not rebuilt from the estimate.
        let interval = Interval::new(Stat::new(0.0), limits.as_ref().copied().map_err(|_| Reason::NotFinite));
        let interval = Interval { estimate: fit.rater_sd(), ..interval };
        let profile = Self {
            level,
            interval,
            cutoff: search.cutoff,
            evaluations,
            fit_id: fit.id().into(),
            cautions: fit.cautions(),
        };
        match limits {
            Ok(_) => Ok(profile),
            Err(cause) => Err(InferenceError::ProfileStopped { cause, profile: Box::new(profile) }),
        }
    }

    /// The fingerprint of the fit.
    pub fn fit_id(&self) -> &str {
        &self.fit_id
    }

    /// `profile_interval`, `profile` and the notes.
    pub fn tables(&self) -> Tables {
        let caption = Caption { method: "profile", level: self.level, target: "rater_sd" };
        let interval = Table::of("profile_interval", std::slice::from_ref(self))
            .column("estimate", |row| row.interval.estimate);
        let interval = caption.columns(interval, |row| row.interval).column("cutoff", |row| row.cutoff);
        let evaluations = Table::of("profile", &self.evaluations)
            .column("sd", |row| row.sd)
            .column("log_likelihood", |row| row.log_likelihood)
            .column("nll", |row| -row.log_likelihood)
            .column("lr", |row| row.lr)
            .column("lr_slope", |row| row.lr_slope)
            .column("person_sd", |row| row.person_sd)
            .column("estimated_person_variance_boundary", |row| row.checks.estimated_person_variance_boundary)
            .column("optimizer_code", |row| u32::from(!row.checks.converged))
            .column("max_gradient", |row| row.checks.max_gradient)
            .column("log_likelihood_difference", |row| row.checks.log_likelihood_difference)
            .column("gradient_difference", |row| row.checks.gradient_difference)
            .column("numerical_ready", |row| row.checks.numerical_ready())
            .column("information_positive", |row| row.checks.information_positive);
        let mut tables = Tables::from_iter([interval.finish(), evaluations.finish()]);
        tables.notes.clone_from(&self.cautions);
        tables.note("The interval is for the spread of the population that the raters came from, not for a rater or a score. A lower limit of zero does not prove the raters equal.");
        tables
    }
}

/// The search works where the profile is nearly a straight line: the root of the likelihood ratio
/// against `log(τ + noise)`, for the raters' variance `τ` and the error variance of a typical rater.
struct Search<'a> {
    fit: &'a Fit,
    estimate: f64,
    log_likelihood: f64,
    cutoff: f64,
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
    fn new(fit: &'a Fit, level: Level, observer: &Observer) -> Self {
        let estimate = fit.rater_sd().value().unwrap_or(0.0);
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
        let (noise, degrees) = match fit.standard_error(Target::RaterSd).value() {
            // The panel's mean is known far less well than a rater, and takes up one degree of freedom.
            Some(se) if share > 0.0 && share < 1.0 => {
                let share = (share * raters / (raters - 1.0).max(1.0)).min(share.midpoint(1.0));
                (variance / share - variance, 0.5 * variance / (share * se).powi(2))
            }
            _ => (2.0 * raters / fit.ratings().len() as f64, raters),
        };
        let log_likelihood = fit.log_likelihood().value().unwrap_or(f64::NAN);
        Self {
            fit,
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

    fn limits(&mut self) -> Result<[f64; 2], String> {
        if self.refit(self.estimate)?.lr.abs() > (2.0 * LARGEST_GAIN).min(ROOT_TOLERANCE * self.cutoff) {
            return Err("a refit at the estimate does not reproduce the fit".into());
        }
        let lower = if self.refit(0.0)?.lr <= self.cutoff { 0.0 } else { self.limit(-1.0, 0.0)? };
        Ok([lower, self.limit(1.0, FURTHEST * (1.5 * self.estimate).max(0.25))?])
    }

    /// The limit on one `side` of the estimate, short of the SD `end`.
    fn limit(&mut self, side: f64, end: f64) -> Result<f64, String> {
        let position_of = |sd: f64| (sd * sd + self.noise).ln();
        let (origin, goal) = (position_of(self.estimate), self.cutoff.sqrt());
        let (mut inside, mut outside) = (origin, position_of(end));
        let mut last = Sighting { position: origin, root: 0.0, rate: side * (2.0 / self.degrees).sqrt() };
        // The series of the root in a balanced design.
        let reach = last.rate * goal;
        let mut position = origin + reach * (1.0 + reach / 6.0 + reach * reach / 36.0);
        for refits in 0..MOST_REFITS {
            if !(inside.min(outside) < position && position < inside.max(outside)) {
                position = inside + side * (0.5 * (outside - inside).abs()).min(2.0);
            }
            let sd = (position.exp() - self.noise).max(0.0).sqrt();
            let found = self.refit(sd)?;
            if (found.lr - self.cutoff).abs() <= ROOT_TOLERANCE * self.cutoff.min(1.0) {
                return Ok(sd);
            }
            *(if found.lr < self.cutoff { &mut inside } else { &mut outside }) = position;
            let root = found.lr.max(0.0).sqrt();
            let next = Sighting { position, root, rate: 4.0 * root * sd / (found.lr_slope * position.exp()) };
            // At an estimate of zero the profile has a corner, which no smooth curve passes through.
            position =
                if refits == 0 && self.estimate == 0.0 { next.tangent(goal) } else { next.cubic(last, goal) };
            last = next;
        }
        Err(format!("no {} limit was found", if side < 0.0 { "lower" } else { "upper" }))
    }

    fn refit(&mut self, sd: f64) -> Result<ProfileEvaluation, String> {
        let distance = |point: &ProfilePoint| (point.rater_sd - sd).abs();
        let nearby = self.points.iter().min_by(|a, b| distance(a).total_cmp(&distance(b)));
        if let Some(point) = nearby.filter(|point| point.rater_sd == sd) {
            return Ok(self.evaluation(point));
        }
        let stop = |problem: &str| format!("the refit at an SD of {sd:.4} {problem}");
        self.quiet.check().map_err(|error| error.to_string())?;
        let point =
            self.fit.profile_point(sd, nearby).and_then(|point| Ok(self.stage.advance(1).map(|()| point)?));
        let point = point.map_err(|error| stop(&format!("failed: {error}")))?;
        let found = self.evaluation(&point);
        self.points.push(point);
        if found.checks.estimated_person_variance_boundary {
            Err(stop("has no variance of ability"))
        } else if let Some(failure) = found.checks.failure() {
            Err(stop(&format!("is not ready: {failure}")))
        } else if found.lr < -2.0 * LARGEST_GAIN {
            Err(stop("is better than the fit, so the likelihood has more than one peak"))
        } else {
            Ok(found)
        }
    }

    fn evaluation(&self, point: &ProfilePoint) -> ProfileEvaluation {
        ProfileEvaluation {
            sd: point.rater_sd,
            log_likelihood: point.log_likelihood,
            lr: 2.0 * (self.log_likelihood - point.log_likelihood),
            lr_slope: -4.0 * point.rater_sd * point.variance_score,
            person_sd: point.person_sd,
            checks: point.checks.clone(),
        }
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
