//! Reports from saved files.

use mfrm::{Existing, Figure, FigureOptions};
use std::path::Path;

#[test]
fn scores_of_format_1_still_give_a_report() {
    let samples = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data/saved/1");
    let results = mfrm::load_results(&["shared.json", "scores.json"].map(|name| samples.join(name))).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let summary = mfrm::write_report(folder.path(), &results, Existing::Refuse).unwrap();

    let page = std::fs::read_to_string(folder.path().join("report.md")).unwrap();
    let scores = results.scores().unwrap();
    assert!(
        page.contains("saved in format 1") && page.contains(&format!("| {} |", scores.persons[0].person))
    );
    assert!(!page.contains("| Rank |") && !page.contains("true-score equating"), "format 1 has neither");
    assert!(folder.path().join("results.xlsx").is_file());
    let map = Figure::Wright.draw(&summary.tables, &FigureOptions::default()).unwrap();
    assert!(map.data().len() > scores.persons.len());
}
