//! Values against their definitions.

use crate::design::{PARAMETERS, RATERS, designs, nudged, seeded};
use mfrm_integrate::{Laplace, Quadrature, Request, Rule};
use mfrm_linalg::Symmetric;
use proptest::prelude::*;

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn the_likelihood_is_the_plain_integral(design in designs()) {
        let (likelihood, quadrature) = design.compiled();
        let found = likelihood.sums(&design.values, &quadrature, Request::GRADIENT).value;
        // Each person's window leaves out up to 1e-10.
        prop_assert!((found - design.by_definition(&design.values)).abs() < 1e-8);
    }

    #[test]
    fn pooling_changes_nothing_when_persons_are_alike(mut design in designs()) {
        design.values[PARAMETERS - 2] = 0.0;
        let pooled = design.compiled().0.pooled();
        let found = pooled.sums(&design.values, &Quadrature::new(Rule::GaussHermite(1), &pooled), Request::GRADIENT).value;
        prop_assert!((found - design.by_definition(&design.values)).abs() < 1e-10);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 4, ..seeded() })]

    #[test]
    fn laplace_is_the_textbook_formula_at_a_true_mode(design in designs()) {
        let (likelihood, quadrature) = design.compiled();
        let mode = Laplace { likelihood: &likelihood, quadrature: &quadrature, known: &[], stage: None }.mode(design.values.clone(), None).unwrap();
        let variance = design.values[PARAMETERS - 1].powi(2);
        let joint = |values: &[f64]| design.by_definition(values) - values[..RATERS].iter().map(|u| u * u).sum::<f64>() / (2.0 * variance);
        let h = 1e-3;
        let slope = |values: &[f64], rater| (joint(&nudged(values, rater, h)) - joint(&nudged(values, rater, -h))) / (2.0 * h);
        let precision = Symmetric::from_fn(RATERS, |r, s| (slope(&nudged(&mode.values, s, -h), r) - slope(&nudged(&mode.values, s, h), r)) / (2.0 * h));
        let expected = joint(&mode.values) - 0.5 * precision.scaled(variance, 0.0).cholesky().unwrap().log_determinant();
        // Central differences err by about h².
        prop_assert!((0..RATERS).all(|rater| slope(&mode.values, rater).abs() < 1e-5));
        prop_assert!((mode.log_likelihood - expected).abs() < 1e-5);
    }
}
