//! Analytic derivatives against dual numbers and central differences.

use crate::design::{RATERS, designs, nudged, seeded};
use mfrm_integrate::{Curvature, Detail, Exactness, Laplace, Linearisation, Request};
use mfrm_linalg::{Matrix, Symmetric};
use proptest::prelude::*;

const LOUIS: Request = Request { curvature: Curvature::Full, detail: Detail::Information };
/// Central differences with this step err by about 1e-8 times a third derivative.
const STEP: f64 = 1e-4;

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn the_gradient_is_the_slope_of_the_likelihood(design in designs()) {
        let (likelihood, quadrature) = design.compiled();
        let sums = |values: &[f64]| likelihood.sums(values, &quadrature, Request::GRADIENT);
        for parameter in (0..design.structure.effects()).chain(design.free()) {
            let slope = (sums(&nudged(&design.values, parameter, STEP)).value - sums(&nudged(&design.values, parameter, -STEP)).value) / (2.0 * STEP);
            prop_assert!((sums(&design.values).gradient[parameter] - slope).abs() < 1e-5 * (1.0 + slope.abs()));
        }
    }

    #[test]
    fn louis_information_is_the_dual_derivative_of_the_gradient(design in designs()) {
        let (likelihood, quadrature) = design.compiled();
        let information = likelihood.sums(&design.values, &quadrature, LOUIS).information_from(0);
        // Rounding only, unless there is halo: its derivatives hold for the integral, and its rule errs a little.
        let limit = if design.structure.terms.halo { 1e-7 } else { 1e-9 };
        let moving = (0..design.structure.effects()).chain(design.free());
        for column in moving.clone() {
            let change = likelihood.moving_sums(&design.values, &nudged(&vec![0.0; design.values.len()], column, 1.0), &quadrature, Request::GRADIENT);
            for row in moving.clone() {
                prop_assert!((information[(row, column)] + change.gradient[row]).abs() < limit, "{row} {column}: {} {}", information[(row, column)], change.gradient[row]);
            }
        }
    }

    #[test]
    fn each_score_at_a_variance_of_zero_is_the_slope_there(mut design in designs()) {
        let structure = design.structure.clone();
        let sds = [(!structure.terms.fixed_raters).then(|| structure.rater_sd()), structure.pool_sd(), structure.halo_sd()];
        for (place, sd) in sds.into_iter().enumerate().filter_map(|(place, sd)| Some((place, sd?))) {
            let kept = std::mem::replace(&mut design.values[sd], 0.0);
            let (likelihood, quadrature) = design.compiled();
            let laplace = Laplace { likelihood: &likelihood, quadrature: &quadrature, known: &[], stage: None };
            let at = |variance: f64| laplace.mode(nudged(&design.values, sd, variance.sqrt()), None).unwrap();
            let slope = laplace.slope(&at(0.0));
            let found = [slope.variance_scores[0], slope.variance_scores[1], slope.halo_score][place];
            // A one-sided difference of the second order.
            let expected = (4.0 * at(1e-5).log_likelihood - at(2e-5).log_likelihood - 3.0 * at(0.0).log_likelihood) / 2e-5;
            prop_assert!((found - expected).abs() < 1e-4 * (1.0 + found.abs()), "{place}: {found} {expected}");
            design.values[sd] = kept;
        }
    }

    #[test]
    fn the_laplace_gradient_and_information_are_exact(design in designs(), anchored in any::<bool>()) {
        let (likelihood, quadrature) = design.compiled();
        let laplace = Laplace { likelihood: &likelihood, quadrature: &quadrature, known: if anchored && !design.structure.terms.fixed_raters { &[1] } else { &[] }, stage: None };
        let at = |values: Vec<f64>| laplace.mode(values, None).map(|mode| (laplace.slope(&mode), mode)).unwrap();
        let (slope, mode) = at(design.values.clone());

        let (effects, fixed) = (design.structure.effects(), if design.structure.terms.fixed_raters { RATERS } else { 0 });
        let free: Vec<usize> = (0..fixed).chain(design.free()).collect();
        let louis = laplace.sums(&mode.values, LOUIS).information_from(0);
        let linear = Linearisation {
            directions: &Matrix::from_fn(design.values.len(), free.len(), |row, column| f64::from(row == free[column])),
            cross: &Matrix::from_fn(effects, free.len(), |rater, column| louis[(rater, free[column])]),
            own: &Symmetric::from_fn(free.len(), |row, column| louis[(free[row], free[column])]),
        };
        let information = laplace.information(&mode, &slope, linear, Exactness::All);

        for (column, parameter) in free.iter().copied().enumerate() {
            let (above, below) = (at(nudged(&mode.values, parameter, STEP)), at(nudged(&mode.values, parameter, -STEP)));
            let agrees = |found: f64, above: f64, below: f64| (found - (above - below) / (2.0 * STEP)).abs() < 2e-5 * (1.0 + found.abs());
            prop_assert!(agrees(slope.gradient[parameter], above.1.log_likelihood, below.1.log_likelihood));
            for (row, other) in free.iter().copied().enumerate() {
                prop_assert!(agrees(-information.matrix.get(row, column), above.0.gradient[other], below.0.gradient[other]), "{other} {parameter}");
            }
            prop_assert!((fixed..effects).all(|rater| agrees(information.sensitivity[(rater, column)], above.1.values[rater], below.1.values[rater])));
        }
    }
}
