//! The standard as a curve: the mean, over its persons, of the mark that each would get at an ability.

use super::curve::Curve;
use super::session::{Session, Weighted};
use mfrm_model::{Cells, Mix, Standard, Term};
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
    standard: &'a Standard,
    /// The position in `tasks` of each task that has been met.
    numbers: FxHashMap<Vec<Label>, u32>,
    tasks: Vec<Task<'a>>,
}

/// A task's share of the panel's curve, and what the panel's raters make of it.
type Task<'a> = (f64, Curve<'a>);

/// The tasks of some ratings.
pub(super) struct Tasks<'a> {
    /// The task of each of the ratings' cells.
    pub(super) of_cell: Vec<u32>,
    known: &'a [Task<'a>],
    new: Vec<Task<'a>>,
}

impl<'a> Panel<'a> {
    /// Nothing, if no task of the standard that ability changes has any weight.
    pub(super) fn new(session: &Session<'a>) -> Option<Self> {
        let (standard, cells) = (session.standard, session.weigh(&session.standard.cells));
        let shares = shares(standard, &cells);
        let (mut numbers, mut mixes) = (FxHashMap::default(), Vec::new());
        let mut task_of = FxHashMap::default();
        let (mut mix, mut ceiling) = (Mix::over(session.halo), 0.0);
        let mut rater_shares = vec![0.0; session.standard.facets[0].measures.len()];
        for (position, (cell, &share)) in
            cells.iter().zip(&shares).enumerate().filter(|(_, (_, share))| **share > 0.0)
        {
            let levels = standard.cells.levels(position);
            let task = *task_of.entry(&levels[1..]).or_insert_with(|| {
                *numbers.entry(session.task(levels)).or_insert_with(|| {
                    mixes.push((0.0, Mix::over(session.halo)));
                    mixes.len() as u32 - 1
                })
            });
            let (total, own) = &mut mixes[task as usize];
            cell.add_to(own, share);
            *total += share;
            cell.add_to(&mut mix, share);
            ceiling += share * cell.ceiling;
            rater_shares[cell.rater as usize] += if cell.term.is_some() { share } else { 0.0 };
        }
        let moving: f64 = rater_shares.iter().sum();
        rater_shares.iter_mut().for_each(|share| *share /= moving);
        let task = |(total, mut mix): (f64, Mix<'a>)| {
            mix.terms.iter_mut().for_each(|(_, share)| *share /= total);
            mix.constant /= total;
            (total, task_curve(mix))
        };
        let tasks = mixes.into_iter().map(task).collect();
        (moving > 0.0).then(|| Self {
            curve: Curve::tabulated(mix),
            ceiling,
            rater_shares,
            standard,
            numbers,
            tasks,
        })
    }

    /// The tasks of some `cells` with the levels of `own`, whose raters have the `severity` in each.
    pub(super) fn tasks(
        &self,
        own: &Session<'a>,
        cells: &Cells,
        weighted: &[Weighted<'a>],
        severity: impl Fn(usize) -> f64,
    ) -> Tasks<'_> {
        let (of_cell, _, new) = self.meet(own, cells, weighted, severity);
        Tasks { of_cell, known: &self.tasks, new }
    }

    /// Keeps the tasks of `own` that the standard lacks, so that no later ratings pay for them.
    pub(super) fn adopt(&mut self, own: &Session<'a>) {
        let (cells, severities) = (&own.standard.cells, &own.standard.facets[0].measures);
        let severity = |cell| severities[cells.levels(cell)[0] as usize].unwrap_or(0.0);
        let (_, numbers, new) = self.meet(own, cells, &own.weigh(cells), severity);
        self.numbers.extend(numbers);
        self.tasks.extend(new);
    }

    /// The task of each cell, and the numbers and curves of the new ones.
    fn meet(
        &self,
        own: &Session<'a>,
        cells: &Cells,
        weighted: &[Weighted<'a>],
        severity: impl Fn(usize) -> f64,
    ) -> (Vec<u32>, FxHashMap<Vec<Label>, u32>, Vec<Task<'a>>) {
        let (mut met, mut numbers, mut mixes) =
            (FxHashMap::default(), FxHashMap::default(), Vec::<Mix>::new());
        let task = |(position, cell): (usize, &Weighted<'a>)| {
            let levels = cells.levels(position);
            let task = *met.entry(&levels[1..]).or_insert_with(|| {
                let (labels, next) = (own.task(levels), (self.tasks.len() + numbers.len()) as u32);
                self.numbers.get(&labels).copied().unwrap_or_else(|| *numbers.entry(labels).or_insert(next))
            });
            mixes.resize(numbers.len(), Mix::over(own.halo));
            let new = (task as usize).checked_sub(self.tasks.len()).map(|new| &mut mixes[new]);
            if let Some(mix) = new.filter(|mix| cell.weight > 0.0 && mix.terms.is_empty()) {
                (mix.terms, mix.constant) = (self.on_new_task(cell, severity(position)), cell.constant);
            }
            task
        };
        let of_cell = weighted.iter().enumerate().map(task).collect();
        (of_cell, numbers, mixes.into_iter().map(|mix| (0.0, task_curve(mix))).collect())
    }

    /// A task that the standard lacks, with each of the panel's raters in place of the one of this severity.
    fn on_new_task(&self, cell: &Weighted<'a>, severity: f64) -> Vec<(Term<'a>, f64)> {
        let raters = self.rater_shares.iter().zip(&self.standard.facets[0].measures);
        let replaced = |(&share, &other): (&f64, &Option<f64>)| {
            let term = cell.term.filter(|_| share > 0.0)?;
            Some((Term::new(term.steps, term.offset - severity + other?), share))
        };
        raters.filter_map(replaced).collect()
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

fn task_curve(mix: Mix) -> Curve {
    if mix.terms.len() > FEW_CELLS { Curve::tabulated(mix) } else { Curve::direct(mix) }
}

impl<'a> Tasks<'a> {
    pub(super) fn get(&self, task: u32) -> &Task<'a> {
        self.known.get(task as usize).unwrap_or_else(|| &self.new[task as usize - self.known.len()])
    }
}
