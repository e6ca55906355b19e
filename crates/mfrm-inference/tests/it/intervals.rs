//! Integrated and normal intervals.

use crate::fits::{self, limits, ratings};
use mfrm_estimate::{Anchors, Fit, Method, Model};
use mfrm_inference::{InferenceError, Interval, IntervalMethod, IntervalOptions, Intervals};
use mfrm_kernel::distributions::t_quantile;
use mfrm_simulate::{Design, Simulation};
use mfrm_table::{Level, Limit, Reason};

fn all(intervals: &Intervals) -> Vec<Interval> {
    let raters = intervals.raters.iter().map(|row| row.interval);
    let steps = intervals.steps.iter().flat_map(|row| [row.interval, row.threshold]);
    raters.chain(intervals.measures.iter().map(|row| row.interval)).chain(steps).collect()
}

fn default(fit: &Fit) -> Intervals {
    Intervals::of(fit, Level::default())
}

fn encloses_its_estimate(interval: &Interval) -> bool {
    interval.covers(interval.estimate.value().unwrap()) == Some(true)
        && interval.width().is_some_and(f64::is_finite)
}

#[test]
fn precise_balanced_ratings_give_students_t() {
    for severities in [vec![-0.9, 0.9], vec![-1.0, 0.2, 0.8], vec![-1.2, -0.5, 0.0, 0.1, 0.6, 1.0]] {
        let (raters, severities) = (severities.len(), Some(severities));
        let simulation = Simulation {
            design: Design::Crossed,
            persons: 3000,
            raters,
            severities,
            ..Simulation::default()
        };
        let ratings = ratings(simulation);
        // The centred fixed effects play the part of a normal sample, observed without error.
        let sample: Vec<f64> = Model::fixed_raters()
            .fit(&ratings)
            .unwrap()
            .raters()
            .iter()
            .map(|row| row.estimate.value().unwrap())
            .collect();
        let (fit, count) = (Model::shared_raters().fit(&ratings).unwrap(), raters as f64);
        let sd = (sample.iter().map(|value| value * value).sum::<f64>() / (count - 1.0)).sqrt();
        for level in [0.5, 0.95, 0.999].map(|level| Level::new(level).unwrap()) {
            let (intervals, t) = (Intervals::of(&fit, level), t_quantile(1.0 - level.tail(), count - 1.0));
            let margin = t * sd / count.sqrt();
            for (row, value) in intervals.raters.iter().zip(&sample) {
                let [lower, upper] = limits(row.interval);
                // A rater's error variance is two thousandths of their variance, and shrinks them by that share.
                assert!(
                    (lower - value + margin).abs().max((upper - value - margin).abs())
                        < 0.005 * margin + 0.002 * value.abs(),
                    "{row:?}"
                );
            }
            let replacement = intervals.replacement.unwrap();
            assert!((replacement.restricted_sd.value().unwrap() / sd - 1.0).abs() < 0.002);
            assert!((limits(replacement.interval)[1] / (t * sd) - 1.0).abs() < 0.005);
        }
    }
}

#[test]
fn with_a_known_rater_sd_they_are_the_normal_intervals() {
    let fit = Model::shared_raters()
        .rater_sd(0.5)
        .person_sd(1.3)
        .halo_sd(0.4)
        .pool_sd(0.3)
        .fit(&ratings(Simulation::default()))
        .unwrap();
    let options = IntervalOptions::default().contrast("R1", "R4").contrast("C3", "C1");
    let [integrated, normal] = [IntervalMethod::Integrated, IntervalMethod::Normal].map(|method| {
        let intervals = Intervals::new(&fit, &options.clone().method(method)).unwrap();
        [all(&intervals), intervals.contrasts.iter().map(|row| row.interval).collect()].concat()
    });
    for (integrated, normal) in integrated.iter().zip(&normal) {
        // Only the normal ones have the curvature of the Laplace term.
        assert!((integrated.width().unwrap() / normal.width().unwrap() - 1.0).abs() < 0.005);
    }
    let replacement = default(&fit).replacement.unwrap();
    assert!((limits(replacement.interval)[1] - 0.5 * 1.959964).abs() < 1e-6);
    assert_eq!(replacement.restricted_sd.reason(), Some(Reason::Known));
}

