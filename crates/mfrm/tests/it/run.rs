//! Requests, as another language would make them: JSON, with values in memory.

use mfrm::request::{Product, Status};
use mfrm::scoring::Query;
use mfrm::table::{ColumnType, Progress};
use mfrm::{Error, Fit, Inputs, Model, Observer, Output, Request, Saved, Simulation};
use serde_json::{Value, json};
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock, Mutex};

static INPUTS: LazyLock<Inputs> = LazyLock::new(|| {
    let inputs = Inputs::default().with("essays", mfrm::example());
    let fit = json!({"command": "fit", "file": "essays", "output": {"hold": true}});
    let mut fitted = mfrm::run(request(fit), inputs.clone(), &Observer::default()).unwrap();
    inputs.with("fit", fitted.held.remove(0)).with("cases", vec![Query::new("Hugo", &["content"], 0.5)])
});

fn request(keys: Value) -> Request {
    serde_json::from_value(keys).unwrap()
}

fn run(keys: Value) -> mfrm::Result<Output> {
    mfrm::run(request(keys), INPUTS.clone(), &Observer::default())
}

/// Cancels once the stage is under way, and gives all that was heard from then on.
fn cancel_in(stage: &'static str, keys: Value) -> Vec<Progress> {
    let heard = Arc::new(Mutex::new(Vec::new()));
    let log = Arc::clone(&heard);
    let observer = Observer::new(move |now| {
        let mut log = log.lock().unwrap();
        if log.is_empty() && (now.stage != stage || now.done == 0) {
            return ControlFlow::Continue(());
        }
        log.push(now);
        ControlFlow::Break(())
    });
    let outcome = mfrm::run(request(keys), INPUTS.clone(), &observer);
    assert!(matches!(outcome, Err(Error::Cancelled)), "{stage}: {:?}", outcome.map(|output| output.status));
    heard.lock().unwrap().clone()
}

#[test]
fn a_request_gives_what_the_typed_api_gives() {
    let fit = Model::shared_raters().fit(&mfrm::example()).unwrap();
    let scored =
        run(json!({"command": "score", "fit": "fit", "scoring": {"level": 0.9, "rules": {"cut": [3]}}}))
            .unwrap();
    let scoring = mfrm::Scoring::new().level(mfrm::Level::new(0.9).unwrap()).cuts([3.0]);
    assert_eq!(scored.tables, scoring.score(&fit).unwrap().tables());
    assert_eq!(
        (scored.main_table().unwrap().name(), &scored.status, scored.held.len()),
        ("decisions", &Status::Done, 0)
    );

    let predicted = run(json!({"command": "predict", "fit": "fit", "file": "cases"})).unwrap();
    assert_eq!(predicted.main_table().unwrap().len(), 1);
    let simulated = run(json!({"command": "simulate", "seed": 4, "simulation": {"persons": 9}})).unwrap();
    let Some(Product::Ratings(ratings)) = simulated.product else { panic!("no ratings") };
    assert_eq!(ratings, Simulation { persons: 9, ..Simulation::default() }.generate(4).unwrap().ratings);
}

#[test]
fn a_fit_in_memory_serves_as_anchors_and_is_drawn_without_a_file() {
    let anchored = run(
        json!({"command": "fit", "file": "essays", "anchors": ["fit"], "output": {"table": ["measures"]}}),
    );
    let statuses = anchored.unwrap().main_table().unwrap().column("status").unwrap().to_vec();
    assert_eq!(statuses, vec![mfrm::Cell::from("anchored"); 4]);
    let drawn = run(json!({"command": "plot", "figure": "raters", "results": ["fit"]})).unwrap();
    assert!(matches!(drawn.product, Some(Product::Figure(drawing)) if drawing.svg().contains("Dagmar")));
}

#[test]
fn an_empty_table_has_the_types_of_a_full_one() {
    let unexpected = |from: f64| {
        let options = json!({"unexpected": from});
        let keys = json!({"command": "diagnose", "fit": "fit", "options": options, "resampling": {"replicates": 19}});
        run(keys).unwrap().tables.get("unexpected").unwrap().clone()
    };
    let (full, empty) = (unexpected(2.0), unexpected(99.0));
    assert!(!full.is_empty() && empty.is_empty());
    for (full, empty) in full.columns().iter().zip(empty.columns()) {
        assert!(empty.kind == full.kind && full.kind != ColumnType::Any, "{}", full.name);
    }
}

#[test]
fn a_refusal_has_a_code_and_fields() {
    for (keys, code, field, value) in [
        (json!({"command": "score", "fit": "essays"}), "no_input", "name", json!("essays")),
        (json!({"command": "check", "file": "essays", "table": ["x"]}), "unknown_table", "name", json!("x")),
        (json!({"command": "check", "file": "absent.csv"}), "io", "path", json!("absent.csv")),
        (
            json!({"command": "check", "file": "a", "columns": {"facet": ["rater"]}}),
            "two_roles",
            "column",
            json!("rater"),
        ),
        (
            json!({"command": "bootstrap", "fit": "fit", "seed": 1, "raters": ["Z"]}),
            "not_a_rater",
            "label",
            json!("Z"),
        ),
    ] {
        let note = run(keys).unwrap_err().note();
        assert_eq!((&*note.code, &note.fields[field]), (code, &value));
    }
    let both = run(json!({"command": "score", "fit": "fit", "roster": "essays", "late": "essays"}));
    assert_eq!(&*both.unwrap_err().note().code, "roster_and_late");
}

