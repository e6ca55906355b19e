//! Ratings other than the fit's own, on the fit's calibration.

mod labels;
mod raters;

pub(crate) use labels::{Placer, positions, unknown_level};

use crate::calibration::{Calibration, Cell, Rule, has_random_raters};
use crate::groups::Groups;
use crate::{ScoreError, Source};
use labels::Translation;
use mfrm_design::text::{list, quote};
use mfrm_design::{FacetId, Ratings};
use mfrm_estimate::{Cells, Dealt, Fit, Method, Response, Standard, Status};
use raters::Panel;
use rustc_hash::FxHashMap;

/// Other ratings, placed in cells.
pub(crate) struct Roster<'a> {
    /// For the persons' measures.
    pub(crate) calibration: Calibration,
    placed: Placed<'a>,
    translation: Translation<'a>,
    placer: Placer<'a>,
    is_random: bool,
    /// If the raters are judged from these ratings alone, the severity of each.
    afresh: Option<Vec<f64>>,
}

/// The cell and the category, on the fit's scale, of each rating.
struct Placed<'a> {
    ratings: &'a Ratings,
    /// A rating at a level without a measure has no cell.
    cells: Vec<Option<u32>>,
    /// One beyond those that the fit used is taken as the nearest that it did.
    categories: Vec<u8>,
}

/// Distinct cells, in the order in which they were met.
#[derive(Default)]
struct CellList {
    cells: Vec<Cell>,
    seen: FxHashMap<(u32, u32, u64), u32>,
}

impl<'a> Roster<'a> {
    /// `own` has the fit's own levels. A roster of a shared fit may have `new_raters` in any case.
    pub(crate) fn new(
        fit: &'a Fit,
        own: &Standard,
        ratings: &'a Ratings,
        source: Source,
        new_raters: bool,
    ) -> Result<Self, ScoreError> {
        let mut calibration = Calibration::with_known_raters(fit)?;
        if source == Source::Late {
            refuse_known_persons(fit, ratings)?;
        }
        let is_random = fit.method() == Method::Shared;
        let is_afresh = is_random && source == Source::Roster;
        let translation = Translation::new(fit, ratings, new_raters || is_afresh)?;
        // Without uncertain raters, the fit's own ratings say nothing more of anyone else.
        let joins = source == Source::Late && has_random_raters(fit);
        let mut panel = Panel::new(fit, joins);
        let rater_of: Vec<u32> = translation.raters().iter().map(|&known| panel.admit(fit, known)).collect();

        let (mut list, placer, mut levels) = (CellList::default(), Placer::new(fit), Vec::new());
        let own_cells: Vec<u32> = (calibration.cells.iter().filter(|_| joins))
            .map(|cell| {
                list.add(Cell { offset: cell.offset - panel.severities[cell.rater as usize], ..*cell })
            })
            .collect();
        let (mut cells, mut categories) = (Vec::new(), Vec::new());
        for rating in 0..ratings.len() {
            translation.levels(rating, &mut levels);
            translation.check_ceiling(rating, &levels, own)?;
            let place = placer.place(&levels).ok();
            let (bottom, top) = calibration.scales[place.map_or(0, |(scale, _)| scale)].range();
            let rater = rater_of[ratings.raters().codes()[rating] as usize];
            cells.push(place.map(|(scale, offset)| list.add(Cell { rater, scale: scale as u32, offset })));
            categories.push(translation.category(rating).clamp(bottom as u8, top as u8));
        }
        let renumbered = list.sort_by_rater();
        cells.iter_mut().flatten().for_each(|cell| *cell = renumbered[*cell as usize]);
        let placed = Placed { ratings, cells, categories };

        calibration.cells = list.cells;
        if let Rule::Posterior(population) = &mut calibration.rule
            && has_random_raters(fit)
            && population.sd > 0.0
        {
            let moved =
                |(cell, category): (u32, u8)| (renumbered[own_cells[cell as usize] as usize], category);
            let earlier = (0..if joins { fit.ratings().by_person().iter().len() } else { 0 })
                .map(|person| fit.layout().ratings_of(fit.ratings(), person).map(moved).collect());
            let later = (0..ratings.by_person().iter().len()).map(|person| placed.of(person).collect());
            population.raters = panel.condition(fit, &calibration.cells, earlier.chain(later))?;
        }
        if is_random {
            calibration
                .cells
                .iter_mut()
                .for_each(|cell| cell.offset += panel.severities[cell.rater as usize]);
        }
        let afresh = is_afresh.then_some(panel.severities);
        Ok(Self { calibration, placed, translation, placer, is_random, afresh })
    }

    /// Whether the raters are the roster's own, in its order, rather than the fit's.
    pub(crate) fn judges_afresh(&self) -> bool {
        self.afresh.is_some()
    }

    /// The groups of some of the persons.
    pub(crate) fn groups(&self, persons: &[usize]) -> Groups {
        Groups::new(persons.iter().map(|&person| self.placed.of(person)))
    }

