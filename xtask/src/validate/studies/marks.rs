//! The kind `marks`: whether the limits of fair marks, ranks, differences and groups hold the truth, and
//! how many decisions are wrong.

use super::{Dataset, Study};
use crate::validate::record::{Record, mean, share_of};
use mfrm::{Scoring, Stat};
use mfrm_kernel::distributions::normal_quantile;
use serde::Deserialize;

const FIFTHS: usize = 5;
/// A population's mean is taken over this many of its quantiles.
const QUANTILES: usize = 200;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Marks {
    /// One for each criterion. By default they are equal.
    weights: Option<Vec<f64>>,
}

/// The mark that all the raters would give on average, from the true values and the model's formula alone.
struct TrueMark<'a> {
    dataset: &'a Dataset<'a>,
    /// The share of each rater and criterion, the criterion changing fastest.
    shares: Vec<f64>,
}

impl Study for Marks {
    fn run(&self, dataset: &Dataset, record: &mut Record) -> anyhow::Result<()> {
        let (ratings, simulation) = (&dataset.ratings, dataset.simulation);
        let weights = self.weights.clone().unwrap_or(vec![1.0; simulation.criteria]);
        anyhow::ensure!(weights.len() == simulation.criteria, "there must be one weight for each criterion");
        let (labels, cut) = (ratings.persons().levels(), (simulation.categories - 1) as f64 / 2.0);
        let pair = [0, labels.len() / 2 + 1];
        let scores = Scoring::new()
            .weights(ratings.facets()[1].levels().iter().zip(weights.iter().copied()))
            .cuts([cut])
            .contrast(&labels[pair[0]], &labels[pair[1]])
            .score(&dataset.fit(record)?)?;
        let curve = TrueMark::new(dataset, &weights);
        let truths: Vec<f64> = dataset.truth.abilities.iter().map(|&ability| curve.at(ability)).collect();
        let mut order: Vec<usize> = (0..truths.len()).collect();
        order.sort_by(|&a, &b| truths[a].total_cmp(&truths[b]));

        let covers = |&person: &usize| {
            holds(scores.persons[person].fair_lower, scores.persons[person].fair_upper, truths[person])
        };
        record.share("limits", share_of(order.iter().map(covers)));
        for (fifth, persons) in order.chunks(order.len().div_ceil(FIFTHS)).enumerate() {
            record.share(&format!("fifth {}", fifth + 1), share_of(persons.iter().map(covers)));
        }
        let ranked =
            order.iter().rev().zip(1..).map(|(&person, rank)| (&scores.persons[person], f64::from(rank)));
        record
            .share("ranks", share_of(ranked.map(|(row, rank)| holds(row.rank_lower, row.rank_upper, rank))));
        let marking = scores.marking.as_ref().expect("new scores have one");
        let contrast = &marking.contrasts[0];
        record.event("difference", holds(contrast.lower, contrast.upper, truths[pair[0]] - truths[pair[1]]));
        if let Some(group) = marking.groups.first() {
            let ability = |point| {
                simulation.person_mean
                    + simulation.person_sd * normal_quantile((point as f64 + 0.5) / QUANTILES as f64)
            };
            let truth = mean((0..QUANTILES).map(|point| curve.at(ability(point))));
            record.event("group", truth.and_then(|truth| holds(group.fair_lower, group.fair_upper, truth)));
        }

        let decisions = scores.decisions();
        let [raw, fair] = [false, true].map(|is_fair| {
            let side = |sides: mfrm::scoring::Sides| if is_fair { sides.fair_above } else { sides.raw_above };
            share_of(
                decisions.iter().zip(&truths).map(|(row, &truth)| Some(side(row.sides?) != (truth >= cut))),
            )
        });
        record.share("wrong raw", raw);
        record.share("wrong fair", fair);
        record.number("wrong saved", raw.zip(fair).map(|(raw, fair)| raw - fair));
        Ok(())
    }
}

impl<'a> TrueMark<'a> {
    fn new(dataset: &'a Dataset, weights: &[f64]) -> Self {
        let ratings = &dataset.ratings;
        let [raters, criteria] = [0, 1].map(|facet| ratings.facets()[facet].codes());
        let mut shares = vec![0.0; dataset.truth.severities.len() * weights.len()];
        for own in ratings.by_person().iter() {
            let cells = own
                .iter()
                .map(|&rating| (raters[rating as usize] as usize, criteria[rating as usize] as usize));
            let total = cells.clone().map(|(_, criterion)| weights[criterion]).sum::<f64>()
                * dataset.truth.abilities.len() as f64;
            cells.for_each(|(rater, criterion)| {
                shares[rater * weights.len() + criterion] += weights[criterion] / total
            });
        }
        Self { dataset, shares }
    }

    fn at(&self, ability: f64) -> f64 {
        let truth = &self.dataset.truth;
        let expected = |cell: usize| {
            let (rater, criterion) = (cell / truth.steps.len(), cell % truth.steps.len());
            let predictor = ability - truth.severities[rater] - truth.difficulties[criterion];
            let (mut odds, mut total, mut sum) = (1.0, 1.0, 0.0);
            for (step, category) in truth.steps[criterion].iter().zip(1..) {
                odds *= (predictor - step).exp();
                (total, sum) = (total + odds, sum + odds * f64::from(category));
            }
            sum / total
        };
        self.shares.iter().enumerate().map(|(cell, share)| share * expected(cell)).sum()
    }
}

fn holds(lower: Stat, upper: Stat, truth: f64) -> Option<bool> {
    Some(lower.value()? <= truth && truth <= upper.value()?)
}
