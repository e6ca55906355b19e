//! The fast scores and probabilities against the full definitions.

use crate::oracle::Oracle;
use crate::{Row, build, marks, numbers, row, simulated};
use mfrm_estimate::{Anchors, Fit, Model};
use mfrm_score::{predictive, score};
use mfrm_simulate::{Design, Simulation};

/// The largest gaps in a mean or SD, in the probability below a limit, and in a category's probability.
fn gaps(fit: &Fit, persons: &[&str]) -> [f64; 3] {
    let (oracle, scores, predictive) = (Oracle::new(fit), score(fit).unwrap(), predictive(fit).unwrap());
    let mut gaps = [0.0f64; 3];
    let mut note = |kind: usize, ours: f64, full: f64| {
        assert!(ours.is_finite() && full.is_finite());
        gaps[kind] = gaps[kind].max((ours - full).abs());
    };
    for label in persons {
        let person = fit.ratings().persons().level(label).unwrap();
        let row = &scores.persons[person];
        let [estimate, sd, lower, upper] = numbers(row);
        let (moments, below) = oracle.posterior(person, (estimate, sd), [lower, upper]);
        [estimate, sd].into_iter().zip(moments).for_each(|(ours, full)| note(0, ours, full));
        [0.025, 0.975].into_iter().zip(below).for_each(|(ours, full)| note(1, ours, full));
        let own = fit.ratings().by_person().of(person);
        for nth in [0, own.len() - 1] {
            let ours = predictive.of(own[nth] as usize).unwrap().probabilities;
            ours.iter().zip(oracle.probabilities(person, nth)).for_each(|(&ours, full)| note(2, ours, full));
        }
    }
    gaps
}

fn check(fit: &Fit, persons: &[&str], limit: f64) {
    let gaps = gaps(fit, persons);
    assert!(gaps.iter().all(|&gap| gap < limit), "{gaps:?}");
}

/// Two panels that share one person; a person with top scores throughout; a rater with two persons.
fn sparse() -> Vec<Row> {
    let panel = |prefix: &str, seed| {
        let rows =
            simulated(Simulation { persons: 12, raters: 3, ..Simulation::default() }, seed).into_iter();
        rows.map(|(person, rater, criterion, score)| {
            (format!("{prefix}{person}"), format!("{prefix}{rater}"), criterion, score)
        })
        .collect()
    };
    let mut rows: Vec<Row> = [panel("A", 1), panel("B", 2)].map(|rows: Vec<Row>| rows).concat();
    let further = [
        ("link", "AR1", [2, 1, 1]),
        ("link", "BR1", [0, 1, 0]),
        ("top", "AR2", [2, 2, 2]),
        ("top", "AR3", [2, 2, 2]),
        ("AP1", "rare", [0, 1, 0]),
        ("AP2", "rare", [1, 0, 0]),
    ];
    rows.extend(further.iter().flat_map(|(person, rater, scores)| marks(person, rater, scores)));
    rows
}

/// The definitions are Laplace approximations too, so the two agree only to first order. On designs this
/// small that leaves under a thousandth of a posterior SD.
const APPROXIMATION: f64 = 5e-4;
const AWKWARD: [&str; 4] = ["link", "top", "AP1", "BP5"];

#[test]
fn a_sparse_shared_fit_is_close_to_the_full_definitions() {
    let fit = Model::shared_raters().plain().rater_sd(0.7).fit(&build(&sparse())).unwrap();
    check(&fit, &AWKWARD, APPROXIMATION);
}

#[test]
fn partial_credit_and_an_anchored_rater_change_nothing_in_that() {
    let anchors = Anchors::default().level("rater", "AR1", 0.4);
    let model = Model::shared_raters().plain().rater_sd(0.7).partial_credit("criterion").anchors(anchors);
    check(&model.fit(&build(&sparse())).unwrap(), &AWKWARD, APPROXIMATION);
}

#[test]
fn a_fixed_fit_meets_them_to_the_accuracy_of_the_quadrature() {
    check(&Model::fixed_raters().plain().fit(&build(&sparse())).unwrap(), &AWKWARD, 1e-5);
}

#[test]
fn the_shortcut_for_many_raters_is_as_close() {
    let raters = 17;
    let crossed =
        Simulation { design: Design::Crossed, persons: 8, raters, criteria: 2, ..Simulation::default() };
    let mut rows = simulated(crossed, 3);
    rows.extend((1..=raters).map(|rater| row("top", &format!("R{rater}"), "C1", 2)));
    let fit = Model::shared_raters().plain().rater_sd(0.7).fit(&build(&rows)).unwrap();
    check(&fit, &["P1", "top"], APPROXIMATION);
}

#[test]
fn halo_and_pools_leave_them_as_close() {
    let anchors = Anchors::default().level("rater", "AR1", 0.4);
    let shared = Model::shared_raters().rater_sd(0.7);
    for (model, persons) in [
        (shared.clone(), ["link", "top"]),
        (shared.partial_credit("criterion").anchors(anchors), ["link", "AP1"]),
    ] {
        check(
            &model.person_sd(1.2).halo_sd(0.8).pool_sd(0.5).fit(&build(&sparse())).unwrap(),
            &persons,
            APPROXIMATION,
        );
    }
}

#[test]
fn fixed_raters_under_halo_meet_them_to_the_accuracy_of_the_quadrature() {
    for (halo_sd, persons) in [(0.08, &["link"][..]), (0.8, &["link", "top"])] {
        let model = Model::fixed_raters().halo_sd(halo_sd).pool_sd(0.0);
        check(&model.fit(&build(&sparse())).unwrap(), persons, 1e-5);
    }
}

#[test]
fn fixed_raters_keep_the_doubt_about_their_pools() {
    let model = Model::fixed_raters().person_sd(1.2).halo_sd(0.0).pool_sd(0.8);
    check(&model.fit(&build(&sparse())).unwrap(), &AWKWARD, APPROXIMATION);
}
