//! Times our fits and the peers' on the same files, in one run.
//!
//! Every time is that of the fit alone, without starting a program or reading the file. The peers use
//! one thread, so the ratios are those of our one-thread times.

use anyhow::{Context, ensure};
use mfrm::simulate::Design;
use mfrm::{Columns, Model, Ratings, Simulation, Table};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

/// A fit is repeated for at least this long, and the median counts.
const TIMING: Duration = Duration::from_millis(500);
/// A peer's short fit is repeated, in a new process each time, and its fastest run counts.
const PEER_RUNS: usize = 3;
/// The design, persons, raters, and criteria (and as many categories). Each person has two raters.
const SIZES: [(Design, usize, usize, usize); 5] = [
    (Design::Rotating, 240, 6, 3),
    (Design::Rotating, 240, 24, 3),
    (Design::RandomPairs, 2000, 40, 5),
    (Design::RandomPairs, 10_000, 100, 5),
    (Design::RandomPairs, 100_000, 1000, 5),
];
/// TMB needs a minute and gigabytes for this many ratings.
const MOST_FOR_TMB: usize = 20_000;

/// Time our fits beside those of TMB, mirt and lme4
///
/// R needs TMB, lme4 and jsonlite; Python needs mirt and pandas. The first TMB run compiles its
/// template, for a few minutes.
#[derive(clap::Args)]
pub struct Args {
    /// The command that runs an R script
    #[arg(long, default_value = "Rscript")]
    rscript: String,
    /// The command that runs a Python script
    #[arg(long, default_value = "python3")]
    python: String,
    /// The folder of reference data, for the real data sets
    #[arg(long)]
    reference: Option<PathBuf>,
    /// Leave out the data sets with more ratings than this
    #[arg(long, default_value_t = 1_000_000)]
    most_ratings: usize,
    /// Time only these peers
    #[arg(long, value_enum, value_delimiter = ',')]
    only: Vec<Peer>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Peer {
    /// With halo and pools.
    FullTmb,
    Tmb,
    Mirt,
    Lmer,
}

struct Row {
    data: String,
    model: Model,
    peer: Peer,
    theirs: f64,
    one_thread: f64,
    all_threads: f64,
    /// Our log-likelihood less theirs, where the model is the same.
    gap: Option<f64>,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let folder = tempfile::tempdir()?;
    let mut rows = Vec::new();
    for (data, ratings, peers) in data_sets(args)?.into_iter().filter(|set| set.1.len() <= args.most_ratings)
    {
        let file = folder.path().join("ratings.csv");
        write_for_peers(&file, &ratings)?;
        for &peer in peers.iter().filter(|peer| args.only.is_empty() || args.only.contains(peer)) {
            eprintln!("{data}: {}", peer.name());
            let (theirs, log_likelihood) = peer.time(args, &file)?;
            let own = match peer {
                Peer::FullTmb => Model::shared_raters(),
                Peer::Tmb | Peer::Lmer => Model::shared_raters().plain(),
                Peer::Mirt => Model::fixed_raters().plain(),
            };
            // TMB cannot fit the larger sets, so there the shared fit stands beside mirt's simpler one.
            let is_large = peer == Peer::Mirt && !peers.contains(&Peer::Tmb);
            let beside = (is_large || peer == Peer::FullTmb).then(|| Model::shared_raters().plain());
            for (same, model) in
                [(peer != Peer::Lmer, own)].into_iter().chain(beside.map(|model| (false, model)))
            {
                let (one_thread, ours) = rayon::ThreadPoolBuilder::new()
                    .num_threads(1)
                    .build()?
                    .install(|| time(&model, &ratings))?;
                let all_threads = time(&model, &ratings)?.0;
                rows.push(Row {
                    data: data.clone(),
                    model,
                    peer,
                    theirs,
                    one_thread,
                    all_threads,
                    gap: same.then_some(ours - log_likelihood),
                });
            }
        }
    }
    let table = Table::of("peers", &rows)
        .column("data", |row| &row.data)
        .column("ours", |row| row.model.method.name())
        .column("plain", |row| row.model.plain)
        .column("peer", |row| row.peer.name())
        .column("peer_ms", |row| 1e3 * row.theirs)
        .column("one_thread_ms", |row| 1e3 * row.one_thread)
        .column("all_threads_ms", |row| 1e3 * row.all_threads)
        .column("ratio", |row| row.theirs / row.one_thread)
        .column("log_likelihood_gap", |row| row.gap);
    Ok(mfrm::write_terminal(std::io::stdout(), &[table.finish()], mfrm::io::Length::Whole)?)
}

fn data_sets(args: &Args) -> anyhow::Result<Vec<(String, Ratings, &'static [Peer])>> {
    let mut sets = Vec::new();
    for (design, persons, raters, criteria) in SIZES {
        let simulation =
            Simulation { design, persons, raters, criteria, categories: criteria, ..Simulation::default() };
        let ratings = simulation.generate(1)?.ratings;
        let peers: &[Peer] =
            if ratings.len() <= MOST_FOR_TMB { &[Peer::Tmb, Peer::Mirt] } else { &[Peer::Mirt] };
        sets.push((format!("{} ratings, {raters} raters", ratings.len()), ratings, peers));
    }
    for (design, persons, raters, criteria) in SIZES.into_iter().take(2) {
        let real = Simulation {
            design,
            persons,
            raters,
            criteria,
            categories: criteria,
            halo_sd: 0.8,
            pile_sd: 0.65,
            ..Simulation::default()
        };
        let ratings = real.generate(1)?.ratings;
        sets.push((
            format!("{} ratings, {raters} raters, halo and piles", ratings.len()),
            ratings,
            &[Peer::FullTmb],
        ));
    }
    if let Some(folder) = &args.reference {
        for name in ["halo_and_schools", "sirt_ratings1", "ptam4"] {
            let ratings =
                mfrm::read(folder.join(format!("data/{name}.csv")), &Columns::default().facet("criterion"))?;
            sets.push((name.into(), ratings, &[Peer::FullTmb]));
        }
        let example =
            mfrm::read(folder.join("data/example_core.csv"), &Columns::default().facet("criterion"))?;
        sets.insert(0, ("example_core".into(), example, &[Peer::Tmb, Peer::Mirt]));
        sets.push((
            "insteval".into(),
            mfrm::read(folder.join("data/insteval.csv"), &Columns::default())?,
            &[Peer::Lmer],
        ));
    }
    Ok(sets)
}

/// The four columns that the scripts expect, as numbers.
fn write_for_peers(file: &Path, ratings: &Ratings) -> anyhow::Result<()> {
    let rows: Vec<usize> = (0..ratings.len()).collect();
    let table = Table::of("ratings", &rows)
        .column("person", |&row| ratings.persons().codes()[row])
        .column("rater", |&row| ratings.raters().codes()[row])
        .column("criterion", |&row| ratings.facets().get(1).map_or(0, |facet| facet.codes()[row]))
        .column("score", |&row| u32::from(ratings.categories()[row]));
    Ok(mfrm::write_csv(std::fs::File::create(file)?, &table.finish())?)
}

/// The median seconds of a whole fit, and its log-likelihood.
fn time(model: &Model, ratings: &Ratings) -> anyhow::Result<(f64, f64)> {
    let (start, mut times) = (Instant::now(), Vec::new());
    loop {
        let before = Instant::now();
        let fit = model.fit(ratings)?;
        times.push(before.elapsed());
        ensure!(fit.is_ready(), "our fit is not ready");
        if start.elapsed() > TIMING {
            times.sort();
            return Ok((
                times[times.len() / 2].as_secs_f64(),
                fit.log_likelihood().value().context("no log-likelihood")?,
            ));
        }
    }
}

impl Peer {
    fn name(self) -> &'static str {
        match self {
            Self::FullTmb => "TMB, default model",
            Self::Tmb => "TMB",
            Self::Mirt => "mirt",
            Self::Lmer => "lmer",
        }
    }