    /// The ratings as fair marks need them, given those of the fit. Unless they are judged afresh, the
    /// raters stay as fitted, so that no person's mark depends on another's scores.
    pub(crate) fn dealt(&self, fitted: &Dealt) -> Dealt {
        let ratings = self.placed.ratings;
        let newcomers = std::iter::repeat_n(self.placer.newcomer, ratings.raters().levels().len());
        let severities = self
            .afresh
            .clone()
            .unwrap_or_else(|| fitted.severities.iter().copied().chain(newcomers).collect());
        let responses = fitted.cells.responses().iter().enumerate();
        let constants = responses.filter(|(_, response)| matches!(response, Response::Constant(_)));
        let constants: FxHashMap<_, _> =
            constants.map(|(cell, &response)| (fitted.cells.levels(cell), response)).collect();

        let mut levels = Vec::new();
        let mut respond = |rating: usize| {
            self.translation.levels(rating, &mut levels);
            let (place, mut own) =
                (self.placer.place(&levels), levels.iter().map(|&level| level as u32).collect::<Vec<_>>());
            // Where the fit has not seen the cell either, nothing can be expected but what was given.
            let (given, held) = (self.translation.category(rating), constants.get(&own[..]).copied());
            if self.judges_afresh() {
                own[0] = ratings.raters().codes()[rating];
            }
            let severity = if self.is_random { severities[own[0] as usize] } else { 0.0 };
            match place {
                Ok((scale, offset)) => {
                    ((own, 0), Response::Curve { scale: scale as u32, offset: offset + severity })
                }
                Err(_) => ((own, given), held.unwrap_or(Response::Constant(given.into()))),
            }
        };
        let mut placed: Vec<_> = (0..ratings.len()).map(|rating| (respond(rating), rating)).collect();
        placed.sort_unstable_by(|a, b| a.0.0.cmp(&b.0.0));
        let (mut cells, mut cell_of) = (Cells::default(), vec![0; ratings.len()]);
        for same in placed.chunk_by(|a, b| a.0.0 == b.0.0) {
            let ((levels, _), response) = &same[0].0;
            let cell = cells.push(levels, *response);
            same.iter().for_each(|&(_, rating)| cell_of[rating] = cell);
        }
        Dealt::new(ratings, cells, severities, |rating| (cell_of[rating], self.translation.category(rating)))
    }
}

/// Names the raters of other ratings whom the fit lacks, unless all of them are judged afresh.
pub(crate) fn new_raters_note(fit: &Fit, ratings: &Ratings, source: Source) -> Option<String> {
    let keeps_raters = source == Source::Late || source == Source::Roster && fit.method() != Method::Shared;
    let known = keeps_raters.then(|| positions(fit.ratings().raters()))?;
    let new: Vec<_> = ratings.raters().levels().iter().filter(|label| !known.contains_key(label)).collect();
    let named = list(new.iter().map(|label| quote(label)));
    (!new.is_empty()).then(|| format!("The fit has no rater {named}. Fair marks take a new rater as of average severity, and their limits allow for not knowing. To measure one, fit their ratings with this fit as anchors."))
}

impl Placed<'_> {
    /// The cell and category of each of a person's ratings that has a cell.
    fn of(&self, person: usize) -> impl Iterator<Item = (u32, u8)> + '_ {
        let own = self.ratings.by_person().of(person).iter().map(|&rating| rating as usize);
        own.filter_map(|rating| Some((self.cells[rating]?, self.categories[rating])))
    }
}

impl CellList {
    fn add(&mut self, cell: Cell) -> u32 {
        *self.seen.entry((cell.rater, cell.scale, cell.offset.to_bits())).or_insert_with(|| {
            self.cells.push(cell);
            self.cells.len() as u32 - 1
        })
    }

    /// Gives the new position of each cell. The order does not depend on that of the rows.
    fn sort_by_rater(&mut self) -> Vec<u32> {
        let mut order: Vec<_> = std::mem::take(&mut self.seen).into_iter().collect();
        order.sort_unstable();
        let mut renumbered = vec![0; order.len()];
        order.iter().zip(0..).for_each(|(&(_, old), new)| renumbered[old as usize] = new);
        self.cells = order.iter().map(|&(_, old)| self.cells[old as usize]).collect();
        renumbered
    }
}

/// Counting a rating twice, or two people as one, would give a plausible wrong score.
fn refuse_known_persons(fit: &Fit, ratings: &Ratings) -> Result<(), ScoreError> {
    let (own, positions) = (fit.ratings(), positions(fit.ratings().persons()));
    let rated =
        |label: &&_| positions.get(label).is_some_and(|&person| !own.by_person().of(person).is_empty());
    let persons: Vec<_> = ratings.persons().levels().iter().filter(rated).cloned().collect();
    if persons.is_empty() { Ok(()) } else { Err(ScoreError::NotLate { persons }) }
}

fn is_anchored(fit: &Fit, rater: usize) -> bool {
    fit.layout().status(FacetId::RATER, rater) == Status::Anchored
}
