use crate::{assert_near, diagnosed, extended, fitted, methods};
use mfrm_design::{Columns, Ratings, Scale};
use mfrm_diagnose::{DiagnoseOptions, Diagnosis, Extra, class_intervals};
use mfrm_estimate::Model;
use mfrm_simulate::{Design, Simulation};
use mfrm_table::{Reason, Stat};

/// Three raters pass or fail persons in every way that is not unanimous, twice. By symmetry the raters are
/// equal, and a person with one pass has the chance 1/3 with each.
fn symmetric(fail: f64, pass: f64) -> Ratings {
    let mut builder =
        Ratings::builder(&Columns::default().scale(Scale::range(fail, pass, pass - fail).unwrap())).unwrap();
    for person in 0..12 {
        for rater in 0..3 {
            let score = if (person % 6 + 1) >> rater & 1 == 1 { pass } else { fail };
            builder.push(&format!("P{person}"), &format!("R{rater}"), &[], score).unwrap();
        }
    }
    builder.finish().unwrap()
}

/// The ratings without their one criterion.
fn holistic(ratings: &Ratings) -> Ratings {
    let (persons, raters) = (ratings.persons().clone(), vec![ratings.raters().clone()]);
    Ratings::from_codes(persons, raters, Vec::new(), ratings.scale().clone(), ratings.categories().to_vec())
        .unwrap()
}

#[test]
fn a_symmetric_joint_fit_gives_the_closed_forms() {
    let diagnosis = diagnosed(&Model::joint().fit(&symmetric(0.0, 1.0)).unwrap());
    let rater = diagnosis.level("rater", "R0").unwrap();
    // Every variance is 2/9; a third of the squared residuals are 4/9 and the rest 1/9.
    assert_near(rater.squares.infit, 1.0, 1e-7);
    assert_near(rater.squares.outfit, 1.0, 1e-7);
    assert_near(rater.squares.outfit_z, (0.5f64 / 12.0).sqrt() / 3.0, 1e-6);
    assert_near(rater.point_measure, 1.0 / 3.0, 1e-7);
    assert_near(rater.fair_average.unwrap(), 0.5, 1e-7);
    assert_near(diagnosis.separation[0].rmse, (12.0f64 * 2.0 / 9.0).powf(-0.5), 1e-7);
    assert_near(diagnosis.separation[0].reliability, 0.0, 0.0);
    assert_near(diagnosis.categories[1].average_measure, 2f64.ln() / 3.0, 1e-7);
    assert_near(diagnosis.categories[1].thurstone.unwrap(), 0.0, 1e-7);
    let panel = &diagnosis.agreement[0];
    assert_eq!((panel.opportunities, panel.exact, panel.adjacent), (36, 12, 36));
    assert!((panel.expected - 36.0 * 5.0 / 9.0).abs() < 1e-6);
}

#[test]
fn a_symmetric_pairwise_fit_gives_the_closed_forms() {
    let diagnosis = diagnosed(&Model::pairwise().fit(&symmetric(0.0, 1.0)).unwrap());
    let squares = &diagnosis.level("rater", "R0").unwrap().squares;
    // Warm's estimate makes the chance 1.5/4, so z² is 5/3 once and 3/5 twice; each rating keeps 2/3 of its variance.
    assert_near(squares.outfit, (5.0 / 3.0 + 1.2) / 2.0, 1e-7);
    // 36 ratings, less 12 persons and 2 free severities, shared by 3 raters.
    assert_near(squares.residual.unwrap().df, 22.0 / 3.0, 1e-9);
}

#[test]
fn scores_are_in_the_files_units() {
    let options = DiagnoseOptions::default().with([Extra::Residuals]);
    let diagnosis = Diagnosis::new(&Model::joint().fit(&symmetric(10.0, 15.0)).unwrap(), &options).unwrap();
    assert_eq!(diagnosis.level("rater", "R0").unwrap().total, 150.0);
    let first = &diagnosis.residuals.unwrap()[0];
    assert_near(first.expected_score, 10.0 + 5.0 / 3.0, 1e-6);
    assert_near(first.variance, 25.0 * 2.0 / 9.0, 1e-6);
    assert_near(first.standardized, 2f64.sqrt(), 1e-6);
}

