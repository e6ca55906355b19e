//! From a fit and checked options to scores: fair marks and measures, put together person by person.

use crate::cohort::Cohort;
use crate::gauge::{Gauge, Prior, Rule, variance};
use crate::marking::Marking;
use crate::marks::{Marked, Marker, Rank};
use crate::measured::Measured;
use crate::measures::{measure, unmeasured};
use crate::posterior::Request;
use crate::scoring::{Checked, Named};
use crate::units::Units;
use crate::{Ability, PersonScore, ScoreError, ScoreStatus, ScoreUsage, Scores, Scoring, Source, summaries};
use mfrm_design::Ratings;
use mfrm_kernel::distributions::normal_quantile;
use mfrm_model::{Calibration, Dealt, Predictor};
use mfrm_table::{Cancelled, Label, Note, Observer, Reason, Stat};
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// The ratings that are scored, with all that marks and measures them.
pub(crate) struct Scored<'a> {
    pub(crate) scoring: &'a Scoring,
    pub(crate) checked: &'a Checked,
    pub(crate) named: &'a Named,
    pub(crate) calibration: &'a Calibration,
    pub(crate) marker: &'a Marker<'a>,
    pub(crate) ratings: &'a Ratings,
    pub(crate) dealt: &'a Dealt,
    pub(crate) gauge: &'a Gauge,
    /// The chosen persons.
    pub(crate) cohort: Cohort,
}

/// Whom the persons are ranked with.
#[derive(Clone, Copy)]
pub(crate) enum Standing<'a> {
    /// Each other.
    Among,
    /// Each other and these.
    Beside(&'a Dealt),
    /// Nobody.
    Alone,
}

/// Their marks, and for each case its rank and its chance of a top place.
struct Ranked<'a> {
    marked: Marked<'a>,
    standings: Vec<Option<(Rank, Option<f64>)>>,
}

