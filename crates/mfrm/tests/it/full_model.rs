//! Halo, pools and covariates, from a file to the tables.

use mfrm::fit::{FitError, Omission, Variance};
use mfrm::ratings::Repeats;
use mfrm::simulate::Design;
use mfrm::{Analysis, Columns, Level, Method, Model, Profile, Ratings, Simulation, Stat};

const SCHOOLS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/halo_and_schools.csv");

fn schools(covariates: &[&str]) -> Ratings {
    let columns = covariates
        .iter()
        .fold(Columns::default().facet("criterion"), |columns, name| columns.covariate(name));
    mfrm::read(SCHOOLS, &columns).unwrap()
}

/// The same file with the column `tutored` in words, and again as `again`.
fn schools_in_words(covariates: &[&str]) -> Ratings {
    let reword = |line: &str| match line.rsplit_once(',').unwrap() {
        (rest, "0") => format!("{rest},no,0\n"),
        (rest, "1") => format!("{rest},yes,1\n"),
        _ => format!("{line},again\n"),
    };
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("words.csv");
    std::fs::write(&file, std::fs::read_to_string(SCHOOLS).unwrap().lines().map(reword).collect::<String>())
        .unwrap();
    let columns = covariates
        .iter()
        .fold(Columns::default().facet("criterion"), |columns, name| columns.covariate(name));
    mfrm::read(file, &columns).unwrap()
}

fn simulated(simulation: Simulation) -> Ratings {
    simulation.generate(1).unwrap().ratings
}

#[track_caller]
fn assert_near(found: Stat, expected: f64, tolerance: f64) {
    assert!((found.value().unwrap() - expected).abs() < tolerance, "{found:?} against {expected}");
}

/// The values are those of xtask/peers/full_model.R, which stops about 1e-5 from the optimum.
#[test]
fn the_fits_are_those_of_tmb() {
    let cases = [
        (Model::shared_raters(), -2253.79972044, [1.04113483, 0.91386407, 0.64711118, -0.11211129]),
        (Model::fixed_raters(), -2244.65365153, [1.04808379, 0.89923521, 0.57406871, -0.12804834]),
        (Model::shared_raters().pool_sd(0.0), -2256.96947096, [1.07533322, 0.92393466, 0.0, -0.28008291]),
        (Model::shared_raters().halo_sd(0.0), -2312.57981814, [0.9694169, 0.0, 0.52455576, -0.05683214]),
    ];
    for (model, log_likelihood, estimates) in cases {
        let fit = model.fit(&schools(&[])).unwrap();
        assert!(fit.is_ready());
        assert_near(fit.log_likelihood(), log_likelihood, 1e-5);
        let found = [fit.person_sd(), fit.halo_sd(), fit.pool_sd(), fit.raters()[0].estimate];
        found.into_iter().zip(estimates).for_each(|(found, expected)| assert_near(found, expected, 1e-4));
    }
}

#[test]
fn a_covariate_in_words_has_the_slope_of_its_number() {
    for ratings in [schools(&["hours", "tutored"]), schools_in_words(&["hours", "tutored"])] {
        let fit = Model::shared_raters().fit(&ratings).unwrap();
        let slopes = fit.slopes();
        assert_near(fit.log_likelihood(), -2230.79729953, 1e-5);
        assert_near(slopes[0].estimate, 0.04942019, 1e-4);
        assert_near(slopes[slopes.len() - 1].estimate, 0.4618254, 1e-4);
        let tables = Analysis::new(fit, Level::default()).tables();
        let table = tables.get("covariates").unwrap();
        assert!(
            ["covariate", "level", "estimate", "se", "lower", "upper"]
                .iter()
                .all(|name| table.column(name).is_some())
        );
    }
}

#[test]
fn covariates_that_cannot_be_fitted_are_refused_by_name() {
    let twice = Model::shared_raters().fit(&schools_in_words(&["tutored", "again"])).unwrap_err();
    assert!(
        matches!(&twice, FitError::CovariatesConfounded { covariates, .. } if covariates.len() == 2),
        "{twice}"
    );
    let pairwise = Model::pairwise().fit(&schools(&["hours"])).unwrap_err();
    assert!(matches!(pairwise, FitError::OptionForOtherMethod { option: "covariate", .. }));
}

