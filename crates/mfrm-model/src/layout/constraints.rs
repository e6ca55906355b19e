//! The constraints that give each method its origin.
//!
//! A facet sums to zero unless it has an anchor or is random. The location of the steps and the mean
//! of ability then share one freedom: a shared fit holds the mean at zero, and the other methods centre
//! the steps. Anchors that fix the location of the steps take the place of either.

use super::smooth::Curve;
use super::{Combination, Layout, Status, Target};
use crate::anchors::StepForm;
use crate::basis::{Basis, Constraints};
use crate::error::FitError;
use crate::spec::Abilities;
use crate::structure::ScaleParameters;
use mfrm_design::{FacetId, Ratings, text::names_persons};

/// Anchors that repeat each other may disagree by this much for each step, as rounded values do.
const ROUNDING: f64 = 0.011;

impl Layout {
    /// The free coordinates. Random raters are pinned, at zero or their anchors, and so are pools; the SDs are free.
    ///
    /// # Errors
    /// The anchors contradict each other.
    pub fn basis(&self) -> Result<Basis, FitError> {
        let mut constraints = Constraints::new(self.structure.parameters);
        self.pools().for_each(|pool| constraints.pin(pool, 0.0));
        self.constrained(constraints)
    }

    /// The same with the pools among the coordinates, as fixed raters need them.
    ///
    /// # Errors
    /// The anchors contradict each other.
    pub fn basis_with_pools(&self) -> Result<Basis, FitError> {
        self.constrained(Constraints::new(self.structure.parameters))
    }

    fn constrained(&self, mut constraints: Constraints) -> Result<Basis, FitError> {
        self.pin_idle(&mut constraints);
        for (curve, scale) in self.curves.iter().zip(&self.structure.scales) {
            curve.iter().for_each(|curve| curve.constrain(scale.first, &mut constraints));
        }
        self.require_anchors(&mut constraints)?;
        for facet in
            self.facets().filter(|&facet| self.is_centred(facet) && self.partial_credit != Some(facet))
        {
            constraints.require(self.levels(facet).map(|parameter| (parameter, 1.0)), 0.0);
        }
        if let Some([firsts, seconds]) =
            self.interaction.map(|facets| facets.map(|facet| self.levels(facet).len()))
        {
            let term = |first, second| (self.slot(Target::Interaction(first, second)), 1.0);
            (0..seconds).for_each(|second| {
                _ = constraints.require((0..firsts).map(|first| term(first, second)), 0.0)
            });
            (0..firsts).for_each(|first| {
                _ = constraints.require((0..seconds).map(|second| term(first, second)), 0.0)
            });
        }
        if !self.steps_are_located() && !self.spec.random_raters {
            constraints.require(self.step_centre(), 0.0);
        }
        self.slope_constraints().for_each(|sum| _ = constraints.require(sum, 0.0));
        Ok(constraints.finish())
    }

    /// The number of parameters that the constraints and anchors leave free.
    ///
    /// # Errors
    /// The anchors contradict each other, which no fit's do.
    pub fn free_parameters(&self) -> Result<usize, FitError> {
        Ok(self.basis()?.size())
    }

    /// Whether a facet's estimated levels sum to zero.
    pub fn is_centred(&self, facet: FacetId) -> bool {
        !self.spec.is_random(facet) && !self.anchored.levels.iter().any(|anchor| anchor.facet == facet)
    }

    /// The facet that gives up its centring to the persons, if one does.
    ///
    /// # Errors
    /// There is no such facet, or anchors set its origin.
    pub fn uncentred(&self, ratings: &Ratings) -> Result<Option<FacetId>, FitError> {
        let Some(name) =
            self.spec.uncentred.as_ref().filter(|name| !names_persons(name, ratings.persons().name()))
        else {
            return Ok(None);
        };
        let facet = super::find_facet(ratings, name)?;
        if !self.is_centred(facet) || self.partial_credit == Some(facet) && self.steps_are_located() {
            return Err(FitError::UncentredAnchors { facet: ratings.facet(facet).name().clone() });
        }
        Ok(Some(facet))
    }

    /// Whether anchors fix the location of the steps.
    pub fn steps_are_located(&self) -> bool {
        let by_level =
            |facet| self.active_levels(facet).any(|level| self.status(facet, level) == Status::Anchored);
        self.anchored.steps.iter().any(|step| step.form == StepForm::Threshold)
            || self.partial_credit.is_some_and(by_level)
    }

