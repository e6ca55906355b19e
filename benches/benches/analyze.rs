//! The whole of `mfrm analyze`, from a CSV file to the archive, beside the shared fit that is its yardstick.
//!
//! `cargo xtask peers` times TMB on the same data. A million ratings are run once, first, so that the
//! peak of memory is theirs.

use criterion::SamplingMode;
use mfrm::{Columns, Existing, Model, Plan, Ratings};
use mfrm_benches::{MEDIUM, MILLION, SMALL, SMALL_24, criterion};
use std::path::Path;
use std::time::Instant;

fn main() {
    let folder = tempfile::tempdir().expect("there is room for files");
    // `cargo test --all-targets` runs benchmarks too, and does not pass this.
    if std::env::args().any(|argument| argument == "--bench") {
        million(folder.path());
    }
    let mut criterion = criterion();
    let mut group = criterion.benchmark_group("analyze");
    group.sampling_mode(SamplingMode::Flat);
    for data in [SMALL, SMALL_24, MEDIUM] {
        let ratings = data.ratings();
        write_csv(folder.path(), &ratings);
        group.bench_function(format!("{}/fit", data.name), |timer| {
            timer.iter(|| Model::shared_raters().fit(&ratings))
        });
        group.bench_function(format!("{}/results", data.name), |timer| {
            timer.iter(|| Plan::default().run(&ratings))
        });
        group.bench_function(format!("{}/whole", data.name), |timer| timer.iter(|| analyze(folder.path())));
    }
    group.finish();
    criterion.final_summary();
}

fn million(folder: &Path) {
    let ratings = MILLION.ratings();
    write_csv(folder, &ratings);
    let start = Instant::now();
    Model::shared_raters().fit(&ratings).expect("the design can be fitted");
    let fit = start.elapsed().as_secs_f64();
    drop(ratings);
    analyze(folder);
    let whole = start.elapsed().as_secs_f64() - fit;
    let page = std::fs::metadata(folder.join("report/index.html")).expect("the page was written").len();
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap_or("unknown").trim();
    println!(
        "analyze/{}: {whole:.1} s, or {:.1} shared fits of {fit:.2} s; peak memory {peak}; page {} kB",
        MILLION.name,
        whole / fit,
        page / 1000
    );
}

fn write_csv(folder: &Path, ratings: &Ratings) {
    let write = mfrm::io::write_file(folder.join("ratings.csv"), Existing::Overwrite, |out| {
        mfrm::write_ratings(out, ratings)
    });
    write.expect("there is room for files");
}

fn analyze(folder: &Path) {
    let run = || {
        let ratings = mfrm::read(folder.join("ratings.csv"), &Columns::default().facet("criterion"))?;
        mfrm::write_report(folder.join("report"), &Plan::default().run(&ratings)?, Existing::Overwrite)
    };
    assert_eq!(run().expect("the analysis runs").failures, [""; 0]);
}
