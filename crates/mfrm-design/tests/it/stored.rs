use crate::build;
use mfrm_design::{Columns, DataError, Facet, Missing, Ratings, Scale};
use serde_json::{Value, json};

fn sample() -> Ratings {
    let columns = Columns::default()
        .facet("task")
        .factor("l1")
        .covariate("age")
        .covariate("site")
        .missing(Missing::Omit);
    build(
        &columns.scale("lo,mid,hi".parse().unwrap()),
        &["a r t de 9 x lo", "a s u de 9 x hi", "b r u fr 8 y _", "B s t _ 7 y mid"],
    )
    .unwrap()
}

/// The JSON pointer of every value inside `value`.
fn pointers(value: &Value, at: &str) -> Vec<String> {
    let inner: Vec<(String, &Value)> = match value {
        Value::Array(items) => {
            items.iter().enumerate().map(|(n, item)| (format!("{at}/{n}"), item)).collect()
        }
        Value::Object(fields) => fields.iter().map(|(key, field)| (format!("{at}/{key}"), field)).collect(),
        _ => Vec::new(),
    };
    inner.iter().flat_map(|(at, value)| pointers(value, at)).chain([at.to_owned()]).collect()
}

#[test]
fn ratings_survive_json() {
    assert_eq!(
        serde_json::from_str::<Ratings>(&serde_json::to_string(&sample()).unwrap()).unwrap(),
        sample()
    );
}

#[test]
fn edited_ratings_are_refused_or_usable() {
    let original = serde_json::to_value(sample()).unwrap();
    let mut refused = 0;
    for pointer in pointers(&original, "") {
        for edit in [
            json!(0),
            json!(3),
            json!(255),
            json!(u32::MAX),
            json!(-1e308),
            json!(""),
            json!([]),
            json!(null),
        ] {
            let mut edited = original.clone();
            *edited.pointer_mut(&pointer).unwrap() = edit;
            match serde_json::from_value::<Ratings>(edited) {
                Ok(ratings) => drop((ratings.describe(), ratings.anonymized().check().tables())),
                Err(_) => refused += 1,
            }
        }
    }
    assert!(refused > 0);
}

#[test]
fn coded_columns_are_checked() {
    let facet = |name, labels: &[&str], codes: &[u32]| {
        Facet::new(name, labels.iter().map(|&label| label.into()).collect(), codes.into())
    };
    let coded = |raters, categories: &[u8]| {
        Ratings::from_codes(
            facet("person", &["a"], &[0, 0]),
            vec![raters],
            vec![],
            Scale::counting(2),
            categories.into(),
        )
    };
    assert_eq!(coded(facet("rater", &["s", "r"], &[0, 1]), &[0, 1]).unwrap().raters().level("s"), Some(0));
    for outcome in [
        coded(facet("rater", &["r", "s"], &[0, 2]), &[0, 1]),
        coded(facet("rater", &["r", "r"], &[0, 1]), &[0, 1]),
        coded(facet("rater", &["r", "s"], &[0]), &[0, 1]),
        coded(facet("rater", &["r", "s"], &[0, 1]), &[0, 2]),
    ] {
        assert!(matches!(outcome, Err(DataError::Inconsistent { .. })));
    }
}
