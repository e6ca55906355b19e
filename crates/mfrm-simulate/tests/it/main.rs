//! Tests of designs, generating models and draws from a fit.

mod designs;
mod effects;
mod redraw;
