//! A scale's running sums of steps, as a linear function of a few of them.

use crate::basis::Constraints;
use crate::step_shape::is_long;
use mfrm_linalg::{add_scaled, largest};

/// A function that the earlier ones match this closely adds nothing to them.
const REDUNDANT: f64 = 1e-9;

/// `C_k = offset_k + sum over the nodes j of weight_jk * C_j`.
///
/// The nodes are categories among the ratings, well apart. Sums far out in a tail would serve as well in
/// theory, but the likelihood hardly feels them, and a search could not tell that from confounding.
#[derive(Clone, Debug)]
pub(in crate::layout) struct Curve {
    nodes: Vec<usize>,
    /// For each node, a weight for each category.
    weights: Vec<Vec<f64>>,
    offsets: Vec<f64>,
    /// Whether the steps are held closer together than the ratings would have them.
    pub(in crate::layout) is_capped: bool,
}

impl Curve {
    /// The running sums of any `known` steps, plus any straight line and any multiples of the `bends`.
    /// `counts` has the ratings in each category.
    pub(super) fn new(counts: &[u32], bends: Vec<Vec<f64>>, known: &[f64]) -> Self {
        let (closeness, categories) = (closeness(counts), 0..counts.len());
        let line = [vec![1.0; counts.len()], categories.clone().map(|category| category as f64).collect()];
        let mut curve =
            Self { nodes: Vec::new(), weights: Vec::new(), offsets: Vec::new(), is_capped: false };
        // Gaussian elimination, with the pivots drawn towards the ratings.
        for function in line.into_iter().chain(bends) {
            let mut rest = curve.misfit(&function);
            let merit = |category: &usize| rest[*category].abs() * closeness[*category];
            let best = categories.clone().max_by(|a, b| merit(a).total_cmp(&merit(b)));
            let node = best.filter(|_| is_long(counts.len()) || !curve.nodes.is_empty()).unwrap_or(0);
            if largest(&rest) > REDUNDANT * largest(&function) {
                let pivot = rest[node];
                rest.iter_mut().for_each(|weight| *weight /= pivot);
                for weights in &mut curve.weights {
                    let at_node = weights[node];
                    add_scaled(weights, -at_node, &rest);
                }
                curve.nodes.push(node);
                curve.weights.push(rest);
            }
        }
        let mut sums = vec![0.0; counts.len()];
        known.iter().enumerate().for_each(|(below, step)| sums[below + 1] = sums[below] + step);
        Self { offsets: curve.misfit(&sums), ..curve }
    }

    pub(super) fn capped(self) -> Self {
        Self { is_capped: true, ..self }
    }

    /// The category whose sum is held at zero: the middle of the ratings, or on a short scale the lowest.
    pub(in crate::layout) fn reference(&self) -> usize {
        self.nodes[0]
    }

    /// Makes every other sum follow from those of the nodes. Category 0 is the parameter `first`.
    pub(in crate::layout) fn constrain(&self, first: usize, constraints: &mut Constraints) {
        for category in (0..self.offsets.len()).filter(|category| !self.nodes.contains(category)) {
            let terms =
                self.nodes.iter().zip(&self.weights).map(|(node, weights)| (first + node, weights[category]));
            constraints.define(first + category, terms, self.offsets[category]);
        }
    }

    /// A function, less the curve that meets it at the nodes.
    fn misfit(&self, function: &[f64]) -> Vec<f64> {
        let mut rest = function.to_vec();
        for (&node, weights) in self.nodes.iter().zip(&self.weights) {
            add_scaled(&mut rest, -function[node], weights);
        }
        rest
    }
}

/// For each category, a weight that falls with its distance from the ratings faster than any bend rises.
fn closeness(counts: &[u32]) -> Vec<f64> {
    let [lower, middle, upper] = [0.16, 0.5, 0.84].map(|share| quantile(counts, share) as f64);
    let spread = (upper - lower).max(2.0);
    (0..counts.len()).map(|category| (1.0 + ((category as f64 - middle) / spread).powi(2)).powi(-3)).collect()
}

/// The lowest category that has this share of the ratings at or below it.
pub(super) fn quantile(counts: &[u32], share: f64) -> usize {
    let mut wanted = share * counts.iter().map(|&count| f64::from(count)).sum::<f64>();
    let reaches = |&count: &u32| {
        wanted -= f64::from(count);
        wanted <= 0.0
    };
    counts.iter().position(reaches).unwrap_or(0)
}
