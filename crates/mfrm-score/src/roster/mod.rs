//! Ratings other than the fit's own, on the fit's calibration.

mod labels;
mod priors;
mod raters;

pub(crate) use labels::{Lexicon, positions, unknown_level};

use crate::cohort::Cohort;
use crate::gauge::{Cell, Gauge, Prior, RandomEffects, Rule};
use crate::{ScoreError, Source};
use mfrm_design::Ratings;
use mfrm_design::text::{list, quote};
use mfrm_estimate::Fit;
use mfrm_model::{Cells, Dealt, Parameters, Response, Responses};
use mfrm_table::{Note, Stat, note};
use raters::Panel;
use std::sync::Arc;

/// Other ratings, placed in cells.
pub(crate) struct Roster {
    /// For the persons' marks. Unless they are judged afresh, the raters stay as fitted, so that no
    /// person's mark depends on another's scores.
    pub(crate) dealt: Dealt,
    /// For the persons' measures.
    pub(crate) gauge: Gauge,
    /// They name new raters, and count the persons whose covariates are not known.
    pub(crate) notes: Vec<Note>,
    /// The gauge's cell for each of `dealt`, unless it has a level without a measure.
    gauged: Vec<Option<u32>>,
    /// That of each person before their raters are known. It is empty without a population.
    priors: Vec<Prior>,
    /// The mode of each rater's pool. A rater after these has zero.
    pools: Vec<f64>,
}

