//! Persons' raw marks, and the abilities at which those are expected. Equal marks on equal cells are one *case*.

use super::own::Own;
use super::session::Weighted;
use mfrm_model::{Dealt, HaloRule};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

/// Fewer cases than this are not worth another thread.
pub(super) const CASES_PER_THREAD: usize = 256;

pub(super) struct Sheet<'a> {
    pub(super) dealt: &'a Dealt,
    pub(super) cells: Vec<Weighted<'a>>,
    halo: Option<HaloRule>,
    pub(super) cases: Vec<Case>,
    /// A person has none if no rating of theirs has any weight.
    pub(super) case_of: Vec<Option<u32>>,
}

#[derive(Clone, Copy)]
pub(super) struct Case {
    pub(super) bundle: usize,
    pub(super) persons: u32,
    /// The weighted mean category.
    pub(super) raw: f64,
    /// See [`Own::ability_at`].
    pub(super) ability: f64,
}

impl<'a> Sheet<'a> {
    pub(super) fn new(dealt: &'a Dealt, cells: Vec<Weighted<'a>>, halo: Option<HaloRule>) -> Self {
        // With equal weights and no merit, a case is a group, whose ability may be known.
        let is_known =
            !dealt.abilities.is_empty() && cells.iter().all(|cell| cell.weight == 1.0 && cell.merit == 0.0);
        let (mut cases, mut seen) = (Vec::<Case>::new(), FxHashMap::default());
        let case = |(person, &bundle): (usize, &u32)| {
            let ((own, categories), mut total, mut weights) = (dealt.groups.responses.of(person), 0.0, 0.0);
            for (&cell, &category) in own.iter().zip(categories) {
                total += cells[cell as usize].weight * f64::from(category);
                weights += cells[cell as usize].weight;
            }
            let raw = (weights > 0.0).then_some(total / weights)?;
            let case = *seen.entry((bundle, raw.to_bits())).or_insert_with(|| {
                let ability = dealt
                    .groups
                    .of_person(person)
                    .filter(|_| is_known)
                    .map_or(f64::NAN, |group| dealt.abilities[group]);
                cases.push(Case { bundle: bundle as usize, persons: 0, raw, ability });
                cases.len() as u32 - 1
            });
            cases[case as usize].persons += 1;
            Some(case)
        };
        let case_of = dealt.groups.bundle_of().iter().enumerate().map(case).collect();
        let mut sheet = Self { dealt, cells, halo, cases, case_of };
        if !is_known {
            let abilities = sheet.map_cases(|own, case| own.ability_at(case.raw));
            sheet.cases.iter_mut().zip(abilities).for_each(|(case, ability)| case.ability = ability);
        }
        sheet
    }

    /// Room to load a bundle in.
    pub(super) fn own(&self) -> Own<'a> {
        Own::new(self.halo)
    }

    /// Calls `work` on every case, with its bundle loaded.
    pub(super) fn map_cases<T: Send>(&self, work: impl Fn(&mut Own<'a>, &Case) -> T + Sync) -> Vec<T> {
        let one = |own: &mut Own<'a>, case: &Case| {
            own.load(self.dealt.groups.bundle(case.bundle), &self.cells);
            work(own, case)
        };
        self.cases.par_iter().with_min_len(CASES_PER_THREAD).map_init(|| self.own(), one).collect()
    }
}
