//! Pairwise and joint fits against their definitions, written out plainly, and their edge cases.

use crate::marks::{Mark, assert_near, draw, ratings};
use mfrm_design::FacetId;
use mfrm_estimate::{Fit, FitError, Model, Status, Target};
use mfrm_linalg::{Symmetric, dot};
use mfrm_table::Reason;

const SEVERITIES: [f64; 4] = [-0.8, -0.2, 0.3, 0.7];
const TOPS: [u32; 3] = [1, 2, 3];

fn marks() -> Vec<Mark> {
    draw(3, 60, &SEVERITIES, 2.0, TOPS)
}

fn value(fit: &Fit, target: Target) -> f64 {
    fit.estimate_of(target).value().unwrap()
}

fn rater(level: usize) -> Target {
    Target::Level(FacetId::RATER, level)
}

/// Three raters and the first five thresholds. The last of each makes its sum zero.
fn free_parameters() -> Vec<Target> {
    let thresholds =
        [(0, 1), (1, 1), (1, 2), (2, 1), (2, 2)].map(|(task, score)| Target::Threshold(task, score));
    (0..3).map(rater).chain(thresholds).collect()
}

/// The sum of a rating's thresholds up to `score`.
fn cumulative(free: &[f64], mark: &Mark, score: u32) -> f64 {
    let completed = |own: &[f64]| [own, &[-own.iter().sum::<f64>()]].concat();
    let (severities, thresholds) = (completed(&free[..3]), completed(&free[3..]));
    thresholds[[0, 1, 3][mark.2]..][..score as usize]
        .iter()
        .map(|threshold| threshold + severities[mark.1])
        .sum()
}

fn pairwise_log_likelihood(free: &[f64], person: &[Mark]) -> f64 {
    let mut sum = 0.0;
    for (position, first) in person.iter().enumerate() {
        for second in &person[..position] {
            let total = first.3 + second.3;
            let weight =
                |score| (-cumulative(free, first, score) - cumulative(free, second, total - score)).exp();
            let possible = total.saturating_sub(TOPS[second.2])..=TOPS[first.2].min(total);
            sum += (weight(first.3) / possible.map(weight).sum::<f64>()).ln();
        }
    }
    sum
}

fn gradient(function: impl Fn(&[f64]) -> f64, at: &[f64]) -> Vec<f64> {
    const STEP: f64 = 1e-4;
    let moved = |index: usize, by: f64| {
        let mut moved = at.to_vec();
        moved[index] += by;
        function(&moved)
    };
    (0..at.len()).map(|index| (moved(index, STEP) - moved(index, -STEP)) / (2.0 * STEP)).collect()
}

#[test]
fn the_pairwise_fit_is_the_maximum_over_all_pairs_with_its_sandwich() {
    let marks = marks();
    let fit = Model::pairwise().partial_credit("task").fit(&ratings(&marks)).unwrap();
    let free: Vec<f64> = free_parameters().into_iter().map(|target| value(&fit, target)).collect();
    let whole =
        |free: &[f64]| marks.chunks(6).map(|person| pairwise_log_likelihood(free, person)).sum::<f64>();
    assert_near(fit.log_likelihood(), whole(&free), 1e-9);
    // The tolerances are those of the finite differences.
    assert!(gradient(whole, &free).iter().all(|slope| slope.abs() < 1e-5));
    let rows: Vec<_> = (0..free.len()).map(|row| gradient(|at| -gradient(whole, at)[row], &free)).collect();
    let information = Symmetric::from_fn(free.len(), |row, column| rows[row][column]).cholesky().unwrap();
    let influence = |person| information.solve(&gradient(|at| pairwise_log_likelihood(at, person), &free));
    let influences: Vec<_> = marks.chunks(6).map(influence).collect();
    for (index, target) in free_parameters().into_iter().enumerate() {
        let own: Vec<f64> = influences.iter().map(|influence| influence[index]).collect();
        assert_near(fit.standard_error(target), dot(&own, &own).sqrt(), 1e-5);
    }
}

