//! The standard as a curve: the mean, over its persons, of the mark that each would get at an ability.

use super::curve::Curve;
use super::expected::{Mix, Term};
use super::rubric::Rubric;
use super::session::{Session, Weighted};
use mfrm_design::text::fold;
use mfrm_estimate::{Cells, Dealt, Standard};
use mfrm_table::Label;
use rustc_hash::FxHashMap;

/// A task with no more cells than this is not worth a table.
const FEW_CELLS: usize = 16;

pub(super) struct Panel<'a> {
    pub(super) curve: Curve<'a>,
    /// The highest mark that can be given.
    pub(super) ceiling: f64,
    /// Each rater's share of the part of the curve that ability changes.
    pub(super) rater_shares: Vec<f64>,
    session: &'a Session,
    cells: Vec<Weighted<'a>>,
    shares: Vec<f64>,
}

/// What the panel's raters make of each task of some ratings.
pub(super) struct Tasks<'a> {
    /// The task of each of the ratings' cells.
    pub(super) of_cell: Vec<u32>,
    /// Each task's share of the panel's curve, and its own curve.
    pub(super) curves: Vec<(f64, Curve<'a>)>,
}

impl<'a> Panel<'a> {
    /// Nothing, if no task of the standard that ability changes has any weight.
    pub(super) fn new(session: &'a Session, rubric: &Rubric) -> Option<Self> {
        let cells = session.weigh(&session.standard.cells, rubric);
        let shares = shares(&session.standard, &cells);
        let (mut mix, mut ceiling) = (Mix::default(), 0.0);
        let mut rater_shares = vec![0.0; session.standard.facets[0].measures.len()];
        for (cell, &share) in cells.iter().zip(&shares).filter(|(_, share)| **share > 0.0) {
            cell.add_to(&mut mix, share);
            ceiling += share * cell.ceiling;
            rater_shares[cell.rater as usize] += if cell.term.is_some() { share } else { 0.0 };
        }
        let moving: f64 = rater_shares.iter().sum();
        rater_shares.iter_mut().for_each(|share| *share /= moving);
        (moving > 0.0).then(|| Self {
            curve: Curve::tabulated(mix),
            ceiling,
            rater_shares,
            session,
            cells,
            shares,
        })
    }

    /// The tasks of `dealt`, whose cells are `weighted` and have the levels of `own`.
    pub(super) fn tasks(
        &self,
        own: &Session,
        dealt: &Dealt,
        weighted: &[Weighted<'a>],
        rubric: &Rubric,
    ) -> Tasks<'a> {
        let mut numbers = FxHashMap::default();
        let of_cell = number_tasks(&own.standard, &dealt.cells, rubric, &mut numbers);
        let mut mixes = vec![(0.0, Mix::default()); numbers.len()];
        let standard = &self.session.standard;
        let held = number_tasks(standard, &standard.cells, rubric, &mut numbers);
        for ((cell, &share), task) in self.cells.iter().zip(&self.shares).zip(held) {
            if let Some((total, mix)) = mixes.get_mut(task as usize).filter(|_| share > 0.0) {
                cell.add_to(mix, share);
                *total += share;
            }
        }
        for (total, mix) in mixes.iter_mut().filter(|(total, _)| *total > 0.0) {
            mix.terms.iter_mut().for_each(|(_, share)| *share /= *total);
            mix.constant /= *total;
        }
        for (cell, &task) in weighted.iter().zip(&of_cell).filter(|(cell, _)| cell.weight > 0.0) {
            if let (0.0, mix) = &mut mixes[task as usize]
                && mix.terms.is_empty()
            {
                *mix = self.on_new_task(cell, dealt.severities[cell.rater as usize]);
            }
        }
        let curve = |(share, mix): (f64, Mix<'a>)| {
            (share, if mix.terms.len() > FEW_CELLS { Curve::tabulated(mix) } else { Curve::direct(mix) })
        };
        Tasks { of_cell, curves: mixes.into_iter().map(curve).collect() }
    }

    /// A task that the standard lacks, with each of the panel's raters in place of the one of this severity.
    fn on_new_task(&self, cell: &Weighted<'a>, severity: f64) -> Mix<'a> {
        let raters = self.rater_shares.iter().zip(&self.session.standard.facets[0].measures);
        let replaced = |(&share, &other): (&f64, &Option<f64>)| {
            let term = cell.term.filter(|_| share > 0.0)?;
            Some((Term::new(term.steps, term.offset - severity + other?), share))
        };
        Mix { terms: raters.filter_map(replaced).collect(), constant: cell.constant }
    }
}

/// Each cell's share of the mean mark. Every person counts once, however many ratings they have.
fn shares(standard: &Standard, cells: &[Weighted]) -> Vec<f64> {
    let (mut shares, mut persons) = (vec![0.0; cells.len()], 0.0);
    for portion in &standard.portions {
        let weight = |&(cell, count): &(u32, u32)| f64::from(count) * cells[cell as usize].weight;
        let total: f64 = portion.counts.iter().map(weight).sum();
        if total > 0.0 {
            persons += f64::from(portion.persons);
            for counted in &portion.counts {
                shares[counted.0 as usize] += f64::from(portion.persons) * weight(counted) / total;
            }
        }
    }
    shares.into_iter().map(|share| share / f64::max(persons, 1.0)).collect()
}

/// The task of each cell. Tasks are known by their labels, since two sessions number their levels apart.
fn number_tasks(
    session: &Standard,
    cells: &Cells,
    rubric: &Rubric,
    numbers: &mut FxHashMap<Vec<Label>, u32>,
) -> Vec<u32> {
    let mut facets: Vec<usize> = rubric.apply(session).task_facets().collect();
    facets.sort_by_cached_key(|&facet| fold(&session.facets[facet].name));
    let mut met = FxHashMap::default();
    let task = |cell| {
        let levels = cells.levels(cell);
        *met.entry(&levels[1..]).or_insert_with(|| {
            let label = |&facet: &usize| session.facets[facet].levels[levels[facet] as usize].clone();
            let next = numbers.len() as u32;
            *numbers.entry(facets.iter().map(label).collect()).or_insert(next)
        })
    };
    (0..cells.responses().len()).map(task).collect()
}
