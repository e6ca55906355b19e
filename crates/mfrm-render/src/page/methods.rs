//! What each interval means, and a paragraph for a paper.

use crate::format::{counted, fixed, interval_name, short};
use crate::record::{Record, only};
use mfrm_table::Tables;

/// Each kind of interval that the results hold, and its meaning.
pub fn intervals(tables: &Tables) -> Vec<(String, Option<String>, String)> {
    let method = |table| only(tables, table).map(|row| row.text("method"));
    let raters = match method("raters") {
        Some("integrated") => {
            "Where this rater's own severity lies, against the mean of the population that the raters came from. It allows for not knowing that population's spread."
        }
        Some(_) => {
            "Where this rater's own severity lies, against the mean of the population that the raters came from: the estimate give or take a multiple of its prediction error."
        }
        None => {
            "The estimate give or take a multiple of its standard error. It is about these raters only, not about others who might replace them."
        }
    };
    let facets = match method("steps") {
        Some("integrated") => {
            "Where the measure of a level or a step lies, allowing for the uncertain spread of the raters."
        }
        _ => "The estimate give or take a multiple of its standard error.",
    };
    let persons = match only(tables, "scoring").map(|row| row.text("estimator")) {
        Some("posterior_mean") => {
            "The central part of the posterior distribution of the person's ability. The limits of a fair average are the same limits, in scores."
        }
        _ => {
            "The estimate give or take a multiple of its standard error. The limits of a fair average are the same limits, in scores."
        }
    };
    let kinds = [
        ("rater_review", "interval_level", "A rater", raters),
        ("steps", "interval_level", "A level or step", facets),
        (
            "replacement",
            "interval_level",
            "A new rater",
            "Where the severity of one more rater from the same population would lie.",
        ),
        (
            "profile_interval",
            "interval_level",
            "The raters' SD",
            "The values that a likelihood ratio test would not reject, with everything else refitted.",
        ),
        ("persons", "interval_level", "A person", persons),
        (
            "bootstrap_raters",
            "interval_level",
            "The bootstrap",
            "A rater's interval from the errors made in refitting simulated ratings. A limit is unbounded when too many refits failed.",
        ),
    ];
    let term = |(table, level, term, meaning): (&str, &str, &str, &str)| {
        let level =
            only(tables, table)?.number(level).or_else(|| only(tables, "scoring")?.number("level"))?;
        Some((format!("{term} ({}%)", short(100.0 * level, 3)), None, meaning.to_owned()))
    };
    kinds.into_iter().filter_map(term).collect()
}

/// The data, the model, the estimator and what else was done, in the past tense.
pub fn paragraph(tables: &Tables, settings: Record, summary: Record) -> String {
    let given = |column: &str| Some(settings.text(column)).filter(|text| !text.is_empty());
    let omitted = summary.count("omitted");
    let sentences = [
        Some(format!(
            "We analysed {} of {} by {}, on a scale from {} to {}{}.",
            counted(summary.count("ratings"), "rating"),
            counted(summary.count("persons"), "person"),
            counted(summary.count("raters"), "rater"),
            settings.label("lowest_score"),
            settings.label("highest_score"),
            if omitted > 0 { format!(", leaving out {} with no score", counted(omitted, "assigned rating")) } else { String::new() },
        )),
        Some(format!(
            "We fitted a many-facet Rasch model (Linacre, 1989) with {}{}{}, using mfrm {}.",
            given("partial_credit").map_or("one rating scale".into(), |facet| format!("separate steps for each {facet} (partial credit)")),
            given("facets").map(|facets| format!(" and fixed effects of {facets}")).unwrap_or_default(),
            given("interaction").map(|facets| format!(", and an interaction of {facets}")).unwrap_or_default(),
            env!("CARGO_PKG_VERSION"),
        )),
        Some(estimator(settings.text("method")).into()),
        (settings.count("anchors") > 0).then(|| format!("We anchored {} at earlier values.", counted(settings.count("anchors"), "parameter"))),
        settings.number("rater_sd").map(|sd| format!("The SD of the raters was fixed at {}.", short(sd, 3))),
        settings.number("person_sd").map(|sd| format!("The SD of ability was fixed at {}.", short(sd, 3))),
        only(tables, "usage").filter(|usage| settings.is("allow_disconnected") && !usage.is("linked")).map(|_| {
            "Subsets that shared no person were linked by assuming one population of ability.".into()
        }),
        (!summary.is("ready")).then(|| "The fit failed a numerical check.".into()),
        only(tables, "raters").map(|row| match row.text("method") {
            "integrated" => "Intervals for the raters were integrated over the uncertainty in their variance.".into(),
            _ => "Intervals for the raters were normal approximations.".into(),
        }),
        only(tables, "profile_interval").and_then(|row| {
            let [sd, lower, upper] = [row.number("estimate")?, row.number("lower")?, row.number("upper")?].map(|value| fixed(value, 2));
            let name = interval_name(row.number("interval_level"));
            Some(format!("The SD of rater severity was {sd} logits (profile likelihood {name} {lower} to {upper})."))
        }),
        only(tables, "scoring").map(|row| match row.text("estimator") {
            "warm" => "Persons were measured by weighted likelihood (Warm, 1989).".into(),
            "posterior_mean" => "Persons were measured by their posterior means.".into(),
            _ => "Persons were measured by maximum likelihood.".into(),
        }),
        tables.get("flags").map(|_| {
            "Raters were screened for inconsistency and for overuse of the middle categories, conditionally on the persons' totals, with a familywise error rate of 5%.".into()
        }),
        only(tables, "bootstrap").map(|row| {
            format!("A parametric bootstrap used {}.", counted(row.count("planned"), "replicate"))
        }),
        tables.get("dif").map(|_| {
            "Differential item functioning was tested by analysis of variance of the standardised residuals, with Holm's adjustment.".into()
        }),
    ];
    sentences.into_iter().flatten().collect::<Vec<String>>().join(" ")
}

fn estimator(method: &str) -> &'static str {
    match method {
        "shared" => {
            "Persons and raters were crossed random effects with normal distributions, and the marginal likelihood was maximised with quadrature over ability and a Laplace approximation over severity."
        }
        "fixed" => {
            "Raters were fixed effects and ability was normally distributed; estimation was by marginal maximum likelihood."
        }
        "pairwise" => {
            "Raters were fixed effects, and estimation was by pairwise conditional maximum likelihood, which assumes nothing about the distribution of ability."
        }
        _ => "Persons and raters were fixed effects, and estimation was by joint maximum likelihood.",
    }
}
