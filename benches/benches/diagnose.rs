//! Diagnostics, each beside the shared fit of the same ratings.
//!
//! The usual tables together should cost at most 2 fits. The flags should cost at most 100 fits at 1,440
//! ratings, and 5 at a million. Agreement should not grow with the square of the raters per person.
#![allow(missing_docs, reason = "criterion's macros make undocumented functions")]

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use mfrm::inference::Resampling;
use mfrm::simulate::Design;
use mfrm::{Bias, DiagnoseOptions, Diagnosis, Model, RaterFlags, Simulation};
use mfrm_benches::{MEDIUM, MILLION, SMALL, SMALL_24, generate};

fn beside_the_fit(criterion: &mut Criterion) {
    for data in [SMALL, SMALL_24, MEDIUM, MILLION] {
        let (ratings, model, options) = (data.ratings(), Model::shared_raters(), DiagnoseOptions::default());
        let fit = model.fit(&ratings).expect("the data can be fitted");
        let mut group = criterion.benchmark_group(format!("diagnose/{}", data.name));
        group.bench_function("fit", |bench| bench.iter(|| model.fit(&ratings).unwrap()));
        group.bench_function("tables", |bench| {
            bench.iter(|| Diagnosis::new(&fit, &options).unwrap().tables())
        });
        group.bench_function("flags", |bench| {
            bench.iter(|| RaterFlags::new(&fit, &Resampling::default()).unwrap())
        });
        group.bench_function("bias", |bench| bench.iter(|| Bias::new(&fit, "rater", "criterion").unwrap()));
    }
}

/// The same 48,000 ratings each time, so the time should stay level.
fn by_raters_per_person(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("diagnose/raters_per_person");
    group.throughput(Throughput::Elements(48_000));
    for raters in [4, 40, 400] {
        let simulation =
            Simulation { design: Design::Crossed, persons: 16_000 / raters, raters, ..Simulation::default() };
        let fit = Model::joint().fit(&generate(&simulation)).expect("the data can be fitted");
        group.bench_function(raters.to_string(), |bench| {
            bench.iter(|| Diagnosis::new(&fit, &DiagnoseOptions::default()).unwrap())
        });
    }
}

criterion_group! {
    name = benches;
    config = mfrm_benches::criterion();
    targets = beside_the_fit, by_raters_per_person
}
criterion_main!(benches);
