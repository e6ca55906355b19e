//! The trapezoid rule in the logarithm of a variance.

use mfrm_table::Level;

/// The grid ends where the weight is this share of an interval's tail.
pub(super) const NEGLIGIBLE: f64 = 1e-4;
/// Below this share of the smallest variance that the ratings can detect, one node stands for the rest.
const UNDETECTABLE: f64 = 0.03;
const MOST_NODES: usize = 1000;

/// Where the nodes lie.
pub(super) struct Walk {
    pub(super) centre: f64,
    pub(super) spacing: f64,
    /// The smallest variance that the ratings can detect.
    pub(super) detectable: f64,
    /// The weight above this is zero.
    pub(super) largest: f64,
    pub(super) level: Level,
}

/// Values of a variance, with the logarithms of their weights.
pub(super) struct VarianceGrid {
    pub(super) variances: Vec<f64>,
    pub(super) log_weights: Vec<f64>,
}

impl Walk {
    /// Goes outwards from the centre until the weight is negligible. `log_density` is that of the variance's
    /// logarithm, and is asked for once at each node, in their order.
    pub(super) fn grid(&self, mut log_density: impl FnMut(f64) -> Option<f64>) -> Option<VarianceGrid> {
        let (ratio, depth) = (self.spacing.exp(), (NEGLIGIBLE * self.level.tail()).ln());
        let mut nodes = vec![(self.centre, log_density(self.centre)?)];
        let mut top = nodes[0].1;
        for factor in [ratio, ratio.recip()] {
            let (mut variance, mut last) = nodes[0];
            loop {
                variance *= factor;
                if variance > self.largest {
                    break;
                }
                let height =
                    log_density(variance).filter(|height| height.is_finite() && nodes.len() < MOST_NODES)?;
                top = top.max(height);
                if height < top + depth {
                    nodes.push((variance, f64::NEG_INFINITY));
                    break;
                }
                if variance < UNDETECTABLE * self.detectable
                    && (last - height - self.spacing).abs() < 0.02 * self.spacing
                {
                    // From here down the weights are a geometric series.
                    nodes.push((variance / (1.0 + factor), height - (1.0 - factor).ln()));
                    break;
                }
                nodes.push((variance, height));
                last = height;
            }
        }
        let (variances, log_weights) =
            nodes.into_iter().map(|node| (node.0, node.1 + self.spacing.ln())).unzip();
        Some(VarianceGrid { variances, log_weights })
    }
}

impl VarianceGrid {
    /// The logarithm of the sum of the weights.
    pub(super) fn log_mass(&self) -> f64 {
        let top = self.log_weights.iter().copied().fold(f64::MIN, f64::max);
        top + self.log_weights.iter().map(|log_weight| (log_weight - top).exp()).sum::<f64>().ln()
    }

    /// The weights over `exp(log_mass)`.
    pub(super) fn weights(&self, log_mass: f64) -> impl Iterator<Item = f64> + '_ {
        self.log_weights.iter().map(move |log_weight| (log_weight - log_mass).exp())
    }

    /// Drops the nodes whose log weight is below `least`.
    pub(super) fn prune(&mut self, least: f64) {
        let nodes = self.variances.iter().zip(&self.log_weights).filter(|node| *node.1 >= least);
        (self.variances, self.log_weights) =
            nodes.map(|(&variance, &log_weight)| (variance, log_weight)).unzip();
    }
}
