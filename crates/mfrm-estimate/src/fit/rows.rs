//! A fit's estimates as labelled rows. All are in logits; larger means stricter or harder.

use super::Fit;
use crate::{Status, Target, Variance};
use mfrm_design::{CovariateValues, FacetId};
use mfrm_table::{Label, Reason, Stat};

/// The measure of one level of a fixed facet.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Measure {
    /// The facet's name.
    pub facet: Label,
    /// The level's label.
    pub level: Label,
    /// The measure.
    pub estimate: Stat,
    /// Its standard error.
    pub se: Stat,
    /// How the level took part.
    pub status: Status,
    /// What to ask a fit or an interval for.
    pub target: Target,
}

/// One step of a scale.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Step {
    /// The partial credit level, or none on a rating scale.
    pub scale: Option<Label>,
    /// The category stepped into, counted from 0.
    pub category: usize,
    /// The step, less the partial credit level's measure.
    pub estimate: Stat,
    /// Its standard error.
    pub se: Stat,
    /// The step with that measure added.
    pub threshold: Stat,
    /// Its standard error.
    pub threshold_se: Stat,
    /// What to ask a fit or an interval for.
    pub target: Target,
}

/// The severity of one rater.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Rater {
    /// The rater's label.
    pub rater: Label,
    /// The number of persons they scored.
    pub persons: usize,
    /// The severity. In a shared fit it is the conditional mode, shrunk towards the population's mean of zero.
    pub estimate: Stat,
    /// In a shared fit, the SD of the severity with the calibration held fixed.
    pub conditional_sd: Stat,
    /// The standard error, with the uncertainty of the calibration in it.
    pub prediction_se: Stat,
    /// The severity less the mean of this panel.
    pub relative: Stat,
    /// How much abler than the population their candidates are, if the model has pools.
    pub pool: Stat,
    /// What to ask a fit or an interval for.
    pub target: Target,
}

/// What a covariate adds to ability.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Slope {
    /// The covariate's name.
    pub covariate: Label,
    /// The level, or none if the covariate is numeric.
    pub level: Option<Label>,
    /// The rise in ability for each unit, or from the covariate's first level to this one.
    pub estimate: Stat,
    /// Its standard error.
    pub se: Stat,
    /// What to ask a fit or an interval for.
    pub target: Target,
}

/// A normal population: of persons, raters, halos or pools.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Population {
    /// Which it is.
    pub variance: Variance,
    /// The name of the persons' or the raters' column, or else `halo` or `pool`.
    pub facet: Label,
    /// The mean.
    pub mean: Stat,
    /// The SD.
    pub sd: Stat,
    /// The standard error of the SD.
    pub se: Stat,
    /// Whether the SD is estimated rather than known.
    pub estimated: bool,
    /// Whether the SD is estimated as zero.
    pub at_boundary: bool,
}

/// The interaction of two levels.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct InteractionEffect {
    /// The level of the first facet.
    pub first: Label,
    /// The level of the second facet.
    pub second: Label,
    /// How much stricter or harder the pair is than its two measures say.
    pub estimate: Stat,
    /// Its standard error.
    pub se: Stat,
    /// What to ask a fit or an interval for.
    pub target: Target,
}

impl Fit {
    /// Every level of every fixed facet. Random raters are in [`raters`](Self::raters) alone.
    pub fn measures(&self) -> Vec<Measure> {
        let mut measures = Vec::new();
        for id in self.layout().facets().skip(usize::from(self.spec().random_raters)) {
            let facet = self.ratings().facet(id);
            measures.extend(facet.levels().iter().enumerate().map(|(position, level)| {
                let (target, status) = (Target::Level(id, position), self.layout().status(id, position));
                Measure {
                    facet: facet.name().clone(),
                    level: level.clone(),
                    estimate: self.estimate_of(target),
                    se: self.standard_error(target),
                    status,
                    target,
                }
            }));
        }
        measures
    }

