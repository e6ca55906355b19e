//! Tests of the whole library, through the facade.
#![cfg(feature = "io")]

mod anchors;
mod awkward;
mod run;
mod saved;
