//! The parameters of a model on given ratings, and the cell of each rating.
//!
//! The parameter vector holds, in order: the raters, any pools, the levels of each other facet, any
//! interaction, the origin (minus the mean ability), each scale's running sums of steps, any slopes of
//! covariates, and the SDs. Every reported estimate is a [`Combination`] of those.

mod anchored;
mod blocks;
mod cells;
mod constraints;
mod covariates;
mod extremes;
mod identification;
mod one_sided;
mod smooth;
mod status;
mod targets;
mod terms;

pub use blocks::Block;
pub use status::Status;
pub use targets::{Combination, Target};

use crate::error::FitError;
use crate::patterns::Responses;
use crate::spec::{Omission, Spec, Variance};
use crate::structure::{ScaleParameters, Structure, Terms};
use anchored::Anchored;
use cells::Cells;
use mfrm_design::{FacetId, Ratings};
use smooth::Curve;
use std::ops::Range;
use std::sync::Arc;

const NO_CELL: u32 = u32::MAX;
/// The information matrix is dense, so its side is limited as the levels of a facet are.
const MOST_FURTHER_PARAMETERS: usize = 10_000;

/// The parameters of a model on given ratings, and the cell of each rating.
#[derive(Clone, Debug)]
pub struct Layout {
    spec: Spec,
    structure: Arc<Structure>,
    /// The first parameter of each facet, and then the first after them.
    starts: Vec<usize>,
    partial_credit: Option<FacetId>,
    interaction: Option<[FacetId; 2]>,
    origin: usize,
    status: Vec<Status>,
    anchored: Anchored,
    /// For each scale, its curve if it is smooth.
    curves: Vec<Option<Curve>>,
    cell_of: Vec<u32>,
    /// The level of each facet, for each cell.
    cell_levels: Vec<u32>,
    counted: Vec<bool>,
    slopes: Vec<covariates::Slopes>,
}

impl Layout {
    /// Finds the parameters, and sets aside the levels and persons that have no finite measure.
    ///
    /// # Errors
    /// A facet or an anchor is unknown, a term does not suit random raters, or a limit is passed.
    pub fn new(ratings: &Ratings, mut spec: Spec) -> Result<Self, FitError> {
        let find = |name: &String| find_facet(ratings, name);
        let partial_credit = spec.partial_credit.as_ref().map(find).transpose()?;
        let interaction = spec
            .interaction
            .as_ref()
            .map(|[first, second]| Ok::<_, FitError>([find(first)?, find(second)?]))
            .transpose()?;
        let mut starts = vec![0];
        for facet in ratings.facets() {
            starts.push(starts[starts.len() - 1] + facet.levels().len());
        }
        let terms = interaction
            .map_or(0, |pair| pair.iter().map(|&facet| ratings.facet(facet).levels().len()).product());
        check_terms(ratings, &spec, partial_credit, interaction, terms)?;

        let anchored = Anchored::resolve(ratings, &spec.anchors, partial_credit)?;
        let cells = Cells::new(ratings);
        let screened = extremes::screen(ratings, &spec, &cells, &starts, partial_credit, &anchored);
        terms::settle(&mut spec, ratings, |rating| screened.active[cells.of_rating[rating] as usize]);
        let (raters, mut status) = (starts[1], screened.status);
        if spec.pools {
            status.splice(raters..raters, vec![Status::Estimated; raters]);
            starts[1..].iter_mut().for_each(|start| *start += raters);
        }
        let origin = starts[starts.len() - 1] + terms;
        let mut next = origin + 1;
        let place = |used: Vec<bool>| {
            next += used.len();
            ScaleParameters { first: next - used.len(), used }
        };
        let scales: Vec<_> = screened.used.into_iter().map(place).collect();
        if next - origin > MOST_FURTHER_PARAMETERS {
            return Err(FitError::TooManySteps { parameters: next - origin, limit: MOST_FURTHER_PARAMETERS });
        }

        // A partial credit level's own effect lies in its steps, but every cell starts with its rater.
        let with_effects: Vec<usize> = (0..ratings.facets().len())
            .filter(|&facet| facet == 0 || partial_credit != Some(FacetId(facet)))
            .collect();
        let width = with_effects.len() + usize::from(interaction.is_some()) + 1;
        let (mut effects, mut scale_of, mut cell_levels) = (Vec::new(), Vec::new(), Vec::new());
        let mut kept_as = vec![NO_CELL; cells.len()];
        for cell in (0..cells.len()).filter(|&cell| screened.active[cell]) {
            let levels = cells.levels(cell);
            kept_as[cell] = scale_of.len() as u32;
            effects.extend(with_effects.iter().map(|&facet| starts[facet] as u32 + levels[facet]));
            effects.extend(interaction.map(|[first, second]| {
                (origin - terms) as u32
                    + levels[first.0]
                    + levels[second.0] * ratings.facet(first).levels().len() as u32
            }));
            effects.push(origin as u32);
            scale_of.push(partial_credit.map_or(0, |facet| levels[facet.0]));
            cell_levels.extend(levels);
        }
        let mut cell_of = cells.of_rating;
        if scale_of.len() < kept_as.len() {
            cell_of.iter_mut().for_each(|cell| *cell = kept_as[*cell as usize]);
        }
        let terms = Terms { halo: spec.halo, pools: spec.pools, fixed_raters: !spec.random_raters };
        let slopes = if spec.has_population() { covariates::place(ratings, &mut next) } else { Vec::new() };
        let parameters = next + terms.sds();
        let structure = Arc::new(Structure { raters, parameters, width, effects, scale_of, scales, terms });
        if let Some(facet) = partial_credit {
            let held = (0..structure.scales.len())
                .filter(|&scale| anchored.spans(scale, structure.scales[scale].range()));
            held.for_each(|scale| status[starts[facet.0] + scale] = Status::Anchored);
        }
        let mut layout = Self {
            spec,
            structure,
            starts,
            partial_credit,
            interaction,
            origin,
            status,
            anchored,
            curves: screened.curves,
            cell_of,
            cell_levels,
            counted: screened.counted,
            slopes,
        };
        if layout.pools_contradict_linking(ratings) {
            layout.spec.leave_out(Omission::Disconnected);
            return Self::new(ratings, layout.spec);
        }
        Ok(layout)
    }

