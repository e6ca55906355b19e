//! The likelihood of a shared fit to second order, with everything but the raters eliminated.
//!
//! With the raters `u`, the other coordinates `b`, and the negative Hessian's blocks `J`, `X` and `N`,
//! the raters alone have the information `J* = J - X N⁻¹ X'` and the linear term `c = J* û + g`.

use mfrm_design::FacetId;
use mfrm_estimate::{Expansion, Fit, Target};
use mfrm_linalg::{Matrix, Symmetric, add_scaled};
use mfrm_table::Reason;
use std::ops::Range;

pub(super) struct Quadratic {
    pub(super) expansion: Expansion,
    /// `N⁻¹`, the covariance of the coordinates given the raters.
    pub(super) own_covariance: Symmetric,
    /// `X N⁻¹`: by how much each coordinate (a column) falls as each rater rises.
    pub(super) regression: Matrix,
    /// `c`.
    pub(super) linear: Vec<f64>,
    /// The parameters that are the raters.
    parameters: Range<usize>,
    anchored: Vec<usize>,
    /// Present if the SD of ability is estimated. It is held, and is no part of `b`.
    pub(super) ability: Option<Coupling>,
}

/// The negative Hessian's column for the SD of ability.
pub(super) struct Coupling {
    pub(super) raters: Vec<f64>,
    pub(super) coordinates: Vec<f64>,
    pub(super) own: f64,
}

/// The variance left of `τ` after the information `d`.
pub(super) fn shrunk(variance: f64, information: f64) -> f64 {
    variance / (1.0 + variance * information)
}

impl Quadratic {
    pub(super) fn new(fit: &Fit) -> Result<Self, Reason> {
        if !fit.is_ready() {
            return Err(Reason::NotReady);
        }
        let mut expansion = fit.expansion().map_err(|_| Reason::NotApplicable)?;
        // An SD that is known, or estimated as zero, has no coordinate.
        let person_sd = expansion.terms(&fit.layout().combination(Target::PersonSd)?);
        let ability = person_sd.first().map(|&(coordinate, _)| Coupling::take(&mut expansion, coordinate));
        let own_covariance = expansion.own.cholesky().map_err(|_| Reason::NotIdentified)?.inverse();
        let regression = own_covariance.times(&expansion.cross.transposed()).transposed();
        let parameters = fit.layout().levels(FacetId::RATER);
        let modes = &fit.values()[parameters.clone()];
        let mut linear = expansion.raters.apply(modes);
        add_scaled(&mut linear, -1.0, &regression.apply(&expansion.cross.apply_transposed(modes)));
        add_scaled(&mut linear, 1.0, &expansion.rater_score);
        Ok(Self {
            expansion,
            own_covariance,
            regression,
            linear,
            ability,
            parameters,
            anchored: fit.layout().anchored_raters(),
        })
    }

    pub(super) fn raters(&self) -> usize {
        self.linear.len()
    }

    /// `J*`.
    pub(super) fn information(&self) -> Symmetric {
        let lost = self.regression.times_transposed(&self.expansion.cross);
        Symmetric::from_fn(self.raters(), |row, column| {
            self.expansion.raters.get(row, column) - lost[(row, column)]
        })
    }

    /// Adds to `direction` how a sum of parameters moves with the random raters, and gives its
    /// variance with them held. `terms` are the same sum in the coordinates.
    pub(super) fn split(
        &self,
        combination: &[(usize, f64)],
        terms: &[(usize, f64)],
        direction: &mut [f64],
    ) -> f64 {
        let raters = combination.iter().filter(|term| self.parameters.contains(&term.0));
        let raters = raters.map(|&(parameter, weight)| (parameter - self.parameters.start, weight));
        raters
            .filter(|term| !self.anchored.contains(&term.0))
            .for_each(|(rater, weight)| direction[rater] += weight);
        let mut variance = 0.0;
        for &(coordinate, weight) in terms {
            add_scaled(direction, -weight, self.regression.column(coordinate));
            let row = terms.iter().map(|other| other.1 * self.own_covariance.get(coordinate, other.0));
            variance += weight * row.sum::<f64>();
        }
        variance
    }
}

impl Coupling {
    /// Takes a coordinate out of an expansion, leaving one that affects nothing.
    fn take(expansion: &mut Expansion, taken: usize) -> Self {
        let (raters, own) = (expansion.cross.column(taken).to_vec(), expansion.own.get(taken, taken));
        let coupling = |other| if other == taken { 0.0 } else { expansion.own.get(other, taken) };
        let coordinates = (0..expansion.own.size()).map(coupling).collect();
        expansion.cross.column_mut(taken).fill(0.0);
        expansion.own.clear(taken);
        expansion.own.add(taken, taken, 1.0);
        expansion.score[taken] = 0.0;
        Self { raters, coordinates, own }
    }
}
