//! Validated ratings: labels, scales and connectivity.

mod facet;
mod ratings;
mod scale;
mod subsets;

pub use facet::{Facet, FacetId, Factor};
pub use ratings::{ByPerson, Omitted, Ratings};
pub use scale::Scale;
pub use subsets::Subset;
