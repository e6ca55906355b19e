//! Nodes for averaging a rating's probabilities over a normal severity or halo.

use mfrm_integrate::gauss_hermite;
use std::sync::OnceLock;

/// Gauss-Hermite rules, each with the greatest roughness at which it is good to about 1e-5.
const RULES: [(usize, f64); 8] =
    [(1, 0.0), (3, 0.05), (5, 0.2), (9, 0.5), (17, 1.2), (41, 3.0), (121, 10.0), (601, f64::INFINITY)];
const LEAST_WEIGHT: f64 = 1e-16;

/// Standard normal nodes and their weights, for an effect with this variance on a scale whose
/// ratings have at most `rating_variance`. The product says how fast the probabilities change between nodes.
pub(crate) fn normal_nodes(variance: f64, rating_variance: f64) -> &'static [(f64, f64)] {
    static NODES: [OnceLock<Vec<(f64, f64)>>; RULES.len()] = [const { OnceLock::new() }; RULES.len()];
    let roughness = variance * (rating_variance + 0.5);
    let rule = RULES.iter().position(|&(_, limit)| roughness <= limit).unwrap_or(0);
    NODES[rule].get_or_init(|| {
        let nodes =
            gauss_hermite(RULES[rule].0).into_iter().map(|(node, log_weight)| (node, log_weight.exp()));
        nodes.filter(|&(_, weight)| weight > LEAST_WEIGHT).collect()
    })
}
