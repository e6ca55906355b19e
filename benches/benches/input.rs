//! Reading and validating a million CSV rows, looking over their design, and writing them out.

use criterion::{Criterion, Throughput};
use mfrm::Columns;
use std::io;

const ROWS: usize = 1_000_000;
const CRITERIA: [&str; 5] = ["content", "grammar", "style", "spelling", "layout"];
/// Stepping through the rows by a number prime to their count visits each once, far from the last.
const SCATTER: usize = 618_031;

/// 100,000 persons, each marked on five criteria by two of 1,000 raters.
fn file(step: usize) -> String {
    let row = |n: usize| {
        let (person, second) = (n / 10, n / 5 % 2);
        let rater = (person * 7 + second * (1 + person % 997)) % 1000;
        let score = (n as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(20) % 5;
        format!("P{person},R{rater},{},{score}\n", CRITERIA[n % 5])
    };
    ["person,rater,criterion,score\n".into()]
        .into_iter()
        .chain((0..ROWS).map(|n| row(n * step % ROWS)))
        .collect()
}

fn main() {
    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    let mut group = criterion.benchmark_group("input");
    group.throughput(Throughput::Elements(ROWS as u64));
    let columns = Columns::default().facet("criterion");
    let read = |file: &str| mfrm::read_from(file.as_bytes(), &columns).expect("the file is sound");
    let (sorted, scattered) = (file(1), file(SCATTER));
    let ratings = read(&sorted);
    group.bench_function("read", |bench| bench.iter(|| read(&sorted)));
    group.bench_function("read_scattered", |bench| bench.iter(|| read(&scattered)));
    group.bench_function("findings", |bench| bench.iter(|| ratings.findings()));
    group.bench_function("write", |bench| bench.iter(|| mfrm::write_ratings(io::sink(), &ratings)));
    group.finish();
    criterion.final_summary();
}
