//! The likelihood to second order, with everything but the random effects eliminated.
//!
//! With those effects `u`, the other coordinates `b`, and the negative Hessian's blocks `J`, `X` and `N`,
//! the effects alone have the information `J* = J - X N⁻¹ X'` and the linear term `c = J* û + g`.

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
    /// How many of the effects are of the first kind: the random raters, or else the pools.
    pub(super) leading: usize,
    /// The parameters that are the effects.
    parameters: Range<usize>,
    anchored: Vec<usize>,
    /// The estimated SDs of ability and of halo. They are held, and are no part of `b`.
    pub(super) held: Vec<Coupling>,
}

/// The negative Hessian's column for a held SD.
pub(super) struct Coupling {
    pub(super) raters: Vec<f64>,
    pub(super) coordinates: Vec<f64>,
    /// With each held SD.
    pub(super) own: Vec<f64>,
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
        let coordinate = |target| Some(expansion.terms(&fit.layout().combination(target).ok()?).first()?.0);
        let spreads: Vec<usize> =
            [Target::PersonSd, Target::HaloSd].into_iter().filter_map(coordinate).collect();
        let held = spreads.iter().map(|&spread| Coupling::new(&expansion, spread, &spreads)).collect();
        spreads.into_iter().for_each(|spread| expansion.hold(spread));
        let own_covariance = expansion.own.cholesky().map_err(|_| Reason::NotIdentified)?.inverse();
        let regression = own_covariance.times(&expansion.cross.transposed()).transposed();
        let (structure, is_shared) = (fit.layout().structure(), fit.spec().random_raters);
        let parameters = if is_shared { 0..structure.effects() } else { fit.layout().pools() };
        let modes = &fit.values()[parameters.clone()];
        let mut quadratic = Self {
            linear: expansion.rater_score.clone(),
            expansion,
            own_covariance,
            regression,
            held,
            leading: structure.raters,
            parameters,
            anchored: if is_shared { fit.layout().anchored_raters() } else { Vec::new() },
        };
        let pull = quadratic.information_times(modes);
        add_scaled(&mut quadratic.linear, 1.0, &pull);
        Ok(quadratic)
    }

    pub(super) fn effects(&self) -> usize {
        self.linear.len()
    }

    /// `J* vector`.
    pub(super) fn information_times(&self, vector: &[f64]) -> Vec<f64> {
        let mut product = self.expansion.raters.apply(vector);
        add_scaled(
            &mut product,
            -1.0,
            &self.regression.apply(&self.expansion.cross.apply_transposed(vector)),
        );
        product
    }

    /// `J*`.
    pub(super) fn information(&self) -> Symmetric {
        let lost = self.regression.times_transposed(&self.expansion.cross);
        Symmetric::from_fn(self.effects(), |row, column| {
            self.expansion.raters.get(row, column) - lost[(row, column)]
        })
    }

    /// Adds to `direction` how a sum of parameters moves with the effects, and gives its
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
    fn new(expansion: &Expansion, spread: usize, held: &[usize]) -> Self {
        let coupling = |other| if held.contains(&other) { 0.0 } else { expansion.own.get(other, spread) };
        Self {
            raters: expansion.cross.column(spread).to_vec(),
            coordinates: (0..expansion.own.size()).map(coupling).collect(),
            own: held.iter().map(|&other| expansion.own.get(other, spread)).collect(),
        }
    }
}
