//! Tests of scores and predictions.

mod definitions;
mod oracle;

use mfrm_design::{Columns, Ratings, Scale};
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
