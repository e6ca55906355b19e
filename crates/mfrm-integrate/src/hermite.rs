//! Gauss-Hermite rules for the standard normal density.

use mfrm_linalg::Symmetric;

/// The nodes, rising, and the logarithms of their weights, for the standard normal density.
///
/// The nodes are the eigenvalues of the Jacobi matrix. Each weight comes from the three-term
/// recurrence, not from an eigenvector, so that it keeps its relative accuracy far into the tails.
pub fn gauss_hermite(points: usize) -> Vec<(f64, f64)> {
    let jacobi =
        Symmetric::from_fn(points, |row, column| if row == column + 1 { (row as f64).sqrt() } else { 0.0 });
    let nodes = jacobi.eigenvalues().expect("the Jacobi matrix is finite");
    let with_weight = |index: usize| {
        let node = (nodes[index] - nodes[points - 1 - index]) / 2.0;
        // The weight is 1 / (points * p(node)²), for the orthonormal polynomial p of degree points - 1.
        let (mut before, mut value, mut log_scale) = (0.0, 1.0f64, 0.0);
        for degree in 1..points {
            (before, value) =
                (value, (node * value - ((degree - 1) as f64).sqrt() * before) / (degree as f64).sqrt());
            if value.abs() > 1e100 {
                (before, value, log_scale) = (before * 1e-100, value * 1e-100, log_scale + 1e100f64.ln());
            }
        }
        (node, -(points as f64).ln() - 2.0 * (value.abs().ln() + log_scale))
    };
    (0..points).map(with_weight).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rules_give_the_normal_moments() {
        for points in [3, 21, 121, 483] {
            let rule = gauss_hermite(points);
            for (power, moment) in [(0, 1.0), (1, 0.0), (2, 1.0), (4, 3.0)] {
                let found: f64 =
                    rule.iter().map(|(node, log_weight)| node.powi(power) * log_weight.exp()).sum();
                assert!((found - moment).abs() < 1e-12, "{points} points, power {power}: {found}");
            }
        }
    }

    #[test]
    fn tail_weights_integrate_a_steep_exponential() {
        // E exp(15 z) = exp(112.5), nearly all of it from nodes beyond 10.
        let found: f64 = gauss_hermite(241)
            .iter()
            .map(|(node, log_weight)| (15.0 * node + log_weight - 112.5).exp())
            .sum();
        assert!((found - 1.0).abs() < 1e-10);
    }
}
