//! What one data set contributes to a study.

use serde::{Deserialize, Serialize};

/// The measures of one data set. A measure that it lacks is unavailable there, and still counted.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Record {
    pub measures: Vec<(String, Unit, Option<f64>)>,
    /// What went wrong, if anything did.
    pub failures: Vec<String>,
}

/// How a measure is summarised.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Unit {
    /// It happens in a data set or does not. Its rate has an exact binomial interval.
    Event,
    /// A proportion within a data set, such as the raters covered.
    Share,
    /// Anything else.
    Number,
}

impl Record {
    pub fn event(&mut self, name: &str, happened: impl Into<Option<bool>>) {
        self.measures.push((name.into(), Unit::Event, happened.into().map(f64::from)));
    }

    pub fn share(&mut self, name: &str, share: Option<f64>) {
        self.measures.push((name.into(), Unit::Share, share));
    }

    pub fn number(&mut self, name: &str, value: impl Into<Option<f64>>) {
        self.measures.push((name.into(), Unit::Number, value.into().filter(|value| value.is_finite())));
    }

    /// The value of a step that may fail. A failure is kept, and the trial goes on.
    pub fn attempt<T, E: std::fmt::Display>(&mut self, what: &str, result: Result<T, E>) -> Option<T> {
        result.map_err(|error| self.failures.push(format!("{what}: {error}"))).ok()
    }

    pub fn value(&self, name: &str) -> Option<f64> {
        self.measures.iter().find(|measure| measure.0 == name)?.2
    }
}

/// The proportion of outcomes that are true. One that is missing counts as false, unless all are.
pub fn share_of(outcomes: impl IntoIterator<Item = Option<bool>>) -> Option<f64> {
    let outcomes: Vec<Option<bool>> = outcomes.into_iter().collect();
    let hits = outcomes.iter().filter(|&&outcome| outcome == Some(true)).count();
    outcomes.iter().any(Option::is_some).then(|| hits as f64 / outcomes.len() as f64)
}

/// The mean, if there are any values.
pub fn mean(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let (count, sum) = values.into_iter().fold((0.0, 0.0), |(count, sum), value| (count + 1.0, sum + value));
    (count > 0.0).then(|| sum / count)
}
