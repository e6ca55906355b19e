use crate::{assert_near, fitted};
use mfrm_diagnose::{DiagnoseError, DiagnoseOptions, Diagnosis, Extra, Pool};
use mfrm_estimate::{Fit, Model};
use mfrm_simulate::{Design, Simulation};
use mfrm_table::Reason;

/// Criteria C1 and C2 are scored on one set of abilities, and C3 and C4 on another.
fn two_traits() -> Fit {
    let simulation = Simulation {
        design: Design::Crossed,
        criteria: 4,
        categories: 4,
        rater_sd: 0.0,
        ..Simulation::default()
    };
    let [first, second] = [1, 2].map(|seed| simulation.generate(seed).unwrap().ratings);
    let source = |criterion: u32| if criterion < 2 { &first } else { &second };
    let mixed =
        first.facets()[1].codes().iter().enumerate().map(|(rating, &own)| source(own).categories()[rating]);
    Model::pairwise().fit(&first.with_categories(mixed.collect())).unwrap()
}

#[test]
fn a_second_trait_shows_in_q3_the_components_and_the_t_tests() {
    let options =
        DiagnoseOptions::default().with(Extra::ALL).pool(Pool::Item).split("criterion", &["C1", "C2"]);
    let diagnosis = Diagnosis::new(&two_traits(), &options).unwrap();
    let mut closest: Vec<_> = diagnosis.q3.as_ref().unwrap()[..2]
        .iter()
        .map(|pair| (&*pair.first, &*pair.second, pair.overlap))
        .collect();
    closest.sort_unstable();
    assert_eq!(closest, [("C1", "C2", 240), ("C3", "C4", 240)]);
    let components = diagnosis.components.unwrap().unwrap();
    let sides: Vec<bool> =
        components.loadings.iter().map(|own| own[0] * components.loadings[0][0] > 0.0).collect();
    assert_eq!(sides, [true, true, false, false]);
    assert!((components.eigenvalues.iter().sum::<f64>() - 4.0).abs() < 1e-9);
    assert_eq!(diagnosis.dimensionality.unwrap().is_multidimensional(), Some(true));
}

#[test]
fn one_trait_gives_the_correlation_that_measuring_each_person_forces() {
    let simulation =
        Simulation { design: Design::Crossed, persons: 2000, rater_sd: 0.0, ..Simulation::default() };
    let options = DiagnoseOptions::default().with([Extra::Q3, Extra::Dimensionality]).pool(Pool::Rater);
    let diagnosis = Diagnosis::new(&fitted(&Model::joint(), &simulation), &options).unwrap();
    // Six exchangeable residuals sum to zero. A correlation of 2,000 has an SD of 0.022.
    diagnosis.q3.unwrap().iter().for_each(|pair| assert_near(pair.q3, -1.0 / 5.0, 0.08));
    assert_eq!(diagnosis.dimensionality.unwrap().is_multidimensional(), None);
}

#[test]
fn raters_who_never_meet_leave_the_components_unavailable() {
    let fit = fitted(&Model::pairwise(), &Simulation::default());
    let diagnosis = Diagnosis::new(&fit, &DiagnoseOptions::default().with(Extra::ALL)).unwrap();
    assert_eq!(diagnosis.components, Some(Err(Reason::IncompleteCorrelations)));
    assert_eq!(diagnosis.dimensionality.unwrap().share.reason(), Some(Reason::IncompleteCorrelations));
    let everything = DiagnoseOptions::default().with(Extra::ALL).split("criterion", &["C1", "C2", "C3"]);
    assert!(matches!(Diagnosis::new(&fit, &everything), Err(DiagnoseError::OneSidedSplit { second: 0, .. })));
}

#[test]
fn too_many_cells_are_refused() {
    let fit = fitted(
        &Model::joint(),
        &Simulation { persons: 90, raters: 30, criteria: 40, ..Simulation::default() },
    );
    let refusal = Diagnosis::new(&fit, &DiagnoseOptions::default().with([Extra::Q3])).unwrap_err();
    assert_eq!(refusal, DiagnoseError::TooManyUnits { unit: "cell", found: 1200, limit: 1000 });
}
