//! Categories that few ratings fall in, for each scale and each level.

use super::Fit;
use mfrm_design::FacetId;
use mfrm_table::{Label, Note, Table, note};

/// A step next to a category with fewer ratings than this is poorly determined.
const SPARSE_BELOW: u32 = 8;

/// A level, or the whole rating scale, with categories that have fewer than 8 ratings.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SparseCategories {
    /// The facet's name and the level's label; none for the whole rating scale.
    pub level: Option<(Label, Label)>,
    /// Whether free steps rest on these counts. Otherwise they only describe how the level uses the scale.
    pub has_steps: bool,
    /// The number of ratings that inform the calibration.
    pub ratings: u32,
    /// Each sparse category, counted from 0, with its number of ratings.
    pub counts: Vec<(usize, u32)>,
}

impl Fit {
    /// The scales and levels with sparse categories, those with steps of their own first.
    pub fn sparse_categories(&self) -> Vec<SparseCategories> {
        let (layout, ratings) = (self.layout(), self.ratings());
        let (structure, width) = (layout.structure(), ratings.scale().categories());
        let mut by_cell = vec![0u32; structure.cells() * width];
        for (cell, category) in layout.counted_ratings(ratings).flatten() {
            by_cell[cell as usize * width + usize::from(category)] += 1;
        }
        // Under partial credit, a level meets only the categories of its cells' scales.
        let tally = |facet: Option<FacetId>| {
            let mut counts = vec![Vec::new(); facet.map_or(1, |facet| layout.levels(facet).len())];
            for (cell, own) in by_cell.chunks(width).enumerate() {
                let length = structure.scales[structure.scale_of[cell] as usize].used.len();
                let sums = &mut counts[facet.map_or(0, |facet| layout.cell_levels(cell)[facet.0] as usize)];
                sums.resize(length.max(sums.len()), 0);
                sums.iter_mut().zip(own).for_each(|(sum, count)| *sum += count);
            }
            counts.into_iter().enumerate().map(move |(position, counts)| SparseCategories {
                level: facet
                    .map(|id| ratings.facet(id))
                    .map(|facet| (facet.name().clone(), facet.levels()[position].clone())),
                has_steps: facet == layout.partial_credit() && !layout.is_smooth(position),
                ratings: counts.iter().sum(),
                counts: counts.into_iter().enumerate().filter(|count| count.1 < SPARSE_BELOW).collect(),
            })
        };
        let others = layout.facets().map(Some).filter(|&facet| facet != layout.partial_credit());
        [layout.partial_credit()]
            .into_iter()
            .chain(others)
            .flat_map(tally)
            .filter(|row| !row.counts.is_empty())
            .collect()
    }

    pub(super) fn sparse_table(&self, rows: &[SparseCategories]) -> Table {
        let scores = |row: &SparseCategories| {
            let each = row.counts.iter().map(|(category, count)| {
                format!("score {}: {count}", self.ratings().scale().label(*category))
            });
            each.collect::<Vec<_>>().join("; ")
        };
        Table::of("sparse_categories", rows)
            .column("facet", |row| row.level.as_ref().map(|level| &level.0))
            .column("level", |row| row.level.as_ref().map(|level| &level.1))
            .column("ratings", |row| row.ratings)
            .column("has_steps", |row| row.has_steps)
            .column("fewest", |row| row.counts.iter().map(|count| count.1).min())
            .column("counts", scores)
            .finish()
    }
}

pub(super) fn note(rows: &[SparseCategories]) -> Option<Note> {
    rows.iter().any(|row| row.has_steps).then(|| {
        note!(Caution, "sparse_categories", "Some steps lie next to a category with under {fewest} ratings (see sparse_categories). They are poorly determined, and their standard errors are rough.", fewest = SPARSE_BELOW)
    })
}
