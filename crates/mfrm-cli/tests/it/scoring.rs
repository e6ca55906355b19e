use crate::{Run, program};
use serde_json::Value;
use tempfile::TempDir;

/// A folder with the example's ratings and their shared and fixed fits.
struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        folder.write("essays.csv", &folder.run("example").stdout);
        for method in ["shared", "fixed"] {
            folder
                .tables(&format!("fit essays.csv --facet criterion --method {method} --save {method}.json"));
        }
        folder
    }

    fn write(&self, name: &str, text: &str) {
        std::fs::write(self.0.path().join(name), text).unwrap();
    }

    fn run(&self, arguments: &str) -> Run {
        let output = program(arguments).current_dir(&self.0).output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Run { status: output.status.code(), stdout, stderr }
    }

    fn tables(&self, arguments: &str) -> Value {
        let done = self.run(&format!("{arguments} --format json"));
        assert_eq!(done.status, Some(0), "{}", done.stderr);
        serde_json::from_str::<Value>(&done.stdout).unwrap()["tables"].take()
    }

    #[track_caller]
    fn refuses(&self, arguments: &str, cause: &str) {
        let refused = self.run(arguments);
        assert!(refused.status == Some(1) && refused.stderr.contains(cause), "{}", refused.stderr);
    }
}

#[test]
fn a_saved_fit_scores_as_the_library_does() {
    let (folder, fit) = (Folder::new(), mfrm::Model::shared_raters().fit(&mfrm::example()).unwrap());
    let printed = folder.tables("score shared.json --persons S002 --cut 3 --save scores.json");
    let scores = mfrm::Scoring::new().persons(["S002"]).cuts([3.0]).score(&fit).unwrap();
    assert_eq!(printed["persons"][0]["estimate"].as_f64(), scores.persons[0].estimate.value());
    assert_eq!(
        printed["decisions"][0]["probability_above"].as_f64(),
        scores.decisions()[0].probability_above.value()
    );
    // The example has a factor, which the program was not told of.
    let mut tables = scores.tables();
    tables.tables.retain(|table| table.name() != "groups");
    assert_eq!(mfrm::load(folder.0.path().join("scores.json")).unwrap().tables(), tables);
    folder.refuses("score scores.json", "where a fit is needed");
}

#[test]
fn late_candidates_may_have_one_rating_or_none() {
    let folder = Folder::new();
    folder.write("late.csv", "person,rater,criterion,score\nZoe,Dagmar,content,4\nYan,Amara,content,\n");
    let persons = &folder.tables("score shared.json --late late.csv")["persons"];
    assert!(persons[0]["status"] == "prior_only" && persons[0]["fair_average"].is_null());
    assert!(persons[1]["person"] == "Zoe" && persons[1]["rater_effect"].as_f64().unwrap() < 0.0);
    folder.write("typo.csv", "person,rater,criterion,score\nZoe,Dagmar,contnet,4\n");
    folder.refuses("score shared.json --roster typo.csv", "line 2: the fit has no criterion \"contnet\"");
}

#[test]
fn predictions_take_abilities_from_a_column_or_one_number() {
    let folder = Folder::new();
    folder.write("cases.csv", "criterion,theta\ncontent,-1\ncontent,1\n");
    let [by_column, by_number] = ["theta", "1"].map(|ability| {
        folder.tables(&format!("predict shared.json cases.csv --raters new --ability {ability}"))
    });
    assert_eq!(by_column["predictions"][1], by_number["predictions"][1]);
    assert_ne!(by_column["predictions"][0], by_number["predictions"][0]);
    folder.refuses("predict shared.json cases.csv --ability theta", "rater");
    folder.write("gap.csv", "rater,criterion,theta\nAmara,content,0\nAmara,content,\n");
    folder.refuses("predict shared.json gap.csv --ability theta", "line 3");
}

#[test]
fn a_comparison_takes_results_in_any_order_and_names_a_foreign_one() {
    let folder = Folder::new();
    folder.tables("fit essays.csv --facet criterion --method joint --save joint.json");
    for method in ["shared", "fixed", "joint"] {
        folder.tables(&format!("score {method}.json --save {method}-scores.json"));
    }
    let compare = "compare fixed.json shared.json shared-scores.json";
    let tables = folder.tables(&format!("{compare} fixed-scores.json"));
    assert_eq!(
        tables["persons"][0]["source_reference"],
        folder.tables("score fixed.json")["persons"][0]["estimate"]
    );
    folder.refuses(
        &format!("{compare} joint-scores.json"),
        "joint-scores.json: these scores come from another fit",
    );
    folder.refuses(compare, "each fit exactly once");
    folder.refuses("compare joint.json shared.json", "joint and shared");
}
