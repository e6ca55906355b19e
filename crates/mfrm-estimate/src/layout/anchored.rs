//! Anchors, with their labels resolved to positions in the ratings.

use crate::{Anchors, FitError, StepForm};
use mfrm_design::{FacetId, Ratings};
use rustc_hash::FxHashMap;

/// An anchor beyond this many logits for each step crossed is a slip, not a measure.
const LARGEST_ANCHOR: f64 = 100.0;

#[derive(Clone, Debug, Default)]
pub(super) struct Anchored {
    pub(super) levels: Vec<AnchoredLevel>,
    pub(super) steps: Vec<AnchoredStep>,
}

#[derive(Clone, Debug)]
pub(super) struct AnchoredLevel {
    pub(super) facet: FacetId,
    pub(super) level: usize,
    pub(super) value: f64,
    pub(super) name: String,
}

#[derive(Clone, Debug)]
pub(super) struct AnchoredStep {
    pub(super) scale: usize,
    pub(super) from: usize,
    pub(super) to: usize,
    pub(super) value: f64,
    pub(super) form: StepForm,
    pub(super) name: String,
}

impl Anchored {
    pub(super) fn resolve(
        ratings: &Ratings,
        anchors: &Anchors,
        partial_credit: Option<FacetId>,
    ) -> Result<Self, FitError> {
        let mut resolved = Self::default();
        if anchors.is_empty() {
            return Ok(resolved);
        }
        let positions: Vec<FxHashMap<&str, usize>> = ratings
            .facets()
            .iter()
            .map(|facet| facet.levels().iter().map(|label| &**label).zip(0..).collect())
            .collect();
        let level_of = |facet: FacetId, label: &str| positions[facet.0].get(label.trim()).copied();
        let bad = |what: &String, problem| FitError::BadAnchor { what: what.clone(), problem };
        let plausible =
            |value: f64, steps: usize, what: &String| match value.abs() <= LARGEST_ANCHOR * steps as f64 {
                true => Ok(()),
                false => Err(bad(what, "is not between -100 and 100 logits")),
            };
        let mut given = FxHashMap::default();
        for anchor in &anchors.levels {
            let (name, value) = (anchor.describe(), anchor.value);
            let found = ratings
                .find_facet(&anchor.facet)
                .and_then(|facet| Some((facet, level_of(facet, &anchor.level)?)));
            let Some((facet, level)) = found else { return Err(FitError::UnknownAnchor { what: name }) };
            plausible(value, 1, &name)?;
            match given.insert((facet, level), value) {
                None => resolved.levels.push(AnchoredLevel { facet, level, value, name }),
                Some(earlier) if earlier == value => {}
                Some(_) => return Err(bad(&name, "is given twice, with different values; keep one")),
            }
        }
        for anchor in &anchors.steps {
            let (name, value) = (anchor.describe(), anchor.value);
            let (scale, form) = match (partial_credit, &anchor.scale) {
                (None, None) => (Some(0), StepForm::Threshold),
                (Some(facet), Some(label)) => (level_of(facet, label), anchor.form),
                (None, Some(_)) => {
                    return Err(bad(&name, "is for a partial credit model; add --partial-credit"));
                }
                (Some(_), None) => {
                    return Err(bad(&name, "is for one rating scale; leave out --partial-credit"));
                }
            };
            let to = ratings.scale().find(&anchor.score);
            let from = anchor
                .from
                .as_ref()
                .map_or(to.and_then(|to| to.checked_sub(1)), |score| ratings.scale().find(score));
            let (Some(scale), Some(from), Some(to)) = (scale, from.filter(|&from| Some(from) < to), to)
            else {
                return Err(FitError::UnknownAnchor {
                    what: format!("{name} (declare the whole scale with --scale if it is unused here)"),
                });
            };
            plausible(value, to - from, &name)?;
            resolved.steps.push(AnchoredStep { scale, from, to, value, form, name });
        }
        Ok(resolved)
    }

    /// Whether an anchored threshold ties a scale to the origin.
    pub(super) fn fixes_location(&self, scale: usize) -> bool {
        self.steps.iter().any(|step| step.scale == scale && step.form == StepForm::Threshold)
    }
}
