//! Fair marks and pass lists, on small files that each stand for one way of getting them wrong.

use crate::analyze::{run_in, succeed};
use serde_json::Value;
use std::path::Path;
use tempfile::TempDir;

const METHODS: [&str; 4] = ["shared", "fixed", "pairwise", "joint"];

/// A new folder with a copy of every file in `tests/data/marks`.
pub fn folder() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for file in Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data/marks").read_dir().unwrap().flatten() {
        std::fs::copy(file.path(), folder.path().join(file.file_name())).unwrap();
    }
    folder
}

/// The tables of `mfrm score`, after `mfrm fit`.
fn scored(folder: &TempDir, fit: &str, score: &str) -> Value {
    succeed(folder.path(), &format!("fit {fit} --save fit.json --overwrite"));
    let printed = succeed(folder.path(), format!("score fit.json --format json {score}").trim()).stdout;
    serde_json::from_str::<Value>(&printed).unwrap()["tables"].take()
}

fn numbers(table: &Value, column: &str) -> Vec<f64> {
    table.as_array().unwrap().iter().map(|row| row[column].as_f64().unwrap()).collect()
}

#[test]
fn nobody_changes_side_where_raters_are_alike_or_mark_everyone() {
    let folder = folder();
    for method in METHODS {
        for (file, cut, passes) in [("identical_raters", 3.0, 51), ("crossed_spread_items", 2.25, 10)] {
            let tables = scored(
                &folder,
                &format!("{file}.csv --facet criterion --method {method}"),
                &format!("--cut {cut}"),
            );
            let cuts = &tables["cuts"][0];
            assert!(
                cuts["fair_above"] == passes && cuts["moved_up"] == 0 && cuts["moved_down"] == 0,
                "{method}: {cuts}"
            );
            if file.starts_with("crossed") {
                assert_eq!(
                    numbers(&tables["persons"], "fair_average"),
                    numbers(&tables["persons"], "raw_average")
                );
            }
        }
    }
}

#[test]
fn a_severe_panel_that_returns_is_held_to_the_earlier_standard() {
    let folder = folder();
    for earlier in METHODS {
        succeed(
            folder.path(),
            &format!("fit spring.csv --facet criterion --method {earlier} --save spring.json --overwrite"),
        );
        for method in METHODS {
            let fit =
                format!("autumn_severe_return.csv --facet criterion --method {method} --anchors spring.json");
            let passes = numbers(&scored(&folder, &fit, "--cut 2")["cuts"], "fair_above")[0];
            // Persons with equal marks move together, five at a time.
            assert!(
                (passes - 119.0).abs() <= 5.0 && (method != "fixed" || passes == 119.0),
                "{earlier}, {method}: {passes}"
            );
        }
    }
    let summary = succeed(
        folder.path(),
        "analyze autumn_severe_return.csv --facet criterion --anchors spring.json --cut 2",
    )
    .stdout;
    assert!(summary.contains("so 119 reach it where 86 did"), "{summary}");
}

#[test]
fn single_marks_lose_only_their_raters_effect_and_have_no_limits() {
    let (folder, data) = (folder(), "percent_marks_single_marked.csv --scale 0..100 --allow-disconnected");
    let tables = scored(&folder, data, "--cut 60");
    for row in tables["persons"].as_array().unwrap() {
        let [raw, fair, effect] =
            ["raw_average", "fair_average", "rater_effect"].map(|column| row[column].as_f64().unwrap());
        assert!((raw - effect - fair).abs() < 1e-9 && effect.abs() < 5.0);
        assert!(
            ["fair_lower", "estimate", "predicted_average", "rank_upper"]
                .iter()
                .all(|column| row[column].is_null())
        );
        assert_eq!(row["reason"], "nobody has two ratings");
    }
    let summary = succeed(folder.path(), &format!("analyze {data} --cut 60")).stdout;
    assert!(!summary.contains("reliability") && !summary.contains("abilities"), "{summary}");
}

#[test]
fn a_blank_script_gets_zero_and_any_cut_on_the_scale_has_an_answer() {
    let folder = folder();
    for method in METHODS {
        let tables = scored(
            &folder,
            &format!("blank_script_zero.csv --facet criterion --method {method}"),
            "--persons BLANK --cut 0,0.5,5",
        );
        assert_eq!(numbers(&tables["persons"], "fair_average"), [0.0]);
        assert_eq!(numbers(&tables["cuts"], "fair_above"), [1.0, 0.0, 0.0]);
    }
}

