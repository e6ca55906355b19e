//! The sizes past which input is refused.

/// The most ratings, scored or not.
pub const RATINGS: usize = 50_000_000;
/// The most categories on a scale.
pub const CATEGORIES: usize = 201;
/// The most facets besides the persons and the raters, and the most factors or covariates.
pub const FACETS: usize = 20;
/// The most levels of a categorical covariate. Each is a parameter of the model.
pub const COVARIATE_LEVELS: usize = 100;
/// The most raters, and the most levels of any other facet or factor.
pub const LEVELS: usize = 10_000;
