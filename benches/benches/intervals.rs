//! Default intervals and the profile beside the fit that they come from, and the bootstrap.
//!
//! `intervals/NAME` should take at most a quarter of `fit/NAME`, and `profile/NAME` at most five times it.

use criterion::{Criterion, SamplingMode, criterion_group, criterion_main};
use mfrm::simulate::Design;
use mfrm::{Bootstrap, Intervals, Level, Model, Profile, Simulation};
use mfrm_benches::{LARGE, MEDIUM, SMALL, SMALL_24, generate};

fn beside_the_fit(criterion: &mut Criterion) {
    let sparse = |raters| Simulation {
        persons: 5 * raters,
        raters,
        design: Design::RandomPairs,
        ..SMALL.simulation()
    };
    let cases = [
        (
            "4_raters",
            Simulation {
                design: Design::Crossed,
                persons: 48,
                raters: 4,
                criteria: 4,
                categories: 4,
                ..SMALL.simulation()
            },
        ),
        ("6_raters", SMALL.simulation()),
        ("24_raters", SMALL_24.simulation()),
        ("24_equal_raters", Simulation { rater_sd: 0.0, ..SMALL_24.simulation() }),
        ("40_raters", MEDIUM.simulation()),
        ("100_raters", LARGE.simulation()),
        ("200_criteria", Simulation { criteria: 200, ..SMALL.simulation() }),
        ("80_sparse_raters", sparse(80)),
        ("300_sparse_raters", sparse(300)),
        ("3000_sparse_raters", sparse(3000)),
    ];
    let mut group = criterion.benchmark_group("intervals");
    group.sampling_mode(SamplingMode::Flat);
    for (name, simulation) in cases {
        let ratings = generate(&simulation);
        let fit = || Model::shared_raters().fit(&ratings).unwrap();
        // Made on demand, so that filtering out the large case saves its time.
        let fitted = std::cell::LazyCell::new(fit);
        group.bench_function(format!("fit/{name}"), |bencher| bencher.iter(fit));
        group.bench_function(format!("intervals/{name}"), |bencher| {
            let fit = &*fitted;
            bencher.iter(|| Intervals::of(fit, Level::default()));
        });
        if simulation.raters <= 300 {
            group.bench_function(format!("profile/{name}"), |bencher| {
                let fit = &*fitted;
                bencher.iter(|| Profile::new(fit, Level::default()).unwrap());
            });
        }
    }
}

fn bootstrap(criterion: &mut Criterion) {
    let fit = Model::shared_raters().fit(&SMALL_24.ratings()).unwrap();
    criterion.benchmark_group("bootstrap").sampling_mode(SamplingMode::Flat).bench_function(
        "499_refits_1440x24",
        |bencher| {
            bencher.iter(|| Bootstrap::new(&fit, Bootstrap::DEFAULT_REPLICATES, 1).unwrap());
        },
    );
}

criterion_group!(name = benches; config = mfrm_benches::criterion(); targets = beside_the_fit, bootstrap);
criterion_main!(benches);
