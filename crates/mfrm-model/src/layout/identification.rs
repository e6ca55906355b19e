//! Whether the ratings can determine the model, and if not, which labels are to blame.

use super::covariates::Slopes;
use super::{Combination, Layout, Status, Target};
use crate::basis::Basis;
use crate::error::FitError;
use crate::spec::{Abilities, Variance};
use crate::step_shape::{StepShape, is_long};
use crate::structure::ScaleParameters;
use mfrm_design::{FacetId, Ratings, Subset};
use mfrm_linalg::{Singular, Symmetric, largest};
use mfrm_table::Label;

impl Layout {
    /// The refusals that need no estimation.
    ///
    /// # Errors
    /// There are too few persons, raters, levels or categories, or the raters are not linked.
    pub fn check_identified(&self, ratings: &Ratings) -> Result<(), FitError> {
        let categories = ratings.categories();
        if let Some(&only) = categories
            .first()
            .filter(|&first| self.anchored.steps.is_empty() && categories.iter().all(|other| other == first))
        {
            return Err(FitError::OneCategory { score: ratings.scale().label(only.into()) });
        }
        let scored = ratings.by_person().iter().filter(|own| !own.is_empty()).take(2).count();
        match self.counted.iter().filter(|&&counted| counted).take(2).count() {
            0 if scored > 1 => return Err(FitError::NothingToEstimate),
            found @ (0 | 1) => return Err(FitError::TooFewPersons { found: found.max(1) }),
            _ => {}
        }
        for facet in self.facets().skip(1).filter(|&facet| self.is_centred(facet)) {
            if let [level] = ratings.facet(facet).levels() {
                return Err(FitError::OneLevel {
                    facet: ratings.facet(facet).name().clone(),
                    level: level.clone(),
                });
            }
        }
        let subsets = self.subsets(ratings);
        let raters = || subsets.iter().flat_map(|subset| &subset.raters);
        let found = raters().filter(|&&rater| self.status[rater as usize] != Status::Anchored).count();
        if self.spec.random_raters
            && self.spec.known_sd(Variance::Raters).is_none()
            && (found == 0 || raters().count() < 2)
        {
            return Err(FitError::TooFewRaters { found });
        }
        if !self.spec.allow_disconnected && !self.links(&subsets) {
            let labels = |subset: &Subset| {
                subset.raters.iter().map(|&rater| ratings.raters().levels()[rater as usize].clone()).collect()
            };
            return Err(FitError::Disconnected {
                has_population: self.spec.has_population(),
                subsets: subsets.iter().map(labels).collect(),
            });
        }
        self.check_interaction(ratings)
    }

    /// The subsets among the ratings that inform the calibration.
    pub fn subsets(&self, ratings: &Ratings) -> Vec<Subset> {
        let persons = ratings.persons().codes();
        ratings
            .subsets_where(|rating| self.cell_of(rating).is_some() && self.counted[persons[rating] as usize])
    }

    /// Whether common persons, or an anchored rater in each subset, put all the raters on one scale.
    pub fn links(&self, subsets: &[Subset]) -> bool {
        subsets.len() == 1 || subsets.iter().all(|subset| self.is_anchored_subset(&subset.raters))
    }

    fn is_anchored_subset(&self, raters: &[u32]) -> bool {
        raters.iter().any(|&rater| self.status[rater as usize] == Status::Anchored)
    }

    fn check_interaction(&self, ratings: &Ratings) -> Result<(), FitError> {
        let Some(facets) = self.interaction else { return Ok(()) };
        let structure = &self.structure;
        let ranges: Vec<_> = structure.scales.iter().map(|scale| scale.range()).collect();
        // Whether each term has a score above the bottom of its scale, and one below the top.
        let mut seen = vec![(false, false); self.origin];
        for (cell, category) in self.counted_ratings(ratings).flatten() {
            let (bottom, top) = ranges[structure.scale_of[cell as usize] as usize];
            let term = &mut seen[structure.effects_of(cell as usize)[structure.width - 2] as usize];
            *term = (term.0 | (usize::from(category) > bottom), term.1 | (usize::from(category) < top));
        }
        let problems = [
            ((false, false), "had no ratings"),
            ((true, false), "had only highest scores"),
            ((false, true), "had only lowest scores"),
        ];
        for (pattern, problem) in problems {
            let label = |side: usize, level: usize| &ratings.facet(facets[side]).levels()[level];
            let faulty = |&(first, second): &(usize, usize)| {
                self.combination(Target::Interaction(first, second))
                    .is_ok_and(|term| seen[term[0].0] == pattern)
            };
            let pairs: Vec<Label> = self
                .interaction_pairs()
                .filter(faulty)
                .map(|(first, second)| format!("{} with {}", label(0, first), label(1, second)).into())
                .collect();
            if !pairs.is_empty() {
                return Err(FitError::InteractionCells { pairs, problem });
            }
        }
        Ok(())
    }

