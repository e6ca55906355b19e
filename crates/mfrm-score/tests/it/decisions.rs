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
fn without_rater_differences_no_change_of_side_is_put_down_to_raters() {
    let fit = Model::shared_raters().rater_sd(0.0).fit(&build(&usual())).unwrap();
    let scores = Scoring::new().cuts([1.5]).score(&fit).unwrap();
    let sides: Vec<_> = scores.decisions().iter().map(|decision| decision.sides.unwrap()).collect();
    assert!(
        sides.iter().any(|sides| sides.changes_side()) && !sides.iter().any(|sides| sides.due_to_raters())
    );
}

#[test]
fn a_cut_that_no_fair_average_reaches_is_refused() {
    let fit = Model::joint().fit(&build(&usual())).unwrap();
    for cut in [0.0, 2.0, 60.0, f64::NAN] {
        assert!(matches!(Scoring::new().cuts([cut]).score(&fit), Err(ScoreError::CutOutOfRange { .. })));
    }
}
