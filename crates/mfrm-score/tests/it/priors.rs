//! Covariates and pools move a measure, and never a fair mark. Anchors hand on halo.

use crate::{Row, assert_close, build, find, marks, numbers, simulated};
use mfrm_design::{Columns, Ratings};
use mfrm_estimate::{Anchors, Model};
use mfrm_score::{PersonScore, Scoring, predictive, score};
use mfrm_simulate::Simulation;

fn uneven() -> Simulation {
    Simulation { halo_sd: 0.8, pile_sd: 0.65, ..Simulation::default() }
}

fn fair(row: &PersonScore) -> [f64; 3] {
    [row.fair_average, row.fair_lower, row.fair_upper].map(|stat| stat.value().unwrap())
}

/// Ratings in these `columns`, with a school and an age for each person.
fn with_attributes(columns: &Columns, rows: &[Row], attributes: impl Fn(&str) -> [String; 2]) -> Ratings {
    let mut builder = Ratings::builder(columns).unwrap();
    for (person, rater, criterion, score) in rows {
        let [school, age] = attributes(person);
        builder.push(person, rater, &[criterion, &school, &age], *score as i32).unwrap();
    }
    builder.finish().unwrap()
}

#[test]
fn covariates_move_the_prior_of_a_late_candidate_and_leave_the_fair_mark() {
    let (rows, truth) = (simulated(uneven(), 1), uneven().generate(1).unwrap().truth.abilities);
    let attributes = |person: &str| {
        let number: usize = person[1..].parse().unwrap();
        let hint = truth[number - 1] + (number % 5) as f64 - 2.0;
        [if hint > 0.5 { "north" } else { "south" }.to_owned(), format!("{}", 15 + number % 4)]
    };
    let columns = Columns::default().facet("criterion").covariate("school").covariate("age");
    let ratings = with_attributes(&columns, &rows, attributes);
    // With the raters known and no pools, a person's posterior owes nothing to their being in the fit.
    let fit = Model::fixed_raters().pool_sd(0.0).fit(&ratings).unwrap();
    let (own, calibration) = (score(&fit).unwrap(), fit.calibration().unwrap());
    let twin = |label: &str| -> Vec<Row> {
        rows.iter().filter(|row| row.0 == "P7").map(|row| crate::row(label, &row.1, &row.2, row.3)).collect()
    };
    let late = with_attributes(
        &calibration.columns,
        &["same", "north", "south", "east"].map(twin).concat(),
        |label| {
            let [school, age] = attributes("P7");
            [if label == "same" { school } else { label.to_owned() }, age]
        },
    );
    let scorer = Scoring::new().scorer(&calibration).unwrap();
    for scores in [scorer.score(&late).unwrap(), Scoring::new().late(&late).score(&fit).unwrap()] {
        let [same, north, south, east] = ["same", "north", "south", "east"].map(|label| find(&scores, label));
        assert_close(numbers(same), numbers(find(&own, "P7")), 1e-8);
        assert!(numbers(north)[0] > numbers(south)[0] + 0.3);
        assert!(numbers(east)[1] > numbers(north)[1].max(numbers(south)[1]));
        [north, south, east].iter().for_each(|row| assert_close(fair(row), fair(find(&own, "P7")), 1e-8));
        assert!(scores.tables().notes.iter().any(|note| note.contains("1 person: no value of")));
    }
}

#[test]
fn own_ratings_as_a_roster_and_a_calibration_agree_with_a_fit_that_has_halo_and_pools() {
    let ratings = build(&simulated(uneven(), 2));
    let late = [marks("late", "R1", &[2, 1, 2]), marks("late", "newcomer", &[1, 1, 0])].concat();
    for model in [Model::shared_raters(), Model::fixed_raters()] {
        let fit = model.pool_sd(0.6).fit(&ratings).unwrap();
        assert!(fit.halo_sd().value().unwrap() > 0.5);
        let again = Scoring::new().roster(&ratings).score(&fit).unwrap();
        for (own, again) in score(&fit).unwrap().persons.iter().zip(&again.persons) {
            // The mode is found again, on a grid of its own.
            assert_close(numbers(again), numbers(own), 1e-6);
        }
        // With a second candidate, who shares no rater, both are joined to the fit.
        let joined = build(&[late.clone(), marks("other", "stranger", &[1])].concat());
        let (scoring, calibration) = (Scoring::new().new_raters(), fit.calibration().unwrap());
        let alone = scoring.scorer(&calibration).unwrap().score(&build(&late)).unwrap();
        let joined = scoring.late(&joined).score(&fit).unwrap();
        assert_close(numbers(find(&alone, "late")), numbers(find(&joined, "late")), 0.002);
        assert_close(fair(find(&alone, "late")), fair(find(&joined, "late")), 1e-9);
    }
}

#[test]
fn a_session_marked_once_takes_the_halo_and_the_standard_of_its_anchors() {
    let spring = Model::shared_raters().fit(&build(&simulated(uneven(), 3))).unwrap();
    let mut rows = simulated(uneven(), 4);
    let firsts: Vec<Row> = rows.chunk_by(|a, b| a.0 == b.0).map(|own| own[0].clone()).collect();
    rows.retain(|row| firsts.iter().any(|first| first.0 == row.0 && first.1 == row.1));
    rows.iter_mut().for_each(|row| row.0.insert(0, 'A'));
    let anchored = Model::shared_raters().anchors(Anchors::from_fit(&spring).unwrap());
    let autumn = anchored.fit(&build(&rows)).unwrap();
    assert_eq!(autumn.halo_sd(), spring.halo_sd());
    let late = Scoring::new().late(&build(&rows)).score(&spring).unwrap();
    for (own, late) in score(&autumn).unwrap().persons.iter().zip(&late.persons) {
        assert_close([fair(own)[0]], [fair(late)[0]], 1e-6);
    }
}

#[test]
fn the_predicted_total_of_each_category_is_the_observed_one_under_halo() {
    let simulation = Simulation { persons: 2000, categories: 4, halo_sd: 1.5, ..uneven() };
    let fit = Model::shared_raters().fit(&simulation.generate(1).unwrap().ratings).unwrap();
    let (predictive, mut gaps) = (predictive(&fit).unwrap(), [0.0; 4]);
    for (rating, &category) in fit.ratings().categories().iter().enumerate() {
        mfrm_linalg::add_scaled(&mut gaps, 1.0, predictive.of(rating).unwrap().probabilities);
        gaps[usize::from(category)] -= 1.0;
    }
    // These are the likelihood equations of the steps, to the order of Laplace's method. The counts are near 3,000.
    assert_close(gaps, [0.0; 4], 0.05);
}
