//! Where a request's ratings and saved results come from: memory, or else files.

use crate::error::RequestError;
use crate::fit::Calibrated;
use crate::scoring::{Query, Raters};
use crate::{Analysis, Anchors, Columns, Fit, Model, Observer, Ratings, Result, Saved};
use mfrm_table::note;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// Values in memory, each under the name by which a request asks for it in place of a file.
#[derive(Clone, Debug, Default)]
pub struct Inputs(BTreeMap<PathBuf, Input>);

/// What can stand in for a file.
#[derive(Clone, Debug)]
#[non_exhaustive]
#[allow(clippy::large_enum_variant, reason = "a request has few")]
pub enum Input {
    /// Ratings, a roster or late ratings. They are taken as they are: a request's columns describe only a file.
    Ratings(Ratings),
    /// A fit or another result. A fit or a calibration serves as anchors too.
    Saved(Saved),
    /// Anchors.
    Anchors(Anchors),
    /// The ratings to predict, with their abilities.
    Queries(Vec<Query>),
}

/// What a command works with.
pub(super) struct Job<'a> {
    pub inputs: Inputs,
    pub observer: &'a Observer,
}

impl Inputs {
    /// Adds a value, or replaces the one of that name.
    #[must_use]
    pub fn with(mut self, name: impl Into<PathBuf>, value: impl Into<Input>) -> Self {
        self.0.insert(name.into(), value.into());
        self
    }
}

macro_rules! inputs_from {
    ($($variant:ident($value:ty)),*) => {$(
        impl From<$value> for Input {
            fn from(value: $value) -> Self {
                Self::$variant(value)
            }
        }
    )*};
}

inputs_from!(Ratings(Ratings), Saved(Saved), Anchors(Anchors), Queries(Vec<Query>));

#[cfg_attr(not(feature = "io"), allow(unused_variables, reason = "they describe files"))]
impl Job<'_> {
    pub fn ratings(&self, name: &Path, columns: &Columns) -> Result<Ratings> {
        Ok(self.announce(match self.inputs.0.get(name) {
            Some(Input::Ratings(ratings)) => ratings.clone(),
            #[cfg(feature = "io")]
            None => mfrm_io::read_observed(name, columns, self.observer)?,
            _ => return lacking(name, "ratings"),
        }))
    }

    /// Further ratings, with these columns of a fit's own.
    pub fn roster(&self, name: &Path, columns: &Columns) -> Result<Ratings> {
        #[cfg(feature = "io")]
        if !self.inputs.0.contains_key(name) {
            return Ok(self.announce(mfrm_io::read_roster(name, columns, self.observer)?));
        }
        self.ratings(name, columns)
    }

    pub fn saved(&self, name: &Path) -> Result<Saved> {
        self.observer.check()?;
        match self.inputs.0.get(name) {
            Some(Input::Saved(saved)) => Ok(saved.clone()),
            #[cfg(feature = "io")]
            None => crate::load_observed(name, self.observer),
            _ => lacking(name, "a saved result"),
        }
    }

    pub fn fit(&self, name: &Path) -> Result<Fit> {
        Ok(Analysis::try_from(self.saved(name)?)?.fit().clone())
    }

    /// Checks a model's options before any ratings are read, and gives it these anchors besides its own.
    pub fn complete(&self, model: &mut Model, anchors: &[PathBuf]) -> Result<()> {
        model.check()?;
        for name in anchors {
            self.observer.stage("anchors", None).advance(0)?;
            model.anchors.merge(match self.inputs.0.get(name) {
                Some(Input::Anchors(anchors)) => anchors.clone(),
                Some(Input::Saved(saved)) => Anchors::from_fit(&saved.calibrated()?)?,
                #[cfg(feature = "io")]
                None => crate::read_anchors(name)?,
                _ => return lacking(name, "anchors"),
            });
        }
        Ok(())
    }

    pub fn queries(
        &self,
        name: &Path,
        fit: &impl Calibrated,
        ability: &str,
        raters: Raters,
    ) -> Result<Vec<Query>> {
        match self.inputs.0.get(name) {
            Some(Input::Queries(queries)) => Ok(queries.clone()),
            #[cfg(feature = "io")]
            None => crate::read_queries(name, fit, ability, raters),
            _ => lacking(name, "ratings to predict"),
        }
    }

    /// Says what was read before any work, so that swapped columns are noticed even if the work fails.
    fn announce(&self, ratings: Ratings) -> Ratings {
        let text = ratings.describe();
        self.observer.note(&note!(Remark, "read", "{text}", ratings = ratings.len()));
        ratings.notes().iter().for_each(|note| self.observer.note(note));
        ratings
    }
}

fn lacking<T>(name: &Path, wanted: &'static str) -> Result<T> {
    Err(RequestError::NoInput { name: name.into(), wanted }.into())
}
