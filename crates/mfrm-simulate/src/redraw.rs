//! New scores from a fitted model, on its own design.

use crate::error::check_values;
use crate::{SimulateError, Stream};
use mfrm_design::{FacetId, Ratings};
use mfrm_estimate::{Fit, Status, Target};
use mfrm_kernel::Steps;

/// Draws new scores from a fit, for the same persons, raters and criteria. Make it once, and draw many times.
///
/// Facet measures and steps stay at their estimates. Every reading gets a new halo, if the fit has halo. A rating
/// of a level that has no measure keeps its score.
///
/// ```
/// use mfrm_estimate::Model;
/// use mfrm_simulate::{Redraw, Stream, example};
///
/// let fit = Model::shared_raters().fit(&example())?;
/// let drawn = Redraw::new(&fit).from_populations(&mut Stream::new(1, 0))?;
/// assert_eq!(drawn.ratings.raters(), fit.ratings().raters());
/// assert_ne!(drawn.ratings.categories(), fit.ratings().categories());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Redraw {
    fit: Fit,
    scales: Vec<Steps>,
    severities: Vec<f64>,
    /// What each cell takes from ability, without its rater's severity.
    offsets: Vec<f64>,
}

/// Scores drawn from a fit, with the abilities and severities behind them.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Redrawn {
    /// The fit's design with the new scores.
    pub ratings: Ratings,
    /// The ability of each person.
    pub abilities: Vec<f64>,
    /// The severity of each rater.
    pub severities: Vec<f64>,
    /// The pool of each rater, if the fit has pools.
    pub pools: Vec<f64>,
}

impl Redraw {
    /// Prepares to draw from `fit`.
    pub fn new(fit: &Fit) -> Self {
        let (mut offsets, severities) = (fit.offsets(), fitted_severities(fit));
        for (cell, offset) in offsets.iter_mut().enumerate() {
            *offset -= severities[fit.layout().cell_levels(cell)[0] as usize];
        }
        Self { fit: fit.clone(), scales: fit.scales(), severities, offsets }
    }

    /// Scores of new persons from the fitted population, with the same covariates and new pools. A shared fit gets
    /// new raters too, unless they are anchored.
    ///
    /// # Errors
    /// The fit is pairwise or joint, and so has no population.
    pub fn from_populations(&self, stream: &mut Stream) -> Result<Redrawn, SimulateError> {
        let (mut values, pools) = (self.fit.values().to_vec(), self.fit.layout().pools());
        if let Some(sd) = self.fit.pool_sd().value() {
            values[pools.clone()].fill_with(|| sd * stream.normal());
        }
        let abilities = self.abilities_at(&values, stream)?;
        let mut severities = self.severities.clone();
        if let Some(sd) = self.fit.rater_sd().value() {
            for (rater, severity) in severities.iter_mut().enumerate() {
                if self.fit.layout().status(FacetId::RATER, rater) != Status::Anchored {
                    *severity = sd * stream.normal();
                }
            }
        }
        let ratings = self.at(&abilities, Some(&severities), stream)?;
        Ok(Redrawn { ratings, abilities, severities, pools: values[pools].to_vec() })
    }

    /// An ability for each person, drawn about the mean that their covariates and their raters' fitted pools give.
    ///
    /// # Errors
    /// As [`from_populations`](Self::from_populations).
    pub fn new_abilities(&self, stream: &mut Stream) -> Result<Vec<f64>, SimulateError> {
        self.abilities_at(self.fit.values(), stream)
    }

    fn abilities_at(&self, values: &[f64], stream: &mut Stream) -> Result<Vec<f64>, SimulateError> {
        let population = self.fit.person_mean().value().zip(self.fit.person_sd().value());
        let (mean, sd) = population.ok_or(SimulateError::NoPopulation { method: self.fit.method() })?;
        let own_means = self.fit.layout().prior_means(self.fit.ratings(), values);
        Ok(own_means.into_iter().map(|own| mean + own + sd * stream.normal()).collect())
    }

    /// Scores at given abilities, and at given severities or else the fitted ones.
    ///
    /// # Errors
    /// There is not one finite value for each person, or for each rater.
    pub fn at(
        &self,
        abilities: &[f64],
        severities: Option<&[f64]>,
        stream: &mut Stream,
    ) -> Result<Ratings, SimulateError> {
        let (ratings, layout) = (self.fit.ratings(), self.fit.layout());
        let severities = severities.unwrap_or(&self.severities);
        check_values("abilities", abilities, ratings.persons().levels().len())?;
        check_values("severities", severities, ratings.raters().levels().len())?;
        let (persons, raters) = (ratings.persons().codes(), ratings.raters().codes());
        let mut scratch = vec![0.0; ratings.scale().categories()];
        let mut categories = ratings.categories().to_vec();
        let halos = self.halos(stream);
        for (rating, category) in categories.iter_mut().enumerate() {
            let Some(cell) = layout.cell_of(rating) else { continue };
            let predictor = abilities[persons[rating] as usize] + halos.get(rating).unwrap_or(&0.0)
                - severities[raters[rating] as usize]
                - self.offsets[cell];
            let steps = &self.scales[layout.structure().scale_of[cell] as usize];
            *category = steps.draw(predictor, stream.uniform(), &mut scratch) as u8;
        }
        Ok(ratings.with_categories(categories))
    }

    /// For each rating, the halo of its reading. Nothing if the fit has no halo.
    fn halos(&self, stream: &mut Stream) -> Vec<f64> {
        let Some(sd) = self.fit.halo_sd().value().filter(|&sd| sd > 0.0) else { return Vec::new() };
        let ratings = self.fit.ratings();
        // The last person whom each rater read, and that reading's halo.
        let mut latest = vec![(usize::MAX, 0.0); self.severities.len()];
        let mut halos = vec![0.0; ratings.len()];
        for (person, own) in ratings.by_person().iter().enumerate() {
            for &rating in own {
                let reading = &mut latest[ratings.raters().codes()[rating as usize] as usize];
                if reading.0 != person {
                    *reading = (person, sd * stream.normal());
                }
                halos[rating as usize] = reading.1;
            }
        }
        halos
    }
}

/// The raters' measures. A rater who has none has no cell either, so the zero in their place is never used.
fn fitted_severities(fit: &Fit) -> Vec<f64> {
    let severity = |rater| fit.estimate_of(Target::Level(FacetId::RATER, rater)).value().unwrap_or(0.0);
    (0..fit.ratings().raters().levels().len()).map(severity).collect()
}
