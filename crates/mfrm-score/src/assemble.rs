//! From a fit and checked options to scores: fair marks and measures, put together person by person.

use crate::calibration::{Calibration, Rule};
use crate::groups::Groups;
use crate::marking::{Marking, Units};
use crate::marks::{Marked, Marker, Rank, Sessions};
use crate::measures::{Measured, measure, own_groups, unmeasured};
use crate::posterior::Request;
use crate::roster::{Roster, new_raters_note};
use crate::scoring::Checked;
use crate::{Ability, PersonScore, ScoreError, ScoreStatus, ScoreUsage, Scores, Scoring, Source, summaries};
use mfrm_design::Ratings;
use mfrm_estimate::{Dealt, Fit};
use mfrm_kernel::distributions::normal_quantile;
use mfrm_table::{Cancelled, Label, Level, Observer, Reason, Stat};
use std::sync::Arc;

/// The ratings that are scored, with their marks.
struct Scored<'a> {
    fit: &'a Fit,
    ratings: &'a Ratings,
    chosen: &'a [usize],
    level: Level,
    units: Units<'a>,
    calibration: &'a Calibration,
    /// Of the chosen persons.
    groups: Groups,
    dealt: &'a Dealt,
    marked: &'a Marked<'a>,
    /// For each case of the marks.
    standings: Vec<Option<(Rank, Option<f64>)>>,
}

pub(crate) fn scores(scoring: &Scoring, checked: &Checked, fit: &Fit) -> Result<Scores, ScoreError> {
    let observer = &Observer::default();
    let (Scoring { level, rules, .. }, scale) = (scoring, fit.ratings().scale());
    let (own, sessions) = (Calibration::of_fit(fit, observer)?, Sessions::new(fit));
    let (ratings, source) =
        scoring.other.as_ref().map_or((fit.ratings(), Source::Fitted), |other| (&other.0, other.1));
    let roster = (source != Source::Fitted)
        .then(|| Roster::new(fit, sessions.own(), ratings, source, scoring.new_raters))
        .transpose()?;

    let evidence = sessions.evidence(&rules.equate, own.rater_covariance());
    let cuts: Vec<f64> = checked.cuts.iter().map(|&cut| scale.category(cut)).collect();
    let marker = Marker::new(&sessions, &evidence, checked.weights.clone(), *level, &cuts)?;
    let other = roster.as_ref().map(|roster| roster.dealt(&sessions.dealt));
    let afresh = roster.as_ref().filter(|roster| roster.judges_afresh());
    let afresh = afresh.map(|roster| marker.afresh(roster.calibration.rater_covariance()));
    let (dealt, raters) =
        (other.as_ref().unwrap_or(&sessions.dealt), afresh.as_ref().unwrap_or(&evidence.raters));
    let marked = &if other.is_some() { marker.mark(dealt, raters) } else { marker.mark_own(&evidence) };
    let earlier = (source == Source::Late).then(|| marker.mark_own(&evidence));

    let chosen = &checked.chosen[..];
    let (calibration, groups) = match &roster {
        Some(roster) => (&roster.calibration, roster.groups(chosen)),
        None => (&own, own_groups(fit, chosen.iter().copied())),
    };
    let units = Units { scale, whole_reading: checked.whole_reading };
    let standings = marked.standings(earlier.as_ref(), rules.top);
    let scored =
        Scored { fit, ratings, chosen, level: *level, units, calibration, groups, dealt, marked, standings };

    let mut marking = Marking::new(fit, ratings, rules, &marker, units.whole_reading);
    marking.groups = summaries::groups(ratings, marker.merit(), marked, units, *level);
    marking.contrasts = summaries::contrasts(ratings, &checked.contrasts, marked, units);
    if rules.by_criterion {
        let criteria =
            summaries::Criteria { facets: &fit.ratings().facets()[1..], marker: &marker, dealt, raters };
        marking.criteria = criteria.marks(ratings, chosen, units);
    }
    let abilities = marker.cut_abilities().map(|ability| Stat::or(ability, Reason::ExtremeScore));
    Ok(Scores {
        fit_id: fit.id().into(),
        method: fit.method(),
        source,
        level: *level,
        population_mean: fit.person_mean(),
        cautions: fit
            .cautions()
            .into_iter()
            .chain(new_raters_note(fit, ratings, source).map(Into::into))
            .collect(),
        usage: ScoreUsage::new(ratings, chosen.len()),
        cuts: checked.cuts.iter().copied().zip(abilities).collect(),
        persons: scored.rows(&scored.measure(&marker, observer)?),
        marking: Some(marking),
    })
}

