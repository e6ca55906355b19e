//! The parametric bootstrap.

use crate::fits::{self, limits, on_threads};
use mfrm_estimate::{Anchors, Fit, Model, Target};
use mfrm_inference::{Bootstrap, BootstrapMethod, InferenceError};
use mfrm_simulate::Simulation;
use mfrm_table::{Level, Reason};

#[test]
fn one_seed_gives_the_same_bytes_on_any_pool() {
    let fit = fits::usual();
    let run =
        |threads, seed| on_threads(threads, || Bootstrap::new(&fit, 12, seed).unwrap().trials().to_vec());
    assert_eq!(run(1, 5), run(2, 5));
    assert_ne!(run(1, 5), run(1, 6));
}

#[test]
fn a_saved_result_gives_the_order_statistics_at_a_new_level_and_method() {
    let fit = fits::usual();
    let saved = serde_json::to_string(&Bootstrap::new(&fit, 40, 1).unwrap()).unwrap();
    let bootstrap = serde_json::from_str::<Bootstrap>(&saved).unwrap().with_level(Level::new(0.8).unwrap());
    let bootstrap = bootstrap.with_raters(&["R3"]).unwrap();
    let (estimate, se) =
        (fit.raters()[2].estimate.value().unwrap(), fit.raters()[2].prediction_se.value().unwrap());
    for method in [BootstrapMethod::Studentized, BootstrapMethod::Error] {
        let scale = |own: f64| if method == BootstrapMethod::Error { 1.0 } else { se / own };
        let mut errors: Vec<f64> = (bootstrap.trials().iter())
            .map(|trial| (trial.severities[2] - trial.estimates[2]) * scale(trial.prediction_ses[2]))
            .collect();
        errors.sort_by(f64::total_cmp);
        let [lower, upper] = limits(bootstrap.clone().with_method(method).raters()[0].interval);
        assert!(
            (lower - estimate - errors[3]).abs() < 1e-12 && (upper - estimate - errors[35]).abs() < 1e-12
        );
    }
    assert_eq!(bootstrap.draws_table().len(), 40);
}

#[test]
fn refits_at_zero_are_kept_and_unresolved_only_when_studentized() {
    let barely = |fit: &Fit| fit.rater_sd().value().is_some_and(|sd| sd > 0.0 && sd < 0.08);
    let fit = fits::first(Simulation { rater_sd: 0.05, ..Simulation::default() }, barely);
    let bootstrap = Bootstrap::new(&fit, 39, 1).unwrap();
    let at_zero = bootstrap.trials().iter().filter(|trial| trial.rater_sd.value() == Some(0.0)).count();
    let row = &bootstrap.raters()[0];
    assert_eq!((row.known, limits(row.interval)), (39 - at_zero, [f64::NEG_INFINITY, f64::INFINITY]));
    assert!(bootstrap.tables().notes[0].contains("infinite"));
    let row = &bootstrap.with_method(BootstrapMethod::Error).raters()[0];
    assert!(row.known == 39 && row.interval.width().unwrap().is_finite());
}

#[test]
fn refits_that_are_not_ready_are_kept_and_unresolved() {
    // A limit just above the estimate stops about half of the refits.
    let fit = fits::usual();
    let limit = 1.01 * fit.person_sd().value().unwrap().powi(2);
    let fit = Model::shared_raters().person_variance_max(limit).fit(fit.ratings()).unwrap();
    let bootstrap = Bootstrap::new(&fit, 20, 1).unwrap().with_method(BootstrapMethod::Error);
    let ready = bootstrap.trials().iter().filter(|trial| trial.is_ready()).count();
    assert!((1..20).contains(&ready) && bootstrap.raters()[0].known == ready);
    assert_eq!(bootstrap.tables().get("trials").unwrap().len(), 20);
}

#[test]
fn a_known_sd_stays_known_and_an_anchored_rater_has_no_interval() {
    let model = Model::shared_raters().rater_sd(0.5).anchors(Anchors::default().level("rater", "R1", 0.2));
    let bootstrap = Bootstrap::new(&model.fit(fits::usual().ratings()).unwrap(), 5, 1).unwrap();
    assert!(bootstrap.trials().iter().all(|trial| trial.rater_sd.value() == Some(0.5)));
    let rows = bootstrap.raters();
    assert_eq!((rows[0].interval.lower, rows[1].known), (Reason::Anchored.into(), 5));
}

#[test]
fn unsuitable_fits_and_counts_are_refused() {
    let error = |fit: Fit| Bootstrap::new(&fit, 9, 1).unwrap_err();
    assert!(matches!(error(fits::not_ready()), InferenceError::NotReady { .. }));
    assert!(matches!(error(fits::without_rater_variance()), InferenceError::NoRaterVariance { .. }));
    assert!(matches!(error(fits::with_rater_sd(0.0)), InferenceError::NoRaterVariance { .. }));
    assert!(matches!(error(fits::without_person_variance()), InferenceError::NoPersonVariance { .. }));
    for replicates in [1, 100_001] {
        assert!(
            Bootstrap::new(&fits::usual(), replicates, 1).unwrap_err().to_string().contains("`replicates`")
        );
    }
}

#[test]
fn the_refits_of_the_sds_scatter_as_their_standard_errors_say() {
    let simulation = Simulation { criteria: 4, halo_sd: 0.8, pile_sd: 0.65, ..Simulation::default() };
    let fit = Model::shared_raters().fit(&simulation.generate(1).unwrap().ratings).unwrap();
    let rows = Bootstrap::new(&fit, 100, 1).unwrap().parameters();
    assert!(rows.iter().map(|row| &*row.parameter).eq(["person_sd", "rater_sd", "halo_sd", "pool_sd"]));
    for (row, target) in [(&rows[0], Target::PersonSd), (&rows[2], Target::HaloSd)] {
        let se = fit.standard_error(target).value().unwrap();
        // From 100 refits, an SD is good to 7% and a mean to a tenth of it.
        assert!((row.se.value().unwrap() / se - 1.0).abs() < 0.25, "{row:?} against {se}");
        assert!(
            row.bias.value().unwrap().abs() < 0.5 * se
                && (3.0..5.0).contains(&(row.interval.width().unwrap() / se))
        );
    }
    assert_eq!(rows[1].interval.width(), None);
}
