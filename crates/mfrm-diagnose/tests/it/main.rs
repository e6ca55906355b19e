//! Tests of the tables against their definitions, closed forms and planted effects.

mod bias;
mod dependence;
mod halo;
mod selection;
mod tables;

use mfrm_design::{Columns, Missing, Ratings, Repeats};
use mfrm_diagnose::{DiagnoseOptions, Diagnosis};
use mfrm_estimate::{Fit, Model};
use mfrm_simulate::Simulation;
use mfrm_table::Stat;

fn methods() -> [Model; 4] {
    [Model::shared_raters(), Model::fixed_raters(), Model::pairwise(), Model::joint()]
}

fn fitted(model: &Model, simulation: &Simulation) -> Fit {
    model.fit(&simulation.generate(1).unwrap().ratings).unwrap()
}

fn diagnosed(fit: &Fit) -> Diagnosis {
    Diagnosis::new(fit, &DiagnoseOptions::default()).unwrap()
}

/// Ratings with some more rows of person, rater, criterion and score. Blank scores and repeats are allowed.
fn extended(ratings: &Ratings, more: &[[&str; 4]]) -> Ratings {
    let columns = Columns::default().facet("criterion").missing(Missing::Omit).repeats(Repeats::Keep);
    let mut builder = Ratings::builder(&columns).unwrap();
    for (rating, &category) in ratings.categories().iter().enumerate() {
        let [person, rater, criterion] = [ratings.persons(), ratings.raters(), &ratings.facets()[1]]
            .map(|facet| &*facet.levels()[facet.codes()[rating] as usize]);
        builder.push(person, rater, &[criterion], category).unwrap();
    }
    more.iter().for_each(|&[person, rater, criterion, score]| {
        builder.push(person, rater, &[criterion], score).unwrap()
    });
    builder.finish().unwrap()
}

#[track_caller]
fn assert_near(found: Stat, wanted: f64, tolerance: f64) {
    assert!(
        found.value().is_some_and(|found| (found - wanted).abs() <= tolerance),
        "{found} against {wanted}"
    );
}
