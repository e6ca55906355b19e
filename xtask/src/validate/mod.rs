//! Validation studies: each is a protocol file, run by simulation and judged by its own rules.
//!
//! The data set is the Monte Carlo unit. A [`Study`](studies::Study) turns one data set into a
//! [`Record`] of measures, the [`journal`] keeps records until all are in, and
//! [`summary`] averages them in the protocol's order. So the result does not depend on threads,
//! shards or interruptions. A data set that fails is recorded as such, and never drawn again.

mod figure;
mod journal;
mod protocol;
mod record;
mod results;
mod rule;
mod sampling;
mod studies;
mod summary;

use anyhow::{Context, bail, ensure};
use journal::{Journal, Shard, files_in};
use protocol::Protocol;
use rayon::prelude::*;
use record::Record;
use results::Results;
use rule::Size;
use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Instant;

/// Run validation studies, and write each one's table and figure beside its protocol
///
/// An interrupted run goes on where it stopped. The exit status is 1 if a binding rule is missed.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  cargo xtask validate --quick
  cargo xtask validate coverage
  cargo xtask validate my-study.toml --shard 2/8
  cargo xtask validate my-study.toml --merge")]
pub struct Args {
    /// The name of a study in validation/, or the path of a protocol [default: every study]
    study: Option<String>,
    /// Run only the first few data sets of each condition, and write no results
    #[arg(long, conflicts_with_all = ["shard", "merge", "restart", "out"])]
    quick: bool,
    /// Run only the i-th of n parts, and keep its trials for --merge
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Write the results from the shards' trials, which must all be there
    #[arg(long, conflicts_with_all = ["shard", "restart"])]
    merge: bool,
    /// Discard the trials of earlier runs
    #[arg(long, conflicts_with = "shard")]
    restart: bool,
    /// Draw the figure again from the result table, and run nothing
    #[arg(long, conflicts_with_all = ["quick", "shard", "merge", "restart", "export"])]
    redraw: bool,
    /// Keep trials and write results in this folder [default: the protocol's]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Print the ratings of this trial as CSV, and run nothing
    #[arg(long, value_name = "TRIAL", requires = "study", conflicts_with_all = ["quick", "shard", "merge", "restart", "out"])]
    export: Option<usize>,
}

pub fn run(args: &Args, out: &mut dyn Write) -> anyhow::Result<()> {
    let size = if args.quick { Size::Quick } else { Size::Full };
    let paths = protocol_paths(args.study.as_deref())?;
    // Every protocol is checked before any is run.
    let protocols: Vec<Protocol> =
        paths.iter().map(|path| Protocol::read(path, size)).collect::<Result<_, _>>()?;
    if let Some(number) = args.export {
        return export(&protocols[0], number, out);
    }
    let mut missed = Vec::new();
    for protocol in &protocols {
        let started = Instant::now();
        let results = run_study(protocol, args).with_context(|| format!("in study {}", protocol.name))?;
        eprintln!("{}: {:.1} s", protocol.name, started.elapsed().as_secs_f64());
        if let Some(results) = results {
            results.print(out)?;
            missed.extend(results.misses().map(|miss| format!("{}: {miss}", protocol.name)));
        }
    }
    ensure!(missed.is_empty(), "binding rules are missed:\n  {}", missed.join("\n  "));
    Ok(())
}

/// Runs what is still to do of one study. A shard or a redrawing gives no results.
fn run_study<'a>(protocol: &'a Protocol, args: &Args) -> anyhow::Result<Option<Results<'a>>> {
    let trials = protocol.trials();
    if args.quick {
        let records: Vec<Record> = trials.par_iter().map(|trial| trial.run()).collect::<Result<_, _>>()?;
        return Results::new(protocol, &records).map(Some);
    }
    let folder = args.out.as_ref().unwrap_or(&protocol.folder);
    if args.redraw {
        return figure::write(protocol, folder).map(|()| None);
    }
    let journal = Journal::new(folder, protocol)?;
    if args.restart {
        journal.discard()?;
    }
    let mut records: BTreeMap<usize, Record> = journal.read()?;
    let shard = args.shard.unwrap_or(Shard::WHOLE);
    let pending: Vec<_> = trials
        .iter()
        .filter(|trial| shard.holds(trial.number) && !records.contains_key(&trial.number))
        .collect();
    if args.merge && !pending.is_empty() {
        let (missing, first) = (pending.len(), pending[0].number);
        bail!(
            "{missing} of {} trials are missing, the first being {first}; run the remaining shards",
            trials.len()
        );
    }
    eprintln!("{}: {} trials to run, {} kept from earlier", protocol.name, pending.len(), records.len());
    let writer = journal.writer(shard)?;
    let fresh = pending.par_iter().map(|trial| {
        let entry = (trial.number, trial.run()?);
        writer.append(&entry).map(|()| entry)
    });
    records.extend(fresh.collect::<anyhow::Result<Vec<_>>>()?);
    drop(writer);
    if args.shard.is_some() {
        return Ok(None);
    }
    let results = Results::new(protocol, &records.into_values().collect::<Vec<_>>())?;
    results.write(folder)?;
    figure::write(protocol, folder)?;
    journal.discard()?;
    Ok(Some(results))
}

fn export(protocol: &Protocol, number: usize, out: &mut dyn Write) -> anyhow::Result<()> {
    let trials = protocol.trials();
    let trial = trials.iter().find(|trial| trial.number == number);
    let trial = trial.with_context(|| format!("the trials are numbered from 1 to {}", trials.len()))?;
    Ok(mfrm::write_ratings(out, &trial.dataset()?.ratings)?)
}

fn protocol_paths(study: Option<&str>) -> anyhow::Result<Vec<PathBuf>> {
    if let Some(path) = study.map(PathBuf::from).filter(|path| path.is_file()) {
        return Ok(vec![path]);
    }
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name("validation");
    let mut paths = files_in(&folder, "toml").with_context(|| format!("cannot read {}", folder.display()))?;
    if let Some(study) = study {
        let known: Vec<String> = paths.iter().map(|path| protocol::name_of(path)).collect();
        paths.retain(|path| protocol::name_of(path) == study);
        ensure!(
            !paths.is_empty(),
            "\"{study}\" is neither a file nor a study; the studies are {}",
            known.join(", ")
        );
    }
    Ok(paths)
}

#[cfg(test)]
mod tests;
