//! Person scores against draws from the joint posterior of all abilities and severities.

use super::{Dataset, Study};
use crate::validate::record::{Record, share_of};
use crate::validate::sampling::{Calibration, Draws, Joint, Length, Mixing, Series};
use anyhow::{Context, anyhow};
use mfrm::ratings::Facet;
use mfrm::{Level, Ratings, Scoring};
use mfrm_linalg::largest;
use serde::Deserialize;

/// A comparison allows for this many Monte Carlo standard errors.
pub(super) const ALLOWANCE: f64 = 4.0;
/// One draw of the raters in this many goes into the averaged distribution function.
const THINNING: usize = 4;
/// The even number of Simpson steps between each two cuts, and how many population SDs the ends lie beyond them.
const STEPS: usize = 32;
const REACH: f64 = 3.5;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PersonScores {
    chains: Length,
    /// Scores a small roster: this many persons from the start of each half, on the first criterion alone.
    reduced: Option<usize>,
    /// The most that a limit may be out, in logits.
    limit_tolerance: f64,
}

/// A tested value less a sampled one, with the latter's Monte Carlo standard error.
struct Gap(f64, f64);

impl Study for PersonScores {
    fn run(&self, dataset: &Dataset, record: &mut Record) -> anyhow::Result<()> {
        let fit = dataset.fit(record)?;
        let roster = self
            .reduced
            .map_or_else(|| Ok(dataset.ratings.clone()), |kept| reduce(&dataset.ratings, kept))?;
        let (scores, persons) = (Scoring::new().roster(&roster).score(&fit)?, tested_persons(&roster)?);
        let joint = Joint::new(&roster, Calibration::new(&fit, fit.values())?);
        let draws = Draws::new(&joint, self.chains, dataset.seed)?;
        let effects: Vec<Vec<f64>> =
            draws.positions.iter().map(|position| draws.whitening.effects(position)).collect();
        let series = |effect: usize| Series(effects.iter().map(|draw| draw[effect]).collect());
        let mut mixing = Mixing::default();
        persons
            .into_iter()
            .chain(joint.persons.len()..joint.size())
            .for_each(|effect| mixing.add(&series(effect)));
        mixing.record(record);
        draws.record_health(record);

        let tail = Level::default().tail();
        let (mut gaps, mut checks): ([Vec<Gap>; 3], Vec<LimitCheck>) = Default::default();
        for person in persons {
            let (row, sampled) = (&scores.persons[person], series(person));
            let [mean, sd, lower, upper] = [row.estimate, row.sd, row.lower, row.upper]
                .map(|stat| stat.result().map_err(|reason| anyhow!("a score is unavailable: {reason}")));
            let (limits, gap) = ([lower?, upper?], |tested: f64, (value, mc_se)| Gap(tested - value, mc_se));
            gaps[0].push(gap(mean?, sampled.mean()));
            gaps[1].push(gap(sd?, sampled.sd()));
            gaps[2].extend([
                gap(limits[0], sampled.quantile(tail)),
                gap(limits[1], sampled.quantile(1.0 - tail)),
            ]);
            checks.extend(self.check_limits(&joint, person, &effects, limits, tail));
        }
        for (name, gaps) in ["mean", "sd", "quantile"].into_iter().zip(&gaps) {
            let worst = |of: fn(&Gap) -> f64| largest(&gaps.iter().map(of).collect::<Vec<_>>());
            record.number(&format!("{name} difference"), worst(|gap| gap.0));
            record.number(&format!("{name} mc se"), worst(|gap| gap.1));
            record.number(&format!("{name} with allowance"), worst(|gap| gap.0.abs() + ALLOWANCE * gap.1));
            record.number(
                &format!("{name} beyond allowance"),
                worst(|gap| (gap.0.abs() - ALLOWANCE * gap.1).max(0.0)),
            );
        }
        let within = |gap: &Gap| Some(gap.0.abs() + ALLOWANCE * gap.1 <= self.limit_tolerance);
        record.share("limits agreed by quantiles", share_of(gaps[2].iter().map(within)));
        record.share("limits agreed by cdf", share_of(checks.iter().map(|check| Some(check.agrees))));
        record.number("cdf mc se", largest(&checks.iter().map(|check| check.mc_se).collect::<Vec<_>>()));
        record.number(
            "tail difference",
            largest(&checks.iter().map(|check| check.difference).collect::<Vec<_>>()),
        );
        Ok(())
    }
}

/// One limit against the averaged distribution function.
struct LimitCheck {
    agrees: bool,
    mc_se: f64,
    /// The mass below the limit, less what it should be.
    difference: f64,
}

