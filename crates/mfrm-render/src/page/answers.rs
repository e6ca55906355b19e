//! What a coordinator needs first, in plain words.

use super::document::Answer;
use super::{notes, part_name};
use crate::format::{counted, decimals_to_show, fixed, grouped, interval_name, list_up_to, percent, short};
use crate::record::{Record, only, rows_of};
use mfrm_table::Tables;

/// The opening holds this many of the notes on the fit. The rest are among the checks.
pub const LEADING_NOTES: usize = 2;
const MOST_NAMED: usize = 4;

pub fn answers(tables: &Tables) -> Vec<Answer> {
    vec![soundness(tables), differences(tables), conversations(tables), affected(tables)]
}

/// A difference of scores, with its unit.
pub fn points(size: f64) -> String {
    format!("{} points", fixed(size.abs(), 2))
}

/// A rater's effect on scores, as a phrase.
pub fn effect(review: Record) -> String {
    match review.number("score_effect") {
        Some(effect) => {
            format!("{} {} an average rater", points(effect), if effect < 0.0 { "below" } else { "above" })
        }
        None => format!(
            "only the {} score",
            if review.text("severity") == "severe" { "lowest" } else { "highest" }
        ),
    }
}

/// What makes a rater stand out, as a sentence.
fn concerns(review: Record) -> String {
    let (word, flag) = (review.text("severity"), review.text("flag"));
    let concerns = [
        matches!(word, "severe" | "lenient").then(|| format!("{word} (scoring {})", effect(review))),
        flag.contains("inconsistent").then(|| "inconsistent".into()),
        flag.contains("central").then(|| "drawn to the middle of the scale".into()),
    ];
    format!("{} is {}.", named(review.text("rater")), list_up_to(3, concerns.into_iter().flatten()))
}

/// A bare number does not read as a name.
fn named(rater: &str) -> String {
    if rater.parse::<f64>().is_ok_and(f64::is_finite) { format!("Rater {rater}") } else { rater.into() }
}

fn is_ready(tables: &Tables) -> bool {
    only(tables, "summary").is_some_and(|summary| summary.is("ready"))
}

fn soundness(tables: &Tables) -> Answer {
    let check = |name| only(tables, "checks").is_some_and(|checks| checks.is(name));
    let cautions: Vec<String> = notes(tables, "caution").collect();
    let failed: Vec<Record> =
        rows_of(tables, "sections").filter(|row| row.text("status") == "failed").collect();
    let remarks = notes(tables, "fit").count();
    let at_boundary = check("estimated_variance_boundary") || check("estimated_person_variance_boundary");
    let estimates = || ["raters", "measures", "steps"].into_iter().flat_map(|table| rows_of(tables, table));
    let is_anchored = |row: Record| row.text("status") == "anchored";
    let has_errors =
        estimates().any(|row| row.number("se").or(row.number("prediction_se")).is_some() || is_anchored(row));
    let is_unlinked = only(tables, "settings").is_some_and(|row| row.is("allow_disconnected"))
        && only(tables, "usage").is_some_and(|usage| !usage.is("linked"));
    let headline = match () {
        () if !is_ready(tables) => "No. Do not use these results yet.".into(),
        () if !cautions.is_empty() && is_unlinked => "Only if the unlinked groups are equally able.".into(),
        () if !cautions.is_empty() => {
            "Only if this session is as strict as the one that it is anchored to.".into()
        }
        () if at_boundary => "In part: a variance is estimated as zero.".into(),
        () if !has_errors => "In part: there are no standard errors.".into(),
        () if remarks > 0 => format!("Yes, with {}.", counted(remarks, "remark")),
        () => "Yes.".into(),
    };
    let needs_attention = !cautions.is_empty() || at_boundary || !has_errors || !failed.is_empty();
    let reliability =
        rows_of(tables, "separation").next_back().and_then(|persons| persons.number("reliability"));
    let reliability = reliability.map(|value| {
        let reading = match value {
            0.9.. => "enough for decisions about individuals",
            0.8.. => "enough for most purposes",
            0.7.. => "modest for decisions about individuals",
            _ => "too low for decisions about individuals",
        };
        format!("The reliability of the persons' measures is {}, which is {reading}.", fixed(value, 2))
    });
    let more =
        (remarks > LEADING_NOTES).then(|| format!("{} more under Checks.", grouped(remarks - LEADING_NOTES)));
    let failed = (!failed.is_empty()).then(|| {
        let parts = failed.iter().map(|row| part_name(row.text("part")));
        format!("Could not be computed: {}. The reasons are under Checks.", list_up_to(9, parts))
    });
    Answer::new("Is the analysis sound?", headline)
        .attention(needs_attention)
        .with((!needs_attention).then(|| "The raters are linked, and every numerical check passed.".into()))
        .with(cautions)
        .with(notes(tables, "fit").take(LEADING_NOTES).chain(more).chain(reliability).chain(failed))
}

