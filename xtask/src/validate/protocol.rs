//! Protocol files, and the trials that they ask for. docs/validation.md lists their keys.

use super::record::Record;
use super::rule::{Rule, Size};
use super::studies::{self, Dataset, Study};
use super::summary::Unavailable;
use anyhow::{Context, ensure};
use mfrm::simulate::{Simulated, Stream};
use mfrm::{Model, Simulation};
use serde::Deserialize;
use serde_json::{Map, Value};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// Every trial's record is held in memory at the end.
const MOST_TRIALS: usize = 10_000_000;

type Options = Map<String, Value>;

/// A checked protocol.
pub struct Protocol {
    /// The file's name, without its extension.
    pub name: String,
    pub folder: PathBuf,
    pub text: String,
    pub title: String,
    pub size: Size,
    pub unavailable: Unavailable,
    /// The measures to draw.
    pub figure: Vec<String>,
    /// A value to mark in the figure.
    pub reference: Option<f64>,
    pub conditions: Vec<Condition>,
    pub rules: Vec<Rule>,
}

/// One row of a study's design.
pub struct Condition {
    pub name: String,
    /// What rules call this condition and others like it.
    pub group: Option<String>,
    /// Another program's figure for each of some measures.
    pub published: BTreeMap<String, f64>,
    pub replicates: Vec<u32>,
    seed: u64,
    generator: Generator,
    rater_draws: Option<u16>,
    simulation: Simulation,
    model: Model,
    study: Box<dyn Study>,
}

