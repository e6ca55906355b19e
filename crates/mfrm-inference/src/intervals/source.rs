//! The limits of any sum of parameters, by either kind of method.

use super::multiplier::Multiplier;
use super::options::Pair;
use super::rows::{Contrast, Replacement};
use crate::Interval;
use crate::integrated::{Integrated, Margins};
use mfrm_estimate::{Combination, Fit, Target};
use mfrm_table::{Reason, Stat};

/// Where limits come from.
#[allow(clippy::large_enum_variant, reason = "only one is ever made")]
pub(super) enum Source {
    /// The estimate plus and minus a multiple of its standard error.
    Symmetric(Multiplier),
    Integrated(Result<Integrated, Reason>),
}

impl Source {
    pub(super) fn targets(&self, fit: &Fit, targets: &[Target]) -> Vec<Interval> {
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

    pub(super) fn contrasts(&self, fit: &Fit, pairs: &[Pair]) -> Vec<Contrast> {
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

    pub(super) fn replacement(&self, fit: &Fit) -> Option<Replacement> {
        let Self::Integrated(integrated) = self else { return None };
        fit.spec().random_raters.then_some(())?;
        let integrated = integrated.as_ref().map_err(|&reason| reason);
        let restricted_sd = match fit.model().rater_sd {
            Some(_) => Reason::Known.into(),
            None => integrated.map(|integrated| integrated.restricted().sqrt()).into(),
        };
        let margins = integrated.and_then(|integrated| integrated.replacement().ok_or(Reason::Known));
        Some(Replacement {
            rater_sd: fit.rater_sd(),
            restricted_sd,
            interval: Interval::new(Stat::new(0.0), margins),
        })
    }
}

pub(super) fn margins_of(
    integrated: &Result<Integrated, Reason>,
    sums: &[Combination],
) -> Vec<Result<Margins, Reason>> {
    match integrated {
        _ if sums.is_empty() => Vec::new(),
        Ok(integrated) => integrated.sums(sums).into_iter().map(Ok).collect(),
        Err(reason) => vec![Err(*reason); sums.len()],
    }
}