#[test]
fn a_joint_fit_expects_every_total_that_it_observes() {
    let marks = marks();
    let fit = Model::joint().partial_credit("task").uncentred("rater").fit(&ratings(&marks)).unwrap();
    let probabilities = |ability: f64, mark: &Mark| {
        let logit =
            |score| ability - value(&fit, rater(mark.1)) - value(&fit, Target::Threshold(mark.2, score));
        let weights: Vec<f64> =
            (0..=TOPS[mark.2] as usize).map(|score| (1..=score).map(logit).sum::<f64>().exp()).collect();
        weights.iter().map(|weight| weight / weights.iter().sum::<f64>()).collect::<Vec<f64>>()
    };
    let moment = |ability, mark: &Mark, power| -> f64 {
        probabilities(ability, mark)
            .iter()
            .zip(0..)
            .map(|(probability, score)| probability * f64::from(score).powi(power))
            .sum()
    };
    let (mut abilities, mut by_rater, mut by_category) = (0.0, [(0.0, 0.0); 4], [[0.0; 4]; 3]);
    for person in marks.chunks(6) {
        let total: u32 = person.iter().map(|mark| mark.3).sum();
        if total == 0 || total == 12 {
            continue;
        }
        let expected = |ability| person.iter().map(|mark| moment(ability, mark, 1)).sum::<f64>();
        let halve = |(low, high): (f64, f64), _| match (low + high) / 2.0 {
            middle if expected(middle) < total.into() => (middle, high),
            middle => (low, middle),
        };
        let ability = (0..50).fold((-20.0, 20.0), halve).0;
        abilities += ability;
        for mark in person {
            let mean = moment(ability, mark, 1);
            by_rater[mark.1].0 += f64::from(mark.3) - mean;
            by_rater[mark.1].1 += moment(ability, mark, 2) - mean * mean;
            by_category[mark.2][mark.3 as usize] -= 1.0;
            by_category[mark.2]
                .iter_mut()
                .zip(probabilities(ability, mark))
                .for_each(|(sum, share)| *sum += share);
        }
    }
    // The search stops at a gradient of 1e-5, and finds abilities to 1e-6 each.
    assert!(abilities.abs() < 1e-4, "the persons are centred: {abilities}");
    assert!(by_category.as_flattened().iter().all(|residual| residual.abs() < 1e-5));
    for (level, (residual, variance)) in by_rater.into_iter().enumerate() {
        assert!(residual.abs() < 1e-5);
        assert_near(fit.standard_error(rater(level)), variance.powf(-0.5), 1e-6);
    }
}

/// Two raters mark pass or fail: the first passes 30 whom the second fails, and the second 10 the other way.
fn discordant() -> Vec<Mark> {
    (0..50)
        .flat_map(|person| {
            [
                (person, 0, 0, u32::from(!(30..45).contains(&person))),
                (person, 1, 0, u32::from((30..40).contains(&person) || person >= 45)),
            ]
        })
        .collect()
}

#[test]
fn two_pass_or_fail_ratings_give_the_log_odds_and_joint_doubles_it() {
    let mut builder = mfrm_design::Ratings::builder(&Default::default()).unwrap();
    for (person, rater, _, score) in discordant() {
        builder.push(&format!("P{person}"), &format!("R{rater}"), &[], score).unwrap();
    }
    let data = builder.finish().unwrap();
    let pairwise = Model::pairwise().fit(&data).unwrap();
    assert_near(pairwise.estimate_of(rater(1)), 3f64.ln() / 2.0, 1e-8);
    assert_near(pairwise.standard_error(rater(1)), (1.0 / 30.0 + 1.0 / 10f64).sqrt() / 2.0, 1e-8);
    // With two items, joint estimates are twice the conditional ones.
    assert_near(Model::joint().fit(&data).unwrap().estimate_of(rater(1)), 3f64.ln(), 1e-7);
}

#[test]
fn extreme_persons_and_one_sided_raters_leave_the_rest_as_it_is() {
    let mut more = marks();
    more.extend((0..3).flat_map(|task| [(60, 0, task, 0), (61, 1, task, TOPS[task])]));
    // R8 gives only top scores. R9's middling score stands beside nothing but a lowest one.
    more.extend([(0, 8, 2, 3), (1, 8, 2, 3), (62, 9, 2, 2), (62, 0, 2, 0)]);
    for model in [Model::pairwise(), Model::joint()].map(|model| model.partial_credit("task")) {
        let (plain, fit) = (model.fit(&ratings(&marks())).unwrap(), model.fit(&ratings(&more)).unwrap());
        assert_eq!([4, 5].map(|level| fit.layout().status(FacetId::RATER, level)), [Status::ExtremeHigh; 2]);
        (0..4)
            .for_each(|level| assert_near(fit.estimate_of(rater(level)), value(&plain, rater(level)), 1e-7));
    }
}

