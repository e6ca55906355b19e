//! A calibration does for late candidates what its fit does, without the fit's candidates.

use crate::{Row, assert_close, build, every_model, marks, numbers, simulated, usual};
use mfrm_estimate::{Anchors, Calibration, Fit, Model};
use mfrm_score::{PersonScore, Query, Raters, ScoreError, Scoring, predict};
use mfrm_simulate::{Design, Simulation};
use mfrm_table::{Observer, Reason};
use serde_json::{Value, json};

fn saved(fit: &Fit) -> Calibration {
    serde_json::from_str(&serde_json::to_string(&fit.calibration().unwrap()).unwrap()).unwrap()
}

fn marks_of(row: &PersonScore) -> [f64; 6] {
    let stats =
        [row.fair_average, row.fair_lower, row.fair_upper, row.rater_effect, row.task_effect, row.fair_total];
    stats.map(|stat| stat.value().unwrap())
}

/// Each is scored alone from the fit, which sets all its ratings beside theirs, and all at once from the calibration.
fn assert_agrees(fit: &Fit, candidates: &[Vec<Row>], mark_tolerance: f64) {
    let (scoring, calibration) = (Scoring::new().new_raters().weights([("C1", 2.0)]), saved(fit));
    let together = scoring.scorer(&calibration).unwrap().score(&build(&candidates.concat())).unwrap();
    for rows in candidates {
        let alone = &scoring.clone().late(&build(rows)).score(fit).unwrap().persons[0];
        let found = crate::find(&together, &alone.person);
        assert_close(numbers(found), numbers(alone), 0.002);
        assert_close(marks_of(found), marks_of(alone), mark_tolerance);
        assert_eq!(found.rank.reason(), Some(Reason::NotApplicable));
    }
}

fn candidates() -> Vec<Vec<Row>> {
    vec![
        [marks("split", "R1", &[2, 2, 2]), marks("split", "R4", &[0, 0, 1])].concat(),
        [marks("reversed", "R1", &[0, 0, 1]), marks("reversed", "R4", &[2, 2, 2])].concat(),
        [marks("new", "R2", &[2, 1, 2]), marks("new", "newcomer", &[1, 1, 0])].concat(),
        marks("once", "R3", &[0]),
        marks("top", "R5", &[2, 2, 2]),
    ]
}

#[test]
fn a_late_candidate_gets_from_a_calibration_what_the_fit_gives() {
    let ratings = build(&simulated(Simulation { persons: 240, ..Simulation::default() }, 3));
    let spring = Model::shared_raters().fit(&build(&usual())).unwrap();
    let further = [
        Model::shared_raters().anchors(Anchors::default().level("rater", "R1", 0.5)),
        Model::fixed_raters().anchors(Anchors::from_fit(&spring).unwrap()),
        Model::shared_raters().rater_sd(0.0),
    ];
    for model in every_model().chain(further) {
        assert_agrees(&model.fit(&ratings).unwrap(), &candidates(), 1e-9);
    }
}

#[test]
fn leaving_out_the_small_covariances_of_many_raters_changes_little() {
    let simulation =
        Simulation { design: Design::RandomPairs, persons: 4000, raters: 150, ..Simulation::default() };
    let ratings = build(&simulated(simulation, 1));
    for model in [Model::shared_raters(), Model::fixed_raters()] {
        assert_agrees(&model.fit(&ratings).unwrap(), &candidates(), 1e-3);
    }
}

#[test]
fn a_calibration_names_no_candidate_and_does_not_grow_with_them() {
    let size = |persons| {
        let mut rows = simulated(Simulation { persons, ..Simulation::default() }, 1);
        rows.iter_mut().for_each(|row| row.0.insert_str(0, "secret"));
        let text =
            serde_json::to_string(&saved(&Model::shared_raters().fit(&build(&rows)).unwrap())).unwrap();
        assert!(!text.contains("secret"));
        text.len()
    };
    assert!(size(6000) < size(60) + 200);
}

#[test]
fn a_calibration_predicts_and_anchors_as_its_fit_does() {
    for model in every_model() {
        let fit = model.fit(&build(&usual())).unwrap();
        let (calibration, queries) = (saved(&fit), [Query::new("R2", &["C3"], 0.4)]);
        assert_eq!(
            predict(&calibration, &queries, Raters::Observed),
            predict(&fit, &queries, Raters::Observed)
        );
        assert_eq!(Anchors::from_fit(&calibration), Anchors::from_fit(&fit));
    }
}

#[test]
fn what_needs_the_candidates_and_an_altered_calibration_are_refused() {
    let calibration = saved(&Model::shared_raters().fit(&build(&usual())).unwrap());
    for scoring in [Scoring::new().top(3), Scoring::new().roster(&build(&usual()))] {
        assert!(matches!(scoring.scorer(&calibration).err(), Some(ScoreError::NeedsFit { .. })));
    }
    for part in ["/rater_skew", "/own/sums", "/predictor/parameters/scales", "/rater_errors/tabled/pairs"] {
        let mut altered: Value = serde_json::to_value(&calibration).unwrap();
        *altered.pointer_mut(part).unwrap() = json!([]);
        let altered: Calibration = serde_json::from_value(altered).unwrap();
        assert!(Scoring::new().scorer(&altered).err().unwrap().to_string().contains("damaged"), "{part}");
    }
}

#[test]
fn an_observer_can_cancel_scoring() {
    let fit = Model::shared_raters().fit(&build(&usual())).unwrap();
    let observer = Observer::new(|_| std::ops::ControlFlow::Break(()));
    assert_eq!(
        Scoring::new().score_observed(&fit, &observer).unwrap_err().to_string(),
        "the fit was cancelled"
    );
}
