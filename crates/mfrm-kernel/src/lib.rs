//! Category probabilities, cumulants, vector primitives and distributions for Rasch models.
