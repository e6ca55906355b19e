//! Reported quantities as sums of parameters.

use super::{Layout, Status};
use crate::spec::Variance;
use mfrm_design::FacetId;
use mfrm_table::{Reason, Stat};

/// A sum of parameters, as `(parameter, coefficient)`.
pub type Combination = Vec<(usize, f64)>;

/// A quantity that a fit estimates.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    /// The measure of a facet's level. For a partial credit level, it is the ability at which the
    /// lowest and highest used categories are equally likely.
    Level(FacetId, usize),
    /// On a scale, the step into a category, less the partial credit level's measure.
    Step(usize, usize),
    /// On a scale, the ability at which a category and the one below it are equally likely.
    Threshold(usize, usize),
    /// The interaction of a level of the first facet with a level of the second.
    Interaction(usize, usize),
    /// The mean of ability.
    PersonMean,
    /// The SD of ability.
    PersonSd,
    /// The SD of the raters.
    RaterSd,
    /// The SD of halo.
    HaloSd,
    /// The SD of the pools.
    PoolSd,
    /// How much abler than the population a rater's candidates are.
    Pool(usize),
    /// Of a covariate: the rise in ability for each unit, or from its first level to this one.
    Slope(usize, usize),
}

impl From<Variance> for Target {
    fn from(variance: Variance) -> Self {
        match variance {
            Variance::Ability => Self::PersonSd,
            Variance::Raters => Self::RaterSd,
            Variance::Halo => Self::HaloSd,
            Variance::Pools => Self::PoolSd,
        }
    }
}

impl Layout {
    /// A target as a sum of parameters.
    ///
    /// # Errors
    /// Why the target has no estimate.
    pub fn combination(&self, target: Target) -> Result<Combination, Reason> {
        let alone = |applies: bool, parameter, sign| {
            if applies { Ok(vec![(parameter, sign)]) } else { Err(Reason::NotApplicable) }
        };
        match target {
            Target::Level(facet, level) => {
                self.has_measure(facet, level)?;
                Ok(if self.partial_credit == Some(facet) {
                    self.location(level)
                } else {
                    vec![(self.levels(facet).start + level, 1.0)]
                })
            }
            Target::Threshold(scale, category) => {
                self.partial_credit.map_or(Ok(()), |facet| self.has_measure(facet, scale))?;
                let used = |category: usize| self.structure.scales[scale].used.get(category) == Some(&true);
                if category > 0 && used(category - 1) && used(category) {
                    Ok(self.rise(scale, category - 1, category))
                } else {
                    Err(Reason::UnusedCategory)
                }
            }
            Target::Step(scale, category) => {
                let threshold = self.combination(Target::Threshold(scale, category))?;
                Ok(if self.partial_credit.is_some() {
                    self.less_location(threshold, scale, 1)
                } else {
                    threshold
                })
            }
            Target::Interaction(first, second) => {
                let facets = self.interaction.ok_or(Reason::NotApplicable)?;
                self.has_measure(facets[0], first)?;
                self.has_measure(facets[1], second)?;
                Ok(vec![(self.slot(target), 1.0)])
            }
            Target::PersonMean => alone(self.spec.has_population(), self.origin, -1.0),
            Target::PersonSd => alone(self.spec.has_population(), self.structure.person_sd(), 1.0),
            Target::RaterSd => alone(self.spec.random_raters, self.structure.rater_sd(), 1.0),
            Target::HaloSd => self.optional_sd(Variance::Halo),
            Target::PoolSd => self.optional_sd(Variance::Pools),
            Target::Pool(_) => alone(self.spec.pools, self.slot(target), 1.0),
            Target::Slope(covariate, level) => self.slope(covariate, level),
        }
    }

    /// That of a term which is switched off is the empty sum.
    fn optional_sd(&self, variance: Variance) -> Result<Combination, Reason> {
        match self.structure.sd(variance) {
            Some(sd) => Ok(vec![(sd, 1.0)]),
            None if self.spec.omissions.iter().any(|left| left.variance() == variance) => {
                Err(Reason::NotIdentified)
            }
            None => self.spec.known_sd(variance).map(|_| Vec::new()).ok_or(Reason::NotApplicable),
        }
    }

