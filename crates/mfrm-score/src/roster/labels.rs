//! From the labels and scores of other ratings to the levels and categories of a fit.

use crate::ScoreError;
use mfrm_design::text::nearest;
use mfrm_design::{Facet, FacetId, Ratings};
use mfrm_model::{Calibration, FacetMeasures, Response};
use mfrm_table::Label;
use rustc_hash::FxHashMap;

/// A calibration with its labels ready to be looked up.
pub(crate) struct Lexicon<'a> {
    pub(super) calibration: &'a Calibration,
    positions: Vec<FxHashMap<&'a Label, usize>>,
    /// The fit's cells that have a level without a measure.
    pub(super) constants: FxHashMap<&'a [u32], Response>,
}

/// The fit's level and category for each of those of other ratings.
pub(super) struct Translation<'a> {
    ratings: &'a Ratings,
    /// For each of the fit's facets, the same column of the other ratings, and the fit's level for each of its own.
    /// New raters are numbered after the fit's.
    facets: Vec<(&'a Facet, Vec<usize>)>,
    categories: Vec<Option<usize>>,
}

impl<'a> Lexicon<'a> {
    pub(crate) fn new(calibration: &'a Calibration) -> Self {
        let (facets, cells) = (&calibration.predictor.parameters.facets, &calibration.own.cells);
        let constants = cells
            .responses()
            .iter()
            .enumerate()
            .filter(|(_, response)| matches!(response, Response::Constant(_)));
        Self {
            calibration,
            positions: facets.iter().map(|facet| positions(&facet.levels)).collect(),
            constants: constants.map(|(cell, &response)| (cells.levels(cell), response)).collect(),
        }
    }

    /// A rater whom the fit lacks is refused, unless there may be `new_raters`.
    pub(super) fn translate<'r>(
        &self,
        ratings: &'r Ratings,
        new_raters: bool,
    ) -> Result<Translation<'r>, ScoreError> {
        let parameters = &self.calibration.predictor.parameters;
        if let Some(extra) =
            ratings.facets()[1..].iter().find(|facet| parameters.find_facet(facet.name()).is_none())
        {
            return Err(ScoreError::ExtraFacet { facet: extra.name().clone() });
        }
        let mut facets = Vec::new();
        for (id, facet) in (0..).map(FacetId).zip(&parameters.facets) {
            let column = if id == FacetId::RATER { Some(id) } else { ratings.find_facet(&facet.name) };
            let column =
                ratings.facet(column.ok_or_else(|| ScoreError::MissingFacet { facet: facet.name.clone() })?);
            let mut new = facet.levels.len()..;
            let number = |label| self.positions[id.0].get(label).copied().or_else(|| new.next());
            let levels: Vec<usize> = column.levels().iter().filter_map(number).collect();
            if let Some(rating) =
                column.codes().iter().position(|&code| levels[code as usize] >= facet.levels.len())
            {
                let (level, line) =
                    (&column.levels()[column.codes()[rating] as usize], ratings.lines()[rating]);
                if id != FacetId::RATER {
                    return Err(unknown_level(facet, level, line));
                }
                let may_be_new = parameters.partial_credit != Some(id);
                if !(new_raters && may_be_new) {
                    let nearest = nearest(level, &facet.levels).cloned();
                    return Err(ScoreError::UnknownRater { line, rater: level.clone(), nearest, may_be_new });
                }
            }
            facets.push((column, levels));
        }
        let label = |category| ratings.scale().label(category);
        let categories: Vec<_> = (0..ratings.scale().categories())
            .map(|category| parameters.scale.find(&label(category)))
            .collect();
        if let Some(rating) =
            ratings.categories().iter().position(|&category| categories[usize::from(category)].is_none())
        {
            let (line, score) = (ratings.lines()[rating], label(usize::from(ratings.categories()[rating])));
            return Err(ScoreError::OffScale { line, score });
        }
        let translation = Translation { ratings, facets, categories };
        self.check_ceilings(&translation).map(|()| translation)
    }

    /// A criterion may be marked out of less than the others, so a score above all of its own is a likely slip.
    fn check_ceilings(&self, translation: &Translation) -> Result<(), ScoreError> {
        let Some((facet, tops)) = &self.calibration.own.ceilings else { return Ok(()) };
        let (ratings, parameters) = (translation.ratings, &self.calibration.predictor.parameters);
        let level = |rating| translation.level(rating, facet.0);
        (0..ratings.len()).find(|&rating| translation.category(rating) > tops[level(rating)]).map_or(
            Ok(()),
            |rating| {
                Err(ScoreError::AboveCeiling {
                    line: ratings.lines()[rating],
                    score: parameters.scale.label(translation.category(rating).into()),
                    level: parameters.facets[facet.0].levels[level(rating)].clone(),
                })
            },
        )
    }
}

impl Translation<'_> {
    /// The number of each of the other ratings' raters.
    pub(super) fn raters(&self) -> &[usize] {
        &self.facets[0].1
    }

    /// A rating's level of each facet.
    pub(super) fn levels(&self, rating: usize) -> impl Iterator<Item = usize> {
        (0..self.facets.len()).map(move |facet| self.level(rating, facet))
    }

    fn level(&self, rating: usize, facet: usize) -> usize {
        let (column, own) = &self.facets[facet];
        own[column.codes()[rating] as usize]
    }

    pub(super) fn category(&self, rating: usize) -> u8 {
        self.categories[usize::from(self.ratings.categories()[rating])].expect("every score is on the scale")
            as u8
    }
}

/// The position of each label, for when many are to be looked up.
pub(crate) fn positions(levels: &[Label]) -> FxHashMap<&Label, usize> {
    levels.iter().zip(0..).collect()
}

pub(crate) fn unknown_level(facet: &FacetMeasures, level: &Label, line: u32) -> ScoreError {
    ScoreError::UnknownLevel {
        line,
        facet: facet.name.clone(),
        level: level.clone(),
        known: facet.levels.clone(),
    }
}
