//! A protocol's decision rules.

use super::summary::Summary;
use anyhow::{bail, ensure};
use serde::Deserialize;

/// The lower bound on availability that mfrmr's qualification rule asks for.
const QUALIFYING_AVAILABILITY: f64 = 0.95;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rule {
    test: Test,
    pub measures: Vec<String>,
    /// The groups of conditions that it judges. By default it judges all.
    groups: Option<Vec<String>>,
    at_least: Option<f64>,
    at_most: Option<f64>,
    /// For `published`: the largest difference that is agreement.
    within: Option<f64>,
    /// The verdict is shown, but a miss does not fail the run.
    #[serde(default)]
    pub advisory: bool,
    /// For `every`: it is not judged in a quick run, whose settings are too coarse for it.
    #[serde(default)]
    full_only: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Test {
    /// The Monte Carlo interval reaches the band.
    Band,
    /// mfrmr's rule: the whole interval is above the band's floor, the estimate is below its ceiling,
    /// and the measure is nearly always available.
    Qualify,
    /// Every data set has the measure, and within the band.
    Every,
    /// The estimate equals the published figure.
    Published,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Holds,
    Misses,
    Qualified,
    Inconclusive,
    Adverse,
    Reproduced,
    Differs,
}

/// How much of a protocol to run.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Size {
    Full,
    Quick,
}

impl Rule {
    pub fn check(&self, used: &[&String]) -> anyhow::Result<()> {
        let has_band = self.at_least.is_some() || self.at_most.is_some();
        match self.test {
            Test::Published => {
                ensure!(self.within.is_some() && !has_band, "this test takes `within` and no band")
            }
            _ => ensure!(has_band && self.within.is_none(), "this test takes `at_least`, `at_most` or both"),
        }
        ensure!(self.band().0 <= self.band().1, "`at_least` is above `at_most`");
        if let Some(unknown) = self.groups.iter().flatten().find(|group| !used.contains(group)) {
            bail!("no condition is in the group \"{unknown}\"");
        }
        Ok(())
    }

    pub fn covers(&self, group: &Option<String>) -> bool {
        self.groups.as_ref().is_none_or(|groups| group.as_ref().is_some_and(|group| groups.contains(group)))
    }

    /// The limits, which are infinite where the rule gives none.
    pub fn band(&self) -> (f64, f64) {
        (self.at_least.unwrap_or(f64::NEG_INFINITY), self.at_most.unwrap_or(f64::INFINITY))
    }

    /// The verdict, if the rule has one. A few data sets can only settle what must hold in each.
    pub fn judge(&self, summary: &Summary, published: Option<f64>, size: Size) -> Option<Verdict> {
        let (floor, ceiling) = self.band();
        let holds = |holds| if holds { Verdict::Holds } else { Verdict::Misses };
        Some(match self.test {
            test if size == Size::Quick && (test != Test::Every || self.full_only) => return None,
            Test::Every => holds(
                summary.available == summary.datasets
                    && summary.range.is_some_and(|(least, greatest)| least >= floor && greatest <= ceiling),
            ),
            Test::Band => holds(
                summary.available > 0
                    && summary.interval.is_some_and(|(lower, upper)| upper >= floor && lower <= ceiling),
            ),
            Test::Qualify => {
                let is_available = summary.least_availability() >= QUALIFYING_AVAILABILITY;
                match summary.estimate.zip(summary.interval) {
                    Some((estimate, (lower, _))) if lower >= floor && estimate <= ceiling && is_available => {
                        Verdict::Qualified
                    }
                    Some((_, (_, upper))) if upper < floor => Verdict::Adverse,
                    _ => Verdict::Inconclusive,
                }
            }
            Test::Published => {
                let (published, within) = published.zip(self.within)?;
                let agrees = summary.estimate.is_some_and(|estimate| (estimate - published).abs() <= within);
                if agrees { Verdict::Reproduced } else { Verdict::Differs }
            }
        })
    }
}

impl Verdict {
    pub const FAILING: [Self; 4] = [Self::Misses, Self::Inconclusive, Self::Adverse, Self::Differs];

    pub fn passes(self) -> bool {
        !Self::FAILING.contains(&self)
    }

    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}