/// What random raters and pools are judged from.
#[derive(Clone, Copy)]
pub(crate) enum Evidence<'a> {
    /// The calibration, and each person's own ratings.
    Calibration,
    /// All the fit's ratings and the roster's together.
    Joined(&'a Fit),
    /// The roster alone.
    Afresh(&'a Fit),
    /// The roster alone, for the pools of fixed raters.
    PoolsAfresh(&'a Fit),
}

impl<'a> Evidence<'a> {
    /// For `ratings` other than the fit's own.
    pub(crate) fn for_source(
        source: Source,
        ratings: &Ratings,
        fit: &'a Fit,
        parameters: &Parameters,
    ) -> Self {
        let is_uncertain = RandomEffects::are_in(parameters);
        // One person has no other to learn from, so a calibration serves, except in the textbook model.
        // One likelihood cannot hold persons with and without covariates.
        let is_joined = (ratings.persons().levels().len() > 1 || fit.spec().plain)
            && fit.ratings().covariates().is_empty();
        match source {
            Source::Roster if fit.spec().random_raters => Self::Afresh(fit),
            Source::Roster if is_uncertain => Self::PoolsAfresh(fit),
            Source::Late if is_uncertain && is_joined => Self::Joined(fit),
            _ => Self::Calibration,
        }
    }
}

impl Roster {
    /// The `gauge` has the fit's own cells if the evidence is joined, and otherwise none.
    pub(crate) fn new(
        lexicon: &Lexicon,
        gauge: Gauge,
        ratings: &Ratings,
        evidence: Evidence,
        new_raters: bool,
    ) -> Result<Self, ScoreError> {
        let parameters = &lexicon.calibration.predictor.parameters;
        let (is_afresh, known) = (matches!(evidence, Evidence::Afresh(_)), parameters.facets[0].levels.len());
        let translation = lexicon.translate(ratings, new_raters || is_afresh)?;
        let place = |rating: usize| {
            let levels: Vec<usize> = translation.levels(rating).collect();
            let (severity, given) = (parameters.severity(levels[0]), translation.category(rating));
            let mut own: Vec<u32> = levels.iter().map(|&level| level as u32).collect();
            let (response, constant) = match parameters.place(&levels, severity) {
                Ok((scale, offset)) => (Response::Curve { scale: scale as u32, offset }, 0),
                // Where the fit has not seen the cell either, nothing can be expected but what was given.
                Err(_) => (
                    lexicon.constants.get(&own[..]).copied().unwrap_or(Response::Constant(given.into())),
                    given,
                ),
            };
            own[0] = if is_afresh { ratings.raters().codes()[rating] } else { own[0] };
            ((own, constant), response, severity, rating)
        };
        let mut placed: Vec<(_, _, Stat, _)> = (0..ratings.len()).map(place).collect();
        placed.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        let (mut cells, mut severities, mut cell_of) = (Cells::default(), Vec::new(), vec![0; ratings.len()]);
        for same in placed.chunk_by(|a, b| a.0 == b.0) {
            let ((levels, _), response, severity, _) = &same[0];
            let cell = cells.push(levels, *response);
            severities.push(severity.value().unwrap_or(0.0));
            same.iter().for_each(|&(.., rating)| cell_of[rating] = cell);
        }
        let dealt =
            Dealt::new(ratings, cells, severities, |rating| (cell_of[rating], translation.category(rating)));

        let raters = translation.raters().iter().copied();
        let new =
            raters.clone().zip(ratings.raters().levels()).filter(|&(rater, _)| rater >= known && !is_afresh);
        let new: Vec<_> = new.map(|(_, label)| quote(label)).collect();
        let caution = (!new.is_empty()).then(|| note!(Caution, "new_raters", "The fit has no rater {raters}. Fair marks take a new rater as of average severity, and their limits allow for not knowing. To measure one, fit their ratings with this fit as anchors.", raters = list(&new)));
        let (priors, unknown) = priors::of_persons(lexicon.calibration, ratings);
        let notes = caution.into_iter().chain(unknown).collect();
        let mut roster = Self { dealt, gauge, notes, gauged: Vec::new(), priors, pools: Vec::new() };
        let own_cells = roster.gauge_cells();
        match evidence {
            Evidence::Calibration => roster.pools.clone_from(&parameters.pools),
            Evidence::PoolsAfresh(fit) => {
                roster.judge(fit, Panel::new(fit, parameters, 0..known + new.len()), std::iter::empty())?;
            }
            Evidence::Joined(fit) => {
                let moved = |(cell, category): (u32, u8)| (own_cells[cell as usize], category);
                let earlier = (0..fit.ratings().by_person().iter().len())
                    .map(|person| fit.layout().ratings_of(fit.ratings(), person).map(moved).collect());
                roster.judge(fit, Panel::new(fit, parameters, 0..known + new.len()), earlier)?;
            }
            Evidence::Afresh(fit) => {
                let severities =
                    roster.judge(fit, Panel::new(fit, parameters, raters), std::iter::empty())?;
                roster.dealt.move_raters(&severities);
            }
        }
        Ok(roster)
    }

    /// Some of the persons.
    pub(crate) fn cohort(&self, persons: &[usize]) -> Cohort {
        let responses = Responses::new(persons.iter().map(|&person| self.ratings_of(person)));
        let with_pools = |(position, &person): (usize, &usize)| {
            let (prior, rater) =
                (self.priors.get(person)?, |cell: &u32| self.gauge.cells[*cell as usize].rater);
            let readings = responses.of(position).0.chunk_by(|a, b| rater(a) == rater(b));
            let pools = readings.clone().filter_map(|cells| self.pools.get(rater(&cells[0]) as usize));
            Some(Prior { mean: prior.mean + pools.sum::<f64>() / readings.count().max(1) as f64, ..*prior })
        };
        let priors = persons.iter().enumerate().filter_map(with_pools).collect();
        Cohort::new(&self.gauge, responses, priors)
    }

    /// The gauge's cell and category of each of a person's ratings that has one.
    fn ratings_of(&self, person: usize) -> impl Iterator<Item = (u32, u8)> {
        let (cells, categories) = self.dealt.groups.responses.of(person);
        let gauged = cells
            .iter()
            .zip(categories)
            .filter_map(|(&cell, &category)| Some((self.gauged[cell as usize]?, category)));
        gauged.map(|rating| self.gauge.within_scale(rating))
    }

    /// Puts the roster's cells among the gauge's own, and gives the new position of each of those.
    fn gauge_cells(&mut self) -> Vec<u32> {
        let (own, dealt) = (self.gauge.cells.len(), &self.dealt.cells);
        let mut cells: Vec<(Cell, usize)> = self.gauge.cells.iter().copied().zip(0..).collect();
        for (cell, &response) in dealt.responses().iter().enumerate() {
            if let Response::Curve { scale, offset } = response {
                cells.push((Cell { rater: dealt.levels(cell)[0], scale, offset }, own + cell));
            }
        }
        cells.sort_by_key(|(cell, _)| cell.rater);
        let mut places = vec![None; own + dealt.responses().len()];
        cells.iter().zip(0..).for_each(|(&(_, old), new)| places[old] = Some(new));
        (self.gauge.cells, self.gauged) =
            (cells.into_iter().map(|(cell, _)| cell).collect(), places.split_off(own));
        places.into_iter().flatten().collect()
    }

    /// Moves the gauge's raters and pools to their mode given the `earlier` persons and the roster's, and
    /// gives the raters.
    fn judge(
        &mut self,
        fit: &Fit,
        mut panel: Panel,
        earlier: impl Iterator<Item = Vec<(u32, u8)>>,
    ) -> Result<Vec<f64>, ScoreError> {
        let later = (0..self.dealt.groups.bundle_of().len()).map(|person| self.ratings_of(person).collect());
        let persons = Responses::new(earlier.chain(later));
        let Gauge { cells, rule: Rule::Posterior(population), .. } = &mut self.gauge else {
            return Ok(panel.severities);
        };
        if population.effects.take().is_some() && panel.person_sd > 0.0 {
            cells.iter_mut().for_each(|cell| cell.offset -= panel.severities[cell.rater as usize]);
            population.effects = panel.condition(fit, cells, persons)?.map(Arc::new);
            cells.iter_mut().for_each(|cell| cell.offset += panel.severities[cell.rater as usize]);
        }
        self.pools = panel.pools;
        Ok(panel.severities)
    }
}

/// Counting a rating twice, or two people as one, would give a plausible wrong score.
pub(crate) fn refuse_known_persons(fit: &Fit, ratings: &Ratings) -> Result<(), ScoreError> {
    let (own, positions) = (fit.ratings(), positions(fit.ratings().persons().levels()));
    let rated =
        |label: &&_| positions.get(label).is_some_and(|&person| !own.by_person().of(person).is_empty());
    let persons: Vec<_> = ratings.persons().levels().iter().filter(rated).cloned().collect();
    if persons.is_empty() { Ok(()) } else { Err(ScoreError::NotLate { persons }) }
}
