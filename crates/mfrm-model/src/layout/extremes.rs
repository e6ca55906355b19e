//! Finds the levels and persons that have no finite measure, and the categories that the rest use.
//!
//! Setting one aside can empty a category or make another extreme, so the search repeats until nothing changes.

use super::anchored::Anchored;
use super::cells::Cells;
use super::one_sided::View;
use super::smooth::{Curve, Smoothing, within_variances};
use super::status::Status;
use crate::spec::Spec;
use mfrm_design::{FacetId, Ratings};
use std::cell::LazyCell;

pub(super) struct Screened {
    /// For each level of each facet.
    pub(super) status: Vec<Status>,
    /// For each cell.
    pub(super) active: Vec<bool>,
    /// For each person.
    pub(super) counted: Vec<bool>,
    /// For each scale, its categories.
    pub(super) used: Vec<Vec<bool>>,
    /// For each scale, its curve if it is smooth.
    pub(super) curves: Vec<Option<Curve>>,
}

/// Whether any of some ratings lies above the bottom of its scale, and any below the top.
#[derive(Clone, Copy, Default)]
struct Spread {
    rated: bool,
    above_bottom: bool,
    below_top: bool,
}

impl Spread {
    fn add(&mut self, (lowest, highest): (u8, u8), (bottom, top): (u8, u8)) {
        self.rated = true;
        self.above_bottom |= highest > bottom;
        self.below_top |= lowest < top;
    }
}

