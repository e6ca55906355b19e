//! The options for scoring, and the way from them to rows.

use crate::calibration::{Calibration, Rule};
use crate::groups::{Group, Groups};
use crate::measures::{Measured, measure, own_groups, unmeasured};
use crate::posterior::Request;
use crate::roster::{Role, Roster, positions};
use crate::{Ability, FairAverages, PersonScore, ScoreError, ScoreStatus, ScoreUsage, Scores, Source};
use mfrm_design::Ratings;
use mfrm_design::limits::CATEGORIES;
use mfrm_design::text::{list, quote};
use mfrm_estimate::Fit;
use mfrm_kernel::distributions::normal_quantile;
use mfrm_table::{Label, Level, Reason, Stat};
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use std::sync::Arc;

/// Fewer groups than this are not worth another thread.
const GROUPS_PER_THREAD: usize = 2048;

/// What to score, and how. By default: everyone in the fit, with 95% limits and no cut score.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Scoring {
    level: Level,
    persons: Option<Vec<Label>>,
    cuts: Vec<f64>,
    other: Option<(Ratings, Source)>,
}

/// The ratings that are scored, on the fit's scale.
struct Scored<'a> {
    fit: &'a Fit,
    ratings: &'a Ratings,
    categories: &'a [u8],
    calibration: &'a Calibration,
    chosen: &'a [usize],
    groups: Groups,
}

/// Scores every person of a fit. [`Scoring`] has the options.
///
/// # Errors
/// The fit is not ready.
pub fn score(fit: &Fit) -> Result<Scores, ScoreError> {
    Scoring::new().score(fit)
}

impl Scoring {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// The coverage of the limits.
    pub fn level(self, level: Level) -> Self {
        Self { level, ..self }
    }

    /// Gives rows for these persons only, in this order. Everyone's ratings still inform the raters.
    pub fn persons(self, persons: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        Self { persons: Some(persons.into_iter().map(|person| person.as_ref().into()).collect()), ..self }
    }

    /// Sets each fair average against these cut scores, which are in the file's units.
    pub fn cuts(self, cuts: impl IntoIterator<Item = f64>) -> Self {
        let mut cuts: Vec<f64> = cuts.into_iter().collect();
        cuts.sort_by(f64::total_cmp);
        cuts.dedup();
        Self { cuts, ..self }
    }

    /// Scores these ratings in place of the fit's own.
    ///
    /// A shared fit gives only its calibration: its raters are judged afresh from this roster, even where
    /// their labels are the same, and there may be new ones. Anchored raters keep their anchors.
    pub fn roster(self, ratings: &Ratings) -> Self {
        Self { other: Some((ratings.clone(), Source::Roster)), ..self }
    }

    /// Scores these ratings of new persons, and keeps what the fit learned of its raters.
    ///
    /// The scores are those that the persons get from a roster of the fit's ratings and these together.
    pub fn late(self, ratings: &Ratings) -> Self {
        Self { other: Some((ratings.clone(), Source::Late)), ..self }
    }

    /// Scores the persons by the fit's own method.
    ///
    /// # Errors
    /// The fit is not ready; a chosen person is not there; a cut score cannot be reached; or other
    /// ratings have a level or a score that the fit cannot place, or a late person whom it already has.
    pub fn score(&self, fit: &Fit) -> Result<Scores, ScoreError> {
        let Some((ratings, source)) = &self.other else {
            let (ratings, chosen) = (fit.ratings(), &self.chosen(fit.ratings())?);
            let (calibration, groups) = (&Calibration::of_fit(fit)?, own_groups(fit, chosen.iter().copied()));
            let scored =
                Scored { fit, ratings, categories: ratings.categories(), calibration, chosen, groups };
            return self.assemble(&scored, Source::Fitted);
        };
        let chosen = &self.chosen(ratings)?;
        let Roster { calibration, placed } =
            &Roster::new(fit, ratings, if *source == Source::Late { Role::Join } else { Role::Replace })?;
        let groups = Groups::new(chosen.iter().map(|&person| placed.of(person)));
        self.assemble(
            &Scored { fit, ratings, categories: &placed.categories, calibration, chosen, groups },
            *source,
        )
    }

    fn chosen(&self, ratings: &Ratings) -> Result<Vec<usize>, ScoreError> {
        let Some(labels) = &self.persons else { return Ok((0..ratings.persons().levels().len()).collect()) };
        let (positions, mut seen) = (positions(ratings.persons()), FxHashSet::default());
        let distinct = labels.iter().filter(|&label| seen.insert(label));
        let (known, unknown): (Vec<_>, Vec<_>) = distinct.partition(|label| positions.contains_key(label));
        if unknown.is_empty() {
            Ok(known.iter().map(|label| positions[label]).collect())
        } else {
            Err(ScoreError::UnknownPersons { persons: unknown.into_iter().cloned().collect() })
        }
    }

