//! Levels and steps that are held at known values, by label.

use serde::{Deserialize, Serialize};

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
    /// Whether nothing is anchored.
    pub fn is_empty(&self) -> bool {
        self.levels.is_empty() && self.steps.is_empty()
    }

    /// Adds the measure of one level.
    #[must_use]
    pub fn level(mut self, facet: &str, level: &str, value: f64) -> Self {
        self.levels.push(LevelAnchor { facet: facet.into(), level: level.into(), value });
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
        });
        self
    }
}

impl LevelAnchor {
    pub(crate) fn describe(&self) -> String {
        format!("{} `{}`", self.facet, self.level)
    }
}

impl StepAnchor {
    pub(crate) fn describe(&self) -> String {
        match &self.scale {
            Some(scale) => format!("the step into {} of `{scale}`", self.score),
            None => format!("the step into {}", self.score),
        }
    }
}
