//! Levels and steps that are held at known values, by label.

use crate::standard::Standard;
use mfrm_design::{Disguise, FacetId, Ratings, text::quote};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// Levels and steps that are held at known values.
///
/// A facet with an anchor is no longer centred: the anchors set its origin.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Anchors {
    /// The anchored levels.
    pub levels: Vec<LevelAnchor>,
    /// The anchored steps.
    pub steps: Vec<StepAnchor>,
    /// The distance between neighbouring scores in each fit that gave anchors. The ratings must have the same.
    pub(crate) spacings: Vec<f64>,
    /// The standard of the first fit that gave anchors.
    #[serde(default)]
    pub(crate) standard: Option<Arc<Standard>>,
    /// The SD of that fit's raters.
    #[serde(default)]
    pub rater_sd: Option<f64>,
    /// The SD of that fit's halo, for ratings that cannot estimate their own.
    #[serde(default)]
    pub halo_sd: Option<f64>,
}

/// The known measure of one level.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LevelAnchor {
    /// The facet's name.
    pub facet: String,
    /// The level's label.
    pub level: String,
    /// The measure, in logits.
    pub value: f64,
    /// Whether the anchor is passed over, rather than refused, when the ratings lack the level.
    pub optional: bool,
}

/// The known value of one step.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StepAnchor {
    /// The partial credit level, or none for a rating scale.
    pub scale: Option<String>,
    /// The score stepped into, as the file writes it.
    pub score: String,
    /// The score stepped from, if not the one just below. The categories between are then unused.
    pub from: Option<String>,
    /// The step in logits, or the sum of the steps crossed.
    pub value: f64,
    /// What the value is measured from.
    pub form: StepForm,
    /// Whether the anchor is passed over, rather than refused, when the ratings lack its partial credit level.
    pub optional: bool,
}

/// The two ways to write a step. On a rating scale they are the same number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StepForm {
    /// From the partial credit level's own measure.
    Centred,
    /// With that measure added.
    Threshold,
}

impl Anchors {
    /// Takes in further anchors. The first that have a standard keep it.
    pub fn merge(&mut self, other: Self) {
        self.levels.extend(other.levels);
        self.steps.extend(other.steps);
        self.spacings.extend(other.spacings);
        self.standard = self.standard.take().or(other.standard);
        self.rater_sd = self.rater_sd.or(other.rater_sd);
        self.halo_sd = self.halo_sd.or(other.halo_sd);
    }

    /// The standard that fair marks are held to, if these anchors came from a fit.
    pub fn standard(&self) -> Option<&Standard> {
        self.standard.as_deref()
    }

    /// Renames the raters as a disguise does those of `ratings`. If it renames any, the absent ones lose their labels.
    pub fn disguise(&mut self, disguise: &Disguise, ratings: &Ratings, partial_credit: Option<&str>) {
        if !disguise.renames_raters() {
            return;
        }
        let is_rater = |facet: &str| ratings.find_facet(facet) == Some(FacetId::RATER);
        let rename = |label: &mut String| {
            let own = ratings.raters().level(label.trim()).map(|rater| &ratings.raters().levels()[rater]);
            *label = own.map_or("(unnamed)".into(), |own| disguise.rater(own).to_string());
        };
        self.levels
            .iter_mut()
            .filter(|anchor| is_rater(&anchor.facet))
            .for_each(|anchor| rename(&mut anchor.level));
        self.levels.sort_by(|a, b| a.value.total_cmp(&b.value));
        if partial_credit.is_some_and(is_rater) {
            self.steps.iter_mut().flat_map(|anchor| &mut anchor.scale).for_each(rename);
            self.steps.sort_by(|a, b| a.value.total_cmp(&b.value));
        }
    }

    /// Whether nothing is anchored.
    pub fn is_empty(&self) -> bool {
        self.levels.is_empty() && self.steps.is_empty()
    }

    /// Adds the measure of one level.
    #[must_use]
    pub fn level(mut self, facet: &str, level: &str, value: f64) -> Self {
        self.levels.push(LevelAnchor { facet: facet.into(), level: level.into(), value, optional: false });
        self
    }

    /// Adds the step into `score`, on the rating scale or on one partial credit level.
    #[must_use]
    pub fn step(mut self, scale: Option<&str>, score: &str, value: f64, form: StepForm) -> Self {
        self.steps.push(StepAnchor {
            scale: scale.map(Into::into),
            score: score.into(),
            from: None,
            value,
            form,
            optional: false,
        });
        self
    }
}

impl LevelAnchor {
    pub(crate) fn describe(&self) -> String {
        format!("{} {}", self.facet, quote(&self.level))
    }
}

impl StepAnchor {
    pub(crate) fn describe(&self) -> String {
        match &self.scale {
            Some(scale) => format!("the step into {} of {}", self.score, quote(scale)),
            None => format!("the step into {}", self.score),
        }
    }
}
