//! Analytic derivatives against dual numbers and central differences.

use crate::design::{FREE, PARAMETERS, RATERS, designs, nudged, seeded};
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
        for parameter in (0..RATERS).chain(FREE) {
            let slope = (sums(&nudged(&design.values, parameter, STEP)).value - sums(&nudged(&design.values, parameter, -STEP)).value) / (2.0 * STEP);
            prop_assert!((sums(&design.values).gradient[parameter] - slope).abs() < 1e-5 * (1.0 + slope.abs()));
        }
    }

    #[test]
    fn louis_information_is_the_dual_derivative_of_the_gradient(design in designs()) {
        let (likelihood, quadrature) = design.compiled();
        let information = likelihood.sums(&design.values, &quadrature, LOUIS).information_from(0);
        for column in (0..RATERS).chain(FREE) {
            let change = likelihood.moving_sums(&design.values, &nudged(&[0.0; PARAMETERS], column, 1.0), &quadrature, Request::GRADIENT);
            // Rounding only.
            prop_assert!((0..RATERS).chain(FREE).all(|row| (information[(row, column)] + change.gradient[row]).abs() < 1e-9));
        }
    }

    #[test]
    fn the_laplace_gradient_and_information_are_exact(design in designs(), anchored in any::<bool>()) {
        let (likelihood, quadrature) = design.compiled();
        let laplace = Laplace { likelihood: &likelihood, quadrature: &quadrature, known: if anchored { &[1] } else { &[] }, stage: None };
        let at = |values: Vec<f64>| laplace.mode(values, None).map(|mode| (laplace.slope(&mode), mode)).unwrap();
        let (slope, mode) = at(design.values.clone());

        let louis = laplace.sums(&mode.values, LOUIS).information_from(0);
        let linear = Linearisation {
            directions: &Matrix::from_fn(PARAMETERS, FREE.len(), |row, column| f64::from(row == FREE[column])),
            cross: &Matrix::from_fn(RATERS, FREE.len(), |rater, column| louis[(rater, FREE[column])]),
            own: &Symmetric::from_fn(FREE.len(), |row, column| louis[(FREE[row], FREE[column])]),
        };
        let information = laplace.information(&mode, &slope, linear, Exactness::All);

        for (column, parameter) in FREE.into_iter().enumerate() {
            let (above, below) = (at(nudged(&mode.values, parameter, STEP)), at(nudged(&mode.values, parameter, -STEP)));
            let agrees = |found: f64, above: f64, below: f64| (found - (above - below) / (2.0 * STEP)).abs() < 2e-5 * (1.0 + found.abs());
            prop_assert!(agrees(slope.gradient[parameter], above.1.log_likelihood, below.1.log_likelihood));
            for (row, other) in FREE.into_iter().enumerate() {
                prop_assert!(agrees(-information.matrix.get(row, column), above.0.gradient[other], below.0.gradient[other]));
            }
            prop_assert!((0..RATERS).all(|rater| agrees(information.sensitivity[(rater, column)], above.1.values[rater], below.1.values[rater])));
        }
    }
}
