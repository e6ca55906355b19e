//! Validation studies, conformance checks and peer timings: `cargo xtask --help`.

mod conformance;
mod peers;

use clap::Parser;

/// Tasks for those who work on mfrm or check it.
#[derive(Parser)]
#[command(name = "cargo xtask")]
enum Task {
    Conformance(conformance::Args),
    Peers(peers::Args),
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Conformance(args) => conformance::run(&args),
        Task::Peers(args) => peers::run(&args),
    }
}