#[test]
fn systems_keep_their_merit_unless_they_are_equated() {
    let (folder, data) =
        (folder(), "systems_and_judges.csv --person response --rater judge --facet criterion");
    for role in [",system", " --factor system"] {
        let groups = scored(&folder, &format!("{data}{role}"), "")["groups"].take();
        let [raw, fair, lower, upper] = ["raw_average", "fair_average", "fair_lower", "fair_upper"]
            .map(|column| numbers(&groups, column));
        assert!(raw.len() == 8 && raw.iter().zip(&fair).all(|(raw, fair)| (raw - fair).abs() < 0.01));
        assert!(upper[0] < lower[7] && lower[0] < fair[0]);
    }
    let equated = scored(&folder, &format!("{data},system"), "--equate system");
    let effects = numbers(&equated["persons"], "task_effect");
    assert!(effects[0] < -0.2 && effects[7] > 0.1, "the worst system, and one of the best: {effects:?}");
    assert!(succeed(folder.path(), "score fit.json").stderr.contains("--equate system"));
}

#[test]
fn weighted_totals_are_the_markers_own_and_a_total_is_no_cut() {
    let folder = folder();
    let data = "weighted.csv --person student --rater marker --wide criterion=content..referencing --partial-credit criterion";
    let tables =
        scored(&folder, data, "--weights content=3,organisation=2,language=2,referencing=1 --cut-total 26");
    let file = std::fs::read_to_string(folder.path().join("weighted.csv")).unwrap();
    let totals: Vec<f64> =
        file.lines().skip(1).map(|line| line.rsplit(',').next().unwrap().parse().unwrap()).collect();
    let means: Vec<f64> = totals.chunks(2).map(|pair| 0.5 * (pair[0] + pair[1])).collect();
    assert_eq!(numbers(&tables["persons"], "raw_total"), means);
    let fair = numbers(&tables["persons"], "fair_total");
    // Two markers' totals move in halves.
    assert_eq!(tables["cuts"][0]["fair_above"], fair.iter().filter(|&&total| total >= 25.75).count());
    for command in ["score fit.json --cut 26".into(), format!("analyze {data} --cut 26")] {
        let run = run_in(folder.path(), &command);
        assert!(
            run.status == Some(1)
                && run.stderr.contains("--cut-total")
                && !folder.path().join("mfrm-report").exists()
        );
    }
}

#[test]
fn marks_out_of_a_hundred_get_a_threshold_and_digits_that_suit_them() {
    let folder = folder();
    let summary =
        succeed(folder.path(), "analyze percent_marks.csv --scale 0..100").stdout.replace("\n  ", " ");
    assert!(
        summary.contains("affected? Nobody") && summary.contains("by as much as 2.5 points"),
        "{summary}"
    );
    // Where marks spread widely, a logit is worth dozens of them.
    let summary = succeed(
        folder.path(),
        "analyze percent_marks_single_marked.csv --scale 0..100 --allow-disconnected --overwrite",
    )
    .stdout;
    assert!(summary.contains("an SD of 0.062 logits"), "{summary}");
}

#[test]
fn the_results_sheet_carries_kept_columns_as_text() {
    let folder = folder();
    let named = |line: &str| {
        let person = line.split(',').next().unwrap();
        if person == "person" { format!("{line},name,rank\n") } else { format!("{line},={person},007\n") }
    };
    std::fs::write(
        folder.path().join("named.csv"),
        succeed(folder.path(), "example").stdout.lines().map(named).collect::<String>(),
    )
    .unwrap();
    succeed(
        folder.path(),
        "analyze named.csv --facet criterion --keep name,rank --cut 2,3 --grades F,B,A --out spring",
    );
    let sheet = mfrm::io::Sheet::read(folder.path().join("spring/results.xlsx"), &["person"]).unwrap();
    let first = ["person", "name", "kept_rank", "raw_average", "raters", "grade"]
        .map(|column| sheet.column(column).unwrap()[0].to_string());
    assert_eq!(
        (sheet.lines().len(), first),
        (180, ["S001", "=S001", "007", "3.125", "Amara; Hugo", "A"].map(String::from))
    );
    assert!(
        ["adjustment", "fair_average", "fair_lower", "fair_upper"]
            .iter()
            .all(|column| sheet.column(column).is_some())
    );

    // A late file may have some of the kept columns, or none.
    std::fs::write(
        folder.path().join("late.csv"),
        "person,rater,criterion,score,name\nZ,Dagmer,content,3,Zoe\n",
    )
    .unwrap();
    let refusal = run_in(folder.path(), "score spring/fit.json --late late.csv").stderr;
    assert!(refusal.contains("the nearest is \"Dagmar\"") && refusal.contains("--new-raters"), "{refusal}");
    let late = succeed(
        folder.path(),
        "score spring/fit.json --late late.csv --new-raters --table results --format csv",
    )
    .stdout;
    assert!(late.contains("\nZ,Zoe,3,Dagmer,"), "{late}");
}