fn differences(tables: &Tables) -> Answer {
    const QUESTION: &str = "How much do the raters differ?";
    let effects = || {
        rows_of(tables, "rater_review")
            .filter_map(|row| Some((row.number("score_effect")?, row.text("rater"))))
    };
    let ends = effects().min_by(|a, b| a.0.total_cmp(&b.0)).zip(effects().max_by(|a, b| a.0.total_cmp(&b.0)));
    let answer = match ends {
        _ if !is_ready(tables) => return Answer::new(QUESTION, "This cannot be said until the fit passes its checks."),
        _ if rows_of(tables, "rater_review").count() == 1 => return Answer::new(QUESTION, "There is only one rater."),
        _ if only(tables, "settings").is_some_and(|row| row.number("rater_sd") == Some(0.0)) => {
            Answer::new(QUESTION, "They were assumed to be equal.")
        }
        Some((low, high)) if high.0 - low.0 < 0.005 => Answer::new(QUESTION, "No difference in severity could be found."),
        Some((low, high)) => Answer::new(QUESTION, format!("By up to {}.", points(high.0 - low.0))).with([format!(
            "On {}, that is the gap in an average person's score between {}, the most severe, and {}, the most lenient.",
            scale(tables), named(low.1), named(high.1)
        )]),
        None => Answer::new(QUESTION, "See their severities below; their effect on scores needs the persons' scores."),
    };
    let agreement =
        rows_of(tables, "agreement").next().and_then(|panel| panel.pair("exact_share", "expected_share"));
    let agreement = agreement.map(|(exact, expected)| {
        let excess = if exact - expected > 0.1 {
            " So large an excess suggests that their scores are not independent."
        } else {
            ""
        };
        format!(
            "Two raters of the same work gave the same score {} of the time; the model expects {}.{excess}",
            percent(exact),
            percent(expected)
        )
    });
    answer.with(spreads(tables).into_iter().chain(agreement))
}

fn scale(tables: &Tables) -> String {
    let ends = only(tables, "settings")
        .map(|row| (row.label("lowest_score"), row.label("highest_score")))
        .unwrap_or_default();
    format!("a scale from {} to {}", ends.0, ends.1)
}

/// The SD of the raters beside that of the persons.
fn spreads(tables: &Tables) -> Option<String> {
    let (raters, persons) = only(tables, "summary")?.pair("rater_sd", "person_sd").or_else(|| {
        let mut sds = rows_of(tables, "separation").map(|row| row.number("true_sd"));
        sds.next()?.zip(sds.next_back()?)
    })?;
    let decimals = decimals_to_show([raters]);
    let interval = only(tables, "profile_interval").and_then(|row| {
        let (lower, upper) = row.pair("lower", "upper")?;
        Some(format!(
            " ({} {} to {})",
            interval_name(row.number("interval_level")),
            fixed(lower, decimals),
            fixed(upper, decimals)
        ))
    });
    // Without a reliability, the persons' SD cannot be told from the error of their marks.
    let is_known =
        rows_of(tables, "separation").next_back().is_none_or(|row| row.number("true_sd").is_some());
    let persons =
        format!(", against {} for the persons' abilities", fixed(persons, decimals_to_show([persons])));
    Some(format!(
        "Their severities have an SD of {} logits{}{}.",
        fixed(raters, decimals),
        interval.unwrap_or_default(),
        if is_known { &persons } else { "" }
    ))
}

