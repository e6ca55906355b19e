//! Intervals that integrate over the variances of the raters, `τ`, and of the pools.
//!
//! Given both, every rater, facet level and step is close to normal. Weighting them by their restricted
//! likelihood and each one's Jeffreys factor makes it a mixture of normals, whose quantiles are the limits.
//! Limits are found as distances from the fit's own estimates. With fixed raters, the pools take the raters' place.

mod adjustments;
mod grid;
mod mixture;
mod quadratic;
mod reduced;
mod restricted;
mod shrinkage;
mod slice;
mod spectrum;
mod summary;

use adjustments::{Adjustments, Move};
use mfrm_estimate::{Combination, Fit, Rater, Variance};
use mfrm_kernel::distributions::normal_quantile;
use mfrm_linalg::{Matrix, dot};
use mfrm_table::{Cancelled, Level, Reason, Stage};
use mixture::Mixtures;
use quadratic::Quadratic;
use reduced::Reduced;
use restricted::Restricted;
use slice::{Fitted, Slice, Wanted};
use spectrum::Spectrum;
use std::cell::LazyCell;

/// With more raters than this, an eigendecomposition would be a large part of the cost of a fit. They fix
/// the pools' variance well enough to take its estimate.
pub(crate) const FEW_RATERS: usize = 80;
/// The most that the summary's error bound may be. Real errors are about a hundredth of the bound.
const LARGEST_BOUND: f64 = 0.06;
/// In the logarithm of the pools' variance. Each node costs an eigendecomposition.
const WIDEST_SPACING: f64 = 1.2;

/// The distances from an estimate to its limits, unless nothing about it is uncertain.
pub(crate) type Margins = Option<[f64; 2]>;

/// The distribution of a fit's parameters, with the variances of its random effects integrated out.
pub(crate) struct Integrated {
    quadratic: Quadratic,
    /// At the fitted variance of the pools.
    own: Slice,
    /// Over a grid of that variance. Without any, `own` serves.
    slices: Vec<Slice>,
    /// Of every node of every slice in turn.
    weights: Vec<f64>,
    adjustments: Adjustments,
    level: Level,
    fitted: f64,
}

impl Integrated {
    /// `raters` are the fit's own rows. The expansion advances `stage` by one.
    pub(crate) fn new(
        fit: &Fit,
        raters: &[Rater],
        level: Level,
        stage: &Stage,
    ) -> Result<Result<Self, Reason>, Cancelled> {
        let quadratic = Quadratic::new(fit);
        stage.advance(1)?;
        let integrated = |quadratic| {
            Self::summarising_above(FEW_RATERS, quadratic, fit, raters, level).ok_or(Reason::NotIdentified)
        };
        Ok(quadratic.and_then(integrated))
    }

