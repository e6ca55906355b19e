//! Results go to standard output, and all else to standard error. Options are spelt as flags on the way.

use crate::arguments::Format;
use mfrm::io::{Length, write_json_with_error};
use mfrm::request::{Product, Status};
use mfrm::{Note, Output, Summary, Tables, spell_flags};
use std::io::{self, Write};
use std::path::Path;
use std::sync::Mutex;

/// The width to which a report's summary is wrapped.
const COLUMNS: usize = 100;

/// Prints what a command made, then its notes.
pub fn output(mut output: Output, format: Format) -> anyhow::Result<Status> {
    output.tables.respell(spell_flags);
    let (out, tables) = (io::stdout().lock(), &output.tables);
    let printed = match (&output.product, format) {
        (Some(Product::Ratings(ratings)), _) => mfrm::write_ratings(out, ratings),
        (Some(Product::Report { page, summary }), _) => write_summary(out, summary, page),
        (Some(_), _) => Ok(()),
        (None, Format::Table) if output.is_chosen => mfrm::write_terminal(out, &tables.tables, Length::Whole),
        (None, Format::Table) => mfrm::write_terminal(out, &tables.tables, Length::Cut),
        (None, Format::Csv) => mfrm::write_csv(out, output.main_table()?),
        (None, Format::Json) => match &output.status {
            Status::Stopped(error) => write_json_with_error(out, tables, Some(&spelt(error))),
            _ => mfrm::write_json(out, tables),
        },
    };
    // A reader that stops early has still seen numbers that the notes qualify.
    tables.notes.iter().for_each(note);
    printed?;
    Ok(output.status)
}

/// Gives a script that asked for JSON the error in that form too.
pub fn refusal(error: &Note, format: Format) {
    if format == Format::Json {
        write_json_with_error(io::stdout().lock(), &Tables::default(), Some(&spelt(error))).ok();
    }
}

/// If standard error is closed, the exit status is all that can be said.
pub fn error(error: &Note) {
    writeln!(io::stderr(), "error: {}", spell_flags(error)).ok();
}

/// Writes a note, unless this run has already done so. If standard error is closed, the results are still worth printing.
pub fn note(note: &Note) {
    static SAID: Mutex<Vec<String>> = Mutex::new(Vec::new());
    let prefix = if matches!(&*note.code, "read" | "example") { "" } else { "note: " };
    let line = format!("{prefix}{}", spell_flags(note).replace(char::is_control, " "));
    let mut said = SAID.lock().expect("nothing panics under this lock");
    if !said.contains(&line) {
        writeln!(io::stderr(), "{line}").ok();
        said.push(line);
    }
}

fn spelt(note: &Note) -> Note {
    let mut spelt = note.clone();
    spelt.text = spell_flags(note);
    spelt
}

fn write_summary(out: impl Write, summary: &Summary, page: &Path) -> io::Result<()> {
    let mut out = io::BufWriter::new(out);
    for answer in &summary.answers {
        write_wrapped(&mut out, "", &format!("{} {}", answer.question, answer.headline))?;
        answer.details.iter().try_for_each(|detail| write_wrapped(&mut out, "  ", detail))?;
        writeln!(out)?;
    }
    writeln!(out, "The report is {}", page.display())?;
    out.flush()
}

/// A label must not move the cursor or recolour the terminal, so control characters part words too.
fn write_wrapped(out: &mut impl Write, indent: &str, text: &str) -> io::Result<()> {
    let mut line = String::new();
    for word in spell_flags(text).split(|c: char| c == ' ' || c.is_control()).filter(|word| !word.is_empty())
    {
        if !line.is_empty() && indent.len() + line.chars().count() + word.chars().count() >= COLUMNS {
            writeln!(out, "{indent}{}", std::mem::take(&mut line))?;
        }
        line += if line.is_empty() { "" } else { " " };
        line += word;
    }
    writeln!(out, "{indent}{line}")
}