    /// Every step of every scale.
    pub fn steps(&self) -> Vec<Step> {
        let step = |(scale, category)| {
            let (target, threshold) = (Target::Step(scale, category), Target::Threshold(scale, category));
            Step {
                scale: self
                    .layout()
                    .partial_credit()
                    .map(|facet| self.ratings().facet(facet).levels()[scale].clone()),
                category,
                estimate: self.estimate_of(target),
                se: self.standard_error(target),
                threshold: self.estimate_of(threshold),
                threshold_se: self.standard_error(threshold),
                target,
            }
        };
        self.layout().steps().map(step).collect()
    }

    /// Every rater, under any method.
    pub fn raters(&self) -> Vec<Rater> {
        let raters = self.ratings().raters();
        // For each rater, their number of persons and the last one counted.
        let mut tallies = vec![(0, None); raters.levels().len()];
        for (person, own) in self.ratings().by_person().iter().enumerate() {
            for &rating in own {
                let tally = &mut tallies[raters.codes()[rating as usize] as usize];
                *tally = (tally.0 + usize::from(tally.1 != Some(person)), Some(person));
            }
        }
        let severities = (0..tallies.len())
            .filter_map(|rater| self.estimate_of(Target::Level(FacetId::RATER, rater)).value());
        let panel = severities.clone().sum::<f64>() / severities.count() as f64;
        let rater = |(position, label): (usize, &Label)| {
            let target = Target::Level(FacetId::RATER, position);
            let conditional_sd = match self.spec().random_raters {
                true if self.layout().status(FacetId::RATER, position) == Status::Anchored => {
                    Reason::Anchored.into()
                }
                true => Stat::new(
                    self.record().conditional_variances.get(position).map_or(0.0, |variance| variance.sqrt()),
                ),
                _ => Reason::NotApplicable.into(),
            };
            let (estimate, prediction_se) = (self.estimate_of(target), self.standard_error(target));
            Rater {
                rater: label.clone(),
                persons: tallies[position].0,
                estimate,
                conditional_sd,
                prediction_se,
                relative: estimate.map(|severity| severity - panel),
                pool: self.estimate_of(Target::Pool(position)),
                target,
            }
        };
        raters.levels().iter().enumerate().map(rater).collect()
    }

    /// The populations that the model has: of persons, raters, halos and pools, in that order.
    pub fn populations(&self) -> Vec<Population> {
        let population = |variance: Variance| {
            let (facet, mean) = match variance {
                Variance::Ability => (self.ratings().persons().name().clone(), self.person_mean()),
                Variance::Raters => (self.ratings().raters().name().clone(), Stat::new(0.0)),
                _ => (variance.name().into(), Stat::new(0.0)),
            };
            Population {
                variance,
                facet,
                mean,
                sd: self.estimate_of(variance.into()),
                se: self.standard_error(variance.into()),
                estimated: self.spec().known_sd(variance).is_none(),
                at_boundary: self.checks().is_zero(variance),
            }
        };
        let all = [Variance::Ability, Variance::Raters, Variance::Halo, Variance::Pools];
        all.into_iter().filter(|&variance| self.spec().has(variance)).map(population).collect()
    }

    /// Every numeric covariate, and every level of every categorical one.
    pub fn slopes(&self) -> Vec<Slope> {
        let slope = |(position, level): (usize, usize)| {
            let (covariate, target) =
                (&self.ratings().covariates()[position], Target::Slope(position, level));
            let level = match &covariate.values {
                CovariateValues::Numeric(_) => None,
                CovariateValues::Categorical { levels, .. } => Some(levels[level].clone()),
            };
            let (estimate, se) = (self.estimate_of(target), self.standard_error(target));
            Slope { covariate: covariate.name.clone(), level, estimate, se, target }
        };
        self.layout().slopes().map(slope).collect()
    }

    /// Every pair of interacting levels, those of the first facet changing fastest.
    pub fn interactions(&self) -> Vec<InteractionEffect> {
        let Some(facets) = self.layout().interaction() else { return Vec::new() };
        let label = |side: usize, level: usize| self.ratings().facet(facets[side]).levels()[level].clone();
        let effect = |(first, second)| {
            let target = Target::Interaction(first, second);
            InteractionEffect {
                first: label(0, first),
                second: label(1, second),
                estimate: self.estimate_of(target),
                se: self.standard_error(target),
                target,
            }
        };
        self.layout().interaction_pairs().map(effect).collect()
    }
}
