//! The moments of a weighted sum of ratings that share one halo, by the trapezoid rule over that halo.

use mfrm_kernel::Steps;
use mfrm_kernel::lanes::{Task, Vector, WIDTH, run};
use std::sync::OnceLock;

/// The outermost node, in SDs of halo.
const REACH: f64 = 5.625;
/// The spacing, times the SD of the sharpest rating, at which moments are good to about 1e-6.
const SPACING: f64 = 0.7;
/// With fewer vectors of nodes the normal density itself would be missed.
const FEWEST_VECTORS: usize = 2;
const MOST_VECTORS: usize = 64;
/// The probabilities of a scale this short need no allocation.
const FEW_CATEGORIES: usize = 8;

/// Nodes for averaging over a normal halo.
#[derive(Clone, Copy, Debug)]
pub struct HaloRule {
    sd: f64,
    nodes: &'static [Nodes],
}

/// Standard normal nodes, and their weights.
type Nodes = [[f64; WIDTH]; 2];

/// One rating in a sum.
#[derive(Clone, Copy)]
pub(crate) struct Summand<'a> {
    pub(crate) steps: &'a Steps,
    /// Without the halo.
    pub(crate) predictor: f64,
    /// The exponential of that.
    pub(crate) power: f64,
    pub(crate) weight: f64,
}

impl HaloRule {
    /// For ratings on these `scales`. A halo of zero needs none.
    pub fn new(sd: f64, scales: &[Steps]) -> Option<Self> {
        static RULES: [OnceLock<Vec<Nodes>>; MOST_VECTORS + 1] =
            [const { OnceLock::new() }; MOST_VECTORS + 1];
        (sd > 0.0).then(|| {
            let sharpest = scales.iter().map(Steps::largest_variance).fold(0.0, f64::max);
            let nodes = 1.0 + 2.0 * REACH * sd * (sharpest + 0.25).sqrt() / SPACING;
            let vectors = ((nodes / WIDTH as f64).ceil() as usize).clamp(FEWEST_VECTORS, MOST_VECTORS);
            Self { sd, nodes: RULES[vectors].get_or_init(|| trapezoid(vectors)) }
        })
    }

    /// The mean of the sum with its first two derivatives in ability, then its variance with half its derivative.
    #[inline]
    pub(crate) fn moments<'a>(self, summands: impl Iterator<Item = Summand<'a>> + Clone) -> [f64; 5] {
        run(Averaging { rule: self, summands })
    }
}

fn trapezoid(vectors: usize) -> Vec<Nodes> {
    let count = vectors * WIDTH;
    let node = |index: usize| REACH * (2.0 * index as f64 / (count - 1) as f64 - 1.0);
    let density = |index: usize| (-0.5 * node(index).powi(2)).exp();
    let total: f64 = (0..count).map(density).sum();
    let vector = |first: usize| {
        [
            std::array::from_fn(|lane| node(first + lane)),
            std::array::from_fn(|lane| density(first + lane) / total),
        ]
    };
    (0..count).step_by(WIDTH).map(vector).collect()
}

struct Averaging<Summands> {
    rule: HaloRule,
    summands: Summands,
}

impl<'a, Summands: Iterator<Item = Summand<'a>> + Clone> Task<f64> for Averaging<Summands> {
    type Output = [f64; 5];

    #[inline(always)]
    fn run<V: Vector<Scalar = f64>>(self, zero: V) -> [f64; 5] {
        let (mut few, mut many) = ([zero; FEW_CATEGORIES], Vec::new());
        let [mut shift, mut slope, mut bend, mut square, mut half_slope] = [zero; 5];
        // Sums are taken about one node's mean, so that a small variance is not lost near the top of a scale.
        let mut pivot = None;
        for [nodes, weights] in self.rule.nodes {
            let (halo, weights) = (zero.load(nodes).times(self.rule.sd), zero.load(weights));
            let powers = halo.exponential();
            let [mut mean, mut own_slope, mut own_bend, mut variance, mut third] = [zero; 5];
            for Summand { steps, predictor, power, weight } in self.summands.clone() {
                let probabilities = if steps.categories() <= FEW_CATEGORIES {
                    &mut few[..steps.categories()]
                } else {
                    many.resize(steps.categories(), zero);
                    &mut many[..]
                };
                let bound = predictor.abs() + REACH * self.rule.sd;
                let own = steps.distribution(
                    halo + zero.splat(predictor),
                    powers.times(power),
                    bound,
                    probabilities,
                );
                let (mut second, mut cubed, mut deviation) = (zero, zero, zero - own.mean);
                for &probability in probabilities.iter() {
                    let squared = probability * deviation * deviation;
                    (second, cubed) = (second + squared, cubed.plus_product(squared, deviation));
                    deviation = deviation + zero.splat(1.0);
                }
                mean = mean.plus_times(own.mean, weight);
                (own_slope, own_bend) =
                    (own_slope.plus_times(second, weight), own_bend.plus_times(cubed, weight));
                variance = variance.plus_times(second, weight * weight);
                third = third.plus_times(cubed, 0.5 * weight * weight);
            }
            let distance = mean - zero.splat(*pivot.get_or_insert(mean.lane(WIDTH - 1)));
            shift = shift.plus_product(weights, distance);
            (slope, bend) = (slope.plus_product(weights, own_slope), bend.plus_product(weights, own_bend));
            square = square.plus_product(weights, variance.plus_product(distance, distance));
            half_slope = half_slope.plus_product(weights, third.plus_product(distance, own_slope));
        }
        let (shift, slope) = (shift.total(), slope.total());
        let mean = pivot.unwrap_or(0.0) + shift;
        [mean, slope, bend.total(), square.total() - shift * shift, half_slope.total() - shift * slope]
    }
}
