//! Each rater's severity, and the same less the mean of the panel.

use super::rows::RaterInterval;
use super::source::{Source, margins_of};
use crate::Interval;
use crate::integrated::{Integrated, Margins};
use mfrm_design::FacetId;
use mfrm_estimate::{Combination, Fit, Rater, Status, Target};
use mfrm_table::{Reason, Stat};

pub(super) fn intervals(source: &Source, fit: &Fit, raters: Vec<Rater>) -> Vec<RaterInterval> {
    let own = match source {
        Source::Integrated(Ok(integrated)) if fit.spec().random_raters => {
            let margins = integrated.raters(&vec![0.0; raters.len()]).into_iter().enumerate();
            let limits = |(rater, margins): (usize, Margins)| {
                if is_anchored(fit, rater) { Err(Reason::Anchored) } else { margins.ok_or(Reason::Known) }
            };
            margins
                .map(limits)
                .zip(&raters)
                .map(|(margins, row)| Interval::new(row.estimate, margins))
                .collect()
        }
        _ => source.targets(fit, &raters.iter().map(|row| row.target).collect::<Vec<_>>()),
    };
    // Centred raters are measured from their own mean already.
    let is_centred = fit.layout().is_centred(FacetId::RATER)
        && fit.spec().uncentred.is_none()
        && fit.layout().partial_credit() != Some(FacetId::RATER);
    let relative = if is_centred { own.clone() } else { relative(source, fit, &raters) };
    let row = |(row, (interval, relative)): (Rater, (Interval, Interval))| {
        let Rater { rater, persons, conditional_sd, prediction_se, pool, .. } = row;
        let pool = fit.spec().pools.then_some(pool);
        RaterInterval { rater, persons, conditional_sd, prediction_se, interval, relative, pool }
    };
    raters.into_iter().zip(own.into_iter().zip(relative)).map(row).collect()
}

fn relative(source: &Source, fit: &Fit, raters: &[Rater]) -> Vec<Interval> {
    let sums: Vec<Combination> =
        raters.iter().map(|row| fit.layout().combination(row.target).unwrap_or_default()).collect();
    let share = (sums.iter().filter(|sum| !sum.is_empty()).count() as f64).recip();
    let less_mean: Combination =
        sums.iter().flatten().map(|&(parameter, weight)| (parameter, -share * weight)).collect();
    let margins = match source {
        Source::Symmetric(multiplier) => {
            let covariances = fit.covariance().map(|covariance| {
                (covariance, covariance.variance(&less_mean), covariance.with_each(&less_mean, &sums))
            });
            let interval = |(rater, row): (usize, &Rater)| {
                let variance =
                    covariances.as_ref().map_err(|&reason| reason).map(|(covariance, common, with_mean)| {
                        covariance.variance(&sums[rater]) + 2.0 * with_mean[rater] + common
                    });
                let se = variance
                    .and_then(|variance| (variance > 0.0).then(|| variance.sqrt()).ok_or(Reason::Anchored));
                multiplier.interval(
                    fit,
                    &[Target::Level(FacetId::RATER, rater)],
                    row.relative,
                    Stat::from(se),
                )
            };
            return raters.iter().enumerate().map(interval).collect();
        }
        Source::Integrated(Ok(integrated)) if fit.spec().random_raters => {
            of_random_raters(integrated, fit, &less_mean)
        }
        Source::Integrated(integrated) => margins_of(
            integrated,
            &sums.iter().map(|sum| [&sum[..], &less_mean].concat()).collect::<Vec<_>>(),
        ),
    };
    let interval = |(row, margins): (&Rater, Result<Margins, Reason>)| {
        Interval::new(row.relative, margins.and_then(|margins| margins.ok_or(Reason::Known)))
    };
    raters.iter().zip(margins).map(interval).collect()
}

/// An anchored rater is known, but the mean of the panel is not.
fn of_random_raters(
    integrated: &Integrated,
    fit: &Fit,
    less_mean: &Combination,
) -> Vec<Result<Margins, Reason>> {
    let centre: Vec<f64> = less_mean
        .iter()
        .map(|&(rater, weight)| if is_anchored(fit, rater) { 0.0 } else { -weight })
        .collect();
    let of_mean =
        centre.contains(&0.0).then(|| integrated.sums(std::slice::from_ref(less_mean))[0]).flatten();
    let margins = integrated.raters(&centre).into_iter().enumerate();
    margins.map(|(rater, own)| Ok(if is_anchored(fit, rater) { of_mean } else { own })).collect()
}

fn is_anchored(fit: &Fit, rater: usize) -> bool {
    fit.layout().status(FacetId::RATER, rater) == Status::Anchored
}
