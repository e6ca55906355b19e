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

#[test]
fn refusals_have_codes_and_fields() {
    let note = |error: mfrm::Error| error.note();
    assert_eq!(&*note(mfrm::Results::new([]).unwrap_err().into()).code, "no_results");
    let scores = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data/saved/1/scores.json");
    let tables = mfrm::load_results(&[scores]).unwrap().tables();
    let lacking = note(Figure::Profile.draw(&tables, &FigureOptions::default()).unwrap_err().into());
    assert_eq!((&*lacking.code, lacking.fields["figure"].as_str()), ("lacking", Some("profile")));
    let taken =
        note(mfrm::render::check_folder(env!("CARGO_MANIFEST_DIR"), Existing::Refuse).unwrap_err().into());
    assert_eq!(&*taken.code, "folder_exists");
}
