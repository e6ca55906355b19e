//! Tests that run the program.

mod analyze;
mod anonymous;
mod check;
#[path = "../../../mfrm-io/tests/it/contents.rs"]
mod contents;
mod diagnose;
mod fit;
mod intervals;
mod json;
mod manual;
mod marks;
mod scoring;
mod simulate;

use std::io::Write;
use std::process::{Command, Stdio};

/// What a run of the program gave.
struct Run {
    status: Option<i32>,
    stdout: String,
    stderr: String,
}

/// The program, with these space-separated arguments and every stream piped.
fn program(arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_mfrm"));
    command.args(arguments.split(' ')).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

/// Runs the program with `input` on standard input.
fn run(arguments: &str, input: &str) -> Run {
    let mut child = program(arguments).spawn().unwrap();
    // A program that refuses its arguments may exit before it reads.
    child.stdin.take().unwrap().write_all(input.as_bytes()).ok();
    let output = child.wait_with_output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Run { status: output.status.code(), stdout, stderr }
}
