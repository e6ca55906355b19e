use super::*;
use mfrm::fit::Status;

#[test]
fn extreme_persons_are_measured_and_leave_a_conditional_calibration_alone() {
    for (fit, baseline) in fits(&plain("extreme_persons")).iter().zip(&fits(&plain("baseline"))) {
        if !fit.spec().has_population() {
            assert_same_calibration(fit, baseline);
        }
        let [top, bottom, other] = ["P25", "P26", "P01"].map(|label| person(fit, label));
        assert_eq!([top.extreme, bottom.extreme, other.extreme], [true, true, false]);
        assert!(
            number(bottom.estimate) < number(other.estimate) && number(other.estimate) < number(top.estimate)
        );
    }
}

#[test]
fn an_extreme_rater_is_flagged_if_fixed_and_lenient_if_random() {
    for (fit, baseline) in fits(&plain("extreme_rater")).iter().zip(&fits(&plain("baseline"))) {
        if fit.method() == Method::Shared {
            assert!(number(severity(fit, "R5").0) < number(severity(fit, "R2").0).min(0.0));
        } else {
            assert_eq!(
                (measure(fit, "R5").status, severity(fit, "R5").0.value()),
                (Status::ExtremeHigh, None)
            );
            assert_same_calibration(fit, baseline);
        }
    }
}

#[test]
fn a_rater_who_always_gives_one_middle_score_has_a_severity() {
    for fit in fits(&plain("rater_always_gives_middle_score")) {
        assert!(number(severity(&fit, "R5").0).abs() < 3.0);
        assert_noted(&fit, &["one category", "R5"]);
    }
}

#[test]
fn a_constant_criterion_has_no_difficulty_and_the_others_do() {
    for fit in fits(&plain("constant_criterion")) {
        assert_eq!(measure(&fit, "style").estimate.value(), None);
        assert_noted(&fit, &["style", "finite"]);
        let [content, grammar] = ["content", "grammar"].map(|level| number(measure(&fit, level).estimate));
        assert!(content < 0.0 && (content + grammar).abs() < SAME);
    }
}

#[test]
fn constant_scores_are_refused() {
    for method in METHODS {
        assert_refused(Model::new(method).fit(&plain("constant_scores")), &["every score is 2"]);
    }
}

#[test]
fn perfect_agreement_is_a_result() {
    let fits = fits(&plain("perfect_agreement"));
    assert_eq!(fits[0].rater_sd().value(), Some(0.0));
    for fit in &fits {
        assert_eq!(agreement(fit, "exact_share"), Some(1.0));
        assert!(agreement(fit, "expected_share").unwrap() < 0.75);
        assert!(["R1", "R2", "R3", "R4"].iter().all(|rater| number(severity(fit, rater).0).abs() < 0.25));
    }
}
