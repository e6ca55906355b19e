//! Which raters stand out.

use mfrm_design::FacetId;
use mfrm_diagnose::Residual;
use mfrm_estimate::{Fit, Status, Target};
use mfrm_inference::{Interval, Intervals, RaterFlag, RaterFlags, RaterInterval};
use mfrm_kernel::distributions::normal_quantile;
use mfrm_score::{FairAverages, Scores};
use mfrm_table::{Label, Level, Reason, Stat, Table};

/// A rater's effect on scores is notable from this share of a category, or of the whole scale if that is less.
const OF_CATEGORY: f64 = 0.5;
const OF_SCALE: f64 = 0.125;
/// On a long scale half a category is nothing, so an effect must also reach this share of the whole.
const OF_LONG_SCALE: f64 = 0.05;
/// A rater who gave one extreme score throughout stands out once they have this many persons.
const ENOUGH_PERSONS: usize = 5;
/// A rating is worth discussing from this standardised residual.
const SURPRISING: f64 = 2.0;

/// One rater's effect on scores, and whether they stand out.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct RaterReview {
    /// The rater.
    pub rater: Label,
    /// The number of persons they scored.
    pub persons: usize,
    /// Their severity, in logits.
    pub interval: Interval,
    /// What they add to an average person's score, in the file's units.
    pub score_effect: Stat,
    /// Whether they are severe or lenient.
    pub leaning: Leaning,
    /// Their flags, if there are diagnostics.
    pub flag: Option<RaterFlag>,
}

/// Whether a rater's effect is notable, and their severity clearly not the mean.
///
/// Random raters are shrunken, so their interval decides. Fixed raters are not, so the test allows for their number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Leaning {
    /// They score lower.
    Severe,
    /// They score higher.
    Lenient,
    /// Neither is shown.
    Neither,
    /// They have no standard error, or no known effect.
    NotTested,
}

/// Whether a rating is far enough from what was expected to raise with its rater.
pub fn is_worth_discussing(rating: &Residual) -> bool {
    rating.standardized.value().is_some_and(|z| z.abs() >= SURPRISING)
}

impl RaterReview {
    /// Whether they need a conversation.
    pub fn stands_out(&self) -> bool {
        self.leaning.is_notable() || self.is_inconsistent() || self.is_central()
    }

    /// Whether they are flagged as inconsistent.
    pub fn is_inconsistent(&self) -> bool {
        self.flag.as_ref().is_some_and(|flag| flag.inconsistent)
    }

    /// Whether they are flagged for overuse of the middle.
    pub fn is_central(&self) -> bool {
        self.flag.as_ref().is_some_and(|flag| flag.central)
    }

    /// The size of their effect. One that is not known comes before all others.
    pub(super) fn size(&self) -> f64 {
        self.score_effect.value().map_or(f64::INFINITY, f64::abs)
    }
}

impl Leaning {
    /// Whether it is severe or lenient.
    pub fn is_notable(self) -> bool {
        matches!(self, Self::Severe | Self::Lenient)
    }

    /// The word in tables.
    pub fn name(self) -> &'static str {
        match self {
            Self::Severe => "severe",
            Self::Lenient => "lenient",
            Self::Neither => "none",
            Self::NotTested => "not_tested",
        }
    }
}

/// The smallest effect of a rater that the report remarks on, in the file's units.
pub fn notable_effect(fit: &Fit) -> f64 {
    let scale = fit.ratings().scale();
    let range = (scale.categories() - 1) as f64;
    OF_CATEGORY.clamp(OF_LONG_SCALE * range, OF_SCALE * range) * scale.spacing()
}

pub fn raters(
    fit: &Fit,
    intervals: &Intervals,
    scores: Option<&Scores>,
    flags: Option<&RaterFlags>,
) -> Vec<RaterReview> {
    let (fair, ability) = (FairAverages::new(fit), mean_ability(fit, scores));
    let known: Vec<f64> = intervals.raters.iter().filter_map(|row| row.interval.estimate.value()).collect();
    let is_random = fit.spec().is_random(FacetId::RATER);
    let mean = if is_random { 0.0 } else { known.iter().sum::<f64>() / known.len() as f64 };
    let critical = -normal_quantile(intervals.level.tail() / known.len().max(1) as f64);
    let review = |(position, row): (usize, &RaterInterval)| {
        let Interval { estimate, lower, upper, .. } = row.interval;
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
            true => lower.value().zip(upper.value()).is_some_and(|(lower, upper)| lower > 0.0 || upper < 0.0),
            false => {
                estimate.zip(se, |own, se| (own - mean).abs() / se).value().is_some_and(|z| z > critical)
            }
        };
        let leaning = match (fit.layout().status(FacetId::RATER, position), score_effect.value()) {
            (Status::ExtremeLow, _) if row.persons >= ENOUGH_PERSONS => Leaning::Severe,
            (Status::ExtremeHigh, _) if row.persons >= ENOUGH_PERSONS => Leaning::Lenient,
            (_, Some(effect)) if is_clear && effect <= -notable_effect(fit) => Leaning::Severe,
            (_, Some(effect)) if is_clear && effect >= notable_effect(fit) => Leaning::Lenient,
            (_, Some(_)) if se.value().is_some() => Leaning::Neither,
            _ => Leaning::NotTested,
        };
        let flag = flags.and_then(|flags| flags.rows.get(position)).cloned();
        RaterReview {
            rater: row.rater.clone(),
            persons: row.persons,
            interval: row.interval,
            score_effect,
            leaning,
            flag,
        }
    };
    intervals.raters.iter().enumerate().map(review).collect()
}

pub fn table(rows: &[RaterReview], level: Level) -> Table {
    Table::of("rater_review", rows)
        .column("rater", |row| &row.rater)
        .column("persons", |row| row.persons)
        .column("estimate", |row| row.interval.estimate)
        .column("lower", |row| row.interval.lower)
        .column("upper", |row| row.interval.upper)
        .column("interval_level", |_| level)
        .column("score_effect", |row| row.score_effect)
        .column("severity", |row| row.leaning.name())
        .column("flag", |row| row.flag.as_ref().map(RaterFlag::flag))
        .column("discuss", RaterReview::stands_out)
        .finish()
}

fn mean_ability(fit: &Fit, scores: Option<&Scores>) -> Stat {
    if fit.spec().has_population() {
        return fit.person_mean();
    }
    let Some(scores) = scores else { return Reason::NotRequested.into() };
    let measures: Vec<f64> =
        scores.persons.iter().filter(|row| !row.extreme).filter_map(|row| row.estimate.value()).collect();
    Stat::or(measures.iter().sum::<f64>() / measures.len() as f64, Reason::NoRatings)
}