    /// A target's value at the parameter `values`.
    pub fn estimate(&self, target: Target, values: &[f64]) -> Stat {
        let sum = |terms: Combination| {
            terms.iter().fold(0.0, |sum, &(parameter, weight)| sum + weight * values[parameter])
        };
        self.combination(target).map(sum).into()
    }

    /// Every step, as `(scale, category stepped into)`.
    pub fn steps(&self) -> impl Iterator<Item = (usize, usize)> + '_ {
        let scales = self.structure.scales.iter().enumerate();
        scales
            .flat_map(|(scale, parameters)| (1..parameters.used.len()).map(move |category| (scale, category)))
    }

    /// Every pair of interacting levels, those of the first facet changing fastest.
    pub fn interaction_pairs(&self) -> impl Iterator<Item = (usize, usize)> + use<> {
        let [firsts, seconds] =
            self.interaction.map_or([0, 0], |facets| facets.map(|facet| self.levels(facet).len()));
        (0..seconds).flat_map(move |second| (0..firsts).map(move |first| (first, second)))
    }

    /// Every target whose standard error a fit keeps.
    pub fn targets(&self) -> impl Iterator<Item = Target> + '_ {
        let levels = self
            .facets()
            .flat_map(|facet| (0..self.levels(facet).len()).map(move |level| Target::Level(facet, level)));
        let pairs = self.interaction_pairs().map(|(first, second)| Target::Interaction(first, second));
        let steps = self.steps().flat_map(|(scale, category)| {
            [Target::Step(scale, category), Target::Threshold(scale, category)]
        });
        let sds = self.structure.sds().map(|(variance, _)| variance.into());
        let slopes = self.slopes().map(|(covariate, level)| Target::Slope(covariate, level));
        levels.chain(pairs).chain(steps).chain(slopes).chain([Target::PersonMean]).chain(sds)
    }

    /// Where a target's standard error is kept: at its parameter, and for thresholds after them all.
    pub fn slot(&self, target: Target) -> usize {
        match target {
            Target::Level(facet, level) => self.levels(facet).start + level,
            Target::Step(scale, category) => self.structure.scales[scale].first + category,
            Target::Threshold(scale, category) => {
                self.threshold_slot(self.slot(Target::Step(scale, category)))
            }
            Target::Interaction(first, second) => {
                self.starts[self.starts.len() - 1]
                    + first
                    + second * self.interaction.map_or(0, |facets| self.levels(facets[0]).len())
            }
            Target::PersonMean => self.origin,
            Target::PersonSd => self.structure.person_sd(),
            Target::RaterSd => self.structure.rater_sd(),
            Target::HaloSd => self.structure.first_sd(),
            Target::PoolSd => self.structure.person_sd() - 1,
            Target::Pool(rater) => self.structure.raters + rater,
            Target::Slope(covariate, level) => self.slopes[covariate].parameters.start + level,
        }
    }

    pub(super) fn threshold_slot(&self, step: usize) -> usize {
        self.structure.parameters + step - self.origin
    }

    /// The number of slots.
    pub fn slots(&self) -> usize {
        2 * self.structure.parameters - self.origin
    }

    /// The sum of a scale's thresholds between two categories.
    pub(crate) fn rise(&self, scale: usize, from: usize, to: usize) -> Combination {
        let first = self.structure.scales[scale].first;
        vec![(first + to, 1.0), (first + from, -1.0)]
    }

    /// The mean of a scale's thresholds.
    pub fn location(&self, scale: usize) -> Combination {
        let (lowest, highest) = self.structure.scales[scale].range();
        self.rise(scale, lowest, highest)
            .into_iter()
            .map(|(parameter, sign)| (parameter, sign / (highest - lowest) as f64))
            .collect()
    }

    pub(super) fn less_location(
        &self,
        mut combination: Combination,
        scale: usize,
        times: usize,
    ) -> Combination {
        combination.extend(
            self.location(scale).into_iter().map(|(parameter, weight)| (parameter, -weight * times as f64)),
        );
        combination
    }

    fn has_measure(&self, facet: FacetId, level: usize) -> Result<(), Reason> {
        match self.status(facet, level) {
            Status::Estimated | Status::Anchored => Ok(()),
            Status::ExtremeLow | Status::ExtremeHigh => Err(Reason::ExtremeScore),
            Status::Constant => Err(Reason::ZeroVariance),
            Status::Unrated => Err(Reason::NoRatings),
        }
    }
}
