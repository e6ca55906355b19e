//! The profile likelihood interval for the SD of the raters.

mod curve;
mod search;

pub use curve::{Profile, ProfileEvaluation};
pub use search::ProfileStop;

use crate::{InferenceError, Interval};
use mfrm_estimate::Fit;
use mfrm_table::{Level, Observer, Reason, Stat};
use search::Search;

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
        sds.iter().try_for_each(|&sd| InferenceError::require_within("at", sd, 0..=30))?;
        let mut search = Search::new(fit, level, observer);
        let limits = search
            .limits()
            .and_then(|limits| sds.iter().try_for_each(|&sd| search.refit(sd).map(drop)).map(|()| limits));
        // A cancellation stops the search as a failed refit does.
        observer.check()?;
        // The limits are SDs that were refitted, so they are not rebuilt from the estimate.
        let interval = Interval::new(Stat::new(0.0), limits.as_ref().copied().map_err(|_| Reason::NotFinite));
        let interval = Interval { estimate: fit.rater_sd(), ..interval };
        let profile = Self {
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
