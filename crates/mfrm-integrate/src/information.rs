//! The observed information of the Laplace likelihood.
//!
//! Write the raters as `u = σv`. At the mode `LL` equals the Lagrangian
//!
//! ```text
//! l - v'v/2 - log det(I + σ²J)/2 + κ'(σg - v),        λ = σκ
//! ```
//!
//! which is stationary in `v` and `κ`. So its second derivative along the straight directions
//! `(dv, dψ)` in which the mode moves is that of `LL`. One pass in dual numbers for each direction,
//! at fixed `W` and `λ`, gives the terms in third and fourth derivatives of `l`.

use crate::{Curvature, Detail, Laplace, Mode, Request, Slope};
use mfrm_linalg::{Inverse, Matrix, Symmetric, Whitened, add_scaled, dot, largest};
use rayon::prelude::*;

/// Less work than this, over all the directions, does not repay a second thread.
const PARALLEL_WORK: usize = 20_000;

/// The second derivatives of `l` in the free coordinates of the parameters other than the raters.
#[derive(Clone, Copy, Debug)]
pub struct Linearisation<'a> {
    /// How each free coordinate moves the parameters, as columns. If the raters' SD is free, it is the last.
    pub directions: &'a Matrix,
    /// The negative Hessian in raters and coordinates.
    pub cross: &'a Matrix,
    /// The negative Hessian in the coordinates.
    pub own: &'a Symmetric,
}

/// In which directions the curvature of the log-determinant is found exactly.
///
/// Elsewhere `J` counts as constant, which errs by about the inverse of the ratings per rater.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Exactness {
    /// In none; no pass is needed.
    None,
    /// In those of the two SDs.
    Spreads,
    /// In all.
    All,
}

/// The negative Hessian of `LL` in the free coordinates.
#[derive(Clone, Debug)]
pub struct Information {
    /// The matrix.
    pub matrix: Symmetric,
    /// How the raters' modes move with each coordinate, as columns.
    pub sensitivity: Matrix,
}

/// What a dual pass finds along one direction.
struct Exact {
    coordinate: usize,
    /// The change in the corrected gradient.
    gradient: Vec<f64>,
    /// `tr(G dJ)`.
    trace: f64,
    /// The change in `I + σ²J`, whitened.
    change: Whitened,
}

