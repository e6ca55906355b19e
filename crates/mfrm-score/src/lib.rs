//! Person scores and predictions from a many-facet Rasch fit.