/// One data set of one condition.
pub struct Trial<'a> {
    /// Counted from 1, through the conditions in order.
    pub number: usize,
    pub condition: &'a Condition,
    pub replicate: u32,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Generator {
    #[default]
    Chacha,
    R,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ProtocolFile {
    title: String,
    kind: String,
    datasets: u32,
    quick_datasets: Option<usize>,
    seed: u32,
    seed_step: Option<u32>,
    #[serde(default)]
    generator: Generator,
    #[serde(default)]
    unavailable: Unavailable,
    figure: Vec<String>,
    reference: Option<f64>,
    #[serde(default)]
    simulation: Options,
    #[serde(default)]
    model: Options,
    #[serde(default)]
    settings: Options,
    /// Settings that only a quick run uses.
    #[serde(default)]
    quick_settings: Options,
    #[serde(rename = "condition")]
    conditions: Vec<ConditionFile>,
    #[serde(default, rename = "rule")]
    rules: Vec<Rule>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct ConditionFile {
    name: String,
    group: Option<String>,
    datasets: Option<u32>,
    replicates: Option<Vec<u32>>,
    rater_draws: Option<u16>,
    simulation: Options,
    model: Options,
    settings: Options,
    published: BTreeMap<String, f64>,
}

impl Protocol {
    pub fn read(path: &Path, size: Size) -> anyhow::Result<Self> {
        let parse = || Self::parse(path, std::fs::read_to_string(path)?, size);
        parse().with_context(|| format!("in protocol {}", path.display()))
    }

    fn parse(path: &Path, text: String, size: Size) -> anyhow::Result<Self> {
        let file: ProtocolFile = toml::from_str(&text)?;
        let trials: usize =
            file.conditions.iter().map(|own| own.datasets.unwrap_or(file.datasets) as usize).sum();
        ensure!(trials <= MOST_TRIALS, "it has {trials} data sets, and the limit is {MOST_TRIALS}; split it");
        ensure!(
            !file.conditions.is_empty() && !file.figure.is_empty(),
            "it needs a condition and a measure to draw"
        );
        let mut conditions: Vec<Condition> = Vec::new();
        for (number, own) in (1..).zip(&file.conditions) {
            let is_new = !own.name.is_empty() && conditions.iter().all(|earlier| earlier.name != own.name);
            ensure!(is_new, "condition {number} needs a name of its own");
            let condition = Condition::new(&file, own, number, size);
            conditions.push(condition.with_context(|| format!("in condition \"{}\"", own.name))?);
        }
        let groups: Vec<&String> = conditions.iter().flat_map(|condition| &condition.group).collect();
        for (number, rule) in (1..).zip(&file.rules) {
            rule.check(&groups).with_context(|| format!("in rule {number}"))?;
        }
        let ProtocolFile { title, unavailable, figure, reference, rules, .. } = file;
        let (name, folder) = (name_of(path), path.with_file_name("."));
        Ok(Self { name, folder, text, title, size, unavailable, figure, reference, conditions, rules })
    }

    /// Where one of the study's files lies.
    pub fn file(&self, folder: &Path, ending: &str) -> PathBuf {
        folder.join(format!("{}.{ending}", self.name))
    }

    pub fn trials(&self) -> Vec<Trial<'_>> {
        let pairs = self
            .conditions
            .iter()
            .flat_map(|own| own.replicates.iter().map(move |&replicate| (own, replicate)));
        (1..)
            .zip(pairs)
            .map(|(number, (condition, replicate))| Trial { number, condition, replicate })
            .collect()
    }
}

impl Condition {
    fn new(file: &ProtocolFile, own: &ConditionFile, number: u64, size: Size) -> anyhow::Result<Self> {
        let simulation: Simulation = serde_json::from_value(overlay([&file.simulation, &own.simulation]))?;
        let model: Model = serde_json::from_value(overlay([&file.model, &own.model]))?;
        model.check()?;
        let all = || (1..=own.datasets.unwrap_or(file.datasets)).collect();
        let mut replicates: Vec<u32> = own.replicates.clone().unwrap_or_else(all);
        let mut settings = vec![&file.settings, &own.settings];
        if size == Size::Quick {
            replicates.truncate(file.quick_datasets.unwrap_or(2));
            settings.push(&file.quick_settings);
        }
        let condition = Self {
            name: own.name.clone(),
            group: own.group.clone(),
            published: own.published.clone(),
            replicates,
            seed: u64::from(file.seed) + u64::from(file.seed_step.unwrap_or(1)) * number,
            generator: file.generator,
            rater_draws: own.rater_draws,
            simulation,
            model,
            study: studies::load(&file.kind, overlay(settings))?,
        };
        // Drawing one data set finds every fault of the design.
        condition.draw(*condition.replicates.iter().max().context("it needs at least one data set")?)?;
        Ok(condition)
    }

    /// A replicate's ratings, and what is left of its stream.
    fn draw(&self, replicate: u32) -> anyhow::Result<(Simulated, Stream)> {
        let mut stream = Stream::new(self.seed, replicate.into());
        let simulated = match self.generator {
            Generator::Chacha => self.simulation.draw(&mut stream)?,
            Generator::R => {
                let seed =
                    i32::try_from(self.seed + u64::from(replicate)).context("the seed is too large for R")?;
                let draws = self.rater_draws.unwrap_or(self.simulation.raters as u16);
                self.simulation.generate_as_r(seed.cast_unsigned(), draws)?
            }
        };
        Ok((simulated, stream))
    }
}

impl Trial<'_> {
    pub fn dataset(&self) -> anyhow::Result<Dataset<'_>> {
        let Condition { simulation, model, .. } = self.condition;
        let (Simulated { ratings, truth, .. }, mut stream) = self.condition.draw(self.replicate)?;
        Ok(Dataset { simulation, model, ratings, truth, seed: stream.seed() })
    }

    /// Draws and analyses the data set. A failed analysis is part of the record, and no error.
    pub fn run(&self) -> anyhow::Result<Record> {
        let mut record = Record::default();
        if let Err(error) = self.condition.study.run(&self.dataset()?, &mut record) {
            record.failures.push(format!("{error:#}"));
        }
        Ok(record)
    }
}

pub fn name_of(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into()
}

/// The options of all the layers, later ones replacing earlier ones.
fn overlay<'a>(layers: impl IntoIterator<Item = &'a Options>) -> Value {
    Value::Object(layers.into_iter().flat_map(Options::clone).collect())
}
