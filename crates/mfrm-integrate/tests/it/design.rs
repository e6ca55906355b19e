//! Small irregular designs, with the definition of their likelihood.

use mfrm_integrate::{Grid, Likelihood, Quadrature, Rule, ScaleParameters, Structure};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use std::sync::Arc;

pub const RATERS: usize = 3;
/// Three raters, two tasks, the categories of two scales, and the SDs.
pub const PARAMETERS: usize = RATERS + 2 + 3 + 5 + 2;
/// The parameters besides the raters that can move: not the lowest or unused categories.
pub const FREE: [usize; 8] = [3, 4, 6, 7, 10, 12, 13, 14];

#[derive(Clone, Debug)]
pub struct Design {
    pub structure: Arc<Structure>,
    pub persons: Vec<Vec<(u32, u8)>>,
    pub values: Vec<f64>,
}

pub fn seeded() -> ProptestConfig {
    ProptestConfig {
        cases: 24,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

/// Each task has its own scale, and the second never uses categories 0 and 3. Persons have from one
/// to twenty ratings, so they fall in two tiers, and some repeat a cell.
pub fn designs() -> impl Strategy<Value = Design> {
    let rating = (0..2 * RATERS as u32, 0..3usize)
        .prop_map(|(cell, pick)| (cell, [[0, 1, 2], [1, 2, 4]][cell as usize % 2][pick]));
    let person = prop_oneof![3 => prop::collection::vec(rating.clone(), 1..4), 1 => prop::collection::vec(rating, 16..21)];
    (
        prop::collection::vec(person, 2..30),
        prop::collection::vec(-1.0..1.0, PARAMETERS - 2),
        0.2..1.8,
        0.2..1.0,
    )
        .prop_map(|(persons, mut values, person_sd, rater_sd)| {
            values.extend([person_sd, rater_sd]);
            [5, 8, 9, 11].into_iter().for_each(|held| values[held] = 0.0);
            let scales = vec![
                ScaleParameters { first: 5, used: vec![true; 3] },
                ScaleParameters { first: 8, used: vec![false, true, true, false, true] },
            ];
            let cells = 0..2 * RATERS as u32;
            let effects = cells.clone().flat_map(|cell| [cell / 2, RATERS as u32 + cell % 2]).collect();
            let structure = Structure {
                terms: Default::default(),
                raters: RATERS,
                parameters: PARAMETERS,
                width: 2,
                effects,
                scale_of: cells.map(|cell| cell % 2).collect(),
                scales,
            };
            Design { structure: Arc::new(structure), persons, values }
        })
}

impl Design {
    /// With a grid that is wide and fine enough to leave only rounding and the window's cut.
    pub fn compiled(&self) -> (Likelihood, Quadrature) {
        let likelihood = Likelihood::new(
            Arc::clone(&self.structure),
            mfrm_model::Responses::new(self.persons.iter().cloned()),
        )
        .unwrap();
        let grid = Grid::new(&self.structure.steps(&self.values), self.values[PARAMETERS - 2]);
        let quadrature = Quadrature::new(Rule::Grid(Grid { reach: 12.0, halvings: 1, ..grid }), &likelihood);
        (likelihood, quadrature)
    }

    /// The log-likelihood given the raters, one rating and one of 1,201 abilities at a time.
    pub fn by_definition(&self, values: &[f64]) -> f64 {
        let probability = |ability: f64, &(cell, category): &(u32, u8)| {
            let (cell, scale) = (cell as usize, &self.structure.scales[cell as usize % 2]);
            let eta = ability - values[cell / 2] - values[RATERS + cell % 2];
            let weight =
                |k: usize| if scale.used[k] { (k as f64 * eta - values[scale.first + k]).exp() } else { 0.0 };
            weight(category.into()) / (0..scale.used.len()).map(weight).sum::<f64>()
        };
        let person = |own: &Vec<(u32, u8)>| {
            let at = |z: f64| {
                (-z * z / 2.0).exp()
                    * own
                        .iter()
                        .map(|rating| probability(z * values[PARAMETERS - 2], rating))
                        .product::<f64>()
            };
            ((-600..=600).map(|node| at(f64::from(node) * 0.02)).sum::<f64>() * 0.02
                / std::f64::consts::TAU.sqrt())
            .ln()
        };
        self.persons.iter().map(person).sum()
    }
}

pub fn nudged(values: &[f64], parameter: usize, by: f64) -> Vec<f64> {
    let mut nudged = values.to_vec();
    nudged[parameter] += by;
    nudged
}
