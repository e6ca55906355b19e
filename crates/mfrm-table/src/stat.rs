//! Numbers as they cross the API: finite, unbounded, or unavailable with a reason. Never NaN.

use crate::Reason;
use serde::{Deserialize, Serialize};
use std::fmt;

/// A statistic, or the reason that it does not exist.
///
/// It prints as the number, with any precision asked for, or as the reason.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Stat {
    /// The number.
    Value(Finite),
    /// There is no number.
    Unavailable(Reason),
}

/// One end of an interval.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Limit {
    /// No lower bound.
    #[serde(rename = "-Inf")]
    NegativeInfinity,
    /// No upper bound.
    #[serde(rename = "Inf")]
    Infinity,
    /// The bound.
    #[serde(untagged)]
    Value(Finite),
    /// There is no interval.
    #[serde(untagged)]
    Unavailable(Reason),
}

/// A number that is neither NaN nor infinite.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Finite(f64);

/// The coverage asked of an interval, strictly between 0 and 1. The default is 0.95.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "f64", into = "f64")]
pub struct Level(f64);

/// An interval level outside (0, 1).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LevelError(f64);

impl Finite {
    /// The number, unless it is NaN or infinite.
    pub fn new(value: f64) -> Option<Self> {
        // Adding zero turns -0.0 into 0.0.
        value.is_finite().then_some(Self(value + 0.0))
    }

    /// The number.
    pub fn get(self) -> f64 {
        self.0
    }
}

impl Stat {
    /// The number, or [`Reason::NotFinite`].
    pub fn new(value: f64) -> Self {
        Self::or(value, Reason::NotFinite)
    }

    /// The number, or `reason` if it is not finite.
    pub fn or(value: f64, reason: Reason) -> Self {
        Finite::new(value).map_or(Self::Unavailable(reason), Self::Value)
    }

    /// The number, if there is one.
    pub fn value(self) -> Option<f64> {
        self.result().ok()
    }

    /// Why there is no number, if there is none.
    pub fn reason(self) -> Option<Reason> {
        self.result().err()
    }

    /// The number or the reason, for use with `?`.
    ///
    /// # Errors
    /// The reason, when there is no number.
    pub fn result(self) -> Result<f64, Reason> {
        match self {
            Self::Value(value) => Ok(value.get()),
            Self::Unavailable(reason) => Err(reason),
        }
    }

    /// A function of the number; a reason carries over.
    pub fn map(self, function: impl FnOnce(f64) -> f64) -> Self {
        self.result().map(function).into()
    }

    /// A function of two numbers; the first reason carries over.
    pub fn zip(self, other: Self, function: impl FnOnce(f64, f64) -> f64) -> Self {
        self.result().and_then(|first| Ok(function(first, other.result()?))).into()
    }
}

impl Limit {
    /// The bound; an infinite number gives an unbounded limit.
    pub fn new(value: f64) -> Self {
        match value {
            f64::INFINITY => Self::Infinity,
            f64::NEG_INFINITY => Self::NegativeInfinity,
            _ => Stat::new(value).into(),
        }
    }

    /// The bound as a number, which is infinite for an unbounded limit.
    pub fn value(self) -> Option<f64> {
        match self {
            Self::NegativeInfinity => Some(f64::NEG_INFINITY),
            Self::Infinity => Some(f64::INFINITY),
            Self::Value(value) => Some(value.get()),
            Self::Unavailable(_) => None,
        }
    }
}

impl Level {
    /// A level such as 0.95.
    ///
    /// # Errors
    /// The level is not strictly between 0 and 1.
    pub fn new(level: f64) -> Result<Self, LevelError> {
        if level > 0.0 && level < 1.0 { Ok(Self(level)) } else { Err(LevelError(level)) }
    }

    /// The coverage.
    pub fn get(self) -> f64 {
        self.0
    }

    /// The probability in each tail of an equal-tail interval.
    pub fn tail(self) -> f64 {
        (1.0 - self.0) / 2.0
    }
}

impl Default for Level {
    fn default() -> Self {
        Self(0.95)
    }
}

impl TryFrom<f64> for Level {
    type Error = LevelError;
    fn try_from(level: f64) -> Result<Self, LevelError> {
        Self::new(level)
    }
}

/// The option `level`, for any command to flatten into its own.
#[cfg(feature = "clap")]
impl clap::Args for Level {
    fn augment_args(command: clap::Command) -> clap::Command {
        static DEFAULT: std::sync::LazyLock<String> =
            std::sync::LazyLock::new(|| Level::default().0.to_string());
        let level = clap::Arg::new("level").long("level").value_name("LEVEL").allow_negative_numbers(true);
        let level = level.help("The coverage of intervals").help_heading("Output");
        command.arg(level.value_parser(clap::value_parser!(Self)).default_value(DEFAULT.as_str()))
    }

    fn augment_args_for_update(command: clap::Command) -> clap::Command {
        Self::augment_args(command)
    }
}

#[cfg(feature = "clap")]
impl clap::FromArgMatches for Level {
    fn from_arg_matches(matches: &clap::ArgMatches) -> Result<Self, clap::Error> {
        Ok(matches.get_one("level").copied().unwrap_or_default())
    }

    fn update_from_arg_matches(&mut self, matches: &clap::ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|level| *self = level)
    }
}

impl std::str::FromStr for Level {
    type Err = Box<dyn std::error::Error + Send + Sync>;
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        Ok(Self::new(text.parse()?)?)
    }
}

impl From<Level> for f64 {
    fn from(level: Level) -> Self {
        level.0
    }
}

impl From<Reason> for Stat {
    fn from(reason: Reason) -> Self {
        Self::Unavailable(reason)
    }
}

impl From<Result<f64, Reason>> for Stat {
    fn from(result: Result<f64, Reason>) -> Self {
        result.map_or_else(Self::Unavailable, Self::new)
    }
}

impl From<Reason> for Limit {
    fn from(reason: Reason) -> Self {
        Self::Unavailable(reason)
    }
}

impl From<Stat> for Limit {
    fn from(stat: Stat) -> Self {
        match stat {
            Stat::Value(value) => Self::Value(value),
            Stat::Unavailable(reason) => Self::Unavailable(reason),
        }
    }
}

impl fmt::Display for Stat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Limit::from(*self).fmt(f)
    }
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NegativeInfinity => f.write_str("-Inf"),
            Self::Infinity => f.write_str("Inf"),
            Self::Value(value) => value.get().fmt(f),
            Self::Unavailable(reason) => write!(f, "unavailable ({reason})"),
        }
    }
}

impl fmt::Display for LevelError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the level {} is not between 0 and 1; write 95% as 0.95", self.0)
    }
}

impl std::error::Error for LevelError {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn limits_survive_json() {
        let limits = [f64::NEG_INFINITY, 0.1 + 0.2, f64::INFINITY, f64::NAN].map(Limit::new);
        let text = serde_json::to_string(&limits).unwrap();
        assert_eq!(text, r#"["-Inf",0.30000000000000004,"Inf","not_finite"]"#);
        assert_eq!(serde_json::from_str::<[Limit; 4]>(&text).unwrap(), limits);
    }

    #[test]
    fn a_reason_carries_through_arithmetic() {
        let sum = Stat::new(1.0).zip(Reason::Anchored.into(), |a, b| a + b);
        assert_eq!(sum.reason(), Some(Reason::Anchored));
        assert_eq!(Stat::new(-1.0).map(f64::sqrt).reason(), Some(Reason::NotFinite));
    }
}
