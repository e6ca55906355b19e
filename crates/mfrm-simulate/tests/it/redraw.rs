use mfrm_estimate::{Fit, Model, Target};
use mfrm_simulate::{Redraw, SimulateError, Simulation, Stream};

fn large(model: &Model) -> Fit {
    let design = Simulation {
        persons: 6000,
        categories: 4,
        person_mean: 0.8,
        partial_credit: 0.5,
        ..Simulation::default()
    };
    model.fit(&design.generate(1).unwrap().ratings).unwrap()
}

#[test]
fn a_refit_of_redrawn_scores_returns_the_fit() {
    for model in [
        Model::fixed_raters(),
        Model::fixed_raters().partial_credit("criterion"),
        Model::fixed_raters().partial_credit("rater"),
    ] {
        let fit = large(&model);
        let refit =
            model.fit(&Redraw::new(&fit).from_populations(&mut Stream::new(2, 0)).unwrap().ratings).unwrap();
        let measures = fit.measures().into_iter().map(|row| row.target);
        let targets =
            measures.chain(fit.steps().into_iter().map(|row| row.target)).chain([Target::PersonMean]);
        for target in targets {
            let difference =
                fit.estimate_of(target).value().unwrap() - refit.estimate_of(target).value().unwrap();
            assert!(difference.abs() < 4.0 * fit.standard_error(target).value().unwrap(), "{target:?}");
        }
    }
}

#[test]
fn a_shared_fit_gets_new_raters_and_their_scores() {
    let fit = large(&Model::shared_raters());
    let drawn = Redraw::new(&fit).from_populations(&mut Stream::new(2, 0)).unwrap();
    let refit = Model::fixed_raters().fit(&drawn.ratings).unwrap();
    let centre = drawn.severities.iter().sum::<f64>() / 6.0;
    for ((row, before), severity) in refit.raters().iter().zip(fit.raters()).zip(drawn.severities) {
        assert_ne!(before.estimate.value(), Some(severity));
        assert!(
            (row.estimate.value().unwrap() - (severity - centre)).abs()
                < 4.0 * row.prediction_se.value().unwrap()
        );
    }
}

#[test]
fn a_fit_without_a_population_needs_abilities() {
    let redraw = Redraw::new(&Model::joint().fit(&mfrm_simulate::example()).unwrap());
    let stream = &mut Stream::new(1, 0);
    assert!(matches!(redraw.from_populations(stream), Err(SimulateError::NoPopulation { .. })));
    assert!(matches!(redraw.at(&[0.0], None, stream), Err(SimulateError::WrongCount { needed: 180, .. })));
    assert!(matches!(redraw.at(&[f64::MAX; 180], None, stream), Err(SimulateError::NotFinite { .. })));
    assert!(
        redraw.at(&[40.0; 180], None, stream).unwrap().categories().iter().all(|&category| category == 4)
    );
}

fn with_halo_and_piles(model: &Model) -> Fit {
    let design =
        Simulation { persons: 6000, raters: 60, halo_sd: 0.8, pile_sd: 0.9, ..Simulation::default() };
    model.fit(&design.generate(1).unwrap().ratings).unwrap()
}

#[test]
fn a_refit_of_redrawn_scores_returns_the_halo_and_the_pools() {
    for model in [Model::shared_raters(), Model::fixed_raters()] {
        let fit = with_halo_and_piles(&model);
        let drawn = Redraw::new(&fit).from_populations(&mut Stream::new(2, 0)).unwrap();
        let refit = model.fit(&drawn.ratings).unwrap();
        assert_eq!(drawn.pools.len(), 60);
        for target in [Target::HaloSd, Target::PoolSd, Target::PersonSd] {
            let [before, after] = [&fit, &refit].map(|fit| fit.estimate_of(target).value().unwrap());
            let se = fit.standard_error(target).value().unwrap();
            assert!(
                before > 5.0 * se && (after - before).abs() < 3.5 * se,
                "{target:?}: {before}, {after}, {se}"
            );
        }
    }
}

#[test]
fn new_abilities_keep_the_fitted_pools() {
    let fit = with_halo_and_piles(&Model::shared_raters());
    let (means, abilities) =
        (fit.prior_means(), Redraw::new(&fit).new_abilities(&mut Stream::new(2, 0)).unwrap());
    let product = |other: &[f64]| means.iter().zip(other).map(|(a, b)| a * b).sum::<f64>();
    let (slope, se) =
        (product(&abilities) / product(&means), fit.person_sd().value().unwrap() / product(&means).sqrt());
    assert!(se < 0.1 && (slope - 1.0).abs() < 4.0 * se, "{slope}, {se}");
}
