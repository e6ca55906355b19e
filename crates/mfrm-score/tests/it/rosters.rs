//! Chosen persons, other rosters and late candidates.

use crate::{Row, assert_close, build, every_model, find, marks, numbers, row, simulated, usual};
use mfrm_estimate::{Anchors, Fit, Model};
use mfrm_score::{Scoring, score};
use mfrm_simulate::Simulation;

fn refusal(fit: &Fit, scoring: Scoring) -> String {
    scoring.score(fit).unwrap_err().to_string()
}

#[test]
fn a_fits_own_ratings_as_a_roster_give_its_own_scores() {
    let ratings = build(&usual());
    let anchored = Model::shared_raters().anchors(Anchors::default().level("rater", "R2", 1.0));
    let further = [
        anchored,
        Model::shared_raters().rater_sd(0.0),
        Model::fixed_raters().interaction("rater", "criterion"),
    ];
    for model in every_model().chain(further) {
        let fit = model.fit(&ratings).unwrap();
        let again = Scoring::new().roster(&ratings).score(&fit).unwrap();
        for (own, again) in score(&fit).unwrap().persons.iter().zip(&again.persons) {
            // The raters' mode is found again, on a grid of its own.
            assert_close(numbers(again), numbers(own), 1e-6);
            assert_close([again.rater_effect.value().unwrap()], [own.rater_effect.value().unwrap()], 1e-6);
        }
    }
}

#[test]
fn choosing_two_persons_differs_from_cutting_the_roster_to_two() {
    let (rows, two) = (usual(), ["P2", "P1"]);
    let fit = Model::shared_raters().rater_sd(0.7).fit(&build(&rows)).unwrap();
    let (everyone, chosen) = (score(&fit).unwrap(), Scoring::new().persons(two).score(&fit).unwrap());
    assert_eq!(chosen.persons, two.map(|person| find(&everyone, person).clone()));
    let theirs: Vec<Row> = rows.into_iter().filter(|row| two.contains(&&*row.0)).collect();
    let cut = Scoring::new().roster(&build(&theirs)).score(&fit).unwrap();
    for person in two {
        assert!(numbers(find(&cut, person))[1] > numbers(find(&chosen, person))[1] + 0.02);
    }
}

#[test]
fn a_late_candidate_has_the_score_that_the_joint_roster_gives() {
    let late =
        [marks("late", "R1", &[2, 1, 2]), marks("late", "newcomer", &[1, 1, 0]), marks("once", "R3", &[0])]
            .concat();
    let fit = Model::shared_raters().fit(&build(&usual())).unwrap();
    let joint = Scoring::new().roster(&build(&[usual(), late.clone()].concat())).score(&fit).unwrap();
    let scores = Scoring::new().late(&build(&late)).new_raters().score(&fit).unwrap();
    assert_eq!(scores.persons.len(), 2);
    assert!(scores.tables().notes[0].contains("no rater \"newcomer\""));
    for person in ["late", "once"] {
        assert_close(numbers(find(&scores, person)), numbers(find(&joint, person)), 1e-6);
    }
}

#[test]
fn only_a_late_candidate_is_credited_for_a_severe_rater() {
    let rows = simulated(
        Simulation { severities: Some(vec![2.0, -0.4, -0.4, -0.4, -0.4, -0.4]), ..Simulation::default() },
        1,
    );
    let (fit, alone) = (Model::shared_raters().fit(&build(&rows)).unwrap(), build(&marks("new", "R1", &[1])));
    let [late, afresh] = [Scoring::new().late(&alone), Scoring::new().roster(&alone)]
        .map(|scoring| scoring.score(&fit).unwrap());
    assert!(numbers(&late.persons[0])[0] > numbers(&afresh.persons[0])[0] + 0.5);
    assert!(late.persons[0].rater_effect.value().unwrap() < -0.3);
}