pub(super) fn screen(
    ratings: &Ratings,
    spec: &Spec,
    cells: &Cells,
    starts: &[usize],
    partial_credit: Option<FacetId>,
    anchored: &Anchored,
) -> Screened {
    let scale_of = |cell: usize| partial_credit.map_or(0, |facet| cells.levels(cell)[facet.0] as usize);
    let parameters =
        |cell: usize| cells.levels(cell).iter().zip(starts).map(|(&level, start)| start + level as usize);
    let scales = partial_credit.map_or(1, |facet| ratings.facet(facet).levels().len());
    let categories = ratings.scale().categories();
    let random = if spec.random_raters { starts[1] } else { 0 };
    let mut status = vec![Status::Estimated; starts[starts.len() - 1]];
    anchored
        .levels
        .iter()
        .for_each(|anchor| status[starts[anchor.facet.0] + anchor.level] = Status::Anchored);
    let mut active = vec![true; cells.len()];
    let mut counted: Vec<bool> = ratings.by_person().iter().map(|own| !own.is_empty()).collect();
    let first_of_cell: Vec<usize> = (0..cells.len()).map(|cell| scale_of(cell) * categories).collect();
    let is_single_marked = ratings.by_person().iter().all(|own| own.len() < 2);
    let smoothing = Smoothing { spec, partial_credit, anchored, is_single_marked };
    loop {
        let mut counts = vec![0u32; scales * categories];
        let mut seen = vec![(u8::MAX, 0); cells.len()];
        for ((&cell, &category), &person) in
            cells.of_rating.iter().zip(ratings.categories()).zip(ratings.persons().codes())
        {
            if active[cell as usize] && counted[person as usize] {
                let range = &mut seen[cell as usize];
                *range = (range.0.min(category), range.1.max(category));
                counts[first_of_cell[cell as usize] + usize::from(category)] += 1;
            }
        }
        let (used, tops) = possible_categories(&smoothing, &counts, categories);
        let end = |found: Option<usize>| found.unwrap_or(0) as u8;
        let ends = |used: &[bool]| {
            (end(used.iter().position(|&used| used)), end(used.iter().rposition(|&used| used)))
        };
        let ranges: Vec<(u8, u8)> = used.chunks(categories).map(ends).collect();
        let mut spreads = vec![Spread::default(); status.len()];
        for cell in (0..cells.len()).filter(|&cell| seen[cell].0 <= seen[cell].1) {
            parameters(cell).for_each(|level| spreads[level].add(seen[cell], ranges[scale_of(cell)]));
        }

        let mut changed = false;
        for level in random..status.len() {
            let scale = partial_credit
                .and_then(|facet| level.checked_sub(starts[facet.0]))
                .filter(|&scale| scale < scales);
            let found = match (scale, spreads[level]) {
                (Some(scale), Spread { rated: true, .. }) if ranges[scale].0 == ranges[scale].1 => {
                    match usize::from(ranges[scale].0) {
                        0 => Status::ExtremeLow,
                        only if only + 1 == categories => Status::ExtremeHigh,
                        _ => Status::Constant,
                    }
                }
                (Some(scale), Spread { rated: false, .. }) if ranges[scale].0 == ranges[scale].1 => {
                    Status::Unrated
                }
                _ if status[level] == Status::Anchored => continue,
                (Some(scale), _) if anchored.fixes_location(scale) => continue,
                (_, Spread { rated: false, .. }) => Status::Unrated,
                (_, Spread { above_bottom: false, .. }) => Status::ExtremeLow,
                (_, Spread { below_top: false, .. }) => Status::ExtremeHigh,
                _ => continue,
            };
            if status[level].is_active() {
                (status[level], changed) = (found, true);
            }
        }
        if !changed && !spec.has_population() {
            let view = View { ratings, cells, active: &active, counted: &counted };
            for facet in (0..starts.len() - 1).filter(|&facet| partial_credit != Some(FacetId(facet))) {
                let own = &mut status[starts[facet]..starts[facet + 1]];
                changed |= view.flag_one_sided(facet, |cell| ranges[scale_of(cell)], own);
            }
        }
        if changed {
            (0..cells.len())
                .for_each(|cell| active[cell] = parameters(cell).all(|level| status[level].is_active()));
        }
        // Levels go first: a person is judged on the ratings that stay.
        let dropped_levels = changed;
        for (person, own) in
            ratings.by_person().iter().enumerate().filter(|_| dropped_levels || !spec.has_population())
        {
            let mut spread = Spread::default();
            for &rating in own {
                let (cell, category) =
                    (cells.of_rating[rating as usize] as usize, ratings.categories()[rating as usize]);
                if active[cell] {
                    spread.add((category, category), ranges[scale_of(cell)]);
                }
            }
            let informative = spread.rated && (dropped_levels || spread.above_bottom && spread.below_top);
            changed |= counted[person] && !informative;
            counted[person] &= informative;
        }
        if !changed {
            // A partial credit scale ends at its own highest score.
            let length = |scale: usize| {
                if partial_credit.is_some() { usize::from(ranges[scale].1) + 1 } else { categories }
            };
            let mut used: Vec<Vec<bool>> = used
                .chunks(categories)
                .enumerate()
                .map(|(scale, used)| used[..length(scale)].to_vec())
                .collect();
            used.iter_mut().zip(&ranges).for_each(|(used, range)| used[usize::from(range.0)] = true);
            let view = View { ratings, cells, active: &active, counted: &counted };
            let within = LazyCell::new(|| within_variances(&view, scale_of, scales));
            let curve = |(scale, top): (usize, Option<usize>)| {
                Some(smoothing.curve(scale, &counts[scale * categories..][..=top?], within[scale]))
            };
            let curves = tops.into_iter().enumerate().map(curve).collect();
            return Screened { status, active, counted, used, curves };
        }
    }
}

/// Whether each category of each scale can occur, given the `counts` of them all; and the top of each smooth scale.
fn possible_categories(
    smoothing: &Smoothing,
    counts: &[u32],
    categories: usize,
) -> (Vec<bool>, Vec<Option<usize>>) {
    let mut used: Vec<bool> = counts.iter().map(|&count| count > 0).collect();
    for step in &smoothing.anchored.steps {
        used[step.scale * categories + step.from] = true;
        used[step.scale * categories + step.to] = true;
    }
    let highest = |used: &[bool]| used.iter().rposition(|&used| used).unwrap_or(0);
    let highest_of_all = used.chunks(categories).map(highest).max().unwrap_or(0);
    let mut tops = Vec::new();
    for (scale, (used, counts)) in used.chunks_mut(categories).zip(counts.chunks(categories)).enumerate() {
        let top = smoothing.top(scale, counts, [highest(used), highest_of_all]);
        top.into_iter().for_each(|top| used[..=top].fill(true));
        tops.push(top);
    }
    (used, tops)
}
