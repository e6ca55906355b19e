//! Residuals of a many-facet Rasch fit, and the statistics built on them.
