use mfrm_design::Ratings;
use mfrm_diagnose::{DiagnoseOptions, Extra, Pool};
use mfrm_estimate::{Anchors, Fit, Model};
use mfrm_inference::{Diagnostics, InferenceError, RaterFlags, Resampling};
use mfrm_simulate::{Design, Simulation};
use mfrm_table::Reason;

fn methods() -> [Model; 4] {
    [Model::shared_raters(), Model::fixed_raters(), Model::pairwise(), Model::joint()]
}

fn ratings(simulation: &Simulation, seed: u64) -> Ratings {
    simulation.generate(seed).unwrap().ratings
}

fn words(fit: &Fit) -> Vec<&'static str> {
    RaterFlags::new(fit, &Resampling::default()).unwrap().rows.iter().map(|row| row.flag()).collect()
}

fn planted() -> Simulation {
    Simulation {
        categories: 5,
        severe_rater: 2.0,
        central_raters: 1,
        erratic_raters: 1,
        ..Simulation::default()
    }
}

#[test]
fn an_erratic_and_a_central_rater_are_flagged_and_neither_their_partners_nor_a_severe_one() {
    // The larger design is judged by moments, and there the partners' echo is far beyond chance.
    for persons in [240, 4000] {
        let ratings = ratings(&Simulation { persons, ..planted() }, 1);
        for model in methods() {
            assert_eq!(
                words(&model.fit(&ratings).unwrap()),
                ["none", "none", "none", "none", "central", "inconsistent"]
            );
        }
    }
}

#[test]
fn severity_is_no_flag_even_when_the_fit_is_wrong_about_it() {
    let ratings = ratings(&Simulation { severe_rater: 3.0, categories: 4, ..Simulation::default() }, 1);
    let anchors = Anchors::default().level("rater", "R1", 0.0).level("rater", "R2", 0.0);
    for model in [Model::shared_raters().rater_sd(0.0), Model::fixed_raters().anchors(anchors)] {
        assert_eq!(words(&model.fit(&ratings).unwrap()), ["none"; 6]);
    }
}

#[test]
fn about_one_sound_panel_in_twenty_gets_a_flag() {
    // Joint fits with four ratings a person are the most biased start there is.
    let simulation = Simulation { criteria: 2, categories: 4, ..Simulation::default() };
    let is_flagged = |&seed: &u64| {
        let fit = Model::joint().fit(&ratings(&simulation, seed)).unwrap();
        let flags = RaterFlags::new(&fit, &Resampling::default().seed(seed + 1000).replicates(39)).unwrap();
        flags.rows.iter().any(|row| row.is_flagged())
    };
    // 20 of 400 are expected, with an SD of 4.4.
    let flagged = (0..400).filter(is_flagged).count();
    assert!((8..=32).contains(&flagged), "{flagged}");
}

#[test]
fn a_halo_that_every_rater_shares_singles_out_nobody() {
    let simulation = Simulation { halo_raters: 6, criteria: 5, categories: 4, ..Simulation::default() };
    let is_flagged = |&seed: &u64| {
        let fit = Model::pairwise().fit(&ratings(&simulation, seed)).unwrap();
        let flags = RaterFlags::new(&fit, &Resampling::default().seed(seed + 1000).replicates(39)).unwrap();
        flags.rows.iter().any(|row| row.is_flagged())
    };
    // The widening is itself an estimate, so somewhat more than one in twenty may be flagged.
    let flagged = (0..50).filter(is_flagged).count();
    assert!(flagged <= 10, "{flagged}");
}

#[test]
fn moments_and_simulation_give_the_same_ranges_where_counts_are_large() {
    let fit =
        Model::pairwise().fit(&ratings(&Simulation { persons: 1200, ..Simulation::default() }, 1)).unwrap();
    let [moments, simulated] = [Resampling::default(), Resampling::default().replicates(1999)]
        .map(|how| RaterFlags::new(&fit, &how).unwrap());
    assert_eq!((moments.replicates, simulated.replicates), (0, 1999));
    for (one, other) in moments.rows.iter().zip(&simulated.rows) {
        for pair in [[one.inconsistency, other.inconsistency], [one.middle_use, other.middle_use]] {
            let [first, second] = pair.map(|own| own.upper.value().unwrap() - own.expected.value().unwrap());
            // The simulated quantile has a relative SD of about 1.3%.
            assert!((first / second - 1.0).abs() < 0.06, "{first} against {second}");
        }
    }
}

