//! The distribution of a reading's total, averaged over its halo.

/// The grid reaches this many SDs either way, which leaves out 7 parts in a million.
const REACH: f64 = 4.5;
const MOST_NODES_EACH_WAY: f64 = 200.0;
/// A total that is less likely than this without halo is taken as impossible, so that it can be divided by.
const LEAST_PROBABILITY: f64 = 1e-250;

/// Fills the start of `averaged`, given the probability of each total of so many `ratings` at a halo of zero.
///
/// A halo `g` multiplies the odds of total `T` by `exp(g T)`, so on an even grid each node's distribution follows
/// from its neighbour's by one fixed tilt.
pub(super) fn average_over_halo(
    at_zero: &[f64],
    ratings: usize,
    sd: f64,
    averaged: &mut [f64],
    scratch: &mut Vec<f64>,
) {
    let moment =
        |power| at_zero.iter().zip(0..).map(|(own, total)| own * f64::from(total).powi(power)).sum::<f64>();
    // Near an end of the scale, the variance is less than it is at other nodes.
    let information = (moment(2) - moment(1).powi(2)).max(0.5 * ratings as f64);
    let spacing = (sd.powi(-2) + information).sqrt().recip().max(REACH * sd / MOST_NODES_EACH_WAY);
    let (length, averaged) = (at_zero.len(), &mut averaged[..at_zero.len()]);
    scratch.resize(2 * length, 0.0);
    let (row, tilt) = scratch.split_at_mut(length);
    let (mut power, factor) = ((-0.5 * spacing * length as f64).exp(), spacing.exp());
    for own in tilt.iter_mut() {
        (*own, power) = (power, power * factor);
    }
    for (own, &probability) in averaged.iter_mut().zip(at_zero) {
        *own = if probability > LEAST_PROBABILITY { probability } else { 0.0 };
    }
    let mut mass = 1.0;
    for _direction in 0..2 {
        for (own, &probability) in row.iter_mut().zip(at_zero) {
            *own = if probability > LEAST_PROBABILITY { probability } else { 0.0 };
        }
        for node in 1..=(REACH * sd / spacing).ceil() as u32 {
            row.iter_mut().zip(&*tilt).for_each(|(own, tilt)| *own *= tilt);
            let scale = row.iter().sum::<f64>().recip();
            let weight = (-0.5 * (f64::from(node) * spacing / sd).powi(2)).exp();
            for (own, sum) in row.iter_mut().zip(averaged.iter_mut()) {
                *own *= scale;
                *sum += weight * *own;
            }
            mass += weight;
        }
        tilt.reverse();
    }
    averaged.iter_mut().for_each(|own| *own /= mass);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_coins_with_a_shared_halo_match_a_fine_sum() {
        let totals = |logit: f64| {
            let p = 1.0 / (1.0 + (-logit).exp());
            [(1.0 - p).powi(2), 2.0 * p * (1.0 - p), p * p]
        };
        for sd in [0.01, 0.8, 3.0] {
            let mut found = [0.0; 3];
            average_over_halo(&totals(0.7), 2, sd, &mut found, &mut Vec::new());
            for (total, found) in found.into_iter().enumerate() {
                let term = |z: f64| totals(0.7 + sd * z)[total] * (-0.5 * z * z).exp();
                let sum: f64 = (-800..=800).map(|node| term(0.01 * f64::from(node))).sum();
                // The grid's tails hold under 1e-5.
                assert!((found - 0.01 * sum / std::f64::consts::TAU.sqrt()).abs() < 1e-5, "{sd} {total}");
            }
        }
    }
}
