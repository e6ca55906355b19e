//! Who was marked in which cells. Unlike the layout, this keeps the ratings at levels without a measure.

use crate::expected::Term;
use crate::patterns::{Groups, Responses};
use mfrm_design::Ratings;
use mfrm_kernel::Steps;
use serde::{Deserialize, Serialize};

/// How the scores in a cell depend on ability.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Response {
    /// They follow a scale's steps.
    Curve {
        /// The position of the scale.
        scale: u32,
        /// What is taken from ability.
        offset: f64,
    },
    /// A level has no measure, so everyone is expected to get this category.
    Constant(f64),
}

/// Raters, each with one level of every other facet. Those that have a curve are in the order of their levels.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Cells {
    levels: Vec<u32>,
    responses: Vec<Response>,
}

/// Some ratings in their cells.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Dealt {
    /// Every cell that has a rating.
    pub cells: Cells,
    /// The severity that the rater of each cell has there, or zero without one.
    pub severities: Vec<f64>,
    /// Each person's ratings.
    pub groups: Groups,
    /// The ability at which each group's total is expected. It is empty until that has been worked out.
    pub abilities: Vec<f64>,
}

impl Response {
    /// Its term, given the `scales`, with `merit` taken out of the offset.
    ///
    /// # Errors
    /// The category of a constant response.
    pub fn term(self, scales: &[Steps], merit: f64) -> Result<Term<'_>, f64> {
        match self {
            Self::Curve { scale, offset } => Ok(Term::new(&scales[scale as usize], offset - merit)),
            Self::Constant(category) => Err(category),
        }
    }
}

impl Cells {
    /// Adds a cell, and gives its position.
    pub fn push(&mut self, levels: &[u32], response: Response) -> u32 {
        self.levels.extend(levels);
        self.responses.push(response);
        self.responses.len() as u32 - 1
    }

    /// A cell's level of each facet, the rater first.
    #[inline]
    pub fn levels(&self, cell: usize) -> &[u32] {
        let facets = self.levels.len() / self.responses.len();
        &self.levels[cell * facets..][..facets]
    }

    /// The response of each cell.
    pub fn responses(&self) -> &[Response] {
        &self.responses
    }

    /// Whether every cell has a level below each of these counts.
    pub(super) fn are_within(&self, counts: &[usize]) -> bool {
        self.levels.len() == counts.len() * self.responses.len()
            && self.levels.iter().zip(counts.iter().cycle()).all(|(&level, &count)| (level as usize) < count)
    }
}

impl Dealt {
    /// From the cell and the category of each of the `ratings`.
    pub fn new(
        ratings: &Ratings,
        cells: Cells,
        severities: Vec<f64>,
        place: impl Fn(usize) -> (u32, u8),
    ) -> Self {
        let persons = ratings.by_person().iter().map(|own| own.iter().map(|&rating| place(rating as usize)));
        Self { cells, severities, groups: Groups::new(Responses::new(persons)), abilities: Vec::new() }
    }

    /// Gives each rater another severity.
    pub fn move_raters(&mut self, severities: &[f64]) {
        for (cell, severity) in self.severities.iter_mut().enumerate() {
            let new = severities[self.cells.levels(cell)[0] as usize];
            if let Response::Curve { offset, .. } = &mut self.cells.responses[cell] {
                *offset += new - *severity;
            }
            *severity = new;
        }
    }
}
