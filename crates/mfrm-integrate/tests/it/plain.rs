//! Values against their definitions.

use crate::design::{RATERS, designs, nudged, seeded};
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
        let structure = design.structure.clone();
        design.values[structure.person_sd()] = 0.0;
        design.values[RATERS..structure.effects()].fill(0.0);
        design.covariates.clear();
        let pooled = design.compiled().0.pooled();
        let found = pooled.sums(&design.values, &Quadrature::new(Rule::GaussHermite(1), &pooled), Request::GRADIENT).value;
        // Rounding only, unless halo has its usual rule, which errs by about 1e-9 for each reading.
        let limit = if structure.terms.halo { 1e-7 } else { 1e-10 };
        prop_assert!((found - design.by_definition(&design.values)).abs() < limit);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 6, ..seeded() })]

    #[test]
    fn laplace_is_the_textbook_formula_at_a_true_mode(mut design in designs()) {
        design.persons.truncate(3);
        design.persons.iter_mut().for_each(|own| own.truncate(4));
        design.covariates.truncate(2 * design.persons.len());
        let (likelihood, quadrature) = design.compiled();
        let mode = Laplace { likelihood: &likelihood, quadrature: &quadrature, known: &[], stage: None }.mode(design.values.clone(), None).unwrap();
        let structure = &design.structure;
        let random: Vec<usize> = (if structure.terms.fixed_raters { RATERS } else { 0 }..structure.effects()).collect();
        let sd = |effect: usize| design.values[structure.pool_sd().filter(|_| effect >= RATERS).unwrap_or(structure.rater_sd())];
        let joint = |values: &[f64]| design.by_definition(values) - random.iter().map(|&effect| (values[effect] / sd(effect)).powi(2)).sum::<f64>() / 2.0;
        let h = 1e-3;
        let slope = |values: &[f64], rater| (joint(&nudged(values, rater, h)) - joint(&nudged(values, rater, -h))) / (2.0 * h);
        let entry = |r: usize, s: usize| sd(r) * sd(s) * (slope(&nudged(&mode.values, s, -h), r) - slope(&nudged(&mode.values, s, h), r)) / (2.0 * h);
        let precision = Symmetric::from_fn(random.len(), |row, column| entry(random[row], random[column]));
        let expected = joint(&mode.values) - 0.5 * precision.cholesky().unwrap().log_determinant();
        // Central differences err by about h².
        prop_assert!(random.iter().all(|&effect| slope(&mode.values, effect).abs() < 1e-5));
        prop_assert!((mode.log_likelihood - expected).abs() < 1e-5);
    }
}