impl PersonScores {
    /// Averaging `P(ability ≤ t | severities)` over the draws is far less noisy than counting abilities.
    fn check_limits(
        &self,
        joint: &Joint,
        person: usize,
        effects: &[Vec<f64>],
        limits: [f64; 2],
        tail: f64,
    ) -> [LimitCheck; 2] {
        let around = limits.map(|limit| [limit - self.limit_tolerance, limit, limit + self.limit_tolerance]);
        let rule = Simpson::new(around.as_flattened(), joint.precision(person));
        let masses: Vec<_> =
            effects.iter().step_by(THINNING).map(|draw| rule.masses(joint, person, draw)).collect();
        // The mean, its Monte Carlo error, and the change from the rule with half the steps.
        let mass = |cut: usize| {
            let [fine, coarse] =
                [0, 1].map(|rule| Series(masses.iter().map(|own| own[rule][cut]).collect()).mean());
            (fine.0, fine.1, (fine.0 - coarse.0).abs())
        };
        [(0, tail), (3, 1.0 - tail)].map(|(first, probability)| {
            let [below, at, above] = [0, 1, 2].map(|offset| mass(first + offset));
            let slack = |(_, mc_se, error): (f64, f64, f64)| ALLOWANCE * mc_se + error;
            let agrees = below.0 + slack(below) <= probability && probability <= above.0 - slack(above);
            LimitCheck { agrees, mc_se: below.1.max(above.1), difference: at.0 - probability }
        })
    }
}

/// Simpson's rule over ability, in pieces that meet at given cuts.
struct Simpson {
    /// For each piece and node, `exp(ability)` and the population's density times the step.
    pieces: Vec<Vec<(f64, f64)>>,
}

impl Simpson {
    fn new(cuts: &[f64], precision: f64) -> Self {
        let reach = REACH / precision.sqrt();
        let ends = [&[cuts[0] - reach], cuts, &[cuts[cuts.len() - 1] + reach]].concat();
        let piece = |ends: &[f64]| {
            let step = (ends[1] - ends[0]) / STEPS as f64;
            let abilities = (0..=STEPS).map(|node| ends[0] + step * node as f64);
            abilities
                .map(|ability| (ability.exp(), step * (-0.5 * precision * ability * ability).exp()))
                .collect()
        };
        Self { pieces: ends.windows(2).map(piece).collect() }
    }

    /// A person's mass below each cut, given the severities in `effects`: on every node, and on every second one.
    fn masses(&self, joint: &Joint, person: usize, effects: &[f64]) -> [Vec<f64>; 2] {
        let leniencies: Vec<f64> =
            effects[joint.persons.len()..].iter().map(|severity| (-severity).exp()).collect();
        let height = |&(odds, weight): &(f64, f64)| weight * joint.likelihood(person, odds, &leniencies);
        let heights: Vec<Vec<f64>> =
            self.pieces.iter().map(|piece| piece.iter().map(height).collect()).collect();
        [1, 2].map(|stride| {
            let (mut running, mut total) = (Vec::new(), 0.0);
            for piece in &heights {
                let panel = |node: usize| piece[node] + 4.0 * piece[node + stride] + piece[node + 2 * stride];
                total += (0..STEPS).step_by(2 * stride).map(panel).sum::<f64>();
                running.push(total);
            }
            running.into_iter().map(|mass| mass / total).collect()
        })
    }
}

/// The first person of each half, who link a weak design, and those with the lowest and highest totals among the rest.
fn tested_persons(roster: &Ratings) -> anyhow::Result<[usize; 4]> {
    let count = roster.by_person().iter().len();
    let total = |&person: &usize| -> i64 {
        roster.by_person().of(person).iter().map(|&row| i64::from(roster.categories()[row as usize])).sum()
    };
    let rest = (1..count).filter(|&person| person != count / 2);
    let extremes = rest.clone().min_by_key(total).zip(rest.min_by_key(|person| -total(person)));
    let (lowest, highest) = extremes.context("the roster has too few persons")?;
    Ok([0, count / 2, lowest, highest])
}

fn reduce(ratings: &Ratings, kept: usize) -> anyhow::Result<Ratings> {
    let (persons, criteria) = (ratings.persons(), ratings.facets()[1].codes());
    let half = persons.levels().len() / 2;
    let chosen: Vec<usize> = (0..kept.min(half)).chain(half..half + kept.min(half)).collect();
    let (mut rows, mut codes) = (Vec::new(), Vec::new());
    for (code, &person) in (0..).zip(&chosen) {
        rows.extend(
            ratings.by_person().of(person).iter().map(|&row| row as usize).filter(|&row| criteria[row] == 0),
        );
        codes.resize(rows.len(), code);
    }
    let labels = chosen.iter().map(|&person| persons.levels()[person].clone()).collect();
    let facet = |all: &Facet| {
        Facet::new(all.name(), all.levels().to_vec(), rows.iter().map(|&row| all.codes()[row]).collect())
    };
    let (facets, categories) = (
        ratings.facets().iter().map(facet).collect(),
        rows.iter().map(|&row| ratings.categories()[row]).collect(),
    );
    Ok(Ratings::from_codes(
        Facet::new(persons.name(), labels, codes),
        facets,
        Vec::new(),
        ratings.scale().clone(),
        categories,
    )?)
}
