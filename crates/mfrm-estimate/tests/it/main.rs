//! Fits against brute force, closed forms and invariances.

mod boundaries;
mod brute_force;
mod invariance;
mod marks;
mod refusals;
