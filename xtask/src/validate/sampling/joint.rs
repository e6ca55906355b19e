//! The joint density of the scores, the abilities and the severities, at a given calibration.
//!
//! `effects` are always the abilities and then the severities.

use anyhow::{Context, anyhow, ensure};
use mfrm::fit::Target;
use mfrm::ratings::FacetId;
use mfrm::{Fit, Ratings};

const CRITERION: FacetId = FacetId(1);

pub struct Calibration {
    /// For each criterion, the abilities at which neighbouring categories are equally likely.
    pub thresholds: Vec<Vec<f64>>,
    pub person_sd: f64,
    pub rater_sd: f64,
}

pub struct Joint {
    /// Each person's ratings.
    pub persons: Vec<Vec<Rating>>,
    pub raters: usize,
    /// For each criterion and category, `exp(-sum of the thresholds below)`.
    weights: Vec<Vec<f64>>,
    person_sd: f64,
    rater_sd: f64,
    /// The part of the log density that no effect changes.
    constant: f64,
}

#[derive(Clone, Copy)]
pub struct Rating {
    pub rater: usize,
    criterion: usize,
    category: usize,
}

impl Calibration {
    /// The calibration that `values` stand for in a fit's layout.
    pub fn new(fit: &Fit, values: &[f64]) -> anyhow::Result<Self> {
        ensure!(
            fit.ratings().facets().len() == 2 && fit.model().anchors.is_empty(),
            "the sampler takes one facet and no anchors"
        );
        let of = |target| -> anyhow::Result<f64> {
            let terms = fit.layout().combination(target).map_err(|reason| anyhow!("{target:?}: {reason}"))?;
            Ok(terms.iter().map(|&(parameter, weight)| weight * values[parameter]).sum())
        };
        let thresholds = |criterion| {
            let scale = fit.layout().partial_credit().map_or(0, |_| criterion);
            let threshold =
                |category| Ok(of(Target::Level(CRITERION, criterion))? + of(Target::Step(scale, category))?);
            (1..fit.ratings().scale().categories()).map(threshold).collect()
        };
        let (person_sd, rater_sd) =
            (of(Target::PersonSd)?, of(Target::RaterSd).context("the sampler needs a shared fit")?);
        ensure!(person_sd > 0.0 && rater_sd > 0.0, "the sampler needs both SDs above zero");
        let criteria = 0..fit.ratings().facet(CRITERION).levels().len();
        Ok(Self { thresholds: criteria.map(thresholds).collect::<anyhow::Result<_>>()?, person_sd, rater_sd })
    }
}

impl Joint {
    pub fn new(ratings: &Ratings, Calibration { thresholds, person_sd, rater_sd }: Calibration) -> Self {
        let rating = |&row: &u32| Rating {
            rater: ratings.raters().codes()[row as usize] as usize,
            criterion: ratings.facet(CRITERION).codes()[row as usize] as usize,
            category: ratings.categories()[row as usize].into(),
        };
        let persons: Vec<Vec<Rating>> =
            ratings.by_person().iter().map(|own| own.iter().map(rating).collect()).collect();
        let weights = |own: &Vec<f64>| {
            (0..=own.len()).map(|category| (-own[..category].iter().sum::<f64>()).exp()).collect()
        };
        let (weights, raters): (Vec<Vec<f64>>, _) =
            (thresholds.iter().map(weights).collect(), ratings.raters().levels().len());
        let observed: f64 =
            persons.iter().flatten().map(|rating| weights[rating.criterion][rating.category].ln()).sum();
        let constant = observed - persons.len() as f64 * person_sd.ln() - raters as f64 * rater_sd.ln();
        Self { persons, raters, weights, person_sd, rater_sd, constant }
    }

    /// The number of effects.
    pub fn size(&self) -> usize {
        self.persons.len() + self.raters
    }

    /// One over the population variance of an effect.
    pub fn precision(&self, effect: usize) -> f64 {
        if effect < self.persons.len() { self.person_sd.powi(-2) } else { self.rater_sd.powi(-2) }
    }

    /// The log density, but for a power of 2π, and its gradient.
    pub fn with_gradient(&self, effects: &[f64]) -> (f64, Vec<f64>) {
        let (abilities, severities) = effects.split_at(self.persons.len());
        let mut gradient: Vec<f64> =
            (0..effects.len()).map(|effect| -effects[effect] * self.precision(effect)).collect();
        let mut log_density = self.constant + 0.5 * mfrm_linalg::dot(effects, &gradient);
        let leniencies: Vec<f64> = severities.iter().map(|severity| (-severity).exp()).collect();
        // Multiplying the normalisers up spares a logarithm for each rating.
        let mut product = 1.0;
        for (person, own) in self.persons.iter().enumerate() {
            let odds = abilities[person].exp();
            for &rating in own {
                let [total, first, _] = self.sums(rating, odds * leniencies[rating.rater]);
                let residual = rating.category as f64 - first / total;
                gradient[person] += residual;
                gradient[abilities.len() + rating.rater] -= residual;
                log_density += rating.category as f64 * (abilities[person] - severities[rating.rater]);
                product *= total;
                if product > 1e100 {
                    log_density -= std::mem::replace(&mut product, 1.0).ln();
                }
            }
        }
        (log_density - product.ln(), gradient)
    }

    /// The variance of a rating's score, given ability less severity.
    pub fn variance(&self, rating: Rating, predictor: f64) -> f64 {
        let [total, first, second] = self.sums(rating, predictor.exp());
        second / total - (first / total).powi(2)
    }

    /// The probability of a person's scores, given `exp(ability)` and each rater's `exp(-severity)`.
    pub fn likelihood(&self, person: usize, odds: f64, leniencies: &[f64]) -> f64 {
        let probability = |&rating: &Rating| {
            let odds = odds * leniencies[rating.rater];
            let own = (0..rating.category)
                .fold(self.weights[rating.criterion][rating.category], |term, _| term * odds);
            own / self.sums(rating, odds)[0]
        };
        self.persons[person].iter().map(probability).product()
    }

    /// The sums of the categories' weights times 1, the category and its square.
    fn sums(&self, rating: Rating, odds: f64) -> [f64; 3] {
        let (mut sums, mut power, mut category) = ([0.0; 3], 1.0, 0.0);
        for weight in &self.weights[rating.criterion] {
            let term = weight * power;
            sums = [sums[0] + term, sums[1] + category * term, sums[2] + category * category * term];
            (power, category) = (power * odds, category + 1.0);
        }
        sums
    }
}
