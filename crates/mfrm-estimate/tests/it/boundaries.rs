//! Zero variances, the upper bound, extreme levels and unused categories.

use crate::marks::{Mark, assert_near, draw, ratings, ratings_in};
use mfrm_design::{Columns, Scale};
use mfrm_estimate::{Model, Status};
use mfrm_table::Reason;

const SEVERITIES: [f64; 4] = [-0.8, -0.2, 0.3, 0.7];

#[test]
fn equal_raters_often_give_a_variance_of_zero_and_always_a_ready_fit() {
    let mut zeros = 0;
    for seed in 0..60 {
        let data = ratings(&draw(seed, 60, &[0.0; 5], 2.0, [2; 3]));
        let (fit, without) = (
            Model::shared_raters().plain().fit(&data).unwrap(),
            Model::shared_raters().plain().rater_sd(0.0).fit(&data).unwrap(),
        );
        assert!(fit.is_ready() && without.is_ready(), "seed {seed}: {:?}", fit.checks());
        let at_zero = fit.checks().estimated_variance_boundary;
        assert_eq!(at_zero, fit.checks().zero_variance_score.value().unwrap() < 0.0, "seed {seed}");
        assert_eq!(at_zero, fit.rater_sd().value() == Some(0.0));
        assert!(fit.log_likelihood().value().unwrap() > without.log_likelihood().value().unwrap() - 1e-8);
        assert_eq!(fit.steps()[0].se.reason(), at_zero.then_some(Reason::EstimatedVarianceBoundary));
        assert!(without.steps()[0].se.value().is_some());
        let default = Model::shared_raters().fit(&data).unwrap();
        assert!(default.is_ready(), "seed {seed}: {:?}", default.checks());
        assert!(
            default.log_likelihood().value().unwrap() > fit.log_likelihood().value().unwrap() - 1e-6,
            "seed {seed}"
        );
        zeros += usize::from(at_zero);
    }
    // ML gives zero when a chi-square on 4 degrees of freedom is below 5, which is 71% of the time.
    assert!((32..=53).contains(&zeros), "{zeros}");
}

#[test]
fn equal_persons_often_give_a_variance_of_zero_and_always_a_ready_fit() {
    for (model, severities) in [
        (Model::shared_raters().plain(), SEVERITIES),
        (Model::shared_raters().plain(), [0.0; 4]),
        (Model::fixed_raters().plain(), SEVERITIES),
    ] {
        let mut zeros = 0;
        for seed in 0..40 {
            let fit = model.fit(&ratings(&draw(seed, 60, &severities, 0.0, [2; 3]))).unwrap();
            assert!(fit.is_ready(), "seed {seed}: {:?}", fit.checks());
            let at_zero = fit.checks().estimated_person_variance_boundary;
            assert_eq!(at_zero, fit.person_sd().value() == Some(0.0));
            assert_eq!(
                at_zero,
                fit.checks().person_zero_variance_score.value().unwrap() < 0.0,
                "seed {seed}"
            );
            zeros += usize::from(at_zero);
        }
        // A little over half of the time.
        assert!((14..=33).contains(&zeros), "{zeros}");
    }
}

#[test]
fn both_zero_variance_scores_are_slopes_of_the_profile() {
    let data = ratings(&draw(1, 60, &SEVERITIES, 2.0, [2; 3]));
    let checks = Model::shared_raters().plain().fit(&data).unwrap().checks().clone();
    let slope = |model: &dyn Fn(f64) -> Model| {
        let at = |variance: f64| model(variance.sqrt()).fit(&data).unwrap().log_likelihood().value().unwrap();
        // The slope at zero of the parabola through three small variances.
        (-2.5 * at(2e-5) + 4.0 * at(4e-5) - 1.5 * at(6e-5)) / 2e-5
    };
    assert_near(checks.zero_variance_score, slope(&|sd| Model::shared_raters().plain().rater_sd(sd)), 0.05);
    assert_near(
        checks.person_zero_variance_score,
        slope(&|sd| Model::shared_raters().plain().person_sd(sd)),
        0.05,
    );
}

