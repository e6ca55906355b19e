//! Small irregular designs, with the definition of their likelihood.

use mfrm_integrate::{Grid, Likelihood, Quadrature, Rule, ScaleParameters, Structure};
use mfrm_model::{Responses, Terms};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use std::f64::consts::TAU;
use std::sync::Arc;

pub const RATERS: usize = 3;

/// The parameters are three raters, any pools, two tasks, the categories of two scales, three slopes and the SDs.
#[derive(Clone, Debug)]
pub struct Design {
    pub structure: Arc<Structure>,
    pub persons: Vec<Vec<(u32, u8)>>,
    /// Two terms for each person, or none.
    pub covariates: Vec<(u32, f64)>,
    pub values: Vec<f64>,
}

pub fn seeded() -> ProptestConfig {
    ProptestConfig {
        cases: 40,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

/// Each task has its own scale, and the second never uses categories 0 and 3. Persons have from one
/// to twenty ratings, so they fall in two tiers, and some repeat a cell. Any term may be present, and
/// halo may be of any size, so that each of its rules is used.
pub fn designs() -> impl Strategy<Value = Design> {
    let rating = (0..2 * RATERS as u32, 0..3usize)
        .prop_map(|(cell, pick)| (cell, [[0, 1, 2], [1, 2, 4]][cell as usize % 2][pick]));
    let person = prop_oneof![3 => prop::collection::vec(rating.clone(), 1..4), 1 => prop::collection::vec(rating, 16..21)];
    let halo = prop_oneof![0.001..0.01, 0.01..0.1, 0.1..1.5];
    let (persons, numbers) =
        (prop::collection::vec((person, -2..3i8, 0..2u32), 2..20), prop::collection::vec(-1.0..1.0, 19));
    (persons, numbers, [0.2..1.0, 0.4..1.8, 0.2..1.0], halo, any::<[bool; 4]>()).prop_map(
        |(persons, mut values, [pool_sd, person_sd, rater_sd], halo_sd, [halo, pools, covariates, fixed])| {
            let terms = Terms { halo, pools, fixed_raters: fixed && pools };
            let tasks = RATERS << usize::from(pools);
            values.truncate(tasks + 13);
            values.extend(
                halo.then_some(halo_sd)
                    .into_iter()
                    .chain(pools.then_some(pool_sd))
                    .chain([person_sd, rater_sd]),
            );
            [2, 5, 6, 8].into_iter().for_each(|held| values[tasks + held] = 0.0);
            let scales = vec![
                ScaleParameters { first: tasks + 2, used: vec![true; 3] },
                ScaleParameters { first: tasks + 5, used: vec![false, true, true, false, true] },
            ];
            let cells = 0..2 * RATERS as u32;
            let effects = cells.clone().flat_map(|cell| [cell / 2, tasks as u32 + cell % 2]).collect();
            let (parameters, scale_of) = (values.len(), cells.map(|cell| cell % 2).collect());
            let structure =
                Structure { raters: RATERS, parameters, width: 2, effects, scale_of, scales, terms };
            let slope = tasks as u32 + 10;
            let own = persons
                .iter()
                .filter(|_| covariates)
                .map(|own| [(slope, f64::from(own.1) / 2.0), (slope + 1 + own.2, 1.0)]);
            let covariates = own.flatten().collect();
            Design {
                structure: Arc::new(structure),
                persons: persons.into_iter().map(|own| own.0).collect(),
                covariates,
                values,
            }
        },
    )
}

impl Design {
    /// The parameters after the raters and pools that can move: not the lowest or unused categories.
    pub fn free(&self) -> Vec<usize> {
        let (tasks, structure) = (self.structure.effects(), &self.structure);
        let sds = structure.first_sd()..structure.parameters - usize::from(structure.terms.fixed_raters);
        [0, 1, 3, 4, 7, 9, 10, 11, 12].into_iter().map(|place| tasks + place).chain(sds).collect()
    }

    /// With a grid that is wide and fine enough to leave only rounding and the window's cut.
    pub fn compiled(&self) -> (Likelihood, Quadrature) {
        let responses = Responses::new(self.persons.iter().cloned());
        let likelihood =
            Likelihood::with_covariates(Arc::clone(&self.structure), responses, &self.covariates).unwrap();
        let grid = Grid::new(&self.structure.steps(&self.values), self.values[self.structure.person_sd()]);
        let quadrature = Quadrature::new(Rule::Grid(Grid { reach: 20.0, halvings: 1, ..grid }), &likelihood);
        (likelihood, quadrature)
    }

    /// The log-likelihood given the raters and pools, one rating, one ability and one halo at a time.
    pub fn by_definition(&self, values: &[f64]) -> f64 {
        let (structure, tasks) = (&self.structure, self.structure.effects());
        let probability = |ability: f64, &(cell, category): &(u32, u8)| {
            let (cell, scale) = (cell as usize, &structure.scales[cell as usize % 2]);
            let eta = ability - values[cell / 2] - values[tasks + cell % 2];
            let weight =
                |k: usize| if scale.used[k] { (k as f64 * eta - values[scale.first + k]).exp() } else { 0.0 };
            weight(category.into()) / (0..scale.used.len()).map(weight).sum::<f64>()
        };
        let person = |(person, own): (usize, &Vec<(u32, u8)>)| {
            let reading = |rater: usize| own.iter().filter(move |rating| rating.0 as usize / 2 == rater);
            let raters: Vec<usize> = (0..RATERS).filter(|&rater| reading(rater).count() > 0).collect();
            let pools = raters
                .iter()
                .filter(|_| structure.terms.pools)
                .map(|rater| values[RATERS + rater] / raters.len() as f64);
            let covariates =
                self.covariates.iter().skip(2 * person).take(2).map(|term| values[term.0 as usize] * term.1);
            let (mean, halo_sd) =
                (pools.chain(covariates).sum::<f64>(), structure.halo_sd().map_or(0.0, |sd| values[sd]));
            let given = |ability: f64| {
                let with_halo = |&rater: &usize| {
                    normal_mean(ability, halo_sd, |x| {
                        reading(rater).map(|rating| probability(x, rating)).product()
                    })
                };
                raters.iter().map(with_halo).product()
            };
            normal_mean(mean, values[structure.person_sd()], given).ln()
        };
        self.persons.iter().enumerate().map(person).sum()
    }
}

/// By the trapezoid rule. No likelihood here is narrower than 0.16, and the points are closer than that.
fn normal_mean(mean: f64, sd: f64, of: impl Fn(f64) -> f64) -> f64 {
    if sd == 0.0 {
        return of(mean);
    }
    let spacing = (0.12 / sd).min(0.5);
    let nodes = (11.0 / spacing) as i32;
    let at = |z: f64| (-z * z / 2.0).exp() * of(mean + sd * z);
    (-nodes..=nodes).map(|node| at(f64::from(node) * spacing)).sum::<f64>() * spacing / TAU.sqrt()
}

pub fn nudged(values: &[f64], parameter: usize, by: f64) -> Vec<f64> {
    let mut nudged = values.to_vec();
    nudged[parameter] += by;
    nudged
}
