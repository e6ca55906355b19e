use crate::build;
use mfrm_design::{Columns, CovariateValues, DataError, Disguise, Ratings};

/// One person for each value, whose score is their position.
fn with_values(values: &str) -> Result<Ratings, DataError> {
    let rows: Vec<String> =
        values.split(' ').enumerate().map(|(n, value)| format!("p{n} r {value} {}", n % 200)).collect();
    build(&Columns::default().covariate("x").scale(mfrm_design::Scale::counting(200)), &rows)
}

fn categorical(levels: &[&str], codes: &[u32]) -> CovariateValues {
    CovariateValues::Categorical {
        levels: levels.iter().map(|&level| level.into()).collect(),
        codes: codes.into(),
    }
}

#[test]
fn covariates_are_numbers_or_categories_in_the_order_of_the_persons() {
    let columns = Columns::default().factor("site").covariate("age").covariate("site").keep("age");
    let rows = ["b r S10 9,5 S10 _ 0", "a r S2 NA S2 _ 1", "a s S2 -3 _ _ 1", "b s _ 9.50 S10 _ 0"];
    let ratings = build(&columns, &rows).unwrap();
    assert_eq!(ratings.covariates()[0].values, CovariateValues::Numeric(vec![-3.0, 9.5]));
    assert_eq!(ratings.covariates()[1].values, categorical(&["S2", "S10"], &[0, 1]));
    assert!(ratings.describe().contains("covariate age as a number; covariate site with 2 levels"));
    assert!(ratings.roster_columns().covariates.is_empty());
    assert_eq!(ratings.with_categories(vec![1, 0, 0, 1]).covariates(), ratings.covariates());
}

#[test]
fn unusable_covariates_are_refused_with_their_cause() {
    let many: Vec<String> = (0..303).map(|n| format!("S{}", n % 101)).collect();
    for (values, cause) in [
        ("1 2 absent 4", "a number for most persons, but not at row 3 (\"absent\")"),
        ("1 2 1e200 4", "but not at row 3"),
        ("1 _ 3 #N/A", "no value for 2 persons: row 2 (\"p1\"), row 4 (\"p3\")"),
        ("_ NA", "no value for 2 persons"),
        ("2 2,0 2", "is \"2\" for every person"),
        ("a a a", "is \"a\" for every person"),
        ("a b c d e e", "5 categories among 6 persons"),
        (&many.join(" "), "101 categories among 303 persons"),
    ] {
        let message = with_values(values).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
    let columns = Columns::default().covariate("x");
    assert!(matches!(build(&columns, &["a r 1 0", "a s 2 1"]), Err(DataError::CovariateVaries { .. })));
    assert!(matches!(columns.facet("X").check(), Err(DataError::TwoRoles { .. })));
}

#[test]
fn coded_covariates_are_checked() {
    let ratings = with_values("1 2 3").unwrap();
    for values in [
        CovariateValues::Numeric(vec![1.0, 2.0]),
        CovariateValues::Numeric(vec![1.0, 2.0, f64::NAN]),
        categorical(&["a", "b"], &[0, 1, 2]),
        categorical(&["a", "b", "c"], &[0, 1, 1]),
        categorical(&["a", "a"], &[0, 1, 1]),
    ] {
        assert!(ratings.with_covariates(vec![mfrm_design::Covariate { name: "x".into(), values }]).is_err());
    }
    assert!(ratings.with_covariates(Vec::new()).unwrap().columns().covariates.is_empty());
}

#[test]
fn a_disguise_leaves_no_value_to_one_person() {
    let disguised = |values| {
        let ratings = with_values(values).unwrap();
        let disguised = Disguise::of(&ratings).apply(&ratings);
        let ratings = disguised.ratings;
        let mut values = vec![String::new(); ratings.len()];
        for (&person, &was) in ratings.persons().codes().iter().zip(ratings.categories()) {
            values[usize::from(was)] = match ratings.covariates().first().map(|own| &own.values) {
                Some(CovariateValues::Numeric(numbers)) => numbers[person as usize].to_string(),
                Some(CovariateValues::Categorical { levels, codes }) => {
                    levels[codes[person as usize] as usize].to_string()
                }
                None => "_".into(),
            };
        }
        (values.join(" "), disguised.keeps_levels)
    };
    assert_eq!(disguised("0.1 7 0.1 7 0.1"), ("0.1 7 0.1 7 0.1".into(), true));
    assert_eq!(disguised("70 1 2 5 5 10 10"), ("30 1.5 1.5 5 5 30 30".into(), false));
    assert_eq!(disguised("0 0 1 0"), ("_ _ _ _".into(), false));
    assert_eq!(disguised("a b a b"), ("a b a b".into(), true));
    assert_eq!(disguised("a b a b Kim a"), ("a b a b Group 1 a".into(), false));
}
