//! Intervals for raters, facet levels, steps, interactions and contrasts.

mod multiplier;
mod options;
mod rows;
mod tables;

pub use options::{IntervalMethod, IntervalOptions};

pub use rows::{Contrast, InteractionInterval, MeasureInterval, RaterInterval, Replacement, StepInterval};

use crate::integrated::{Integrated, Margins};
use crate::{InferenceError, Interval};
use mfrm_design::{FacetId, Scale};
use mfrm_estimate::{Combination, Fit, Method, Rater, Status, Target};
use mfrm_table::{Cancelled, Level, Observer, Reason, Stat};
use multiplier::Multiplier;
use options::Pair;
use serde::{Deserialize, Serialize};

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

/// Where limits come from.
#[allow(clippy::large_enum_variant, reason = "only one is ever made")]
enum Source {
    /// The estimate plus and minus a multiple of its standard error.
    Symmetric(Multiplier),
    Integrated(Result<Integrated, Reason>),
}

impl Intervals {
    /// The intervals that `options` ask for.
    ///
    /// # Errors
    /// Integrated intervals are asked of a fit that is not shared, or a contrast does not name two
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
        let method = options.method.unwrap_or(IntervalMethod::default_for(fit.method()));
        if method == IntervalMethod::Integrated {
            InferenceError::require_random_raters(fit, "an integrated interval")?;
        }
        Ok(Self::find(fit, method, options.level, &options.pairs(fit.ratings())?, observer)?)
    }

    /// The default intervals: integrated for a shared fit, normal for a fixed one, and otherwise Student.
    pub fn of(fit: &Fit, level: Level) -> Self {
        Self::of_observed(fit, level, &Observer::default()).expect("nobody else holds this observer")
    }

    /// As [`of`](Self::of), telling `observer` of the stage `intervals`.
    ///
    /// # Errors
    /// The observer cancels it.
    pub fn of_observed(fit: &Fit, level: Level, observer: &Observer) -> Result<Self, Cancelled> {
        Self::find(fit, IntervalMethod::default_for(fit.method()), level, &[], observer)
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
        let raters = source.raters(fit, raters);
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
            contrasts,
            replacement: source.replacement(fit),
            fit_id: fit.id().into(),
            fit_method: fit.method(),
            scale: fit.ratings().scale().clone(),
            cautions: fit.cautions(),
        })
    }
}

impl Source {
    fn raters(&self, fit: &Fit, raters: Vec<Rater>) -> Vec<RaterInterval> {
        let margins =
            if let Self::Integrated(Ok(integrated)) = self { integrated.raters() } else { Vec::new() };
        let row = |(position, row): (usize, Rater)| {
            let interval = match self {
                Self::Symmetric(multiplier) => {
                    multiplier.interval(fit, &[row.target], row.estimate, row.prediction_se)
                }
                _ if fit.layout().status(FacetId::RATER, position) == Status::Anchored => {
                    Interval::new(row.estimate, Err(Reason::Anchored))
                }
                Self::Integrated(Ok(_)) => {
                    Interval::new(row.estimate, margins[position].ok_or(Reason::Known))
                }
                Self::Integrated(Err(reason)) => Interval::new(row.estimate, Err(*reason)),
            };
            let Rater { rater, persons, conditional_sd, prediction_se, .. } = row;
            RaterInterval { rater, persons, conditional_sd, prediction_se, interval }
        };
        raters.into_iter().enumerate().map(row).collect()
    }

    fn targets(&self, fit: &Fit, targets: &[Target]) -> Vec<Interval> {
        let integrated = match self {
            Self::Symmetric(multiplier) => {
                let normal = |&target| {
                    multiplier.interval(fit, &[target], fit.estimate_of(target), fit.standard_error(target))
                };
                return targets.iter().map(normal).collect();
            }
            Self::Integrated(integrated) => integrated,
        };
        let sums: Vec<_> =
            targets.iter().map(|&target| fit.layout().combination(target).unwrap_or_default()).collect();
        let interval = |(&target, margins): (&Target, Result<Margins, Reason>)| {
            // What holds a target still is also why it has no standard error.
            let se = fit.standard_error(target);
            let margins = margins.and_then(|margins| margins.ok_or(se.reason().unwrap_or(Reason::NotFinite)));
            let widened = |margins| match (integrated, se.value()) {
                (Ok(integrated), Some(se)) => integrated.at_least_normal(margins, se),
                _ => margins,
            };
            Interval::new(fit.estimate_of(target), margins.map(widened))
        };
        targets.iter().zip(margins_of(integrated, &sums)).map(interval).collect()
    }

    fn contrasts(&self, fit: &Fit, pairs: &[Pair]) -> Vec<Contrast> {
        let targets = |&(facet, levels): &Pair| levels.map(|level| Target::Level(facet, level));
        let difference = |pair| {
            let [first, second] =
                targets(pair).map(|target| fit.layout().combination(target).unwrap_or_default());
            first
                .into_iter()
                .chain(second.into_iter().map(|(parameter, weight)| (parameter, -weight)))
                .collect()
        };
        let sums: Vec<Combination> = pairs.iter().map(difference).collect();
        let margins =
            if let Self::Integrated(integrated) = self { margins_of(integrated, &sums) } else { Vec::new() };
        let contrast = |(position, pair): (usize, &Pair)| {
            let [first, second] = targets(pair);
            let estimate =
                fit.estimate_of(first).zip(fit.estimate_of(second), |first, second| first - second);
            let held = fit.standard_error(first).reason().unwrap_or(Reason::NotFinite);
            let (se, interval) = if let Self::Symmetric(multiplier) = self {
                let variance = estimate
                    .result()
                    .and(fit.covariance())
                    .map(|covariance| covariance.variance(&sums[position]));
                let se = Stat::from(
                    variance.and_then(|variance| (variance > 0.0).then(|| variance.sqrt()).ok_or(held)),
                );
                (Some(se), multiplier.interval(fit, &[first, second], estimate, se))
            } else {
                (None, Interval::new(estimate, margins[position].and_then(|margins| margins.ok_or(held))))
            };
            let facet = fit.ratings().facet(pair.0);
            let [first, second] = pair.1.map(|level| facet.levels()[level].clone());
            Contrast { facet: facet.name().clone(), first, second, se, interval }
        };
        pairs.iter().enumerate().map(contrast).collect()
    }

    fn replacement(&self, fit: &Fit) -> Option<Replacement> {
        let Self::Integrated(integrated) = self else { return None };
        let integrated = integrated.as_ref().map_err(|&reason| reason);
        let restricted_sd = match fit.model().rater_sd {
            Some(_) => Reason::Known.into(),
            None => integrated.map(|integrated| integrated.restricted.sqrt()).into(),
        };
        let margins = integrated.and_then(|integrated| integrated.replacement().ok_or(Reason::Known));
        Some(Replacement {
            rater_sd: fit.rater_sd(),
            restricted_sd,
            interval: Interval::new(Stat::new(0.0), margins),
        })
    }
}

fn margins_of(integrated: &Result<Integrated, Reason>, sums: &[Combination]) -> Vec<Result<Margins, Reason>> {
    match integrated {
        _ if sums.is_empty() => Vec::new(),
        Ok(integrated) => integrated.sums(sums).into_iter().map(Ok).collect(),
        Err(reason) => vec![Err(*reason); sums.len()],
    }
}
