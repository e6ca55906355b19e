//! The mfrm program: many-facet Rasch measurement from a spreadsheet.
//!
//! It parses arguments, calls the `mfrm` library and prints. Each command has a file in `commands/`.

mod commands;
mod data;
mod marks;
mod model;
mod output;

use clap::Parser;
use std::io::{self, Write};
use std::process::ExitCode;

/// Many-facet Rasch measurement for assessments marked by people.
#[derive(Parser)]
#[command(name = "mfrm", version, arg_required_else_help = true, max_term_width = 110)]
#[command(after_help = "Example:\n  mfrm analyze essays.csv --facet criterion --out spring\n\n\
    Exit status: 0 done, 1 refused, 2 wrong usage, 3 fitted but not ready.")]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,

    /// The number of threads; results do not depend on it [default: all cores]
    #[arg(long, global = true, value_name = "N", display_order = 900, value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
}

/// How a command ended, unless it was refused.
#[derive(Clone, Copy)]
enum Status {
    Done = 0,
    NotReady = 3,
}

fn main() -> ExitCode {
    match run(Cli::parse()) {
        Ok(status) => ExitCode::from(status as u8),
        Err(error) if is_closed_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            // If standard error is closed too, the exit status is all that can be said.
            writeln!(io::stderr(), "error: {}", mfrm::spell_flags(&format!("{error:#}"))).ok();
            ExitCode::FAILURE
        }
    }
}

fn run(cli: Cli) -> anyhow::Result<Status> {
    if let Some(threads) = cli.threads {
        rayon::ThreadPoolBuilder::new().num_threads(threads.into()).build_global()?;
    }
    cli.command.run()
}

fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}

#[cfg(test)]
mod tests {
    use super::*;
    use clap::CommandFactory;

    #[test]
    fn every_command_is_well_formed_and_has_an_example() {
        Cli::command().debug_assert();
        for command in Cli::command().get_subcommands_mut() {
            let example = format!("  mfrm {}", command.get_name());
            assert!(command.render_help().to_string().contains(&example), "no example of{example}");
        }
    }
}
