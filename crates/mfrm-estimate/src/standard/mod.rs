//! The raters and tasks that fair marks are equated to. A fit hands them on to those that are anchored to it.
//!
//! A *task* is one level of every facet but the raters. A standard holds no person, score or rater's label.

mod dealt;

pub use dealt::{Cells, Dealt, Response};

use crate::{Fit, Target};
use mfrm_design::FacetId;
use mfrm_design::limits::CATEGORIES;
use mfrm_kernel::Steps;
use mfrm_table::Label;
use rustc_hash::FxHashMap;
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
    /// The running sums of each scale's steps.
    sums: Vec<Vec<Option<f64>>>,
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
    /// A fit's own raters and tasks, whatever it is anchored to. `dealt` is [`Dealt::of_fit`].
    pub fn own(fit: &Fit, dealt: &Dealt) -> Self {
        let facet = |id: FacetId| {
            let facet = fit.ratings().facet(id);
            let level = |cell: &u32| dealt.cells.levels(*cell as usize)[id.0];
            let changes =
                |bundle| dealt.bundle(bundle).windows(2).any(|pair| level(&pair[0]) != level(&pair[1]));
            let measure = |level| fit.estimate_of(Target::Level(id, level)).value();
            StandardFacet {
                name: facet.name().clone(),
                levels: if id == FacetId::RATER { Vec::new() } else { facet.levels().to_vec() },
                measures: (0..facet.levels().len()).map(measure).collect(),
                varies: (0..dealt.bundles()).any(changes),
            }
        };
        let scales = fit.scales();
        let sums = |steps: &Steps| (0..steps.categories()).map(|category| steps.sum(category)).collect();
        Self {
            lowest: fit.ratings().scale().score(0.0),
            facets: fit.layout().facets().map(facet).collect(),
            ceilings: ceilings(fit, &scales),
            cells: dealt.cells.clone(),
            portions: portions(dealt),
            sums: scales.iter().map(sums).collect(),
        }
    }

    /// The standard of a fit that is anchored, given its `own`: that of the anchoring fit, or else its own
    /// tasks with a rater of severity zero.
    pub fn anchored(fit: &Fit, own: &Self) -> Option<Self> {
        let model = fit.model();
        // Where the persons are centred in place of a facet, zero may be far from every rater.
        let has_zero = !model.anchors.is_empty() && model.uncentred.is_none();
        model.anchors.standard.as_deref().cloned().or_else(|| has_zero.then(|| own.with_neutral_raters(fit)))
    }

    /// The same with the raters in order of severity, since the order of their labels could name them.
    pub(crate) fn without_rater_order(mut self, raters_have_scales: bool) -> Self {
        let measures = &self.facets[0].measures;
        let mut order: Vec<usize> = (0..measures.len()).collect();
        order.sort_by(|&a, &b| measures[a].unwrap_or(f64::MAX).total_cmp(&measures[b].unwrap_or(f64::MAX)));
        self.facets[0].measures = order.iter().map(|&rater| measures[rater]).collect();
        if raters_have_scales {
            self.sums = order.iter().map(|&rater| self.sums[rater].clone()).collect();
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

    /// The steps of each scale.
    pub fn scales(&self) -> Vec<Steps> {
        self.sums.iter().map(|sums| Steps::from_sums(sums.iter().copied())).collect()
    }

    /// Whether no position is out of range, as one in an altered file may be.
    pub(crate) fn is_sound(&self) -> bool {
        let counts: Vec<usize> = self.facets.iter().map(|facet| facet.measures.len()).collect();
        let has_scale = |response: &Response| match *response {
            Response::Curve { scale, .. } => (scale as usize) < self.sums.len(),
            Response::Constant(_) => true,
        };
        let has_cell = |&(cell, _): &(u32, u32)| (cell as usize) < self.cells.responses().len();
        !counts.is_empty()
            && self.cells.are_within(&counts)
            && self.cells.responses().iter().all(has_scale)
            && self.portions.iter().flat_map(|portion| &portion.counts).all(has_cell)
            && self.facets[1..].iter().all(|facet| facet.levels.len() == facet.measures.len())
            && self.sums.iter().all(|sums| (1..=CATEGORIES).contains(&sums.len()))
            && self.ceilings.as_ref().is_none_or(|(facet, tops)| counts.get(facet.0) == Some(&tops.len()))
    }

    fn with_neutral_raters(&self, fit: &Fit) -> Self {
        let (mut neutral, partial_credit) = (self.clone(), fit.layout().partial_credit());
        neutral.cells = Cells::default();
        for (cell, &response) in self.cells.responses().iter().enumerate() {
            let levels = self.cells.levels(cell);
            let measure = |facet: usize| self.facets[facet].measures[levels[facet] as usize];
            // A partial credit level's measure lies in its steps.
            let effect = |facet| {
                measure(facet).map(|own| if partial_credit == Some(FacetId(facet)) { 0.0 } else { own })
            };
            let response = match (response, (1..levels.len()).map(effect).sum::<Option<f64>>()) {
                (Response::Curve { scale, offset }, _) => {
                    Response::Curve { scale, offset: offset - measure(0).unwrap_or(0.0) }
                }
                (Response::Constant(_), Some(offset)) if partial_credit != Some(FacetId::RATER) => {
                    Response::Curve { scale: partial_credit.map_or(0, |facet| levels[facet.0]), offset }
                }
                _ => response,
            };
            neutral.cells.push(levels, response);
        }
        neutral.facets[0].measures.fill(Some(0.0));
        neutral
    }
}

/// A criterion may be marked out of less than the others, so its top is the highest score that it has had.
fn ceilings(fit: &Fit, scales: &[Steps]) -> Option<(FacetId, Vec<u8>)> {
    let facet = fit.layout().partial_credit().filter(|&facet| facet != FacetId::RATER)?;
    let mut tops: Vec<u8> = scales.iter().map(|steps| steps.range().1 as u8).collect();
    for (&level, &category) in fit.ratings().facet(facet).codes().iter().zip(fit.ratings().categories()) {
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
    for bundle in (0..dealt.bundles()).filter(|&bundle| !dealt.bundle(bundle).is_empty()) {
        key.clear();
        key.extend(dealt.bundle(bundle).iter().map(|&cell| task_of[cell as usize]));
        key.sort_unstable();
        if !seen.contains_key(&key) {
            seen.insert(key.clone(), members.len());
            members.push(Vec::new());
        }
        members[seen[&key]].push(bundle);
    }
    let mut counts = vec![0; task_of.len()];
    let portion = |bundles: Vec<usize>| {
        let (mut persons, mut cells) = (0, Vec::new());
        for bundle in bundles {
            persons += dealt.persons_of(bundle);
            for &cell in dealt.bundle(bundle) {
                cells.extend((counts[cell as usize] == 0).then_some(cell));
                counts[cell as usize] += dealt.persons_of(bundle);
            }
        }
        cells.sort_unstable();
        let counted = cells.into_iter().map(|cell| (cell, std::mem::take(&mut counts[cell as usize])));
        Portion { persons, counts: counted.collect() }
    };
    members.into_iter().map(portion).collect()
}
