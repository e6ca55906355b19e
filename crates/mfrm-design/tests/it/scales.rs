use crate::build;
use mfrm_design::{Columns, DataError, Ratings, Scale};

/// Ratings in which each score comes so many times.
fn tallied(columns: &Columns, scores: &[(&str, usize)]) -> Result<Ratings, DataError> {
    let scores = scores.iter().flat_map(|&(score, count)| std::iter::repeat_n(score, count));
    build(
        columns,
        &scores.enumerate().map(|(person, score)| format!("{person} r {score}")).collect::<Vec<_>>(),
    )
}

fn inferred(scores: &[(&str, usize)]) -> Result<String, DataError> {
    Ok(tallied(&Columns::default(), scores)?.scale().to_string())
}

#[test]
fn an_undeclared_scale_is_the_evenly_spaced_run() {
    for (scores, scale) in [
        (&[("1", 9), ("2", 9), ("4", 9)][..], "1..4"),
        (&[("2,5", 9), ("3.0", 9), ("3", 9), ("3.5", 9)], "2.5..3.5:0.5"),
        (&[("0", 9), ("5", 9), ("15", 9), ("10", 9)], "0..15:5"),
        (&[("-2", 9), ("-1", 9), ("0", 9)], "-2..0"),
        (&[("0.1", 9), ("0.2", 9), ("0.30000000000000004", 9)], "0.1..0.3:0.1"),
        (&[("0", 500), ("1", 1)], "0..1"),
        (&[("0", 1), ("1", 500), ("2", 1)], "0..2"),
        (&[("0", 49), ("0.5", 2), ("1", 49)], "0..1:0.5"),
        (&[("2", 5)], "2..2"),
    ] {
        assert_eq!(inferred(scores).as_deref(), Ok(scale));
    }
}

#[test]
fn scores_beyond_two_unused_categories_are_refused() {
    for (scores, strays) in [
        (&[("0", 9), ("1", 9), ("2", 9), ("5", 3)][..], 3),
        (&[("-99", 2), ("1", 9), ("2", 9), ("33", 1)], 3),
        (&[("3", 50), ("33", 1)], 1),
        (&[("0", 9), ("1", 9), ("2", 9), ("1e300", 2)], 2),
    ] {
        let Err(DataError::StrayScores { culprits, .. }) = inferred(scores) else { panic!("{scores:?}") };
        assert_eq!(culprits.count, strays);
    }
}

#[test]
fn a_spacing_that_rests_on_few_ratings_is_refused() {
    for (scores, expected) in [
        (&[("1", 3), ("2", 3), ("2.5", 1), ("3", 3)][..], (1.0, 1)),
        (&[("0", 50), ("0.5", 2), ("1", 49)], (1.0, 2)),
        (&[("0", 99), ("5", 99), ("7", 1), ("7.5", 1), ("10", 99)], (5.0, 2)),
    ] {
        let Err(DataError::StraySpacing { spacing, culprits, .. }) = inferred(scores) else {
            panic!("{scores:?}")
        };
        assert_eq!((spacing, culprits.count), expected);
    }
}

#[test]
fn a_lone_minus_one_must_be_declared() {
    let scores = [("-1", 9), ("0", 9), ("1", 9)];
    assert!(matches!(inferred(&scores), Err(DataError::LoneMinusOne { scale, .. }) if scale == "-1..1"));
    let declared = tallied(&Columns::default().scale("-1..1".parse().unwrap()), &scores).unwrap();
    assert_eq!(declared.categories()[0], 0);
}

#[test]
fn words_need_their_order() {
    let scores = [("Good", 1), ("poor", 1), ("NA", 1)];
    assert!(matches!(inferred(&scores[..2]), Err(DataError::UnorderedWords { .. })));
    assert!(matches!(inferred(&[("1", 9), ("2", 9), ("abs", 1)]), Err(DataError::NotNumbers { .. })));
    let declared = tallied(&Columns::default().scale("NA,poor,fair,good".parse().unwrap()), &scores).unwrap();
    assert_eq!(declared.categories(), [3, 1, 0]);
}

#[test]
fn declarations_print_as_they_parse() {
    for text in ["0..4", "-3..3", "1..6:0.5", "0..1:0.1", "0..200", "poor,fair,good", "0,1,3", "5,4,3"] {
        assert_eq!(text.parse::<Scale>().unwrap().to_string(), text);
    }
    assert_eq!("0, 5, 10".parse::<Scale>().unwrap().to_string(), "0..10:5");
    for text in [
        "", "4", "4..0", "0..201", "0..1:0.3", "0..4:0", "0..4:-1", "a..b", "a,A", "1,1.0", "a,,b",
        "0..1e300",
    ] {
        assert!(matches!(text.parse::<Scale>(), Err(DataError::BadScale { .. })), "{text}");
    }
}

#[test]
fn there_are_at_most_201_categories() {
    let numbers: Vec<String> = (0..5000).map(|score| score.to_string()).collect();
    let scores: Vec<_> = numbers.iter().map(|score| (score.as_str(), 2)).collect();
    assert_eq!(inferred(&scores[..201]).as_deref(), Ok("0..200"));
    assert!(matches!(inferred(&scores[..202]), Err(DataError::TooManyCategories { .. })));
    assert!(matches!(inferred(&scores), Err(DataError::TooManyCategories { .. })));
}
