//! A study's result table: each measure of each condition, with its verdicts.

use super::protocol::{Condition, Protocol};
use super::record::{Record, Unit};
use super::rule::{Rule, Verdict};
use super::summary::{Summary, Unavailable};
use anyhow::bail;
use mfrm::io::Length;
use mfrm::{Existing, Table};
use std::io::{self, Write};
use std::path::Path;

pub struct Results<'a> {
    protocol: &'a Protocol,
    rows: Vec<Row<'a>>,
    failures: Table,
}

struct Row<'a> {
    condition: &'a Condition,
    measure: String,
    summary: Summary,
    published: Option<f64>,
    verdicts: Vec<(&'a Rule, Verdict)>,
}

impl<'a> Results<'a> {
    /// `records` has one entry for each of the protocol's trials, in order.
    pub fn new(protocol: &'a Protocol, records: &[Record]) -> anyhow::Result<Self> {
        let (mut rows, mut rest) = (Vec::new(), records);
        for condition in &protocol.conditions {
            let own = rest.split_off(..condition.replicates.len()).expect("every trial has a record");
            rows.extend(
                measures(protocol, condition, own)
                    .into_iter()
                    .map(|(name, unit)| Row::new(protocol, condition, own, name, unit)),
            );
        }
        check_names(protocol, records)?;
        Ok(Self { protocol, rows, failures: failures(protocol, records) })
    }

    /// Where a binding rule is missed.
    pub fn misses(&self) -> impl Iterator<Item = String> {
        let missed =
            |row: &&Row| row.verdicts.iter().any(|(rule, verdict)| !rule.advisory && !verdict.passes());
        self.rows.iter().filter(missed).map(|row| format!("{}: {}", row.condition.name, row.measure))
    }

    /// Prints the rows that are judged or drawn, and the first failures.
    pub fn print(&self, mut out: &mut dyn Write) -> io::Result<()> {
        let is_main = |row: &Row| !row.verdicts.is_empty() || self.protocol.figure.contains(&row.measure);
        writeln!(out, "\n== {}: {}\n", self.protocol.name, self.protocol.title)?;
        mfrm::write_terminal(&mut out, &[self.table(is_main)], Length::Whole)?;
        if !self.failures.is_empty() {
            writeln!(
                out,
                "\nFailures: {}. A full run lists them in {}.failures.csv.",
                self.failures.len(),
                self.protocol.name
            )?;
            let first = self.failures.cell(0, "failure").and_then(|cell| cell.text());
            writeln!(out, "The first: {}", first.unwrap_or_default())?;
        }
        Ok(())
    }

    /// Writes the table and, if there are any, the failures.
    pub fn write(&self, folder: &Path) -> anyhow::Result<()> {
        let path = |ending: &str| self.protocol.file(folder, ending);
        let write = |ending, table: &Table| {
            mfrm::io::write_file(path(ending), Existing::Overwrite, |out| mfrm::write_csv(out, table))
        };
        write("csv", &self.table(|_| true))?;
        if !self.failures.is_empty() {
            write("failures.csv", &self.failures)?;
        } else if path("failures.csv").exists() {
            std::fs::remove_file(path("failures.csv"))?;
        }
        Ok(())
    }

    fn table(&self, keep: impl Fn(&Row) -> bool) -> Table {
        let rows: Vec<&Row> = self.rows.iter().filter(|row| keep(row)).collect();
        let spread = |row: &Row| row.summary.range.filter(|_| row.summary.unit == Unit::Number);
        let mut table = Table::of("results", &rows)
            .column("condition", |row| &row.condition.name)
            .column("measure", |row| &row.measure)
            .column("datasets", |row| row.summary.datasets)
            .column("available", |row| row.summary.available)
            .column("estimate", |row| row.summary.estimate)
            .column("mc_se", |row| row.summary.se)
            .column("mc_lower", |row| row.summary.interval.map(|interval| interval.0))
            .column("mc_upper", |row| row.summary.interval.map(|interval| interval.1));
        if rows.iter().any(|row| spread(row).is_some()) {
            table = table
                .column("least", |row| spread(row).map(|range| range.0))
                .column("greatest", |row| spread(row).map(|range| range.1));
        }
        if self.protocol.unavailable == Unavailable::LeftOut {
            table = table.column("of_all", |row| row.summary.of_all);
        }
        if rows.iter().any(|row| row.published.is_some()) {
            table = table.column("published", |row| row.published);
        }
        table.column("verdict", |row| row.verdict()).finish()
    }
}

