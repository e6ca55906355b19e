//! A fit as a value: through serde, under `Debug`, with its trace, and cancelled.

use mfrm::fit::{FitError, Stop};
use mfrm::{Fit, Model, Observer};
use serde_json::Value;
use std::ops::ControlFlow;

fn models() -> [Model; 4] {
    [
        Model::shared_raters(),
        Model::fixed_raters().partial_credit("criterion"),
        Model::pairwise(),
        Model::joint(),
    ]
}

fn change_numbers(value: &mut Value, change: fn(f64) -> f64) {
    match value {
        Value::Number(number) if number.is_f64() => *value = change(number.as_f64().unwrap()).into(),
        Value::Array(items) => items.iter_mut().for_each(|item| change_numbers(item, change)),
        Value::Object(fields) => fields.values_mut().for_each(|field| change_numbers(field, change)),
        _ => {}
    }
}

fn refusal(saved: Value) -> String {
    serde_json::from_value::<Fit>(saved).unwrap_err().to_string()
}

/// Without its feature `float_roundtrip`, serde_json may get the last bit of a long number wrong.
#[test]
fn a_fit_survives_a_reader_who_misses_the_last_bit() {
    for model in models() {
        let fit = model.fit(&mfrm::example()).unwrap();
        let mut saved = serde_json::to_value(&fit).unwrap();
        change_numbers(
            &mut saved,
            |number| if number.to_string().len() > 15 { number.next_up() } else { number },
        );
        let read: Fit = serde_json::from_value(saved).unwrap();
        assert_ne!(read.values(), fit.values());
        assert_eq!(read.id(), fit.id());
    }
}

#[test]
fn parameters_are_read_by_name_and_checked_by_the_objective() {
    for model in models() {
        let fit = model.fit(&mfrm::example()).unwrap();
        let saved = serde_json::to_value(&fit).unwrap();

        let mut reordered = saved.clone();
        reordered["parameters"]["blocks"].as_array_mut().unwrap().reverse();
        assert_eq!(serde_json::from_value::<Fit>(reordered).unwrap().values(), fit.values());

        // Two steps change places, which no sum of the numbers can see.
        let mut swapped = saved.clone();
        let mut blocks = swapped["parameters"]["blocks"].as_array_mut().unwrap().iter_mut();
        blocks.find(|block| block["kind"] == "steps").unwrap()["values"].as_array_mut().unwrap().swap(1, 2);
        assert!(refusal(swapped).contains("do not give its log-likelihood"));

        let mut renamed = saved;
        renamed["parameters"]["blocks"][0]["labels"][0] = "nobody".into();
        assert!(refusal(renamed).contains("do not match its ratings"));
    }
}

#[test]
fn debug_prints_no_label() {
    let fit = Model::shared_raters().fit(&mfrm::example()).unwrap();
    let (text, ratings) = (format!("{fit:#?}"), fit.ratings());
    assert!(text.contains("Shared"));
    assert!(
        ratings
            .raters()
            .levels()
            .iter()
            .chain(ratings.persons().levels())
            .all(|label| !text.contains(&**label))
    );
}

#[test]
fn the_trace_ends_converged_at_the_fits_log_likelihood() {
    for model in models() {
        let fit = model.fit(&mfrm::example()).unwrap();
        let last = fit.search().last().unwrap();
        assert_eq!(last.stop, Stop::Converged);
        assert!((last.log_likelihood.value().unwrap() - fit.log_likelihood().value().unwrap()).abs() < 1e-6);
    }
}

#[test]
fn an_observer_cancels_a_fit_by_any_method() {
    for model in models() {
        let observer = Observer::new(|_| ControlFlow::Break(()));
        assert_eq!(model.fit_observed(&mfrm::example(), &observer).unwrap_err(), FitError::Cancelled);
    }
}

/// Raters who nearly always agree, on a long scale. A whole Newton step lands where the information is singular.
#[test]
fn a_search_that_gets_stuck_starts_again() {
    let scores = [
        [12, 12, 12],
        [6, 5, 5],
        [11, 10, 11],
        [11, 11, 11],
        [11, 11, 11],
        [11, 11, 10],
        [9, 9, 9],
        [9, 8, 9],
    ];
    let mut builder = mfrm::Ratings::builder(&mfrm::Columns::default()).unwrap();
    for (person, own) in scores.into_iter().enumerate() {
        for (rater, score) in (person..).zip(own) {
            builder.push(&format!("P{person}"), &format!("R{}", rater % 4), &[], score).unwrap();
        }
    }
    let fit = Model::fixed_raters().fit(&builder.finish().unwrap()).unwrap();
    assert!(fit.is_ready() && fit.log_likelihood().value() > Some(-21.54), "{fit:?}");
}
