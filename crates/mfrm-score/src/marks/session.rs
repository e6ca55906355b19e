//! The cells of one session under a rubric, in the categories of the ratings that are being marked.

use super::rubric::{Applied, Rubric};
use mfrm_model::{Cells, HaloRule, Mix, Parameters, Response, Standard, Term};
use mfrm_table::Label;

/// The facets and scales of a fit, or of the standard that it is held to, under a rubric.
pub(super) struct Session<'a> {
    pub(super) standard: &'a Standard,
    /// What its expected scores are averaged over.
    pub(super) halo: Option<HaloRule>,
    applied: Applied,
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

impl<'a> Session<'a> {
    pub(super) fn new(standard: &'a Standard, parameters: &Parameters, rubric: &Rubric) -> Self {
        let scale = &parameters.scale;
        let (applied, shift) = (rubric.apply(standard), scale.category(standard.lowest));
        // An inherited standard takes this fit's halo too, so that the same raters give the same mark in both.
        let halo = HaloRule::new(parameters.halo_sd.value().unwrap_or(0.0), &standard.scales);
        Self { standard, halo, applied, shift, top: (scale.categories() - 1) as f64 }
    }

    /// `cells` have this session's levels.
    pub(super) fn weigh(&self, cells: &Cells) -> Vec<Weighted<'a>> {
        let one = |(cell, &response)| self.weigh_cell(cells.levels(cell), response);
        cells.responses().iter().enumerate().map(one).collect()
    }

    /// The task of a cell with these levels. Tasks are known by their labels, since two sessions number their levels apart.
    pub(super) fn task(&self, levels: &[u32]) -> Vec<Label> {
        let label = |&facet: &usize| self.standard.facets[facet].levels[levels[facet] as usize].clone();
        self.applied.task_facets.iter().map(label).collect()
    }

    fn weigh_cell(&self, levels: &[u32], response: Response) -> Weighted<'a> {
        let merit = self.applied.merit(levels);
        let term = response.term(&self.standard.scales, merit);
        let (term, constant) = (term.ok(), term.err().unwrap_or(0.0));
        let ceiling = match &self.standard.ceilings {
            Some((facet, tops)) => f64::from(tops[levels[facet.0] as usize]) + self.shift,
            None => self.top,
        };
        let (rater, weight) = (levels[0], self.applied.weight(levels));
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
