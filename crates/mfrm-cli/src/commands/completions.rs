//! `mfrm completions`.

use crate::{Cli, Status};
use clap::CommandFactory;
use std::io::{self, Write};

/// Print a script that completes mfrm's commands and options in a shell
#[derive(clap::Args)]
#[command(after_help = "Example:
  mfrm completions bash > ~/.local/share/bash-completion/completions/mfrm")]
pub struct Args {
    /// The shell
    shell: clap_complete::Shell,
}

pub fn run(args: Args) -> anyhow::Result<Status> {
    // The generator panics on a closed pipe, so it writes to memory.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "mfrm", &mut script);
    io::stdout().write_all(&script)?;
    Ok(Status::Done)
}
