use super::*;
use mfrm::ratings::{Missing, Repeats};

#[test]
fn missing_codes_are_pointed_out_and_then_left_out() {
    assert_refused(
        try_read("missing_codes", &columns()),
        &["line 6 (\"9\")", "line 27 (\"99\")", "line 48 (\"-1\")"],
    );
    let declared = columns().missing_codes(["9", "99", "-1"]);
    assert_refused(try_read("missing_codes", &declared), &["7 ratings", "`missing = omit`"]);
    let ratings = read("missing_codes", &declared.missing(Missing::Omit));
    assert_eq!(
        ratings.omitted().iter().map(|gap| gap.line).collect::<Vec<_>>(),
        [6, 27, 48, 69, 90, 111, 132]
    );
    assert_eq!(ratings.len(), 137);
    assert_same_fits(&ratings, &plain("missing_codes_rows_removed"));
}

#[test]
fn a_person_with_no_scores_changes_nothing_and_is_not_measured() {
    assert_refused(try_read("person_with_no_scores", &columns()), &["line 146", "`missing = omit`"]);
    let ratings = read("person_with_no_scores", &columns().missing(Missing::Omit));
    assert_same_as_baseline(&ratings);
    for fit in fits(&ratings) {
        assert_eq!((person(&fit, "P25").observed, person(&fit, "P25").estimate.value()), (0, None));
    }
}

#[test]
fn blank_labels_are_refused_even_when_scores_may_be_missing() {
    assert_refused(
        try_read("blank_person_or_rater", &columns().missing(Missing::Omit)),
        &["line 12", "line 22"],
    );
}

#[test]
fn identifiers_that_look_like_numbers_stay_text() {
    let ratings = plain("ids_that_look_like_numbers");
    assert_eq!(
        (ratings.persons().levels().len(), ratings.raters().levels().join(" ")),
        (24, "01 1 10 NA".into())
    );
    assert!(["007", "7", "7.0", "1e3", "1000"].iter().all(|label| ratings.persons().level(label).is_some()));
    assert_mentions(&ratings.notes().join(" "), &["\"01\" / \"1\"", "\"007\" / \"7\" / \"7.0\""]);
    assert_same_as_baseline(&ratings);
}

#[test]
fn padding_is_trimmed_and_a_likely_misspelling_is_reported() {
    let ratings = plain("ids_with_spaces_and_case");
    assert_eq!(ratings.raters().levels().join(" "), "R1 r1 R2 R3 R4");
    for fit in fits(&ratings) {
        assert_noted(&fit, &["\"R1\" / \"r1\"", "misspelling"]);
    }
}

#[test]
fn repeated_rows_wait_for_a_choice() {
    assert_refused(
        try_read("duplicated_rows_identical", &columns()),
        &["same score", "line 146 repeats line 2"],
    );
    assert_refused(
        try_read("duplicated_rows_conflicting", &columns()),
        &["another score", "line 146 repeats line 2"],
    );
    assert_same_as_baseline(&read("duplicated_rows_identical", &columns().repeats(Repeats::Last)));
    let with = |rule| read("duplicated_rows_conflicting", &columns().repeats(rule));
    assert_same_as_baseline(&with(Repeats::First));
    for (rule, count) in [(Repeats::Last, 144), (Repeats::Keep, 147)] {
        for fit in fits(&with(rule)) {
            assert_eq!((fit.ratings().len(), fit.ratings().lines().last()), (count, Some(&148)));
            assert_noted(&fit, &["3 repeated ratings"]);
        }
    }
}

#[test]
fn a_spreadsheet_export_is_its_long_twin() {
    let ratings = read("spreadsheet_export_wide", &Columns::default().wide("criterion", &["content..style"]));
    assert_eq!(
        (&*ratings.raters().levels()[0], ratings.scale()),
        ("Prüfer 1", plain("half_point_scores").scale())
    );
    assert_same_as_baseline(&ratings);
}

#[test]
fn first_and_second_markers_are_the_raters_that_they_name() {
    let ratings =
        read("first_and_second_marker_columns", &Columns::default().markers(&["rater_1", "rater_2"]));
    assert_eq!(ratings.check().workload, plain("baseline").check().workload);
    assert_same_as_baseline(&ratings);
}

#[test]
fn a_header_alone_is_no_ratings() {
    assert_refused(try_read("header_only", &columns()), &["no ratings"]);
}
