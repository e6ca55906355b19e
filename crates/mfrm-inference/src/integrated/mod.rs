//! Intervals that integrate over the raters' variance `τ`.
//!
//! Given `τ`, every rater, facet level and step is close to normal. Weighting `τ` by its restricted
//! likelihood and Jeffreys' factor makes each a mixture of normals, whose quantiles are the limits.
//! Limits are found as distances from the fit's own estimates.

mod adjustments;
mod mixture;
mod quadratic;
mod restricted;
mod spectrum;
mod summary;

use adjustments::{Adjustments, Move};
use mfrm_estimate::{Combination, Fit, Rater};
use mfrm_kernel::distributions::normal_quantile;
use mfrm_linalg::Matrix;
use mfrm_table::{Cancelled, Level, Reason, Stage};
use mixture::Mixtures;
use quadratic::Quadratic;
use restricted::{Restricted, VarianceGrid};
use spectrum::{Conditional, Spectrum};

/// With more raters than this, an eigendecomposition would be a large part of the cost of a fit.
const FEW_RATERS: usize = 80;
/// The most that the summary's error bound may be. Real errors are about a hundredth of the bound.
const LARGEST_BOUND: f64 = 0.06;

/// The distances from an estimate to its limits, unless nothing about it is uncertain.
pub(crate) type Margins = Option<[f64; 2]>;

/// The distribution of a shared fit's parameters, with `τ` integrated out.
pub(crate) struct Integrated {
    quadratic: Quadratic,
    spectrum: Spectrum,
    grid: VarianceGrid,
    adjustments: Adjustments,
    level: Level,
    fitted: f64,
    /// The `τ` that maximises the restricted likelihood, or the known one.
    pub(crate) restricted: f64,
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
        Ok(quadratic.and_then(|quadratic| Self::summarising_above(FEW_RATERS, quadratic, fit, raters, level)))
    }

    fn summarising_above(
        few: usize,
        quadratic: Quadratic,
        fit: &Fit,
        raters: &[Rater],
        level: Level,
    ) -> Result<Self, Reason> {
        let fitted = fit.rater_sd().result()?.powi(2);
        let is_known = fit.model().rater_sd.is_some();
        let weigh = |spectrum: Spectrum| {
            if is_known {
                return Some((
                    spectrum,
                    fitted,
                    VarianceGrid { variances: vec![fitted], weights: vec![1.0] },
                ));
            }
            let mut restricted = Restricted::new(&spectrum)?;
            if fitted > 0.0 {
                let left = raters.iter().filter_map(|rater| rater.conditional_sd.value());
                restricted.calibrate(fitted, left.map(|sd| (1.0 - sd * sd / fitted) / fitted).sum());
            }
            let maximum = restricted.maximum(fitted)?;
            Some((spectrum, maximum, restricted.grid(maximum, level)?))
        };
        let summarised = || {
            let information = &quadratic.expansion.raters;
            let detectable = (2.0 / information.trace_with(information)).sqrt();
            let centre = if is_known && fitted > 0.0 { fitted } else { fitted.max(detectable) };
            let (spectrum, restricted, grid) = weigh(Spectrum::summarised(&quadratic, centre)?)?;
            let bound = spectrum.summary.as_ref()?.error_bound(&grid.variances, &grid.weights);
            (is_known || bound < LARGEST_BOUND).then_some((spectrum, restricted, grid))
        };
        let (spectrum, restricted, grid) = (quadratic.raters() > few)
            .then(summarised)
            .flatten()
            .or_else(|| weigh(Spectrum::exact(&quadratic)?))
            .ok_or(Reason::NotIdentified)?;
        let adjustments = Adjustments::new(&quadratic, &spectrum, fitted, level);
        Ok(Self { quadratic, spectrum, grid, adjustments, level, fitted, restricted })
    }

    /// For every rater, as if none were anchored.
    pub(crate) fn raters(&self) -> Vec<Margins> {
        let conditional = self.spectrum.conditional(None, &self.grid.variances, self.fitted);
        self.margins(&conditional, |change, rater| change.raters[rater])
    }

    /// For any sums of parameters.
    pub(crate) fn sums(&self, combinations: &[Combination]) -> Vec<Margins> {
        let mut directions = Matrix::zeros(self.quadratic.raters(), combinations.len());
        let terms: Vec<_> = combinations.iter().map(|sum| self.quadratic.expansion.terms(sum)).collect();
        let own: Vec<f64> = (0..combinations.len())
            .map(|column| {
                self.quadratic.split(&combinations[column], &terms[column], directions.column_mut(column))
            })
            .collect();
        let mut conditional = self.spectrum.conditional(Some(&directions), &self.grid.variances, self.fitted);
        for (column, own) in own.into_iter().enumerate() {
            conditional.variances.column_mut(column).iter_mut().for_each(|variance| *variance += own);
        }
        self.margins(&conditional, |change, column| change.of_sum(directions.column(column), &terms[column]))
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
        let means = vec![0.0; self.grid.weights.len()];
        Mixtures::new(&self.grid.weights, self.level).limits(&means, &self.grid.variances)
    }

    fn margins(
        &self,
        Conditional { shifts, variances }: &Conditional,
        changes: impl Fn(&Move, usize) -> f64,
    ) -> Vec<Margins> {
        let mut mixtures = Mixtures::new(&self.grid.weights, self.level);
        let margins = |column| {
            let margins = mixtures.limits(shifts.column(column), variances.column(column))?;
            Some(self.adjustments.apply(margins, |change| changes(change, column)))
        };
        (0..shifts.columns()).map(margins).collect()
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
                assert_eq!(integrated.spectrum.summary.is_some(), few == 0);
                [integrated.raters(), integrated.sums(&sums), vec![integrated.replacement()]].concat()
            });
            for (summary, whole) in summary.into_iter().flatten().zip(whole.into_iter().flatten()) {
                // Two thousandths of the width are under a tenth of a point of coverage.
                let gap = (summary[0] - whole[0]).abs().max((summary[1] - whole[1]).abs());
                assert!(gap < 2e-3 * (whole[1] - whole[0]), "{summary:?} {whole:?} in {simulation:?}");
            }
        }
    }
}
