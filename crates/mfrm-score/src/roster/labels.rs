//! From the labels and scores of other ratings to the levels, scales and offsets of a fit.

use crate::ScoreError;
use mfrm_design::{Facet, FacetId, Ratings};
use mfrm_estimate::{Fit, Method, Target};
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
}

impl<'a> Translation<'a> {
    pub(super) fn new(fit: &'a Fit, ratings: &'a Ratings) -> Result<Self, ScoreError> {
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
            let may_be_new = id == FacetId::RATER && fit.method() == Method::Shared;
            let unknown = column.codes().iter().position(|&code| levels[code as usize].is_none());
            if let Some(rating) = unknown.filter(|_| !may_be_new) {
                let level = &column.levels()[column.codes()[rating] as usize];
                return Err(unknown_level(facet, level, ratings.lines()[rating]));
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

    /// Replaces `levels` by those of a rating. A new rater is given the first rater's place.
    pub(super) fn levels(&self, rating: usize, levels: &mut Vec<usize>) {
        levels.clear();
        levels.extend(
            self.facets.iter().map(|(column, own)| own[column.codes()[rating] as usize].unwrap_or(0)),
        );
    }

    pub(super) fn category(&self, rating: usize) -> u8 {
        self.categories[usize::from(self.ratings.categories()[rating])].expect("every score is on the scale")
            as u8
    }

    pub(super) fn unused_category(&self, rating: usize, scale: usize) -> ScoreError {
        let own = self.fit.ratings();
        ScoreError::UnusedCategory {
            line: self.ratings.lines()[rating],
            score: own.scale().label(usize::from(self.category(rating))),
            scale: self.fit.layout().partial_credit().map(|facet| own.facet(facet).levels()[scale].clone()),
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
        Self { fit, effects: layout.facets().map(effects).collect() }
    }

    /// The scale and the offset at one level of each facet. A random rater is left out of the offset.
    pub(crate) fn place(&self, levels: &[usize]) -> Result<(usize, f64), Reason> {
        let layout = self.fit.layout();
        let effects = self.effects.iter().zip(levels).map(|(effects, &level)| effects[level].value());
        let mut offset = effects.sum::<Option<f64>>().ok_or(Reason::UnmeasuredLevel)?;
        if let Some([first, second]) = layout.interaction() {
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
