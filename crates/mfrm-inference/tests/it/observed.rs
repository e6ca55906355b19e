//! What each long job tells an observer, and that it stops when told to.

use crate::fits;
use mfrm_diagnose::{Bias, DiagnoseError, DiagnoseOptions, Diagnosis, Extra};
use mfrm_estimate::Model;
use mfrm_inference::{
    Bootstrap, Diagnostics, Dif, DifOptions, InferenceError, InteractionTest, IntervalOptions, Intervals,
    LaplaceCheck, Profile, RaterFlags, Resampling,
};
use mfrm_simulate::{Design, SimulateError, Simulation, example};
use mfrm_table::{Cancelled, Level, Observer, Progress};
use std::fmt::Debug;
use std::ops::ControlFlow;
use std::sync::{Arc, Mutex, OnceLock};

const THREADS: usize = 2;

/// The outcome of a job that is cancelled at its `last` report, and all that it reported.
fn watch<T: Send>(last: usize, job: impl FnOnce(&Observer) -> T + Send) -> (T, Vec<Progress>) {
    let (heard, handle) = (Arc::new(Mutex::new(Vec::new())), Arc::new(OnceLock::<Observer>::new()));
    let (log, canceller) = (Arc::clone(&heard), Arc::clone(&handle));
    let observer = Observer::new(move |now| {
        let mut log = log.lock().unwrap();
        log.push(now);
        // Cancelling under the lock keeps the count of later reports free of the scheduler.
        if log.len() == last {
            canceller.wait().cancel();
        }
        ControlFlow::Continue(())
    });
    handle.set(observer.quiet()).unwrap();
    let pool = rayon::ThreadPoolBuilder::new().num_threads(THREADS).build().unwrap();
    let outcome = pool.install(|| job(&observer));
    (outcome, heard.lock().unwrap().clone())
}

/// The job ends with these `stages`, and each reaches its total. Cancelled at the start, middle or end of
/// any of them, it gives `cancelled`, and each thread ends at most the work that it had in hand.
#[track_caller]
fn check<T: Send, E: Debug + PartialEq + Send>(
    stages: &[(&str, Option<u64>)],
    cancelled: E,
    job: impl Fn(&Observer) -> Result<T, E> + Sync,
) {
    let (outcome, heard) = watch(usize::MAX, &job);
    assert_eq!(outcome.err(), None);
    let started: Vec<_> =
        heard.iter().filter(|now| now.done == 0).map(|now| (now.stage, now.total)).collect();
    assert!(started.ends_with(stages), "{started:?}");
    for &(stage, total) in stages {
        let own: Vec<usize> = (0..heard.len()).filter(|&report| heard[report].stage == stage).collect();
        let done = own.iter().map(|&report| heard[report].done).max();
        assert!(total.is_none() || done == total, "{stage}: {done:?} of {total:?}");
        for last in [0, own.len() / 2, own.len() - 1].map(|place| own[place] + 1) {
            let (outcome, heard) = watch(last, &job);
            assert_eq!(outcome.err().as_ref(), Some(&cancelled), "{stage} at {last}");
            let later = heard.len() - last;
            assert!(later <= THREADS, "{stage} at {last} went on for {later}");
        }
    }
}

#[test]
fn a_simulation_counts_persons() {
    let simulation = Simulation { persons: 10_500, ..Simulation::default() };
    check(&[("simulate", Some(10_500))], SimulateError::Cancelled, |observer| {
        simulation.generate_observed(1, observer)
    });
}

#[test]
fn a_diagnosis_counts_its_parts_and_bias_its_ratings() {
    let everything = DiagnoseOptions::default().with(Extra::ALL);
    for (model, passes) in [(Model::shared_raters(), 3), (Model::joint(), 1)] {
        let fit = model.fit(&example()).unwrap();
        check(&[("diagnosis", Some(20))], DiagnoseError::Cancelled, |observer| {
            Diagnosis::new_observed(&fit, &everything, observer)
        });
        let ratings: usize =
            Bias::new(&fit, "person", "rater").unwrap().terms.iter().map(|term| term.count).sum();
        check(&[("bias", Some(passes * ratings as u64))], DiagnoseError::Cancelled, |observer| {
            Bias::new_observed(&fit, "person", "rater", observer)
        });
    }
}

#[test]
fn flags_and_tests_of_residuals_count_what_they_simulate() {
    let crossed = Simulation { design: Design::Crossed, persons: 60, raters: 3, ..Simulation::default() };
    let (fit, resampling) =
        (Model::pairwise().fit(&fits::ratings(crossed)).unwrap(), Resampling::default().replicates(19));
    let ratings: usize = RaterFlags::new(&fit, &resampling).unwrap().rows.iter().map(|row| row.count).sum();
    check(&[("flags", None), ("flag_ranges", Some(ratings as u64))], InferenceError::Cancelled, |observer| {
        RaterFlags::new_observed(&fit, &resampling, observer)
    });
    let options = DiagnoseOptions::default().with([Extra::ItemTrait, Extra::Dimensionality]);
    check(&[("residual_tests", Some(19))], InferenceError::Cancelled, |observer| {
        Diagnostics::new_observed(&fit, &options, &resampling, observer)
    });
}

#[test]
fn intervals_and_the_interaction_test_count_their_steps() {
    let (fit, options) = (fits::usual(), IntervalOptions::default().contrast("R1", "R2"));
    check(&[("intervals", Some(5))], InferenceError::Cancelled, |observer| {
        Intervals::new_observed(&fit, &options, observer)
    });
    let fit = Model::pairwise().interaction("criterion", "rater").fit(fit.ratings()).unwrap();
    check(&[("intervals", Some(4))], Cancelled, |observer| {
        Intervals::of_observed(&fit, Level::default(), observer)
    });
    check(&[("interaction", Some(3))], Cancelled, |observer| InteractionTest::of_observed(&fit, observer));
}

#[test]
fn the_profile_the_bootstrap_and_the_laplace_check_count_refits_and_draws() {
    let fit = fits::usual();
    check(&[("profile", None)], InferenceError::Cancelled, |observer| {
        Profile::with_points_observed(&fit, Level::default(), &[0.5], observer)
    });
    check(&[("bootstrap", Some(20))], InferenceError::Cancelled, |observer| {
        Bootstrap::new_observed(&fit, 20, 1, observer)
    });
    check(&[("laplace", Some(300))], InferenceError::Cancelled, |observer| {
        LaplaceCheck::new_observed(&fit, 250, 1, observer)
    });
}

#[test]
fn dif_counts_items_replicates_and_factors() {
    let (fit, options) =
        (Model::pairwise().fit(&example()).unwrap(), DifOptions::new("group").bootstrap(20, 1));
    let stages = [("dif", Some(4)), ("dif_bootstrap", Some(20)), ("dif_sizes", Some(1))];
    check(&stages, InferenceError::Cancelled, |observer| Dif::new_observed(&fit, &options, observer));
}
