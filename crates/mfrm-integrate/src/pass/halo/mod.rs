//! Integrates halo out of each block, so that the rest of a pass needs to know nothing of it.
//!
//! A reading with the total `T` has the likelihood `E(x) = exp(Tx - A(x))` at the predictor `x`, and its mean over
//! halo is `F(t)`. The block's log-normaliser is then `Tt - log F`, and its mean and variance are the derivatives
//! of that. Each derivative of `F` is the mean of the same derivative of `E`, and `dF/d(sd²) = F''/2`.

mod backward;
mod blur;
mod forward;
mod information;

use super::scores::Scores;
use super::tables::{Inputs, Rows, Tables};
use crate::{Detail, Rule};
use blur::{Blur, Scene};
use information::Readings;
use mfrm_kernel::Moments;
use mfrm_kernel::lanes::Vector;

pub(super) struct Halo<V: Vector> {
    pub(super) sd: V::Scalar,
    blur: Blur<V>,
    /// The third and fourth cumulants of each cell at the points.
    higher: Rows<[V; 2]>,
    /// For each block at the nodes: `1/F`, `F'''/F` and `F''''/F`.
    ratios: Rows<[V; 3]>,
    /// At the points, for the family in hand: its moments and higher cumulants, and `E` of one block.
    family: Vec<(Moments<V>, [V; 2])>,
    likelihood: Vec<V>,
    /// Three functions at the points, and three at the nodes.
    at_points: Vec<[V; 3]>,
    at_nodes: Vec<[V; 3]>,
    /// The slopes in one block's moments at the nodes, and in its family's at the points.
    block_slopes: Vec<Moments<V>>,
    family_slopes: Vec<Moments<V>>,
    scores: Scores<V>,
    pub(super) readings: Readings<V>,
}

impl<V: Vector> Halo<V> {
    #[inline(always)]
    pub(super) fn new(zero: V) -> Self {
        let (higher, ratios, family, likelihood, at_points, at_nodes, block_slopes, family_slopes) =
            Default::default();
        let (sd, blur, scores, readings) = (0.0.into(), Blur::new(), Scores::new(zero), Readings::new());
        Self {
            sd,
            blur,
            higher,
            ratios,
            family,
            likelihood,
            at_points,
            at_nodes,
            block_slopes,
            family_slopes,
            scores,
            readings,
        }
    }

    /// Chooses the points, and has the cells tabulated there.
    #[inline(always)]
    pub(super) fn place_cells(&mut self, tables: &mut Tables<V>, pass: &Inputs<V::Scalar>) {
        let (zero, blocks) = (tables.zero, &tables.batch.blocks);
        self.sd = pass.values[pass.structure.first_sd()];
        let longest = blocks.iter().map(|block| block.cells.len()).max().unwrap_or(0);
        let scene = Scene {
            nodes: tables.nodes,
            person_sd: tables.person_sd,
            halo_sd: self.sd,
            information: crate::quadrature::sharpness(longest, pass.rating_variance),
            refinements: match pass.quadrature.rule() {
                Rule::Grid(grid) => grid.halvings,
                Rule::GaussHermite(points) => u8::from(points > 2),
            },
            both_ways: !matches!(pass.request.detail, Detail::Raters),
        };
        self.blur.lay_out(zero, scene);
        tables.place_cells_at(&self.blur.points);
        let (points, none) =
            (self.blur.points.len(), Moments { log_normaliser: zero, mean: zero, variance: zero });
        self.family.resize(points, (none, [zero; 2]));
        self.likelihood.resize(points, zero);
        self.at_points.resize(points, [zero; 3]);
        self.at_nodes.resize(tables.nodes.at.len(), [zero; 3]);
        self.block_slopes.resize(tables.nodes.at.len(), none);
        self.family_slopes.resize(points, none);
    }
}
