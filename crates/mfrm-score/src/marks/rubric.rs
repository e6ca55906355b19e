//! What each task is worth, and which facets are merit.

use crate::ScoreError;
use mfrm_design::text::{fold, nearest};
use mfrm_model::{Standard, StandardFacet};
use mfrm_table::Label;

/// Weights multiply across facets, and must not overflow.
const LARGEST_WEIGHT: f64 = 1e6;

/// The weight of some levels. A task's weight is the product over its levels.
#[derive(Clone, Debug, Default)]
pub(crate) struct Weights {
    /// The facet's name, the level and its weight.
    given: Vec<(Label, Label, f64)>,
    /// A facet with the one level of it that counts.
    only: Option<(Label, Label)>,
}

/// The weights, and the facets whose measures stay in ability.
#[derive(Clone, Debug)]
pub(super) struct Rubric {
    pub(super) weights: Weights,
    pub(super) merit: Vec<Label>,
}

/// A rubric by the positions of one session's facets and levels. The raters are left out.
pub(super) struct Applied {
    weights: Vec<Vec<f64>>,
    merits: Vec<Option<Vec<Option<f64>>>>,
    /// The positions of the facets that make a task, in the order of their names.
    pub(super) task_facets: Vec<usize>,
}

impl Weights {
    /// A name is a level, or `facet:level`, of the `own` facets or of the standard that they are held to.
    pub(crate) fn resolve<'a>(
        given: &[(String, f64)],
        own: impl Iterator<Item = (&'a Label, &'a [Label])> + Clone,
        standard: Option<&'a Standard>,
    ) -> Result<Self, ScoreError> {
        let held = standard.into_iter().flat_map(|standard| &standard.facets[1..]);
        let levels = own
            .chain(held.map(|facet| (&facet.name, &facet.levels[..])))
            .flat_map(|(facet, levels)| levels.iter().map(move |level| (facet, level)));
        let mut weights = Self::default();
        for (name, weight) in given {
            if !(0.0..=LARGEST_WEIGHT).contains(weight) {
                return Err(ScoreError::BadWeight { level: name.as_str().into(), weight: *weight });
            }
            let (facet, level) = find_level(name, levels.clone())?;
            if weights.given.iter().any(|own| own.0 == *facet && own.1 == *level) {
                return Err(ScoreError::WeightedTwice { level: level.clone() });
            }
            weights.given.push((facet.clone(), level.clone(), *weight));
        }
        Ok(weights)
    }

    /// These weights within one level, and none outside it.
    pub(super) fn only(&self, facet: &Label, level: &Label) -> Self {
        Self { given: self.given.clone(), only: Some((facet.clone(), level.clone())) }
    }

    /// The weights of one whole reading: the most that the distinct tasks of any one person add up to.
    /// `level` gives a rating's level of one of the `facets`, which leave out the raters.
    pub(crate) fn whole_reading<'a, Rating: Copy + 'a>(
        &self,
        facets: impl Iterator<Item = (&'a Label, &'a [Label])>,
        persons: impl Iterator<Item = &'a [Rating]>,
        level: impl Fn(Rating, usize) -> u32,
    ) -> f64 {
        let weights: Vec<Vec<f64>> = facets.map(|(name, levels)| self.of(name, levels)).collect();
        let level = &level;
        let task = |rating: Rating| (0..weights.len()).map(move |facet| level(rating, facet));
        let weight = |&rating: &Rating| {
            task(rating).zip(&weights).map(|(level, own)| own[level as usize]).product::<f64>()
        };
        let (mut tasks, mut last, mut most) = (Vec::new(), &[][..], 0.0f64);
        for own in persons {
            // Most persons have the tasks of the one before, in the same order.
            let repeats = own.len() == last.len() && own.iter().zip(last).all(|(&a, &b)| task(a).eq(task(b)));
            if !repeats {
                own.clone_into(&mut tasks);
                tasks.sort_unstable_by(|&a, &b| task(a).cmp(task(b)));
                tasks.dedup_by(|a, b| task(*a).eq(task(*b)));
                most = most.max(tasks.iter().map(weight).sum());
            }
            last = own;
        }
        most
    }

    fn of(&self, facet: &str, levels: &[Label]) -> Vec<f64> {
        if let Some((_, only)) = self.only.as_ref().filter(|only| fold(&only.0) == fold(facet)) {
            return levels.iter().map(|level| f64::from(level == only)).collect();
        }
        let own: Vec<_> = self.given.iter().filter(|own| fold(&own.0) == fold(facet)).collect();
        levels.iter().map(|level| own.iter().find(|own| own.1 == *level).map_or(1.0, |own| own.2)).collect()
    }
}

impl Rubric {
    /// A facet is merit if it never changes within a person, here or in the standard, and is not to be equated.
    pub(super) fn new(weights: Weights, equate: &[String], own: &Standard, standard: &Standard) -> Self {
        let is_merit = |facet: &&StandardFacet| {
            let is_same = |name: &str| fold(name) == fold(&facet.name);
            let varies = |other: &StandardFacet| other.varies && is_same(&other.name);
            !facet.varies
                && !standard.facets[1..].iter().any(varies)
                && !equate.iter().any(|name| is_same(name))
        };
        Self {
            weights,
            merit: own.facets[1..].iter().filter(is_merit).map(|facet| facet.name.clone()).collect(),
        }
    }

    pub(super) fn apply(&self, session: &Standard) -> Applied {
        let merit = |facet: &StandardFacet| {
            self.merit.iter().any(|name| fold(name) == fold(&facet.name)).then(|| facet.measures.clone())
        };
        let facets = session.facets[1..].iter();
        let merits: Vec<_> = facets.clone().map(merit).collect();
        let mut task_facets: Vec<usize> =
            (1..session.facets.len()).filter(|&facet| merits[facet - 1].is_none()).collect();
        task_facets.sort_by_cached_key(|&facet| fold(&session.facets[facet].name));
        Applied {
            weights: facets.map(|facet| self.weights.of(&facet.name, &facet.levels)).collect(),
            merits,
            task_facets,
        }
    }
}

impl Applied {
    /// The weight of a cell with these levels, the rater first.
    pub(super) fn weight(&self, levels: &[u32]) -> f64 {
        self.weights.iter().zip(&levels[1..]).map(|(own, &level)| own[level as usize]).product()
    }

    /// The part of such a cell's offset that is the person's own doing.
    pub(super) fn merit(&self, levels: &[u32]) -> f64 {
        self.merits.iter().zip(&levels[1..]).filter_map(|(own, &level)| own.as_ref()?[level as usize]).sum()
    }
}

/// An exact label comes before one that differs in case or spacing.
fn find_level<'a>(
    name: &str,
    levels: impl Iterator<Item = (&'a Label, &'a Label)> + Clone,
) -> Result<(&'a Label, &'a Label), ScoreError> {
    let forms: [fn(&str) -> String; 2] = [|text| text.trim().to_owned(), fold];
    for form in forms {
        let wanted = form(name);
        let is_named = |(facet, level): &(&Label, &Label)| {
            form(level) == wanted || form(&format!("{facet}:{level}")) == wanted
        };
        let mut found = levels.clone().filter(is_named);
        let Some(first) = found.next() else { continue };
        return match found.find(|other| fold(other.0) != fold(first.0)) {
            Some(other) => Err(ScoreError::AmbiguousWeight {
                level: first.1.clone(),
                facets: [first.0.clone(), other.0.clone()],
            }),
            None => Ok(first),
        };
    }
    Err(ScoreError::UnknownWeight {
        level: name.into(),
        nearest: nearest(name, levels.map(|own| own.1)).cloned(),
    })
}
