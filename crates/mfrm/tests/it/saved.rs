//! Files saved by every released format version must open whole.
//!
//! Each folder under `tests/data/saved` holds one version's files, and beside each the JSON tables that
//! the program printed when it wrote them. They are never regenerated.

use serde_json::Value;
use std::path::Path;

#[test]
fn every_saved_sample_gives_the_values_that_it_was_saved_with() {
    let mut kinds = std::collections::BTreeSet::new();
    for folder in Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data/saved").read_dir().unwrap() {
        for file in folder.unwrap().path().read_dir().unwrap().map(|entry| entry.unwrap().path()) {
            if file.extension().is_none_or(|extension| extension != "json") {
                continue;
            }
            let saved = mfrm::load(&file).unwrap();
            let mut printed = Vec::new();
            mfrm::write_json(&mut printed, &saved.tables()).unwrap();
            let now: Value = serde_json::from_slice(&printed).unwrap();
            let then: Value =
                serde_json::from_slice(&std::fs::read(file.with_extension("tables")).unwrap()).unwrap();
            assert_kept(&then["tables"], &now["tables"], &file.display().to_string());
            kinds.insert(saved.kind());
        }
    }
    assert!(kinds.len() >= 12, "{kinds:?}");
}

/// A later release may add tables and columns. What it derives on loading may differ by rounding.
fn assert_kept(then: &Value, now: &Value, place: &str) {
    match then {
        Value::Object(fields) => {
            fields.iter().for_each(|(name, then)| assert_kept(then, &now[name], &format!("{place} {name}")))
        }
        Value::Array(rows) => {
            rows.iter().enumerate().for_each(|(row, then)| assert_kept(then, &now[row], place))
        }
        Value::Number(number) => {
            let (then, now) = (number.as_f64().unwrap(), now.as_f64().expect(place));
            assert!((then - now).abs() <= 1e-9 * (1.0 + then.abs()), "{place}: {then} is now {now}");
        }
        _ => assert_eq!(then, now, "{place}"),
    }
}
