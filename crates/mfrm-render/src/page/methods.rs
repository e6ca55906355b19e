//! A paragraph on the methods, for a paper.

use crate::format::{counted, decimals_to_show, fixed, interval_name, short};
use crate::record::{Record, only};
use mfrm_table::Tables;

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
            let [sd, lower, upper] = [row.number("estimate")?, row.number("lower")?, row.number("upper")?];
            let decimals = decimals_to_show([sd]);
            let [sd, lower, upper] = [sd, lower, upper].map(|value| fixed(value, decimals));
            let name = interval_name(row.number("interval_level"));
            Some(format!("The SD of rater severity was {sd} logits (profile likelihood {name} {lower} to {upper})."))
        }),
        only(tables, "scoring").map(|row| match row.text("estimator") {
            "warm" => "Persons were measured by weighted likelihood (Warm, 1989).".into(),
            "posterior_mean" => "Persons were measured by their posterior means.".into(),
            _ => "Persons were measured by maximum likelihood.".into(),
        }),
        only(tables, "scoring").and_then(|row| {
            let standard = match row.text("standard") {
                "own" => "all the raters and tasks",
                "inherited" => "the raters and tasks of the anchoring session",
                "zero_severity" => "a rater of severity zero",
                _ => return None,
            };
            Some(format!("Fair marks were found by true-score equating from each person's raters and tasks to {standard}."))
        }),
        tables.get("flags").map(|_| {
            "Raters were screened for inconsistency and for overuse of the middle categories, conditionally on the persons' totals, with a familywise error rate of about 5%.".into()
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
