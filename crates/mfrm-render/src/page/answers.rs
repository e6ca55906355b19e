//! What a coordinator needs first, in plain words.

use super::document::Answer;
use super::wording::{effect, notes, part_name, points, scale_range};
use crate::format::{
    counted, decimals_to_show, finite, fixed, grouped, interval_name, list_up_to, percent, short,
};
use mfrm_inference::Profile;
use mfrm_report::{Appraisal, Differences, Digest, Gap, Leaning, Part, RaterReview, Reliability, Verdict};

/// The opening holds this many of the notes on the fit. The rest are among the checks.
pub const LEADING_NOTES: usize = 2;
const MOST_NAMED: usize = 4;

pub fn answers(digest: &Digest, appraisal: &Appraisal) -> Vec<Answer> {
    let differences = differences(appraisal, digest.results().rater_profile());
    vec![soundness(digest, appraisal), differences, conversations(appraisal), affected(appraisal)]
}

/// What makes a rater stand out, as a sentence.
fn concerns(review: &RaterReview) -> String {
    let concerns = [
        review
            .leaning
            .is_notable()
            .then(|| format!("{} (scoring {})", review.leaning.name(), effect(review))),
        review.is_inconsistent().then(|| "inconsistent".into()),
        review.is_central().then(|| "drawn to the middle of the scale".into()),
    ];
    format!("{} is {}.", named(&review.rater), list_up_to(3, concerns.into_iter().flatten()))
}

/// A bare number does not read as a name.
fn named(rater: &str) -> String {
    if rater.parse::<f64>().is_ok_and(f64::is_finite) { format!("Rater {rater}") } else { rater.into() }
}

fn soundness(digest: &Digest, appraisal: &Appraisal) -> Answer {
    let (soundness, remarks) = (&appraisal.soundness, digest.notes_on(Part::Fit).count());
    let headline = match soundness.verdict {
        Verdict::NotReady => "No. Do not use these results yet.",
        Verdict::AssumesEqualGroups => "Only if the unlinked groups are equally able.",
        Verdict::AssumesEqualSessions => {
            "Only if this session is as strict as the one that it is anchored to."
        }
        Verdict::Cautioned => "Only with the cautions that follow.",
        Verdict::VarianceAtZero => "In part: a variance is estimated as zero.",
        Verdict::NoStandardErrors => "In part: there are no standard errors.",
        Verdict::Sound if remarks > 0 => &format!("Yes, with {}.", counted(remarks, "remark")),
        Verdict::Sound => "Yes.",
    };
    let reliability = soundness.reliability.map(|(value, band)| {
        let reading = match band {
            Reliability::High => "enough for decisions about individuals",
            Reliability::Good => "enough for most purposes",
            Reliability::Modest => "modest for decisions about individuals",
            Reliability::Low => "too low for decisions about individuals",
        };
        format!("The reliability of the persons' measures is {}, which is {reading}.", fixed(value, 2))
    });
    let more =
        (remarks > LEADING_NOTES).then(|| format!("{} more under Checks.", grouped(remarks - LEADING_NOTES)));
    let failed: Vec<&str> = appraisal.failures().map(|(part, _)| part_name(part)).collect();
    let failed = (!failed.is_empty())
        .then(|| format!("Could not be computed: {}. The reasons are under Checks.", list_up_to(9, failed)));
    Answer::new("Is the analysis sound?", headline)
        .attention(soundness.needs_attention)
        .with(
            (!soundness.needs_attention)
                .then(|| "The raters are linked, and every numerical check passed.".into()),
        )
        .with(notes(digest, Part::Caution))
        .with(notes(digest, Part::Fit).take(LEADING_NOTES).chain(more).chain(reliability).chain(failed))
}

fn differences(appraisal: &Appraisal, profile: Option<&Profile>) -> Answer {
    let answer = |headline: &str| Answer::new("How much do the raters differ?", headline);
    let answer = match &appraisal.differences.gap {
        Gap::NotReady => return answer("This cannot be said until the fit passes its checks."),
        Gap::OneRater => return answer("There is only one rater."),
        Gap::AssumedZero => answer("They were assumed to be equal."),
        Gap::Negligible => answer("No difference in severity could be found."),
        Gap::Unknown => answer("See their severities below; their effect on scores needs the persons' scores."),
        Gap::Between { points: gap, severe, lenient } => answer(&format!("By up to {}.", points(*gap))).with([format!(
            "On {}, that is the gap in an average person's score between {}, the most severe, and {}, the most lenient.",
            scale_range(appraisal.fit.ratings().scale()),
            named(severe),
            named(lenient)
        )]),
    };
    let agreement = appraisal.differences.agreement.map(|own| {
        let excess = " So large an excess suggests that their scores are not independent.";
        format!(
            "Two raters of the same work gave the same score {} of the time; the model expects {}.{}",
            percent(own.exact),
            percent(own.expected),
            if own.is_excessive { excess } else { "" }
        )
    });
    answer.with(sds(&appraisal.differences, profile)).with(agreement)
}

