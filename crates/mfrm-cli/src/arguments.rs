//! The command line: the library's requests, with what only a program needs.

use crate::examples;
use clap::{Arg, CommandFactory, FromArgMatches, value_parser};
use mfrm::Request;

/// Many-facet Rasch measurement for assessments marked by people.
#[derive(clap::Parser)]
#[command(name = "mfrm", version, arg_required_else_help = true, max_term_width = 110)]
#[command(after_help = "Example:\n  mfrm analyze essays.csv --facet criterion --out spring\n\n\
    Exit status: 0 done, 1 refused, 2 wrong usage, 3 fitted but not ready.")]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,

    /// The number of threads; results do not depend on it. By default there is one for each core
    #[arg(long, global = true, value_name = "N", display_order = 900, value_parser = value_parser!(u16).range(1..=1024))]
    pub threads: Option<u16>,
}

#[derive(clap::Subcommand)]
#[allow(clippy::large_enum_variant, reason = "only one is ever made")]
pub enum Command {
    #[command(flatten)]
    Request(Request),
    /// Print a script that completes mfrm's commands and options in a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
pub enum Format {
    #[default]
    Table,
    Json,
    Csv,
}

impl Arguments {
    pub fn from_command_line() -> Result<(Self, Format), clap::Error> {
        let matches = Self::grammar().try_get_matches()?;
        let format = matches.subcommand().and_then(|(_, own)| own.try_get_one("format").ok()?);
        Ok((Self::from_arg_matches(&matches)?, format.copied().unwrap_or_default()))
    }

    /// Every command with its examples, and with `--format` if it gives tables.
    pub fn grammar() -> clap::Command {
        Self::command().mut_subcommands(|command| {
            let table = command.get_arguments().find(|option| option.get_id() == "table");
            let format = table.map(|table| {
                Arg::new("format")
                    .long("format")
                    .value_name("FORMAT")
                    .help("How to print: rounded for reading, or at full precision. CSV holds one table")
                    .help_heading("Output")
                    .display_order(table.get_display_order())
                    .value_parser(value_parser!(Format))
                    .default_value("table")
                    .ignore_case(true)
            });
            let examples = examples::of(command.get_name());
            command.args(format).after_help(examples)
        })
    }
}

/// Whether a command line that could not be parsed says `--format json`.
pub fn ask_for_json() -> bool {
    let words: Vec<_> = std::env::args_os().map(|word| word.to_ascii_lowercase()).collect();
    words.iter().any(|word| word == "--format=json")
        || words.windows(2).any(|pair| pair == ["--format", "json"])
}

#[cfg(test)]
mod tests;
