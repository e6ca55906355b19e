//! The raters and tasks that fair marks are equated to. A fit hands them on to those that are anchored to it.
//!
//! A *task* is one level of every facet but the raters. A standard holds no person, score or rater's label.

mod dealt;

pub use dealt::{Cells, Dealt, Response};

use mfrm_design::FacetId;
use mfrm_kernel::Steps;
use mfrm_table::Label;
use serde::{Deserialize, Serialize};

/// How often each rater marked each task in a session, and how they marked it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Standard {
    /// The score of category zero.
    pub lowest: f64,
    /// The raters, then the other facets.
    pub facets: Vec<StandardFacet>,
    /// The facet other than the raters whose levels each have a scale, with the top category of each.
    pub ceilings: Option<(FacetId, Vec<u8>)>,
    /// Every cell that has a rating.
    pub cells: Cells,
    /// The persons, gathered by their tasks, so that the tasks can be weighted in any way.
    pub portions: Vec<Portion>,
    /// The steps of each scale.
    #[serde(rename = "sums", with = "crate::running_sums")]
    pub scales: Vec<Steps>,
}

/// One facet of a [`Standard`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct StandardFacet {
    /// The column's name.
    pub name: Label,
    /// The labels of its levels. The raters have none.
    pub levels: Vec<Label>,
    /// The measure of each level that has one.
    pub measures: Vec<Option<f64>>,
    /// Whether any person has more than one of its levels.
    pub varies: bool,
}

/// The persons who have the same tasks, each as often.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Portion {
    /// How many they are.
    pub persons: u32,
    /// Each cell that they were marked in, with their number of ratings there.
    pub counts: Vec<(u32, u32)>,
}

impl Standard {
    /// The same with the raters in order of severity, since the order of their labels could name them.
    pub(crate) fn without_rater_order(mut self, raters_have_scales: bool) -> Self {
        let measures = &self.facets[0].measures;
        let mut order: Vec<usize> = (0..measures.len()).collect();
        order.sort_by(|&a, &b| measures[a].unwrap_or(f64::MAX).total_cmp(&measures[b].unwrap_or(f64::MAX)));
        self.facets[0].measures = order.iter().map(|&rater| measures[rater]).collect();
        if raters_have_scales {
            self.scales = order.iter().map(|&rater| self.scales[rater].clone()).collect();
        }
        let mut places = vec![0; order.len()];
        order.iter().zip(0..).for_each(|(&rater, place)| places[rater] = place);
        let old = std::mem::take(&mut self.cells);
        let mut cells: Vec<usize> = (0..old.responses().len()).collect();
        cells.sort_by_key(|&cell| places[old.levels(cell)[0] as usize]);
        let mut moved = vec![0; cells.len()];
        for cell in cells {
            let (mut levels, mut response) = (old.levels(cell).to_vec(), old.responses()[cell]);
            levels[0] = places[levels[0] as usize];
            if let (true, Response::Curve { scale, .. }) = (raters_have_scales, &mut response) {
                *scale = levels[0];
            }
            moved[cell] = self.cells.push(&levels, response);
        }
        for portion in &mut self.portions {
            portion.counts.iter_mut().for_each(|(cell, _)| *cell = moved[*cell as usize]);
            portion.counts.sort_unstable();
        }
        self.portions.sort_by(|a, b| a.counts.cmp(&b.counts));
        self
    }

    /// Whether no position is out of range, as one in an altered file may be.
    pub(crate) fn is_sound(&self) -> bool {
        let counts: Vec<usize> = self.facets.iter().map(|facet| facet.measures.len()).collect();
        let has_scale = |response: &Response| match *response {
            Response::Curve { scale, .. } => (scale as usize) < self.scales.len(),
            Response::Constant(_) => true,
        };
        let has_cell = |&(cell, _): &(u32, u32)| (cell as usize) < self.cells.responses().len();
        !counts.is_empty()
            && self.cells.are_within(&counts)
            && self.cells.responses().iter().all(has_scale)
            && self.portions.iter().flat_map(|portion| &portion.counts).all(has_cell)
            && self.facets[1..].iter().all(|facet| facet.levels.len() == facet.measures.len())
            && self.ceilings.as_ref().is_none_or(|(facet, tops)| counts.get(facet.0) == Some(&tops.len()))
    }
}
