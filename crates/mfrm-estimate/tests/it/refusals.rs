//! Designs and options that cannot be fitted, and what the messages name.

use crate::marks::{Mark, draw, ratings};
use mfrm_estimate::{FitError, Model};

fn marks() -> Vec<Mark> {
    draw(1, 40, &[-0.8, -0.2, 0.3, 0.7], 2.0, [2; 3])
}

#[track_caller]
fn refusal(model: Model, marks: &[Mark], words: &[&str]) -> FitError {
    let error = model.fit(&ratings(marks)).unwrap_err();
    assert!(words.iter().all(|word| mfrm_table::spell_flags(&error.to_string()).contains(word)), "{error}");
    error
}

#[test]
fn unlinked_panels_are_named_and_fit_only_by_assumption() {
    let apart: Vec<Mark> = marks().into_iter().filter(|mark| mark.0 % 2 == 0).collect();
    let error =
        refusal(Model::shared_raters(), &apart, &["(R0 and R1)", "(R2 and R3)", "--allow-disconnected"]);
    assert!(matches!(error, FitError::Disconnected { .. }));
    let fit = Model::fixed_raters().allow_disconnected().fit(&ratings(&apart)).unwrap();
    assert!(fit.is_ready() && fit.cautions()[0].contains("disconnected"));
}

#[test]
fn a_task_with_its_own_rater_is_confounded_only_with_fixed_raters() {
    let mut nested = marks();
    nested.retain(|mark| mark.2 != 2 || mark.1 == mark.0 % 4);
    nested.iter_mut().filter(|mark| mark.2 == 2).for_each(|mark| mark.1 = 9);
    assert!(matches!(
        refusal(Model::fixed_raters(), &nested, &["\"rater\" (R9)", "\"task\" (T2)"]),
        FitError::Confounded { .. }
    ));
    assert!(Model::shared_raters().fit(&ratings(&nested)).unwrap().is_ready());
}

#[test]
fn too_little_data_is_refused() {
    let kept = |keep: fn(&Mark) -> bool| marks().into_iter().filter(keep).collect::<Vec<_>>();
    refusal(Model::shared_raters(), &kept(|mark| mark.0 == 1), &["at least 2"]);
    refusal(Model::shared_raters(), &kept(|mark| mark.1 == 1), &["--method fixed"]);
    refusal(Model::fixed_raters(), &kept(|mark| mark.2 == 1), &["\"task\"", "one level"]);
    assert!(Model::fixed_raters().fit(&ratings(&kept(|mark| mark.1 == 1))).unwrap().is_ready());
}

#[test]
fn options_are_checked() {
    refusal(Model::shared_raters().rater_sd(-1.0), &marks(), &["--rater-sd"]);
    refusal(Model::shared_raters().person_sd(f64::NAN), &marks(), &["--person-sd"]);
    refusal(Model::shared_raters().gauss_hermite(3), &marks(), &["--gauss-hermite"]);
    refusal(Model::fixed_raters().rater_sd(0.5), &marks(), &["--rater-sd", "shared"]);
    refusal(Model::shared_raters().partial_credit("item"), &marks(), &["\"item\"", "task"]);
    refusal(Model::shared_raters().interaction("task", "rater"), &marks(), &["--method fixed"]);
}
