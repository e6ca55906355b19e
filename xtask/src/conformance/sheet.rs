//! The running tally of comparisons, and the way to the reference files.

use anyhow::{Context, ensure};
use mfrm::{Cell, Columns, Limit, Ratings, Table};
use serde_json::Value;
use std::path::PathBuf;

pub struct Sheet {
    pub folder: PathBuf,
    quiet: bool,
    passed: usize,
    failed: usize,
}

/// Anything that may hold a number. One that does not fails its comparison.
pub trait Number {
    fn number(&self) -> Option<f64>;
}

macro_rules! numbers {
    ($($source:ty => $get:expr,)*) => {$(
        impl Number for $source {
            fn number(&self) -> Option<f64> {
                $get(self)
            }
        }
    )*};
}

numbers! {
    f64 => |value: &f64| Some(*value),
    Option<f64> => |value: &Self| *value,
    mfrm::Stat => |stat: &Self| stat.value(),
    Limit => |limit: &Self| limit.value(),
    &Value => |value: &Self| value.as_f64(),
    Option<&Cell> => |cell: &Self| cell.and_then(Cell::number),
}

impl Sheet {
    pub fn new(folder: PathBuf, quiet: bool) -> Self {
        Self { folder, quiet, passed: 0, failed: 0 }
    }

    /// `data/NAME.csv`.
    pub fn ratings(&self, name: &str, columns: &Columns) -> anyhow::Result<Ratings> {
        Ok(mfrm::read(self.folder.join("data").join(format!("{name}.csv")), columns)?)
    }

    /// `values/NAME.json`.
    pub fn values(&self, name: &str) -> anyhow::Result<Value> {
        let path = self.folder.join("values").join(format!("{name}.json"));
        Ok(serde_json::from_slice(&std::fs::read(&path).with_context(|| path.display().to_string())?)?)
    }

    pub fn compare(&mut self, what: &str, ours: impl Number, theirs: impl Number, tolerance: f64) {
        let [ours, theirs] = [ours.number(), theirs.number()].map(|number| number.unwrap_or(f64::NAN));
        let gap = (ours - theirs).abs();
        self.holds(
            &format!("{what:<52} {ours:>16.8} {theirs:>16.8}  gap {gap:.1e} of {tolerance:.0e}"),
            gap <= tolerance,
        );
    }

    /// Compares many pairs, and prints the one that is furthest apart.
    pub fn compare_all(
        &mut self,
        what: &str,
        pairs: impl IntoIterator<Item = (impl Number, impl Number)>,
        tolerance: f64,
    ) {
        let pairs: Vec<_> =
            pairs.into_iter().map(|(ours, theirs)| (ours.number(), theirs.number())).collect();
        let gap = |pair: &(Option<f64>, Option<f64>)| {
            pair.0.zip(pair.1).map_or(f64::INFINITY, |(ours, theirs)| (ours - theirs).abs())
        };
        let worst = pairs.iter().copied().max_by(|a, b| gap(a).total_cmp(&gap(b))).unwrap_or_default();
        self.compare(&format!("{what} (worst of {})", pairs.len()), worst.0, worst.1, tolerance);
    }

    /// Compares columns of our table with fields of their rows, which stand in the same order.
    pub fn compare_columns(
        &mut self,
        table: &Table,
        theirs: &Value,
        columns: &[(&str, &str)],
        tolerance: f64,
    ) {
        for (column, field) in columns {
            let pairs = (0..table.len().max(rows(theirs).len()))
                .map(|row| (table.cell(row, column), &theirs[row][field]));
            self.compare_all(&format!("{}.{column}", table.name()), pairs, tolerance);
        }
    }

    pub fn holds(&mut self, what: &str, holds: bool) {
        *(if holds { &mut self.passed } else { &mut self.failed }) += 1;
        if !holds || !self.quiet {
            println!("{} {what}", if holds { "ok  " } else { "FAIL" });
        }
    }

    pub fn finish(self) -> anyhow::Result<()> {
        println!("\nconformance: {} passed, {} failed", self.passed, self.failed);
        ensure!(self.failed == 0 && self.passed > 0, "not every comparison holds");
        Ok(())
    }
}

/// The elements of a JSON array, or none.
pub fn rows(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}
