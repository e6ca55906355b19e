//! The share of a data set's true values that its intervals cover.

use super::truth::{Aligned, centred};
use crate::validate::record::{Record, mean, share_of};
use mfrm::inference::{BootstrapMethod, Interval, IntervalMethod};
use mfrm::{Bootstrap, Fit, IntervalOptions, Intervals, Level, Profile, Scoring};
use mfrm_kernel::distributions::normal_cdf;
use serde::Deserialize;

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum IntervalKind {
    Integrated,
    Normal,
    Student,
    /// For the SD of the raters.
    Profile,
    /// For the raters, by both of its methods.
    Bootstrap,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Quantity {
    Raters,
    /// Each rater less the mean of the panel.
    Relative,
    /// The one whom a simulation makes severe, or gives weak candidates.
    FirstRater,
    /// Between raters: each with their neighbour, and each with the one opposite in the ring.
    Contrasts,
    Criteria,
    /// The last criterion less the first.
    CriterionContrast,
    Steps,
    /// A new rater from a normal population.
    Replacement,
}

/// Which intervals to judge, and on what.
pub struct Coverage<'a> {
    pub level: Level,
    pub intervals: &'a [IntervalKind],
    pub quantities: &'a [Quantity],
    pub replicates: usize,
}

pub fn record(settings: &Coverage, fit: &Fit, truth: &Aligned, seed: u64, record: &mut Record) {
    for kind in settings.intervals {
        let outcome = match kind {
            IntervalKind::Integrated => direct(settings, IntervalMethod::Integrated, fit, truth, record),
            IntervalKind::Normal => direct(settings, IntervalMethod::Normal, fit, truth, record),
            IntervalKind::Student => direct(settings, IntervalMethod::Student, fit, truth, record),
            IntervalKind::Profile => profile(settings, fit, truth, record),
            IntervalKind::Bootstrap => bootstrap(settings, fit, truth, seed, record),
        };
        record.attempt("an interval is refused", outcome);
    }
}

fn direct(
    settings: &Coverage,
    method: IntervalMethod,
    fit: &Fit,
    truth: &Aligned,
    record: &mut Record,
) -> anyhow::Result<()> {
    let plain = IntervalOptions::default().method(method).level(settings.level);
    let labels = fit.ratings().raters().levels();
    let pairs = if settings.quantities.contains(&Quantity::Contrasts) {
        rater_pairs(labels.len())
    } else {
        Vec::new()
    };
    let options =
        pairs.iter().fold(plain.clone(), |options, &(a, b)| options.contrast(&labels[a], &labels[b]));
    let intervals = Intervals::new(fit, &options)?;
    let name = |quantity: &str| format!("{} {quantity}", method.name());
    for quantity in settings.quantities {
        match quantity {
            Quantity::Raters => {
                let raters = intervals.raters.iter().map(|row| row.interval).collect::<Vec<_>>();
                raters_covered(method.name(), &raters, truth, record);
            }
            Quantity::Relative => {
                let pairs = || intervals.raters.iter().map(|row| row.relative).zip(centred(&truth.raters));
                record.share(
                    &name("relative"),
                    share_of(pairs().map(|(interval, value)| interval.covers(value))),
                );
                let errors = pairs()
                    .filter_map(|(interval, value)| Some((interval.estimate.value()? - value).powi(2)));
                record.number("relative mse", mean(errors));
            }
            Quantity::FirstRater => {
                let interval = intervals.raters[0].interval;
                record.event(&name("first rater"), interval.covers(truth.raters[0]));
                record.number(
                    "first rater bias",
                    interval.estimate.value().map(|value| value - truth.raters[0]),
                );
            }
            Quantity::Contrasts => {
                let differences = pairs.iter().map(|&(a, b)| truth.raters[a] - truth.raters[b]);
                let covers = intervals
                    .contrasts
                    .iter()
                    .zip(differences)
                    .map(|(row, value)| row.interval.covers(value));
                record.share(&name("contrasts"), share_of(covers));
            }
            Quantity::Criteria => {
                let rows = intervals.measures.iter().filter(|row| &*row.facet == "criterion");
                let covers = rows.zip(&truth.criteria).map(|(row, &value)| row.interval.covers(value));
                record.share(&name("criteria"), share_of(covers));
            }
            Quantity::CriterionContrast => {
                let (criteria, last) = (fit.ratings().facets()[1].levels(), truth.criteria.len() - 1);
                let options =
                    plain.clone().contrast_facet("criterion").contrast(&criteria[last], &criteria[0]);
                let interval = Intervals::new(fit, &options)?.contrasts[0].interval;
                record.event(
                    &name("criterion contrast"),
                    interval.covers(truth.criteria[last] - truth.criteria[0]),
                );
            }
            Quantity::Steps => {
                let covers = intervals.steps.iter().map(|row| {
                    row.threshold.covers(truth.threshold(fit, row.scale.as_deref(), row.category))
                });
                record.share(&name("steps"), share_of(covers));
            }
            Quantity::Replacement => {
                let interval = intervals.replacement.as_ref().map(|row| row.interval);
                record.share(
                    &name("replacement"),
                    interval.and_then(|interval| mass(interval, truth.rater_sd)),
                );
            }
        }
    }
    Ok(())
}

