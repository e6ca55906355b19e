//! Nodes and weights for standardised ability.

use crate::gauss_hermite;
use mfrm_kernel::Steps;
use mfrm_kernel::lanes::WIDTH;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::f64::consts::TAU;
use std::sync::{Arc, Mutex, PoisonError};

/// The spacing, in posterior SDs. The trapezoid rule's error is about `2 exp(-2π² / spacing²)`.
pub(crate) const SPACING: f64 = 0.9;
/// The log weight of the nodes that only fill up the last vector.
const PADDING: f64 = -1e30;

/// A way to integrate over ability.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Rule {
    /// The trapezoid rule, on a grid that is finer for persons with more ratings.
    Grid(Grid),
    /// A Gauss-Hermite rule with this many points.
    GaussHermite(usize),
}

/// Equally spaced nodes, close enough for the sharpest posterior that the model can give.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Grid {
    /// The SD of ability.
    pub person_sd: f64,
    /// The SD of halo, which limits what a reading can tell of ability.
    #[serde(default)]
    pub halo_sd: f64,
    /// The largest variance of one rating.
    pub rating_variance: f64,
    /// How many population SDs the nodes reach to either side.
    pub reach: f64,
    /// How many times the spacing has been halved.
    pub halvings: u8,
}

/// The most that any person has, of those who share a grid.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tier {
    /// Of ratings.
    pub ratings: usize,
    /// Of raters.
    pub readings: usize,
}

/// A [`Rule`] laid out for one [`Likelihood`](crate::Likelihood).
#[derive(Clone, Debug)]
pub struct Quadrature {
    rule: Rule,
    pub(crate) tiers: Vec<Arc<Nodes>>,
}

/// Rising nodes with their log weights, in whole vectors.
#[derive(Debug)]
pub(crate) struct Nodes {
    pub(crate) at: Vec<[f64; WIDTH]>,
    pub(crate) log_weights: Vec<[f64; WIDTH]>,
    pub(crate) count: usize,
}

/// The precision that a grid must resolve in the likelihood of some ratings.
pub(crate) fn sharpness(ratings: usize, rating_variance: f64) -> f64 {
    // The 2 allows for the poles of a logistic curve, which limit the rule even with one rating.
    ratings as f64 * rating_variance + 2.0
}

impl Grid {
    /// The usual grid for these steps and this SD of ability.
    pub fn new(steps: &[Steps], person_sd: f64) -> Self {
        let rating_variance = steps.iter().map(Steps::largest_variance).fold(0.0, f64::max);
        Self { person_sd: person_sd.abs(), halo_sd: 0.0, rating_variance, reach: 8.0, halvings: 0 }
    }

    /// The number of nodes for a tier: a whole number of vectors.
    pub fn points(&self, tier: Tier) -> usize {
        let sharpness = sharpness(tier.ratings, self.rating_variance);
        let information = sharpness / (1.0 + self.halo_sd.powi(2) * sharpness / tier.readings as f64);
        let precision = 1.0 + self.person_sd.powi(2) * information;
        let points = (2.0 * self.reach * precision.sqrt() / SPACING).ceil() as usize + 1;
        points.next_multiple_of(WIDTH) << self.halvings
    }

    fn nodes(&self, tier: Tier) -> Nodes {
        let points = self.points(tier);
        let spacing = 2.0 * self.reach / (points - 1) as f64;
        let log_scale = (spacing / TAU.sqrt()).ln();
        let nodes = (0..points).map(|point| (point as f64 - (points - 1) as f64 / 2.0) * spacing);
        Nodes::new(&nodes.map(|node| (node, log_scale - 0.5 * node * node)).collect::<Vec<_>>())
    }
}

impl Rule {
    /// The rule that checks this one: half the spacing, or `2n + 1` points.
    #[must_use]
    pub fn finer(self) -> Self {
        match self {
            Self::Grid(grid) => Self::Grid(Grid { halvings: grid.halvings + 1, ..grid }),
            Self::GaussHermite(points) => Self::GaussHermite(2 * points + 1),
        }
    }
}

impl Quadrature {
    pub(crate) fn for_tiers(rule: Rule, tiers: &[Tier]) -> Self {
        let nodes = |&tier: &Tier| match rule {
            Rule::Grid(grid) => Arc::new(grid.nodes(tier)),
            Rule::GaussHermite(points) => Nodes::hermite(points),
        };
        Self { rule, tiers: tiers.iter().map(nodes).collect() }
    }

    /// The rule.
    pub fn rule(&self) -> Rule {
        self.rule
    }

    /// The number of nodes for the persons with the most ratings.
    pub fn points(&self) -> usize {
        self.tiers.iter().map(|nodes| nodes.count).max().unwrap_or(0)
    }
}

impl Nodes {
    fn new(rule: &[(f64, f64)]) -> Self {
        let vectors = rule.len().div_ceil(WIDTH);
        let last = rule.last().map_or(0.0, |&(node, _)| node);
        let mut nodes = Self {
            at: vec![[last; WIDTH]; vectors],
            log_weights: vec![[PADDING; WIDTH]; vectors],
            count: rule.len(),
        };
        for (point, &(node, log_weight)) in rule.iter().enumerate() {
            nodes.at.as_flattened_mut()[point] = node;
            nodes.log_weights.as_flattened_mut()[point] = log_weight;
        }
        nodes
    }

    /// Finding a rule costs more than a whole small fit, so each is kept.
    pub(crate) fn hermite(points: usize) -> Arc<Self> {
        static RULES: Mutex<BTreeMap<usize, Arc<Nodes>>> = Mutex::new(BTreeMap::new());
        let mut rules = RULES.lock().unwrap_or_else(PoisonError::into_inner);
        Arc::clone(rules.entry(points).or_insert_with(|| Arc::new(Self::new(&gauss_hermite(points)))))
    }
}
