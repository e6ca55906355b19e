//! Tests of designs, generating models and draws from a fit.

mod conditional;
mod designs;
mod effects;
mod redraw;
