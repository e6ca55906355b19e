//! Cut scores.

use crate::{assert_close, build, every_model, marks, simulated, usual};
use mfrm_estimate::Model;
use mfrm_score::{ScoreError, Scoring, score};
use mfrm_simulate::Simulation;

#[test]
fn a_cut_at_a_limit_leaves_that_tail_above_it() {
    let ratings = build(&usual());
    for model in every_model() {
        let fit = model.fit(&ratings).unwrap();
        let first = &score(&fit).unwrap().persons[0];
        let cuts = [first.fair_lower, first.fair_upper].map(|limit| limit.value().unwrap());
        let scores = Scoring::new().persons([&first.person]).cuts(cuts).score(&fit).unwrap();
        let above = [0, 1].map(|cut| scores.decisions()[cut].probability_above.value().unwrap());
        assert_close(above, [0.975, 0.025], 1e-7);
    }
}

#[test]
fn a_severe_rater_hides_a_pass_and_a_lenient_one_a_fail() {
    let severities = Some(vec![1.5, -1.5, 0.0, 0.0, 0.0, 0.0]);
    let fit = Model::shared_raters()
        .fit(&build(&simulated(Simulation { severities, ..Simulation::default() }, 1)))
        .unwrap();
    let late =
        [marks("a", "R1", &[1, 1, 0]), marks("b", "R2", &[2, 1, 1]), marks("c", "R1", &[2, 2, 2])].concat();
    let scores = Scoring::new().late(&build(&late)).cuts([1.0]).score(&fit).unwrap();
    let sides: Vec<_> = scores.decisions().iter().map(|decision| decision.sides.unwrap()).collect();
    let told: Vec<_> =
        sides.iter().map(|sides| (sides.fair_above, sides.due_to_raters(), sides.borderline)).collect();
    assert_eq!(told, [(true, true, true), (false, true, true), (true, false, false)]);
}

#[test]
fn without_rater_differences_nobody_changes_side() {
    let fit = Model::shared_raters().rater_sd(0.0).fit(&build(&usual())).unwrap();
    let scores = Scoring::new().cuts([1.5]).score(&fit).unwrap();
    let sides: Vec<_> = scores.decisions().iter().map(|decision| decision.sides.unwrap()).collect();
    assert!(sides.iter().any(|sides| sides.raw_above) && !sides.iter().any(|sides| sides.changes_side()));
}

#[test]
fn a_cut_off_the_scale_is_refused_and_one_at_its_end_has_an_answer() {
    let fit = Model::joint().fit(&build(&usual())).unwrap();
    for cut in [-0.1, 2.1, 60.0, f64::NAN] {
        assert!(matches!(Scoring::new().cuts([cut]).score(&fit), Err(ScoreError::CutOutOfRange { .. })));
    }
    assert!(matches!(Scoring::new().cut_totals([6.5]).score(&fit), Err(ScoreError::TotalOutOfRange { .. })));
    for decision in Scoring::new().cuts([0.0, 2.0]).score(&fit).unwrap().decisions() {
        let reaches = decision.score.raw_average.value().unwrap() >= decision.cut;
        assert!(
            decision.sides.unwrap().fair_above >= reaches && decision.probability_above.value().is_some()
        );
    }
}

#[test]
fn a_fair_mark_is_rounded_to_a_step_of_the_raw_one_before_it_is_graded() {
    let fit = Model::fixed_raters().fit(&build(&usual())).unwrap();
    // Two readings of three criteria. The weights' common divisor is 1, 0.5 and 0.1.
    for (weights, step) in [([1.0, 1.0], 1.0 / 6.0), ([3.0, 1.5], 0.5 / 11.0), ([0.3, 0.2], 0.1 / 3.0)] {
        let scoring = Scoring::new().weights([("C1", weights[0]), ("C2", weights[1])]).cuts([1.5, 1.0]);
        let scores = scoring.grades(["F", "B", "A"]).score(&fit).unwrap();
        let sheet = scores.results_table();
        for (position, row) in scores.persons.iter().enumerate() {
            let rounded = (row.fair_average.value().unwrap() / step).round() * step;
            assert_close([row.rounded_average().value().unwrap()], [rounded], 1e-9);
            let grade = ["F", "B", "A"][[1.0, 1.5].iter().filter(|&&cut| rounded > cut - 1e-9).count()];
            assert_eq!(sheet.cell(position, "grade").unwrap().text(), Some(grade));
        }
    }
}

#[test]
fn options_that_cannot_be_met_are_refused_before_any_fit() {
    let ratings = build(&usual());
    let refusals = [
        (Scoring::new().weights([("C22", 2.0)]), "the nearest is \"C2\""),
        (Scoring::new().weights([("C1", 2.0), ("criterion:c1", 3.0)]), "two weights"),
        (Scoring::new().weights([("C1", -1.0)]), "is -1"),
        (Scoring::new().weights([("C1", 0.0), ("C2", 0.0), ("C3", 0.0)]), "above zero"),
        (Scoring::new().equate("task"), "no facet \"task\""),
        (Scoring::new().cuts([1.0]).grades(["A"]), "2 grades"),
        (Scoring::new().top(0), "at least 1"),
        (Scoring::new().contrast("P1", "p2"), "the nearest is \"P2\""),
        (Scoring::new().contrast("P1", "P1"), "twice"),
    ];
    for (scoring, words) in refusals {
        let message = scoring.check(&ratings, &Model::default()).unwrap_err().to_string();
        assert!(message.contains(words), "{message}");
    }
}
