//! A diagnosis together with the verdicts that simulation can give on it.

use crate::{InferenceError, RaterFlags, Resampling, SimulatedTest, residual_tests};
use mfrm_diagnose::{DiagnoseOptions, Diagnosis};
use mfrm_estimate::Fit;
use mfrm_table::{Observer, Tables};
use serde::{Deserialize, Serialize};
use std::collections::HashMap;

/// A diagnosis, with the rater flags and the tests that need simulation.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Diagnostics {
    /// The tables of residuals.
    pub diagnosis: Diagnosis,
    /// The rater flags, which always rest on all the ratings.
    pub flags: RaterFlags,
    /// The test of the item-trait total, if that was asked for.
    pub item_trait: Option<SimulatedTest>,
    /// The test of dimensionality, if that was asked for and the first component made the split.
    pub first_component: Option<SimulatedTest>,
}

impl Diagnostics {
    /// Diagnoses a fit by any method, and flags its raters.
    ///
    /// # Errors
    /// The fit is not ready, an option names something that it lacks, or a limit is passed.
    pub fn new(
        fit: &Fit,
        options: &DiagnoseOptions,
        resampling: &Resampling,
    ) -> Result<Self, InferenceError> {
        Self::new_observed(fit, options, resampling, &Observer::default())
    }

    /// As [`new`](Self::new), telling `observer` of the stages of the diagnosis and of the flags, then of
    /// `residual_tests`, which counts replicates.
    ///
    /// # Errors
    /// As [`new`](Self::new), or the observer cancels it.
    pub fn new_observed(
        fit: &Fit,
        options: &DiagnoseOptions,
        resampling: &Resampling,
        observer: &Observer,
    ) -> Result<Self, InferenceError> {
        resampling.check(fit)?;
        InferenceError::require_ready(fit, "a diagnosis")?;
        let diagnosis = Diagnosis::new_observed(fit, options, observer)?;
        let flags = RaterFlags::new_observed(fit, resampling, observer)?;
        let [item_trait, first_component] =
            residual_tests::run(fit, &diagnosis, options, resampling, observer)?;
        Ok(Self { diagnosis, flags, item_trait, first_component })
    }

    /// The fingerprint of the fit.
    pub fn fit_id(&self) -> &str {
        self.diagnosis.fit_id()
    }

    /// `flags`, then the diagnosis's tables with the flags and p-values added, and the notes.
    pub fn tables(&self) -> Tables {
        let mut tables = self.flags.tables();
        tables.merge(self.diagnosis.tables());
        let flags: HashMap<_, _> = self.flags.rows.iter().map(|row| (&row.rater, row.flag())).collect();
        if let Some(place) = tables.tables.iter().position(|table| table.name() == "fit") {
            let table = tables.tables.remove(place).extend(&self.diagnosis.fit).column("flag", |row| {
                (row.facet == self.diagnosis.facets[0]).then(|| flags.get(&row.level).copied()).flatten()
            });
            tables.tables.insert(place, table.finish());
        }
        self.item_trait.inspect(|test| test.add_to(&mut tables, "item_trait", "misfit"));
        self.first_component.inspect(|test| test.add_to(&mut tables, "dimensionality", "multidimensional"));
        tables
    }
}
