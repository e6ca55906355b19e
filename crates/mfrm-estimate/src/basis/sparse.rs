//! Coordinates in which a sparse information matrix stays sparse.
//!
//! Centring makes one rater depend on all the others, which would link every two of them. But it only
//! sets the origin: raising every rater, and ability with them, changes no likelihood. So the coordinates
//! measure the raters from that one, and the mean is taken out of each step and each covariance afterwards.

use super::Basis;
use mfrm_integrate::Structure;
use mfrm_linalg::{Matrix, Symmetric};

/// The other parameters meet every rater, so sparse storage pays only with this many raters for each.
const RATERS_PER_PARAMETER: usize = 8;

/// The centring of the raters, where it is kept out of the coordinates.
#[derive(Clone, Debug)]
pub(crate) struct Centring {
    /// The parameters of the raters who sum to zero, in rising order. All but the last are the first coordinates.
    members: Vec<usize>,
    /// The parameter that falls as they all rise, if one is free to.
    origin: Option<usize>,
}

impl Basis {
    /// The same parameters in coordinates for a sparse information matrix, if that could pay.
    pub(crate) fn into_sparse(mut self, structure: &Structure, origin: usize) -> Self {
        let raters = structure.raters;
        if (structure.parameters - raters) * RATERS_PER_PARAMETER > raters {
            return self;
        }
        let origin = self.coordinate(origin).map(|_| origin);
        if let Some(reference) = self.dependents.iter_mut().find(|dependent| dependent.parameter < raters) {
            let others = std::mem::take(&mut reference.terms).into_iter().map(|term| self.free[term.0]);
            self.centring = Some(Centring { members: others.chain([reference.parameter]).collect(), origin });
        }
        Self { sparse_raters: Some(raters), ..self }
    }

    /// Whether the information is to be kept sparse.
    pub(crate) fn is_sparse(&self) -> bool {
        self.sparse_raters.is_some()
    }

    pub(crate) fn centring(&self) -> Option<&Centring> {
        self.centring.as_ref()
    }

    /// `B' M B`, given the raters' block of `M` and its whole columns after the raters'.
    pub(crate) fn reduce_bordered(&self, raters: &Symmetric, border: &Matrix) -> Symmetric {
        let mut combined = self.combine(border, border.rows() - border.columns());
        combined = combined.map_columns(self.size(), |column| self.pull(column));
        raters.bordered(&self.free[..self.size() - combined.columns()], &combined)
    }
}

impl Centring {
    /// Sets the last rater so that all sum to zero.
    pub(super) fn conform(&self, values: &mut [f64]) {
        let (&reference, others) = self.members.split_last().expect("there is a reference");
        values[reference] = -others.iter().map(|&rater| values[rater]).sum::<f64>();
    }

    /// Takes out the raters' mean move, after `share` of a step in the coordinates.
    pub(super) fn recentre(&self, values: &mut [f64], share: f64, step: &[f64]) {
        let mean = share * self.mean().map(|(coordinate, weight)| weight * step[coordinate]).sum::<f64>();
        self.members.iter().for_each(|&rater| values[rater] -= mean);
        self.origin.into_iter().for_each(|origin| values[origin] += mean);
    }

    /// The raters' mean before it is taken out, as a sum of coordinates.
    pub(crate) fn mean(&self) -> impl Iterator<Item = (usize, f64)> {
        (0..self.members.len() - 1).map(|coordinate| (coordinate, 1.0 / self.members.len() as f64))
    }

    /// How many times that mean a sum of parameters loses.
    pub(crate) fn loss(&self, combination: &[(usize, f64)]) -> f64 {
        let rate = |parameter| {
            f64::from(self.members.binary_search(&parameter).is_ok())
                - f64::from(Some(parameter) == self.origin)
        };
        combination.iter().map(|&(parameter, weight)| weight * rate(parameter)).sum()
    }
}