    fn assemble(&self, scored: &Scored, source: Source) -> Result<Scores, ScoreError> {
        let Scored { fit, ratings, .. } = *scored;
        let fair = FairAverages::new(fit);
        let abilities = self.cuts.iter().map(|&cut| fair.ability_at(cut)).collect::<Result<Vec<_>, _>>()?;
        let request = Request { tail: Some(self.level.tail()), cuts: &abilities, stride: 0 };
        let found = if fit.checks().estimated_person_variance_boundary {
            vec![Err(Reason::EstimatedVarianceBoundary); scored.groups.len()]
        } else {
            measure(scored.calibration, &scored.groups, request, &mut [])
        };
        let observed = ratings.len();
        Ok(Scores {
            fit_id: fit.id().into(),
            method: fit.method(),
            source,
            level: self.level,
            population_mean: fit.person_mean(),
            partial_credit: fit.layout().partial_credit().is_some(),
            cautions: fit.cautions().into_iter().chain(new_raters_note(scored, source)).collect(),
            usage: ScoreUsage {
                input: observed + ratings.omitted().len(),
                observed,
                omitted: ratings.omitted().len(),
                roster_persons: ratings.persons().levels().len(),
                requested_persons: scored.chosen.len(),
            },
            cuts: self.cuts.iter().copied().zip(abilities.iter().copied()).collect(),
            persons: scored.rows(found, &fair, self.level),
        })
    }
}

/// A misspelt rater would otherwise pass for a new one without a word.
fn new_raters_note(scored: &Scored, source: Source) -> Option<String> {
    let known = (source == Source::Late).then(|| positions(scored.fit.ratings().raters()))?;
    let new: Vec<_> =
        scored.ratings.raters().levels().iter().filter(|label| !known.contains_key(label)).collect();
    let named = list(new.iter().map(|label| quote(label)));
    (!new.is_empty()).then(|| format!("The fit has no rater {named}. Check the spelling: a new rater is judged from the late ratings alone."))
}

impl Scored<'_> {
    fn rows(
        &self,
        found: Vec<Result<Measured, Reason>>,
        fair: &FairAverages,
        level: Level,
    ) -> Vec<PersonScore> {
        let ability = |(group, found): (usize, Result<Measured, Reason>)| {
            let group = self.groups.get(group);
            let ability = found.map_or_else(Ability::unavailable, |found| self.measured(group, found, fair));
            Arc::new(Ability { counted: group.cells.len(), ..ability })
        };
        let by_group: Vec<_> =
            found.into_par_iter().enumerate().with_min_len(GROUPS_PER_THREAD).map(ability).collect();
        // For each rater, the last person seen with them.
        let mut last_rated = vec![usize::MAX; self.ratings.raters().levels().len()];
        let (by_person, rater_of) = (self.ratings.by_person(), self.ratings.raters().codes());
        let (labels, scale) = (self.ratings.persons().levels(), self.fit.ratings().scale());
        let row = |(&person, group): (&usize, Option<usize>)| {
            let (own, mut raters, mut total) = (by_person.of(person), 0, 0.0);
            for &rating in own {
                let last = &mut last_rated[rater_of[rating as usize] as usize];
                raters += usize::from(std::mem::replace(last, person) != person);
                total += f64::from(self.categories[rating as usize]);
            }
            let unrated = || Arc::new(self.unrated(unmeasured(own.len()), level));
            PersonScore {
                person: labels[person].clone(),
                observed: own.len(),
                raters,
                raw_average: Stat::or(scale.score(total / own.len() as f64), Reason::NoRatings),
                ability: group.map_or_else(unrated, |group| Arc::clone(&by_group[group])),
            }
        };
        self.chosen.iter().zip(self.groups.of_persons()).map(row).collect()
    }

    fn measured(&self, group: Group, found: Measured, fair: &FairAverages) -> Ability {
        let (measure, [lower, upper]) = (found.measure, found.limits);
        let check = |value| self.fit.method().is_marginal().then_some(value);
        Ability {
            counted: group.cells.len(),
            estimate: Stat::new(measure.estimate),
            sd: Stat::new(measure.sd),
            lower: Stat::new(lower),
            upper: Stat::new(upper),
            fair_average: Stat::new(fair.of_person(measure.estimate)),
            fair_lower: Stat::new(fair.of_person(lower)),
            fair_upper: Stat::new(fair.of_person(upper)),
            rater_effect: Stat::new(self.rater_effect(group, measure.estimate)),
            extreme: measure.extreme,
            status: ScoreStatus::AvailableConditional,
            integration_difference: check(found.integration_difference),
            interpolation_difference: check(found.interpolation_difference),
            above: found.above,
        }
    }

    /// The expected average score from a group's own raters, less that from raters of mean severity.
    fn rater_effect(&self, group: Group, ability: f64) -> f64 {
        let (calibration, mut scratch) = (self.calibration, [0.0; CATEGORIES]);
        let gain = |(cell, count): (usize, usize)| {
            let cell = calibration.cells[cell];
            let mut expected = |shift: f64| {
                calibration.scales[cell.scale as usize]
                    .moments(ability - cell.offset + shift, &mut scratch)
                    .mean
            };
            count as f64 * (expected(0.0) - expected(calibration.harshness[cell.rater as usize]))
        };
        group.counted_cells().map(gain).sum::<f64>() * self.fit.ratings().scale().spacing()
            / group.cells.len() as f64
    }

    /// A person of whom nothing is known gets no estimate. A population still says where they may lie.
    fn unrated(&self, reason: Reason, level: Level) -> Ability {
        let row = Ability::unavailable(reason);
        match &self.calibration.rule {
            Rule::Posterior(population) if population.sd > 0.0 => {
                let reach = -normal_quantile(level.tail()) * population.sd;
                let [sd, lower, upper] =
                    [population.sd, population.mean - reach, population.mean + reach].map(Stat::new);
                Ability { sd, lower, upper, status: ScoreStatus::PriorOnly, ..row }
            }
            _ => row,
        }
    }
}
