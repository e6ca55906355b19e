//! Which raters stand out, and which persons that touches. The report opens with these tables.

use mfrm_design::FacetId;
use mfrm_estimate::{Fit, Method, Status, Target};
use mfrm_inference::Intervals;
use mfrm_kernel::distributions::normal_quantile;
use mfrm_score::{FairAverages, PersonScore, Scores};
use mfrm_table::{Label, Reason, Stat, Table, Tables};
use std::collections::HashMap;

/// A rater's effect on scores is notable from this share of a category, or of the whole scale if that is less.
const OF_CATEGORY: f64 = 0.5;
const OF_SCALE: f64 = 0.125;
/// On a long scale half a category is nothing, so an effect must also reach this share of the whole.
const OF_LONG_SCALE: f64 = 0.05;
/// A rater who gave one extreme score throughout stands out once they have this many persons.
const ENOUGH_PERSONS: usize = 5;
const MOST_AFFECTED: usize = 10;

struct Review {
    rater: Label,
    persons: usize,
    estimate: Stat,
    limits: [mfrm_table::Limit; 2],
    score_effect: Stat,
    severity: &'static str,
    flag: Option<Label>,
}

/// The smallest effect of a rater that the report remarks on, in the file's units.
pub fn notable_effect(fit: &Fit) -> f64 {
    let scale = fit.ratings().scale();
    let range = (scale.categories() - 1) as f64;
    OF_CATEGORY.clamp(OF_LONG_SCALE * range, OF_SCALE * range) * scale.spacing()
}

/// The smallest such shift of a person's average: what one notable rater of two would cause.
fn notable_shift(fit: &Fit) -> f64 {
    notable_effect(fit) / 2.0
}

/// `rater_review`: each rater's effect on an average person's score, and whether they stand out.
///
/// A rater is severe or lenient if that effect is notable and their severity is clearly not the mean. Random
/// raters are shrunken, so their interval decides. Fixed raters are not, so the test allows for their number.
pub fn rater_review(fit: &Fit, intervals: &Intervals, scores: Option<&Scores>, tables: &Tables) -> Table {
    let (fair, ability) = (FairAverages::new(fit), mean_ability(fit, scores));
    let known: Vec<f64> = intervals.raters.iter().filter_map(|row| row.interval.estimate.value()).collect();
    let is_random = fit.method() == Method::Shared;
    let mean = if is_random { 0.0 } else { known.iter().sum::<f64>() / known.len() as f64 };
    let critical = -normal_quantile(intervals.level.tail() / known.len().max(1) as f64);
    let flags = flags(tables);
    let review = |(position, row): (usize, &mfrm_inference::RaterInterval)| {
        let (estimate, limits) = (row.interval.estimate, [row.interval.lower, row.interval.upper]);
        let average = |severity, ability| {
            fair.of_level(FacetId::RATER, position, severity, ability).value().unwrap_or(f64::NAN)
        };
        let score_effect = match fit.layout().partial_credit() {
            // The severity lies in the rater's own steps.
            Some(FacetId::RATER) => {
                estimate.zip(ability, |own, ability| average(own, ability) - fair.of_person(ability))
            }
            _ => estimate.zip(ability, |own, ability| average(own, ability) - average(mean, ability)),
        };
        let se = fit.standard_error(Target::Level(FacetId::RATER, position));
        let is_clear = match is_random {
            true => limits[0]
                .value()
                .zip(limits[1].value())
                .is_some_and(|(lower, upper)| lower > 0.0 || upper < 0.0),
            false => {
                estimate.zip(se, |own, se| (own - mean).abs() / se).value().is_some_and(|z| z > critical)
            }
        };
        let severity = match (fit.layout().status(FacetId::RATER, position), score_effect.value()) {
            (Status::ExtremeLow, _) if row.persons >= ENOUGH_PERSONS => "severe",
            (Status::ExtremeHigh, _) if row.persons >= ENOUGH_PERSONS => "lenient",
            (_, Some(effect)) if is_clear && effect <= -notable_effect(fit) => "severe",
            (_, Some(effect)) if is_clear && effect >= notable_effect(fit) => "lenient",
            _ if se.zip(score_effect, f64::min).value().is_none() => "not_tested",
            _ => "none",
        };
        let flag = flags.get(&*row.rater).map(|&flag| flag.into());
        Review {
            rater: row.rater.clone(),
            persons: row.persons,
            estimate,
            limits,
            score_effect,
            severity,
            flag,
        }
    };
    let rows: Vec<Review> = intervals.raters.iter().enumerate().map(review).collect();
    let stands_out = |word: &str| !["none", "not_tested"].contains(&word);
    Table::of("rater_review", &rows)
        .column("rater", |row| &row.rater)
        .column("persons", |row| row.persons)
        .column("estimate", |row| row.estimate)
        .column("lower", |row| row.limits[0])
        .column("upper", |row| row.limits[1])
        .column("interval_level", |_| intervals.level)
        .column("score_effect", |row| row.score_effect)
        .column("severity", |row| row.severity)
        .column("flag", |row| row.flag.as_ref())
        .column("discuss", |row| stands_out(row.severity) || row.flag.as_deref().is_some_and(stands_out))
        .finish()
}

/// `impact`, which counts the persons whose raters moved their average notably, and `affected`, those moved most.
pub fn impact(fit: &Fit, scores: &Scores) -> [Table; 2] {
    let mut moved: Vec<(f64, &PersonScore)> =
        scores.persons.iter().filter_map(|row| Some((row.rater_effect.value()?, row))).collect();
    let count = |sign: f64| moved.iter().filter(|row| sign * row.0 >= notable_shift(fit)).count();
    let furthest = |sign: f64| {
        Stat::or(moved.iter().map(|row| sign * row.0).fold(f64::NAN, f64::max).max(0.0), Reason::NoRatings)
    };
    let impact = Table::of("impact", &[()])
        .column("persons", |()| moved.len())
        .column("notable_shift", |()| notable_shift(fit))
        .column("lowered", |()| count(-1.0))
        .column("raised", |()| count(1.0))
        .column("largest_loss", |()| furthest(-1.0))
        .column("largest_gain", |()| furthest(1.0))
        .finish();
    moved.retain(|row| row.0.abs() >= notable_shift(fit));
    moved.sort_by(|a, b| b.0.abs().total_cmp(&a.0.abs()));
    moved.truncate(MOST_AFFECTED);
    let affected = Table::of("affected", &moved)
        .column("person", |row| &row.1.person)
        .column("raw_average", |row| row.1.raw_average)
        .column("rater_effect", |row| row.0)
        .column("fair_average", |row| row.1.fair_average)
        .column("fair_lower", |row| row.1.fair_lower)
        .column("fair_upper", |row| row.1.fair_upper)
        .finish();
    [impact, affected]
}

fn mean_ability(fit: &Fit, scores: Option<&Scores>) -> Stat {
    if fit.method().is_marginal() {
        return fit.person_mean();
    }
    let Some(scores) = scores else { return Reason::NotRequested.into() };
    let measures: Vec<f64> =
        scores.persons.iter().filter(|row| !row.extreme).filter_map(|row| row.estimate.value()).collect();
    Stat::or(measures.iter().sum::<f64>() / measures.len() as f64, Reason::NoRatings)
}

fn flags(tables: &Tables) -> HashMap<&str, &str> {
    let column = |name| tables.get("flags").and_then(|flags| flags.column(name)).unwrap_or_default();
    column("rater")
        .iter()
        .zip(column("flag"))
        .filter_map(|(rater, flag)| rater.text().zip(flag.text()))
        .collect()
}
