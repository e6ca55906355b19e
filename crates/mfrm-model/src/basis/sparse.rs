//! Coordinates in which a sparse information matrix stays sparse.
//!
//! Centring makes one rater depend on all the others, which would link every two of them. But it only
//! sets the origin: raising every rater, and ability with them, changes no likelihood. So the coordinates
//! measure the raters from that one, and the mean is taken out of each step and each covariance afterwards.

use super::Basis;
use super::centring::Centring;
use crate::structure::Structure;
use mfrm_linalg::{Matrix, Symmetric};

/// The other parameters meet every rater, so sparse storage pays only with this many raters for each.
const RATERS_PER_PARAMETER: usize = 8;

impl Basis {
    /// The same parameters in coordinates for a sparse information matrix, if that could pay.
    pub fn into_sparse(mut self, structure: &Structure, origin: usize) -> Self {
        let raters = structure.effects();
        if (structure.parameters - raters) * RATERS_PER_PARAMETER > structure.raters {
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
    pub fn is_sparse(&self) -> bool {
        self.sparse_raters.is_some()
    }

    pub(crate) fn centring(&self) -> Option<&Centring> {
        self.centring.as_ref()
    }

    /// `B' M B`, given the raters' block of `M` and its whole columns after the raters'.
    pub fn reduce_bordered(&self, raters: &Symmetric, border: &Matrix) -> Symmetric {
        let mut combined = self.combine(border, border.rows() - border.columns());
        combined = combined.map_columns(self.size(), |column| self.pull(column));
        raters.bordered(&self.free[..self.size() - combined.columns()], &combined)
    }
}