    /// Names the levels that move in the flat direction of a singular information matrix.
    pub fn confounded(
        &self,
        ratings: &Ratings,
        basis: &Basis,
        information: &Symmetric,
        singular: Singular,
    ) -> FitError {
        let mut direction = vec![0.0; self.structure.parameters];
        basis.advance(&mut direction, 1.0, &information.flat_direction(singular));
        let facets = self.moving_levels(ratings, &direction, 1e-6);
        let moves =
            |slopes: &&Slopes| largest(&direction[slopes.parameters.clone()]) > 1e-6 * largest(&direction);
        let covariates = self.slopes.iter().zip(ratings.covariates()).filter(|(slopes, _)| moves(slopes));
        let covariates: Vec<Label> = covariates.map(|(_, covariate)| covariate.name.clone()).collect();
        if !covariates.is_empty() {
            return FitError::CovariatesConfounded {
                covariates,
                facets: facets.into_iter().map(|facet| facet.0).collect(),
            };
        }
        let gaps = self.structure.scales.iter().enumerate().flat_map(|(position, scale)| {
            let moves = scale
                .categories()
                .any(|category| direction[scale.first + category].abs() > 1e-6 * largest(&direction));
            let within = scale.range().0..scale.range().1;
            within
                .filter(move |&category| moves && !scale.used[category])
                .map(move |category| (position, category))
        });
        let unused: Vec<Label> =
            gaps.map(|(scale, category)| self.category_label(ratings, scale, category)).collect();
        let by_steps =
            |facet: &(Label, _)| self.partial_credit.is_some_and(|own| *ratings.facet(own).name() == facet.0);
        if self.spec.abilities == Abilities::ConditionedOut
            && !unused.is_empty()
            && facets.iter().all(by_steps)
        {
            FitError::StepsAcrossGap { unused }
        } else {
            FitError::Confounded { random_raters: self.spec.random_raters, facets }
        }
    }

    /// A category as its score, with its partial credit level.
    pub fn category_label(&self, ratings: &Ratings, scale: usize, category: usize) -> Label {
        let owner = self.partial_credit.map(|facet| format!(" on {}", ratings.facet(facet).levels()[scale]));
        format!("{}{}", ratings.scale().label(category), owner.unwrap_or_default()).into()
    }

    /// Names the levels and steps that move in a direction in which the likelihood rises for ever.
    pub fn unbounded(&self, ratings: &Ratings, direction: &[f64]) -> FitError {
        const NOTABLE: f64 = 0.05;
        let moves = |&(scale, category): &(usize, usize)| {
            let change = |step: Combination| step.iter().map(|term| term.1 * direction[term.0]).sum::<f64>();
            self.combination(Target::Step(scale, category))
                .is_ok_and(|step| change(step).abs() > NOTABLE * largest(direction))
        };
        let label = |(scale, category)| self.category_label(ratings, scale, category);
        let scores: Vec<Label> = self.steps().filter(moves).map(label).collect();
        let facets = self.moving_levels(ratings, direction, NOTABLE);
        let steps = self.origin + 1..self.structure.parameters;
        let interacts = self.interaction.is_some() && largest(&direction[steps]) < largest(direction);
        let is_long_and_free =
            |(scale, curve): (&ScaleParameters, &Option<_>)| curve.is_none() && is_long(scale.used.len());
        let remedy = if self.structure.scales.iter().zip(&self.curves).any(is_long_and_free)
            && self.declines_smoothing()
        {
            "A scale this long has too few ratings for free steps: use `steps = smooth`"
        } else if self.partial_credit == Some(FacetId::RATER) {
            "Add ratings, merge rare categories, or leave out `partial_credit`"
        } else if self.interaction.is_some_and(|facets| facets.contains(&FacetId::RATER)) {
            "Add ratings, merge rare categories, or leave out `interaction`"
        } else {
            "Add ratings, merge rare categories, or use `method = shared`"
        };
        FitError::Unbounded { facets, scores, interacts, remedy }
    }

    fn declines_smoothing(&self) -> bool {
        self.spec.steps.map_or(self.spec.plain, |shape| shape == StepShape::Free)
    }

    /// The levels that part from the rest of their facet by more than `share` of the largest move.
    fn moving_levels(&self, ratings: &Ratings, direction: &[f64], share: f64) -> Vec<(Label, Vec<Label>)> {
        let tolerance = share * largest(direction);
        let blamed = |facet: FacetId| {
            let change = |level| {
                Some((
                    self.combination(Target::Level(facet, level))
                        .ok()?
                        .iter()
                        .map(|term| term.1 * direction[term.0])
                        .sum(),
                    level,
                ))
            };
            let mut changes: Vec<(f64, usize)> = (0..self.levels(facet).len()).filter_map(change).collect();
            changes.sort_by(|a, b| a.0.total_cmp(&b.0));
            // Centring moves every level a little. The commonest change is the background.
            let background =
                changes.chunk_by(|a, b| b.0 - a.0 < tolerance).max_by_key(|equal| equal.len())?;
            let (low, high) = (background[0].0, background[background.len() - 1].0);
            let mut levels: Vec<usize> = changes
                .iter()
                .filter(|change| change.0 < low || change.0 > high)
                .map(|change| change.1)
                .collect();
            levels.sort_unstable();
            let labels: Vec<Label> =
                levels.into_iter().map(|level| ratings.facet(facet).levels()[level].clone()).collect();
            (!labels.is_empty()).then(|| (ratings.facet(facet).name().clone(), labels))
        };
        self.facets().filter_map(blamed).collect()
    }
}
