//! Intervals and tests against their definitions and planted effects.

mod bootstrap;
mod dif;
mod fits;
mod flags;
mod halo;
mod interaction;
mod intervals;
mod laplace;
mod notes;
mod observed;
mod profile;
mod sparse;
mod student;
