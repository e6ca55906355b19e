//! Tests of results that are put together.

mod appraisal;
mod comparison;
