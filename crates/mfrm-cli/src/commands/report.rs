//! `mfrm report`, and the writing of a report that it shares with `mfrm analyze`.

use crate::Status;
use crate::output::{self, existing};
use mfrm::{Results, Summary};
use std::io::{self, Write};
use std::path::PathBuf;

/// The width to which the summary is wrapped.
const COLUMNS: usize = 100;

/// Write the report and its archive from saved results; nothing is computed
#[derive(clap::Args)]
#[command(after_help = "Examples:
  mfrm report fit.json scores.json diagnostics.json --out spring
  mfrm report spring/fit.json spring/results/*.json --anonymize --out public")]
pub struct Args {
    /// A fit, and any results saved from it with --save
    #[arg(required = true, value_name = "RESULT")]
    results: Vec<PathBuf>,
    #[command(flatten)]
    folder: FolderArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Output", about = None, long_about = None)]
pub struct FolderArgs {
    /// The folder to write
    #[arg(long, value_name = "DIR", default_value = "mfrm-report")]
    out: PathBuf,
    /// Replace an earlier report in the folder; other files are left alone
    #[arg(long)]
    overwrite: bool,
    /// Replace the identifiers of persons by random numbers in every file, the saved results included
    #[arg(long, alias = "anonymise")]
    pub anonymize: bool,
}

pub fn run(args: Args) -> anyhow::Result<Status> {
    args.folder.check()?;
    let results = mfrm::load_results(&args.results)?;
    args.folder.write(&if args.folder.anonymize { results.anonymized()? } else { results })
}

impl FolderArgs {
    /// Call it before the work, so that a folder in the way is found at once.
    pub fn check(&self) -> mfrm::Result<()> {
        Ok(mfrm::render::check_folder(&self.out, existing(self.overwrite))?)
    }

    /// Writes the report, then prints its opening.
    pub fn write(&self, results: &Results) -> anyhow::Result<Status> {
        let summary = mfrm::write_report(&self.out, results, existing(self.overwrite))?;
        let printed = self.print(&summary);
        summary.failures.iter().chain([&summary.privacy]).for_each(|note| output::note(note));
        printed?;
        let is_ready = results.analysis().is_some_and(|analysis| analysis.fit().is_ready());
        Ok(if is_ready { Status::Done } else { Status::NotReady })
    }

    fn print(&self, summary: &Summary) -> io::Result<()> {
        let mut out = io::BufWriter::new(io::stdout().lock());
        for answer in &summary.answers {
            write_wrapped(&mut out, "", &format!("{} {}", answer.question, answer.headline))?;
            answer.details.iter().try_for_each(|detail| write_wrapped(&mut out, "  ", detail))?;
            writeln!(out)?;
        }
        writeln!(out, "The report is {}", self.out.join("index.html").display())?;
        out.flush()
    }
}

/// A label must not move the cursor or recolour the terminal, so control characters part words too.
fn write_wrapped(out: &mut impl Write, indent: &str, text: &str) -> io::Result<()> {
    let mut line = String::new();
    for word in text.split(|c: char| c == ' ' || c.is_control()).filter(|word| !word.is_empty()) {
        if !line.is_empty() && indent.len() + line.chars().count() + word.chars().count() >= COLUMNS {
            writeln!(out, "{indent}{}", std::mem::take(&mut line))?;
        }
        line += if line.is_empty() { "" } else { " " };
        line += word;
    }
    writeln!(out, "{indent}{line}")
}
