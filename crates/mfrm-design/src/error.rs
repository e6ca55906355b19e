//! Why ratings are refused.

use crate::text::{SHOWN, counted, list, list_up_to, quote};
use crate::{Culprits, Place, limits};
use mfrm_table::Label;

/// Why ratings are refused. Each message names the place and the remedy.
#[derive(Clone, Debug, PartialEq, serde::Serialize, thiserror::Error)]
#[serde(tag = "code", rename_all = "snake_case")]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message describes its variant and fields")]
pub enum DataError {
    #[error("{}", problems.iter().map(Self::to_string).collect::<Vec<_>>().join("\n"))]
    Several { problems: Vec<DataError> },

    #[error("a column name is empty; look for a stray comma in the options")]
    EmptyName,
    #[error("the column {} is given two roles; name it once", quote(column))]
    TwoRoles { column: String },
    #[error(
        "the scale {} cannot be used: {problem}. Write it like 0..4, 1..6:0.5 or poor,fair,good",
        quote(text)
    )]
    BadScale { text: String, problem: &'static str },
    #[error("{place} has {found} labels after its rater, but the columns that are named need {expected}")]
    WrongWidth { place: Place, found: usize, expected: usize },

    #[error("there are no ratings")]
    NoRatings,
    #[error("every score is missing; check that `score` names the column of scores")]
    NoScores,
    #[error(
        "{} has no label at {culprits}. Fill it in on every row (unmerge merged cells), \
         or delete rows that are not ratings",
        quote(column)
    )]
    BlankLabel { column: Label, culprits: Culprits },
    #[error(
        "the factor {} changes within a person: {} is {} at {first_place} but {} at {second_place}. \
         Correct it, or name the column with `facet` if it describes ratings and not persons",
        quote(factor), quote(person), quote(&labels[0]), quote(&labels[1]),
        first_place = places[0], second_place = places[1]
    )]
    FactorVaries { factor: Label, person: Label, labels: [Label; 2], places: Box<[Place; 2]> },
    #[error(
        "the kept column {} changes within a person: {} is {} at {first_place} but {} at {second_place}. \
         The results have one row for each person, so correct it, or leave it out of `keep`",
        quote(column), quote(person), quote(&labels[0]), quote(&labels[1]),
        first_place = places[0], second_place = places[1]
    )]
    KeptVaries { column: Label, person: Label, labels: [Label; 2], places: Box<[Place; 2]> },
    #[error(
        "the covariate {} changes within a person: {} is {} at {first_place} but {} at {second_place}. \
         Correct it, or name the column with `facet` if it describes ratings and not persons",
        quote(covariate), quote(person), quote(&labels[0]), quote(&labels[1]),
        first_place = places[0], second_place = places[1]
    )]
    CovariateVaries { covariate: Label, person: Label, labels: [Label; 2], places: Box<[Place; 2]> },
    #[error(
        "the covariate {} has no value for {}: {culprits}. Fill it in, with a word such as unknown if its \
         values are categories, or leave it out of `covariate`",
        quote(covariate), counted(culprits.count, "person")
    )]
    CovariateMissing { covariate: Label, culprits: Culprits },
    #[error(
        "the covariate {} is a number for most persons, but not at {culprits}. Correct these; if its values \
         are categories, put a letter before each number",
        quote(covariate)
    )]
    CovariateStrayWords { covariate: Label, culprits: Culprits },
    #[error(
        "the covariate {} is {} for every person, so it predicts nothing; leave it out of `covariate`",
        quote(covariate),
        quote(value)
    )]
    CovariateConstant { covariate: Label, value: Label },
    #[error(
        "the covariate {} has {levels} categories among {persons} persons ({}, ...). The limit is {}, and one \
         for every two persons. Merge them into fewer, or write them as plain numbers if they are amounts",
        quote(covariate), examples.iter().map(|label| quote(label)).collect::<Vec<_>>().join(", "),
        limits::COVARIATE_LEVELS
    )]
    CovariateLevels { covariate: Label, levels: usize, persons: usize, examples: Vec<Label> },
    #[error(
        "the score is missing for {}: {culprits}. Fill in the scores, or leave these ratings out with `missing = omit`",
        counted(culprits.count, "rating")
    )]
    MissingScores { culprits: Culprits },
    #[error(
        "the score is not a number at {culprits}. Correct it, or declare it with `missing_codes`; \
         if the scores are grades, give their order with `scale = LOWEST,...,HIGHEST`"
    )]
    NotNumbers { culprits: Culprits },
    #[error(
        "the scores are words ({}), so their order is unknown. Give it, lowest first, with \
         `scale = WORD,WORD,...`; or name the column of scores with `score`",
        list_up_to(2 * SHOWN, words.iter().map(|word| quote(word)))
    )]
    UnorderedWords { words: Vec<Label> },
    #[error(
        "the score is not on the scale {scale} at {culprits}. Correct it, declare it with `missing_codes`, \
         or change `scale`"
    )]
    OffScale { scale: String, culprits: Culprits },
    #[error(
        "-1 is the only negative score, at {culprits}. If it is a score, declare the scale with \
         `scale = {scale}`; if it means missing, say so with `missing_codes = -1`"
    )]
    LoneMinusOne { scale: String, culprits: Culprits },
    #[error(
        "the scores go in steps of {spacing}, except at {culprits}. Correct these, or declare them with \
         `missing_codes`; if they are real scores, declare the scale with `scale = {scale}`"
    )]
    StraySpacing { spacing: f64, scale: String, culprits: Culprits },
    #[error(
        "most scores run from {lowest} to {highest}, and unused categories lie between them and {culprits}. \
         Correct these, or declare them with `missing_codes`; if they are real scores, declare the scale \
         with `scale = {scale}`"
    )]
    StrayScores { lowest: f64, highest: f64, scale: String, culprits: Culprits },
    #[error(
        "the same person, rater and facet levels come again in {}{}: {}. {}",
        counted(*count, "rating"), agreement(*count, *conflicting),
        pair_list(pairs, *count), repeats_remedy(told_apart_by)
    )]
    Repeated {
        count: usize,
        /// How many of the repeats have another score than the first rating.
        conflicting: usize,
        /// The first rating and its repeat, for up to a thousand repeats.
        pairs: Vec<[Place; 2]>,
        /// Unused columns that tell them apart. A file reader fills this in.
        told_apart_by: Vec<Label>,
    },

    #[error("there are more than {} ratings, which is the limit; split the input", limits::RATINGS)]
    TooManyRatings,
    #[error("{found} facets, factors or covariates are named, and the limit is {}", limits::FACETS)]
    TooManyFacets { found: usize },
    #[error(
        "{} has more than {} different labels, which is the limit; check that the person and rater \
         columns are not swapped, and that the column is not an identifier of rows",
        quote(column),
        limits::LEVELS
    )]
    TooManyLevels { column: Label },
    #[error(
        "there are more than {} different scores ({}, ...), which is the limit; check that `score` names \
         the column of scores, or group the scores into categories",
        limits::CATEGORIES, list(examples.iter().map(|score| quote(score))).replace(" and ", ", ")
    )]
    TooManyCategories { examples: Vec<Label> },
    #[error("the ratings are inconsistent: {problem}")]
    Inconsistent { problem: &'static str },
}

