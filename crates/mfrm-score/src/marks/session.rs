//! The cells of one session under a rubric, in the categories of the ratings that are being marked.

use super::expected::{Mix, Term};
use super::rubric::{Applied, Rubric};
use mfrm_design::Scale;
use mfrm_estimate::{Cells, Response, Standard};
use mfrm_kernel::Steps;

/// The facets and scales of a fit, or of the standard that it is held to.
pub(super) struct Session {
    pub(super) standard: Standard,
    scales: Vec<Steps>,
    /// What turns its categories into those of the ratings, whose scale may start elsewhere.
    shift: f64,
    top: f64,
}

/// One cell, as a mark needs it.
#[derive(Clone, Copy)]
pub(super) struct Weighted<'a> {
    pub(super) rater: u32,
    pub(super) weight: f64,
    /// With any merit taken out of its offset. A cell at a level without a measure has none.
    pub(super) term: Option<Term<'a>>,
    /// The part of the expected category that ability does not change.
    pub(super) constant: f64,
    /// The highest category that can be given.
    pub(super) ceiling: f64,
    /// What was taken out of the offset.
    pub(super) merit: f64,
}

impl Session {
    pub(super) fn new(standard: Standard, scale: &Scale) -> Self {
        let (scales, shift) = (standard.scales(), scale.category(standard.lowest));
        Self { standard, scales, shift, top: (scale.categories() - 1) as f64 }
    }

    /// `cells` have this session's levels.
    pub(super) fn weigh(&self, cells: &Cells, rubric: &Rubric) -> Vec<Weighted<'_>> {
        let applied = rubric.apply(&self.standard);
        let one = |(cell, &response)| self.weigh_cell(cells.levels(cell), response, &applied);
        cells.responses().iter().enumerate().map(one).collect()
    }

    fn weigh_cell(&self, levels: &[u32], response: Response, applied: &Applied) -> Weighted<'_> {
        let merit = applied.merit(levels);
        let (term, constant) = match response {
            Response::Curve { scale, offset } => {
                (Some(Term::new(&self.scales[scale as usize], offset - merit)), 0.0)
            }
            Response::Constant(category) => (None, category),
        };
        let ceiling = match &self.standard.ceilings {
            Some((facet, tops)) => f64::from(tops[levels[facet.0] as usize]) + self.shift,
            None => self.top,
        };
        let (rater, weight) = (levels[0], applied.weight(levels));
        Weighted { rater, weight, term, constant: constant + self.shift, ceiling, merit }
    }
}

impl<'a> Weighted<'a> {
    /// Adds this cell to a mix, with a `share` of it.
    pub(super) fn add_to(&self, mix: &mut Mix<'a>, share: f64) {
        mix.terms.extend(self.term.map(|term| (term, share)));
        mix.constant += share * self.constant;
    }
}
