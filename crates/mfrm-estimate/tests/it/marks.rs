//! Small sets of marks, drawn here so that these tests stand on nothing else.

use mfrm_design::{Columns, Ratings};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

/// A person, rater, task and score.
pub type Mark = (usize, usize, usize, u32);

/// Each person is marked on three tasks by two neighbouring raters. The tasks have `tops` as their
/// highest scores, and abilities are uniform within `spread` of zero.
pub fn draw(seed: u64, persons: usize, severities: &[f64], spread: f64, tops: [u32; 3]) -> Vec<Mark> {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let mut marks = Vec::new();
    for person in 0..persons {
        let ability = spread * random.random_range(-1.0..1.0);
        for rater in [person % severities.len(), (person + 1) % severities.len()] {
            for (task, top) in tops.into_iter().enumerate() {
                // A binomial score is a rating scale with known steps.
                let chance = 1.0 / (1.0 + (severities[rater] + 0.3 * (task as f64 - 1.0) - ability).exp());
                marks.push((
                    person,
                    rater,
                    task,
                    (0..top).map(|_| u32::from(random.random_bool(chance))).sum(),
                ));
            }
        }
    }
    marks
}

pub fn ratings(marks: &[Mark]) -> Ratings {
    ratings_in(&Columns::default().facet("task"), marks)
}

pub fn ratings_in(columns: &Columns, marks: &[Mark]) -> Ratings {
    let mut builder = Ratings::builder(columns).unwrap();
    for &(person, rater, task, score) in marks {
        builder.push(&format!("P{person}"), &format!("R{rater}"), &[&format!("T{task}")], score).unwrap();
    }
    builder.finish().unwrap()
}

#[track_caller]
pub fn assert_near(found: mfrm_table::Stat, expected: f64, tolerance: f64) {
    assert!(
        found.value().is_some_and(|found| (found - expected).abs() < tolerance),
        "{found} against {expected}"
    );
}