#[test]
fn agreement_equals_a_visit_to_every_pair_of_different_raters() {
    let simulation = Simulation {
        design: Design::Crossed,
        persons: 30,
        raters: 4,
        categories: 5,
        ..Simulation::default()
    };
    let ratings = extended(&simulation.generate(1).unwrap().ratings, &[["P1", "R1", "C1", "2"]]);
    let options = DiagnoseOptions::default().with([Extra::Residuals, Extra::Probabilities]);
    let diagnosis = Diagnosis::new(&Model::joint().fit(&ratings).unwrap(), &options).unwrap();
    let probabilities = diagnosis.probabilities.unwrap().values;
    let rows: Vec<_> = diagnosis.residuals.unwrap().into_iter().zip(probabilities.chunks(5)).collect();
    let (mut counts, mut expected) = ([0; 3], 0.0);
    for (one, chances) in rows.iter().filter(|row| &*row.0.levels[0] == "R1") {
        let is_partner = |other: &mfrm_diagnose::Residual| {
            other.person == one.person && other.levels[1] == one.levels[1] && other.levels[0] != one.levels[0]
        };
        for (other, theirs) in rows.iter().filter(|row| is_partner(&row.0)) {
            let gap = one.category.unwrap().abs_diff(other.category.unwrap());
            counts = [counts[0] + 1, counts[1] + u64::from(gap == 0), counts[2] + u64::from(gap <= 1)];
            expected += chances.iter().zip(*theirs).map(|(a, b)| a * b).sum::<f64>();
        }
    }
    let found = &diagnosis.agreement[1];
    assert_eq!([found.opportunities, found.exact, found.adjacent], counts);
    assert!((found.expected - expected).abs() < 1e-9);
}

#[test]
fn predictive_expectations_hold_under_a_true_model_with_two_ratings_a_person() {
    let simulation = Simulation { persons: 20_000, criteria: 1, categories: 4, ..Simulation::default() };
    let diagnosis =
        diagnosed(&Model::fixed_raters().fit(&holistic(&simulation.generate(1).unwrap().ratings)).unwrap());
    // The SD of the share is 0.0035. Treating the two ratings as independent would miss by about 0.03.
    let panel = &diagnosis.agreement[0];
    assert_near(panel.share(panel.expected), panel.exact as f64 / 20_000.0, 0.011);
    for category in &diagnosis.categories {
        assert_near(category.expected_measure, category.average_measure.value().unwrap(), 0.03);
    }
}

#[test]
fn shrunken_reliability_is_the_squared_correlation_with_the_truth() {
    let simulated = Simulation { persons: 4000, criteria: 1, ..Simulation::default() }.generate(1).unwrap();
    let diagnosis = diagnosed(&Model::shared_raters().fit(&holistic(&simulated.ratings)).unwrap());
    let measures = diagnosis
        .fit
        .iter()
        .filter(|row| &*row.facet == "person")
        .map(|row| row.estimate.unwrap().value().unwrap());
    let pairs: Vec<(f64, f64)> = measures.zip(simulated.truth.abilities).collect();
    let sum = |term: fn(&(f64, f64)) -> f64| pairs.iter().map(term).sum::<f64>();
    let squared_correlation = sum(|p| p.0 * p.1).powi(2) / (sum(|p| p.0 * p.0) * sum(|p| p.1 * p.1));
    let persons = diagnosis.separation.last().unwrap();
    // Each of the two has a sampling SD of about 0.012.
    assert_near(persons.reliability, squared_correlation, 0.04);
    assert!(persons.shrunken && persons.chi_square.is_none());
}

#[test]
fn thresholds_of_a_partial_credit_scale_solve_their_equations() {
    let simulation = Simulation { partial_credit: 0.3, item_spread: 1.0, ..Simulation::default() };
    let diagnosis = diagnosed(&fitted(&Model::fixed_raters().partial_credit("criterion"), &simulation));
    for scale in diagnosis.categories.chunks(3) {
        let value = |stat: Option<Stat>| stat.unwrap().value().unwrap();
        let weights = |at: f64| {
            [
                1.0,
                (at - value(scale[1].step)).exp(),
                (2.0 * at - value(scale[1].step) - value(scale[2].step)).exp(),
            ]
        };
        let [low, middle, high] = weights(value(scale[1].thurstone));
        assert!((low - middle - high).abs() < 1e-8);
        let [low, middle, high] = weights(value(scale[2].half_point));
        assert!(((middle + 2.0 * high) / (low + middle + high) - 1.5).abs() < 1e-8);
    }
}

