//! The mean of a function of `x = t + halo`, at each node `t`, from its values at some points `x`.
//!
//! The points are an even grid that all the nodes share. A halo too small for such a grid has a few
//! Gauss-Hermite points about each node. Three functions go through at once.

use crate::quadrature::{Nodes, SPACING};
use mfrm_kernel::lanes::{Real, Vector, WIDTH};
use num_dual::DualNum;
use std::f64::consts::TAU;
use std::ops::Range;

/// Gauss-Hermite points, with the most that the halo's variance times a reading's information may then be.
/// Each rule errs by about 1e-9 there.
const FEW_POINTS: [(usize, f64); 4] = [(1, 0.0), (3, 1e-3), (5, 0.02), (7, 0.1)];
/// How many of their SDs the points reach beyond ability and halo together, as the nodes do beyond ability.
const REACH: f64 = 8.0;
/// How many SDs of halo a point may be from a node. Real readings can disagree by this much.
const BAND: f64 = 12.0;

pub(super) struct Blur<V> {
    /// The points.
    pub(super) points: Vec<V>,
    nodes: Vec<V>,
    /// The weight of each Gauss-Hermite point. The points are then one shifted copy of the nodes for each.
    layers: Vec<f64>,
    to_nodes: Band<V>,
    to_points: Band<V>,
}

/// What a grid must allow for.
pub(super) struct Scene<'a, D> {
    pub(super) nodes: &'a Nodes,
    pub(super) person_sd: D,
    pub(super) halo_sd: D,
    /// The most that one reading can tell of its predictor.
    pub(super) information: f64,
    /// How many times the rule has been refined.
    pub(super) refinements: u8,
    /// Whether anything will go back from the nodes to the points.
    pub(super) both_ways: bool,
}

/// The halo's density between two lists of vectors, where it is not negligible.
struct Band<V> {
    /// For each target: its sources, and where their weights start.
    spans: Vec<(Range<usize>, usize)>,
    /// For each lane of a source.
    weights: Vec<[V; WIDTH]>,
}

impl<V: Vector> Blur<V> {
    pub(super) fn new() -> Self {
        let band = || Band { spans: Vec::new(), weights: Vec::new() };
        Self {
            points: Vec::new(),
            nodes: Vec::new(),
            layers: Vec::new(),
            to_nodes: band(),
            to_points: band(),
        }
    }

    #[inline(always)]
    pub(super) fn lay_out(&mut self, zero: V, scene: Scene<V::Scalar>) {
        let (person_sd, sd, refinements) =
            (scene.person_sd.value().abs(), scene.halo_sd.value().abs(), scene.refinements);
        self.nodes.clear();
        self.points.clear();
        self.layers.clear();
        for at in &scene.nodes.at {
            self.nodes.push(zero.load(at) * zero.splat(scene.person_sd));
        }
        if let Some(&(count, _)) = FEW_POINTS.iter().find(|rule| sd * sd * scene.information <= rule.1) {
            let rule = Nodes::hermite(if sd == 0.0 { count } else { count + 2 * usize::from(refinements) });
            for (&at, log_weight) in
                rule.at.as_flattened()[..rule.count].iter().zip(rule.log_weights.as_flattened())
            {
                self.layers.push(log_weight.exp());
                for &node in &self.nodes {
                    self.points.push(node + zero.splat(scene.halo_sd * at));
                }
            }
            return;
        }
        let more = f64::from(refinements);
        let spacing = SPACING / (scene.information + (sd * sd).recip()).sqrt() / (1.0 + 0.5 * more);
        let lean = (scene.nodes.at[0][0].abs() - REACH).max(0.0);
        let reach = lean * person_sd + (REACH + more) * person_sd.hypot(sd);
        let vectors = (2.0 * reach / spacing / WIDTH as f64).ceil() as usize;
        for vector in 0..vectors {
            let first = (vector as f64 - 0.5 * vectors as f64) * WIDTH as f64 + 0.5;
            self.points.push(zero.load(&std::array::from_fn(|lane| (first + lane as f64) * spacing)));
        }
        let (variance, width) = (scene.halo_sd * scene.halo_sd, (BAND + 4.0 * more) * sd);
        let density = [(variance * TAU).ln() * -0.5 + spacing.ln(), variance.recip() * -0.5];
        for way in 0..1 + usize::from(scene.both_ways) {
            let (band, targets, sources) = match way {
                0 => (&mut self.to_nodes, &self.nodes, &self.points),
                _ => (&mut self.to_points, &self.points, &self.nodes),
            };
            band.fill(zero, targets, sources, width, density);
        }
    }

