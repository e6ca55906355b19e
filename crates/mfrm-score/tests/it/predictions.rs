//! Predictions at given abilities.

use crate::{assert_close, build, every_model, usual};
use mfrm_estimate::{Fit, Model};
use mfrm_score::{Query, Raters, predict};

/// The probabilities on the second criterion, averaged over a normal severity by a fine sum.
fn by_definition(fit: &Fit, ability: f64, mean: f64, sd: f64) -> [f64; 3] {
    let measure = fit.measures().into_iter().find(|measure| &*measure.level == "C2").unwrap().estimate;
    let own_steps =
        fit.steps().into_iter().filter(|step| step.scale.as_deref().is_none_or(|scale| scale == "C2"));
    let steps: Vec<f64> =
        own_steps.map(|step| step.estimate.value().unwrap() + measure.value().unwrap()).collect();
    let mut sums = [0.0; 3];
    for node in (-160..=160).map(|node| 0.05 * f64::from(node)) {
        let predictor = ability - mean - sd * node;
        let odds = [0.0, predictor - steps[0], 2.0 * predictor - steps[0] - steps[1]].map(f64::exp);
        let weight = 0.05 * mfrm_kernel::distributions::normal_density(node);
        mfrm_linalg::add_scaled(&mut sums, weight / odds.iter().sum::<f64>(), &odds);
    }
    sums
}

fn predicted(fit: &Fit, rater: &str, raters: Raters) -> [f64; 3] {
    let found = &predict(fit, &[Query::new(rater, &["C2"], 0.8)], raters).unwrap().rows[0];
    [0, 1, 2].map(|category| found.probabilities[category].value().unwrap())
}

#[test]
fn an_observed_rater_is_averaged_over_what_is_known_of_them() {
    for model in every_model() {
        let fit = model.fit(&build(&usual())).unwrap();
        let rater = &fit.raters()[2];
        let (mean, sd) = (rater.estimate.value().unwrap(), rater.conditional_sd.value().unwrap_or(0.0));
        assert_close(predicted(&fit, "R3", Raters::Observed), by_definition(&fit, 0.8, mean, sd), 1e-8);
    }
}

#[test]
fn a_new_rater_is_averaged_over_the_population() {
    for sd in [0.0, 0.3, 2.5] {
        let fit = Model::shared_raters().plain().rater_sd(sd).fit(&build(&usual())).unwrap();
        assert_close(predicted(&fit, "anyone", Raters::New), by_definition(&fit, 0.8, 0.0, sd), 1e-8);
    }
}

#[test]
fn a_wrong_query_is_refused_by_name() {
    let [shared, fixed] =
        [Model::shared_raters(), Model::fixed_raters()].map(|model| model.fit(&build(&usual())).unwrap());
    let cases = [
        (&shared, Query::new("R1", &["C1"], 0.0), Raters::New, "\"R1\" is in the fit"),
        (&shared, Query::new("R9", &["C1"], 0.0), Raters::Observed, "no rater \"R9\""),
        (&shared, Query::new("R1", &["C9"], 0.0), Raters::Observed, "no criterion \"C9\""),
        (&shared, Query::new("R1", &[], 0.0), Raters::Observed, "each of \"criterion\""),
        (&shared, Query::new("R1", &["C1"], f64::NAN), Raters::Observed, "the ability is missing"),
        (&fixed, Query::new("R9", &["C1"], 0.0), Raters::New, "`method = shared`"),
    ];
    for (fit, query, raters, expected) in cases {
        let message = predict(fit, &[query], raters).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}
