//! `mfrm fit`.

use crate::run;
use serde_json::Value;

fn fit(options: &str) -> crate::Run {
    run(format!("fit - --facet criterion {options}").trim_end(), &run("example", "").stdout)
}

#[test]
fn the_tables_have_their_documented_columns() {
    let printed = fit("--format json");
    assert_eq!(printed.status, Some(0));
    let tables = &serde_json::from_str::<Value>(&printed.stdout).unwrap()["tables"];
    let contract = [
        (
            "summary",
            "method ratings omitted persons raters log_likelihood person_mean person_sd rater_sd ready",
        ),
        (
            "checks",
            "max_gradient zero_variance_score person_zero_variance_score log_likelihood_difference gradient_difference",
        ),
        ("measures", "facet level estimate se lower upper"),
        ("steps", "scale score estimate se threshold"),
        ("populations", "facet mean sd se estimated at_boundary"),
        ("raters", "rater persons estimate conditional_sd prediction_se lower upper"),
    ];
    for (table, columns) in contract {
        assert!(
            columns.split(' ').all(|column| tables[table][0].get(column).is_some()),
            "{table}: {}",
            tables[table][0]
        );
    }
}

#[test]
fn a_fit_that_is_not_ready_is_printed_with_status_3() {
    let printed = fit("--gauss-hermite 7 --format csv --table summary");
    assert_eq!(printed.status, Some(3));
    assert!(printed.stdout.contains(",false,") && printed.stderr.contains("not ready"));
}

#[test]
fn a_refusal_and_wrong_usage_have_their_own_statuses() {
    assert_eq!(fit("--partial-credit task").status, Some(1));
    assert_eq!(fit("--method bayes").status, Some(2));
    assert_eq!(fit("--level 95").status, Some(2));
}

#[test]
fn a_saved_fit_is_not_replaced_unasked_and_gives_the_same_intervals() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("fit.json").display().to_string();
    let fresh = fit(&format!("--save {file} --format csv"));
    assert_eq!(fit(&format!("--save {file} --method fixed")).status, Some(1));
    assert_eq!(run(&format!("intervals {file} --format csv --table raters"), "").stdout, fresh.stdout);
    assert_eq!(fit(&format!("--save {file} --method fixed --overwrite")).status, Some(0));
}
