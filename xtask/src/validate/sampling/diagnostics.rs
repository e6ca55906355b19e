//! Monte Carlo errors and checks on mixing, from split and rank-normalised chains.

use super::CHAINS;
use crate::validate::record::Record;
use mfrm_kernel::distributions::normal_quantile;
use mfrm_linalg::dot;

/// One quantity at every draw, one chain after another.
pub struct Series(pub Vec<f64>);

/// The worst mixing among some series.
#[derive(Default)]
pub struct Mixing {
    r_hats: Vec<f64>,
    bulk_sizes: Vec<f64>,
    tail_sizes: Vec<f64>,
}

fn average(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

fn variance(values: &[f64]) -> f64 {
    let mean = average(values);
    values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / (values.len() - 1) as f64
}

fn sorted(values: &[f64]) -> Vec<f64> {
    let mut sorted = values.to_vec();
    sorted.sort_unstable_by(f64::total_cmp);
    sorted
}

fn quantile_of(sorted: &[f64], probability: f64) -> f64 {
    sorted[((probability * sorted.len() as f64) as usize).min(sorted.len() - 1)]
}

impl Series {
    /// The mean, and its Monte Carlo standard error.
    pub fn mean(&self) -> (f64, f64) {
        let spread = variance(&self.0);
        (average(&self.0), if spread == 0.0 { 0.0 } else { (spread / self.effective_size()).sqrt() })
    }

    /// The SD, and its Monte Carlo standard error.
    pub fn sd(&self) -> (f64, f64) {
        let mean = average(&self.0);
        let (variance, error) = self.map(|value| (value - mean).powi(2)).mean();
        (variance.sqrt(), 0.5 * error / variance.sqrt())
    }

    /// A quantile, and its Monte Carlo standard error.
    pub fn quantile(&self, probability: f64) -> (f64, f64) {
        let sorted = sorted(&self.0);
        let quantile = quantile_of(&sorted, probability);
        let error = self.below(quantile).mean().1;
        (
            quantile,
            0.5 * (quantile_of(&sorted, probability + error) - quantile_of(&sorted, probability - error)),
        )
    }

    fn map(&self, function: impl Fn(f64) -> f64) -> Self {
        Self(self.0.iter().map(|&value| function(value)).collect())
    }

    fn below(&self, limit: f64) -> Self {
        self.map(|value| f64::from(value <= limit))
    }

    /// Each value as the normal quantile of its rank. Ties, which every rejected move makes, share one.
    fn rank_normalised(&self) -> Self {
        let mut order: Vec<(f64, usize)> = self.0.iter().copied().zip(0..).collect();
        order.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let (mut scores, mut before) = (vec![0.0; order.len()], 0.0);
        for ties in order.chunk_by(|a, b| a.0 == b.0) {
            let rank = before + (ties.len() as f64 + 1.0) / 2.0;
            let score = normal_quantile((rank - 0.375) / (order.len() as f64 + 0.25));
            ties.iter().for_each(|tie| scores[tie.1] = score);
            before += ties.len() as f64;
        }
        Self(scores)
    }

    fn halves(&self) -> impl Iterator<Item = &[f64]> {
        self.0.chunks_exact(self.0.len() / (2 * CHAINS))
    }

    /// The variance within the halves of the chains, and that with their disagreement added.
    fn variances(&self) -> (f64, f64) {
        let (means, variances): (Vec<f64>, Vec<f64>) =
            self.halves().map(|half| (average(half), variance(half))).unzip();
        let (within, length) = (average(&variances), (self.0.len() / (2 * CHAINS)) as f64);
        (within, within * (length - 1.0) / length + variance(&means))
    }

    fn r_hat(&self) -> f64 {
        let (within, total) = self.variances();
        (total / within).sqrt()
    }

    /// Sums pairs of autocorrelations while they are positive and falling (Geyer's rule).
    fn effective_size(&self) -> f64 {
        let (within, total) = self.variances();
        let centre = |half: &[f64]| {
            let mean = average(half);
            half.iter().map(|value| value - mean).collect()
        };
        let centred: Vec<Vec<f64>> = self.halves().map(centre).collect();
        let (length, draws) = (centred[0].len(), self.0.len() as f64);
        let correlation = |lag: usize| {
            let covariance =
                centred.iter().map(|half| dot(&half[lag..], &half[..length - lag])).sum::<f64>() / draws;
            1.0 - (within - covariance) / total
        };
        let pairs = (0..length / 2)
            .map(|pair| correlation(2 * pair) + correlation(2 * pair + 1))
            .take_while(|&pair| pair > 0.0);
        let (_, sum) =
            pairs.fold((f64::INFINITY, 0.0), |(last, sum), pair| (pair.min(last), sum + pair.min(last)));
        draws / (2.0 * sum - 1.0).max(draws.log10().recip())
    }
}

impl Mixing {
    pub fn add(&mut self, series: &Series) {
        let (sorted, bulk) = (sorted(&series.0), series.rank_normalised());
        let median = quantile_of(&sorted, 0.5);
        self.r_hats
            .extend([bulk.r_hat(), series.map(|value| (value - median).abs()).rank_normalised().r_hat()]);
        self.bulk_sizes.push(bulk.effective_size());
        self.tail_sizes
            .extend([0.05, 0.95].map(|tail| series.below(quantile_of(&sorted, tail)).effective_size()));
    }

    /// Records the largest `r-hat`, and the least `bulk size` and `tail size`.
    pub fn record(&self, record: &mut Record) {
        // A chain that never moves has no R-hat, and must not pass.
        record.number("r-hat", mfrm_linalg::largest(&self.r_hats));
        record.number("bulk size", self.bulk_sizes.iter().copied().reduce(f64::min));
        record.number("tail size", self.tail_sizes.iter().copied().reduce(f64::min));
    }
}

/// The shape `k` of a generalised Pareto distribution fitted to the largest weights, by Zhang and
/// Stephens' posterior mean. Their variance is finite if it is below one half.
pub fn pareto_shape(weights: &[f64]) -> f64 {
    let (sorted, draws) = (sorted(weights), weights.len() as f64);
    let count = (0.2 * draws).min(3.0 * draws.sqrt()) as usize;
    let tail: Vec<f64> = sorted[sorted.len() - count..]
        .iter()
        .map(|weight| weight - sorted[sorted.len() - count - 1])
        .collect();
    let shape = |rate: f64| tail.iter().map(|excess| (-rate * excess).ln_1p()).sum::<f64>() / count as f64;
    let points = 30 + count.isqrt();
    let rate = |point: usize| {
        tail[count - 1].recip()
            + (1.0 - (points as f64 / (point as f64 + 0.5)).sqrt()) / (3.0 * tail[count / 4])
    };
    let rates: Vec<f64> = (0..points).map(rate).collect();
    let fits: Vec<f64> =
        rates.iter().map(|&rate| count as f64 * ((-rate / shape(rate)).ln() - shape(rate) - 1.0)).collect();
    let best = fits.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    let support: Vec<f64> = fits.iter().map(|fit| (fit - best).exp()).collect();
    shape(dot(&rates, &support) / support.iter().sum::<f64>())
}

#[cfg(test)]
mod tests {
    use super::*;
    use mfrm::simulate::Stream;

    #[test]
    fn an_autoregression_has_its_known_effective_size_and_a_stray_chain_is_seen() {
        let (mut stream, mut last) = (Stream::new(1, 0), 0.0);
        let next = |_| {
            last = 0.5 * last + stream.normal();
            last
        };
        let mut series = Series((0..40_000).map(next).collect());
        // A correlation of one half makes three draws worth one.
        assert!((series.effective_size() / 40_000.0 - 1.0 / 3.0).abs() < 0.03);
        assert!(series.rank_normalised().r_hat() < 1.002);
        series.0[..10_000].iter_mut().for_each(|value| *value += 0.5);
        assert!(series.rank_normalised().r_hat() > 1.01);
    }

    #[test]
    fn the_shape_of_pareto_quantiles_is_recovered() {
        for shape in [0.2, 0.8] {
            let weights: Vec<f64> =
                (0..10_000).map(|rank| ((f64::from(rank) + 0.5) / 1e4).powf(-shape)).collect();
            assert!((pareto_shape(&weights) - shape).abs() < 0.02);
        }
    }
}
