//! Why a model cannot be fitted.

use crate::method::Method;
use mfrm_design::text::{list, quote};
use mfrm_table::Label;

/// Why a model cannot be fitted, or a fit cannot give what was asked.
#[derive(Clone, Debug, PartialEq, serde::Serialize, thiserror::Error)]
#[serde(tag = "code", rename_all = "snake_case")]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its variant and fields mean")]
pub enum FitError {
    #[error("the fit was cancelled")]
    Cancelled,
    #[error("`{option}` does not apply to `method = {method}`; leave it out, or use `method = {methods}`")]
    OptionForOtherMethod { option: &'static str, method: Method, methods: &'static str },
    #[error("`{option}` is {value}, and must be {range}")]
    OptionOutOfRange { option: &'static str, value: f64, range: &'static str },
    #[error("there is no facet {}; the facets are {}. Name a further column with `facet`", quote(name), list(.known))]
    UnknownFacet { name: String, known: Vec<Label> },
    #[error("`{option}` cannot use the raters when they are random; use `method = fixed`")]
    RandomRaters { option: &'static str },
    #[error(
        "the covariate {} cannot be told from {}; leave one of them out",
        list(.covariates),
        if !.facets.is_empty() { format!("the facet {}", list(.facets)) } else if .covariates.len() > 1 { "each other".into() } else { "the mean of ability, as it is the same for all who have scores".into() }
    )]
    CovariatesConfounded { covariates: Vec<Label>, facets: Vec<Label> },
    #[error("the fit's model has no {variance} SD")]
    NoSuchVariance { variance: &'static str },
    #[error("an interaction needs two different facets, and {} is given twice", quote(facet))]
    InteractionWithItself { facet: Label },
    #[error(
        "the interaction has {terms} terms, and the limit is {limit}; use `bias()` to screen that many pairs"
    )]
    InteractionTooLarge { terms: usize, limit: usize },
    #[error("the interaction cannot be estimated, because {} {problem}; fit without it and use `bias()`", list(.pairs))]
    InteractionCells { pairs: Vec<Label>, problem: &'static str },
    #[error(
        "the model has {parameters} step parameters, and the limit is {limit}; use one rating scale or fewer categories"
    )]
    TooManySteps { parameters: usize, limit: usize },
    #[error(
        "only {found} person has scores that say anything about the model, and a fit needs at least 2; to score a few persons, use a saved fit with `score()`"
    )]
    TooFewPersons { found: usize },
    #[error(
        "the number of raters to estimate is {found}, so the spread of raters cannot be estimated; use `method = fixed`, or give `rater_sd`"
    )]
    TooFewRaters { found: usize },
    #[error("every score is {score}, and a fit needs at least two categories; check `score`")]
    OneCategory { score: String },
    #[error(
        "no ratings are left once levels and persons with only lowest or only highest scores are set aside; more varied ratings are needed"
    )]
    NothingToEstimate,
    #[error(
        "the facet {} has the one level {}, so it has no effect to estimate; leave it out of `facet`",
        quote(facet),
        quote(level)
    )]
    OneLevel { facet: Label, level: Label },
    #[error(
        "the raters form {} subsets that share no person, {}, so their severities cannot be compared. Have some persons marked across subsets, or link them with `anchors`{}",
        .subsets.len(), subsets_text(.subsets),
        if *.has_population { "; or assume equally able groups with `allow_disconnected`" } else { "" }
    )]
    Disconnected { has_population: bool, subsets: Vec<Vec<Label>> },
    #[error(
        "{} so the ratings cannot tell these effects apart. Drop a facet, anchor some of its levels, or add ratings that cross them{}",
        confounded_text(.facets),
        if *.random_raters { "" } else { "; `method = shared` can also separate a facet from the raters" }
    )]
    Confounded { random_raters: bool, facets: Vec<(Label, Vec<Label>)> },
    #[error(
        "no finite estimate exists for {}: the scores on one side are always as high or as low as they can be. {remedy}",
        unbounded_text(.facets, .scores, *.interacts)
    )]
    Unbounded { facets: Vec<(Label, Vec<Label>)>, scores: Vec<Label>, interacts: bool, remedy: &'static str },
    #[error(
        "no rating that informs the fit has the score {}, and pairs of ratings cannot place the steps across an unused category. Use `steps = smooth`, or another `method`, which keeps it with probability zero, or close the gap by listing the other scores in `scale`",
        list(.unused)
    )]
    StepsAcrossGap { unused: Vec<Label> },
    #[error(
        "no person has two ratings to compare, and `method = pairwise` works from such pairs; use `method = shared` or fixed"
    )]
    NoPairs,
    #[error(
        "there are more than {limit} {what}, the limit of `method = pairwise`; use `method = joint` or fixed"
    )]
    TooManyPairs { what: &'static str, limit: u64 },
    #[error(
        "anchors already set the origin of {}; leave out `uncentred`, or name a facet without anchors",
        quote(facet)
    )]
    UncentredAnchors { facet: Label },
    #[error(
        "{source_name} has no row with a number under \"estimate\" or \"threshold\", so it anchors nothing"
    )]
    NoAnchors { source_name: String },
    #[error("the fit is not ready, so nothing is derived from it: {failure}")]
    NotReady { failure: &'static str },
    #[error(
        "the anchors come from scores in steps of {anchors}, and these ratings are in steps of {ratings}, so their logits differ; declare the same `scale` for both"
    )]
    AnchorSpacing { anchors: f64, ratings: f64 },
    #[error("the anchor for {what} names nothing in these ratings; correct or remove it")]
    UnknownAnchor { what: String },
    #[error("the anchor for {what} {problem}")]
    BadAnchor { what: String, problem: &'static str },
    #[error("the likelihood is not finite at the starting values; check the anchors and any known SD")]
    NotFinite,
    #[error("{what} needs a fit by `method = {methods}`, and this one is by `method = {method}`")]
    WrongMethod { what: &'static str, method: Method, methods: &'static str },
    #[error("the saved fit is damaged: {problem}; fit the ratings again")]
    Damaged { problem: &'static str },
}

fn subsets_text(subsets: &[Vec<Label>]) -> String {
    list(subsets.iter().map(|raters| format!("({})", list(raters))))
}

fn levels_text(facets: &[(Label, Vec<Label>)]) -> Vec<String> {
    facets.iter().map(|(facet, levels)| format!("{} ({})", quote(facet), list(levels))).collect()
}

fn unbounded_text(facets: &[(Label, Vec<Label>)], scores: &[Label], interacts: bool) -> String {
    let mut named = levels_text(facets);
    named.extend((!scores.is_empty()).then(|| format!("the steps into {}", list(scores))));
    match (named.is_empty(), interacts) {
        (false, _) => named.join(" and "),
        (true, true) => "the interaction".into(),
        // A step beside an unused category has no name, but its rise can run away.
        (true, false) => "the steps across unused categories".into(),
    }
}

fn confounded_text(facets: &[(Label, Vec<Label>)]) -> String {
    let named = levels_text(facets);
    match named.as_slice() {
        [] => "the steps are confounded with ability,".into(),
        [only] => format!("{only} is confounded with the persons or the steps,"),
        _ => format!("{} are confounded,", named.join(" and ")),
    }
}

impl From<mfrm_table::Cancelled> for FitError {
    fn from(_: mfrm_table::Cancelled) -> Self {
        Self::Cancelled
    }
}
