//! `mfrm diagnose` and `mfrm bias`.

use crate::{Run, program, run};
use serde_json::Value;
use tempfile::TempDir;

/// A folder that holds the example's fit as `fit.json`.
fn folder(method: &str) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("essays.csv"), run("example", "").stdout).unwrap();
    let fit = format!("fit essays.csv --facet criterion --factor group --method {method} --save fit.json");
    assert_eq!(run_in(&folder, &fit).status, Some(0));
    folder
}

fn run_in(folder: &TempDir, arguments: &str) -> Run {
    let output = program(arguments).current_dir(folder).output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Run { status: output.status.code(), stdout, stderr }
}

fn tables(folder: &TempDir, arguments: &str) -> Value {
    let printed = run_in(folder, &format!("{arguments} --format json"));
    assert_eq!(printed.status, Some(0), "{}", printed.stderr);
    serde_json::from_str::<Value>(&printed.stdout).unwrap()["tables"].take()
}

#[test]
fn the_examples_erratic_rater_is_flagged_by_default_under_every_method() {
    for (method, basis) in
        [("shared", "predictive"), ("fixed", "predictive"), ("pairwise", "pairwise"), ("joint", "plug_in")]
    {
        let tables = tables(&folder(method), "diagnose fit.json");
        let flagged = tables["fit"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|row| row["flag"].as_str().is_some_and(|flag| flag != "none"));
        assert_eq!(
            flagged.map(|row| (&row["level"], &row["basis"])).collect::<Vec<_>>(),
            [(&"Hugo".into(), &basis.into())]
        );
        let contract = [
            ("fit", "facet level count infit outfit fair_average"),
            ("separation", "facet reliability separation strata"),
            ("agreement", "rater opportunities exact expected"),
        ];
        for (table, columns) in contract {
            assert!(columns.split(' ').all(|column| tables[table][0].get(column).is_some()), "{table}");
        }
    }
}

#[test]
fn single_ratings_are_saved_only_when_asked_for() {
    let folder = folder("shared");
    let holds = |options: &str| {
        run_in(&folder, &format!("diagnose fit.json --save saved.json --overwrite{options}"));
        let tables = mfrm::load(folder.path().join("saved.json")).unwrap().tables();
        assert!(tables.get("information").is_some());
        tables.get("residuals").map(mfrm::Table::len)
    };
    assert_eq!([holds(""), holds(" --rows 1,5-9"), holds(" --table residuals")], [None, Some(6), Some(1440)]);
}

#[test]
fn results_do_not_depend_on_the_threads() {
    let folder = folder("pairwise");
    let with = |threads| {
        tables(
            &folder,
            &format!("diagnose fit.json --table flags,item_trait --replicates 19 --threads {threads}"),
        )
    };
    assert_eq!(with(1), with(3));
}

#[test]
fn bias_has_a_row_for_each_pair_and_mistakes_are_named() {
    let folder = folder("shared");
    let tables = tables(&folder, "bias fit.json --between rater,group");
    assert_eq!(["bias", "bias_contrasts"].map(|table| tables[table].as_array().unwrap().len()), [16, 8]);
    let mistakes = [
        ("bias fit.json --between rater,task", 1, "task"),
        ("bias fit.json --between rater", 2, "rater,criterion"),
        ("diagnose fit.json --rows 9-5", 2, "1,5-9"),
        ("diagnose fit.json --persons nobody", 1, "nobody"),
    ];
    for (arguments, status, named) in mistakes {
        let printed = run_in(&folder, arguments);
        assert!(printed.status == Some(status) && printed.stderr.contains(named), "{}", printed.stderr);
    }
}
