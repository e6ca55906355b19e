//! Ranks, differences and groups.

use crate::{assert_close, build, every_model, find, marks, usual};
use mfrm_estimate::Model;
use mfrm_score::{Scoring, score};
use mfrm_simulate::{Design, Simulation};

#[test]
fn a_rank_counts_the_higher_marks_and_the_top_chances_fill_the_places() {
    let ratings = build(&usual());
    for model in every_model() {
        let scores = Scoring::new().top(7).score(&model.fit(&ratings).unwrap()).unwrap();
        for row in &scores.persons {
            let higher = scores
                .persons
                .iter()
                .filter(|other| other.fair_average.value() > row.fair_average.value().map(|own| own + 1e-9));
            let [rank, best, worst] =
                [row.rank, row.rank_lower, row.rank_upper].map(|stat| stat.value().unwrap());
            assert!(
                rank == (higher.count() + 1) as f64
                    && 1.0 <= best
                    && best <= rank
                    && rank <= worst
                    && worst <= 60.0
            );
        }
        assert_close(
            [scores.persons.iter().map(|row| row.probability_top.value().unwrap()).sum()],
            [7.0],
            1e-6,
        );
    }
}

#[test]
fn persons_who_are_far_apart_have_certain_ranks() {
    let simulation = Simulation {
        design: Design::Crossed,
        persons: 3,
        criteria: 30,
        person_sd: 2.0,
        ..Simulation::default()
    };
    let simulated = simulation.generate(1).unwrap();
    let abilities = &simulated.truth.abilities;
    assert!(
        (0..3).all(|person| (abilities[person] - abilities[(person + 1) % 3]).abs() > 1.2),
        "{abilities:?}"
    );
    let ranks = abilities.iter().map(|own| abilities.iter().filter(|other| *other >= own).count() as f64);
    let scores = Scoring::new().top(1).score(&Model::joint().fit(&simulated.ratings).unwrap()).unwrap();
    for (row, rank) in scores.persons.iter().zip(ranks) {
        let found = [row.rank_lower, row.rank_upper, row.probability_top].map(|stat| stat.value().unwrap());
        assert_close(found, [rank, rank, f64::from(rank == 1.0)], 1e-3);
    }
}

#[test]
fn a_late_candidate_is_ranked_among_the_fits_persons() {
    let fit = Model::shared_raters().fit(&build(&usual())).unwrap();
    let late = Scoring::new().late(&build(&marks("zoe", "R1", &[1, 1, 0]))).score(&fit).unwrap();
    let zoe = find(&late, "zoe");
    let higher = score(&fit)
        .unwrap()
        .persons
        .iter()
        .filter(|row| row.fair_average.value() > zoe.fair_average.value())
        .count();
    assert!(higher > 10 && zoe.rank.value() == Some(higher as f64 + 1.0));
}

#[test]
fn the_error_of_a_shared_rater_cancels_in_a_difference() {
    let late = [("a", "new"), ("b", "new"), ("c", "other")]
        .map(|(person, rater)| marks(person, rater, &[2, 1, 0]))
        .concat();
    let scoring = Scoring::new().late(&build(&late)).new_raters().contrast("a", "b").contrast("a", "c");
    let fit = Model::shared_raters().rater_sd(1.0).fit(&build(&usual())).unwrap();
    let contrasts = scoring.score(&fit).unwrap().marking.unwrap().contrasts;
    let [same, other] = [0, 1].map(|row| contrasts[row].upper.value().unwrap());
    assert_close(
        [contrasts[0].difference.value().unwrap(), contrasts[0].lower.value().unwrap()],
        [0.0, -same],
        1e-12,
    );
    assert!(other > 1.3 * same, "{same} {other}");
}

#[test]
fn a_group_that_everyone_marked_has_students_interval() {
    let simulation =
        Simulation { design: Design::Crossed, persons: 42, raters: 4, groups: 2, ..Simulation::default() };
    let ratings = simulation.generate(3).unwrap().ratings;
    let scores = score(&Model::fixed_raters().fit(&ratings).unwrap()).unwrap();
    let members =
        scores.persons.iter().zip(ratings.factors()[0].codes()).filter(|(_, group)| **group == Some(0));
    let raws: Vec<f64> = members.map(|(row, _)| row.raw_average.value().unwrap()).collect();
    let mean = raws.iter().sum::<f64>() / 21.0;
    // Student's t on 20 degrees of freedom.
    let half = 2.085_963 * (raws.iter().map(|raw| (raw - mean).powi(2)).sum::<f64>() / 20.0 / 21.0).sqrt();
    let group = &scores.marking.as_ref().unwrap().groups[0];
    let found = [group.fair_average, group.fair_lower, group.fair_upper].map(|stat| stat.value().unwrap());
    assert_close(found, [mean, mean - half, mean + half], 1e-6);
}
