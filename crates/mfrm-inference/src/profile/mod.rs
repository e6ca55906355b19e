//! The profile likelihood interval for the SD of the raters, or of any other term.

mod curve;
mod search;

pub use curve::{Profile, ProfileEvaluation};
pub use search::ProfileStop;

use crate::{InferenceError, Interval};
use mfrm_estimate::{Fit, FitError, Variance};
use mfrm_table::{Level, Observer, Reason, Stat};
use search::Search;

impl Profile {
    /// Finds the interval for the SD of the raters.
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

    /// Finds the interval for the SD of any `variance` component of a shared or fixed fit.
    ///
    /// # Errors
    /// As [`new`](Self::new), or the model lacks that component.
    pub fn of(fit: &Fit, variance: Variance, level: Level) -> Result<Self, InferenceError> {
        Self::of_observed(fit, variance, level, &[], &Observer::default())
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
        Self::of_observed(fit, Variance::Raters, level, sds, observer)
    }

    /// As [`of`](Self::of), with the `sds` and the `observer` of [`with_points_observed`](Self::with_points_observed).
    ///
    /// # Errors
    /// As those.
    pub fn of_observed(
        fit: &Fit,
        variance: Variance,
        level: Level,
        sds: &[f64],
        observer: &Observer,
    ) -> Result<Self, InferenceError> {
        match variance {
            Variance::Raters => InferenceError::require_sound(fit, "the profile of the rater SD")?,
            _ => InferenceError::require_ready(fit, "a profile")?,
        }
        if !fit.spec().has(variance) {
            return Err(FitError::NoSuchVariance { variance: variance.name() }.into());
        }
        if fit.spec().known_sd(variance).is_some() {
            return Err(InferenceError::KnownSd { variance: variance.name() });
        }
        sds.iter().try_for_each(|&sd| InferenceError::require_within("at", sd, 0..=30))?;
        let mut search = Search::new(fit, variance, level, observer);
        let limits = search
            .limits()
            .and_then(|limits| sds.iter().try_for_each(|&sd| search.refit(sd).map(drop)).map(|()| limits));
        // A cancellation stops the search as a failed refit does.
        observer.check()?;
        // The limits are SDs that were refitted, so they are not rebuilt from the estimate.
        let interval = Interval::new(Stat::new(0.0), limits.as_ref().copied().map_err(|_| Reason::NotFinite));
        let interval = Interval { estimate: fit.estimate_of(variance.into()), ..interval };
        let profile = Self {
            variance,
            level,
            interval,
            cutoff: search.cutoff,
            evaluations: search.evaluations(),
            fit_id: fit.id().into(),
            cautions: fit.cautions(),
        };
        match limits {
            Ok(_) => Ok(profile),
            Err(cause) => Err(InferenceError::ProfileStopped { cause, profile: Box::new(profile) }),
        }
    }
}