fn conversations(tables: &Tables) -> Answer {
    const QUESTION: &str = "Who needs a conversation?";
    if !is_ready(tables) {
        return Answer::new(QUESTION, "Nobody can be judged from this fit.");
    }
    let mut singled: Vec<Record> = rows_of(tables, "rater_review").filter(|row| row.is("discuss")).collect();
    let weight = |row: &Record| {
        row.number("score_effect").map_or(f64::INFINITY, f64::abs)
            + f64::from(u8::from(row.text("flag").contains("inconsistent")))
    };
    singled.sort_by(|a, b| weight(b).total_cmp(&weight(a)));
    let untested = rows_of(tables, "rater_review").filter(|row| row.text("flag") == "not_tested").count();
    let gap = match untested {
        _ if tables.get("flags").is_none() => {
            Some("Consistency was not checked, because there are no diagnostics.".into())
        }
        0 => None,
        _ => Some(format!("The consistency of {} could not be checked.", counted(untested, "rater"))),
    };
    let unmeasured =
        rows_of(tables, "rater_review").filter(|row| row.text("severity") == "not_tested").count();
    let unmeasured = (unmeasured > 0)
        .then(|| format!("The severity of {} could not be tested.", counted(unmeasured, "rater")));
    let gap = unmeasured.into_iter().chain(gap);
    if singled.is_empty() {
        let meaning = "No rater is shown to be notably severe or lenient, inconsistent, or drawn to the middle of the scale.";
        return Answer::new(QUESTION, "No rater stands out.").with([meaning.into()].into_iter().chain(gap));
    }
    let headline = match singled.len() {
        ..=MOST_NAMED => {
            format!("{}.", list_up_to(MOST_NAMED, singled.iter().map(|row| named(row.text("rater")))))
        }
        count => {
            format!("{} of the {} raters.", grouped(count), grouped(rows_of(tables, "rater_review").count()))
        }
    };
    let each = singled.iter().take(MOST_NAMED).map(|&row| concerns(row));
    let meaning = singled.iter().any(|row| row.text("flag").contains("inconsistent"));
    let meaning = meaning.then(|| "An inconsistent rater's scores stray from the other ratings of the same persons by more than chance allows.".into());
    let rest = (singled.len() > MOST_NAMED).then(|| "The table under Raters has the others.".into());
    let caution = "These are reasons to talk, not grounds to remove anyone.".to_owned();
    Answer::new(QUESTION, headline)
        .attention(true)
        .with(each.chain(rest).chain(meaning).chain(gap).chain([caution]))
}

fn affected(tables: &Tables) -> Answer {
    const QUESTION: &str = "Who is affected?";
    let Some(impact) = only(tables, "impact").filter(|impact| impact.count("persons") > 0) else {
        return Answer::new(QUESTION, "This cannot be said without the persons' scores.");
    };
    let (lowered, raised) = (impact.count("lowered"), impact.count("raised"));
    let shift = short(impact.number("notable_shift").unwrap_or(0.0), 2);
    let side = |count: usize, verb: &str, largest: &str| {
        let largest = points(impact.number(largest).unwrap_or(0.0));
        (count > 0).then(|| {
            format!("{verb} the average of {} by between {shift} and {largest}.", counted(count, "person"))
        })
    };
    let answer = match lowered + raised {
        0 => Answer::new(QUESTION, "Nobody, to any notable degree.").with([format!(
            "No person's average moved by as much as {shift} points through the raters they happened to get."
        )]),
        count => Answer::new(
            QUESTION,
            format!("{} of {}.", grouped(count), counted(impact.count("persons"), "person")),
        )
        .attention(true)
        .with(side(lowered, "Severe raters lowered", "largest_loss"))
        .with(side(raised, "Lenient raters raised", "largest_gain"))
        .with(["Fair averages correct for this; see Persons.".into()]),
    };
    answer.with(rows_of(tables, "cuts").take(MOST_NAMED).map(|cut| {
        let at = match cut.number("cut_total") {
            Some(_) => format!("a total of {}", cut.label("cut_total")),
            None => format!("the cut score of {}", cut.label("cut")),
        };
        format!(
            "At {at}, fair averages move {} up and {} down, so {} reach it where {} did on raw marks.",
            counted(cut.count("moved_up"), "person"),
            grouped(cut.count("moved_down")),
            grouped(cut.count("fair_above")),
            grouped(cut.count("raw_above"))
        )
    }))
}
