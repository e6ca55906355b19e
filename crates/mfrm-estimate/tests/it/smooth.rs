//! Smooth steps, on marks out of 100.

use crate::marks::{Mark, assert_near, ratings_in};
use mfrm_design::{Columns, Ratings, Scale};
use mfrm_estimate::{Anchors, Fit, FitError, Model, StepForm, StepShape};
use mfrm_linalg::Symmetric;
use mfrm_table::{Reason, Stat};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use std::f64::consts::TAU;

/// In points.
const SEVERITIES: [f64; 4] = [-4.0, 3.0, -1.0, 2.0];
const ERROR_SD: f64 = 5.0;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Marking {
    Even,
    Heaped,
    Fives,
    Skewed,
    Ceiling,
    Outlier,
    Blanks,
    Halo,
}

/// Marks that are a true mark less a severity plus a normal error, so no Rasch model made them.
fn marks(marking: Marking, persons: usize, tasks: usize, seed: u64) -> Vec<Mark> {
    let (mut random, mut marks) = (ChaCha8Rng::seed_from_u64(seed), Vec::new());
    let mut normal =
        || (-2.0 * (1.0 - random.random::<f64>()).ln()).sqrt() * (TAU * random.random::<f64>()).cos();
    for person in 0..persons {
        let merit = match marking {
            Marking::Skewed => 88.0 - 7.0 * (0..3).map(|_| normal().powi(2)).sum::<f64>(),
            Marking::Ceiling => 88.0 + 12.0 * normal(),
            _ => 62.0 + 11.0 * normal(),
        };
        for rater in [person % 4, (person + 1) % 4] {
            let halo = if marking == Marking::Halo { 4.0 * normal() } else { 0.0 };
            for task in 0..tasks {
                let mark = merit + halo - SEVERITIES[rater] + ERROR_SD * normal();
                let to_nearest = |unit: f64| (mark / unit).round() * unit;
                let given = match marking {
                    Marking::Heaped => to_nearest([5.0, 10.0, 5.0, 1.0, 5.0][marks.len() % 5]),
                    Marking::Fives => to_nearest(5.0),
                    Marking::Outlier if marks.len() == 3 => mark / 10.0,
                    Marking::Blanks if person % 25 == 3 => 0.0,
                    _ => mark,
                };
                marks.push((person, rater, task, given.round().clamp(0.0, 100.0) as u32));
            }
        }
    }
    marks
}

fn out_of(top: usize, marks: &[Mark]) -> Ratings {
    let columns = Columns::default().scale(Scale::counting(top + 1));
    if marks.iter().any(|mark| mark.2 > 0) {
        return ratings_in(&columns.facet("task"), marks);
    }
    let mut builder = Ratings::builder(&columns).unwrap();
    for &(person, rater, _, score) in marks {
        builder.push(&format!("P{person}"), &format!("R{rater}"), &[], score).unwrap();
    }
    builder.finish().unwrap()
}

fn value(stat: Stat) -> f64 {
    stat.value().unwrap()
}

fn thresholds(fit: &Fit) -> Vec<f64> {
    fit.steps().iter().map(|step| value(step.threshold)).collect()
}

fn has_note(fit: &Fit, code: &str) -> bool {
    fit.notes().iter().any(|note| &*note.code == code)
}

fn by_default() -> [Model; 3] {
    [Model::shared_raters(), Model::fixed_raters(), Model::pairwise()]
}

#[test]
fn every_realistic_set_of_marks_is_fitted() {
    use Marking::*;
    let mut failures = Vec::new();
    for (seed, marking) in (0..).zip([Even, Heaped, Fives, Skewed, Ceiling, Outlier, Blanks, Halo]) {
        for (persons, tasks) in [(12, 1), (8, 3), (60, 1), (110, 2)] {
            let ratings = out_of(100, &marks(marking, persons, tasks, seed));
            for model in by_default() {
                let error = model.fit(&ratings).and_then(|fit| fit.require_ready()).err();
                failures
                    .extend(error.map(|error| format!("{marking:?} {persons} {}: {error}", model.method)));
            }
        }
    }
    assert!(failures.is_empty(), "{failures:#?}");
}

