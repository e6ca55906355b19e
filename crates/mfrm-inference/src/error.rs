//! Why an interval or a test cannot be given.

use crate::{Profile, ProfileStop};
use mfrm_design::text::{list, quote};
use mfrm_design::{Facet, FacetId};
use mfrm_diagnose::DiagnoseError;
use mfrm_estimate::{Fit, FitError, Method};
use mfrm_table::{Cancelled, Label};
use serde::Serialize;
use std::ops::RangeInclusive;

/// Why an interval or a test cannot be given.
#[derive(Clone, Debug, PartialEq, Serialize, thiserror::Error)]
#[serde(tag = "code", rename_all = "snake_case")]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its variant and fields mean")]
pub enum InferenceError {
    #[error("the job was cancelled")]
    Cancelled,
    #[error("`{option}` is {value}, and must be from {least} to {most}")]
    OutOfRange { option: &'static str, value: f64, least: usize, most: usize },
    #[error("{what} needs a fit by `method = shared`, and this one is by `method = {method}`")]
    NoRandomRaters { what: &'static str, method: Method },
    #[error("the number of replicates must be from {least} to {most}, not {replicates}")]
    ReplicatesOutOfRange { replicates: usize, least: usize, most: usize },
    #[error("{what} needs a fit that is ready, and this one is not: {failure}")]
    NotReady { what: &'static str, failure: &'static str },
    #[error(
        "{what} is not available, because the variance of ability is estimated as zero; add ratings, or fit again with `person_sd`"
    )]
    NoPersonVariance { what: &'static str },
    #[error("the {variance} SD was given as known, so it has no profile; fit again without giving it")]
    KnownSd { variance: &'static str },
    #[error("the profile stopped without limits, because {cause}; `intervals()` needs no refits")]
    ProfileStopped {
        cause: ProfileStop,
        #[serde(skip)]
        profile: Box<Profile>,
    },
    #[error(
        "the bootstrap needs a rater SD above zero, and this fit's is {}",
        if *.known { "given as zero; fit again without `rater_sd`" } else { "estimated as zero; `intervals()` and `profile()` still work there" }
    )]
    NoRaterVariance { known: bool },
    #[error("the bootstrap needs every rater's prediction SE, and {} has none; use `intervals()`", quote(.rater))]
    NoPredictionSe { rater: Label },
    #[error(
        "{replicates} replicates of {raters} raters make more than {limit} values to keep; ask for fewer, or use `intervals()`"
    )]
    TooManyDraws { replicates: usize, raters: usize, limit: usize },
    #[error("{} has no level {}; its levels are {}", quote(.facet), quote(.label), list(.known))]
    UnknownLevel { facet: Label, label: String, known: Vec<Label> },
    #[error("a contrast needs two different levels, and {} is given twice", quote(.label))]
    ContrastWithItself { label: String },
    #[error(
        "{} and {} are levels of more than one facet ({}); choose one with `facet`",
        quote(&.labels[0]), quote(&.labels[1]), list(.facets)
    )]
    AmbiguousContrast { labels: [String; 2], facets: Vec<Label> },
    #[error(
        "the fit has no factor {}{}; fit the ratings again with `factor = {}`",
        quote(.name), if .known.is_empty() { String::new() } else { format!(", only {}", list(.known)) }, quote(.name)
    )]
    UnknownFactor { name: String, known: Vec<Label> },
    #[error(
        "{quoted} is a facet of this fit, which may vary within a person, and DIF compares groups of persons. If it is a person attribute, fit again with `factor = {quoted}`; otherwise use `bias()`",
        quoted = quote(.facet)
    )]
    FacetAsFactor { facet: Label },
    #[error("DIF takes from 1 to {limit} factors, and {found} are given")]
    FactorCount { found: usize, limit: usize },
    #[error(
        "DIF needs two groups of at least {needed} persons, and {} has {found}; merge some of its levels, or add persons",
        quote(.factor)
    )]
    TooFewGroups { factor: Label, found: usize, needed: u32 },
    #[error(
        "the factors make {found} groups of persons, and the limit is {limit}; test fewer factors at once, or merge levels"
    )]
    TooManyGroups { found: usize, limit: usize },
    #[error(
        "DIF compares each item with the others, and only one level of {} has a measure; name another facet with `item`",
        quote(.facet)
    )]
    OneItem { facet: Label },
    #[error(transparent)]
    #[serde(untagged)]
    Fit(FitError),
    #[error(transparent)]
    #[serde(untagged)]
    Diagnose(DiagnoseError),
}

impl From<Cancelled> for InferenceError {
    fn from(_: Cancelled) -> Self {
        Self::Cancelled
    }
}

impl From<FitError> for InferenceError {
    fn from(error: FitError) -> Self {
        if matches!(error, FitError::Cancelled) { Self::Cancelled } else { Self::Fit(error) }
    }
}

impl From<DiagnoseError> for InferenceError {
    fn from(error: DiagnoseError) -> Self {
        if matches!(error, DiagnoseError::Cancelled) { Self::Cancelled } else { Self::Diagnose(error) }
    }
}

impl InferenceError {
    pub(crate) fn unknown_level(facet: &Facet, label: &str) -> Self {
        Self::UnknownLevel {
            facet: facet.name().clone(),
            label: label.into(),
            known: facet.levels().to_vec(),
        }
    }

    /// `option` is its id.
    pub(crate) fn require_within(
        option: &'static str,
        value: f64,
        range: RangeInclusive<usize>,
    ) -> Result<(), Self> {
        let (least, most) = range.into_inner();
        (least as f64..=most as f64).contains(&value).then_some(()).ok_or(Self::OutOfRange {
            option,
            value,
            least,
            most,
        })
    }

    pub(crate) fn require_random_raters(fit: &Fit, what: &'static str) -> Result<(), Self> {
        fit.spec()
            .is_random(FacetId::RATER)
            .then_some(())
            .ok_or(Self::NoRandomRaters { what, method: fit.method() })
    }

    /// Random raters, or pools.
    pub(crate) fn require_random_effects(fit: &Fit, what: &'static str) -> Result<(), Self> {
        if fit.spec().pools { Ok(()) } else { Self::require_random_raters(fit, what) }
    }

    pub(crate) fn require_ready(fit: &Fit, what: &'static str) -> Result<(), Self> {
        fit.checks().failure().map_or(Ok(()), |failure| Err(Self::NotReady { what, failure }))
    }

    /// A shared fit that is ready, and whose persons differ.
    pub(crate) fn require_sound(fit: &Fit, what: &'static str) -> Result<(), Self> {
        Self::require_random_raters(fit, what)?;
        Self::require_ready(fit, what)?;
        if fit.checks().estimated_person_variance_boundary {
            Err(Self::NoPersonVariance { what })
        } else {
            Ok(())
        }
    }
}
