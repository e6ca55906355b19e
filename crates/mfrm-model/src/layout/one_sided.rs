//! Levels that are extreme once ability is free.
//!
//! Without a population of ability, a level is measured only against the other levels that its persons
//! meet. A 2 beside another rater's 0 is then as one-sided as a top score: no point could pass from the
//! other to it. A level with nothing but such comparisons has no finite measure.

use super::cells::Cells;
use super::status::Status;
use mfrm_design::Ratings;

/// The ratings that still count.
pub(super) struct View<'a> {
    pub(super) ratings: &'a Ratings,
    pub(super) cells: &'a Cells,
    pub(super) active: &'a [bool],
    pub(super) counted: &'a [bool],
}

impl View<'_> {
    /// Marks a facet's one-sided levels, and says whether there were any. If that would leave no two
    /// levels to compare, none is marked, and the search names them instead.
    pub(super) fn flag_one_sided(
        &self,
        facet: usize,
        range_of: impl Fn(usize) -> (u8, u8),
        status: &mut [Status],
    ) -> bool {
        let moves = self.possible_moves(facet, range_of, status);
        let one_sided =
            |&level: &usize| status[level] == Status::Estimated && moves[level][0] != moves[level][1];
        let found: Vec<usize> = (0..status.len()).filter(one_sided).collect();
        if found.is_empty() || status.iter().filter(|status| status.is_active()).count() < found.len() + 2 {
            return false;
        }
        for level in found {
            status[level] = if moves[level][0] { Status::ExtremeHigh } else { Status::ExtremeLow };
        }
        true
    }

    /// For each level, whether within some person it could give a point to another level, and take one.
    fn possible_moves(
        &self,
        facet: usize,
        range_of: impl Fn(usize) -> (u8, u8),
        status: &[Status],
    ) -> Vec<[bool; 2]> {
        let mut moves = vec![[false; 2]; status.len()];
        let mut open = 2 * status.iter().filter(|status| status.is_active()).count();
        // The levels of one person's ratings that lie above the bottom, and below the top.
        let mut sides = [Vec::new(), Vec::new()];
        for (own, _) in self.ratings.by_person().iter().zip(self.counted).filter(|person| *person.1) {
            sides.iter_mut().for_each(Vec::clear);
            for &rating in own {
                let (cell, category) = (
                    self.cells.of_rating[rating as usize] as usize,
                    self.ratings.categories()[rating as usize],
                );
                let ((bottom, top), level) = (range_of(cell), self.cells.levels(cell)[facet] as usize);
                sides[0].extend((self.active[cell] && category > bottom).then_some(level));
                sides[1].extend((self.active[cell] && category < top).then_some(level));
            }
            for side in 0..2 {
                let Some((&first, rest)) = sides[1 - side].split_first() else { continue };
                let several = rest.iter().any(|&level| level != first);
                for &level in sides[side].iter().filter(|&&level| several || level != first) {
                    open -= usize::from(!std::mem::replace(&mut moves[level][side], true));
                }
            }
            if open == 0 {
                break;
            }
        }
        moves
    }
}
