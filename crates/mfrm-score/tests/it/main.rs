//! Tests of scores and predictions.

mod calibration;
mod consequences;
mod coverage;
mod decisions;
mod definitions;
mod halo;
mod marks;
mod oracle;
mod persons;
mod predictions;
mod priors;
mod ranks;
mod rosters;

use mfrm_design::{Columns, Ratings, Scale};
use mfrm_estimate::Model;
use mfrm_score::{PersonScore, Scores};
use mfrm_simulate::Simulation;

/// One rating: person, rater, criterion and score.
type Row = (String, String, String, usize);

fn row(person: &str, rater: &str, criterion: &str, score: usize) -> Row {
    (person.into(), rater.into(), criterion.into(), score)
}

fn simulated(simulation: Simulation, seed: u64) -> Vec<Row> {
    let ratings = simulation.generate(seed).unwrap().ratings;
    let label = |facet: &mfrm_design::Facet, rating: usize| {
        facet.levels()[facet.codes()[rating] as usize].to_string()
    };
    let one = |rating| {
        let [rater, criterion] = [0, 1].map(|facet| label(&ratings.facets()[facet], rating));
        (label(ratings.persons(), rating), rater, criterion, usize::from(ratings.categories()[rating]))
    };
    (0..ratings.len()).map(one).collect()
}

/// Ratings on a scale from 0 to the highest score among them, or to 2.
fn build(rows: &[Row]) -> Ratings {
    let highest = rows.iter().map(|row| row.3).fold(2, usize::max);
    let mut builder =
        Ratings::builder(&Columns::default().facet("criterion").scale(Scale::counting(highest + 1))).unwrap();
    for (person, rater, criterion, score) in rows {
        builder.push(person, rater, &[criterion], *score as i32).unwrap();
    }
    builder.finish().unwrap()
}

/// Sixty persons, each scored from 0 to 2 on three criteria by two of six raters.
fn usual() -> Vec<Row> {
    simulated(Simulation { persons: 60, ..Simulation::default() }, 1)
}

/// One score for each criterion in turn, from one rater.
fn marks(person: &str, rater: &str, scores: &[usize]) -> Vec<Row> {
    scores
        .iter()
        .zip(1..)
        .map(|(&score, criterion)| row(person, rater, &format!("C{criterion}"), score))
        .collect()
}

fn every_model() -> impl Iterator<Item = Model> {
    let models = [Model::shared_raters(), Model::fixed_raters(), Model::pairwise(), Model::joint()];
    models.into_iter().flat_map(|model| [model.clone().partial_credit("criterion"), model])
}

fn find<'a>(scores: &'a Scores, person: &str) -> &'a PersonScore {
    scores.persons.iter().find(|row| &*row.person == person).unwrap()
}

/// The estimate, its SD and its limits.
fn numbers(row: &PersonScore) -> [f64; 4] {
    [row.estimate, row.sd, row.lower, row.upper].map(|stat| stat.value().unwrap())
}

#[track_caller]
fn assert_close<const N: usize>(found: [f64; N], expected: [f64; N], tolerance: f64) {
    let close = found.iter().zip(expected).all(|(found, expected)| (found - expected).abs() < tolerance);
    assert!(close, "{found:?} against {expected:?}");
}