    /// What the model assumes.
    pub fn spec(&self) -> &Spec {
        &self.spec
    }

    /// Takes an SD as known.
    pub fn know(&mut self, variance: Variance, sd: f64) {
        self.spec.known.push((variance, sd));
    }

    /// The parameters behind each cell.
    pub fn structure(&self) -> &Arc<Structure> {
        &self.structure
    }

    /// The parameters that are a facet's levels.
    pub fn levels(&self, facet: FacetId) -> Range<usize> {
        self.starts[facet.0]..if facet == FacetId::RATER {
            self.structure.raters
        } else {
            self.starts[facet.0 + 1]
        }
    }

    /// The parameters that are the raters' pools, if there are any.
    pub fn pools(&self) -> Range<usize> {
        self.structure.raters..self.structure.effects()
    }

    /// For each person, by how much their prior mean of ability exceeds the population's, at the parameter `values`.
    pub fn prior_means(&self, ratings: &Ratings, values: &[f64]) -> Vec<f64> {
        let (pools, mut raters) = (&values[self.pools()], Vec::new());
        let mean = |person| {
            let rated = self.ratings_of(ratings, person).filter(|_| !pools.is_empty());
            raters.clear();
            raters.extend(rated.map(|(cell, _)| self.structure.rater_of(cell as usize)));
            raters.sort_unstable();
            raters.dedup();
            raters.iter().map(|&rater| pools[rater as usize]).sum::<f64>() / raters.len().max(1) as f64
                + self.covariate_effect(ratings, person, values)
        };
        (0..self.counted.len()).map(mean).collect()
    }

    /// The facets, the raters first.
    pub fn facets(&self) -> impl Iterator<Item = FacetId> + use<> {
        (0..self.starts.len() - 1).map(FacetId)
    }

    /// The parameter that is minus the mean ability. Every cell's offset includes it.
    pub fn origin(&self) -> usize {
        self.origin
    }

    /// The facet whose levels each have a scale. Scales are numbered as its levels are.
    pub fn partial_credit(&self) -> Option<FacetId> {
        self.partial_credit
    }

    /// Whether a scale's steps lie on a curve.
    pub fn is_smooth(&self, scale: usize) -> bool {
        self.curves[scale].is_some()
    }

    /// Whether a smooth scale's steps are held at the greatest distance allowed, because its ratings agree so closely.
    pub fn is_capped(&self, scale: usize) -> bool {
        self.curves[scale].as_ref().is_some_and(|curve| curve.is_capped)
    }

    /// The two facets that interact.
    pub fn interaction(&self) -> Option<[FacetId; 2]> {
        self.interaction
    }

    /// How a level takes part.
    pub fn status(&self, facet: FacetId, level: usize) -> Status {
        self.status[self.starts[facet.0] + level]
    }

