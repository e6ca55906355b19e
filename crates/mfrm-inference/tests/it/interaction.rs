//! The interaction test against the likelihood ratio, and where it gives no p-value.

use mfrm_estimate::Model;
use mfrm_inference::InteractionTest;
use mfrm_simulate::Simulation;
use mfrm_table::Reason;

fn test(model: Model, simulation: Simulation) -> InteractionTest {
    let fit = model.interaction("criterion", "rater").fit(&simulation.generate(1).unwrap().ratings).unwrap();
    InteractionTest::of(&fit).unwrap()
}

#[test]
fn a_planted_pair_is_found_and_none_is_invented() {
    for model in [Model::pairwise(), Model::fixed_raters()] {
        let planted =
            test(model.clone(), Simulation { persons: 600, interaction: 1.2, ..Simulation::default() });
        assert!(planted.p.value().unwrap() < 0.001 && planted.cells[0].significant == Some(true));
        let null = test(model, Simulation { persons: 600, ..Simulation::default() });
        assert!(
            null.p.value().unwrap() > 0.05 && null.cells.iter().all(|cell| cell.significant == Some(false))
        );
    }
}

#[test]
fn a_fixed_fits_wald_statistic_is_near_its_likelihood_ratio() {
    let simulation = Simulation { persons: 3000, interaction: 0.3, ..Simulation::default() };
    let ratings = simulation.generate(1).unwrap().ratings;
    let height = |model: Model| model.fit(&ratings).unwrap().log_likelihood().value().unwrap();
    let ratio = 2.0
        * (height(Model::fixed_raters().interaction("criterion", "rater")) - height(Model::fixed_raters()));
    // The two agree to first order in the effect.
    assert!((test(Model::fixed_raters(), simulation).wald.value().unwrap() / ratio - 1.0).abs() < 0.02);
}

#[test]
fn thin_pairs_and_joint_fits_get_the_statistic_without_a_p_value() {
    let thin = test(Model::pairwise(), Simulation { persons: 60, person_sd: 0.3, ..Simulation::default() });
    assert!(matches!(thin.p.reason(), Some(Reason::TooFewEffectivePersons { found: 18..=20, needed: 30 })));
    let joint = test(Model::joint(), Simulation::default());
    assert_eq!(joint.p.reason(), Some(Reason::NotCalibrated));
    for withheld in [thin, joint] {
        assert!(
            withheld.wald.value().is_some() && withheld.cells.iter().all(|cell| cell.significant.is_none())
        );
    }
}