impl<'a> Row<'a> {
    fn new(
        protocol: &'a Protocol,
        condition: &'a Condition,
        records: &[Record],
        measure: &str,
        unit: Unit,
    ) -> Self {
        let values: Vec<Option<f64>> = records.iter().map(|record| record.value(measure)).collect();
        let summary = Summary::new(unit, &values, protocol.unavailable);
        let published = condition.published.get(measure).copied();
        let verdicts = protocol
            .rules
            .iter()
            .filter(|rule| rule.covers(&condition.group) && rule.measures.iter().any(|name| name == measure))
            .filter_map(|rule| Some((rule, rule.judge(&summary, published, protocol.size)?)))
            .collect();
        Self { condition, measure: measure.into(), summary, published, verdicts }
    }

    fn verdict(&self) -> String {
        self.verdicts.iter().map(|(_, verdict)| verdict.name()).collect::<Vec<_>>().join("; ")
    }
}

/// A condition's measures, in the order in which its study gives them. One that a rule judges is
/// there even if no data set gave it, so that a method which always fails cannot pass.
fn measures<'a>(
    protocol: &'a Protocol,
    condition: &Condition,
    records: &'a [Record],
) -> Vec<(&'a str, Unit)> {
    let given =
        records.iter().flat_map(|record| &record.measures).map(|(name, unit, _)| (name.as_str(), *unit));
    let judged =
        protocol.rules.iter().filter(|rule| rule.covers(&condition.group)).flat_map(|rule| &rule.measures);
    // Nor may a condition that always fails vanish from the figure.
    let all_failed = records.iter().all(|record| !record.failures.is_empty());
    let drawn = protocol.figure.iter().filter(|_| all_failed);
    let mut measures: Vec<(&str, Unit)> = Vec::new();
    for (name, unit) in given.chain(judged.chain(drawn).map(|name| (name.as_str(), Unit::Number))) {
        if measures.iter().all(|known| known.0 != name) {
            measures.push((name, unit));
        }
    }
    measures
}

/// A misspelt measure would silently judge or draw nothing.
fn check_names(protocol: &Protocol, records: &[Record]) -> anyhow::Result<()> {
    let given = records.iter().flat_map(|record| &record.measures).map(|measure| measure.0.as_str());
    let known: std::collections::BTreeSet<&str> = given.collect();
    let published = protocol.conditions.iter().flat_map(|condition| condition.published.keys());
    let mut named =
        protocol.rules.iter().flat_map(|rule| &rule.measures).chain(&protocol.figure).chain(published);
    if let Some(unknown) = named.find(|name| !known.contains(name.as_str())) {
        let failure = records.iter().flat_map(|record| &record.failures).next();
        let cause = failure.map_or(String::new(), |failure| format!(". The first failure was: {failure}"));
        bail!(
            "no data set gave a measure \"{unknown}\"; they gave: {}{cause}",
            Vec::from_iter(known).join(", ")
        );
    }
    Ok(())
}

fn failures(protocol: &Protocol, records: &[Record]) -> Table {
    let trials = protocol.trials();
    let pairs = trials.iter().zip(records);
    let failed: Vec<_> = pairs
        .flat_map(|(trial, record)| record.failures.iter().map(move |failure| (trial, failure)))
        .collect();
    Table::of("failures", &failed)
        .column("trial", |row| row.0.number)
        .column("condition", |row| &row.0.condition.name)
        .column("replicate", |row| row.0.replicate)
        .column("failure", |row| row.1)
        .finish()
}
