//! The profile interval for the rater SD.

use crate::fits::{self, limits, ratings};
use mfrm_estimate::{Fit, Model};
use mfrm_inference::{InferenceError, Profile, ProfileStop};
use mfrm_simulate::{Design, Simulation};
use mfrm_table::Level;

/// The likelihood ratio by a whole new fit, which shares nothing with the profile's search.
fn ratio(fit: &Fit, sd: f64) -> f64 {
    let held = fit.model().clone().rater_sd(sd).fit(fit.ratings()).unwrap();
    2.0 * (fit.log_likelihood().value().unwrap() - held.log_likelihood().value().unwrap())
}

#[test]
fn the_limits_are_where_the_likelihood_ratio_meets_the_cutoff() {
    let two = Simulation {
        design: Design::Crossed,
        raters: 2,
        severities: Some(vec![-0.5, 0.5]),
        ..Simulation::default()
    };
    let partial_credit = Model::shared_raters().partial_credit("criterion").fit(&ratings(two)).unwrap();
    for (fit, level, cutoff) in [(fits::usual(), 0.95, 3.841459), (partial_credit, 0.99, 6.634897)] {
        let profile = Profile::new(&fit, Level::new(level).unwrap()).unwrap();
        for limit in limits(profile.interval) {
            assert!((ratio(&fit, limit) - cutoff).abs() < 1.1e-4);
        }
        assert!(profile.evaluations.is_sorted_by_key(|row| row.sd) && profile.evaluations.len() <= 9);
    }
}

#[test]
fn the_interval_includes_zero_when_the_raters_barely_differ() {
    let barely = |fit: &Fit| !fit.checks().at_boundary() && ratio(fit, 0.0) < 3.0;
    for fit in [
        fits::without_rater_variance(),
        fits::first(Simulation { rater_sd: 0.05, ..Simulation::default() }, barely),
    ] {
        let [lower, upper] = limits(Profile::new(&fit, Level::default()).unwrap().interval);
        assert_eq!(lower, 0.0);
        assert!((ratio(&fit, upper) - 3.841459).abs() < 1.1e-4);
    }
}

#[test]
fn a_refit_that_fails_stops_it_with_the_evaluations_and_no_limits() {
    // Persons barely differ. With the raters' differences taken as noise, they do not differ at all.
    let simulation = Simulation {
        design: Design::Crossed,
        persons: 40,
        raters: 4,
        person_sd: 0.2,
        rater_sd: 1.5,
        ..Simulation::default()
    };
    let loses_the_persons = |fit: &Fit| {
        let equal = Model::shared_raters().rater_sd(0.0).fit(fit.ratings()).unwrap();
        !fit.checks().at_boundary() && equal.checks().estimated_person_variance_boundary
    };
    let fit = fits::first(simulation, loses_the_persons);
    let Err(InferenceError::ProfileStopped { cause, profile }) = Profile::new(&fit, Level::default()) else {
        panic!()
    };
    assert!(matches!(cause, ProfileStop::NoPersonVariance { sd: 0.0 }), "{cause}");
    assert_eq!((profile.evaluations.len(), profile.interval.width()), (2, None));
}

#[test]
fn unsuitable_fits_are_refused() {
    let error = |fit: Fit| Profile::new(&fit, Level::default()).unwrap_err();
    assert!(matches!(error(fits::not_ready()), InferenceError::NotReady { .. }));
    assert!(matches!(error(fits::without_person_variance()), InferenceError::NoPersonVariance { .. }));
    assert_eq!(error(fits::with_rater_sd(0.5)), InferenceError::KnownSd { variance: "rater" });
    assert!(
        error(Model::fixed_raters().fit(fits::usual().ratings()).unwrap())
            .to_string()
            .contains("`method = shared`")
    );
    assert!(Profile::with_points(&fits::usual(), Level::default(), &[f64::NAN]).is_err());
}
