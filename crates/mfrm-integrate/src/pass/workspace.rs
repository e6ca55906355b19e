//! The memory of a pass. Later passes reuse it, so that they allocate almost nothing.

use super::correction::Corrector;
use super::covariance::Features;
use super::halo::Halo;
use super::posterior::Posterior;
use super::reverse::Slopes;
use super::tables::Store;
use mfrm_kernel::lanes::Vector;
use std::any::Any;
use std::sync::{Mutex, MutexGuard, PoisonError};

pub(super) struct Workspace<V: Vector> {
    pub(super) store: Store<V>,
    pub(super) halo: Halo<V>,
    pub(super) posterior: Posterior<V>,
    pub(super) features: Features<V>,
    pub(super) corrector: Corrector<V>,
    pub(super) slopes: Slopes<V>,
}

/// Idle workspaces. Their types depend on the instruction set, which is known only inside a pass.
#[derive(Debug, Default)]
pub(crate) struct Workspaces(Mutex<Vec<Box<dyn Any + Send>>>);

impl Workspaces {
    pub(super) fn take<V: Vector>(&self, zero: V) -> Box<Workspace<V>> {
        let mut idle = self.idle();
        let found = idle.iter().position(|workspace| workspace.is::<Workspace<V>>());
        let mut workspace =
            found.and_then(|place| idle.swap_remove(place).downcast().ok()).unwrap_or_else(|| {
                Box::new(Workspace {
                    store: Store::new(),
                    halo: Halo::new(zero),
                    posterior: Posterior::new(zero),
                    features: Features::new(zero),
                    corrector: Corrector::new(zero),
                    slopes: Slopes::new(),
                })
            });
        let (posterior, corrector) = (&mut workspace.posterior, &mut workspace.corrector);
        (posterior.log_likelihood, posterior.reaches_edge) = (0.0, false);
        (posterior.spread_slope, corrector.spread_slope) = (zero, zero);
        workspace
    }

    pub(super) fn give_back<V: Vector>(&self, workspace: Box<Workspace<V>>) {
        self.idle().push(workspace);
    }

    pub(crate) fn clear(&self) {
        self.idle().clear();
    }

    fn idle(&self) -> MutexGuard<'_, Vec<Box<dyn Any + Send>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