#[test]
fn sparse_ratings_keep_the_centre_and_width_of_the_fit() {
    // Two ratings for each person and eight for each rater: normal theory holds, since the raters are many.
    let simulation = Simulation {
        design: Design::RandomPairs,
        persons: 1600,
        raters: 400,
        criteria: 1,
        categories: 5,
        ..Simulation::default()
    };
    let fit = Model::shared_raters().fit(&ratings(simulation)).unwrap();
    let (integrated, normal) = (default(&fit), Intervals::normal(&fit, Level::default()));
    for (integrated, normal) in integrated.steps.iter().zip(&normal.steps) {
        let gaps =
            limits(integrated.interval).into_iter().zip(limits(normal.interval)).map(|(a, b)| (a - b).abs());
        assert!(
            gaps.fold(0.0, f64::max) < 0.04 * normal.interval.width().unwrap(),
            "{integrated:?} {normal:?}"
        );
    }
    let replacement = integrated.replacement.unwrap();
    let ratio = replacement.restricted_sd.value().unwrap() / replacement.rater_sd.value().unwrap();
    assert!((1.0..1.01).contains(&ratio), "{ratio}");
}

#[test]
fn at_a_boundary_only_normal_intervals_are_withheld() {
    for fit in [fits::without_rater_variance(), fits::without_person_variance()] {
        assert!(all(&default(&fit)).iter().all(encloses_its_estimate));
        let withheld = Limit::from(Reason::EstimatedVarianceBoundary);
        assert!(
            all(&Intervals::normal(&fit, Level::default())).iter().all(|interval| interval.lower == withheld)
        );
    }
}

#[test]
fn a_fit_that_is_not_ready_keeps_its_estimates_and_has_no_limits() {
    let fit = fits::not_ready();
    for intervals in [default(&fit), Intervals::normal(&fit, Level::default())] {
        let withheld = |interval: &Interval| {
            interval.upper == Reason::NotReady.into() && interval.estimate.value().is_some()
        };
        assert!(all(&intervals).iter().all(withheld));
        assert!(intervals.tables().notes[0].contains("not ready"));
    }
}

#[test]
fn what_is_held_has_no_interval_and_says_why() {
    let anchors = Anchors::default().level("rater", "R2", 0.4).level("criterion", "C1", -0.3);
    let fit = Model::shared_raters().anchors(anchors).fit(&ratings(Simulation::default())).unwrap();
    let intervals = Intervals::new(&fit, &IntervalOptions::default().contrast("R1", "R2")).unwrap();
    assert_eq!(
        [intervals.raters[1].interval.lower, intervals.measures[0].interval.upper],
        [Reason::Anchored.into(); 2]
    );
    let (own, difference) = (limits(intervals.raters[0].interval), limits(intervals.contrasts[0].interval));
    assert!((own[0] - 0.4 - difference[0]).abs() < 1e-9 && (own[1] - 0.4 - difference[1]).abs() < 1e-9);

    let equal = default(&fits::with_rater_sd(0.0));
    assert_eq!(equal.raters[0].interval.lower, Reason::Known.into());
    assert!(encloses_its_estimate(&equal.steps[0].interval));
}

#[test]
fn every_method_has_intervals_under_partial_credit() {
    let ratings = ratings(Simulation { partial_credit: 0.3, ..Simulation::default() });
    for method in [Method::Shared, Method::Fixed, Method::Pairwise, Method::Joint] {
        let fit = Model::new(method).partial_credit("criterion").fit(&ratings).unwrap();
        let mut options = IntervalOptions::default().contrast("R1", "R2").contrast("R2", "R1");
        // A joint fit has limits only on request.
        options.method = (method == Method::Joint).then_some(IntervalMethod::Normal);
        let intervals = Intervals::new(&fit, &options).unwrap();
        assert!(all(&intervals).iter().all(encloses_its_estimate), "{method}");
        let [forward, backward] = [0, 1].map(|row| limits(intervals.contrasts[row].interval));
        assert!((forward[0] + backward[1]).abs() < 1e-5);
        let integrated = Intervals::new(&fit, &IntervalOptions::default().method(IntervalMethod::Integrated));
        assert_eq!(
            [integrated.is_ok(), intervals.method == IntervalMethod::Integrated],
            [method.spec().has_population(); 2]
        );
    }
}

#[test]
fn a_contrast_needs_two_levels_of_one_facet() {
    let fit = fits::usual();
    let error = |options: IntervalOptions| Intervals::new(&fit, &options).unwrap_err();
    let pair = |first, second| IntervalOptions::default().contrast(first, second);
    assert!(error(pair("R1", "R9")).to_string().starts_with("\"rater\" has no level \"R9\""));
    assert!(error(pair("C9", "C1")).to_string().starts_with("\"criterion\" has no level \"C9\""));
    assert!(matches!(error(pair("R1", "R1")), InferenceError::ContrastWithItself { .. }));
    assert!(matches!(
        error(pair("R1", "R2").contrast_facet("criterion")),
        InferenceError::UnknownLevel { .. }
    ));
}
