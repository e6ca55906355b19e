//! The kinds of study. To add one, give its settings a [`Study`] and a line in [`KINDS`].

mod coverage;
mod diagnostics;
mod dif;
mod estimates;
mod flags;
mod interaction;
mod likelihood;
mod marks;
mod recovery;
mod scores;
mod truth;

use super::record::Record;
use anyhow::{Context, anyhow};
use mfrm::simulate::Truth;
use mfrm::{Fit, Model, Ratings, Simulation};
use serde::de::DeserializeOwned;
use serde_json::Value;

type Loader = fn(Value) -> serde_json::Result<Box<dyn Study>>;

/// What a protocol's `kind` may be.
const KINDS: &[(&str, Loader)] = &[
    ("estimates", boxed::<estimates::Estimates>),
    ("flags", boxed::<flags::Flags>),
    ("diagnostics", boxed::<diagnostics::Tables>),
    ("interaction", boxed::<interaction::Interaction>),
    ("dif", boxed::<dif::DifTests>),
    ("marks", boxed::<marks::Marks>),
    ("scores", boxed::<scores::PersonScores>),
    ("likelihood", boxed::<likelihood::LocalLikelihood>),
];

/// A kind of study with its settings.
pub trait Study: Sync {
    /// Analyses one data set. An error is kept as its failure, with the measures recorded until then.
    fn run(&self, dataset: &Dataset, record: &mut Record) -> anyhow::Result<()>;
}

/// One simulated data set, with its condition's options.
pub struct Dataset<'a> {
    pub simulation: &'a Simulation,
    pub model: &'a Model,
    pub ratings: Ratings,
    pub truth: Truth,
    /// For any resampling in the analysis.
    pub seed: u64,
}

impl Dataset<'_> {
    /// Fits the condition's model and records the event `ready`. A fit that is not ready is an error.
    pub fn fit(&self, record: &mut Record) -> anyhow::Result<Fit> {
        let fit = ready_fit(self.model, &self.ratings);
        record.event("ready", fit.is_ok());
        fit
    }
}

pub fn load(kind: &str, settings: Value) -> anyhow::Result<Box<dyn Study>> {
    let known = || KINDS.iter().map(|known| known.0).collect::<Vec<_>>().join(", ");
    let found = KINDS.iter().find(|known| known.0 == kind);
    let (_, load) =
        found.with_context(|| format!("there is no kind \"{kind}\"; the kinds are {}", known()))?;
    load(settings).context("in the settings")
}

fn boxed<Kind: Study + DeserializeOwned + 'static>(settings: Value) -> serde_json::Result<Box<dyn Study>> {
    Ok(Box::new(serde_json::from_value::<Kind>(settings)?))
}

fn ready_fit(model: &Model, ratings: &Ratings) -> anyhow::Result<Fit> {
    let fit = model.fit(ratings).with_context(|| format!("the {} fit is refused", model.method))?;
    match fit.checks().failure() {
        Some(failure) => Err(anyhow!("the {} fit is not ready: {failure}", model.method)),
        None => Ok(fit),
    }
}
