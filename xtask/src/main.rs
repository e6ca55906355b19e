//! Validation studies, conformance checks and peer timings.

fn main() {}
