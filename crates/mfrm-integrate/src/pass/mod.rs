//! One pass over a shard, written once for plain and dual numbers.
//!
//! For each batch: tabulate the cells and blocks at every node ([`tables`]); for each panel weigh the
//! nodes ([`posterior`]), and add its covariances ([`covariance`]) and its part of the Laplace term
//! ([`correction`]); then carry what the blocks have gathered back to the parameters ([`reverse`]).
//! All of it is inlined into one function for each instruction set, so it uses loops, not closures.

mod buffer;
mod correction;
mod covariance;
mod posterior;
mod reverse;
mod tables;
mod workspace;

pub(crate) use tables::Inputs;
pub(crate) use workspace::Workspaces;

use crate::batches::Batch;
use crate::{Curvature, Detail, Request, Rule, Sums};
use mfrm_kernel::lanes::{Real, Task, Vector, add_row};
use mfrm_linalg::Pattern;
use std::sync::Arc;
use tables::Tables;
use workspace::Workspace;

pub(crate) struct Pass<'a, D> {
    pub(crate) inputs: Inputs<'a, D>,
    pub(crate) pattern: Option<&'a Arc<Pattern>>,
    pub(crate) batches: &'a [Batch],
    pub(crate) workspaces: &'a Workspaces,
}

impl<D: Real> Task<D> for Pass<'_, D> {
    type Output = Sums<D>;

    #[inline(always)]
    fn run<V: Vector<Scalar = D>>(self, zero: V) -> Sums<D> {
        let Request { curvature, detail } = self.inputs.request;
        let has_edges = matches!(self.inputs.quadrature.rule(), Rule::Grid(_));
        let mut sums = Sums::zeros(self.inputs.structure, self.pattern, self.inputs.request);
        let mut workspace = self.workspaces.take(zero);
        let Workspace { store, posterior, features, corrector, slopes } = &mut *workspace;
        for batch in self.batches {
            let mut tables = Tables::new(zero, &self.inputs, batch, store);
            for panel in &batch.panels {
                posterior.weigh(&tables, panel);
                for &block in batch.blocks_of(panel) {
                    add_row(tables.rows.mass.part_mut(block, &posterior.span), &posterior.mass);
                }
                tables.touch(&posterior.span);
                if curvature == Curvature::None && !matches!(detail, Detail::Corrected(_)) {
                    continue;
                }
                features.gather(&tables, panel, posterior, matches!(detail, Detail::Information));
                if curvature != Curvature::None {
                    features.subtract_covariances(posterior, &mut sums);
                }
                match detail {
                    Detail::Corrected(correction) => {
                        corrector.add(correction, features, posterior, panel, &mut tables)
                    }
                    Detail::Information => {
                        features.subtract_spread_covariances(&tables, panel, posterior, &mut sums)
                    }
                    Detail::Raters | Detail::Gradient => {}
                }
            }
            reverse::carry_back(&tables, self.inputs.request, slopes, &mut sums);
        }
        sums.value = posterior.log_likelihood;
        sums.reaches_edge = has_edges && posterior.reaches_edge;
        sums.gradient[self.inputs.structure.person_sd()] +=
            (posterior.spread_slope + corrector.spread_slope).total();
        self.workspaces.give_back(workspace);
        sums
    }
}