    fn summarising_above(
        few: usize,
        quadratic: Quadratic,
        fit: &Fit,
        raters: &[Rater],
        level: Level,
    ) -> Option<Self> {
        let leading = if fit.spec().random_raters { Variance::Raters } else { Variance::Pools };
        let variance_of =
            |variance: Variance| fit.estimate_of(variance.into()).value().map_or(0.0, |sd| sd * sd);
        let (variance, is_known) = (variance_of(leading), fit.spec().known_sd(leading).is_some());
        // Where persons have nearly the same raters, the ratings would allow any pools. The persons' own spread does not.
        let most_pools = 4.0 * variance_of(Variance::Ability) + 25.0 * variance_of(Variance::Pools);
        let largest = if leading == Variance::Pools { most_pools } else { f64::INFINITY };
        let has_pools = quadratic.effects() > quadratic.leading;
        let reduced =
            || Reduced::new(&quadratic, 0, if has_pools { variance_of(Variance::Pools) } else { 0.0 });
        let at_fit = |reduced, spectrum| {
            let left = raters.iter().filter_map(|rater| rater.conditional_sd.value());
            let trace = left.map(|sd| (1.0 - sd * sd / variance) / variance).sum();
            let restricted = Restricted::new(&spectrum);
            let is_known = is_known || leading == Variance::Pools && (restricted.is_none() || largest == 0.0);
            let restricted = restricted.filter(|_| leading == Variance::Raters && !is_known);
            let calibration = restricted.map_or(1.0, |restricted| restricted.calibration(variance, trace));
            let fitted = Fitted { variance, is_known, largest, calibration };
            Some((Slice::new(reduced, spectrum, fitted, level)?, fitted))
        };
        let summarised = || {
            let information = &quadratic.expansion.raters;
            let detectable =
                (2.0 / information.traces_by_halves(information, quadratic.leading)[0][0]).sqrt();
            let (centre, reduced) =
                (if is_known && variance > 0.0 { variance } else { variance.max(detectable) }, reduced()?);
            let spectrum = Spectrum::summarised(&quadratic, &reduced, centre)?;
            let (slice, fitted) = at_fit(reduced, spectrum)?;
            let weights: Vec<f64> = slice.grid.weights(slice.grid.log_mass()).collect();
            let bound = slice.spectrum.summary.as_ref()?.error_bound(&slice.grid.variances, &weights);
            (is_known || bound < LARGEST_BOUND).then_some((slice, fitted))
        };
        let whole = LazyCell::new(|| quadratic.information());
        let exact = |reduced: Reduced| Some((Spectrum::exact(&quadratic, &reduced, &whole)?, reduced));
        let (mut own, fitted) = (quadratic.leading > few)
            .then(summarised)
            .flatten()
            .or_else(|| exact(reduced()?).and_then(|(spectrum, reduced)| at_fit(reduced, spectrum)))?;

        let mut slices = Vec::new();
        if has_pools
            && most_pools > 0.0
            && fit.spec().known_sd(Variance::Pools).is_none()
            && quadratic.leading <= few.min(FEW_RATERS)
        {
            // The pools' own spectrum, given the raters' variance, has their Jeffreys factor.
            if let Some(pools) = Restricted::new(&exact(Reduced::new(&quadratic, 1, own.restricted)?)?.0) {
                let walk = pools.walk(variance_of(Variance::Pools), most_pools, WIDEST_SPACING, level);
                let grid = walk.grid(|variance| {
                    let (spectrum, reduced) = exact(Reduced::new(&quadratic, 0, variance)?)?;
                    slices.push(Slice::new(reduced, spectrum, fitted, level)?);
                    Some(slices.last()?.grid.log_mass() + pools.log_prior(variance))
                })?;
                let total = grid.log_mass();
                for (slice, log_weight) in slices.iter_mut().zip(grid.log_weights) {
                    let shift = log_weight - total - slice.grid.log_mass();
                    slice.grid.log_weights.iter_mut().for_each(|own| *own += shift);
                    slice.grid.prune((grid::NEGLIGIBLE * level.tail()).ln());
                }
                slices.retain(|slice| !slice.grid.variances.is_empty());
            }
        }
        let total = own.grid.log_mass();
        own.grid.log_weights.iter_mut().for_each(|log_weight| *log_weight -= total);
        let weighted = if slices.is_empty() { std::slice::from_ref(&own) } else { &slices };
        let mut weights: Vec<f64> = weighted.iter().flat_map(|slice| slice.grid.weights(0.0)).collect();
        let total: f64 = weights.iter().sum();
        weights.iter_mut().for_each(|weight| *weight /= total);
        let adjustments = Adjustments::new(&quadratic, &own, variance, level);
        Some(Self { quadratic, own, slices, weights, adjustments, level, fitted: variance })
    }

    /// The `τ` that maximises the restricted likelihood at the fitted variance of the pools, or the known one.
    pub(crate) fn restricted(&self) -> f64 {
        self.own.restricted
    }

    /// For every random rater less a weighted sum of them all, the `centre`, as if none were anchored.
    pub(crate) fn raters(&self, centre: &[f64]) -> Vec<Margins> {
        self.margins(Wanted::Raters(centre), &[], |change| {
            let common = dot(centre, &change.raters[..centre.len()]);
            change.raters[..centre.len()].iter().map(|own| own - common).collect()
        })
    }

    /// For any sums of parameters.
    pub(crate) fn sums(&self, combinations: &[Combination]) -> Vec<Margins> {
        let mut directions = Matrix::zeros(self.quadratic.effects(), combinations.len());
        let terms: Vec<_> = combinations.iter().map(|sum| self.quadratic.expansion.terms(sum)).collect();
        let own: Vec<f64> = (0..combinations.len())
            .map(|column| {
                self.quadratic.split(&combinations[column], &terms[column], directions.column_mut(column))
            })
            .collect();
        self.margins(Wanted::Sums(&directions), &own, |change| {
            terms
                .iter()
                .enumerate()
                .map(|(column, terms)| change.of_sum(directions.column(column), terms))
                .collect()
        })
    }

