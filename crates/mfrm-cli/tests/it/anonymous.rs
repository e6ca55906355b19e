//! `--anonymize`, before the work and after it.

use crate::analyze::{assert_same, rebuild, run_in, succeed};
use crate::contents::contents;
use crate::marks::folder;
use std::fs;
use std::path::Path;

fn column(report: &Path, table: &str, name: &str) -> Vec<String> {
    let sheet = mfrm::io::Sheet::read(report.join(table), &[name]).unwrap();
    sheet.column(name).unwrap().iter().map(ToString::to_string).collect()
}

fn leaks(report: &Path, word: &str) -> usize {
    let holds = |(name, bytes): &(String, Vec<u8>)| {
        String::from_utf8_lossy(bytes).contains(word) || name.contains(word)
    };
    contents(report).into_iter().filter(holds).count()
}

/// The persons' fair averages, in the order of their rows.
fn marks(report: &Path) -> Vec<f64> {
    column(report, "results.xlsx", "fair_average").iter().map(|mark| mark.parse().unwrap_or(-1.0)).collect()
}

/// A fit of the same ratings in another order differs by the tolerance of its search.
fn agree(first: &[f64], second: &[f64]) -> bool {
    first.len() == second.len()
        && first.iter().zip(second).all(|(first, second)| (first - second).abs() < 1e-5)
}

/// The same marks in another order, under numbers, with no line of the file.
fn assert_disguised(named: &Path, public: &Path) {
    let (mut before, mut after) = (marks(named), marks(public));
    assert!(!agree(&before, &after));
    before.sort_by(f64::total_cmp);
    after.sort_by(f64::total_cmp);
    assert!(agree(&before, &after));
    let numbers: Vec<String> = (1..=after.len()).map(|number| format!("Person {number}")).collect();
    assert_eq!(column(public, "results.xlsx", "person"), numbers);
    assert!(column(public, "tables/rater_unexpected.csv", "line").iter().all(String::is_empty));
    let fit = mfrm::load_fit(public.join("fit.json")).unwrap();
    assert!(
        fit.fit().ratings().persons().codes().is_sorted()
            && fit.fit().ratings().lines().iter().all(|&line| line == 0)
    );
    assert_eq!(leaks(public, mfrm::load_fit(named.join("fit.json")).unwrap().fit_id()), 0);
    rebuild(public, "../again --overwrite");
    assert_same(public, &public.with_file_name("again"));
}

#[test]
fn no_identifier_kept_column_order_or_line_survives() {
    let folder = folder();
    let named =
        |line: &str| format!("{line},{}\n", if line.starts_with("person") { "name" } else { "secret name" });
    let ratings = succeed(folder.path(), "example").stdout.replace("\nS", "\nsecret")
        + "secret999,Amara,content,campus,\n";
    fs::write(folder.path().join("essays.csv"), ratings.lines().map(named).collect::<String>()).unwrap();
    let analyze = "analyze essays.csv --facet criterion --missing omit --cut 3 --keep name --dif group --by-criterion --contrast secret001,secret002 --out";
    succeed(folder.path(), &format!("{analyze} named"));
    succeed(folder.path(), &format!("{analyze} before --anonymize"));
    succeed(folder.path(), &format!("{analyze} twice --anonymize"));
    rebuild(&folder.path().join("named"), "../after --anonymize");
    let [named, before, twice, after] =
        ["named", "before", "twice", "after"].map(|name| folder.path().join(name));
    assert!(leaks(&named, "secret") > 10);
    assert!(!agree(&marks(&before), &marks(&twice)), "the seed does not give the order");
    for public in [before, after] {
        // The workbooks are compressed, so they are judged by being rebuilt from files that hold nothing.
        assert_eq!(leaks(&public, "secret"), 0);
        assert_disguised(&named, &public);
    }
}

#[test]
fn raters_who_are_persons_are_renamed_too_also_in_anchors() {
    let folder = folder();
    let data = "peer_anon.csv --facet criterion --factor group";
    succeed(folder.path(), &format!("fit {data} --save earlier.json"));
    for options in ["", " --anchors earlier.json"] {
        let analyze = format!("analyze {data}{options} --overwrite --out");
        succeed(folder.path(), &format!("{analyze} named"));
        succeed(folder.path(), &format!("{analyze} before --anonymize"));
        succeed(folder.path(), "bias named/fit.json --between rater,criterion --save bias.json --overwrite");
        rebuild(&folder.path().join("named"), "../after ../bias.json --anonymize --overwrite");
        let named = folder.path().join("named");
        for public in ["before", "after"].map(|name| folder.path().join(name)) {
            assert!((0..10).all(|digit| leaks(&public, &format!("stu{digit}")) == 0));
            assert_disguised(&named, &public);
            assert_ne!(
                column(&named, "tables/workload.csv", "mean_score"),
                column(&public, "tables/workload.csv", "mean_score")
            );
        }
        assert_eq!(column(&folder.path().join("after"), "tables/skipped.csv", "part"), ["bias"]);
    }
    let alone = run_in(folder.path(), "plot fit named/results/diagnostics.json --anonymize --out fit.svg");
    assert!(alone.status == Some(1) && alone.stderr.contains("give the fit as well"), "{}", alone.stderr);
}
