//! Fits against brute force, closed forms and invariances.

mod anchors;
mod boundaries;
mod brute_force;
mod concave;
mod invariance;
mod marks;
mod refusals;
mod smooth;
