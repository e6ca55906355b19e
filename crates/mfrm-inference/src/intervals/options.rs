//! Which intervals to give.

use crate::InferenceError;
use crate::integrated::FEW_RATERS;
use mfrm_design::{FacetId, Ratings};
use mfrm_estimate::Fit;
use mfrm_table::Level;
use serde::{Deserialize, Serialize};

/// How the limits of [`Intervals`](crate::Intervals) are found.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
pub enum IntervalMethod {
    /// Quantiles with the variances of the raters and of the pools integrated out. It is the default of a shared fit, and of a fixed fit with pools and at most 80 raters.
    Integrated,
    /// The estimate plus and minus a normal quantile times the standard error.
    Normal,
    /// As normal, but widened where few persons stand behind a standard error. It is the default of a
    /// pairwise fit. It is also that of a joint fit, for which it gives no limits: joint estimates are
    /// biased, often by more than their standard errors.
    Student,
}

/// Which intervals to give.
///
/// | Option | Default |
/// |---|---|
/// | [`method`](Self::method) | integrated where a fit allows it, else normal for a fixed fit, otherwise Student |
/// | [`level`](Self::level) | 0.95 |
/// | [`contrast`](Self::contrast) | none |
/// | [`contrast_facet`](Self::contrast_facet) | the raters, or else the one facet that has both labels |
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[cfg_attr(feature = "clap", command(about = None, long_about = None))]
#[non_exhaustive]
pub struct IntervalOptions {
    /// How the limits are found. By default: integrated where a fit allows it, else normal for a fixed fit, otherwise student.
    #[cfg_attr(feature = "clap", arg(long, value_enum, ignore_case = true))]
    pub method: Option<IntervalMethod>,
    /// The coverage.
    #[cfg_attr(feature = "clap", command(flatten))]
    pub level: Level,
    /// The difference A - B between two raters, or two levels of a facet; there may be several.
    #[serde(alias = "contrast")]
    #[cfg_attr(feature = "clap", arg(long = "contrast", value_name = "A,B", allow_hyphen_values = true))]
    #[cfg_attr(feature = "clap", arg(value_parser = mfrm_design::text::halves::<String>))]
    pub contrasts: Vec<[String; 2]>,
    /// The facet of the contrasts. By default it is the raters, or else the facet that has both labels.
    #[serde(alias = "facet")]
    #[cfg_attr(feature = "clap", arg(long = "facet", value_name = "NAME", requires = "contrasts"))]
    pub contrast_facet: Option<String>,
}

/// Two levels of a facet.
pub(super) type Pair = (FacetId, [usize; 2]);

impl IntervalMethod {
    /// The word for it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Integrated => "integrated",
            Self::Normal => "normal",
            Self::Student => "student",
        }
    }

    pub(super) fn default_for(fit: &Fit) -> Self {
        match fit.spec() {
            spec if spec.random_raters || spec.pools && fit.layout().pools().len() <= FEW_RATERS => {
                Self::Integrated
            }
            spec if spec.has_population() => Self::Normal,
            _ => Self::Student,
        }
    }
}

impl IntervalOptions {
    /// Chooses how the limits are found.
    #[must_use]
    pub fn method(self, method: IntervalMethod) -> Self {
        Self { method: Some(method), ..self }
    }

    /// Sets the coverage.
    #[must_use]
    pub fn level(self, level: Level) -> Self {
        Self { level, ..self }
    }

    /// Adds the difference `first - second` between two raters, or two levels of a facet.
    #[must_use]
    pub fn contrast(mut self, first: &str, second: &str) -> Self {
        self.contrasts.push([first.into(), second.into()]);
        self
    }

    /// Says which facet the labels of the contrasts belong to.
    #[must_use]
    pub fn contrast_facet(self, facet: &str) -> Self {
        Self { contrast_facet: Some(facet.into()), ..self }
    }

    pub(super) fn pairs(&self, ratings: &Ratings) -> Result<Vec<Pair>, InferenceError> {
        let facets = match &self.contrast_facet {
            None => (0..ratings.facets().len()).map(FacetId).collect(),
            Some(name) => {
                vec![ratings.find_facet(name).ok_or_else(|| mfrm_estimate::FitError::UnknownFacet {
                    name: name.clone(),
                    known: ratings.facets().iter().map(|facet| facet.name().clone()).collect(),
                })?]
            }
        };
        self.contrasts
            .iter()
            .map(|labels| find_pair(ratings, &facets, labels.each_ref().map(|label| label.trim())))
            .collect()
    }
}

fn find_pair(ratings: &Ratings, facets: &[FacetId], labels: [&str; 2]) -> Result<Pair, InferenceError> {
    let level = |facet: FacetId, side: usize| ratings.facet(facet).level(labels[side]);
    let pairs: Vec<Pair> =
        facets.iter().filter_map(|&facet| Some((facet, [level(facet, 0)?, level(facet, 1)?]))).collect();
    match pairs[..] {
        [(_, [first, second]), ..] if first == second => {
            Err(InferenceError::ContrastWithItself { label: labels[0].into() })
        }
        [pair] | [pair @ (FacetId::RATER, _), ..] => Ok(pair),
        [] => {
            let (facet, lacking) = (0..2)
                .find_map(|side| {
                    Some((*facets.iter().find(|&&facet| level(facet, side).is_some())?, 1 - side))
                })
                .unwrap_or((facets[0], 0));
            Err(InferenceError::unknown_level(ratings.facet(facet), labels[lacking]))
        }
        _ => Err(InferenceError::AmbiguousContrast {
            labels: labels.map(Into::into),
            facets: pairs.iter().map(|pair| ratings.facet(pair.0).name().clone()).collect(),
        }),
    }
}
