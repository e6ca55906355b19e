//! The data sets that the benchmarks share.