#[test]
fn normal_errors_give_steps_that_are_the_reciprocal_of_their_variance_apart() {
    // A normal density is exp(k m/v - k²/2v), and rounding adds 1/12 to the variance.
    let (ratings, variance) = (out_of(100, &marks(Marking::Even, 600, 2, 1)), ERROR_SD.powi(2) + 1.0 / 12.0);
    for model in by_default() {
        let fit = model.fit(&ratings).unwrap();
        let steps = thresholds(&fit);
        // 1,800 degrees of freedom give the variance a standard error of 3.3%.
        assert!(((steps[72] - steps[52]) / 20.0 * variance - 1.0).abs() < 0.12, "{}", model.method);
        assert!(steps.is_sorted());
        let severities: Vec<f64> =
            fit.raters().iter().map(|rater| value(rater.estimate) * variance).collect();
        // A difference in points has a standard error of 0.35, and shares the error of the variance.
        assert!((severities[1] - severities[0] - 7.0).abs() < 1.3, "{severities:?}");
    }
}

#[test]
fn a_fit_is_the_maximum_of_the_likelihood_of_evenly_spaced_steps_and_has_its_curvature() {
    // A blank script gives the lowest score a part in the likelihood.
    let marks = marks(Marking::Blanks, 24, 1, 2);
    let fit = Model::fixed_raters().plain().steps(StepShape::Smooth).fit(&out_of(100, &marks)).unwrap();
    // Three severities, the spacing of the steps, and the mean and SD of ability.
    let log_likelihood = |at: &[f64]| -> f64 {
        let severities = [at[0], at[1], at[2], -at[0] - at[1] - at[2]];
        let probability = |ability: f64, mark: &Mark| {
            let weight = |k: u32| {
                let centred = f64::from(k) - 50.0;
                (centred * (ability - severities[mark.1]) - at[3] * centred * centred / 2.0).exp()
            };
            weight(mark.3) / (0..=100).map(weight).sum::<f64>()
        };
        let person = |own: &[Mark]| {
            let density = |z: f64| {
                (-z * z / 2.0).exp()
                    * own.iter().map(|mark| probability(at[4] + at[5] * z, mark)).product::<f64>()
            };
            ((-100..=100).map(|node| density(f64::from(node) * 0.08)).sum::<f64>() * 0.08 / TAU.sqrt()).ln()
        };
        marks.chunks(2).map(person).sum()
    };
    let (raters, steps) = (fit.raters(), fit.steps());
    let mut at: Vec<f64> = raters[..3].iter().map(|rater| value(rater.estimate)).collect();
    at.extend([value(steps[99].estimate) / 49.5, value(fit.person_mean()), value(fit.person_sd())]);
    assert_near(fit.log_likelihood(), log_likelihood(&at), 1e-5);

    let widths = [1e-3, 1e-3, 1e-3, 1e-5, 1e-3, 1e-3];
    let moved = |moves: [(usize, f64); 2]| {
        let mut at = at.clone();
        moves.into_iter().for_each(|(parameter, sign)| at[parameter] += sign * widths[parameter]);
        log_likelihood(&at)
    };
    let information = Symmetric::from_fn(6, |a, b| {
        let corner = |first: f64, second: f64| -first * second * moved([(a, first), (b, second)]);
        (corner(1.0, 1.0) + corner(1.0, -1.0) + corner(-1.0, 1.0) + corner(-1.0, -1.0))
            / (4.0 * widths[a] * widths[b])
    });
    let factor = information.cholesky().unwrap();
    let se = |own: usize| {
        factor.solve(&(0..6).map(|other| f64::from(other == own)).collect::<Vec<_>>())[own].sqrt()
    };
    // Differences over about a fiftieth of a standard error are good to a thousandth.
    for own in 0..6 {
        let slope =
            (moved([(own, 1.0), (own, 0.0)]) - moved([(own, -1.0), (own, 0.0)])) / (2.0 * widths[own]);
        assert!((slope * se(own)).abs() < 1e-2, "parameter {own}: {slope}");
    }
    assert_near(fit.standard_error(raters[0].target), se(0), 2e-3 * se(0));
    assert_near(steps[99].se, 49.5 * se(3), 2e-3 * 49.5 * se(3));
}

