//! Anchors, with their labels resolved to positions in the ratings.

use crate::anchors::{Anchors, LevelAnchor, StepAnchor, StepForm};
use crate::error::FitError;
use mfrm_design::{FacetId, Ratings};
use rustc_hash::FxHashMap;

/// An anchor beyond this many logits for each step crossed is a slip, not a measure.
const LARGEST_ANCHOR: f64 = 100.0;

#[derive(Clone, Debug, Default)]
pub(super) struct Anchored {
    pub(super) levels: Vec<AnchoredLevel>,
    pub(super) steps: Vec<AnchoredStep>,
    /// The levels of optional anchors that the ratings lack.
    pub(super) absent: Vec<(FacetId, String)>,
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

/// The position of each label, for each facet.
struct Positions<'a>(Vec<FxHashMap<&'a str, usize>>);

impl Positions<'_> {
    fn of(&self, facet: FacetId, label: &str) -> Option<usize> {
        self.0[facet.0].get(label.trim()).copied()
    }
}

fn bad(name: &str, problem: &'static str) -> FitError {
    FitError::BadAnchor { what: name.into(), problem }
}

fn check_size(value: f64, steps: usize, name: &str) -> Result<(), FitError> {
    let plausible = value.abs() <= LARGEST_ANCHOR * steps as f64;
    if plausible { Ok(()) } else { Err(bad(name, "is not between -100 and 100 logits")) }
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
        if anchors.standard().is_some_and(|standard| !standard.is_sound()) {
            return Err(FitError::Damaged { problem: "its standard has a position out of range" });
        }
        let own = ratings.scale().spacing();
        if let Some(&spacing) = anchors.spacings.iter().find(|&&spacing| (spacing / own - 1.0).abs() > 1e-6) {
            return Err(FitError::AnchorSpacing { anchors: spacing, ratings: own });
        }
        let positions = ratings
            .facets()
            .iter()
            .map(|facet| facet.levels().iter().map(|label| &**label).zip(0..).collect());
        let positions = Positions(positions.collect());
        resolved.add_levels(ratings, &positions, &anchors.levels)?;
        for anchor in &anchors.steps {
            resolved.add_step(ratings, &positions, partial_credit, anchor)?;
        }
        if let ([], [first, ..]) = (&resolved.steps[..], &anchors.steps[..]) {
            return Err(bad(
                &first.describe(),
                "names no level of the partial credit facet, nor does that of any other step; check `partial_credit`",
            ));
        }
        resolved.absent.dedup();
        Ok(resolved)
    }

    fn add_levels(
        &mut self,
        ratings: &Ratings,
        positions: &Positions,
        anchors: &[LevelAnchor],
    ) -> Result<(), FitError> {
        let mut given = FxHashMap::default();
        for anchor in anchors {
            let (name, value) = (anchor.describe(), anchor.value);
            let Some(facet) = ratings.find_facet(&anchor.facet) else {
                return Err(bad(
                    &name,
                    "is for a facet that these ratings lack; name its column with `facet`",
                ));
            };
            let Some(level) = positions.of(facet, &anchor.level) else {
                self.pass_over(anchor.optional, facet, &anchor.level, name)?;
                continue;
            };
            check_size(value, 1, &name)?;
            match given.insert((facet, level), value) {
                None => self.levels.push(AnchoredLevel { facet, level, value, name }),
                Some(earlier) if earlier == value => {}
                Some(_) => return Err(bad(&name, "is given twice, with different values; keep one")),
            }
        }
        Ok(())
    }

    fn add_step(
        &mut self,
        ratings: &Ratings,
        positions: &Positions,
        partial_credit: Option<FacetId>,
        anchor: &StepAnchor,
    ) -> Result<(), FitError> {
        let (name, value) = (anchor.describe(), anchor.value);
        let (scale, form) = match (partial_credit, &anchor.scale) {
            (None, None) => (0, StepForm::Threshold),
            (Some(facet), Some(label)) => match positions.of(facet, label) {
                Some(scale) => (scale, anchor.form),
                None => return self.pass_over(anchor.optional, facet, label, name),
            },
            (None, Some(_)) => return Err(bad(&name, "is for a partial credit model; add `partial_credit`")),
            (Some(_), None) => return Err(bad(&name, "is for one rating scale; leave out `partial_credit`")),
        };
        let to = ratings.scale().find(&anchor.score);
        let below = to.and_then(|to| to.checked_sub(1));
        let from = anchor.from.as_ref().map_or(below, |score| ratings.scale().find(score));
        let Some((from, to)) = from.zip(to).filter(|(from, to)| from < to) else {
            return Err(bad(
                &name,
                "is not a step of the scale of these ratings; if a score is only unused here, declare the whole scale with `scale`",
            ));
        };
        check_size(value, to - from, &name)?;
        self.steps.push(AnchoredStep { scale, from, to, value, form, name });
        Ok(())
    }

    fn pass_over(
        &mut self,
        optional: bool,
        facet: FacetId,
        label: &str,
        name: String,
    ) -> Result<(), FitError> {
        self.absent.push((facet, label.into()));
        if optional { Ok(()) } else { Err(FitError::UnknownAnchor { what: name }) }
    }

    /// Whether anchored thresholds lead all the way from one category of a scale to another.
    pub(super) fn spans(&self, scale: usize, (lowest, highest): (usize, usize)) -> bool {
        let own: Vec<_> = self
            .steps
            .iter()
            .filter(|step| step.scale == scale && step.form == StepForm::Threshold)
            .collect();
        let next = |&from: &usize| own.iter().find(|step| step.from == from).map(|step| step.to);
        lowest < highest && std::iter::successors(Some(lowest), next).any(|category| category == highest)
    }

    /// Whether an anchored threshold ties a scale to the origin.
    pub(super) fn fixes_location(&self, scale: usize) -> bool {
        self.steps.iter().any(|step| step.scale == scale && step.form == StepForm::Threshold)
    }
}
