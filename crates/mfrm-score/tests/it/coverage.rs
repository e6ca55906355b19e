//! Under halo and uneven piles, the default's limits hold the true abilities.

use mfrm_estimate::Model;
use mfrm_score::score;
use mfrm_simulate::Simulation;

/// The share of persons whose limits hold their ability, over some data sets.
fn coverage(simulation: &Simulation, model: &Model, sets: u64) -> f64 {
    let (mut held, mut persons) = (0.0, 0.0);
    for seed in 0..sets {
        let made = simulation.generate(seed).unwrap();
        let scores = score(&model.fit(&made.ratings).unwrap()).unwrap();
        for (row, truth) in scores.persons.iter().zip(&made.truth.abilities) {
            let [.., lower, upper] = crate::numbers(row);
            (held, persons) = (held + f64::from((lower..=upper).contains(truth)), persons + 1.0);
        }
    }
    held / persons
}

fn schools(raters: usize) -> Simulation {
    Simulation { raters, criteria: 4, categories: 4, halo_sd: 0.8, pile_sd: 0.65, ..Simulation::default() }
}

#[test]
fn the_limits_hold_abilities_where_the_textbook_models_do_not() {
    let models = [Model::shared_raters(), Model::shared_raters().plain()];
    let [full, plain] = models.map(|model| coverage(&schools(24), &model, 20));
    // The Monte Carlo error is about 0.005.
    assert!((0.93..=0.98).contains(&full) && plain < 0.85, "{full} and {plain}");
}
