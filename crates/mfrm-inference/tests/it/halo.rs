//! Flags and tests under the default model, on ratings with halo and uneven piles.

use mfrm_diagnose::{DiagnoseOptions, Extra};
use mfrm_estimate::{Fit, Model};
use mfrm_inference::{Diagnostics, Dif, DifOptions, InteractionTest, RaterFlags, Resampling};
use mfrm_simulate::Simulation;

fn realistic() -> Simulation {
    Simulation { criteria: 4, categories: 4, groups: 2, halo_sd: 0.8, pile_sd: 0.65, ..Simulation::default() }
}

fn fit(model: &Model, simulation: &Simulation, seed: u64) -> Fit {
    model.fit(&simulation.generate(seed).unwrap().ratings).unwrap()
}

/// Of 100 sound data sets a 5% test rejects 5, and over 12 with a chance of 0.0015.
#[track_caller]
fn assert_keeps_its_level(model: &Model, simulation: &Simulation, rejects: impl Fn(&Fit) -> bool) {
    let rejected = (0..100).filter(|&seed| rejects(&fit(model, simulation, seed))).count();
    assert!(rejected <= 12, "{rejected}");
}

#[test]
fn flags_keep_their_level_and_find_unusual_raters() {
    let (model, resampling) = (Model::shared_raters(), Resampling::default().replicates(39));
    assert_keeps_its_level(&model, &realistic(), |fit| {
        RaterFlags::new(fit, &resampling).unwrap().rows.iter().any(|row| row.is_flagged())
    });
    let planted =
        Simulation { persons: 600, categories: 5, central_raters: 1, erratic_raters: 1, ..realistic() };
    let flags = RaterFlags::new(&fit(&model, &planted, 1), &Resampling::default()).unwrap();
    let words: Vec<_> = flags.rows.iter().map(|row| row.flag()).collect();
    assert_eq!(words, ["none", "none", "none", "none", "central", "inconsistent"]);
}

#[test]
fn inconsistency_is_about_one_and_its_simulated_range_matches_the_moments() {
    let fit = fit(&Model::fixed_raters(), &Simulation { persons: 1200, halo_sd: 1.5, ..realistic() }, 1);
    let [moments, simulated] = [Resampling::default(), Resampling::default().replicates(1999)]
        .map(|how| RaterFlags::new(&fit, &how).unwrap());
    let mean = moments.rows.iter().map(|row| row.inconsistency.value.value().unwrap()).sum::<f64>() / 6.0;
    assert!(moments.replicates == 0 && (mean - 1.0).abs() < 0.05, "{mean}");
    for pair in moments.rows.iter().zip(&simulated.rows).map(<[_; 2]>::from) {
        let [first, second] = pair.map(|row| {
            row.inconsistency.upper.value().unwrap() - row.inconsistency.expected.value().unwrap()
        });
        // The simulated quantile has a relative SD of about 1.3%.
        assert!((first / second - 1.0).abs() < 0.06, "{first} against {second}");
    }
}

#[test]
fn the_interaction_test_keeps_its_level_and_finds_a_planted_pair() {
    let model = Model::fixed_raters().interaction("criterion", "rater");
    let rejects = |fit: &Fit| InteractionTest::of(fit).unwrap().p.value().unwrap() < 0.05;
    assert_keeps_its_level(&model, &realistic(), rejects);
    assert!(rejects(&fit(&model, &Simulation { interaction: 1.5, ..realistic() }, 1)));
}

#[test]
fn dif_tests_keep_their_level_and_find_a_planted_item() {
    let (model, abler) = (Model::shared_raters(), Simulation { group_difference: 1.0, ..realistic() });
    assert_keeps_its_level(&model, &abler, |fit| {
        Dif::new(fit, &DifOptions::new("group")).unwrap().rows.iter().any(|row| row.significant == Some(true))
    });
    let planted = fit(&model, &Simulation { dif: 1.0, ..abler }, 1);
    let dif = Dif::new(&planted, &DifOptions::new("group").bootstrap(39, 1)).unwrap();
    let (size, se) = (dif.sizes[0].size.value().unwrap(), dif.sizes[0].se.value().unwrap());
    assert!(dif.rows[0].significant == Some(true) && (size - 1.0).abs() < 3.0 * se, "{size} ({se})");
}

#[test]
fn the_bootstrap_follows_the_f_tests_when_the_items_are_the_raters() {
    let options = DifOptions::new("group").item("rater").bootstrap(99, 1);
    for row in Dif::new(&fit(&Model::fixed_raters(), &realistic(), 1), &options).unwrap().rows {
        let [p, own] = [row.p, row.p_bootstrap].map(|p| p.value().unwrap());
        // The Monte Carlo SD is at most 0.05.
        assert!((own - p).abs() < 0.17, "{p} {own}");
    }
}

#[test]
fn the_item_trait_test_gives_about_uniform_p_values() {
    let options = DiagnoseOptions::default().with([Extra::ItemTrait]);
    let simulation = Simulation { persons: 60, raters: 3, ..realistic() };
    let p_value = |seed| {
        let (fit, resampling) =
            (fit(&Model::fixed_raters(), &simulation, seed), Resampling::default().replicates(19));
        Diagnostics::new(&fit, &options, &resampling).unwrap().item_trait.unwrap().p.value().unwrap()
    };
    // The mean of 20 has an SD of 0.065, about 0.525.
    let mean = (0..20).map(p_value).sum::<f64>() / 20.0;
    assert!((0.33..0.72).contains(&mean), "{mean}");
}
