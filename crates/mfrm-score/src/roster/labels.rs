//! From the labels and scores of other ratings to the levels, scales and offsets of a fit.

use crate::ScoreError;
use crate::fair::mean_measure;
use mfrm_design::text::nearest;
use mfrm_design::{Facet, FacetId, Ratings};
use mfrm_estimate::{Fit, Method, Standard, Target};
use mfrm_table::{Label, Reason, Stat};
use rustc_hash::FxHashMap;

/// The fit's level and category for each of those of other ratings.
pub(super) struct Translation<'a> {
    fit: &'a Fit,
    ratings: &'a Ratings,
    /// For each of the fit's facets, the same column of the other ratings, and the fit's level for each of its own.
    facets: Vec<(&'a Facet, Vec<Option<usize>>)>,
    categories: Vec<Option<usize>>,
}

/// Finds the scale and the offset of any combination of a fit's levels.
pub(crate) struct Placer<'a> {
    fit: &'a Fit,
    /// What each level of each facet adds to the offset.
    effects: Vec<Vec<Stat>>,
    /// What a new rater adds.
    pub(super) newcomer: f64,
}

impl<'a> Translation<'a> {
    /// A rater whom the fit lacks is refused, unless there may be `new_raters`.
    pub(super) fn new(fit: &'a Fit, ratings: &'a Ratings, new_raters: bool) -> Result<Self, ScoreError> {
        let own = fit.ratings();
        if let Some(extra) = ratings.facets()[1..].iter().find(|facet| own.find_facet(facet.name()).is_none())
        {
            return Err(ScoreError::ExtraFacet { facet: extra.name().clone() });
        }
        let mut facets = Vec::new();
        for id in fit.layout().facets() {
            let (facet, name) = (own.facet(id), own.facet(id).name());
            let column = if id == FacetId::RATER { Some(id) } else { ratings.find_facet(name) };
            let column =
                ratings.facet(column.ok_or_else(|| ScoreError::MissingFacet { facet: name.clone() })?);
            let positions = positions(facet);
            let levels: Vec<_> = column.levels().iter().map(|label| positions.get(label).copied()).collect();
            if let Some(rating) = column.codes().iter().position(|&code| levels[code as usize].is_none()) {
                let (level, line) =
                    (&column.levels()[column.codes()[rating] as usize], ratings.lines()[rating]);
                if id != FacetId::RATER {
                    return Err(unknown_level(facet, level, line));
                }
                let may_be_new = fit.layout().partial_credit() != Some(id);
                if !(new_raters && may_be_new) {
                    let nearest = nearest(level, facet.levels()).cloned();
                    return Err(ScoreError::UnknownRater { line, rater: level.clone(), nearest, may_be_new });
                }
            }
            facets.push((column, levels));
        }
        let label = |category| ratings.scale().label(category);
        let categories: Vec<_> =
            (0..ratings.scale().categories()).map(|category| own.scale().find(&label(category))).collect();
        match ratings.categories().iter().position(|&category| categories[usize::from(category)].is_none()) {
            Some(rating) => Err(ScoreError::OffScale {
                line: ratings.lines()[rating],
                score: label(usize::from(ratings.categories()[rating])),
            }),
            None => Ok(Self { fit, ratings, facets, categories }),
        }
    }

    /// For each of the other ratings' raters, the same rater of the fit.
    pub(super) fn raters(&self) -> &[Option<usize>] {
        &self.facets[0].1
    }

    /// Replaces `levels` by those of a rating. New raters are numbered after the fit's.
    pub(super) fn levels(&self, rating: usize, levels: &mut Vec<usize>) {
        let known = self.fit.ratings().raters().levels().len();
        levels.clear();
        levels.extend(self.facets.iter().map(|(column, own)| {
            let code = column.codes()[rating] as usize;
            own[code].unwrap_or(known + code)
        }));
    }

    pub(super) fn category(&self, rating: usize) -> u8 {
        self.categories[usize::from(self.ratings.categories()[rating])].expect("every score is on the scale")
            as u8
    }

    /// A criterion may be marked out of less than the others, so a score above all of its own is a likely slip.
    pub(super) fn check_ceiling(
        &self,
        rating: usize,
        levels: &[usize],
        own: &Standard,
    ) -> Result<(), ScoreError> {
        let (category, fitted) = (self.category(rating), self.fit.ratings());
        match &own.ceilings {
            Some((facet, tops)) if category > tops[levels[facet.0]] => Err(ScoreError::AboveCeiling {
                line: self.ratings.lines()[rating],
                score: fitted.scale().label(category.into()),
                level: fitted.facet(*facet).levels()[levels[facet.0]].clone(),
            }),
            _ => Ok(()),
        }
    }
}

impl<'a> Placer<'a> {
    pub(crate) fn new(fit: &'a Fit) -> Self {
        let layout = fit.layout();
        let effects = |facet| {
            let random = facet == FacetId::RATER && fit.method() == Method::Shared;
            let elsewhere = random || layout.partial_credit() == Some(facet);
            let effect = |level| {
                fit.estimate_of(Target::Level(facet, level)).map(|own| if elsewhere { 0.0 } else { own })
            };
            (0..layout.levels(facet).len()).map(effect).collect()
        };
        let newcomer = if fit.method() == Method::Shared { 0.0 } else { mean_measure(fit, FacetId::RATER) };
        Self { fit, effects: layout.facets().map(effects).collect(), newcomer }
    }

    /// The scale and the offset at one level of each facet. A random rater is left out of the offset,
    /// and one who is numbered after the fit's is of average severity.
    pub(crate) fn place(&self, levels: &[usize]) -> Result<(usize, f64), Reason> {
        let layout = self.fit.layout();
        let effects = self
            .effects
            .iter()
            .zip(levels)
            .map(|(effects, &level)| effects.get(level).map_or(Some(self.newcomer), |own| own.value()));
        let mut offset = effects.sum::<Option<f64>>().ok_or(Reason::UnmeasuredLevel)?;
        let is_known = |facet: &FacetId| levels[facet.0] < layout.levels(*facet).len();
        if let Some([first, second]) = layout.interaction().filter(|pair| pair.iter().all(is_known)) {
            offset +=
                self.fit.estimate_of(Target::Interaction(levels[first.0], levels[second.0])).result()?;
        }
        Ok((layout.partial_credit().map_or(0, |facet| levels[facet.0]), offset))
    }
}

/// The position of each label, for when many are to be looked up.
pub(crate) fn positions(facet: &Facet) -> FxHashMap<&Label, usize> {
    facet.levels().iter().zip(0..).collect()
}

pub(crate) fn unknown_level(facet: &Facet, level: &Label, line: u32) -> ScoreError {
    ScoreError::UnknownLevel {
        line,
        facet: facet.name().clone(),
        level: level.clone(),
        known: facet.levels().to_vec(),
    }
}
