//! The rules by which fair marks were made.

use crate::scoring::Rules;
use crate::{CriterionMark, GroupMean, PersonContrast};
use mfrm_design::Ratings;
use mfrm_design::text::list_up_to;
use mfrm_model::Calibration;
use mfrm_table::{Label, Note, Stat, note};
use serde::{Deserialize, Serialize};

/// How the fair marks of some [`Scores`](crate::Scores) were made, and what was derived from them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Marking {
    /// Whose raters and tasks the marks are equated to.
    pub standard: StandardKind,
    /// What an average is multiplied by to give a total.
    pub whole_reading: f64,
    /// The SD of halo in the limits, in logits: the model's own, or without one, that which matches how far
    /// readings of one person disagree.
    pub halo_sd: Stat,
    /// The facets that never change within a person, and so were left in the marks.
    pub merit: Vec<Label>,
    /// The names of the kept columns.
    pub kept: Vec<Label>,
    /// Every group of every factor, and of every merit facet.
    pub groups: Vec<GroupMean>,
    /// The differences that were asked for.
    pub contrasts: Vec<PersonContrast>,
    /// Each person's mark on each criterion, if that was asked for.
    pub criteria: Vec<CriterionMark>,
    pub(crate) rules: Rules,
}

/// Whose raters and tasks fair marks are equated to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum StandardKind {
    /// The fit's own.
    Own,
    /// Those of the fit that it is anchored to.
    Inherited,
    /// Its own tasks, with a rater of severity zero, since its anchors have no panel.
    ZeroSeverity,
}

impl Marking {
    pub(crate) fn new(
        calibration: &Calibration,
        scored: &Ratings,
        rules: &Rules,
        merit: &[Label],
        whole_reading: f64,
    ) -> Self {
        Self {
            standard: match calibration.anchored {
                Some((_, true)) => StandardKind::Inherited,
                Some(_) => StandardKind::ZeroSeverity,
                None => StandardKind::Own,
            },
            whole_reading,
            halo_sd: calibration.halo.map(f64::sqrt).into(),
            merit: merit.to_vec(),
            kept: scored.kept().iter().map(|column| column.name().clone()).collect(),
            groups: Vec::new(),
            contrasts: Vec::new(),
            criteria: Vec::new(),
            rules: rules.clone(),
        }
    }

    /// The number of best places whose chances were asked for.
    pub fn top(&self) -> Option<usize> {
        self.rules.top
    }

    /// The weights that were given, in words.
    pub fn weights(&self) -> Option<String> {
        let given = self.rules.weights.iter().map(|(level, weight)| format!("{level} {weight}"));
        (!self.rules.weights.is_empty()).then(|| list_up_to(usize::MAX, given))
    }

    pub(crate) fn notes(&self) -> impl Iterator<Item = Note> {
        let standard = match self.standard {
            StandardKind::Own => None,
            StandardKind::Inherited => Some(note!(
                Remark,
                "inherited_standard",
                "Fair marks are on the standard of the anchoring fit: they are what its raters would have given on its tasks."
            )),
            StandardKind::ZeroSeverity => Some(note!(
                Remark,
                "zero_severity_standard",
                "The anchors have no panel of raters, so fair marks are what a rater of severity zero would have given."
            )),
        };
        let weights = self.weights().map(|weights| {
            note!(
                Remark,
                "weights",
                "Averages and totals have the weights {weights}. Any other level weighs 1.",
                weights
            )
        });
        let merit = self.merit.iter().map(|facet| note!(Caution, "merit", "No person has more than one {facet}, so differences between its levels count as merit and stay in the fair marks. If it is a task that each person was dealt, take it out with `equate = {facet}`.", facet));
        standard.into_iter().chain(weights).chain(merit)
    }
}

impl StandardKind {
    /// The word in tables.
    pub fn name(self) -> &'static str {
        match self {
            Self::Own => "own",
            Self::Inherited => "inherited",
            Self::ZeroSeverity => "zero_severity",
        }
    }
}
