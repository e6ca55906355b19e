//! A fixed fit beside a shared one.

use mfrm_design::{Columns, Missing, Ratings};
use mfrm_diagnose::{DiagnoseOptions, Diagnosis, Extra};
use mfrm_estimate::{Anchors, Fit, Model};
use mfrm_report::{Comparison, Pair};
use mfrm_score::{Scoring, score};
use mfrm_simulate::Simulation;
use mfrm_table::{Cell, Reason};

/// Person, rater, criterion and score.
type Row = [String; 4];

fn rows() -> Vec<Row> {
    let ratings =
        Simulation { persons: 60, person_mean: 0.5, ..Simulation::default() }.generate(2).unwrap().ratings;
    let row = |rating: usize| {
        let label = |facet: &mfrm_design::Facet| facet.levels()[facet.codes()[rating] as usize].to_string();
        let score = ratings.categories()[rating].to_string();
        [label(ratings.persons()), label(ratings.raters()), label(&ratings.facets()[1]), score]
    };
    (0..ratings.len()).map(row).collect()
}

fn with(further: &[[&str; 4]]) -> Vec<Row> {
    rows().into_iter().chain(further.iter().map(|row| row.map(String::from))).collect()
}

fn fit(model: Model, rows: &[Row]) -> Fit {
    let mut builder =
        Ratings::builder(&Columns::default().facet("criterion").missing(Missing::Omit)).unwrap();
    rows.iter().for_each(|[person, rater, criterion, score]| {
        builder.push(person, rater, &[criterion], score).unwrap()
    });
    model.fit(&builder.finish().unwrap()).unwrap()
}

fn fits(rows: &[Row]) -> [Fit; 2] {
    [Model::fixed_raters(), Model::shared_raters()].map(|model| fit(model, rows))
}

fn difference(pair: Pair) -> f64 {
    pair.difference().value().unwrap()
}

#[test]
fn without_shrinkage_the_two_origins_give_the_same_effects_and_persons() {
    let [fixed, shared] = [Model::fixed_raters(), Model::shared_raters().rater_sd(10.0)]
        .map(|model| fit(model.person_sd(1.3), &rows()));
    let comparison = Comparison::new(&fixed, &shared).unwrap();
    let comparison = comparison.with_scores([&score(&shared).unwrap(), &score(&fixed).unwrap()]).unwrap();
    // What is left is the Laplace term's pull on the steps, which falls with the number of ratings.
    assert!(comparison.effects.iter().all(|row| difference(row.centred()).abs() < 0.03));
    let persons = comparison.persons.unwrap();
    assert!(persons.iter().all(|row| difference(row.estimate).abs() < 0.05 && difference(row.source) < -0.2));
}

#[test]
fn swapping_the_fits_changes_only_the_sign() {
    let [fixed, shared] = fits(&rows());
    let [forward, back] =
        [Comparison::new(&fixed, &shared), Comparison::new(&shared, &fixed)].map(Result::unwrap);
    assert!(
        forward
            .effects
            .iter()
            .zip(&back.effects)
            .all(|(a, b)| difference(a.centred()) == -difference(b.centred()))
    );
    assert_eq!([forward.fit_id(), back.fit_id()], [shared.id(); 2]);
}

#[test]
fn ratings_are_matched_by_content() {
    let (forward, backward) = (rows(), rows().into_iter().rev().collect::<Vec<_>>());
    let [fixed, shared] = [fit(Model::fixed_raters(), &forward), fit(Model::shared_raters(), &backward)];
    let diagnose = |fit, options: DiagnoseOptions| {
        Diagnosis::new(fit, &options.with([Extra::Residuals, Extra::Probabilities])).unwrap()
    };
    let compare = |options: DiagnoseOptions| {
        Comparison::new(&fixed, &shared)
            .unwrap()
            .with_diagnoses([&diagnose(&fixed, options.clone()), &diagnose(&shared, options)])
    };
    let mut comparison = compare(DiagnoseOptions::default().person("P3")).unwrap();
    let ratings = &comparison.responses.as_ref().unwrap().ratings;
    assert_eq!(ratings.len(), 6);
    assert!(ratings.iter().all(|row| row.rows[0] + row.rows[1] == 361 && row.probabilities.len() == 3));
    assert!(
        compare(DiagnoseOptions::default().rows(1..=6))
            .unwrap_err()
            .to_string()
            .contains("not of the same ratings")
    );

    comparison.disguise(&mfrm_design::Disguise::new(comparison.person_labels(), &[]), None);
    let tables = comparison.tables();
    let mut cells = tables.tables.iter().flat_map(|table| table.columns()).flat_map(|column| &column.cells);
    assert!(cells.all(|cell| cell.text() != Some("P3")));
}

#[test]
fn fits_that_differ_are_refused_with_the_difference() {
    let (fixed, shared) = (fit(Model::fixed_raters(), &rows()), Model::shared_raters);
    let mut changed = rows();
    changed[0][3] = if changed[0][3] == "1" { "2" } else { "1" }.into();
    let cases = [
        (fit(shared(), &changed), "Observed rating events"),
        (
            fit(shared(), &with(&[["extra", "R1", "C1", "1"]])),
            "only the second has the rating (\"extra\", \"R1\", \"C1\", score 1)",
        ),
        (fit(shared(), &with(&[["extra", "R1", "C1", "3"]])), "Categories"),
        (fit(shared(), &with(&[["extra", "R1", "C1", ""]])), "Assigned-score omissions"),
        (fit(shared().partial_credit("criterion"), &rows()), "partial credit"),
        (fit(shared().anchors(Anchors::default().level("criterion", "C1", 0.2)), &rows()), "anchors"),
        (fit(shared().person_sd(1.0), &rows()), "Ability population"),
        (fixed.clone(), "fixed and fixed"),
    ];
    for (other, cause) in cases {
        let message = Comparison::new(&fixed, &other).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn scores_of_other_persons_or_of_a_roster_are_refused() {
    let [fixed, shared] = fits(&rows());
    let cases = [
        (Scoring::new().persons(["P1"]), "the person \"P2\""),
        (Scoring::new().roster(shared.ratings()), "roster"),
    ];
    for (scoring, cause) in cases {
        let scores = [&score(&fixed).unwrap(), &scoring.score(&shared).unwrap()];
        let message = Comparison::new(&fixed, &shared).unwrap().with_scores(scores).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn an_extreme_rater_stays_out_of_both_centres() {
    let [fixed, shared] = fits(&with(&[["P1", "kind", "C1", "2"], ["P2", "kind", "C1", "2"]]));
    let comparison = Comparison::new(&fixed, &shared).unwrap();
    let (kind, others): (Vec<_>, Vec<_>) = comparison.effects.iter().partition(|row| &*row.level == "kind");
    assert_eq!(kind[0].centred().difference().reason(), Some(Reason::ExtremeScore));
    assert!(others.iter().map(|row| row.centred().comparison.value().unwrap()).sum::<f64>().abs() < 1e-12);
    assert_eq!(
        comparison.tables().get("comparison_checks").unwrap().cell(7, "status").and_then(Cell::text),
        Some("review")
    );
}

#[test]
fn a_fit_that_is_not_ready_has_no_effects() {
    let unready = fit(Model::shared_raters().person_variance_max(0.01), &rows());
    let comparison = Comparison::new(&fit(Model::fixed_raters(), &rows()), &unready).unwrap();
    assert!(comparison.effects.iter().all(|row| row.centred().reference.reason() == Some(Reason::NotReady)));
}
