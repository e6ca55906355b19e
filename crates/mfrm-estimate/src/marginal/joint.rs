//! Fixed raters with random pools.
//!
//! The information in the raters is dense once the pools are eliminated, even where few raters meet. So the pools
//! stay among the coordinates, with their precision, in a *joint* matrix that is as sparse as the design. Its
//! inverse holds the covariance of the other coordinates, and a step on it moves the pools with them.

use super::problem::{Expansion, Point, Problem};
use mfrm_integrate::{Exactness, Information, Linearisation, Quadrature};
use mfrm_linalg::{Matrix, Symmetric, dot};
use mfrm_model::Variance;
use std::ops::Range;

impl Problem<'_> {
    /// The coordinates that are pools. There are none unless the matrix is joint.
    pub(super) fn pool_coordinates(&self) -> Range<usize> {
        let pools = self.setting.layout.pools();
        let first = pools.clone().next().and_then(|pool| self.basis.coordinate(pool));
        first.map_or(0..0, |first| first..first + pools.len())
    }

    pub(super) fn is_joint(&self) -> bool {
        !self.pool_coordinates().is_empty()
    }

    /// The negative Hessian given the pools, with their precision added.
    pub(super) fn penalised(&self, expansion: &Expansion, values: &[f64]) -> Symmetric {
        let (mut matrix, precision) = (expansion.own.clone(), self.sd(values, Variance::Pools).powi(-2));
        self.pool_coordinates().for_each(|pool| matrix.add(pool, pool, precision));
        matrix
    }

    /// The matrix whose Schur complement, once the pools are eliminated, is the information.
    pub(super) fn joint_information(
        &self,
        point: &Point,
        expansion: &Expansion,
        quadrature: &Quadrature,
        exactness: Exactness,
    ) -> Information {
        let (structure, values, pools) = (self.structure(), &point.mode.values, self.pool_coordinates());
        let mut matrix = self.penalised(expansion, values);
        let chosen: Vec<usize> = match exactness {
            Exactness::All => {
                (0..self.basis.size()).filter(|coordinate| !pools.contains(coordinate)).collect()
            }
            _ => self.free_spreads().map(|(coordinate, _)| coordinate).collect(),
        };
        let with_pools = |matrix: &Symmetric| {
            let entry = |effect: usize, column: usize| {
                effect
                    .checked_sub(structure.raters)
                    .map(|pool| matrix.get(pools.start + pool, chosen[column]))
            };
            Matrix::from_fn(structure.effects(), chosen.len(), |effect, column| {
                entry(effect, column).unwrap_or(0.0)
            })
        };
        let linear = Linearisation {
            directions: &self.basis.directions(&chosen),
            cross: &with_pools(&matrix),
            own: &Symmetric::from_fn(chosen.len(), |row, column| matrix.get(chosen[row], chosen[column])),
        };
        let wanted =
            self.laplace(quadrature).information(&point.mode, &point.slope, linear, exactness).matrix;

        if let Some(spread) = structure.pool_sd().and_then(|sd| self.basis.coordinate(sd)) {
            let factor = -2.0 / self.sd(values, Variance::Pools).powi(3);
            pools
                .clone()
                .zip(&values[structure.raters..])
                .for_each(|(pool, value)| matrix.add(spread, pool, factor * value));
        }
        let coupling = with_pools(&matrix);
        for (column, &second) in chosen.iter().enumerate() {
            let moved = point.slope.covariance_times(coupling.column(column));
            for (row, &first) in chosen.iter().enumerate().skip(column) {
                matrix.add(
                    first,
                    second,
                    wanted.get(row, column) + dot(coupling.column(row), &moved) - matrix.get(first, second),
                );
            }
        }
        Information { matrix, sensitivity: Matrix::zeros(0, self.basis.size()) }
    }
}

impl Expansion {
    /// Takes the coordinates that are `pools` out of a joint expansion, and puts them where random raters would be.
    pub(super) fn with_pools_apart(mut self, pools: Range<usize>) -> Self {
        let entry = |pool: usize, coordinate: usize| self.own.get(pools.start + pool, coordinate);
        self.raters = Symmetric::from_fn(pools.len(), |row, column| entry(row, pools.start + column));
        self.cross = Matrix::from_fn(pools.len(), self.score.len(), |pool, other| {
            if pools.contains(&other) { 0.0 } else { entry(pool, other) }
        });
        self.rater_score = self.score[pools.clone()].to_vec();
        pools.for_each(|pool| self.hold(pool));
        self
    }
}
