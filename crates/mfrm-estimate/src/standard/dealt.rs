//! Who was marked in which cells. Unlike the layout, this keeps the ratings at levels without a measure.

use crate::{Fit, Target};
use mfrm_design::{FacetId, Ratings};
use rustc_hash::FxHashMap;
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

/// The cells of each person. Persons with the same cells share a *bundle*.
#[derive(Clone, Debug)]
pub struct Dealt {
    /// Every cell that has a rating.
    pub cells: Cells,
    /// The severity that each rater has in those cells, or zero without one.
    pub severities: Vec<f64>,
    /// The cell of each rating, person after person, rising within each.
    slots: Vec<u32>,
    categories: Vec<u8>,
    starts: Vec<u32>,
    bundle_of: Vec<u32>,
    /// Each bundle's first person, and its number of persons.
    bundles: Vec<(u32, u32)>,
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
        let (mut slots, mut categories) =
            (Vec::with_capacity(ratings.len()), Vec::with_capacity(ratings.len()));
        let (mut starts, mut own) = (vec![0], Vec::new());
        for rated in ratings.by_person().iter() {
            own.clear();
            own.extend(rated.iter().map(|&rating| place(rating as usize)));
            own.sort_unstable_by_key(|&(cell, _)| cell);
            slots.extend(own.iter().map(|&(cell, _)| cell));
            categories.extend(own.iter().map(|&(_, category)| category));
            starts.push(slots.len() as u32);
        }
        let (mut bundles, mut seen) = (Vec::new(), FxHashMap::default());
        let bundle = |(ends, person): (&[u32], u32)| {
            let bundle = *seen.entry(&slots[ends[0] as usize..ends[1] as usize]).or_insert_with(|| {
                bundles.push((person, 0));
                bundles.len() as u32 - 1
            });
            bundles[bundle as usize].1 += 1;
            bundle
        };
        let bundle_of = starts.windows(2).zip(0..).map(bundle).collect();
        Self { cells, severities, slots, categories, starts, bundle_of, bundles }
    }

    /// A fit's own ratings, with random raters at their modes.
    pub fn of_fit(fit: &Fit) -> Self {
        let (ratings, layout, mut cells) = (fit.ratings(), fit.layout(), Cells::default());
        for (cell, offset) in fit.offsets().into_iter().enumerate() {
            let scale = layout.structure().scale_of[cell];
            cells.push(layout.cell_levels(cell), Response::Curve { scale, offset });
        }
        let unmeasured = add_unmeasured(fit, &mut cells);
        let severity = |rater| fit.estimate_of(Target::Level(FacetId::RATER, rater)).value().unwrap_or(0.0);
        let severities = (0..ratings.raters().levels().len()).map(severity).collect();
        Self::new(ratings, cells, severities, |rating| {
            let cell = layout.cell_of(rating).map_or_else(|| unmeasured[&rating], |cell| cell as u32);
            (cell, ratings.categories()[rating])
        })
    }

    /// The bundle of each person.
    pub fn bundle_of(&self) -> &[u32] {
        &self.bundle_of
    }

    /// The number of bundles.
    pub fn bundles(&self) -> usize {
        self.bundles.len()
    }

    /// The cell of each rating of a bundle, rising.
    #[inline]
    pub fn bundle(&self, bundle: usize) -> &[u32] {
        self.of_person(self.bundles[bundle].0 as usize).0
    }

    /// The cell and the category of each of a person's ratings, in the order of their bundle.
    #[inline]
    pub fn of_person(&self, person: usize) -> (&[u32], &[u8]) {
        let slots = self.starts[person] as usize..self.starts[person + 1] as usize;
        (&self.slots[slots.clone()], &self.categories[slots])
    }

    pub(super) fn persons_of(&self, bundle: usize) -> u32 {
        self.bundles[bundle].1
    }
}

/// Adds the cells that the layout leaves out, each at its mean category. Gives the cell of each rating in them.
fn add_unmeasured(fit: &Fit, cells: &mut Cells) -> FxHashMap<usize, u32> {
    let ratings = fit.ratings();
    let levels = |rating: usize| ratings.facets().iter().map(|facet| facet.codes()[rating]).collect();
    let left_out = (0..ratings.len()).filter(|&rating| fit.layout().cell_of(rating).is_none());
    let mut left_out: Vec<(Vec<u32>, usize)> = left_out.map(|rating| (levels(rating), rating)).collect();
    left_out.sort_unstable();
    let mut cell_of = FxHashMap::default();
    for same in left_out.chunk_by(|a, b| a.0 == b.0) {
        let total: f64 = same.iter().map(|&(_, rating)| f64::from(ratings.categories()[rating])).sum();
        let cell = cells.push(&same[0].0, Response::Constant(total / same.len() as f64));
        cell_of.extend(same.iter().map(|&(_, rating)| (rating, cell)));
    }
    cell_of
}
