//! The fast passes against plain sums over ratings, and each derivative against the one before.

mod derivatives;
mod design;
mod plain;
mod refusals;