    /// Whether the points are one rising grid.
    #[inline(always)]
    pub(super) fn is_even(&self) -> bool {
        self.layers.is_empty()
    }

    /// From values at the points, which are zero outside `live`, to their means at the nodes.
    #[inline(always)]
    pub(super) fn forward(&self, zero: V, values: &[[V; 3]], live: &Range<usize>, means: &mut [[V; 3]]) {
        if self.is_even() {
            return self.to_nodes.apply(zero, values, live, means);
        }
        for (vector, mean) in means.iter_mut().enumerate() {
            *mean = [zero; 3];
            for (layer, &weight) in self.layers.iter().enumerate() {
                for (sum, &value) in mean.iter_mut().zip(&values[layer * self.nodes.len() + vector]) {
                    *sum = sum.plus_times(value, weight);
                }
            }
        }
    }

    /// The transpose: from slopes in the means, which are zero outside `live`, to those in the values.
    #[inline(always)]
    pub(super) fn backward(&self, zero: V, slopes: &[[V; 3]], live: &Range<usize>, by_point: &mut [[V; 3]]) {
        if self.is_even() {
            return self.to_points.apply(zero, slopes, live, by_point);
        }
        for (layer, &weight) in by_point.chunks_mut(self.nodes.len()).zip(&self.layers) {
            for (target, slope) in layer.iter_mut().zip(slopes) {
                *target = [slope[0].times(weight), slope[1].times(weight), slope[2].times(weight)];
            }
        }
    }
}

impl<V: Vector> Band<V> {
    /// A weight is `exp(density[0] + density[1] * distance²)`.
    #[inline(always)]
    fn fill(&mut self, zero: V, targets: &[V], sources: &[V], width: f64, density: [V::Scalar; 2]) {
        let extent = |vector: &V| {
            let (first, last) = (vector.values()[0], vector.values()[WIDTH - 1]);
            (0.5 * (first + last), 0.5 * (last - first).abs())
        };
        self.spans.clear();
        self.weights.clear();
        for &target in targets {
            let (middle, half) = extent(&target);
            let is_near = |source: &V| (extent(source).0 - middle).abs() < width + half + extent(source).1;
            let first = sources.iter().position(is_near).unwrap_or(0);
            let span = first..first + sources[first..].iter().take_while(|source| is_near(source)).count();
            self.spans.push((span.clone(), self.weights.len()));
            for source in &sources[span] {
                let mut weights = [zero; WIDTH];
                for (lane, weight) in weights.iter_mut().enumerate() {
                    let distance = target - zero.splat(source.lane(lane));
                    *weight = zero
                        .splat(density[0])
                        .plus_product(distance * distance, zero.splat(density[1]))
                        .exponential();
                }
                self.weights.push(weights);
            }
        }
    }

    #[inline(always)]
    fn apply(&self, zero: V, sources: &[[V; 3]], live: &Range<usize>, targets: &mut [[V; 3]]) {
        for (target, (span, start)) in targets.iter_mut().zip(&self.spans) {
            // Two sets of sums overlap their additions.
            let (first, mut sums) = (span.start.max(live.start), [[zero; 3]; 2]);
            for source in first..span.end.min(live.end) {
                let (weights, values) = (&self.weights[start + source - span.start], &sources[source]);
                for lane in 0..WIDTH {
                    for (sum, value) in sums[lane % 2].iter_mut().zip(values) {
                        *sum = sum.plus_product(weights[lane], zero.splat(value.lane(lane)));
                    }
                }
            }
            *target = [sums[0][0] + sums[1][0], sums[0][1] + sums[1][1], sums[0][2] + sums[1][2]];
        }
    }
}