#[test]
fn each_sd_has_the_standard_error_of_its_profile() {
    for model in [Model::shared_raters(), Model::fixed_raters()] {
        let fit = model.fit(&schools(&["hours"])).unwrap();
        for row in fit.populations() {
            let (sd, se) = (row.sd.value().unwrap(), row.se.value().unwrap());
            let at = |sd: f64| fit.profile_point(row.variance, sd, None).unwrap().log_likelihood;
            let fall = 2.0 * fit.log_likelihood().value().unwrap() - at(sd + 0.05 * se) - at(sd - 0.05 * se);
            // A second difference over a twentieth of a standard error errs by a few parts in a thousand.
            assert!((fall / 0.0025 - 1.0).abs() < 5e-3, "{:?} {fall}", row.variance);
            let interval = Profile::of(&fit, row.variance, Level::default()).unwrap().interval;
            let ratio = 2.0 * (fit.log_likelihood().value().unwrap() - at(interval.upper.value().unwrap()));
            assert!((ratio - 3.841459).abs() < 2e-4, "{:?} {ratio}", row.variance);
        }
    }
}

#[test]
fn a_term_that_the_ratings_cannot_show_is_left_out() {
    let usual = Simulation { persons: 60, ..Simulation::default() };
    let once = Simulation { raters_per_person: 1, ..usual.clone() };
    let cases = [
        (Simulation { design: Design::Crossed, ..usual.clone() }, vec![Omission::SameRaters]),
        (once.clone(), vec![Omission::SingleReadings, Omission::Disconnected]),
    ];
    for (simulation, omissions) in cases {
        let fit = Model::shared_raters().allow_disconnected().fit(&simulated(simulation)).unwrap();
        assert_eq!(fit.spec().omissions, omissions);
        assert!(
            omissions.iter().all(|omission| fit.estimate_of(omission.variance().into()).value().is_none())
        );
    }
    let single = mfrm::read(SCHOOLS, &Columns::default().repeats(Repeats::First)).unwrap();
    assert_eq!(Model::shared_raters().fit(&single).unwrap().spec().omissions, [Omission::SingleScores]);
    let known = Model::shared_raters().allow_disconnected().halo_sd(0.5).fit(&simulated(once)).unwrap();
    assert_near(known.halo_sd(), 0.5, 1e-12);
}

#[test]
fn a_halo_or_pool_of_zero_leaves_the_fit_without_that_term() {
    let mut zeros = 0;
    for seed in 1..5 {
        let ratings = Simulation { persons: 120, ..Simulation::default() }.generate(seed).unwrap().ratings;
        let fit = Model::shared_raters().fit(&ratings).unwrap();
        let mut without = Model::shared_raters();
        [without.halo_sd, without.pool_sd] =
            [Variance::Halo, Variance::Pools].map(|term| fit.checks().is_zero(term).then_some(0.0));
        zeros += [without.halo_sd, without.pool_sd].iter().flatten().count();
        let (own, other) = (&fit.raters()[0], &without.fit(&ratings).unwrap().raters()[0]);
        // Two searches stop within 1e-4 standard errors of the optimum.
        assert_near(own.estimate, other.estimate.value().unwrap(), 1e-5);
        assert_near(own.prediction_se, other.prediction_se.value().unwrap(), 1e-4);
    }
    assert!(zeros > 1);
}

#[test]
fn tiny_sets_of_ratings_whose_persons_barely_differ_are_ready() {
    let tiny = Simulation {
        design: Design::RandomPairs,
        persons: 12,
        raters: 4,
        person_sd: 0.1,
        ..Simulation::default()
    };
    let mut flat = 0;
    for (seed, method) in (1..16).flat_map(|seed| [(seed, Method::Shared), (seed, Method::Fixed)]) {
        let fit = Model::new(method).fit(&tiny.generate(seed).unwrap().ratings).unwrap();
        assert!(fit.is_ready(), "{seed} {fit:?} {:?}", fit.search());
        flat += usize::from(fit.checks().estimated_person_variance_boundary);
    }
    assert!(flat > 5);
}

#[test]
fn every_method_gives_severity_against_the_panel() {
    let ratings = schools(&[]);
    for method in [Method::Shared, Method::Fixed, Method::Pairwise, Method::Joint] {
        let analysis = Analysis::new(Model::new(method).fit(&ratings).unwrap(), Level::default());
        let rows = &analysis.intervals().raters;
        let mean = rows.iter().map(|row| row.interval.estimate.value().unwrap()).sum::<f64>() / 6.0;
        for row in rows {
            assert_near(row.relative.estimate, row.interval.estimate.value().unwrap() - mean, 1e-9);
            assert_eq!(row.relative.width().is_some(), method != Method::Joint);
            assert!(
                method != Method::Shared
                    || row.relative.width().unwrap() < 0.6 * row.interval.width().unwrap()
            );
        }
        assert!(analysis.tables().get("raters").unwrap().column("relative_upper").is_some());
    }
}
