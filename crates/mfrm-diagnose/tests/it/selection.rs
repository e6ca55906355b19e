use crate::{assert_near, diagnosed, extended, fitted, methods};
use mfrm_diagnose::{DiagnoseError, DiagnoseOptions, Diagnosis, Extra, RatingStatus};
use mfrm_estimate::Model;
use mfrm_simulate::Simulation;
use mfrm_table::Reason;

#[test]
fn choosing_a_person_changes_what_is_reported_and_not_what_is_expected() {
    for model in methods() {
        let fit = fitted(&model, &Simulation::default());
        let (whole, chosen) =
            (diagnosed(&fit), Diagnosis::new(&fit, &DiagnoseOptions::default().person("P2")).unwrap());
        assert_eq!(chosen.level("person", "P2"), whole.level("person", "P2"));
        assert_eq!((chosen.level("person", "P1"), &chosen.separation), (None, &whole.separation));
        assert_eq!(
            (chosen.overview.selected, chosen.overview.status(), whole.overview.status()),
            (6, "review", "available")
        );
    }
}

#[test]
fn mean_squares_follow_from_the_listed_residuals() {
    let fit = fitted(&Model::shared_raters().plain(), &Simulation { groups: 2, ..Simulation::default() });
    let options = DiagnoseOptions::default().rows(1..=100).rows(50..=120).by("Criterion").by("group");
    let diagnosis = Diagnosis::new(&fit, &options.with([Extra::Residuals])).unwrap();
    let own = diagnosis.residuals.iter().flatten().filter(|row| &*row.levels[1] == "C2");
    let terms: Vec<_> =
        own.map(|row| (row.standardized.value().unwrap().powi(2), row.variance.value().unwrap())).collect();
    let found = &diagnosis.level("criterion", "C2").unwrap().squares;
    assert_near(found.outfit, terms.iter().map(|term| term.0).sum::<f64>() / 40.0, 1e-12);
    let weighted: f64 = terms.iter().map(|term| term.0 * term.1).sum();
    assert_near(found.infit, weighted / terms.iter().map(|term| term.1).sum::<f64>(), 1e-12);
    let in_groups = diagnosis.fit.iter().filter(|row| &*row.facet == "group").map(|row| row.squares.count);
    assert_eq!((diagnosis.fit.len(), in_groups.sum::<usize>()), (5, 120));
}

#[test]
fn a_missing_score_keeps_its_row() {
    let ratings =
        extended(&Simulation::default().generate(1).unwrap().ratings, &[["absent", "R1", "C1", ""]]);
    let fit = Model::shared_raters().fit(&ratings).unwrap();
    let diagnosis =
        Diagnosis::new(&fit, &DiagnoseOptions::default().rows(1441..=1441).with(Extra::ALL)).unwrap();
    assert_eq!((diagnosis.overview.missing, diagnosis.overview.status()), (1, "not_available"));
    assert_eq!(diagnosis.level("person", "absent").unwrap().squares.infit.reason(), Some(Reason::NoRatings));
    assert_eq!(diagnosis.tables().get("residuals").unwrap().len(), 1);
    assert_eq!(diagnosis.residuals.unwrap()[0].status, RatingStatus::MissingScore);
}

#[test]
fn what_the_fit_lacks_is_refused_by_name() {
    let fit = fitted(&Model::shared_raters(), &Simulation::default());
    let refusal = |options: DiagnoseOptions| Diagnosis::new(&fit, &options).unwrap_err();
    let options = DiagnoseOptions::default;
    assert!(refusal(options().person("P999")).to_string().contains("P999"));
    assert!(refusal(options().by("task")).to_string().contains("criterion"));
    assert_eq!(
        refusal(options().rows(5..=u32::MAX)),
        DiagnoseError::UnknownRow { row: u32::MAX, last: 1440 }
    );
    assert_eq!(refusal(options().rows(1..=1).person("P9")), DiagnoseError::NothingSelected);
    assert_eq!(refusal(options().unexpected_from(0.0)), DiagnoseError::Threshold { threshold: 0.0 });
    let backward = options().rows(1..=3).rows(std::ops::RangeInclusive::new(9, 5));
    assert_eq!(refusal(backward), DiagnoseError::BackwardRows { first: 9, last: 5 });
    let residuals = mfrm_diagnose::Residuals::new(&fit).unwrap();
    assert_eq!((residuals.standardized(1440).ok(), residuals.measure(240)), (None, None));
}
