//! `mfrm check`, and through it the options and habits that all commands share.

use crate::{program, run};
use serde_json::{Value, json};
use std::io::Write;

const MARKS: &str = "id;marker;x;y\nAna;Kim;-1;0\nAna;Lee;0;-9\nBen;Max;1;-1\n";
const CHECK: &str =
    "check - --person id --rater marker --wide task=x..y --scale -1..1 --missing-codes -9 --missing omit";

#[test]
fn results_go_to_standard_output_and_notes_to_standard_error() {
    let run = run(&format!("{CHECK} --format json --table usage,members --threads 1"), MARKS);
    assert_eq!(run.status, Some(0));
    assert!(
        run.stderr
            .starts_with("Read 5 ratings of 2 persons (id) by 3 raters (marker); facet task with 2 levels.")
    );
    assert!(run.stderr.contains("note: The design is not linked"));
    let tables = &serde_json::from_str::<Value>(&run.stdout).unwrap()["tables"];
    assert_eq!(tables.as_object().unwrap().len(), 2);
    assert_eq!((&tables["usage"][0]["omitted"], &tables["usage"][0]["linked"]), (&json!(1), &json!(false)));
    assert_eq!(tables["members"][4], json!({"subset": 2, "role": "person", "label": "Ben"}));
}

#[test]
fn csv_is_the_main_table_unless_one_is_named() {
    let csv = |options: &str| run(&format!("{CHECK} --format csv{options}"), MARKS);
    assert!(csv("").stdout.starts_with("facet,level,ratings,"));
    assert!(csv(" --table subsets").stdout.starts_with("subset,"));
    assert!(csv(" --table usage,subsets").stderr.contains("CSV holds one table"));
    assert!(csv(" --table nothing").stderr.contains("usage, subsets, workload"));
}

#[test]
fn a_refusal_exits_with_one_and_wrong_usage_with_two() {
    let refused = run("check -", MARKS);
    assert_eq!((refused.status, refused.stdout.as_str()), (Some(1), ""));
    assert!(refused.stderr.starts_with("error: standard input: there is no column \"person\""));
    assert_eq!(run("check absent.csv", "").status, Some(1));
    assert_eq!(run("check - --scale 4..0", MARKS).status, Some(2));
    assert_eq!(run("check - --repeats sometimes", MARKS).status, Some(2));
}

#[test]
fn a_closed_pipe_ends_the_program_quietly() {
    for format in ["table", "csv", "json"] {
        let mut child = program(&format!("{CHECK} --format {format}")).spawn().unwrap();
        drop(child.stdout.take());
        child.stdin.take().unwrap().write_all(MARKS.as_bytes()).unwrap();
        let output = child.wait_with_output().unwrap();
        assert!(output.status.success() && !String::from_utf8_lossy(&output.stderr).contains("error"));
    }
}

#[test]
fn completions_know_the_options() {
    assert!(run("completions bash", "").stdout.contains("--missing-codes"));
}
