//! Tests of results that are put together.

mod comparison;
