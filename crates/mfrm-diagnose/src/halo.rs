//! What halo does to the information in a reading, to second order.
//!
//! A reading with information `I` at a known halo measures ability plus halo. It keeps the share
//! `1 / (1 + I halo_sd²)` of that for ability, and the rest tells its halo.

use mfrm_estimate::Fit;

/// The variance of a reading's halo. It is zero in a model that has none.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Halo {
    pub(crate) variance: f64,
}

/// Averages are taken at every half SD, this many each way.
const NODES_EACH_WAY: i32 = 7;

impl Halo {
    pub(crate) fn of(fit: &Fit) -> Self {
        Self { variance: fit.halo_sd().value().map_or(0.0, |sd| sd * sd) }
    }

    #[inline]
    pub(crate) fn exists(self) -> bool {
        self.variance > 0.0
    }

    /// The share of a reading's information that bears on ability.
    #[inline]
    pub(crate) fn kept(self, information: f64) -> f64 {
        (1.0 + self.variance * information).recip()
    }

    /// The mean over halo of a smooth function of it.
    pub(crate) fn average(self, mut of: impl FnMut(f64) -> f64) -> f64 {
        let reach = if self.exists() { NODES_EACH_WAY } else { 0 };
        let nodes = (-reach..=reach).map(|node| 0.5 * f64::from(node));
        let weighted = nodes.map(|node| (node * self.variance.sqrt(), (-0.5 * node * node).exp()));
        let (sum, mass) =
            weighted.fold((0.0, 0.0), |sums, (halo, weight)| (sums.0 + weight * of(halo), sums.1 + weight));
        sum / mass
    }
}
