//! Intervals for raters, facet levels, steps, interactions and contrasts.

mod multiplier;
mod options;
mod raters;
mod rows;
mod source;
mod tables;

pub use options::{IntervalMethod, IntervalOptions};

pub use rows::{
    Contrast, InteractionInterval, MeasureInterval, RaterInterval, Replacement, SlopeInterval, StepInterval,
};

use crate::InferenceError;
use crate::integrated::Integrated;
use mfrm_design::Scale;
use mfrm_estimate::{Fit, Method, Slope, Target};
use mfrm_table::{Cancelled, Level, Observer};
use multiplier::Multiplier;
use options::Pair;
use serde::{Deserialize, Serialize};
use source::Source;

/// A fit's estimates with their limits. Each interval holds for its own target, not for all at once.
///
/// A fit that is not ready has no limits. Nor has a normal interval when either variance is
/// estimated as zero; an integrated one exists there too.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Intervals {
    /// How the limits were found.
    pub method: IntervalMethod,
    /// The coverage.
    pub level: Level,
    /// Every rater.
    pub raters: Vec<RaterInterval>,
    /// Every level of every fixed facet.
    pub measures: Vec<MeasureInterval>,
    /// Every step of every scale.
    pub steps: Vec<StepInterval>,
    /// Every pair of interacting levels.
    pub interactions: Vec<InteractionInterval>,
    /// Every numeric covariate, and every level of every categorical one.
    #[serde(default)]
    pub slopes: Vec<SlopeInterval>,
    /// The differences that were asked for.
    pub contrasts: Vec<Contrast>,
    /// With integrated intervals, the restricted SD and the interval for a replacement rater.
    pub replacement: Option<Replacement>,
    /// The fingerprint of the fit.
    pub fit_id: String,
    fit_method: Method,
    scale: Scale,
    cautions: Vec<mfrm_table::Note>,
}

impl Intervals {
    /// The intervals that `options` ask for.
    ///
    /// # Errors
    /// Integrated intervals are asked of a fit that has neither random raters nor pools, or a contrast does not name two
    /// levels of one facet.
    pub fn new(fit: &Fit, options: &IntervalOptions) -> Result<Self, InferenceError> {
        Self::new_observed(fit, options, &Observer::default())
    }

    /// As [`new`](Self::new), telling `observer` of the stage `intervals`.
    ///
    /// # Errors
    /// As [`new`](Self::new), or the observer cancels it.
    pub fn new_observed(
        fit: &Fit,
        options: &IntervalOptions,
        observer: &Observer,
    ) -> Result<Self, InferenceError> {
        let method = options.method.unwrap_or(IntervalMethod::default_for(fit));
        if method == IntervalMethod::Integrated {
            InferenceError::require_random_effects(fit, "an integrated interval")?;
        }
        Ok(Self::find(fit, method, options.level, &options.pairs(fit.ratings())?, observer)?)
    }

    /// The default intervals of the fit: see [`IntervalMethod`].
    pub fn of(fit: &Fit, level: Level) -> Self {
        Self::of_observed(fit, level, &Observer::default()).expect("nobody else holds this observer")
    }

    /// As [`of`](Self::of), telling `observer` of the stage `intervals`.
    ///
    /// # Errors
    /// The observer cancels it.
    pub fn of_observed(fit: &Fit, level: Level, observer: &Observer) -> Result<Self, Cancelled> {
        Self::find(fit, IntervalMethod::default_for(fit), level, &[], observer)
    }

    /// Normal intervals, for any fit. They cost next to nothing.
    pub fn normal(fit: &Fit, level: Level) -> Self {
        Self::find(fit, IntervalMethod::Normal, level, &[], &Observer::default())
            .expect("nobody else holds this observer")
    }

    /// The fingerprint of the fit.
    pub fn fit_id(&self) -> &str {
        &self.fit_id
    }

    fn find(
        fit: &Fit,
        method: IntervalMethod,
        level: Level,
        pairs: &[Pair],
        observer: &Observer,
    ) -> Result<Self, Cancelled> {
        // The source, the targets, the raters and the contrasts; and first, for integrated limits, the expansion.
        let stage = observer.stage("intervals", Some(4 + u64::from(method == IntervalMethod::Integrated)));
        observer.check()?;
        let (raters, measures, steps, interactions) =
            (fit.raters(), fit.measures(), fit.steps(), fit.interactions());
        let source = match method {
            IntervalMethod::Normal => Source::Symmetric(Multiplier::normal(level)),
            IntervalMethod::Student => Source::Symmetric(Multiplier::student(fit, level)),
            IntervalMethod::Integrated => Source::Integrated(Integrated::new(fit, &raters, level, &stage)?),
        };
        stage.advance(1)?;
        // On a rating scale the thresholds are the steps.
        let has_thresholds = fit.layout().partial_credit().is_some();
        let mut targets: Vec<Target> = measures.iter().map(|row| row.target).collect();
        for (scale, category) in fit.layout().steps() {
            targets.push(Target::Step(scale, category));
            targets.extend(has_thresholds.then_some(Target::Threshold(scale, category)));
        }
        targets.extend(interactions.iter().map(|row| row.target));
        let slopes = fit.slopes();
        targets.extend(slopes.iter().map(|row| row.target));
        let mut found = source.targets(fit, &targets).into_iter();
        stage.advance(1)?;
        let mut next = || found.next().expect("each target has an interval");

        let measures = measures
            .into_iter()
            .map(|row| MeasureInterval { facet: row.facet, level: row.level, se: row.se, interval: next() })
            .collect();
        let steps = steps
            .into_iter()
            .map(|row| {
                let interval = next();
                let threshold = if has_thresholds { next() } else { interval };
                StepInterval { scale: row.scale, category: row.category, se: row.se, interval, threshold }
            })
            .collect();
        let interactions = interactions
            .into_iter()
            .map(|row| InteractionInterval {
                first: row.first,
                second: row.second,
                se: row.se,
                interval: next(),
            })
            .collect();
        let slope = |row: Slope| SlopeInterval {
            covariate: row.covariate,
            level: row.level,
            se: row.se,
            interval: next(),
        };
        let slopes = slopes.into_iter().map(slope).collect();
        let raters = raters::intervals(&source, fit, raters);
        stage.advance(1)?;
        let contrasts = source.contrasts(fit, pairs);
        stage.advance(1)?;
        Ok(Self {
            method,
            level,
            raters,
            measures,
            steps,
            interactions,
            slopes,
            contrasts,
            replacement: source.replacement(fit),
            fit_id: fit.id().into(),
            fit_method: fit.method(),
            scale: fit.ratings().scale().clone(),
            cautions: fit.cautions(),
        })
    }
}
