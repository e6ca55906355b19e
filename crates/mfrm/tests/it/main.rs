//! Tests of the whole library, through the facade.
#![cfg(feature = "io")]

mod anchors;
mod awkward;
mod fit_value;
mod report;
mod run;
mod saved;
