//! What each interval among the results means.

use mfrm_table::{Cell, Table, Tables};

const NORMAL: &str = "The estimate give or take a multiple of its standard error.";
const STUDENT: &str =
    "The estimate give or take a multiple of its standard error, widened where it rests on few persons.";

/// `interval_basis`: each kind of interval that has limits, with its meaning and what it leaves out.
pub fn interval_basis(tables: &Tables) -> Table {
    let first = |table: &str, column: &str| tables.get(table)?.cell(0, column);
    let word = |table, column| first(table, column).and_then(Cell::text);
    let fixed = match word("steps", "method") {
        Some("integrated") => "Where the measure lies, allowing for the uncertain spread of the raters.",
        Some("student") => STUDENT,
        _ => NORMAL,
    };
    let raters = match word("raters", "method") {
        Some("integrated") => (
            "Where the rater's own severity lies, against the mean of the population that the raters came from. It allows for not knowing that population's spread.",
            "A chosen panel may not represent that population.",
        ),
        Some(_) => (
            "The rater's own severity, give or take a multiple of its prediction error.",
            "It takes the spread of the raters as known.",
        ),
        None => (fixed, "It is about these raters, not about others who might replace them."),
    };
    let persons = match word("scoring", "estimator") {
        Some("posterior_mean") => "The central part of the posterior distribution of the person's ability.",
        _ => NORMAL,
    };
    let kinds = [
        ("rater_review", "A rater", raters),
        ("steps", "A level or step", (fixed, "It is not for a difference between two.")),
        (
            "replacement",
            "A new rater",
            (
                "Where the severity of one more rater from the same population would lie.",
                "With few raters it is wide, however many ratings they gave.",
            ),
        ),
        (
            "profile_interval",
            "The raters' SD",
            (
                "The values that a likelihood ratio test would not reject, with everything else refitted.",
                "Near zero it errs on the wide side.",
            ),
        ),
        (
            "persons",
            "A person",
            (persons, "It is in logits, takes the calibration as known, and decides nothing."),
        ),
        (
            "groups",
            "A group",
            (
                "Where the mean fair mark of such persons lies. It allows for the raters that they share.",
                "It is not for a difference between two.",
            ),
        ),
        (
            "results",
            "A fair mark",
            (
                "The true marks from which the raw one would be no surprise, allowing for halo and for doubt about the raters.",
                "It is about this work. Another day or another task may differ more.",
            ),
        ),
        (
            "bootstrap_raters",
            "The bootstrap",
            (
                "A rater's interval, from the errors made in refitting simulated ratings.",
                "A limit is unbounded when too many refits failed.",
            ),
        ),
    ];
    let has_limits = |table| {
        tables
            .get(table)
            .and_then(|table| table.column("lower").or(table.column("fair_lower")))
            .is_some_and(|cells| cells.iter().any(|cell| cell.number().is_some()))
    };
    let rows: Vec<_> = kinds.into_iter().filter(|kind| has_limits(kind.0)).collect();
    Table::of("interval_basis", &rows)
        .column("target", |row| row.1)
        .column("table", |row| row.0)
        .column("level", |row| first(row.0, "interval_level").or(first("scoring", "level")).cloned())
        .column("interval", |row| row.2.0)
        .column("limitation", |row| row.2.1)
        .finish()
}
