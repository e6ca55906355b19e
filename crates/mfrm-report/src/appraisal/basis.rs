//! What each interval among the results means.

use crate::Results;
use mfrm_design::FacetId;
use mfrm_estimate::Fit;
use mfrm_inference::{Interval, IntervalMethod, Intervals};
use mfrm_table::{Level, Table};

const NORMAL: &str = "The estimate give or take a multiple of its standard error.";
const STUDENT: &str =
    "The estimate give or take a multiple of its standard error, widened where it rests on few persons.";
const NOT_A_DIFFERENCE: &str = "It is not for a difference between two.";

/// One kind of interval, with its meaning and what it leaves out.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct IntervalBasis {
    /// What it is an interval for.
    pub target: &'static str,
    /// The table that has its limits.
    pub table: &'static str,
    /// Its coverage.
    pub level: Level,
    /// What it means.
    pub interval: &'static str,
    /// What it leaves out.
    pub limitation: &'static str,
}

pub fn of(fit: &Fit, intervals: &Intervals, results: &Results) -> Vec<IntervalBasis> {
    let mut rows = Vec::new();
    // A kind without limits has no level.
    let mut add = |target, table, level: Option<Level>, [interval, limitation]: [&'static str; 2]| {
        rows.extend(level.map(|level| IntervalBasis { target, table, level, interval, limitation }));
    };
    let fixed = match intervals.method {
        IntervalMethod::Integrated => {
            "Where the measure lies, allowing for the uncertain spread of the raters or of their piles."
        }
        IntervalMethod::Student => STUDENT,
        _ => NORMAL,
    };
    let raters = match intervals.method {
        _ if !fit.spec().is_random(FacetId::RATER) => {
            [fixed, "It is about these raters, not about others who might replace them."]
        }
        IntervalMethod::Integrated => [
            "Where the rater's own severity lies, against the mean of the population that the raters came from. It allows for not knowing that population's spread.",
            "A chosen panel may not represent that population.",
        ],
        _ => [
            "The rater's own severity, give or take a multiple of its prediction error.",
            "It takes the spread of the raters as known.",
        ],
    };
    let level = intervals.level;
    add("A rater", "rater_review", limited(level, intervals.raters.iter().map(|row| row.interval)), raters);
    let steps = limited(level, intervals.steps.iter().map(|row| row.interval));
    add("A level or step", "steps", steps, [fixed, NOT_A_DIFFERENCE]);
    let meaning = [
        "Where the severity of one more rater from the same population would lie.",
        "With few raters it is wide, however many ratings they gave.",
    ];
    let replacement = results.replacement().and_then(|(interval, level)| limited(level, [interval]));
    add("A new rater", "replacement", replacement, meaning);
    let meaning = [
        "The values that a likelihood ratio test would not reject, with everything else refitted.",
        "Near zero it errs on the wide side.",
    ];
    let profile = results.profile().and_then(|own| limited(own.level, [own.interval]));
    add(
        if results.rater_profile().is_some() { "The raters' SD" } else { "An SD" },
        "profile_interval",
        profile,
        meaning,
    );
    if let Some(scores) = results.scores() {
        let posterior = "The central part of the posterior distribution of the person's ability.";
        let meaning = [
            if fit.spec().has_population() { posterior } else { NORMAL },
            "It is in logits, takes the calibration as known, and decides nothing.",
        ];
        let has_limits = scores.persons.iter().any(|row| row.lower.value().is_some());
        add("A person", "persons", has_limits.then_some(scores.level), meaning);
        let meaning = [
            "Where the mean fair mark of such persons lies. It allows for the raters that they share.",
            NOT_A_DIFFERENCE,
        ];
        let mut groups = scores.marking.iter().flat_map(|marking| &marking.groups);
        add(
            "A group",
            "groups",
            groups.any(|row| row.fair_lower.value().is_some()).then_some(scores.level),
            meaning,
        );
        let meaning = [
            "The true marks from which the raw one would be no surprise, allowing for halo and for doubt about the raters.",
            "It is about this work. Another day or another task may differ more.",
        ];
        let has_limits = scores.persons.iter().any(|row| row.fair_lower.value().is_some());
        add("A fair mark", "results", has_limits.then_some(scores.level), meaning);
    }
    let meaning = [
        "A rater's interval, from the errors made in refitting simulated ratings.",
        "A limit is unbounded when too many refits failed.",
    ];
    let bootstrap =
        results.bootstrap().and_then(|own| limited(own.level(), own.raters().iter().map(|row| row.interval)));
    add("The bootstrap", "bootstrap_raters", bootstrap, meaning);
    rows
}

pub fn table(rows: &[IntervalBasis]) -> Table {
    Table::of("interval_basis", rows)
        .column("target", |row| row.target)
        .column("table", |row| row.table)
        .column("level", |row| row.level)
        .column("interval", |row| row.interval)
        .column("limitation", |row| row.limitation)
        .finish()
}

/// The level, if any of the intervals has limits.
fn limited(level: Level, intervals: impl IntoIterator<Item = Interval>) -> Option<Level> {
    intervals.into_iter().any(|interval| interval.lower.value().is_some()).then_some(level)
}
