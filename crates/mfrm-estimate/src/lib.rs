//! The four estimators of the many-facet Rasch model.
