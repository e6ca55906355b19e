//! Tests of the whole library, through the facade.
#![cfg(feature = "io")]

mod anchors;
mod awkward;
mod fit_value;
mod full_model;
mod report;
mod run;
mod saved;
