//! What is expected of some raters when each has their own severity and all use the scale alike.
//!
//! The fit's values are only a start. They are moved to match the bundles' totals by rater, level and
//! category, so that neither shrinkage, an anchor, the outward bias of joint estimates nor a rater who has
//! been set aside can pass for misfit.

use super::bundles::{Bundles, Part};
use mfrm_design::FacetId;
use mfrm_estimate::{Abilities, CellCurves, Fit, Layout};
use mfrm_table::{Cancelled, Observer, Stage};

/// Values are close enough once the totals are this near their expectations, in SDs: on average, and at worst.
const USUAL_GAP: f64 = 0.1;
const LARGEST_GAP: f64 = 0.5;
const MOST_PASSES: usize = 30;
const LEAST_VARIANCE: f64 = 1e-9;

/// One number for each statistic: inconsistency, then use of the middle.
pub(super) type Both = [f64; 2];

pub(super) struct Panel<'a> {
    pub(super) fit: &'a Fit,
    pub(super) observer: &'a Observer,
    pub(super) bundles: Bundles,
    pub(super) curves: CellCurves,
    pub(super) raters: Vec<RaterSums>,
    /// How many parameters the bundles bear on.
    parameters: usize,
    /// For each scale, how central each category is.
    middles: Vec<Vec<f64>>,
}

/// Sums over a rater's ratings that could have been otherwise.
#[derive(Clone, Copy, Default)]
pub(super) struct RaterSums {
    pub(super) count: usize,
    pub(super) variance: f64,
    pub(super) observed: Both,
    /// The covariance of each statistic with the score.
    with_score: Both,
}

/// For an effect, the total score of its ratings; for a category, its count.
#[derive(Clone, Copy, Default)]
struct Total {
    observed: f64,
    expected: f64,
    /// At least the rate at which the expectation follows the parameter, so that moving all at once is stable.
    stiffness: f64,
}

/// One rating, given its bundle's total.
struct Marginal<'a> {
    probabilities: &'a [f64],
    middles: &'a [f64],
    mean: f64,
}

impl<'a> Panel<'a> {
    /// Starts from `values`, and leaves its own there. Each pass over the ratings advances `search`.
    pub(super) fn new(
        fit: &'a Fit,
        included: &[bool],
        values: &mut [f64],
        observer: &'a Observer,
        search: &Stage,
    ) -> Result<Self, Cancelled> {
        let structure = fit.layout().structure();
        let curves = CellCurves::new(structure, values);
        let middles = structure.scales.iter().map(|scale| middles(scale.range(), scale.used.len())).collect();
        let mut panel = Self {
            fit,
            observer,
            bundles: Bundles::new(fit, &curves, included, observer)?,
            curves,
            raters: Vec::new(),
            parameters: 0,
            middles,
        };
        panel.calibrate(included, values, search)?;
        Ok(panel)
    }

    /// Moves every parameter at once towards its own total, until all are close.
    fn calibrate(&mut self, included: &[bool], values: &mut [f64], search: &Stage) -> Result<(), Cancelled> {
        let layout = self.fit.layout();
        let (centres, ridge) = prior(layout, included, values);
        let (mut pace, mut last) = (1.0, f64::INFINITY);
        for pass in 1..=MOST_PASSES {
            let totals = self.tally()?;
            search.advance(1)?;
            let gap = |parameter: usize| {
                let total = &totals[parameter];
                let penalty = centres[parameter].map_or(0.0, |centre| ridge * (values[parameter] - centre));
                (total.stiffness > 0.0).then_some((
                    parameter,
                    total.expected - total.observed - penalty,
                    total.stiffness + ridge,
                ))
            };
            let gaps: Vec<(usize, f64, f64)> = (0..totals.len()).filter_map(gap).collect();
            self.parameters = gaps.len();
            let misses = || gaps.iter().map(|(_, gap, stiffness)| gap * gap / stiffness);
            let miss = misses().sum::<f64>() / gaps.len().max(1) as f64;
            if pass == MOST_PASSES
                || (miss < USUAL_GAP.powi(2) && misses().all(|miss| miss < LARGEST_GAP.powi(2)))
            {
                break;
            }
            // Parameters that share their ratings, as an interaction and its levels do, can overshoot together.
            (pace, last) = (if miss > 0.9 * last { f64::max(0.5 * pace, 0.25) } else { pace }, miss);
            for &(parameter, gap, stiffness) in &gaps {
                values[parameter] += pace * (gap / stiffness).clamp(-1.0, 1.0);
            }
            self.curves = CellCurves::new(layout.structure(), values);
        }
        Ok(())
    }

    /// For each rating of a part and each category, what it adds to its rater's statistics: their value
    /// less their expectation, and less the part that goes with the score and so with severity.
    pub(super) fn contributions(&self, part: &Part, probabilities: &mut [f64], found: &mut Vec<Both>) {
        found.clear();
        for rating in 0..part.cells.len() {
            let marginal = self.marginal(part, rating, probabilities);
            let rater = &self.raters[self.rater_of(part.cells[rating])];
            let slopes = rater.with_score.map(|covariance| covariance / rater.variance.max(LEAST_VARIANCE));
            let expected = marginal.expectation(|_| 1.0);
            found.extend((0..marginal.middles.len()).map(|category| {
                let (own, deviation) = (marginal.statistics(category), category as f64 - marginal.mean);
                [0, 1].map(|side| own[side] - expected[side] - slopes[side] * deviation)
            }));
            found.resize((rating + 1) * part.width, [0.0; 2]);
        }
    }

    /// Values fitted to these same ratings make them look a little too certain. This widens a range to match.
    pub(super) fn allowance(&self) -> f64 {
        (1.0 + self.parameters as f64 / self.bundles.degrees_of_freedom().max(1) as f64).sqrt()
    }