impl Scored<'_> {
    /// The measure of each group, and the mark that it predicts.
    fn measure(
        &self,
        marker: &Marker,
        observer: &Observer,
    ) -> Result<Vec<Result<Measured, Reason>>, Cancelled> {
        let is_flat = self.fit.checks().estimated_person_variance_boundary;
        if let Some(reason) =
            self.fit.tells_error_from_ability().err().or(is_flat.then_some(Reason::EstimatedVarianceBoundary))
        {
            return Ok(vec![Err(reason); self.groups.len()]);
        }
        let mut merits = vec![0.0; self.groups.len()];
        for (&person, group) in
            self.chosen.iter().zip(self.groups.of_persons()).filter(|_| !marker.merit().is_empty())
        {
            group.inspect(|&group| merits[group] = self.marked.merit(person));
        }
        let expected = |group: usize, ability: f64| marker.expected(ability - merits[group]);
        let request = Request { tail: Some(self.level.tail()), mark: Some(&expected), stride: 0 };
        measure(self.calibration, &self.groups, request, &mut [], observer)
    }

    fn rows(&self, found: &[Result<Measured, Reason>]) -> Vec<PersonScore> {
        // Persons of one case nearly always have one group, and so share all that is inferred of them.
        let mut inferred: Vec<Option<(Option<usize>, Arc<Ability>)>> = vec![None; self.marked.cases()];
        let mut panels: Vec<Option<Arc<[Label]>>> = vec![None; self.dealt.bundles()];
        let row = |(&person, group): (&usize, Option<usize>)| {
            let new = || (group, Arc::new(self.ability(person, group.map(|group| (group, &found[group])))));
            let shared =
                self.marked.case_of(person).map(|case| inferred[case].get_or_insert_with(new).clone());
            let (_, ability) = shared.filter(|shared| shared.0 == group).unwrap_or_else(new);
            let panel =
                panels[self.dealt.bundle_of()[person] as usize].get_or_insert_with(|| self.raters_of(person));
            let raw_average = self.units.mark(self.marked.raw(person));
            PersonScore {
                person: self.ratings.persons().levels()[person].clone(),
                kept: self.ratings.kept().iter().map(|column| column.label_of(person).cloned()).collect(),
                observed: self.ratings.by_person().of(person).len(),
                raters: panel.len(),
                rater_labels: Arc::clone(panel),
                raw_average,
                raw_total: self.units.total(raw_average),
                ability,
            }
        };
        self.chosen.iter().zip(self.groups.of_persons()).map(row).collect()
    }

    fn raters_of(&self, person: usize) -> Arc<[Label]> {
        let (raters, own) = (self.ratings.raters(), self.ratings.by_person().of(person));
        let mut codes: Vec<u32> = own.iter().map(|&rating| raters.codes()[rating as usize]).collect();
        codes.sort_unstable();
        codes.dedup();
        codes.into_iter().map(|rater| raters.levels()[rater as usize].clone()).collect()
    }

    fn ability(&self, person: usize, found: Option<(usize, &Result<Measured, Reason>)>) -> Ability {
        let mut ability = match found {
            Some((_, Ok(found))) => self.measured(found),
            Some((_, &Err(reason))) => Ability::unavailable(reason),
            None => self.unrated(unmeasured(self.ratings.by_person().of(person).len())),
        };
        ability.counted = found.map_or(0, |(group, _)| self.groups.get(group).cells.len());
        self.add_mark(&mut ability, person);
        ability
    }

    fn measured(&self, found: &Measured) -> Ability {
        let (measure, [lower, upper]) = (found.measure, found.limits);
        let check = |value| self.fit.method().is_marginal().then_some(value);
        Ability {
            estimate: Stat::new(measure.estimate),
            sd: Stat::new(measure.sd),
            lower: Stat::new(lower),
            upper: Stat::new(upper),
            predicted_average: self.units.mark(Ok(found.mark)),
            extreme: measure.extreme,
            status: ScoreStatus::AvailableConditional,
            integration_difference: check(found.integration_difference),
            interpolation_difference: check(found.interpolation_difference),
            ..Ability::unavailable(Reason::NotApplicable)
        }
    }

    /// A person of whom nothing is known gets no estimate. A population still says where they may lie.
    fn unrated(&self, reason: Reason) -> Ability {
        let row = Ability::unavailable(reason);
        match &self.calibration.rule {
            Rule::Posterior(population)
                if population.sd > 0.0 && self.fit.tells_error_from_ability().is_ok() =>
            {
                let reach = -normal_quantile(self.level.tail()) * population.sd;
                let [sd, lower, upper] =
                    [population.sd, population.mean - reach, population.mean + reach].map(Stat::new);
                Ability { sd, lower, upper, status: ScoreStatus::PriorOnly, ..row }
            }
            _ => row,
        }
    }

    fn add_mark(&self, row: &mut Ability, person: usize) {
        let (mark, units) = (self.marked.mark(person), self.units);
        row.fair_average = units.mark(mark.map(|mark| mark.fair));
        [row.fair_lower, row.fair_upper] = units.limits(mark.and_then(|mark| mark.limits));
        [row.fair_total, row.fair_total_lower, row.fair_total_upper] =
            [row.fair_average, row.fair_lower, row.fair_upper].map(|average| units.total(average));
        row.rater_effect = units.difference(mark.map(|mark| mark.rater_effect));
        row.task_effect = units.difference(mark.map(|mark| mark.task_effect));
        row.step = mark.map_or(0.0, |mark| mark.step * units.scale.spacing());
        row.above = mark.map(|mark| mark.above.clone()).unwrap_or_default();

        let standing = mark.and_then(|_| {
            self.marked.case_of(person).and_then(|case| self.standings[case]).ok_or(Reason::NoRatings)
        });
        let limits = standing.and_then(|(rank, _)| rank.limits);
        row.rank = standing.map(|(rank, _)| rank.rank).into();
        [row.rank_lower, row.rank_upper] = [0, 1].map(|end| limits.map(|limits| limits[end]).into());
        row.probability_top =
            limits.and(standing).and_then(|(_, chance)| chance.ok_or(Reason::NotRequested)).into();
    }
}
