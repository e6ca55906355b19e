use crate::{assert_near, fitted, methods};
use mfrm_diagnose::{Bias, DiagnoseError};
use mfrm_estimate::Model;
use mfrm_simulate::{Design, Simulation};

#[test]
fn a_rater_who_is_harsh_on_one_criterion_stands_out_under_every_method() {
    let simulation =
        Simulation { design: Design::Crossed, interaction: 1.0, criteria: 4, ..Simulation::default() };
    for model in methods() {
        let bias = Bias::new(&fitted(&model, &simulation), "rater", "criterion").unwrap();
        let lowest =
            bias.terms.iter().min_by(|a, b| a.t().value().partial_cmp(&b.t().value()).unwrap()).unwrap();
        assert_eq!((&*lowest.first, &*lowest.second), ("R1", "C1"));
        // The rater's and the criterion's own measures take up a quarter and a sixth of it.
        assert_near(lowest.bias, -0.75 * 5.0 / 6.0, 3.0 * lowest.se.value().unwrap());
        let contrasts = bias.contrasts().unwrap();
        assert_eq!(contrasts.len(), 6 * 6);
        assert_near(contrasts[0].contrast, -5.0 / 6.0, 3.0 * contrasts[0].se.value().unwrap());
    }
}

#[test]
fn an_abler_group_is_no_bias() {
    let simulation = Simulation { persons: 3000, groups: 2, group_difference: 2.0, ..Simulation::default() };
    for model in methods() {
        let bias = Bias::new(&fitted(&model, &simulation), "rater", "group").unwrap();
        assert!(
            bias.terms.len() == 12 && bias.terms.iter().all(|term| term.t().value().unwrap().abs() < 3.0)
        );
    }
}

#[test]
fn persons_can_be_a_side_and_can_be_renamed() {
    let fit = fitted(&Model::joint(), &Simulation::default());
    let mut bias = Bias::new(&fit, "person", "rater").unwrap();
    assert!(
        bias.terms.iter().any(|term| term.extreme)
            && bias.terms.iter().all(|term| term.t().value().is_some())
    );
    bias.disguise(&mfrm_design::Disguise::of(fit.ratings()));
    assert!(!serde_json::to_string(&bias).unwrap().replace("\"Person ", "").contains("\"P"));
    assert!(bias.terms.is_sorted_by_key(|term| term.first["Person ".len()..].parse::<u32>().unwrap()));
    assert!(matches!(Bias::new(&fit, "rater", "Rater"), Err(DiagnoseError::NotAPair { .. })));
}