#[test]
fn a_variance_at_its_limit_is_not_ready() {
    let marks = draw(1, 60, &SEVERITIES, 3.0, [2; 3]);
    let fit = Model::shared_raters().person_variance_max(0.25).fit(&ratings(&marks)).unwrap();
    assert!(fit.checks().person_variance_upper_boundary && !fit.is_ready());
    assert_near(fit.person_sd(), 0.5, 1e-12);
    assert_eq!(fit.raters()[0].prediction_se.reason(), Some(Reason::NotReady));

    // Persons who each get one score throughout are infinitely far apart.
    let unanimous: Vec<Mark> =
        marks.iter().map(|&(person, rater, task, _)| (person, rater, task, person as u32 % 3)).collect();
    for model in [Model::shared_raters(), Model::fixed_raters()] {
        assert!(!model.fit(&ratings(&unanimous)).unwrap().is_ready());
    }
}

#[test]
fn too_few_gauss_hermite_points_fail_the_check() {
    let fit = Model::shared_raters()
        .gauss_hermite(7)
        .fit(&ratings(&draw(1, 60, &SEVERITIES, 3.0, [4; 3])))
        .unwrap();
    assert_eq!((fit.checks().quadrature_points, fit.checks().check_points), (Some(7), Some(15)));
    assert!(!fit.checks().person_quadrature_stable() && fit.notes()[0].contains("`gauss_hermite`"));
}

#[test]
fn a_separated_level_is_flagged_and_the_rest_is_fitted_without_it() {
    let marks = draw(2, 60, &SEVERITIES, 2.0, [2; 3]);
    let separated: Vec<Mark> =
        marks.iter().map(|&mark| if mark.2 == 2 { (mark.0, mark.1, 2, 2) } else { mark }).collect();
    let rest: Vec<Mark> = marks.iter().copied().filter(|mark| mark.2 != 2).collect();
    for model in
        [Model::shared_raters(), Model::fixed_raters(), Model::shared_raters().partial_credit("task")]
    {
        let (fit, expected) = (model.fit(&ratings(&separated)).unwrap(), model.fit(&ratings(&rest)).unwrap());
        assert!(fit.is_ready() && fit.checks().fixed_facet_separation);
        let mut measures = fit.measures();
        let flagged = measures.pop().unwrap();
        assert_eq!(
            (flagged.status, flagged.estimate.reason()),
            (Status::ExtremeHigh, Some(Reason::ExtremeScore))
        );
        for (found, expected) in measures.iter().zip(expected.measures()) {
            assert_near(found.estimate, expected.estimate.value().unwrap(), 1e-6);
        }
    }
}

#[test]
fn an_extreme_random_rater_stays_in() {
    let marks: Vec<Mark> = draw(2, 60, &SEVERITIES, 2.0, [2; 3])
        .into_iter()
        .map(|mark| if mark.1 == 3 { (mark.0, 3, mark.2, 2) } else { mark })
        .collect();
    let fit = Model::shared_raters().fit(&ratings(&marks)).unwrap();
    assert!(fit.is_ready() && fit.raters()[3].estimate.value().unwrap() < -2.0);
}

#[test]
fn an_unused_category_keeps_the_spacing_of_the_scores() {
    // Scores of 0 and 2 on one task are scores of 0 and 1 at twice the slope.
    let marks = draw(4, 80, &SEVERITIES, 2.0, [1; 3]);
    let doubled: Vec<Mark> =
        marks.iter().map(|&(person, rater, task, score)| (person, rater, task, 2 * score)).collect();
    let mut columns = Columns::default().facet("task");
    columns.scale = Some(Scale::counting(3));
    let (plain, gapped) = (
        Model::shared_raters().fit(&ratings(&marks)).unwrap(),
        Model::shared_raters().fit(&ratings_in(&columns, &doubled)).unwrap(),
    );
    assert_near(gapped.log_likelihood(), plain.log_likelihood().value().unwrap(), 1e-7);
    assert_near(gapped.rater_sd(), plain.rater_sd().value().unwrap() / 2.0, 1e-6);
    assert!(
        gapped.is_ready()
            && gapped.steps().iter().all(|step| step.estimate.reason() == Some(Reason::UnusedCategory))
    );
}

#[test]
fn many_thinly_used_raters_do_not_trap_the_sd_of_ability_at_zero() {
    // Given the raters' modes the persons look alike; only the Laplace term says that they differ.
    let severities: Vec<f64> = (0..80).map(|rater| f64::from(rater * 37 % 80) / 12.0 - 3.3).collect();
    let plain = (0..40).map(|seed| (seed, Model::shared_raters().plain()));
    for (seed, model) in plain.chain((10..16).map(|seed| (seed, Model::shared_raters()))) {
        let fit = model.fit(&ratings(&draw(seed, 80, &severities, 0.4, [4; 3]))).unwrap();
        assert!(fit.is_ready(), "seed {seed}: {:?}", fit.checks());
    }
}