#[test]
fn one_rating_by_an_unknown_rater_has_the_posterior_of_a_sum_of_normals() {
    // The rating sees only ability less severity, so regression on that gives the moments of ability.
    let (person_sd, rater_sd) = (1.2, 0.5);
    let fit =
        Model::shared_raters().plain().person_sd(person_sd).rater_sd(rater_sd).fit(&build(&usual())).unwrap();
    let (steps, offset) = (&fit.scales()[0], fit.measures()[0].estimate.value().unwrap());
    let (variance, mut sums) = (person_sd * person_sd + rater_sd * rater_sd, [0.0; 3]);
    for node in (-200..=200).map(|node| 0.05 * f64::from(node)) {
        let mut probabilities = [0.0; 3];
        steps.moments(node - offset, &mut probabilities);
        let weight = probabilities[2] * (-0.5 * node * node / variance).exp();
        mfrm_linalg::add_scaled(&mut sums, weight, &[1.0, node, node * node]);
    }
    let (share, mean) = (person_sd * person_sd / variance, sums[1] / sums[0]);
    let sd = (share * share * (sums[2] / sums[0] - mean * mean) + share * rater_sd * rater_sd).sqrt();
    let scores = Scoring::new().roster(&build(&marks("new", "anyone", &[2]))).score(&fit).unwrap();
    let [estimate, found_sd, ..] = numbers(&scores.persons[0]);
    // This is Laplace's error, since the expected values are exact.
    assert_close([estimate, found_sd], [share * mean, sd], 2e-3);
}

#[test]
fn what_the_fit_cannot_place_is_refused_by_name() {
    let ratings = build(&usual());
    let [shared, fixed] =
        [Model::shared_raters(), Model::fixed_raters()].map(|model| model.fit(&ratings).unwrap());
    let late = |rater, criterion, score| Scoring::new().late(&build(&[row("new", rater, criterion, score)]));
    assert!(refusal(&shared, late("R1", "Style", 1)).contains("no criterion \"Style\""));
    for fit in [&shared, &fixed] {
        assert!(refusal(fit, late("r3.", "C1", 1)).contains("no rater \"r3.\"; the nearest is \"R3\""));
    }
    assert!(refusal(&shared, late("R1", "C1", 3)).contains("score 3 is not on"));
    assert!(refusal(&shared, Scoring::new().persons(["P1", "nobody"])).contains("no person \"nobody\""));
    assert!(
        refusal(&shared, Scoring::new().late(&build(&marks("P7", "R1", &[1])))).contains("ratings of \"P7\"")
    );
}

#[test]
fn a_late_score_above_all_of_its_criterion_is_refused() {
    let mut rows = usual();
    rows.iter_mut().filter(|row| row.2 == "C2").for_each(|row| row.3 = row.3.min(1));
    let fit = Model::shared_raters().partial_credit("criterion").fit(&build(&rows)).unwrap();
    let message = refusal(&fit, Scoring::new().late(&build(&marks("new", "R1", &[2, 2]))));
    assert!(message.contains("the score 2 on \"C2\""), "{message}");
}

#[test]
fn a_new_rater_is_average_and_widens_the_limits() {
    let severities = Some(vec![-1.0, 1.0, 0.0, 0.0, -1.0, 1.0]);
    let ratings = build(&simulated(Simulation { persons: 600, severities, ..Simulation::default() }, 3));
    let late = build(&[marks("known", "R3", &[2, 1, 0]), marks("new", "newcomer", &[2, 1, 0])].concat());
    for model in every_model() {
        let scores = Scoring::new().late(&late).new_raters().score(&model.fit(&ratings).unwrap()).unwrap();
        let [known, new] = ["known", "new"].map(|person| find(&scores, person));
        let width =
            |row: &mfrm_score::PersonScore| row.fair_upper.value().unwrap() - row.fair_lower.value().unwrap();
        // The middle of the scale, from a rater at the panel's mean.
        assert_close([new.fair_average.value().unwrap()], [1.0], 0.03);
        assert!(width(new) > 1.1 * width(known));
    }
}

#[test]
fn a_late_blank_script_gets_nothing_though_nobody_had_the_lowest_score() {
    let raised: Vec<Row> = usual().into_iter().map(|row| (row.0, row.1, row.2, row.3 + 1)).collect();
    let late = build(
        &[
            marks("blank", "R1", &[0, 0, 0]),
            marks("nearly", "R1", &[0, 0, 1]),
            marks("top", "R1", &[3, 3, 3]),
        ]
        .concat(),
    );
    for model in every_model() {
        let scores = Scoring::new().late(&late).score(&model.fit(&build(&raised)).unwrap()).unwrap();
        let fair =
            ["blank", "nearly", "top"].map(|person| find(&scores, person).fair_average.value().unwrap());
        assert_close(fair, [0.0, 1.0 / 3.0, 3.0], 1e-12);
    }
}
