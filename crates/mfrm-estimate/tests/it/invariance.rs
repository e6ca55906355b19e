//! What must not change a fit.

use crate::marks::{Mark, assert_near, draw, ratings};
use mfrm_estimate::{Fit, Method, Model};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const SEVERITIES: [f64; 5] = [-0.9, -0.3, 0.0, 0.4, 0.8];

fn cases() -> impl Strategy<Value = (Vec<Mark>, Model)> {
    (
        any::<u64>(),
        prop::sample::select(vec![Method::Shared, Method::Fixed, Method::Pairwise, Method::Joint]),
        any::<bool>(),
    )
        .prop_map(|(seed, method, partial_credit)| {
            let model =
                if partial_credit { Model::new(method).partial_credit("task") } else { Model::new(method) };
            (draw(seed, 50, &SEVERITIES, 2.0, [3; 3]), model)
        })
}

fn fit(model: &Model, marks: &[Mark]) -> Fit {
    model.fit(&ratings(marks)).unwrap()
}

/// The tolerances are those of the search: estimates are polished, SEs come from just before the last step.
fn assert_same_raters(first: &Fit, second: &Fit, position: impl Fn(usize) -> usize, sign: f64) {
    assert_near(second.log_likelihood(), first.log_likelihood().value().unwrap(), 1e-7);
    for (rater, row) in first.raters().iter().enumerate() {
        let other = &second.raters()[position(rater)];
        assert_near(other.estimate, sign * row.estimate.value().unwrap(), 1e-6);
        assert_near(other.prediction_se, row.prediction_se.value().unwrap(), 2e-5);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 40, rng_seed: RngSeed::Fixed(11), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn row_order((marks, model) in cases(), order in Just((0..300).collect::<Vec<usize>>()).prop_shuffle()) {
        let shuffled: Vec<Mark> = order.into_iter().map(|row| marks[row]).collect();
        assert_same_raters(&fit(&model, &marks), &fit(&model, &shuffled), |rater| rater, 1.0);
    }

    #[test]
    fn relabelling((marks, model) in cases(), names in Just(vec![0, 1, 2, 3, 4]).prop_shuffle()) {
        let renamed: Vec<Mark> = marks.iter().map(|&(person, rater, task, score)| (99 - person, names[rater], 2 - task, score)).collect();
        assert_same_raters(&fit(&model, &marks), &fit(&model, &renamed), |rater| names[rater], 1.0);
    }

    #[test]
    fn reversing_the_scale_turns_the_signs((marks, model) in cases()) {
        let reversed: Vec<Mark> = marks.iter().map(|&(person, rater, task, score)| (person, rater, task, 3 - score)).collect();
        assert_same_raters(&fit(&model, &marks), &fit(&model, &reversed), |rater| rater, -1.0);
    }

    #[test]
    fn the_rule_of_integration((marks, model) in cases()) {
        prop_assume!(model.method.spec().has_population());
        assert_same_raters(&fit(&model.clone().plain(), &marks), &fit(&model.clone().gauss_hermite(241), &marks), |rater| rater, 1.0);
    }

    #[test]
    fn saving_and_reloading((marks, model) in cases()) {
        let fresh = fit(&model, &marks);
        let reloaded: Fit = serde_json::from_str(&serde_json::to_string(&fresh).unwrap()).unwrap();
        prop_assert_eq!(fresh.tables(), reloaded.tables());
        prop_assert_eq!(fresh.rater_covariance_table(), reloaded.rater_covariance_table());
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2, rng_seed: RngSeed::Fixed(11), failure_persistence: None, ..ProptestConfig::default() })]

    /// Enough persons and raters for several shards, and for matrices of several tiles.
    #[test]
    fn thread_count(seed in any::<u64>()) {
        let severities: Vec<f64> = (0..230).map(|rater| f64::from(rater % 7) / 5.0 - 0.6).collect();
        let mut marks = draw(seed, 6000, &severities, 2.0, [3; 3]);
        // Leaving marks out gives nearly every person a panel of their own.
        marks.retain(|mark| (mark.0 / 230) & (1 << (mark.2 + 3 * (mark.1 % 2))) == 0);
        let data = ratings(&marks);
        for model in [Model::shared_raters(), Model::fixed_raters(), Model::pairwise(), Model::joint()] {
            let on = |threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| model.fit(&data).unwrap().tables());
            prop_assert_eq!(on(1), on(3));
        }
    }
}
