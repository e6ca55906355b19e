//! The forms that take a callback, for callers that have no observer yet.
#![allow(missing_docs, clippy::missing_errors_doc, reason = "each is its `new_observed` with a callback")]

use crate::{Bootstrap, Dif, DifOptions, InferenceError, LaplaceCheck};
use mfrm_estimate::Fit;
use mfrm_table::Observer;
use std::ops::ControlFlow;

type Callback<'a> = &'a (dyn Fn() + Sync);

impl Bootstrap {
    pub fn run_with_progress(
        fit: &Fit,
        seed: u64,
        replicates: usize,
        finished: Callback,
    ) -> Result<Self, InferenceError> {
        relay("bootstrap", finished, |observer| Self::new_observed(fit, replicates, seed, observer))
    }
}

impl LaplaceCheck {
    pub fn run_with_progress(
        fit: &Fit,
        seed: u64,
        draws: usize,
        finished: Callback,
    ) -> Result<Self, InferenceError> {
        relay("laplace", finished, |observer| Self::new_observed(fit, draws, seed, observer))
    }
}

impl Dif {
    pub fn with_progress(
        fit: &Fit,
        options: &DifOptions,
        finished: Callback,
    ) -> Result<Self, InferenceError> {
        relay("dif_bootstrap", finished, |observer| Self::new_observed(fit, options, observer))
    }
}

/// An observer cannot borrow the callback, so it sends word to a thread that can.
fn relay<T>(stage: &'static str, finished: Callback, job: impl FnOnce(&Observer) -> T) -> T {
    let (sender, receiver) = std::sync::mpsc::channel();
    std::thread::scope(|scope| {
        scope.spawn(move || receiver.iter().for_each(|()| finished()));
        job(&Observer::new(move |now| {
            if now.stage == stage && now.done > 0 {
                let _ = sender.send(());
            }
            ControlFlow::Continue(())
        }))
    })
}
