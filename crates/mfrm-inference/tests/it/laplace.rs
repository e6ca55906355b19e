//! The importance-sampling estimate of the Laplace error.

use crate::fits::{self, on_threads};
use mfrm_estimate::{Fit, Model};
use mfrm_inference::LaplaceCheck;
use mfrm_kernel::distributions::normal_density;
use mfrm_simulate::{Design, Simulation};
use mfrm_table::{Reason, Stat};

fn number(stat: Stat) -> f64 {
    stat.value().unwrap()
}

/// The log-likelihood of pass-or-fail ratings by two raters, summed on a plain grid in three dimensions.
fn exact(fit: &Fit, step: f64) -> f64 {
    let nodes: Vec<(f64, f64)> =
        (-28..=28).map(|node| f64::from(node) / 4.0).map(|z| (z, normal_density(z) / 4.0)).collect();
    let (ratings, person_sd, rater_sd) = (fit.ratings(), number(fit.person_sd()), number(fit.rater_sd()));
    let given = |severities: [f64; 2]| {
        let person = |own: &[u32]| {
            let rating = |z: f64, rating: usize| {
                let odds =
                    (person_sd * z - rater_sd * severities[ratings.raters().codes()[rating] as usize] - step)
                        .exp();
                (if ratings.categories()[rating] == 1 { odds } else { 1.0 }) / (1.0 + odds)
            };
            nodes
                .iter()
                .map(|&(z, weight)| own.iter().fold(weight, |all, &own| all * rating(z, own as usize)))
                .sum::<f64>()
        };
        ratings.by_person().iter().map(person).product::<f64>()
    };
    nodes.iter().flat_map(|a| nodes.iter().map(move |b| a.1 * b.1 * given([a.0, b.0]))).sum::<f64>().ln()
}

#[test]
fn the_error_and_the_shift_match_plain_quadrature() {
    let simulation = Simulation {
        design: Design::Crossed,
        persons: 4,
        raters: 2,
        criteria: 1,
        categories: 2,
        person_mean: 1.0,
        ..Simulation::default()
    };
    let fit = Model::shared_raters().rater_sd(1.0).person_sd(1.0).fit(&fits::ratings(simulation)).unwrap();
    let step = number(fit.steps()[0].estimate);
    let [below, at, above] = [-0.01, 0.0, 0.01].map(|change| exact(&fit, step + change));
    let check = LaplaceCheck::new(&fit, 100_000, 1).unwrap();
    let row = check.shifts.last().unwrap();
    let expected = [number(fit.log_likelihood()) - at, (above - below) / 0.02 * number(row.se).powi(2)];
    for ((found, mc_se), expected) in
        [(check.error, check.mc_se), (row.shift, row.mc_se)].into_iter().zip(expected)
    {
        assert!(
            (number(found) - expected).abs() < 4.0 * number(mc_se),
            "{found} ({mc_se}) against {expected}"
        );
        assert!(
            expected.abs() > 8.0 * number(mc_se),
            "the test could not tell {expected} from zero at {mc_se}"
        );
    }
}

#[test]
fn well_rated_raters_leave_next_to_no_error_on_any_pool() {
    let real = Simulation { halo_sd: 0.8, pile_sd: 0.65, ..Simulation::default() };
    let fit = mfrm_estimate::Model::shared_raters().fit(&fits::ratings(real)).unwrap();
    let run = || LaplaceCheck::new(&fit, 1000, 3).unwrap();
    assert_eq!(on_threads(1, run), on_threads(2, run));
    let check = run();
    assert!(number(check.error).abs() < 0.01);
    assert!(check.shifts.iter().all(|row| number(row.shift).abs() < 0.05 * number(row.se)));
}

#[test]
fn weights_that_degenerate_give_no_number() {
    let simulation = Simulation {
        design: Design::RandomPairs,
        persons: 600,
        raters: 300,
        rater_sd: 2.5,
        criteria: 2,
        categories: 2,
        ..Simulation::default()
    };
    let fit = Model::shared_raters().fit(&fits::ratings(simulation)).unwrap();
    assert_eq!(LaplaceCheck::new(&fit, 200, 1).unwrap().error.reason(), Some(Reason::TooFewEffectiveDraws));
}

#[test]
fn without_rater_variance_nothing_is_approximated() {
    let check = LaplaceCheck::new(&fits::without_rater_variance(), 200, 1).unwrap();
    assert_eq!((check.error.value(), check.draws), (Some(0.0), 0));
    assert!(LaplaceCheck::new(&fits::not_ready(), 200, 1).is_err());
}
