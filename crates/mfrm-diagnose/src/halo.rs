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

/// One rating in its reading.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct InReading {
    /// Its information at a known ability and halo.
    pub(crate) own: f64,
    /// That of the whole reading.
    pub(crate) whole: f64,
    /// Its expected squared standardised residual, over what that would be if there were no halo to estimate.
    pub(crate) left: f64,
    /// The posterior mean of the reading's halo.
    pub(crate) halo: f64,
}

/// Each round takes about half the error out of a reading's information, or more.
const INFORMATION_ROUNDS: usize = 4;
/// The second-order formulas fail where a rating all but decides its own expectation.
const LEAST_LEFT: f64 = 0.25;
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

    /// Fills in a person's ratings, which come with their raters, in order, and their predictive variances.
    /// `error` is the posterior variance of the person's ability.
    pub(crate) fn apportion(self, ratings: &mut [(u32, f64, InReading)], error: f64) {
        // The posterior variance of ability plus halo.
        let uncertainty = |whole: f64| self.kept(whole) * (self.variance + self.kept(whole) * error);
        let mut lost = 0.0;
        for reading in ratings.chunk_by_mut(|a, b| a.0 == b.0) {
            // That depends on the information, which in turn depends on it.
            let mut whole: f64 = reading.iter().map(|rating| rating.1).sum();
            for _ in 0..INFORMATION_ROUNDS {
                for (_, variance, found) in reading.iter_mut() {
                    found.own = *variance * known_share(*variance, uncertainty(whole));
                }
                whole = reading.iter().map(|rating| rating.2.own).sum();
            }
            reading.iter_mut().for_each(|rating| rating.2.whole = whole);
            lost += whole * (1.0 - self.kept(whole));
        }
        let without_halo = error / (1.0 + error * lost);
        for (_, _, found) in ratings {
            // Leverage takes its share from the residual's variance, and adds as much to the predictive one.
            let square = |leverage: f64| ((1.0 - leverage) / (1.0 + leverage)).max(f64::MIN_POSITIVE);
            let ratio = square(found.own * uncertainty(found.whole)) / square(found.own * without_halo);
            found.left = ratio.clamp(LEAST_LEFT, 1.0);
        }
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

/// A predictive `variance` is about `V + s² V²`, where `V` is the variance at a known predictor and `s²` is the
/// `uncertainty` of that. This is the share of `V` in it.
#[inline]
pub(crate) fn known_share(variance: f64, uncertainty: f64) -> f64 {
    2.0 / (1.0 + (1.0 + 4.0 * uncertainty * variance).sqrt())
}
