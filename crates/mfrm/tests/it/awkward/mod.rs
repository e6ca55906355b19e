//! Each file of `tests/data/awkward` gets its right outcome under each method.

mod designs;
mod extremes;
mod input;
mod scales;

use mfrm::fit::Measure;
use mfrm::inference::Resampling;
use mfrm::scoring::PersonScore;
use mfrm::{
    Analysis, Columns, DiagnoseOptions, Diagnostics, Fit, Level, Method, Model, Ratings, Scoring, Stat,
};

const METHODS: [Method; 4] = [Method::Shared, Method::Fixed, Method::Pairwise, Method::Joint];
/// Fits of the same ratings differ only by where their searches stop.
const SAME: f64 = 1e-5;

fn columns() -> Columns {
    Columns::default().facet("criterion")
}

fn path(name: &str) -> String {
    format!("{}/tests/data/awkward/{name}.csv", env!("CARGO_MANIFEST_DIR"))
}

fn try_read(name: &str, columns: &Columns) -> mfrm::Result<Ratings> {
    mfrm::read(path(name), columns)
}

#[track_caller]
fn read(name: &str, columns: &Columns) -> Ratings {
    try_read(name, columns).unwrap_or_else(|error| panic!("{error}"))
}

fn plain(name: &str) -> Ratings {
    read(name, &columns())
}

/// A fit that must be ready.
#[track_caller]
fn ready(model: &Model, ratings: &Ratings) -> Fit {
    let fit = model.fit(ratings).unwrap_or_else(|error| panic!("{}: {error}", model.method));
    assert!(fit.is_ready(), "{}: {:?}", model.method, fit.notes());
    fit
}

/// The ready fit of each method.
fn fits(ratings: &Ratings) -> [Fit; 4] {
    METHODS.map(|method| ready(&Model::new(method), ratings))
}

#[track_caller]
fn assert_mentions(text: &str, parts: &[&str]) {
    assert!(parts.iter().all(|part| text.contains(part)), "{parts:?} are not all in: {text}");
}

#[track_caller]
fn assert_refused<T>(outcome: Result<T, impl ToString>, parts: &[&str]) {
    let Err(error) = outcome else { panic!("not refused for {parts:?}") };
    assert_mentions(&error.to_string(), parts);
}

/// The notes that `mfrm fit` prints.
fn notes(fit: &Fit) -> Vec<String> {
    Analysis::new(fit.clone(), Level::default()).tables().notes.into_iter().map(|note| note.text).collect()
}

/// One note has all these parts.
#[track_caller]
fn assert_noted(fit: &Fit, parts: &[&str]) {
    let notes = notes(fit);
    let found = notes.iter().any(|note| parts.iter().all(|part| note.contains(part)));
    assert!(found, "{}: {parts:?} are in none of {notes:?}", fit.method());
}

/// The values in one column of a table of `mfrm diagnose`, on the rows whose `key` column holds `label`.
fn diagnosed(fit: &Fit, table: &str, (key, label): (&str, Option<&str>), column: &str) -> Vec<Option<f64>> {
    let tables = Diagnostics::new(fit, &DiagnoseOptions::default(), &Resampling::default()).unwrap().tables();
    let table = tables.get(table).unwrap();
    let rows = table.column(key).unwrap().iter().zip(table.column(column).unwrap());
    rows.filter(|(key, _)| key.text() == label).map(|(_, value)| value.number()).collect()
}

/// A share in the whole panel's row of the agreement table.
fn agreement(fit: &Fit, share: &str) -> Option<f64> {
    diagnosed(fit, "agreement", ("rater", None), share)[0]
}

fn person(fit: &Fit, label: &str) -> PersonScore {
    Scoring::new().persons([label]).score(fit).unwrap().persons.remove(0)
}

fn measure(fit: &Fit, level: &str) -> Measure {
    fit.measures().into_iter().find(|row| &*row.level == level).expect("the level is listed")
}

/// A rater's estimate and standard error, whether fixed or random.
fn severity(fit: &Fit, rater: &str) -> (Stat, Stat) {
    match fit.raters().into_iter().find(|row| &*row.rater == rater) {
        Some(row) => (row.estimate, row.prediction_se),
        None => (measure(fit, rater).estimate, measure(fit, rater).se),
    }
}

#[track_caller]
fn number(stat: Stat) -> f64 {
    stat.result().expect("the number exists")
}

/// The estimates and standard errors of levels, random raters and steps. Labels may sort differently in two
/// files, so levels are put in order of size.
fn calibration(fit: &Fit) -> Vec<f64> {
    let fixed = fit.measures().into_iter().map(|row| [row.estimate, row.se]);
    let random = fit.raters().into_iter().map(|row| [row.estimate, row.prediction_se]);
    let mut pairs: Vec<_> =
        fixed.chain(random).filter(|pair| pair[0].value().is_some()).map(|pair| pair.map(number)).collect();
    pairs.sort_by(|a, b| a[0].total_cmp(&b[0]));
    pairs.extend(fit.steps().iter().map(|row| [row.estimate, row.se].map(number)));
    pairs.concat()
}

#[track_caller]
fn assert_same_calibration(fit: &Fit, other: &Fit) {
    let (ours, theirs) = (calibration(fit), calibration(other));
    let agree = ours.len() == theirs.len() && ours.iter().zip(&theirs).all(|(a, b)| (a - b).abs() < SAME);
    assert!(agree, "{}: {ours:?} is not {theirs:?}", fit.method());
}

#[track_caller]
fn assert_same_fits(ratings: &Ratings, other: &Ratings) {
    for (fit, other) in fits(ratings).iter().zip(&fits(other)) {
        assert_same_calibration(fit, other);
        let [ours, theirs] = [fit, other].map(|fit| fit.log_likelihood().value().unwrap_or(0.0));
        assert!((ours - theirs).abs() < SAME, "{}: {ours} is not {theirs}", fit.method());
    }
}

#[track_caller]
fn assert_same_as_baseline(ratings: &Ratings) {
    assert_same_fits(ratings, &plain("baseline"));
}

#[test]
fn baseline_fits_without_remark() {
    let ratings = plain("baseline");
    assert_eq!(ratings.check().notes, []);
    let [_, fixed, ..] = fits(&ratings);
    assert_eq!(notes(&fixed), [""; 0]);
    // From a separate program that follows TAM's conventions.
    assert!((number(fixed.log_likelihood()) + 168.602_677_894).abs() < 1e-6);
    assert!((number(measure(&fixed, "R4").estimate) - 1.254_908_264).abs() < 1e-6);
    assert!((number(measure(&fixed, "R4").se) - 0.301_103_504).abs() < 1e-5);
}