#[test]
fn an_extreme_rater_costs_the_other_levels_nothing() {
    let ratings = Simulation::default().generate(1).unwrap().ratings;
    let more = extended(&ratings, &[["P1", "R9", "C1", "2"], ["P2", "R9", "C2", "2"]]);
    for model in &methods()[1..] {
        let [without, with] = [&ratings, &more].map(|ratings| diagnosed(&model.fit(ratings).unwrap()));
        let extreme = with.level("rater", "R9").unwrap();
        assert!(extreme.extreme && extreme.squares.infit.reason() == Some(Reason::UnmeasuredLevel));
        assert_eq!((with.overview.left_out, with.overview.status()), (2, "review"));
        let infit = |diagnosis: &Diagnosis| diagnosis.level("criterion", "C1").unwrap().squares.infit;
        assert_near(infit(&with), infit(&without).value().unwrap(), 1e-6);
    }
}

#[test]
fn persons_who_do_not_differ_still_have_residuals() {
    let mut builder = Ratings::builder(&Columns::default()).unwrap();
    for (person, rater) in (0..60).flat_map(|person| (0..4).map(move |rater| (person, rater))) {
        builder.push(&format!("P{person}"), &format!("R{rater}"), &[], (person + rater) % 4).unwrap();
    }
    let ratings = builder.finish().unwrap();
    for model in &methods()[..2] {
        let diagnosis =
            Diagnosis::new(&model.fit(&ratings).unwrap(), &DiagnoseOptions::default().with(Extra::ALL))
                .unwrap();
        // Every score is equally likely and equally used.
        assert_near(diagnosis.level("rater", "R0").unwrap().squares.outfit, 1.0, 1e-6);
        let person = diagnosis.level("person", "P0").unwrap();
        assert_eq!(person.estimate.unwrap().reason(), Some(Reason::EstimatedVarianceBoundary));
    }
}

#[test]
fn class_intervals_keep_ties_together_and_leave_none_empty() {
    assert_eq!(class_intervals(&[1.0, 1.0, 1.0, 1.0, 2.0, 3.0], 3).unwrap(), [0, 0, 0, 0, 1, 2]);
    assert_eq!(class_intervals(&[1.0, 2.0, 3.0, 3.0, 3.0, 3.0], 3).unwrap(), [0, 1, 2, 2, 2, 2]);
    // Cutting after the first or the second is equally good, and the lower wins.
    assert_eq!(class_intervals(&[3.0, 2.0, 1.0], 2).unwrap(), [1, 1, 0]);
    assert_eq!(class_intervals(&[5.0, 4.0, 5.0], 10).unwrap(), [1, 0, 1]);
    assert!(class_intervals(&[], 2).unwrap().is_empty());
    assert_eq!(class_intervals(&[5.0, 4.0, 5.0], usize::MAX).unwrap(), [1, 0, 1]);
    assert_eq!([class_intervals(&[1.0, f64::NAN], 2), class_intervals(&[1.0], 0)], [None, None]);
}

#[test]
fn every_table_survives_saving_and_loses_every_persons_label_on_request() {
    let options = DiagnoseOptions::default().with(Extra::ALL).unexpected_from(1.5);
    for model in methods() {
        let fit = fitted(&model, &Simulation { persons: 40, ..Simulation::default() });
        let mut diagnosis = Diagnosis::new(&fit, &options).unwrap();
        let text = serde_json::to_string(&diagnosis).unwrap();
        assert_eq!(serde_json::from_str::<Diagnosis>(&text).unwrap().tables(), diagnosis.tables());
        let disguise = mfrm_design::Disguise::of(fit.ratings());
        let disguised = disguise.apply(fit.ratings());
        let reordered = fit.reordered(&disguised.ratings).unwrap();
        diagnosis.disguise(&disguise, Some((&reordered, &disguised.rows)));
        let afresh = Diagnosis::new(&reordered, &options).unwrap();
        for (table, column) in [
            ("residuals", "row"),
            ("residuals", "person"),
            ("residuals", "line"),
            ("residuals", "score"),
            ("probabilities", "row"),
            ("fit", "level"),
            ("fit", "total"),
        ] {
            let cells = |own: &Diagnosis| own.tables().get(table).unwrap().column(column).unwrap().to_vec();
            assert_eq!(cells(&diagnosis), cells(&afresh), "{table} {column}");
        }
        assert!(
            text.contains("\"P1")
                && !serde_json::to_string(&diagnosis).unwrap().replace("\"Person ", "").contains("\"P")
        );
    }
}