impl DataError {
    /// No error, the only one, or all of them as one.
    pub(crate) fn gather(mut problems: Vec<Self>) -> Result<(), Self> {
        match problems.len() {
            0 => Ok(()),
            1 => Err(problems.remove(0)),
            _ => Err(Self::Several { problems }),
        }
    }
}

fn agreement(count: usize, conflicting: usize) -> String {
    match conflicting {
        0 => ", with the same score".into(),
        _ if conflicting == count => ", with another score".into(),
        _ => format!(", {conflicting} of them with another score"),
    }
}

fn pair_list(pairs: &[[Place; 2]], count: usize) -> String {
    let shown: Vec<_> =
        pairs.iter().take(SHOWN + 1).map(|[first, again]| format!("{again} repeats {first}")).collect();
    match count.saturating_sub(shown.len()) {
        0 => shown.join(", "),
        rest => format!("{} and {rest} more", shown.join(", ")),
    }
}

fn repeats_remedy(told_apart_by: &[Label]) -> String {
    const CHOICE: &str = "which to use with `repeats = first`, last or keep";
    match told_apart_by {
        [] => format!("Say {CHOICE}"),
        [column] => {
            format!("The column {0} tells them apart: add `facet = {0}`, or say {CHOICE}", quote(column))
        }
        columns => format!(
            "The columns {} differ between them: name those that matter with `facet`, or say {CHOICE}",
            list(columns.iter().map(|column| quote(column)))
        ),
    }
}
