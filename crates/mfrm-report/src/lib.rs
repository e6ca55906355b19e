//! A many-facet Rasch fit with the results derived from it, and model comparison.
