//! A fit's estimates by name, and the predictor of any combination of levels.

use crate::layout::{Layout, Target};
use mfrm_design::{FacetId, Ratings, Scale};
use mfrm_kernel::Steps;
use mfrm_table::{Label, Reason, Stat};
use serde::{Deserialize, Serialize};

/// A fit's estimates by name, in logits. Random raters are at their modes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Parameters {
    /// The categories.
    pub scale: Scale,
    /// The raters, then the other facets.
    pub facets: Vec<FacetMeasures>,
    /// The facet whose levels each have a scale.
    pub partial_credit: Option<FacetId>,
    /// The steps of each scale, with any partial credit level's measure in them.
    #[serde(with = "crate::running_sums")]
    pub scales: Vec<Steps>,
    /// The two facets that interact, and the effect of each pair of levels, the first changing fastest.
    pub interaction: Option<([FacetId; 2], Vec<Stat>)>,
    /// The mean of the population of ability.
    pub person_mean: Stat,
    /// Its SD, about each person's own prior mean.
    pub person_sd: Stat,
    /// The SD of the population of raters.
    pub rater_sd: Stat,
    /// The SD of a reading's halo.
    #[serde(default = "absent")]
    pub halo_sd: Stat,
    /// The SD of the pools.
    #[serde(default = "absent")]
    pub pool_sd: Stat,
    /// The mode of each rater's pool, if the model has pools.
    #[serde(default)]
    pub pools: Vec<f64>,
    /// The variance, over the fit's persons, of what covariates add to their prior means.
    #[serde(default)]
    pub covariate_variance: f64,
    /// The severity of a rater of whom nothing is known: the mean of the population, or else of the panel.
    pub newcomer: f64,
    /// The SD of that population, or else of the panel.
    pub newcomer_sd: f64,
}

/// The levels of one facet.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct FacetMeasures {
    /// The column's name.
    pub name: Label,
    /// The labels.
    pub levels: Vec<Label>,
    /// The measure of each.
    pub measures: Vec<Stat>,
}

impl Parameters {
    /// `values` are in the order of the layout.
    pub fn new(ratings: &Ratings, layout: &Layout, values: &[f64]) -> Self {
        let estimate = |target| layout.estimate(target, values);
        let facet = |id: FacetId| FacetMeasures {
            name: ratings.facet(id).name().clone(),
            levels: ratings.facet(id).levels().to_vec(),
            measures: (0..layout.levels(id).len()).map(|level| estimate(Target::Level(id, level))).collect(),
        };
        let effects =
            layout.interaction_pairs().map(|(first, second)| estimate(Target::Interaction(first, second)));
        let (facets, rater_sd): (Vec<_>, _) =
            (layout.facets().map(facet).collect(), estimate(Target::RaterSd));
        let persons = (0..ratings.persons().levels().len()).filter(|_| layout.has_covariates());
        let rated = persons.filter(|&person| !ratings.by_person().of(person).is_empty());
        let squares = rated.map(|person| layout.covariate_effect(ratings, person, values).powi(2));
        let (mean, sd) = facets[0].mean_and_sd();
        Self {
            scale: ratings.scale().clone(),
            facets,
            partial_credit: layout.partial_credit(),
            scales: layout.structure().steps(values),
            interaction: layout.interaction().map(|facets| (facets, effects.collect())),
            person_mean: estimate(Target::PersonMean),
            person_sd: estimate(Target::PersonSd),
            rater_sd,
            halo_sd: estimate(Target::HaloSd),
            pool_sd: estimate(Target::PoolSd),
            pools: values[layout.pools()].to_vec(),
            covariate_variance: squares.clone().fold(0.0, |sum, square| sum + square)
                / squares.count().max(1) as f64,
            newcomer: if layout.spec().random_raters { 0.0 } else { mean },
            newcomer_sd: rater_sd.value().unwrap_or(sd),
        }
    }

    /// The facet of that name, as [`Ratings::find_facet`] finds it.
    pub fn find_facet(&self, name: &str) -> Option<FacetId> {
        FacetId::find(self.facets.iter().map(|facet| &facet.name), name)
    }

    /// A rater's severity. One who is numbered after the fit's raters is new.
    pub fn severity(&self, rater: usize) -> Stat {
        self.facets[0].measures.get(rater).copied().unwrap_or(Stat::new(self.newcomer))
    }

    /// The scale, and what is taken from ability, at one level of each facet with a rater of this `severity`.
    /// A new rater is numbered after the fit's, and has no interaction.
    ///
    /// # Errors
    /// A level has no measure.
    pub fn place(&self, levels: &[usize], severity: Stat) -> Result<(usize, f64), Reason> {
        let effect = |(facet, &level): (usize, &usize)| {
            let measure = if facet == 0 { severity } else { self.facets[facet].measures[level] };
            measure
                .value()
                .map(|measure| if self.partial_credit == Some(FacetId(facet)) { 0.0 } else { measure })
        };
        let mut offset =
            levels.iter().enumerate().map(effect).sum::<Option<f64>>().ok_or(Reason::UnmeasuredLevel)?;
        let count = |facet: &FacetId| self.facets[facet.0].levels.len();
        if let Some(([first, second], effects)) = &self.interaction
            && [first, second].into_iter().all(|facet| levels[facet.0] < count(facet))
        {
            offset += effects[levels[first.0] + levels[second.0] * count(first)].result()?;
        }
        Ok((self.partial_credit.map_or(0, |facet| levels[facet.0]), offset))
    }

    /// Whether no position is out of range, as one in an altered file may be.
    pub(crate) fn is_sound(&self) -> bool {
        let count = |facet: FacetId| self.facets.get(facet.0).map(|facet| facet.levels.len());
        let pairs = |&[first, second]: &[FacetId; 2]| Some(count(first)? * count(second)?);
        !self.facets.is_empty()
            && [0, self.facets[0].levels.len()].contains(&self.pools.len())
            && self.facets.iter().all(|facet| facet.levels.len() == facet.measures.len())
            && self.partial_credit.map_or(Some(1), count) == Some(self.scales.len())
            && self.interaction.as_ref().is_none_or(|(facets, effects)| pairs(facets) == Some(effects.len()))
    }
}

impl FacetMeasures {
    /// Of the levels that have a measure.
    pub fn mean_and_sd(&self) -> (f64, f64) {
        let known = self.measures.iter().filter_map(|measure| measure.value());
        let count = known.clone().count();
        let mean = known.clone().sum::<f64>() / count.max(1) as f64;
        (
            mean,
            (known.map(|measure| (measure - mean).powi(2)).sum::<f64>() / (count.max(2) - 1) as f64).sqrt(),
        )
    }
}

fn absent() -> Stat {
    Reason::NotApplicable.into()
}