#[test]
fn a_flag_is_a_value_above_its_range_and_a_seed_repeats() {
    let fit = Model::shared_raters().fit(&ratings(&planted(), 2)).unwrap();
    let [first, again, other] =
        [1, 1, 2].map(|seed| RaterFlags::new(&fit, &Resampling::default().seed(seed)).unwrap());
    assert!(first == again && first.rows != other.rows);
    for row in &first.rows {
        assert_eq!(row.inconsistent, row.inconsistency.value.value() > row.inconsistency.upper.value());
        assert_eq!(row.central, row.middle_use.value.value() > row.middle_use.upper.value());
    }
}

#[test]
fn what_cannot_be_tested_says_why() {
    let first = |simulation: Simulation| {
        let fit = Model::shared_raters().rater_sd(0.5).person_sd(1.0).fit(&ratings(&simulation, 1)).unwrap();
        RaterFlags::new(&fit, &Resampling::default()).unwrap().rows.remove(0)
    };
    let thin = first(Simulation { persons: 18, raters: 12, ..Simulation::default() });
    assert!(
        thin.flag() == "not_tested"
            && matches!(thin.inconsistency.value.reason(), Some(Reason::TooFewRatings { needed: 10, .. }))
    );
    let pair = first(Simulation { design: Design::Crossed, raters: 2, ..Simulation::default() });
    assert_eq!(pair.inconsistency.value.reason(), Some(Reason::TooFewLevels { found: 2, needed: 3 }));
    let binary = first(Simulation { categories: 2, ..Simulation::default() });
    assert!(binary.is_tested() && binary.middle_use.value.reason() == Some(Reason::NotApplicable));
}

#[test]
fn too_few_replicates_are_refused() {
    let fit = Model::joint().fit(&ratings(&Simulation::default(), 1)).unwrap();
    let refusal = RaterFlags::new(&fit, &Resampling::default().replicates(18));
    assert!(matches!(refusal, Err(InferenceError::ReplicatesOutOfRange { least: 19, .. })));
}

fn residual_tests(fit: &Fit, seed: u64) -> [f64; 2] {
    let options = DiagnoseOptions::default().with([Extra::ItemTrait, Extra::Dimensionality]).pool(Pool::Item);
    let found = Diagnostics::new(fit, &options, &Resampling::default().seed(seed).replicates(19)).unwrap();
    [found.item_trait, found.first_component].map(|test| test.unwrap().p.value().unwrap())
}

#[test]
fn simulated_p_values_are_about_uniform_under_a_true_model() {
    let simulation =
        Simulation { design: Design::Crossed, persons: 60, raters: 4, criteria: 4, ..Simulation::default() };
    let p_values = (0..40)
        .map(|seed| residual_tests(&Model::pairwise().fit(&ratings(&simulation, seed)).unwrap(), seed + 100));
    let means = p_values.fold([0.0; 2], |sums, p| [sums[0] + p[0] / 40.0, sums[1] + p[1] / 40.0]);
    // The mean of 40 has an SD of 0.046, about 0.525. Ties among the shares of 60 persons raise the second.
    assert!((0.39..0.66).contains(&means[0]) && (0.42..0.76).contains(&means[1]), "{means:?}");
}

#[test]
fn simulated_tests_reject_a_random_rater_and_a_second_trait_but_not_for_joint_fits() {
    let sound = Simulation { design: Design::Crossed, criteria: 4, rater_sd: 0.0, ..Simulation::default() };
    let erratic = ratings(&Simulation { erratic_raters: 1, erratic_share: 1.0, ..sound.clone() }, 1);
    assert_eq!(residual_tests(&Model::pairwise().fit(&erratic).unwrap(), 1)[0], 0.05);

    let halves = [1, 2].map(|seed| ratings(&sound, seed));
    let criteria = halves[0].facets()[1].codes().iter().enumerate();
    let mixed = halves[0].with_categories(
        criteria.map(|(rating, &own)| halves[own as usize / 2].categories()[rating]).collect(),
    );
    assert_eq!(residual_tests(&Model::pairwise().fit(&mixed).unwrap(), 1)[1], 0.05);

    let options = DiagnoseOptions::default().with([Extra::ItemTrait]);
    let joint =
        Diagnostics::new(&Model::joint().fit(&mixed).unwrap(), &options, &Resampling::default()).unwrap();
    assert_eq!(joint.item_trait.unwrap().p.reason(), Some(Reason::NotCalibrated));
}
