//! Person measures under every method, and the persons who have none.

use crate::{assert_close, build, every_model, find, marks, numbers, simulated, usual};
use mfrm_design::{Columns, FacetId, Missing, Ratings, Scale};
use mfrm_estimate::{Method, Model};
use mfrm_kernel::Steps;
use mfrm_score::{
    Estimator, FairAverages, Item, ScoreError, ScoreStatus, Scoring, locate, measures, predictive, score,
};
use mfrm_simulate::Simulation;
use mfrm_table::{Level, Reason};

#[test]
fn equal_items_have_measures_in_closed_form() {
    let steps = Steps::from_steps(&[0.5]);
    let items = [Item { steps: &steps, offset: 1.0, count: 10.0 }];
    let log_odds = |passes: f64, failures: f64| 1.5 + (passes / failures).ln();
    let cases = [
        (Estimator::MaximumLikelihood, 3.0, log_odds(3.0, 7.0), false),
        (Estimator::MaximumLikelihood, 0.0, log_odds(0.3, 9.7), true),
        (Estimator::MaximumLikelihood, 10.0, log_odds(9.7, 0.3), true),
        (Estimator::Warm, 3.0, log_odds(3.5, 7.5), false),
        (Estimator::Warm, 0.0, log_odds(0.5, 10.5), true),
    ];
    for (estimator, total, expected, extreme) in cases {
        let found = locate(estimator, &items, total).unwrap();
        let pass = 1.0 / (1.0 + (1.5 - expected).exp());
        assert_close([found.estimate, found.se], [expected, (10.0 * pass * (1.0 - pass)).powf(-0.5)], 1e-9);
        assert_eq!(found.extreme, extreme);
    }
    assert_eq!(locate(Estimator::Warm, &[], 0.0), None);
}

#[test]
fn every_method_flags_extreme_persons_and_gives_equal_totals_equal_bits() {
    let cases = [("top", [2, 2, 2]), ("bottom", [0, 0, 0]), ("one", [2, 0, 1]), ("other", [1, 1, 1])];
    let mut rows = usual();
    rows.extend(cases.iter().flat_map(|(person, scores)| marks(person, "R1", scores)));
    let ratings = build(&rows);
    for model in every_model() {
        let fit = model.fit(&ratings).unwrap();
        let scores = score(&fit).unwrap();
        let [top, bottom, one, other] = cases.map(|(person, _)| find(&scores, person));
        assert_eq!([top.extreme, bottom.extreme, one.extreme], [true, true, false]);
        assert_eq!(numbers(one), numbers(other));
        assert!(numbers(bottom)[0] < numbers(one)[0] && numbers(one)[0] < numbers(top)[0]);
        let plain = measures(&fit).unwrap().of(ratings.persons().level("top").unwrap()).unwrap();
        // The nodes may differ once limits are wanted, so this is the tolerance of the integration.
        assert_close([plain.estimate, plain.sd], [numbers(top)[0], numbers(top)[1]], 1e-7);
    }
}

#[test]
fn a_person_with_no_scores_is_not_shown_as_average() {
    let mut builder =
        Ratings::builder(&Columns::default().facet("criterion").missing(Missing::Omit)).unwrap();
    for (person, rater, criterion, score) in usual() {
        builder.push(&person, &rater, &[&criterion], score).unwrap();
    }
    builder.push("absent", "R1", &["C1"], "").unwrap();
    let ratings = builder.finish().unwrap();
    for model in every_model() {
        let fit = model.fit(&ratings).unwrap();
        let scores = Scoring::new().persons(["absent"]).cuts([1.0]).score(&fit).unwrap();
        let (row, decision) = (&scores.persons[0], &scores.decisions()[0]);
        for stat in [row.estimate, row.raw_average, row.fair_average, decision.probability_above] {
            assert_eq!(stat.reason(), Some(Reason::NoRatings));
        }
        assert_eq!(decision.sides, None);
        assert_eq!(row.status == ScoreStatus::PriorOnly, model.method.spec().has_population());
        let pool_sd = fit.pool_sd().value().unwrap_or(0.0);
        assert_eq!(row.sd.value(), fit.person_sd().value().map(|sd| (sd * sd + pool_sd * pool_sd).sqrt()));
    }
}

