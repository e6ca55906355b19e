//! The mfrm program: many-facet Rasch measurement from a spreadsheet.
//!
//! It parses a request, has the `mfrm` library run it, and prints.

mod arguments;
mod examples;
mod print;
mod progress;

use arguments::{Arguments, Command, Format};
use mfrm::request::{RequestError, Status};
use mfrm::table::Severity;
use mfrm::{Error, Inputs, Note};
use std::io;
use std::process::ExitCode;

const REFUSED: u8 = 1;
const WRONG_USAGE: u8 = 2;
const NOT_READY: u8 = 3;

fn main() -> ExitCode {
    let (arguments, format) = Arguments::from_command_line().unwrap_or_else(|error| {
        if error.use_stderr() && arguments::ask_for_json() {
            let text = error.to_string();
            let text = text.trim_start_matches("error: ").split("\n\n").next().unwrap_or_default();
            print::refusal(&Note::new(Severity::Error, "usage", text.into()), Format::Json);
        }
        error.exit()
    });
    let failure = match run(arguments, format) {
        Ok(Status::Done) => return ExitCode::SUCCESS,
        Ok(Status::NotReady) => return NOT_READY.into(),
        Ok(Status::Stopped(error)) => {
            print::error(&error);
            return REFUSED.into();
        }
        Err(failure) => failure,
    };
    let (error, status) = match (failure.downcast_ref::<Error>(), failure.downcast_ref::<io::Error>()) {
        (Some(error @ Error::Request(RequestError::NeedsSeed)), _) => (error.note(), WRONG_USAGE),
        (Some(error), _) => (error.note(), REFUSED),
        (_, Some(error)) if error.kind() == io::ErrorKind::BrokenPipe => return ExitCode::SUCCESS,
        _ => (Note::new(Severity::Error, "io", failure.to_string()), REFUSED),
    };
    print::refusal(&error, format);
    print::error(&error);
    status.into()
}

fn run(arguments: Arguments, format: Format) -> anyhow::Result<Status> {
    if let Some(threads) = arguments.threads {
        rayon::ThreadPoolBuilder::new().num_threads(threads.into()).build_global()?;
    }
    match arguments.command {
        Command::Request(request) => {
            let output = progress::watch(|observer| mfrm::run(request, Inputs::default(), observer))?;
            print::output(output, format)
        }
        Command::Completions { shell } => {
            // The generator panics on a closed pipe, so it writes to memory.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::grammar(), "mfrm", &mut script);
            io::Write::write_all(&mut io::stdout(), &script)?;
            Ok(Status::Done)
        }
    }
}
