//! What a script gets under `--format json`.

use crate::run;
use serde_json::{Value, json};

const RATINGS: &str = "person,rater,score\nA,R1,1\nA,R2,0\nB,R1,0\nB,R2,1\nB,R2,1\n";

#[test]
fn output_has_its_version_its_types_and_whole_notes() {
    let done = run("check - --repeats first --format json", RATINGS);
    let output: Value = serde_json::from_str(&done.stdout).unwrap();
    assert_eq!((&output["version"], output.get("error")), (&json!(1), None));
    assert_eq!(output["columns"]["usage"][0], json!({"name": "input", "type": "integer"}));
    let (text, fields) = (&output["notes"][0], json!({"count": 1, "rule": "first"}));
    assert_eq!(
        output["typed_notes"][0],
        json!({"code": "repeats", "severity": "remark", "fields": fields, "text": text})
    );
}

#[test]
fn an_error_is_json_too_with_the_usual_line_and_status() {
    for (arguments, status, code) in [("check -", 1, "repeated"), ("check - --repeats some", 2, "usage")] {
        let (plain, refused) = (run(arguments, RATINGS), run(&format!("{arguments} --format json"), RATINGS));
        assert_eq!((refused.status, &refused.stderr, &*plain.stdout), (Some(status), &plain.stderr, ""));
        let error = &serde_json::from_str::<Value>(&refused.stdout).unwrap()["error"];
        assert_eq!((&error["code"], &error["severity"]), (&json!(code), &json!("error")));
        let text = error["text"].as_str().unwrap();
        assert!(text.contains("--repeats") && plain.stderr.starts_with(&format!("error: {text}")), "{text}");
        if code == "repeated" {
            assert_eq!(error["fields"]["pairs"], json!([[{"line": 5}, {"line": 6}]]));
        }
    }
}