    /// The levels of a facet that have a measure.
    pub fn active_levels(&self, facet: FacetId) -> impl Iterator<Item = usize> + Clone + '_ {
        (0..self.levels(facet).len()).filter(move |&level| self.status(facet, level).is_active())
    }

    /// The cell of a rating, unless one of its levels has no measure.
    #[inline]
    pub fn cell_of(&self, rating: usize) -> Option<usize> {
        Some(self.cell_of[rating]).filter(|&cell| cell != NO_CELL).map(|cell| cell as usize)
    }

    /// A cell's level of each facet, the rater first.
    #[inline]
    pub fn cell_levels(&self, cell: usize) -> &[u32] {
        let facets = self.starts.len() - 1;
        &self.cell_levels[cell * facets..][..facets]
    }

    /// Whether a person informs the calibration. Without a population of ability, an extreme one does not.
    #[inline]
    pub fn counts(&self, person: usize) -> bool {
        self.counted[person]
    }

    /// The cell and category of each of a person's ratings that has a cell.
    #[inline]
    pub fn ratings_of<'a>(
        &'a self,
        ratings: &'a Ratings,
        person: usize,
    ) -> impl Iterator<Item = (u32, u8)> + Clone + 'a {
        let categories = ratings.categories();
        let rated = ratings
            .by_person()
            .of(person)
            .iter()
            .map(|&rating| (self.cell_of[rating as usize], categories[rating as usize]));
        rated.filter(|&(cell, _)| cell != NO_CELL)
    }

    /// [`ratings_of`](Self::ratings_of) each person who informs the calibration.
    pub fn counted_ratings<'a>(
        &'a self,
        ratings: &'a Ratings,
    ) -> impl Iterator<Item = impl Iterator<Item = (u32, u8)> + Clone> + Clone {
        (0..self.counted.len())
            .filter(|&person| self.counted[person])
            .map(|person| self.ratings_of(ratings, person))
    }

    /// The same, in the order of their cells.
    pub fn responses(&self, ratings: &Ratings) -> Responses {
        Responses::new(self.counted_ratings(ratings))
    }

    /// For each cell, what is taken from ability to give the predictor, at the parameter `values`.
    pub fn offsets(&self, values: &[f64]) -> Vec<f64> {
        (0..self.structure.cells())
            .map(|cell| self.structure.offset(cell, values) - values[self.origin])
            .collect()
    }

    /// Whether another layout of the same model has the same levels and categories in play.
    pub fn has_same_parameters(&self, other: &Self) -> bool {
        let (own, others) = (&self.structure.scales, &other.structure.scales);
        self.status == other.status
            && self.structure.terms == other.structure.terms
            && own.iter().map(|scale| &scale.used).eq(others.iter().map(|scale| &scale.used))
    }

    /// The anchored steps, as `(scale, category stepped into)`.
    pub fn anchored_steps(&self) -> impl Iterator<Item = (usize, usize)> {
        self.anchored.steps.iter().map(|step| (step.scale, step.to))
    }

    /// The levels of a facet whose anchors were passed over, because the ratings lack them.
    pub fn absent_anchors(&self, facet: FacetId) -> impl Iterator<Item = &str> {
        self.anchored.absent.iter().filter(move |absent| absent.0 == facet).map(|absent| absent.1.as_str())
    }

    /// The raters of a shared fit who are anchored, and so outside the population.
    pub fn anchored_raters(&self) -> Vec<usize> {
        (0..self.structure.raters).filter(|&rater| self.status[rater] == Status::Anchored).collect()
    }
}

fn find_facet(ratings: &Ratings, name: &str) -> Result<FacetId, FitError> {
    let known = || ratings.facets().iter().map(|facet| facet.name().clone()).collect();
    ratings.find_facet(name).ok_or_else(|| FitError::UnknownFacet { name: name.into(), known: known() })
}

fn check_terms(
    ratings: &Ratings,
    spec: &Spec,
    partial_credit: Option<FacetId>,
    interaction: Option<[FacetId; 2]>,
    terms: usize,
) -> Result<(), FitError> {
    if spec.random_raters && partial_credit == Some(FacetId::RATER) {
        return Err(FitError::RandomRaters { option: "partial_credit" });
    }
    match interaction {
        Some([first, second]) if first == second => {
            Err(FitError::InteractionWithItself { facet: ratings.facet(first).name().clone() })
        }
        Some(pair) if spec.random_raters && pair.contains(&FacetId::RATER) => {
            Err(FitError::RandomRaters { option: "interaction" })
        }
        _ if terms > MOST_FURTHER_PARAMETERS => {
            Err(FitError::InteractionTooLarge { terms, limit: MOST_FURTHER_PARAMETERS })
        }
        _ => Ok(()),
    }
}
