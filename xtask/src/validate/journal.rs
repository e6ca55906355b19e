//! The trials of an unfinished study, kept on disk as each ends.
//!
//! Each shard appends to a file of its own: a first line that identifies the protocol and the program,
//! then one line of JSON for each trial.

use super::protocol::Protocol;
use super::record::Record;
use anyhow::{Context, ensure};
use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::Mutex;

const EXTENSION: &str = "jsonl";

/// One of several parts of a study. Trials are dealt out in turn, so the parts take about as long.
#[derive(Clone, Copy)]
pub struct Shard {
    number: usize,
    of: usize,
}

pub struct Journal {
    folder: PathBuf,
    identity: String,
}

pub struct Writer(Mutex<File>);

impl Shard {
    pub const WHOLE: Self = Self { number: 1, of: 1 };

    pub fn holds(self, trial: usize) -> bool {
        (trial - 1) % self.of + 1 == self.number
    }
}

impl FromStr for Shard {
    type Err = &'static str;
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parse =
            |(number, of): (&str, &str)| Some(Self { number: number.parse().ok()?, of: of.parse().ok()? });
        let shard =
            text.split_once('/').and_then(parse).filter(|shard| (1..=shard.of).contains(&shard.number));
        shard.ok_or("write it as 2/8, with the first number from 1 to the second")
    }
}

impl Journal {
    pub fn new(folder: &Path, protocol: &Protocol) -> anyhow::Result<Self> {
        // Trials from before a change to the code must not pass for results of the present code.
        let program = crc32fast::hash(&fs::read(std::env::current_exe()?)?);
        let identity =
            format!("protocol {:08x}, program {program:08x}", crc32fast::hash(protocol.text.as_bytes()));
        Ok(Self { folder: protocol.file(folder, "trials"), identity })
    }

    /// The finished trials of every shard, by number.
    pub fn read(&self) -> anyhow::Result<BTreeMap<usize, Record>> {
        let mut records = BTreeMap::new();
        for path in self.files()? {
            let bytes = fs::read(&path)?;
            let mut lines = whole_lines(&bytes).split_inclusive(|&byte| byte == b'\n');
            ensure!(
                lines.next().is_none_or(|first| first.trim_ascii_end() == self.identity.as_bytes()),
                "{} comes from another protocol or another build of the program; --restart discards it",
                path.display()
            );
            for line in lines {
                let (number, record) = serde_json::from_slice(line).with_context(|| {
                    format!("{} is damaged; delete it, and run its shard again", path.display())
                })?;
                records.insert(number, record);
            }
        }
        Ok(records)
    }

    /// Opens a shard's file, dropping a line that an interruption cut short.
    pub fn writer(&self, shard: Shard) -> anyhow::Result<Writer> {
        fs::create_dir_all(&self.folder).with_context(|| format!("cannot make {}", self.folder.display()))?;
        let path = self.folder.join(format!("{}-of-{}.{EXTENSION}", shard.number, shard.of));
        let mut file = File::options().append(true).create(true).open(&path)?;
        let kept = whole_lines(&fs::read(&path)?).len();
        file.set_len(kept as u64)?;
        if kept == 0 {
            file.write_all(format!("{}\n", self.identity).as_bytes())?;
        }
        Ok(Writer(Mutex::new(file)))
    }

    pub fn discard(&self) -> anyhow::Result<()> {
        self.files()?.iter().try_for_each(fs::remove_file)?;
        // If the folder holds anything that is not ours, it stays.
        fs::remove_dir(&self.folder).ok();
        Ok(())
    }

    fn files(&self) -> std::io::Result<Vec<PathBuf>> {
        if self.folder.exists() { files_in(&self.folder, EXTENSION) } else { Ok(Vec::new()) }
    }
}

impl Writer {
    pub fn append(&self, entry: &(usize, Record)) -> anyhow::Result<()> {
        let mut line = serde_json::to_vec(entry)?;
        line.push(b'\n');
        Ok(self.0.lock().expect("nothing panics under this lock").write_all(&line)?)
    }
}

fn whole_lines(bytes: &[u8]) -> &[u8] {
    &bytes[..bytes.iter().rposition(|&byte| byte == b'\n').map_or(0, |last| last + 1)]
}

/// The files of a folder that have this extension, in order of name.
pub fn files_in(folder: &Path, extension: &str) -> io::Result<Vec<PathBuf>> {
    let mut paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    paths.retain(|path| path.extension().is_some_and(|own| own == extension));
    paths.sort();
    Ok(paths)
}
