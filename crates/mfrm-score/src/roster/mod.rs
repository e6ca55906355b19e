//! Ratings other than the fit's own, on the fit's calibration.

mod labels;
mod raters;

pub(crate) use labels::{Placer, positions, unknown_level};

use crate::ScoreError;
use crate::calibration::{Calibration, Cell, Rule, has_random_raters};
use labels::Translation;
use mfrm_design::{FacetId, Ratings};
use mfrm_estimate::{Fit, Method, Status};
use raters::Panel;
use rustc_hash::FxHashMap;

/// What other ratings have to do with the fit's own.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Role {
    /// They take their place, so nothing is known of a random rater but what they say.
    Replace,
    /// They come after them.
    Join,
}

/// Other ratings, placed in cells.
pub(crate) struct Roster<'a> {
    pub(crate) calibration: Calibration,
    pub(crate) placed: Placed<'a>,
}

/// The cell and the category, on the fit's scale, of each rating.
pub(crate) struct Placed<'a> {
    ratings: &'a Ratings,
    /// A rating at a level without a measure has no cell.
    cells: Vec<Option<u32>>,
    pub(crate) categories: Vec<u8>,
}

/// Distinct cells, in the order in which they were met.
#[derive(Default)]
struct CellList {
    cells: Vec<Cell>,
    seen: FxHashMap<(u32, u32, u64), u32>,
}

impl<'a> Roster<'a> {
    pub(crate) fn new(fit: &Fit, ratings: &'a Ratings, role: Role) -> Result<Self, ScoreError> {
        let mut calibration = Calibration::with_known_raters(fit)?;
        if role == Role::Join {
            refuse_known_persons(fit, ratings)?;
        }
        let translation = Translation::new(fit, ratings)?;
        let random = fit.method() == Method::Shared;
        // Without uncertain raters, the fit's own ratings say nothing more of anyone else.
        let joins = role == Role::Join && has_random_raters(fit);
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
            let (category, place) = (translation.category(rating), placer.place(&levels).ok());
            if let Some((scale, _)) = place
                && calibration.scales[scale].sum(usize::from(category)).is_none()
            {
                return Err(translation.unused_category(rating, scale));
            }
            let rater = rater_of[ratings.raters().codes()[rating] as usize];
            cells.push(place.map(|(scale, offset)| list.add(Cell { rater, scale: scale as u32, offset })));
            categories.push(category);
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
        if random {
            calibration
                .cells
                .iter_mut()
                .for_each(|cell| cell.offset += panel.severities[cell.rater as usize]);
        }
        calibration.harshness = panel.harshness(fit);
        Ok(Self { calibration, placed })
    }
}

impl Placed<'_> {
    /// The cell and category of each of a person's ratings that has a cell.
    pub(crate) fn of(&self, person: usize) -> impl Iterator<Item = (u32, u8)> + '_ {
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
