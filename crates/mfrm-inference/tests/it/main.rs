//! Intervals and tests against their definitions and planted effects.

mod dif;
mod flags;
mod interaction;
