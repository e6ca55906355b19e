//! The options for printing and saving results. Results go to standard output, and all else to standard error.

use anyhow::{anyhow, ensure};
use mfrm::io::Length;
use mfrm::{Existing, Saved, Table, Tables};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

#[derive(clap::Args)]
#[command(next_help_heading = "Output", about = None, long_about = None)]
pub struct OutputArgs {
    /// How to print: rounded for reading, or at full precision. CSV holds one table
    #[arg(long, value_enum, default_value = "table", ignore_case = true)]
    format: Format,
    /// Print only these tables, in full
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    table: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    Table,
    Json,
    Csv,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Output", about = None, long_about = None)]
pub struct SaveArgs {
    /// Save the result, for other commands to use
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Replace files that already exist
    #[arg(long)]
    overwrite: bool,
}

impl OutputArgs {
    /// Whether `--table` asks for this table. Tables that are made only on request depend on it.
    pub fn wants(&self, table: &str) -> bool {
        self.table.iter().any(|name| name == table)
    }

    /// Prints the tables that were asked for, then the notes. With no `--table`, CSV prints the `main` table.
    pub fn print(&self, mut tables: Tables, main: &str) -> anyhow::Result<()> {
        tables.respell(mfrm::spell_flags);
        if !self.table.is_empty() {
            tables.tables = select(tables.tables, &self.table)?;
        } else if self.format == Format::Csv {
            let main = tables.get(main).or(tables.tables.first()).map(|table| table.name().to_owned());
            tables.tables = select(tables.tables, main.as_slice())?;
        }
        let out = io::stdout().lock();
        let printed = match self.format {
            Format::Table if self.table.is_empty() => mfrm::write_terminal(out, &tables.tables, Length::Cut),
            Format::Table => mfrm::write_terminal(out, &tables.tables, Length::Whole),
            Format::Json => mfrm::write_json(out, &tables),
            Format::Csv => {
                ensure!(
                    tables.tables.len() == 1,
                    "CSV holds one table; name one with --table, or use --format json"
                );
                mfrm::write_csv(out, &tables.tables[0])
            }
        };
        // A reader that stops early has still seen numbers that the notes qualify.
        tables.notes.iter().for_each(|text| note(text));
        Ok(printed?)
    }
}

impl SaveArgs {
    pub fn existing(&self) -> Existing {
        existing(self.overwrite)
    }

    /// Where to save, if anywhere. Call it before the work, so that a file in the way is found at once.
    pub fn destination(&self) -> mfrm::Result<Option<&Path>> {
        self.save.iter().try_for_each(|path| mfrm::io::check_destination(path, self.existing()))?;
        Ok(self.save.as_deref())
    }

    /// Saves the result, if asked to. Call it before printing, so that a closed pipe loses nothing.
    pub fn save(&self, result: impl Into<Saved>) -> mfrm::Result<()> {
        self.save.as_ref().map_or(Ok(()), |path| mfrm::save(path, &result.into(), self.existing()))
    }
}

/// What an `--overwrite` flag means.
pub fn existing(overwrite: bool) -> Existing {
    if overwrite { Existing::Overwrite } else { Existing::Refuse }
}

/// Writes a line to standard error. If that is closed, the results are still worth printing.
pub fn say(text: &str) {
    writeln!(io::stderr(), "{}", text.replace(char::is_control, " ")).ok();
}

/// Writes a note to standard error, unless this run has already done so.
pub fn note(text: &str) {
    static SAID: Mutex<Vec<String>> = Mutex::new(Vec::new());
    let text = &mfrm::spell_flags(text);
    let mut said = SAID.lock().expect("nothing panics under this lock");
    if !said.iter().any(|earlier| earlier == text) {
        said.push(text.into());
        say(&format!("note: {text}"));
    }
}

fn select(mut tables: Vec<Table>, names: &[String]) -> anyhow::Result<Vec<Table>> {
    if let Some(unknown) = names.iter().find(|name| tables.iter().all(|table| table.name() != *name)) {
        let known: Vec<&str> = tables.iter().map(Table::name).collect();
        return Err(anyhow!(
            "this result has no table \"{unknown}\"; it has {}. --help lists any others",
            known.join(", ")
        ));
    }
    let position = |table: &Table| names.iter().position(|name| name == table.name());
    tables.retain(|table| position(table).is_some());
    tables.sort_by_key(position);
    Ok(tables)
}