#[test]
fn the_length_of_the_scale_and_the_model_decide_unless_the_shape_is_given() {
    let is_smooth = |model: &Model, top: u32| {
        let scaled = |mark: Mark| (mark.0, mark.1, mark.2, mark.3 * top / 100);
        let marks: Vec<Mark> = marks(Marking::Even, 120, 2, 3).into_iter().map(scaled).collect();
        let fit = model.fit(&out_of(top as usize, &marks)).unwrap();
        assert!(fit.is_ready() && has_note(&fit, "smooth_steps") != has_note(&fit, "unused_categories"));
        fit.steps()[0].estimate != Reason::UnusedCategory.into()
    };
    for model in by_default() {
        assert!(is_smooth(&model, 20) && !is_smooth(&model, 19));
        assert!(
            !is_smooth(&model.clone().plain(), 20) && !is_smooth(&model.clone().steps(StepShape::Free), 20)
        );
        assert!(is_smooth(&model.plain().steps(StepShape::Smooth), 10));
    }
    assert!(!is_smooth(&Model::joint(), 20) && is_smooth(&Model::joint().steps(StepShape::Smooth), 20));
}

#[test]
fn a_joint_fit_that_free_steps_defeat_advises_smooth_ones() {
    let ratings = out_of(100, &marks(Marking::Even, 30, 1, 1));
    let error = Model::joint().fit(&ratings).unwrap_err().to_string();
    assert!(error.contains("`steps = smooth`") && !error.contains("interaction"), "{error}");
    assert!(Model::joint().steps(StepShape::Smooth).fit(&ratings).unwrap().is_ready());
}

#[test]
fn a_heap_of_full_marks_gets_a_step_of_its_own() {
    let fit = Model::fixed_raters().fit(&out_of(100, &marks(Marking::Ceiling, 150, 1, 4))).unwrap();
    let steps = thresholds(&fit);
    assert!(steps[..99].is_sorted() && steps[99] < steps[98] - 0.5, "{:?}", &steps[96..]);
}

#[test]
fn a_heap_of_blank_scripts_does_not() {
    let fit = Model::fixed_raters().fit(&out_of(100, &marks(Marking::Blanks, 150, 1, 4))).unwrap();
    assert!(thresholds(&fit).is_sorted());
}

#[test]
fn raters_who_agree_perfectly_get_a_fit_and_a_caution() {
    let copied = |pair: &[Mark]| [pair[0], (pair[1].0, pair[1].1, 0, pair[0].3)];
    let marks: Vec<Mark> = marks(Marking::Even, 30, 1, 4).chunks(2).flat_map(copied).collect();
    for model in by_default() {
        let fit = model.fit(&out_of(100, &marks)).unwrap();
        assert!(fit.is_ready() && has_note(&fit, "close_agreement"), "{fit:?}");
        assert!(fit.raters().iter().all(|rater| value(rater.estimate).abs() < 0.05));
    }
}

#[test]
fn single_marking_is_fitted_too() {
    for marking in [Marking::Even, Marking::Heaped, Marking::Skewed, Marking::Ceiling] {
        let marks: Vec<Mark> = marks(marking, 60, 1, 4).into_iter().step_by(2).collect();
        for model in [Model::shared_raters(), Model::fixed_raters()] {
            assert!(model.allow_disconnected().fit(&out_of(100, &marks)).unwrap().is_ready(), "{marking:?}");
        }
    }
}

#[test]
fn each_partial_credit_level_has_its_own_curve_and_top() {
    // The last task is marked out of 40, and the first out of 5.
    let rescaled = |mark: Mark| (mark.0, mark.1, mark.2, mark.3 * [5, 100, 100, 40][mark.2] / 100);
    let marks: Vec<Mark> = marks(Marking::Even, 60, 4, 5).into_iter().map(rescaled).collect();
    let highest =
        |task| marks.iter().filter(|mark| mark.2 == task).map(|mark| mark.3 as usize).max().unwrap();
    for model in by_default() {
        let fit = model.partial_credit("task").fit(&out_of(100, &marks)).unwrap();
        let tops: Vec<usize> = fit.scales().iter().map(|steps| steps.range().1).collect();
        assert_eq!(tops, [highest(0), 100, 100, highest(3)]);
        assert!((0..4).map(|scale| fit.layout().is_smooth(scale)).eq([false, true, true, true]));
        assert!(fit.is_ready() && has_note(&fit, "own_tops"));
    }
}