#[test]
fn ratings_by_an_extreme_fixed_rater_do_not_count() {
    let rows = [usual(), marks("P1", "kind", &[2, 2, 2]), marks("alone", "kind", &[2, 2, 2])].concat();
    let [without, with] = [usual(), rows].map(|rows| Model::fixed_raters().fit(&build(&rows)).unwrap());
    let [before, after] = [&without, &with].map(|fit| score(fit).unwrap());
    assert_close(numbers(find(&after, "P1")), numbers(find(&before, "P1")), 1e-6);
    assert_eq!((find(&after, "P1").observed, find(&after, "P1").counted), (9, 6));
    assert_eq!(find(&after, "alone").estimate.reason(), Some(Reason::UnmeasuredLevel));
    assert_eq!(predictive(&with).unwrap().of(with.ratings().len() - 1), Err(Reason::UnmeasuredLevel));
}

#[test]
fn persons_who_do_not_differ_have_no_scores_but_their_ratings_have_probabilities() {
    let same_totals = |person: usize| {
        let label = format!("P{person}");
        [marks(&label, "R1", &[person % 3, 1, 0]), marks(&label, "R2", &[2 - person % 3, 1, 2])].concat()
    };
    let fit = Model::shared_raters()
        .rater_sd(0.5)
        .fit(&build(&(0..12).flat_map(same_totals).collect::<Vec<_>>()))
        .unwrap();
    assert_eq!(score(&fit).unwrap().persons[0].estimate.reason(), Some(Reason::EstimatedVarianceBoundary));
    assert_close([predictive(&fit).unwrap().of(0).unwrap().probabilities.iter().sum()], [1.0], 1e-12);
}

#[test]
fn a_fit_that_is_not_ready_is_refused() {
    let fit = Model::shared_raters().person_variance_max(0.01).fit(&build(&usual())).unwrap();
    assert!(matches!(score(&fit), Err(ScoreError::Fit(mfrm_estimate::FitError::NotReady { .. }))));
}

#[test]
fn wide_populations_and_long_scales_pass_the_integration_checks() {
    let wide =
        Simulation { persons: 150, raters: 30, person_sd: 5.0, rater_sd: 3.0, ..Simulation::default() };
    let long = Simulation { persons: 60, categories: 25, step_spacing: 0.1, ..Simulation::default() };
    for simulation in [wide, long] {
        let fit = Model::shared_raters().fit(&build(&simulated(simulation, 2))).unwrap();
        let scores = Scoring::new().level(Level::new(0.999_999).unwrap()).score(&fit).unwrap();
        assert!(scores.persons.iter().all(|row| row.status == ScoreStatus::AvailableConditional));
        let predictive = predictive(&fit).unwrap();
        assert!(
            (0..fit.ratings().len())
                .all(|rating| predictive.of(rating).unwrap().normalization_error.abs() < 1e-12)
        );
    }
}

#[test]
fn scores_are_the_same_on_any_number_of_threads() {
    let simulation = Simulation { persons: 400, raters: 40, ..Simulation::default() };
    let fit = Model::shared_raters().fit(&build(&simulated(simulation, 4))).unwrap();
    let on = |threads| {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| score(&fit))
    };
    assert_eq!(on(1).unwrap(), on(3).unwrap());
}

#[test]
fn facets_fair_averages_are_expected_scores_at_the_means_of_the_other_facets() {
    let plain = build(&usual());
    let (persons, facets) = (plain.persons().clone(), plain.facets().to_vec());
    let scale = Scale::range(5.0, 6.0, 0.5).unwrap();
    let ratings =
        Ratings::from_codes(persons, facets, Vec::new(), scale, plain.categories().to_vec()).unwrap();
    for model in every_model().filter(|model| model.method != Method::Shared) {
        let fit = model.fit(&ratings).unwrap();
        let thresholds: Vec<f64> = fit.steps().iter().map(|step| step.threshold.value().unwrap()).collect();
        let expected = |predictor: f64, scale: &[f64]| {
            let (one, two) = ((predictor - scale[0]).exp(), (2.0 * predictor - scale[0] - scale[1]).exp());
            5.0 + 0.5 * (one + 2.0 * two) / (1.0 + one + two)
        };
        let over_scales = |predictor| {
            thresholds.chunks(2).map(|scale| expected(predictor, scale)).sum::<f64>() * 2.0
                / thresholds.len() as f64
        };
        // These methods centre the raters, and the criteria unless they lie in the thresholds.
        let (fair, first) = (FairAverages::new(&fit), &score(&fit).unwrap().persons[0]);
        assert_close([fair.of_person(numbers(first)[0])], [over_scales(numbers(first)[0])], 1e-9);
        assert_close([fair.of_level(FacetId::RATER, 0, 0.4, 1.0).value().unwrap()], [over_scales(0.6)], 1e-9);
        let criterion = expected(if model.partial_credit.is_some() { 1.0 } else { 0.6 }, &thresholds[..2]);
        assert_close([fair.of_level(FacetId(1), 0, 0.4, 1.0).value().unwrap()], [criterion], 1e-9);
    }
}
