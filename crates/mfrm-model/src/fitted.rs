//! The cells and the standard of the ratings that were fitted.

use crate::layout::Layout;
use crate::parameters::Parameters;
use crate::spec::Spec;
use crate::standard::{Cells, Dealt, Portion, Response, Standard, StandardFacet};
use mfrm_design::{FacetId, Ratings};
use mfrm_table::Stat;
use rustc_hash::FxHashMap;

impl Dealt {
    /// The ratings of a layout, at the parameter `values`.
    pub fn fitted(ratings: &Ratings, layout: &Layout, values: &[f64], parameters: &Parameters) -> Self {
        let mut cells = Cells::default();
        for (cell, offset) in layout.offsets(values).into_iter().enumerate() {
            cells.push(
                layout.cell_levels(cell),
                Response::Curve { scale: layout.structure().scale_of[cell], offset },
            );
        }
        let unmeasured = add_unmeasured(ratings, layout, &mut cells);
        let severity = |cell| parameters.severity(cells.levels(cell)[0] as usize).value().unwrap_or(0.0);
        let severities = (0..cells.responses().len()).map(severity).collect();
        Self::new(ratings, cells, severities, |rating| {
            (
                layout.cell_of(rating).map_or_else(|| unmeasured[&rating], |cell| cell as u32),
                ratings.categories()[rating],
            )
        })
    }
}

impl Standard {
    /// A fit's own raters and tasks, whatever it is anchored to. `dealt` is [`Dealt::fitted`].
    pub fn own(ratings: &Ratings, parameters: &Parameters, dealt: &Dealt) -> Self {
        let facet = |(position, facet): (usize, &crate::parameters::FacetMeasures)| {
            let level = |cell: &u32| dealt.cells.levels(*cell as usize)[position];
            let changes = |bundle| {
                dealt.groups.bundle(bundle).windows(2).any(|pair| level(&pair[0]) != level(&pair[1]))
            };
            StandardFacet {
                name: facet.name.clone(),
                levels: if position == 0 { Vec::new() } else { facet.levels.clone() },
                measures: facet.measures.iter().map(|measure| measure.value()).collect(),
                varies: (0..dealt.groups.bundles()).any(changes),
            }
        };
        Self {
            lowest: parameters.scale.score(0.0),
            facets: parameters.facets.iter().enumerate().map(facet).collect(),
            ceilings: ceilings(ratings, parameters),
            cells: dealt.cells.clone(),
            portions: portions(dealt),
            scales: parameters.scales.clone(),
        }
    }

    /// If a fit is anchored, given its `own` standard: that of the anchoring fit, or else its own tasks with a
    /// rater of severity zero. Says too whether it is the anchoring fit's.
    pub fn anchored(spec: &Spec, parameters: &Parameters, own: &Self) -> Option<(Self, bool)> {
        // Where the persons are centred in place of a facet, zero may be far from every rater.
        let has_zero = !spec.anchors.is_empty() && spec.uncentred.is_none();
        let inherited = spec.anchors.standard().map(|standard| (standard.clone(), true));
        inherited.or_else(|| has_zero.then(|| (own.with_neutral_raters(parameters), false)))
    }

    fn with_neutral_raters(&self, parameters: &Parameters) -> Self {
        let mut neutral = Self { cells: Cells::default(), ..self.clone() };
        for (cell, &response) in self.cells.responses().iter().enumerate() {
            let levels: Vec<usize> = self.cells.levels(cell).iter().map(|&level| level as usize).collect();
            let response = match (response, parameters.place(&levels, Stat::new(0.0))) {
                (Response::Curve { scale, offset }, _) => Response::Curve {
                    scale,
                    offset: offset - self.facets[0].measures[levels[0]].unwrap_or(0.0),
                },
                // A rater with steps of their own and no measure has no scale to stand on.
                (_, Ok((scale, offset))) if parameters.partial_credit != Some(FacetId::RATER) => {
                    Response::Curve { scale: scale as u32, offset }
                }
                _ => response,
            };
            neutral.cells.push(self.cells.levels(cell), response);
        }
        neutral.facets[0].measures.fill(Some(0.0));
        neutral
    }
}

/// Adds the cells that the layout leaves out, each at its mean category. Gives the cell of each rating in them.
fn add_unmeasured(ratings: &Ratings, layout: &Layout, cells: &mut Cells) -> FxHashMap<usize, u32> {
    let levels = |rating: usize| ratings.facets().iter().map(|facet| facet.codes()[rating]).collect();
    let left_out = (0..ratings.len()).filter(|&rating| layout.cell_of(rating).is_none());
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

/// A criterion may be marked out of less than the others, so its top is the highest score that it has had.
fn ceilings(ratings: &Ratings, parameters: &Parameters) -> Option<(FacetId, Vec<u8>)> {
    let facet = parameters.partial_credit.filter(|&facet| facet != FacetId::RATER)?;
    let mut tops: Vec<u8> = parameters.scales.iter().map(|steps| steps.range().1 as u8).collect();
    for (&level, &category) in ratings.facet(facet).codes().iter().zip(ratings.categories()) {
        tops[level as usize] = tops[level as usize].max(category);
    }
    Some((facet, tops))
}

fn portions(dealt: &Dealt) -> Vec<Portion> {
    let mut tasks = FxHashMap::default();
    let task = |cell| {
        let next = tasks.len() as u32;
        *tasks.entry(&dealt.cells.levels(cell)[1..]).or_insert(next)
    };
    let task_of: Vec<u32> = (0..dealt.cells.responses().len()).map(task).collect();
    let (mut members, mut seen, mut key) = (Vec::<Vec<usize>>::new(), FxHashMap::default(), Vec::new());
    for bundle in (0..dealt.groups.bundles()).filter(|&bundle| !dealt.groups.bundle(bundle).is_empty()) {
        key.clear();
        key.extend(dealt.groups.bundle(bundle).iter().map(|&cell| task_of[cell as usize]));
        key.sort_unstable();
        if !seen.contains_key(&key) {
            seen.insert(key.clone(), members.len());
            members.push(Vec::new());
        }
        members[seen[&key]].push(bundle);
    }
    let (mut counts, mut sizes) = (vec![0; task_of.len()], vec![0; dealt.groups.bundles()]);
    dealt.groups.bundle_of().iter().for_each(|&bundle| sizes[bundle as usize] += 1);
    let portion = |bundles: Vec<usize>| {
        let (mut persons, mut cells) = (0, Vec::new());
        for bundle in bundles {
            persons += sizes[bundle];
            for &cell in dealt.groups.bundle(bundle) {
                cells.extend((counts[cell as usize] == 0).then_some(cell));
                counts[cell as usize] += sizes[bundle];
            }
        }
        cells.sort_unstable();
        let counted = cells.into_iter().map(|cell| (cell, std::mem::take(&mut counts[cell as usize])));
        Portion { persons, counts: counted.collect() }
    };
    members.into_iter().map(portion).collect()
}