/// The SD of the raters beside that of the persons.
fn sds(differences: &Differences, profile: Option<&Profile>) -> Option<String> {
    let raters = differences.rater_sd?;
    let number = |value| fixed(value, decimals_to_show([raters]));
    let interval = profile.and_then(|own| {
        let (lower, upper) = finite(own.interval.lower, own.interval.upper)?;
        Some(format!(" ({} {} to {})", interval_name(own.level), number(lower), number(upper)))
    });
    let persons = differences
        .person_sd
        .map(|sd| format!(", against {} for the persons' abilities", fixed(sd, decimals_to_show([sd]))));
    let [interval, persons] = [interval, persons].map(Option::unwrap_or_default);
    Some(format!("Their severities have an SD of {} logits{interval}{persons}.", number(raters)))
}

fn conversations(appraisal: &Appraisal) -> Answer {
    const QUESTION: &str = "Who needs a conversation?";
    if appraisal.soundness.verdict == Verdict::NotReady {
        return Answer::new(QUESTION, "Nobody can be judged from this fit.");
    }
    let (raters, singled) = (&appraisal.raters, appraisal.singled_out());
    let some = |holds: fn(&RaterReview) -> bool| {
        Some(raters.iter().filter(|row| holds(row)).count())
            .filter(|&count| count > 0)
            .map(|count| counted(count, "rater"))
    };
    let gaps = [
        some(|row| row.leaning == Leaning::NotTested)
            .map(|some| format!("The severity of {some} could not be tested.")),
        some(|row| row.flag.is_none())
            .map(|_| "Consistency was not checked, because there are no diagnostics.".into()),
        some(|row| row.flag.as_ref().is_some_and(|flag| !flag.is_tested()))
            .map(|some| format!("The consistency of {some} could not be checked.")),
    ];
    let gaps = gaps.into_iter().flatten();
    if singled.is_empty() {
        let meaning = "No rater is shown to be notably severe or lenient, inconsistent, or drawn to the middle of the scale.";
        return Answer::new(QUESTION, "No rater stands out.").with([meaning.into()]).with(gaps);
    }
    let headline = match singled.len() {
        ..=MOST_NAMED => format!("{}.", list_up_to(MOST_NAMED, singled.iter().map(|row| named(&row.rater)))),
        count => format!("{} of the {} raters.", grouped(count), grouped(raters.len())),
    };
    let each = singled.iter().take(MOST_NAMED).map(|row| concerns(row));
    let meaning = singled.iter().any(|row| row.is_inconsistent());
    let meaning = meaning.then(|| "An inconsistent rater's scores stray from the other ratings of the same persons by more than chance allows.".into());
    let rest = (singled.len() > MOST_NAMED).then(|| "The table under Raters has the others.".into());
    let caution = "These are reasons to talk, not grounds to remove anyone.".to_owned();
    Answer::new(QUESTION, headline)
        .attention(true)
        .with(each.chain(rest).chain(meaning).chain(gaps).chain([caution]))
}

fn affected(appraisal: &Appraisal) -> Answer {
    const QUESTION: &str = "Who is affected?";
    let Some(impact) = appraisal.impact.as_ref().filter(|impact| impact.persons > 0) else {
        return Answer::new(QUESTION, "This cannot be said without the persons' scores.");
    };
    let shift = short(impact.notable_shift, 2);
    let side = |count: usize, verb: &str, largest: f64| {
        let persons = counted(count, "person");
        (count > 0)
            .then(|| format!("{verb} the average of {persons} by between {shift} and {}.", points(largest)))
    };
    let answer = match impact.lowered + impact.raised {
        0 => Answer::new(QUESTION, "Nobody, to any notable degree.").with([format!(
            "No person's average moved by as much as {shift} points through the raters they happened to get."
        )]),
        count => {
            Answer::new(QUESTION, format!("{} of {}.", grouped(count), counted(impact.persons, "person")))
                .attention(true)
                .with(side(impact.lowered, "Severe raters lowered", impact.largest_loss))
                .with(side(impact.raised, "Lenient raters raised", impact.largest_gain))
                .with(["Fair averages correct for this; see Persons.".into()])
        }
    };
    answer.with(appraisal.cuts.iter().take(MOST_NAMED).map(|cut| {
        let at = match cut.cut_total {
            Some(total) => format!("a total of {}", short(total, 6)),
            None => format!("the cut score of {}", short(cut.cut, 6)),
        };
        format!(
            "At {at}, fair averages move {} up and {} down, so {} reach it where {} did on raw marks.",
            counted(cut.moved_up, "person"),
            grouped(cut.moved_down),
            grouped(cut.fair_above),
            grouped(cut.raw_above)
        )
    }))
}