    #[inline]
    pub(super) fn rater_of(&self, cell: u32) -> usize {
        self.fit.layout().structure().rater_of(cell as usize) as usize
    }

    /// Renews the raters' sums, and gives the totals of each parameter.
    fn tally(&mut self) -> Result<Vec<Total>, Cancelled> {
        let (structure, origin) = (self.fit.layout().structure(), self.fit.layout().origin());
        let (mut raters, mut totals) =
            (vec![RaterSums::default(); structure.raters], vec![Total::default(); structure.parameters]);
        let mut probabilities = vec![0.0; self.fit.ratings().scale().categories()];
        self.bundles.for_each(&self.curves, |bundle| {
            // Holding the total takes one part in `size` out of each variance.
            let size = bundle.ratings as f64;
            let freed = size / (size - 1.0);
            for (part, rating) in
                bundle.parts.iter().flat_map(|part| (0..part.cells.len()).map(move |rating| (part, rating)))
            {
                let (cell, category) = (part.cells[rating], part.categories[rating]);
                let marginal = self.marginal(part, rating, &mut probabilities);
                let variance = marginal.expectation(|_| 1.0)[0];
                if variance < LEAST_VARIANCE {
                    continue;
                }
                raters[self.rater_of(cell)].add(&marginal, category.into(), variance);
                // Given the totals, nothing depends on the origin.
                for &effect in
                    structure.effects_of(cell as usize).iter().filter(|&&effect| effect as usize != origin)
                {
                    totals[effect as usize].add(category.into(), marginal.mean, freed * variance);
                }
                let counts =
                    &mut totals[structure.scales[structure.scale_of[cell as usize] as usize].first..];
                for (other, (count, &probability)) in
                    counts.iter_mut().zip(marginal.probabilities).enumerate()
                {
                    count.add(f64::from(other == usize::from(category)), probability, freed * probability);
                }
            }
            self.observer.check()
        })?;
        self.raters = raters;
        Ok(totals)
    }

    #[inline]
    fn marginal<'b>(&'b self, part: &Part, rating: usize, probabilities: &'b mut [f64]) -> Marginal<'b> {
        part.split.marginal(rating, probabilities);
        let middles =
            &self.middles[self.fit.layout().structure().scale_of[part.cells[rating] as usize] as usize];
        let mean = probabilities
            .iter()
            .enumerate()
            .map(|(category, probability)| category as f64 * probability)
            .sum();
        Marginal { probabilities: &probabilities[..middles.len()], middles, mean }
    }
}

/// The fit's values, less the outward bias of joint estimates, which is about one part in a person's ratings.
pub(super) fn starting_values(fit: &Fit) -> Vec<f64> {
    let counted =
        fit.ratings().by_person().iter().enumerate().filter(|&(person, _)| fit.layout().counts(person));
    let (persons, ratings) =
        counted.fold((0.0, 0.0), |sums, (_, own)| (sums.0 + 1.0, sums.1 + own.len() as f64));
    let factor = if fit.spec().abilities == Abilities::Fitted { 1.0 - persons / ratings } else { 1.0 };
    fit.values().iter().map(|value| factor * value).collect()
}

/// Where each effect is drawn to, and with what information, so that a scarcely rated level stays finite.
/// Raters are drawn to their mean, as by a normal population with their SD, or with an SD of 1 if theirs is less.
fn prior(layout: &Layout, included: &[bool], values: &[f64]) -> (Vec<Option<f64>>, f64) {
    let raters = layout.levels(FacetId::RATER);
    let severities = || values[raters.clone()].iter().zip(included).filter(|own| *own.1).map(|own| own.0);
    let count = severities().count().max(1) as f64;
    let mean = severities().sum::<f64>() / count;
    let variance = severities().map(|severity| (severity - mean).powi(2)).sum::<f64>() / count;
    let mut centres = vec![None; values.len()];
    for &effect in &layout.structure().effects {
        centres[effect as usize] = Some(values[effect as usize]);
    }
    centres[raters].fill(Some(mean));
    (centres, variance.max(1.0).recip())
}

/// A parabola that is 1 in the middle category or two, and 0 at both ends. A scale of two categories has no middle.
fn middles((lowest, highest): (usize, usize), categories: usize) -> Vec<f64> {
    let height = |category: usize| category.saturating_sub(lowest) * highest.saturating_sub(category);
    let peak = height(lowest.midpoint(highest)).max(1);
    (0..categories).map(|category| height(category) as f64 / peak as f64).collect()
}

impl Marginal<'_> {
    #[inline]
    fn statistics(&self, category: usize) -> Both {
        [(category as f64 - self.mean).powi(2), self.middles[category]]
    }

    /// The expectation of each statistic times a function of the residual.
    #[inline]
    fn expectation(&self, factor: impl Fn(f64) -> f64) -> Both {
        self.probabilities.iter().enumerate().fold([0.0; 2], |sums, (category, probability)| {
            let (own, weight) =
                (self.statistics(category), probability * factor(category as f64 - self.mean));
            [sums[0] + weight * own[0], sums[1] + weight * own[1]]
        })
    }
}

impl RaterSums {
    #[inline]
    fn add(&mut self, marginal: &Marginal, category: usize, variance: f64) {
        let (observed, with_score) =
            (marginal.statistics(category), marginal.expectation(|residual| residual));
        self.count += 1;
        self.variance += variance;
        for side in 0..2 {
            self.observed[side] += observed[side];
            self.with_score[side] += with_score[side];
        }
    }
}

impl Total {
    #[inline]
    fn add(&mut self, observed: f64, expected: f64, stiffness: f64) {
        self.observed += observed;
        self.expected += expected;
        self.stiffness += stiffness;
    }
}
