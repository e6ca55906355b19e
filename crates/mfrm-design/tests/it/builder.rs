use crate::build;
use mfrm_design::{Columns, DataError, FacetId, Missing, Place, Ratings, Repeats, Scale, limits};

fn scaled() -> Columns {
    Columns::default().scale(Scale::counting(4))
}

fn labels(levels: &[mfrm_table::Label]) -> Vec<&str> {
    levels.iter().map(|level| &**level).collect()
}

#[test]
fn labels_are_trimmed_text_in_natural_order() {
    let ratings = build(&scaled(), &["7 R10 0", "007 R2\u{a0} 1", "NA \tR2 2"]).unwrap();
    assert_eq!(labels(ratings.persons().levels()), ["007", "7", "NA"]);
    assert_eq!(labels(ratings.raters().levels()), ["R2", "R10"]);
    assert_eq!(ratings.persons().codes(), [1, 0, 2]);
    assert_eq!(ratings.raters().codes(), [1, 0, 0]);
    assert_eq!(ratings.raters().level("R10"), Some(1));
    assert!(ratings.notes()[0].contains(r#""007" / "7""#));
}

#[test]
fn an_accent_typed_in_two_ways_is_one_label() {
    let ratings = build(&scaled(), &["a Zoe\u{308} 0", "b Zo\u{eb} 1", "c Zoe\u{308} 1"]).unwrap();
    assert_eq!(labels(ratings.raters().levels()), ["Zo\u{eb}"]);
}

#[test]
fn labels_that_may_not_be_persons_are_pointed_out() {
    for label in ["Median", "NA", "1.23457E+15"] {
        let ratings = build(&scaled(), &["a r 0", &format!("{label} r 1")]).unwrap();
        assert!(ratings.notes()[0].starts_with(&format!("\"{label}\" is read as a level of person")));
    }
}

#[test]
fn faults_are_reported_together() {
    let Err(DataError::Several { problems }) = build(&scaled(), &["_ r 0", "a #N/A 1", "a r 7", "b r _"])
    else {
        panic!("four faults")
    };
    let messages: Vec<String> = problems.iter().map(ToString::to_string).collect();
    assert_eq!(messages.len(), 4);
    for (message, place) in messages.iter().zip(["row 1.", "row 2 (\"#N/A\")", "row 3 (\"7\")", "row 4."]) {
        assert!(message.contains(place), "{message}");
    }
}

#[test]
fn many_bad_rows_make_one_short_message() {
    let rows: Vec<String> = (0..500).map(|person| format!("{person} r 9")).collect();
    let message = build(&scaled(), &rows).unwrap_err().to_string();
    assert!(message.contains("and 490 more") && message.len() < 400, "{message}");
}

#[test]
fn omitted_ratings_keep_their_rows_and_labels() {
    let columns = scaled().missing_codes(["9", "abs"]).missing(Missing::Omit);
    let ratings = build(&columns, &["a r 9.0", "b r 2", "c s ABS", "b s n/a", "d s 0"]).unwrap();
    assert_eq!((ratings.rows(), ratings.categories()), (&[2, 5][..], &[2, 0][..]));
    let omitted: Vec<_> = ratings.omitted().iter().map(|gap| (gap.row, gap.person, gap.levels[0])).collect();
    assert_eq!(omitted, [(1, 0, 0), (3, 2, 1), (4, 1, 1)]);
    assert_eq!(ratings.by_person().iter().map(<[u32]>::len).collect::<Vec<_>>(), [0, 1, 0, 1]);
}

#[test]
fn a_roster_may_have_one_rating_or_none_scored() {
    let columns = build(&scaled(), &["a r 0"]).unwrap().roster_columns();
    assert_eq!(build(&columns, &["z r 3"]).unwrap().categories(), [3]);
    let unscored = build(&columns, &["z r _"]).unwrap();
    assert_eq!((unscored.len(), unscored.check().usage.omitted), (0, 1));
}

#[test]
fn repeats_follow_their_rule() {
    let rows = ["a r 0", "b r 1", "a r 2", "a s 1", "a r 3"];
    let with = |rule| build(&scaled().repeats(rule), &rows);
    assert_eq!(with(Repeats::First).unwrap().rows(), [1, 2, 4]);
    assert_eq!(with(Repeats::Last).unwrap().rows(), [2, 4, 5]);
    assert_eq!(with(Repeats::Keep).unwrap().categories(), [0, 1, 2, 1, 3]);
    assert_eq!(with(Repeats::Last).unwrap().usage().repeats_dropped, 2);
    let Err(DataError::Repeated { count: 2, conflicting: 2, pairs, .. }) = with(Repeats::Fail) else {
        panic!("refused")
    };
    assert_eq!(pairs, [[Place::Row(1), Place::Row(3)], [Place::Row(1), Place::Row(5)]]);
}

#[test]
fn a_missing_score_does_not_displace_a_real_one() {
    let ratings =
        build(&scaled().missing(Missing::Omit).repeats(Repeats::Last), &["a r 2", "a r _"]).unwrap();
    assert_eq!((ratings.categories(), ratings.repeats()), (&[2][..], 0));
}

#[test]
fn a_factor_belongs_to_the_person() {
    let columns = scaled().facet("task").factor("l1");
    let ratings = build(&columns, &["b r t _ 0", "c r t _ 1", "a r t fr 1", "b s t de 2"]).unwrap();
    assert_eq!(ratings.factors()[0].codes(), [Some(1), Some(0), None]);
    assert_eq!(ratings.find_facet(" TASK"), Some(FacetId(1)));
    let message = build(&columns, &["a r t de 0", "a s t fr 1"]).unwrap_err().to_string();
    assert!(message.contains(r#""a" is "de" at row 1 but "fr" at row 2"#), "{message}");
}

#[test]
fn options_are_checked_first() {
    assert!(matches!(Ratings::builder(&Columns::default().facet("Rater")), Err(DataError::TwoRoles { .. })));
    let many = (0..=limits::FACETS).fold(Columns::default(), |columns, n| columns.facet(&format!("f{n}")));
    assert!(matches!(Ratings::builder(&many), Err(DataError::TooManyFacets { found: 21 })));
    assert!(matches!(build(&scaled().facet("task"), &["a r 1"]), Err(DataError::WrongWidth { .. })));
}

#[test]
fn the_rater_past_the_limit_is_refused_on_arrival() {
    let mut builder = Ratings::builder(&scaled()).unwrap();
    (0..limits::LEVELS).for_each(|rater| builder.push("a", &rater.to_string(), &[], 1).unwrap());
    assert!(matches!(builder.push("a", "one more", &[], 1), Err(DataError::TooManyLevels { .. })));
}

#[test]
fn anonymous_ratings_name_no_person() {
    let columns = scaled().wide("person", &["Zelda..zelda"]).missing(Missing::Omit);
    let ratings = build(&columns, &["Zelda R1 0", "zelda r1 1", "Quincy R1 _"]).unwrap();
    let anonymous = ratings.anonymized();
    let everything = serde_json::to_string(&(&anonymous, anonymous.check())).unwrap().to_lowercase();
    assert!(!everything.contains("zelda") && !everything.contains("quincy"));
    assert!(
        anonymous.persons().codes().is_sorted()
            && anonymous.lines() == [0, 0]
            && anonymous.omitted()[0].line == 0
    );
    assert_eq!((ratings.notes().len(), anonymous.notes()), (2, &ratings.notes()[..1]));
}

#[test]
fn kept_columns_may_have_another_role_and_must_not_change_within_a_person() {
    let columns = scaled().factor("class").keep("name").keep("class");
    let mut builder = Ratings::builder(&columns).unwrap();
    builder.push("7", "R1", &["4b", "", "4b"], 1).unwrap();
    builder.push("7", "R2", &["4b", "Ana", "4b"], 2).unwrap();
    let refusal = builder.push("7", "R3", &["4b", "Anna", "4b"], 2).unwrap_err().to_string();
    assert!(refusal.contains("kept column \"name\"") && refusal.contains("\"Anna\""), "{refusal}");
    let ratings = builder.finish().unwrap();
    let kept: Vec<&str> = ratings.kept().iter().map(|column| &**column.label_of(0).unwrap()).collect();
    assert_eq!(kept, ["Ana", "4b"]);
    let anonymous = serde_json::to_string(&ratings.anonymized()).unwrap();
    assert!(
        !anonymous.contains("Ana") && !anonymous.contains("4b"),
        "a group of one is a name too: {anonymous}"
    );
}
