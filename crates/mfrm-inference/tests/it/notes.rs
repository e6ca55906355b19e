//! The codes and fields of notes and errors.

use mfrm_diagnose::{DiagnoseOptions, Diagnosis};
use mfrm_estimate::Model;
use mfrm_inference::{Bootstrap, Dif, DifOptions, IntervalOptions, Intervals, RaterFlags, Resampling};
use mfrm_simulate::example;
use mfrm_table::Note;
use serde_json::{Value, json};

#[test]
fn an_error_has_its_own_code_and_fields_through_any_wrapper() {
    let fit = Model::pairwise().fit(&example()).unwrap();
    let dif = |options| Dif::new(&fit, &options).unwrap_err();
    let facet = IntervalOptions::default().contrast_facet("task");
    let cases = [
        (Bootstrap::new(&fit, 9, 1).unwrap_err(), "no_random_raters", "method", json!("pairwise")),
        (dif(DifOptions::new("group").bootstrap(0, 1)), "out_of_range", "option", json!("replicates")),
        (
            dif(DifOptions::new("group").item("task")),
            "unknown_column",
            "known",
            json!(["rater", "criterion"]),
        ),
        (Intervals::new(&fit, &facet).unwrap_err(), "unknown_facet", "name", json!("task")),
    ];
    for (error, code, field, value) in cases {
        let note = Note::of_error(&error);
        assert_eq!((&*note.code, note.fields.get(field)), (code, Some(&value)));
    }
}

#[test]
fn notes_name_the_flagged_raters_and_keep_columns_apart() {
    let fit = Model::pairwise().fit(&example()).unwrap();
    let flags = RaterFlags::new(&fit, &Resampling::default()).unwrap().tables().notes;
    assert_eq!((&*flags[0].code, &flags[0].fields["inconsistent"]), ("rater_flags", &Value::from(["Hugo"])));
    let notes = Diagnosis::new(&fit, &DiagnoseOptions::default()).unwrap().tables().notes;
    let on_columns: Vec<&str> =
        notes.iter().filter(|note| note.contains('_')).map(|note| &*note.code).collect();
    assert_eq!(on_columns, ["column_fit_resid"]);
}