#[test]
fn what_cannot_be_estimated_is_named() {
    let mut nested = marks();
    nested.retain(|mark| mark.2 != 2 || mark.1 == mark.0 % 4);
    nested.iter_mut().filter(|mark| mark.2 == 2).for_each(|mark| mark.1 = 9);
    // R8 and R9 differ between themselves, but beside R0 they always give the top score.
    let mut apart = draw(3, 60, &SEVERITIES, 2.0, [2; 3]);
    apart.extend([(70, 8, 0, 1), (70, 9, 0, 1), (71, 8, 1, 2), (71, 9, 1, 2), (71, 0, 1, 1)]);
    for model in [Model::pairwise(), Model::joint()] {
        let error = model.clone().partial_credit("task").fit(&ratings(&nested)).unwrap_err();
        assert!(
            matches!(error, FitError::Confounded { .. })
                && error.to_string().contains("\"rater\" (R9) and \"task\" (T2)"),
            "{error}"
        );
        let error = model.fit(&ratings(&apart)).unwrap_err();
        assert!(
            matches!(error, FitError::Unbounded { .. }) && error.to_string().contains("(R8 and R9)"),
            "{error}"
        );
    }
    let gapped: Vec<Mark> = draw(3, 60, &SEVERITIES, 2.0, [3; 3])
        .into_iter()
        .map(|mark| (mark.0, mark.1, mark.2, mark.3 + mark.3 / 2))
        .collect();
    assert_eq!(
        Model::pairwise().fit(&ratings(&gapped)).unwrap_err(),
        FitError::StepsAcrossGap { unused: vec!["2".into()] }
    );
}

#[test]
fn a_rater_with_one_person_has_a_wide_standard_error_and_costs_the_others_none() {
    let mut thin = marks();
    thin.extend([(5, 9, 0, 1), (5, 9, 1, 1), (5, 9, 2, 1)]);
    let [pairwise, fixed] = [Model::pairwise(), Model::fixed_raters()]
        .map(|model| model.partial_credit("task").fit(&ratings(&thin)).unwrap());
    assert_eq!(pairwise.checks().model_based_persons, 1);
    for level in 0..5 {
        // Conditioning loses a little of the information that the marginal fit has.
        let ratio =
            pairwise.standard_error(rater(level)).zip(fixed.standard_error(rater(level)), |a, b| a / b);
        assert_near(ratio, 1.1, 0.25);
    }
}

#[test]
fn too_few_persons_get_estimates_without_standard_errors() {
    let fit = Model::pairwise().fit(&ratings(&draw(3, 9, &SEVERITIES, 0.5, [2; 3]))).unwrap();
    assert!(fit.is_ready() && fit.estimate_of(rater(0)).value().is_some());
    assert_eq!(fit.standard_error(rater(0)).reason(), Some(Reason::TooFewPersons { found: 9, needed: 10 }));
    assert!(fit.notes().iter().any(|note| note.contains("no standard errors")));
}

#[test]
fn a_long_scale_is_fitted() {
    let marks = draw(5, 400, &[-0.1, 0.0, 0.1], 2.0, [60; 3]);
    for model in [Model::pairwise(), Model::joint()] {
        let fit = model.fit(&ratings(&marks)).unwrap();
        assert!(fit.is_ready());
        // A binomial score's severities are those that drew it. Their SE is about 0.01, and joint ones spread a fifth wider.
        assert_near(fit.estimate_of(rater(2)), 0.11, 0.04);
    }
}

#[test]
fn sparse_categories_are_counted_by_item_and_by_level() {
    let marks = marks();
    let fit = Model::pairwise().partial_credit("task").fit(&ratings(&marks)).unwrap();
    let informative =
        marks.chunks(6).filter(|person| (1..12).contains(&person.iter().map(|mark| mark.3).sum::<u32>()));
    let tops = informative.flatten().filter(|mark| mark.1 == 3 && mark.3 == 3).count() as u32;
    let rows = fit.sparse_categories();
    assert!(rows.iter().all(|row| !row.has_steps));
    assert_eq!(
        rows.iter().find(|row| row.level == Some(("rater".into(), "R3".into()))).unwrap().counts,
        [(3, tops)]
    );
}
