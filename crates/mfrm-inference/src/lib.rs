//! Intervals, resampling and tests for many-facet Rasch fits.