impl Laplace<'_> {
    /// The information at a mode.
    pub fn information(
        &self,
        mode: &Mode,
        slope: &Slope,
        linear: Linearisation,
        exactness: Exactness,
    ) -> Information {
        let structure = self.likelihood.structure();
        let (raters, size, sd) =
            (structure.raters, linear.directions.columns(), mode.values[structure.rater_sd()]);
        let spread =
            size.checked_sub(1).filter(|&last| linear.directions[(structure.rater_sd(), last)] != 0.0);

        let mut push =
            Matrix::from_fn(raters, size, |rater, coordinate| -sd * linear.cross[(rater, coordinate)]);
        if let Some(spread) = spread {
            let bent = mode.curvature.apply(&mode.score);
            (0..raters).for_each(|rater| push[(rater, spread)] = mode.score[rater] - sd * sd * bent[rater]);
        }
        let standard = slope.shrinkage.times(&push);
        let moved = |rater, coordinate| {
            standard[(rater, coordinate)] + if Some(coordinate) == spread { mode.score[rater] } else { 0.0 }
        };
        let sensitivity = Matrix::from_fn(raters, size, |rater, coordinate| sd * moved(rater, coordinate));
        // Minus the change in the raters' gradient.
        let mut fall = mode.curvature.times(&sensitivity);
        add_scaled(fall.values_mut(), 1.0, linear.cross.values());

        let (along, across) =
            (sensitivity.transposed_times(&fall), linear.cross.transposed_times(&sensitivity));
        let mut matrix =
            Symmetric::from_fn(size, |a, b| along[(a, b)] + across[(a, b)] + linear.own.get(a, b));
        let exact = self.exact_terms(mode, slope, linear.directions, &sensitivity, exactness);
        for found in &exact {
            for other in 0..size {
                let slope = dot(linear.directions.column(other), &found.gradient)
                    + dot(sensitivity.column(other), &found.gradient[..raters]);
                matrix.add(other, found.coordinate, -slope - matrix.get(other, found.coordinate));
            }
        }
        matrix.add_outer_products(1.0, &standard.transposed());
        for (place, first) in
            exact.iter().enumerate().take_while(|_| self.stage.is_none_or(|stage| stage.advance(0).is_ok()))
        {
            for second in &exact[place..] {
                matrix.add(
                    first.coordinate,
                    second.coordinate,
                    -0.5 * first.change.trace_with(&second.change),
                );
            }
        }

        if let Some(spread) = spread {
            let by_raters = &slope.gradient[..raters];
            for other in 0..size {
                let trace =
                    exact.iter().find(|found| found.coordinate == other).map_or(0.0, |found| found.trace);
                let term = dot(by_raters, standard.column(other))
                    - sd * (dot(&slope.shrunk_tilt, fall.column(other)) + trace);
                matrix.add(other, spread, if other == spread { -2.0 * term } else { -term });
            }
            matrix.add(spread, spread, slope.shrinkage.stored().trace_with(&mode.curvature));
            if exact.is_empty() {
                matrix.add(
                    spread,
                    spread,
                    -4.0 * sd * sd * variance_information(&slope.shrinkage, &mode.curvature, sd * sd),
                );
            }
        }
        Information { matrix, sensitivity }
    }

    fn exact_terms(
        &self,
        mode: &Mode,
        slope: &Slope,
        directions: &Matrix,
        sensitivity: &Matrix,
        exactness: Exactness,
    ) -> Vec<Exact> {
        let structure = self.likelihood.structure();
        let sd = mode.values[structure.rater_sd()];
        let wanted = |&coordinate: &usize| match exactness {
            Exactness::None => false,
            Exactness::Spreads => largest_spread(directions.column(coordinate)) != 0.0,
            Exactness::All => true,
        };
        let find = |&coordinate: &usize| {
            self.goes_on().then_some(())?;
            let mut direction = directions.column(coordinate).to_vec();
            direction[..structure.raters].copy_from_slice(sensitivity.column(coordinate));
            let request =
                Request { curvature: Curvature::Full, detail: Detail::Corrected(slope.correction()) };
            let sums = self.without_known(self.likelihood.moving_sums(
                &mode.values,
                &direction,
                self.quadrature,
                request,
            ));
            let trace = slope.shrinkage.stored().trace_with(&sums.raters);
            let mut change = sums.raters;
            change.scale(sd * sd);
            if direction[structure.rater_sd()] != 0.0 {
                change.add_scaled(2.0 * sd, &mode.curvature);
            }
            Some(Exact {
                coordinate,
                gradient: sums.gradient,
                trace,
                change: slope.whitener.congruence(change),
            })
        };
        let coordinates: Vec<usize> = (0..directions.columns()).filter(wanted).collect();
        if self.likelihood.is_parallel() && !coordinates.is_empty() {
            // A large pass spreads itself over the threads. One at a time needs less memory, and so does
            // never holding the workspaces of plain and dual numbers at once.
            self.likelihood.free_workspaces();
            let found = coordinates.iter().filter_map(find).collect();
            self.likelihood.free_workspaces();
            found
        } else if coordinates.len() * self.likelihood.work() < PARALLEL_WORK {
            coordinates.iter().filter_map(find).collect()
        } else {
            coordinates.par_iter().filter_map(find).collect()
        }
    }
}

/// The expected information in the raters' variance `τ`, `tr(GJGJ)/2`, given `G` and `J`.
fn variance_information(shrinkage: &Inverse, curvature: &Symmetric, variance: f64) -> f64 {
    if variance * largest(&curvature.diagonal()) < 1e-4 {
        return 0.5 * curvature.trace_with(curvature);
    }
    // τGJ = I - G spares a matrix product, unless it cancels to nothing. A known rater has no part in I.
    let trace: f64 =
        shrinkage.diagonal().iter().filter(|&&entry| entry > 0.0).map(|entry| 1.0 - 2.0 * entry).sum();
    (trace + shrinkage.square_diagonal().iter().sum::<f64>()) / (2.0 * variance * variance)
}

/// How far a direction moves either SD.
fn largest_spread(direction: &[f64]) -> f64 {
    largest(&direction[direction.len() - 2..])
}
