//! The observed information of the Laplace likelihood.
//!
//! Write the random effects as `e = Λv`. At the mode `LL` equals the Lagrangian
//!
//! ```text
//! l - v'v/2 - log det(I + ΛJΛ)/2 + κ'(Λg - v),        λ = Λκ
//! ```
//!
//! which is stationary in `v` and `κ`. So its second derivative along the straight directions
//! `(dv, dψ)` in which the mode moves is that of `LL`. One pass in dual numbers for each direction,
//! at fixed `W` and `λ`, gives the terms in third and fourth derivatives of `l`.

use crate::{Curvature, Detail, Laplace, Mode, Request, Sides, Slope};
use mfrm_linalg::{ByHalves, Matrix, Symmetric, Whitened, add_scaled, dot, largest};
use rayon::prelude::*;

/// Less work than this, over all the directions, does not repay a second thread.
const PARALLEL_WORK: usize = 20_000;

/// The second derivatives of `l` in the free coordinates of the parameters other than the random effects.
#[derive(Clone, Copy, Debug)]
pub struct Linearisation<'a> {
    /// How each free coordinate moves the parameters, as columns. One that moves an SD moves nothing else.
    pub directions: &'a Matrix,
    /// The negative Hessian in the raters and pools and the coordinates.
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
    /// In those of the SDs.
    Spreads,
    /// In all.
    All,
}

/// The negative Hessian of `LL` in the free coordinates.
#[derive(Clone, Debug)]
pub struct Information {
    /// The matrix.
    pub matrix: Symmetric,
    /// How the effects' modes move with each coordinate, as columns.
    pub sensitivity: Matrix,
}

/// What a dual pass finds along one direction.
struct Exact {
    coordinate: usize,
    /// The change in the corrected gradient.
    gradient: Vec<f64>,
    /// `tr(G dJ)`, by the kinds of effect.
    traces: ByHalves,
    /// The change in `I + ΛJΛ`, whitened.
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
        let (structure, sides) = (self.likelihood.structure(), slope.sides);
        let (raters, size) = (structure.effects(), linear.directions.columns());
        // The coordinates that are the SD of a kind of effect.
        let spreads: Vec<(usize, usize)> = Sides::parameters(structure)
            .filter_map(|(kind, sd)| {
                Some((kind, (0..size).find(|&column| linear.directions[(sd, column)] != 0.0)?))
            })
            .collect();

        let mut push = Matrix::from_fn(raters, size, |effect, coordinate| {
            -sides.of(effect) * linear.cross[(effect, coordinate)]
        });
        let mut sensitivity = Matrix::zeros(raters, size);
        for &(kind, spread) in &spreads {
            let own = sides.of_kind(kind);
            add_scaled(
                &mut sensitivity.column_mut(spread)[own.clone()],
                sides.sds[kind],
                &mode.score[own.clone()],
            );
            add_scaled(
                push.column_mut(spread),
                -1.0,
                &sides.times(mode.curvature.apply(sensitivity.column(spread))),
            );
            add_scaled(&mut push.column_mut(spread)[own.clone()], 1.0, &mode.score[own]);
        }
        let standard = slope.shrinkage.times(&push);
        for coordinate in 0..size {
            add_scaled(
                sensitivity.column_mut(coordinate),
                1.0,
                &sides.times(standard.column(coordinate).to_vec()),
            );
        }
        // Minus the change in the effects' gradient.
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

        let traces = slope.shrinkage.stored().traces_by_halves(&mode.curvature, sides.raters);
        let bends =
            if exact.is_empty() && !spreads.is_empty() { bends(mode, slope, traces) } else { [[0.0; 2]; 2] };
        for (place, &(kind, spread)) in spreads.iter().enumerate() {
            let own = sides.of_kind(kind);
            for other in 0..size {
                let found = exact.iter().find(|found| found.coordinate == other);
                let term = dot(&slope.gradient[own.clone()], &standard.column(other)[own.clone()])
                    - dot(&slope.shrunk_tilt[own.clone()], &fall.column(other)[own.clone()])
                    - found.map_or(0.0, |found| dot(&found.traces[kind], &sides.sds));
                matrix.add(other, spread, if other == spread { -2.0 * term } else { -term });
            }
            for &(second, other) in &spreads[place..] {
                matrix.add(other, spread, traces[kind][second] - bends[kind][second]);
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
        let Sides { sds, raters, .. } = slope.sides;
        let wanted = |&coordinate: &usize| match exactness {
            Exactness::None => false,
            Exactness::Spreads => largest(&directions.column(coordinate)[structure.first_sd()..]) != 0.0,
            Exactness::All => true,
        };
        let coordinates: Vec<usize> = (0..directions.columns()).filter(wanted).collect();
        let again =
            (slope.whitener.is_none() && !coordinates.is_empty()).then(|| mode.factor.inverse_factor());
        let whitener = slope.whitener.as_ref().or(again.as_ref());
        let find = |&coordinate: &usize| {
            self.goes_on().then_some(())?;
            let mut direction = directions.column(coordinate).to_vec();
            add_scaled(&mut direction[..structure.effects()], 1.0, sensitivity.column(coordinate));
            let request =
                Request { curvature: Curvature::Full, detail: Detail::Corrected(slope.correction()) };
            let sums = self.without_known(self.likelihood.moving_sums(
                &mode.values,
                &direction,
                self.quadrature,
                request,
            ));
            let traces = slope.shrinkage.stored().traces_by_halves(&sums.raters, raters);
            let mut change = sums.raters;
            change.scale_by_halves(raters, slope.sides.products());
            for (kind, _) in Sides::parameters(structure).filter(|&(_, sd)| direction[sd] != 0.0) {
                let rate = |row: usize, column: usize| {
                    f64::from(row == kind) * sds[column] + f64::from(column == kind) * sds[row]
                };
                change.add_scaled(
                    1.0,
                    &mode.curvature.scaled_by_halves(
                        raters,
                        [0, 1].map(|row| [rate(row, 0), rate(row, 1)]),
                        0.0,
                    ),
                );
            }
            Some(Exact { coordinate, gradient: sums.gradient, traces, change: whitener?.congruence(change) })
        };
        if self.likelihood.is_large() && !coordinates.is_empty() {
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

/// `tr(G dA G dA)/2` for `A = I + ΛJΛ` and each pair of SDs, at fixed `J`, given `tr(GJ)` by kinds.
///
/// `ΛJΛG = I - G` spares every matrix product. With pools it takes only the entries of `G` that are stored.
fn bends(mode: &Mode, slope: &Slope, traces: ByHalves) -> ByHalves {
    let (sides, shrinkage, diagonal) = (slope.sides, &slope.shrinkage, slope.shrinkage.diagonal());
    let squares = match sides.of_kind(1).is_empty() {
        true => [[shrinkage.square_diagonal().iter().sum(), 0.0], [0.0; 2]],
        false => shrinkage.stored().traces_by_halves(shrinkage.stored(), sides.raters),
    };
    let strongest = largest(&mode.curvature.diagonal());
    let bend = |first: usize, second: usize| {
        let product = sides.products()[first][second];
        // There the terms cancel to less than their rounding.
        if product.abs() * strongest < 1e-7 {
            return 0.0;
        }
        // A known rater has no part in I.
        let own = diagonal[sides.of_kind(first)].iter().filter(|&&entry| entry > 0.0 && first == second);
        (own.map(|entry| 1.0 - 3.0 * entry).sum::<f64>() + 2.0 * squares[first][second]) / product
            + traces[first][second]
    };
    [0, 1].map(|first| [bend(first, 0), bend(first, 1)])
}