#[test]
fn a_later_session_keeps_the_steps_of_a_smooth_fit() {
    let [spring, autumn] = [6, 7].map(|seed| out_of(100, &marks(Marking::Even, 40, 2, seed)));
    for model in by_default().into_iter().flat_map(|model| [model.clone(), model.partial_credit("task")]) {
        let earlier = model.fit(&spring).unwrap();
        let later = model.anchors(Anchors::from_fit(&earlier).unwrap()).fit(&autumn).unwrap();
        for (step, earlier) in later.steps().iter().zip(thresholds(&earlier)) {
            assert_near(step.threshold, earlier, 1e-9);
            assert_eq!(step.threshold_se, Reason::Anchored.into());
        }
    }
}

#[test]
fn a_later_session_fills_in_what_a_free_fit_left_unused() {
    let [spring, autumn] = [6, 7].map(|seed| out_of(100, &marks(Marking::Even, 60, 1, seed)));
    let earlier = Model::fixed_raters().plain().fit(&spring).unwrap();
    let later = Model::fixed_raters().anchors(Anchors::from_fit(&earlier).unwrap()).fit(&autumn).unwrap();
    let (before, after) = (&earlier.scales()[0], &later.scales()[0]);
    let gaps: Vec<f64> =
        (0..=100).filter_map(|score| Some(after.sum(score).unwrap() - before.sum(score)?)).collect();
    assert!(later.is_ready() && gaps.len() < 70 && gaps.iter().all(|gap| (gap - gaps[0]).abs() < 1e-9));
}

#[test]
fn one_anchored_step_places_the_curve_and_more_are_the_curve() {
    let ratings = out_of(100, &marks(Marking::Even, 60, 1, 8));
    let fit = |steps: &[(&str, f64)]| {
        let add =
            |anchors: Anchors, step: &(&str, f64)| anchors.step(None, step.0, step.1, StepForm::Threshold);
        Model::fixed_raters().anchors(steps.iter().fold(Anchors::default(), add)).fit(&ratings)
    };
    let [free, placed] = [fit(&[]), fit(&[("60", 1.0)])].map(|fit| thresholds(&fit.unwrap()));
    assert!(free.iter().zip(&placed).all(|(own, placed)| (own - free[59] + 1.0 - placed).abs() < 1e-5));

    // By least squares these rise by 0.045 a mark.
    let held = thresholds(&fit(&[("40", -1.0), ("60", 0.0), ("80", 0.8)]).unwrap());
    for (score, expected) in [(20, -1.9), (40, -1.0), (50, -0.5), (70, 0.4), (100, 1.7)] {
        assert!((held[score - 1] - expected).abs() < 1e-9, "{score}");
    }
    assert!(matches!(fit(&[("40", -1.0), ("60", 0.0), ("60", 0.1)]), Err(FitError::BadAnchor { .. })));
}

#[test]
fn a_saved_fit_comes_back_and_a_refit_on_other_knots_is_the_cold_one() {
    let [own, other] = [9, 10].map(|seed| out_of(100, &marks(Marking::Skewed, 110, 2, seed)));
    for model in by_default() {
        let fit = model.fit(&own).unwrap();
        let loaded: Fit = serde_json::from_str(&serde_json::to_string(&fit).unwrap()).unwrap();
        assert!(
            loaded.steps().iter().zip(thresholds(&fit)).all(|(a, b)| (value(a.threshold) - b).abs() < 1e-12)
        );
        let refit = loaded.refit_estimates(&other).unwrap();
        assert_near(refit.log_likelihood(), value(model.fit(&other).unwrap().log_likelihood()), 1e-6);
    }
}
