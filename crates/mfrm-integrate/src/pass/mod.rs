//! One pass over a shard, written once for plain and dual numbers.
//!
//! For each batch: tabulate the cells and blocks at every node ([`tables`]), through any [`halo`]; for each
//! panel weigh the nodes ([`posterior`]) about its prior [`mean`], and add its covariances ([`covariance`]) and
//! its part of the Laplace term ([`correction`]); then carry what the blocks have gathered back to the
//! parameters ([`reverse`]).
//! All of it is inlined into one function for each instruction set, so it uses loops, not closures.

mod buffer;
mod correction;
mod covariance;
mod halo;
mod mean;
mod posterior;
mod reverse;
mod scores;
mod sweep;
mod tables;
mod workspace;

pub(crate) use tables::Inputs;
pub(crate) use workspace::Workspaces;

use crate::batches::Batch;
use crate::{Curvature, Detail, Request, Rule, Sums};
use mean::PriorMean;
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
        let Workspace { store, halo, posterior, features, corrector, slopes } = &mut *workspace;
        let mut halo = self.inputs.structure.terms.halo.then_some(halo);
        for batch in self.batches {
            let mut tables = Tables::new(zero, &self.inputs, batch, store);
            match &mut halo {
                Some(halo) => halo.place_cells(&mut tables, &self.inputs),
                None => tables.place_cells(),
            }
            tables.tabulate_cells(&self.inputs);
            match &mut halo {
                Some(halo) => halo.integrate(&mut tables, detail),
                None => tables.sum_blocks(),
            }
            for panel in &batch.panels {
                let mean = PriorMean::tabulate(&mut tables, panel, &self.inputs);
                posterior.weigh(&tables, panel);
                for &block in batch.blocks_of(panel) {
                    add_row(tables.rows.mass.part_mut(block, &posterior.span), &posterior.mass);
                }
                tables.touch(&posterior.span);
                let is_corrected = matches!(detail, Detail::Corrected(_));
                if curvature != Curvature::None || is_corrected {
                    let everything = matches!(detail, Detail::Information);
                    features.gather(&tables, halo.as_deref(), panel, posterior, everything);
                    if curvature != Curvature::None {
                        features.subtract_covariances(posterior, &mean, &mut sums);
                    }
                    if let Detail::Corrected(correction) = detail {
                        corrector.add(correction, features, posterior, panel, &mut tables);
                    } else if everything {
                        features.subtract_spread_covariances(&tables, panel, posterior, &mean, &mut sums);
                    }
                }
                if let Some(mean) = mean {
                    let laplace = is_corrected.then(|| corrector.last_row());
                    mean.carry_back(&tables, posterior, laplace, &mut sums);
                }
            }
            reverse::carry_back(&tables, halo.as_deref_mut(), self.inputs.request, slopes, &mut sums);
        }
        sums.value = posterior.log_likelihood;
        sums.reaches_edge = has_edges && posterior.reaches_edge;
        sums.gradient[self.inputs.structure.person_sd()] +=
            (posterior.spread_slope + corrector.spread_slope).total();
        self.workspaces.give_back(workspace);
        sums
    }
}