#[test]
fn unknown_keys_and_half_a_bootstrap_are_refused() {
    for (keys, complaint) in [
        (json!({"command": "fit", "file": "a", "modle": {}}), "modle"),
        (json!({"command": "fit", "file": "a", "model": {"rater_sds": 1}}), "rater_sds"),
        (json!({"command": "fit", "file": "a", "level": 95}), "between 0 and 1"),
        (json!({"command": "fit", "file": "a", "columns": {"scale": "1..x"}}), "made of numbers"),
        (json!({"command": "dif", "fit": "a", "options": {"factors": []}}), "a factor"),
        (json!({"command": "dif", "fit": "a", "options": {"factors": ["b"], "replicates": 9}}), "seed"),
    ] {
        let error = serde_json::from_value::<Request>(keys).unwrap_err().to_string();
        assert!(error.contains(complaint), "{error}");
    }
}

#[test]
fn a_cancelled_job_stops_at_once_and_writes_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let (output, report) =
        (json!({"save": folder.path().join("result.json")}), json!({"out": folder.path().join("report")}));
    let dif = json!({"factor": ["group"], "seed": 1, "replicates": 100_000});
    let plan = json!({"bootstrap": true, "replicates": 100_000});
    for (stage, keys) in [
        ("fit", json!({"command": "fit", "file": "essays", "output": output})),
        ("profile", json!({"command": "profile", "fit": "fit", "output": output})),
        (
            "bootstrap",
            json!({"command": "bootstrap", "fit": "fit", "seed": 1, "replicates": 100_000, "output": output}),
        ),
        ("laplace", json!({"command": "laplace", "fit": "fit", "draws": 10_000_000, "output": output})),
        (
            "flags",
            json!({"command": "diagnose", "fit": "fit", "resampling": {"replicates": 99_999}, "output": output}),
        ),
        ("dif_bootstrap", json!({"command": "dif", "fit": "fit", "options": dif, "output": output})),
        ("bootstrap", json!({"command": "analyze", "plan": plan, "output": report})),
    ] {
        // Each thread may finish what it has in hand, and a plan may name its next part.
        let threads = std::thread::available_parallelism().unwrap().get();
        let heard = cancel_in(stage, keys);
        assert!(heard.len() <= 2 * threads + 2, "{heard:?}");
    }
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
}

#[test]
fn reading_a_large_file_is_counted_and_can_be_cancelled() {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    let ratings = Simulation { persons: 5000, ..Simulation::default() }.generate(1).unwrap().ratings;
    mfrm::write_ratings(&mut file, &ratings).unwrap();
    let heard = cancel_in(
        "read",
        json!({"command": "check", "file": file.path(), "columns": {"facet": ["criterion"]}}),
    );
    assert!(matches!(heard[..], [Progress { done: ..15_000, total: Some(30_001), .. }]), "{heard:?}");
}

#[test]
fn a_fit_survives_serde_json_and_any_writer() {
    for model in [Model::shared_raters(), Model::fixed_raters(), Model::pairwise(), Model::joint()] {
        let fit = model.partial_credit("criterion").fit(&mfrm::example()).unwrap();
        let from_text: Fit = serde_json::from_str(&serde_json::to_string(&fit).unwrap()).unwrap();
        let from_value: Fit = serde_json::from_value(serde_json::to_value(&fit).unwrap()).unwrap();
        assert_eq!([from_text.tables(), from_value.tables()], [fit.tables(), fit.tables()]);

        let (saved, mut bytes) = (Saved::from(mfrm::Analysis::new(fit, mfrm::Level::default())), Vec::new());
        mfrm::save_to(&mut bytes, &saved).unwrap();
        assert_eq!(mfrm::load_from(&bytes[..]).unwrap().tables(), saved.tables());
        assert_eq!(&*mfrm::load_from(&bytes[..bytes.len() / 2]).unwrap_err().note().code, "damaged");
    }
}

#[test]
fn predicting_and_anonymizing_can_be_cancelled_midway() {
    let folder = tempfile::tempdir().unwrap();
    let cases = folder.path().join("cases.csv");
    std::fs::write(&cases, format!("rater,criterion\n{}", "Hugo,content\n".repeat(5000))).unwrap();
    let heard =
        cancel_in("predictions", json!({"command": "predict", "fit": "fit", "file": cases, "ability": "0"}));
    assert!(matches!(heard[..], [Progress { done: ..2500, total: Some(5000), .. }]), "{heard:?}");
    let output = json!({"out": folder.path().join("report")});
    let keys = json!({"command": "report", "results": ["fit"], "anonymize": true, "output": output});
    assert_eq!(cancel_in("anonymize", keys).len(), 1);
}

#[test]
fn a_cancelled_save_leaves_the_earlier_file_and_a_load_counts_its_bytes() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("fit.json");
    run(json!({"command": "fit", "file": "essays", "output": {"save": path}})).unwrap();
    let earlier = std::fs::read(&path).unwrap();
    let heard = cancel_in("load", json!({"command": "score", "fit": path}));
    assert!(
        matches!(heard[..], [Progress { total, .. }] if total == Some(earlier.len() as u64)),
        "{heard:?}"
    );

    // The third look comes after the first block is written.
    let looks = AtomicUsize::new(0);
    let observer = Observer::new(move |_| match looks.fetch_add(1, Ordering::Relaxed) {
        0 | 1 => ControlFlow::Continue(()),
        _ => ControlFlow::Break(()),
    });
    let other = Saved::from(mfrm::score(mfrm::load_fit(&path).unwrap().fit()).unwrap());
    let error = mfrm::save_observed(&path, &other, mfrm::Existing::Overwrite, &observer).unwrap_err();
    assert_eq!(&*error.note().code, "cancelled");
    assert_eq!((std::fs::read(&path).unwrap(), folder.path().read_dir().unwrap().count()), (earlier, 1));
}
