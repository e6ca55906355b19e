//! The default model, on ratings with halo and uneven piles.

use crate::{assert_near, diagnosed, fitted};
use mfrm_diagnose::{Bias, DiagnoseOptions, Diagnosis, Extra};
use mfrm_estimate::Model;
use mfrm_simulate::Simulation;

fn realistic(persons: usize) -> Simulation {
    Simulation { persons, criteria: 4, categories: 4, halo_sd: 0.8, pile_sd: 0.65, ..Simulation::default() }
}

#[test]
fn reliability_is_the_squared_correlation_with_the_truth() {
    let simulated = Simulation { pile_sd: 1.2, ..realistic(4000) }.generate(1).unwrap();
    let diagnosis = diagnosed(&Model::shared_raters().fit(&simulated.ratings).unwrap());
    let persons = diagnosis.fit.iter().filter(|row| &*row.facet == "person");
    let measures: Vec<f64> = persons.map(|row| row.estimate.unwrap().value().unwrap()).collect();
    let truth = &simulated.truth.abilities;
    let scatter = |a: &[f64], b: &[f64]| {
        mfrm_linalg::dot(a, b) - a.iter().sum::<f64>() * b.iter().sum::<f64>() / 4000.0
    };
    let row = diagnosis.separation.last().unwrap();
    // Their sampling SDs are about 0.008 and 0.025.
    let squared = scatter(&measures, truth).powi(2) / (scatter(&measures, &measures) * scatter(truth, truth));
    assert_near(row.reliability, squared, 0.025);
    assert_near(row.true_sd, (scatter(truth, truth) / 4000.0).sqrt(), 0.08);
}

#[test]
fn agreement_and_the_categories_measures_are_as_expected() {
    let diagnosis = diagnosed(&fitted(&Model::fixed_raters(), &realistic(4000)));
    let panel = &diagnosis.agreement[0];
    // The SD of the share is under 0.004.
    assert_near(panel.share(panel.exact as f64 - panel.expected), 0.0, 0.011);
    for category in &diagnosis.categories {
        assert_near(category.expected_measure, category.average_measure.value().unwrap(), 0.03);
    }
}

#[test]
fn the_error_of_bias_towards_a_group_includes_halo() {
    let simulation = Simulation { groups: 2, ..realistic(1200) };
    let ratings = simulation.generate(1).unwrap().ratings;
    let mean_error = |model: Model| {
        let terms = Bias::new(&model.fit(&ratings).unwrap(), "rater", "group").unwrap().terms;
        terms.iter().map(|term| term.se.value().unwrap().powi(2) * term.count as f64 / 4.0).sum::<f64>()
            / 12.0
    };
    // A reading's error variance is the inverse of its information, which halo changes little, plus the halo's own.
    let added = mean_error(Model::fixed_raters()) - mean_error(Model::fixed_raters().plain());
    assert!((added - 0.64).abs() < 0.2, "{added}");
}

#[test]
fn halo_is_no_second_dimension_and_limits_the_information() {
    let ratings = Simulation { halo_sd: 1.5, criteria: 8, ..realistic(600) }.generate(1).unwrap().ratings;
    let options = DiagnoseOptions::default().with([Extra::Dimensionality, Extra::Information]);
    let options = options.split("rater", &["R1", "R3", "R5"]);
    let [full, plain] = [Model::fixed_raters().halo_sd(1.5), Model::fixed_raters().plain()]
        .map(|model| Diagnosis::new(&model.fit(&ratings).unwrap(), &options).unwrap());
    assert_eq!(plain.dimensionality.unwrap().is_multidimensional(), Some(true));
    assert_eq!(full.dimensionality.unwrap().is_multidimensional(), Some(false));
    // Two readings tell less than their halos allow, and with eight criteria not much less.
    let most = full.information.unwrap()[0].points.iter().map(|point| point.1).fold(0.0, f64::max);
    assert!((0.8..1.0).contains(&(most * 1.5 * 1.5 / 2.0)), "{most}");
}

#[test]
fn mean_squares_centre_as_they_do_without_halo() {
    let infit = |model: Model, simulation: Simulation| {
        diagnosed(&fitted(&model, &simulation)).level("criterion", "C2").unwrap().squares.infit
    };
    let plain =
        infit(Model::fixed_raters().plain(), Simulation { halo_sd: 0.0, pile_sd: 0.0, ..realistic(3000) });
    // The difference has a sampling SD of about 0.017. Without the allowance it is 0.1.
    assert_near(infit(Model::fixed_raters(), realistic(3000)), plain.value().unwrap(), 0.05);
}

#[test]
fn reliability_is_unknown_if_nobody_has_two_raters_unless_the_halo_is_given() {
    let ratings =
        Simulation { raters_per_person: 1, pile_sd: 0.0, ..realistic(240) }.generate(1).unwrap().ratings;
    let reliability = |mut model: Model| {
        model.allow_disconnected = true;
        diagnosed(&model.fit(&ratings).unwrap()).separation.last().unwrap().reliability
    };
    assert_eq!(reliability(Model::shared_raters()).reason(), Some(mfrm_table::Reason::NotIdentified));
    let given = reliability(Model::shared_raters().halo_sd(0.8)).value().unwrap();
    assert!(given < reliability(Model::shared_raters().plain()).value().unwrap() - 0.1, "{given}");
}