    /// What is zero when the steps are centred: the mean of all thresholds in a pairwise fit, and the
    /// mean of the scales' locations otherwise.
    pub fn step_centre(&self) -> Combination {
        let spans = self
            .structure
            .scales
            .iter()
            .map(|scale| scale.range())
            .map(|(lowest, highest)| (highest - lowest) as f64);
        let weights: Vec<f64> = spans
            .map(|span| if self.spec.abilities == Abilities::ConditionedOut { span } else { span.min(1.0) })
            .collect();
        let total: f64 = weights.iter().sum();
        let weighted = |(scale, &weight): (usize, &f64)| {
            self.location(scale).into_iter().map(move |term| (term.0, term.1 * weight / total))
        };
        weights.iter().enumerate().filter(|(_, weight)| **weight > 0.0).flat_map(weighted).collect()
    }

    /// Adds the same amount to the measure of each of a facet's active levels.
    pub fn shift(&self, facet: FacetId, amount: f64, values: &mut [f64]) {
        for level in self.active_levels(facet) {
            self.direction(facet, level)
                .into_iter()
                .for_each(|(parameter, rate)| values[parameter] += rate * amount);
        }
    }

    /// How the parameters move when one level's measure rises by a logit and all else stays.
    pub fn direction(&self, facet: FacetId, level: usize) -> Combination {
        if self.partial_credit != Some(facet) {
            return vec![(self.levels(facet).start + level, 1.0)];
        }
        let (scale, reference) = (&self.structure.scales[level], self.reference(level) as f64);
        scale.categories().map(|category| (scale.first + category, category as f64 - reference)).collect()
    }

    /// Takes from each scale's running sums the one that is held at zero. No probability changes.
    pub fn rebase_steps(&self, values: &mut [f64]) {
        for (position, scale) in self.structure.scales.iter().enumerate() {
            let base = values[scale.first + self.reference(position)];
            scale.categories().for_each(|category| values[scale.first + category] -= base);
        }
    }

    /// The category of a scale whose running sum is held at zero.
    fn reference(&self, scale: usize) -> usize {
        self.curves[scale].as_ref().map_or(self.structure.scales[scale].range().0, Curve::reference)
    }

    /// The anchors, as the sums of parameters that they fix, with their values and names.
    pub fn anchor_equations(&self) -> impl Iterator<Item = (Combination, f64, &str)> {
        let levels = self.anchored.levels.iter().filter_map(|anchor| {
            Some((
                self.combination(Target::Level(anchor.facet, anchor.level)).ok()?,
                anchor.value,
                anchor.name.as_str(),
            ))
        });
        let steps = self.anchored.steps.iter().map(|step| {
            let rise = self.rise(step.scale, step.from, step.to);
            let centred = step.form == StepForm::Centred;
            (
                if centred { self.less_location(rise, step.scale, step.to - step.from) } else { rise },
                step.value,
                step.name.as_str(),
            )
        });
        levels.chain(steps)
    }

    fn pin_idle(&self, constraints: &mut Constraints) {
        for facet in self.facets() {
            let held = self.partial_credit == Some(facet) || self.spec.is_random(facet);
            let idle = self.levels(facet).filter(|&parameter| held || !self.status[parameter].is_active());
            idle.for_each(|parameter| constraints.pin(parameter, 0.0));
        }
        for anchor in self.anchored.levels.iter().filter(|anchor| self.partial_credit != Some(anchor.facet)) {
            constraints.pin(self.levels(anchor.facet).start + anchor.level, anchor.value);
        }
        let pairs = self.interaction_pairs().map(|(first, second)| Target::Interaction(first, second));
        pairs
            .filter(|&pair| self.combination(pair).is_err())
            .for_each(|pair| constraints.pin(self.slot(pair), 0.0));
        for (position, scale) in self.structure.scales.iter().enumerate() {
            let idle = (0..scale.used.len())
                .filter(|&category| !scale.used[category])
                .chain([self.reference(position)]);
            idle.for_each(|category| constraints.pin(scale.first + category, 0.0));
        }
        if !self.spec.has_population() || self.spec.random_raters && !self.steps_are_located() {
            constraints.pin(self.origin, 0.0);
        }
        let absent = self.structure.sds().filter(|&(variance, _)| !self.spec.has(variance));
        absent.for_each(|(_, sd)| constraints.pin(sd, 0.0));
    }

    fn require_anchors(&self, constraints: &mut Constraints) -> Result<(), FitError> {
        // On a curve the anchors meet through their mean, in which rounding does not add up.
        let length = |(scale, curve): (&ScaleParameters, &Option<Curve>)| {
            if curve.is_some() { 2 } else { scale.used.len() }
        };
        let steps = self.structure.scales.iter().zip(&self.curves).map(length).max().unwrap_or(1);
        for (combination, value, name) in self.anchor_equations() {
            if constraints
                .require(combination, value)
                .is_some_and(|miss| miss.abs() > ROUNDING * steps as f64 / 2.0)
            {
                let problem = "contradicts the other anchors (centred steps sum to zero, and thresholds average to the level's measure)";
                return Err(FitError::BadAnchor { what: name.into(), problem });
            }
        }
        Ok(())
    }
}
