//! Simulating a million ratings, and the whole of mfrmr's coverage study.

use mfrm::simulate::Design;
use mfrm::{Intervals, Level, Model, Simulation};
use mfrm_benches::MILLION;
use std::hint::black_box;

const STUDY_SEED: u32 = 92_326_000;

/// Draws mfrmr's 800 data sets, fits shared and fixed raters to each, and finds both kinds of interval.
/// The data sets are taken one after another, so that the time compares with that of one fit by TMB.
fn coverage_study() {
    for design in [Design::Rotating, Design::WeaklyLinked] {
        for raters in [6, 24] {
            let simulation = Simulation { design, raters, ..Simulation::default() };
            for seed in STUDY_SEED + 1..=STUDY_SEED + 200 {
                let ratings = simulation.generate_as_r(seed, 24).expect("the design is sound").ratings;
                let fits = [Model::shared_raters(), Model::fixed_raters()].map(|model| model.fit(&ratings));
                let [shared, fixed] = fits.map(|fit| fit.expect("the design is linked"));
                let level = Level::default();
                black_box((Intervals::of(&shared, level), Intervals::normal(&shared, level), fixed));
            }
        }
    }
}

fn main() {
    let mut criterion = mfrm_benches::criterion();
    let mut group = criterion.benchmark_group("studies");
    group.bench_function("simulate/1000000", |bench| bench.iter(|| MILLION.ratings()));
    group.bench_function("mfrmr_coverage_study", |bench| bench.iter(coverage_study));
    group.finish();
    criterion.final_summary();
}