/// Logits have no origin of their own, so the true abilities are moved to the mean of the persons' measures.
pub fn persons(fit: &Fit, level: Level, abilities: &[f64], record: &mut Record) -> anyhow::Result<()> {
    let rows = Scoring::new().level(level).score(fit)?.persons;
    let origin = mean(rows.iter().filter_map(|row| row.estimate.value()));
    let covers = rows
        .iter()
        .zip(centred(abilities))
        .map(|(row, ability)| Some((row.lower.value()?..=row.upper.value()?).contains(&(ability + origin?))));
    record.share("persons", share_of(covers));
    Ok(())
}

fn profile(settings: &Coverage, fit: &Fit, truth: &Aligned, record: &mut Record) -> anyhow::Result<()> {
    record.event("profile rater sd", Profile::new(fit, settings.level)?.interval.covers(truth.rater_sd));
    Ok(())
}

fn bootstrap(
    settings: &Coverage,
    fit: &Fit,
    truth: &Aligned,
    seed: u64,
    record: &mut Record,
) -> anyhow::Result<()> {
    let mut bootstrap = Bootstrap::new(fit, settings.replicates, seed)?.with_level(settings.level);
    record.share("refits ready", share_of(bootstrap.trials().iter().map(|trial| Some(trial.is_ready()))));
    for method in [BootstrapMethod::Studentized, BootstrapMethod::Error] {
        bootstrap = bootstrap.with_method(method);
        let intervals: Vec<Interval> = bootstrap.raters().iter().map(|row| row.interval).collect();
        raters_covered(method.name(), &intervals, truth, record);
        // An unbounded interval covers and says nothing, so its share belongs beside the coverage.
        let bounded = intervals.iter().map(|interval| Some(interval.width().is_some_and(f64::is_finite)));
        record.share(&format!("{} bounded", method.name()), share_of(bounded));
    }
    Ok(())
}

fn raters_covered(method: &str, intervals: &[Interval], truth: &Aligned, record: &mut Record) {
    let covers = intervals.iter().zip(&truth.raters).map(|(interval, &value)| interval.covers(value));
    record.share(&format!("{method} raters"), share_of(covers));
    record.number(&format!("{method} width"), mean(intervals.iter().filter_map(Interval::width)));
}

fn rater_pairs(raters: usize) -> Vec<(usize, usize)> {
    let half = raters / 2;
    (0..half).flat_map(|rater| [(2 * rater, 2 * rater + 1), (rater, rater + raters - half)]).collect()
}

/// The chance that a draw from a normal population with mean zero falls in the interval.
fn mass(interval: Interval, sd: f64) -> Option<f64> {
    if sd == 0.0 {
        return interval.covers(0.0).map(f64::from);
    }
    Some(normal_cdf(interval.upper.value()? / sd) - normal_cdf(interval.lower.value()? / sd))
}