    /// The seconds that the peer's fit took, and its log-likelihood.
    fn time(self, args: &Args, file: &Path) -> anyhow::Result<(f64, f64)> {
        let mut best = self.run_once(args, file)?;
        let runs = if best.0 < 5.0 { PEER_RUNS } else { 1 };
        for _ in 1..runs {
            best.0 = best.0.min(self.run_once(args, file)?.0);
        }
        Ok(best)
    }

    fn run_once(self, args: &Args, file: &Path) -> anyhow::Result<(f64, f64)> {
        let (runner, script, before, after): (_, _, &[&str], &[&str]) = match self {
            Self::FullTmb => (&args.rscript, "full_model.R", &[], &["halo+pool", "0.35", "9", "0.55"]),
            Self::Tmb => (&args.rscript, "peers.R", &["tmb"], &["121"]),
            Self::Lmer => (&args.rscript, "peers.R", &["lmer"], &[]),
            Self::Mirt => (&args.python, "peer_mirt.py", &[], &[]),
        };
        let mut words = runner.split_whitespace();
        let mut command = Command::new(words.next().context("an empty command")?);
        command
            .args(words)
            .arg(Path::new(env!("CARGO_MANIFEST_DIR")).join("peers").join(script))
            .args(before)
            .arg(file)
            .args(after);
        command
            .envs(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "RAYON_NUM_THREADS"].map(|name| (name, "1")));
        let output = command
            .output()
            .with_context(|| format!("cannot run `{runner}`; name it with --rscript or --python"))?;
        ensure!(
            output.status.success(),
            "{} failed: {}",
            self.name(),
            String::from_utf8_lossy(&output.stderr)
        );
        let text = String::from_utf8_lossy(&output.stdout);
        let report: serde_json::Value = serde_json::from_str(text.lines().last().unwrap_or_default())?;
        report["wall_seconds"]
            .as_f64()
            .zip(report["log_likelihood"].as_f64())
            .context("the peer's report lacks its time or log-likelihood")
    }
}
