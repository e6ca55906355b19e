//! The measures of each facet in both fits, on one origin.

use super::matching::matched_facets;
use super::pair::Pair;
use mfrm_design::FacetId;
use mfrm_estimate::{Fit, Target};
use mfrm_table::{Label, Reason, Stat};
use serde::{Deserialize, Serialize};

/// One level in both fits.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct EffectComparison {
    /// The facet's name.
    pub facet: Label,
    /// The level's label.
    pub level: Label,
    /// Whether it is a rater, whose estimate in the shared fit is a conditional mode.
    pub is_rater: bool,
    /// The estimates, each on its fit's own origin.
    pub source: Pair,
    /// The unweighted mean of the facet's levels that have an estimate in both fits.
    pub center: Pair,
}

impl EffectComparison {
    /// The estimates, each less the mean of its facet.
    pub fn centred(&self) -> Pair {
        self.source.less(self.center)
    }
}

/// The facets in the order of their names.
pub(super) fn compare(fits: [&Fit; 2]) -> Vec<EffectComparison> {
    let mut facets: Vec<[FacetId; 2]> = matched_facets(fits.map(Fit::ratings))
        .into_iter()
        .zip(0..)
        .map(|(second, first)| [first, second].map(FacetId))
        .collect();
    facets.sort_by_key(|ids| fits[0].ratings().facet(ids[0]).name());
    facets.into_iter().flat_map(|ids| compare_facet(fits, ids)).collect()
}

fn compare_facet(fits: [&Fit; 2], ids: [FacetId; 2]) -> Vec<EffectComparison> {
    let facet = fits[0].ratings().facet(ids[0]);
    let estimate = |side: usize, label: &Label| match fits[side].ratings().facet(ids[side]).level(label) {
        Some(level) => fits[side].estimate_of(Target::Level(ids[side], level)),
        None => Reason::NoRatings.into(),
    };
    let sources: Vec<Pair> =
        facet.levels().iter().map(|label| Pair::of([0, 1], |side| estimate(side, label))).collect();
    let common: Vec<[f64; 2]> =
        sources.iter().filter_map(|pair| Some([pair.reference.value()?, pair.comparison.value()?])).collect();
    let mean = |side: usize| match fits.iter().all(|fit| fit.is_ready()) {
        true => Stat::or(
            common.iter().map(|pair| pair[side]).sum::<f64>() / common.len() as f64,
            Reason::NoRatings,
        ),
        false => Reason::NotReady.into(),
    };
    let (center, is_rater) = (Pair::of([0, 1], mean), ids[0] == FacetId::RATER);
    let row = |(level, source): (&Label, Pair)| EffectComparison {
        facet: facet.name().clone(),
        level: level.clone(),
        is_rater,
        source,
        center,
    };
    facet.levels().iter().zip(sources).map(row).collect()
}
