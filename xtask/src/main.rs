//! Validation studies, conformance checks and peer timings: `cargo xtask --help`.

mod conformance;
mod peers;
mod validate;

use clap::Parser;

/// Tasks for those who work on mfrm or check it.
#[derive(Parser)]
#[command(name = "cargo xtask")]
enum Task {
    Conformance(conformance::Args),
    Validate(validate::Args),
    Peers(peers::Args),
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Conformance(args) => conformance::run(&args),
        Task::Validate(args) => validate::run(&args, &mut std::io::stdout().lock()),
        Task::Peers(args) => peers::run(&args),
    }
}