    /// Widens margins to those of a normal interval with this standard error, if they are narrower.
    ///
    /// With very sparse ratings the facets and steps move with `τ` more than the expansion can show.
    pub(crate) fn at_least_normal(&self, [lower, upper]: [f64; 2], se: f64) -> [f64; 2] {
        let growth = (-normal_quantile(self.level.tail()) * se - 0.5 * (upper - lower)).max(0.0);
        [lower - growth, upper + growth]
    }

    /// For a rater not yet seen, about the population's mean of zero.
    pub(crate) fn replacement(&self) -> Margins {
        let variances: Vec<f64> =
            self.weighted().iter().flat_map(|slice| slice.grid.variances.clone()).collect();
        Mixtures::new(&self.weights, self.level).limits(&vec![0.0; variances.len()], &variances)
    }

    fn weighted(&self) -> &[Slice] {
        if self.slices.is_empty() { std::slice::from_ref(&self.own) } else { &self.slices }
    }

    /// `own` is any further variance of each, and `changes` says how each moves.
    fn margins(&self, wanted: Wanted, own: &[f64], changes: impl Fn(&Move) -> Vec<f64>) -> Vec<Margins> {
        let at_fit = self.own.conditional(&self.quadratic, wanted, &[self.fitted]).means;
        let conditional = |slice: &Slice| slice.conditional(&self.quadratic, wanted, &slice.grid.variances);
        let parts: Vec<_> = self.weighted().iter().map(conditional).collect();
        let changes: Vec<Vec<f64>> = self.adjustments.moves().map(changes).collect();
        let mut mixtures = Mixtures::new(&self.weights, self.level);
        let margins = |column| {
            let (mean, own) = (at_fit[(0, column)], own.get(column).unwrap_or(&0.0));
            let shifts: Vec<f64> =
                parts.iter().flat_map(|part| part.means.column(column)).map(|node| node - mean).collect();
            let variances: Vec<f64> =
                parts.iter().flat_map(|part| part.variances.column(column)).map(|node| node + own).collect();
            Some(adjustments::apply(
                mixtures.limits(&shifts, &variances)?,
                changes.iter().map(|change| change[column]),
            ))
        };
        (0..at_fit.columns()).map(margins).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use mfrm_estimate::{Anchors, Model, Target};
    use mfrm_simulate::{Design, Simulation};

    #[test]
    fn the_summary_agrees_with_the_whole_spectrum() {
        let many =
            Simulation { design: Design::RandomPairs, persons: 500, raters: 100, ..Simulation::default() };
        let cases = [
            (many.clone(), Model::shared_raters()),
            (
                many.clone(),
                Model::shared_raters().rater_sd(0.4).anchors(Anchors::default().level("rater", "R1", 0.5)),
            ),
            (
                Simulation { rater_sd: 0.0, ..many.clone() },
                Model::shared_raters().partial_credit("criterion"),
            ),
            (Simulation { design: Design::WeaklyLinked, ..many.clone() }, Model::shared_raters()),
            (Simulation { raters_per_person: 1, ..many }, Model::shared_raters().allow_disconnected()),
        ];
        for (simulation, model) in cases {
            let fit = model.fit(&simulation.generate(1).unwrap().ratings).unwrap();
            let step = fit.layout().combination(Target::Threshold(0, 1)).unwrap();
            let sums = [step, vec![(1, 1.0), (2, -1.0)], vec![(3, 1.0), (70, -1.0)]];
            let [summary, whole] = [0, usize::MAX].map(|few| {
                let quadratic = Quadratic::new(&fit).unwrap();
                let integrated =
                    Integrated::summarising_above(few, quadratic, &fit, &fit.raters(), Level::default())
                        .unwrap();
                assert_eq!(integrated.own.spectrum.summary.is_some(), few == 0);
                [
                    integrated.raters(&[0.0; 100]),
                    integrated.raters(&[0.01; 100]),
                    integrated.sums(&sums),
                    vec![integrated.replacement()],
                ]
                .concat()
            });
            for (summary, whole) in summary.into_iter().flatten().zip(whole.into_iter().flatten()) {
                // Two thousandths of the width are under a tenth of a point of coverage.
                let gap = (summary[0] - whole[0]).abs().max((summary[1] - whole[1]).abs());
                assert!(gap < 2e-3 * (whole[1] - whole[0]), "{summary:?} {whole:?} in {simulation:?}");
            }
        }
    }
}