impl Scored<'_> {
    pub(crate) fn scores(
        &self,
        source: Source,
        standing: Standing,
        notes: Vec<Note>,
        observer: &Observer,
    ) -> Result<Scores, ScoreError> {
        let Self {
            scoring: Scoring { level, rules, .. },
            checked,
            named,
            calibration,
            marker,
            ratings,
            dealt,
            ..
        } = *self;
        let (Predictor { fit_id, method, cautions, parameters, .. }, units) =
            (&calibration.predictor, self.units());
        let marked = marker.mark(dealt);
        observer.check()?;
        let standings = match standing {
            Standing::Among => marked.standings(None, rules.top),
            Standing::Beside(earlier) => marked.standings(Some(&marker.mark(earlier)), rules.top),
            Standing::Alone => vec![None; marked.cases()],
        };
        let mut marking = Marking::new(calibration, ratings, rules, marker.merit(), units.whole_reading);
        marking.groups = summaries::groups(ratings, marker.merit(), &marked, units, *level);
        marking.contrasts = summaries::contrasts(ratings, &named.contrasts, &marked, units);
        if rules.by_criterion {
            let criteria = summaries::Criteria { facets: &parameters.facets[1..], marker, dealt };
            marking.criteria = criteria.marks(ratings, &named.chosen, units, observer)?;
        }
        let found = self.measure(&marked, observer)?;
        let abilities = marker.cut_abilities().map(|ability| Stat::or(ability, Reason::ExtremeScore));
        Ok(Scores {
            fit_id: fit_id.clone(),
            method: *method,
            source,
            level: *level,
            population_mean: parameters.person_mean,
            cautions: cautions.iter().cloned().chain(notes).collect(),
            usage: ScoreUsage::new(ratings, named.chosen.len()),
            cuts: checked.cuts.iter().copied().zip(abilities).collect(),
            persons: self.rows(&Ranked { marked, standings }, &found),
            marking: Some(marking),
        })
    }

    fn units(&self) -> Units<'_> {
        Units {
            scale: &self.calibration.predictor.parameters.scale,
            whole_reading: self.checked.whole_reading,
        }
    }

    /// The measure of each group, and the mark that it predicts.
    fn measure(
        &self,
        marked: &Marked,
        observer: &Observer,
    ) -> Result<Vec<Result<Measured, Reason>>, Cancelled> {
        let marker = self.marker;
        if let Some(reason) = self.calibration.no_measures {
            return Ok(vec![Err(reason); self.cohort.groups.len()]);
        }
        let mut merits = vec![0.0; self.cohort.groups.len()];
        for (&person, group) in self
            .named
            .chosen
            .iter()
            .zip(self.cohort.groups.of_persons())
            .filter(|_| !marker.merit().is_empty())
        {
            group.inspect(|&group| merits[group] = marked.merit(person));
        }
        let expected = |group: usize, ability: f64| marker.expected(ability - merits[group]);
        let request = Request { tail: Some(self.scoring.level.tail()), mark: Some(&expected), stride: 0 };
        measure(self.gauge, &self.cohort, request, &mut [], observer)
    }

    fn rows(&self, ranked: &Ranked, found: &[Result<Measured, Reason>]) -> Vec<PersonScore> {
        // Persons of one case and one group share all that is inferred of them.
        let mut inferred: FxHashMap<(usize, usize), Arc<Ability>> = FxHashMap::default();
        let mut panels: Vec<Option<Arc<[Label]>>> = vec![None; self.dealt.groups.bundles()];
        let row = |(position, &person): (usize, &usize)| {
            let new = || Arc::new(self.ability(ranked, found, position));
            let ability = match ranked.marked.case_of(person).zip(self.cohort.groups.of_person(position)) {
                Some(key) => Arc::clone(inferred.entry(key).or_insert_with(new)),
                None => new(),
            };
            let panel = panels[self.dealt.groups.bundle_of()[person] as usize]
                .get_or_insert_with(|| self.raters_of(person));
            let raw_average = self.units().mark(ranked.marked.raw(person));
            PersonScore {
                person: self.ratings.persons().levels()[person].clone(),
                kept: self.ratings.kept().iter().map(|column| column.label_of(person).cloned()).collect(),
                observed: self.ratings.by_person().of(person).len(),
                raters: panel.len(),
                rater_labels: Arc::clone(panel),
                raw_average,
                raw_total: self.units().total(raw_average),
                ability,
            }
        };
        self.named.chosen.iter().enumerate().map(row).collect()
    }

    fn raters_of(&self, person: usize) -> Arc<[Label]> {
        let (raters, own) = (self.ratings.raters(), self.ratings.by_person().of(person));
        let mut codes: Vec<u32> = own.iter().map(|&rating| raters.codes()[rating as usize]).collect();
        codes.sort_unstable();
        codes.dedup();
        codes.into_iter().map(|rater| raters.levels()[rater as usize].clone()).collect()
    }

    /// Of the chosen person at this `position`.
    fn ability(&self, ranked: &Ranked, found: &[Result<Measured, Reason>], position: usize) -> Ability {
        let (person, group) = (self.named.chosen[position], self.cohort.groups.of_person(position));
        let mut ability = match group.map(|group| &found[group]) {
            Some(Ok(found)) => self.measured(found),
            Some(&Err(reason)) => Ability::unavailable(reason),
            None => {
                let reason = unmeasured(self.ratings.by_person().of(person).len());
                self.unrated(reason, self.cohort.priors.get(position))
            }
        };
        ability.counted = group.map_or(0, |group| self.cohort.groups.get(group).cells.len());
        self.add_mark(ranked, &mut ability, person);
        ability
    }

    fn measured(&self, found: &Measured) -> Ability {
        let (measure, [lower, upper]) = (found.measure, found.limits);
        let check = |value| matches!(self.gauge.rule, Rule::Posterior(_)).then_some(value);
        Ability {
            estimate: Stat::new(measure.estimate),
            sd: Stat::new(measure.sd),
            lower: Stat::new(lower),
            upper: Stat::new(upper),
            predicted_average: self.units().mark(Ok(found.mark)),
            extreme: measure.extreme,
            status: ScoreStatus::AvailableConditional,
            integration_difference: check(found.integration_difference),
            interpolation_difference: check(found.interpolation_difference),
            ..Ability::unavailable(Reason::NotApplicable)
        }
    }

    /// A person of whom nothing is known gets no estimate. A population still says where they may lie.
    fn unrated(&self, reason: Reason, prior: Option<&Prior>) -> Ability {
        let row = Ability::unavailable(reason);
        match prior {
            Some(prior) if prior.sd > 0.0 && self.calibration.halo.is_ok() => {
                // They could be in any rater's pool.
                let sd =
                    (prior.sd * prior.sd + variance(self.calibration.predictor.parameters.pool_sd)).sqrt();
                let reach = -normal_quantile(self.scoring.level.tail()) * sd;
                let [sd, lower, upper] = [sd, prior.mean - reach, prior.mean + reach].map(Stat::new);
                Ability { sd, lower, upper, status: ScoreStatus::PriorOnly, ..row }
            }
            _ => row,
        }
    }

    fn add_mark(&self, ranked: &Ranked, row: &mut Ability, person: usize) {
        let (mark, units) = (ranked.marked.mark(person), self.units());
        row.fair_average = units.mark(mark.map(|mark| mark.fair));
        [row.fair_lower, row.fair_upper] = units.limits(mark.and_then(|mark| mark.limits));
        [row.fair_total, row.fair_total_lower, row.fair_total_upper] =
            [row.fair_average, row.fair_lower, row.fair_upper].map(|average| units.total(average));
        row.rater_effect = units.difference(mark.map(|mark| mark.rater_effect));
        row.task_effect = units.difference(mark.map(|mark| mark.task_effect));
        row.step = mark.map_or(0.0, |mark| mark.step * units.scale.spacing());
        row.above = mark.map(|mark| mark.above.clone()).unwrap_or_default();

        let standing = mark.and_then(|_| {
            ranked.marked.case_of(person).and_then(|case| ranked.standings[case]).ok_or(Reason::NotApplicable)
        });
        let limits = standing.and_then(|(rank, _)| rank.limits);
        row.rank = standing.map(|(rank, _)| rank.rank).into();
        [row.rank_lower, row.rank_upper] = [0, 1].map(|end| limits.map(|limits| limits[end]).into());
        row.probability_top =
            limits.and(standing).and_then(|(_, chance)| chance.ok_or(Reason::NotRequested)).into();
    }
}
