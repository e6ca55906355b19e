//! Damped Newton steps on the likelihood given the raters, with Louis' information.
//!
//! Random raters are penalised by their variance, which moves by Fisher scoring between steps. That
//! ignores only how the log-determinant depends on the other parameters, so it stops near the optimum.

use super::problem::{Expansion, Optimum, Problem};
use crate::model::LARGEST_SD;
use crate::{FitError, SearchKind, SearchStage, Stop};
use mfrm_integrate::Quadrature;
use mfrm_kernel::newton::{Ascent, climb};
use mfrm_linalg::{Cholesky, Matrix, Symmetric, add_scaled, dot, largest};

const MOST_STEPS: u32 = 100;
const MOST_ATTEMPTS: i32 = 40;
/// The gradient at which a search is finished, well inside the limit that the checks apply.
pub(super) const SMALL_GRADIENT: f64 = 1e-6;
/// An estimate that runs away has a vanishing gradient too, but keeps taking steps larger than this.
const SMALL_STEP: f64 = 1e-4;
/// With random raters, a step of this many standard errors is the last.
const NEAR: f64 = 0.5;
/// In a rough search, a step this small is the last: it leaves an error of about its square.
const ROUGH_STEP: f64 = 1e-3;
/// The most that one step may move an effect, in logits.
const LONGEST_STEP: f64 = 3.0;
/// The same for a running sum of steps.
const LONGEST_RISE: f64 = 60.0;

/// A step from some values.
struct Step {
    raters: Vec<f64>,
    coordinates: Vec<f64>,
    /// The raters' SD to use once the step is accepted.
    rater_sd: f64,
    /// The length in standard errors.
    distance: f64,
}

/// The point that a climb has reached.
struct Climb<'a> {
    problem: &'a Problem<'a>,
    values: Vec<f64>,
    quadrature: Quadrature,
    expansion: Expansion,
    passes: u32,
    /// Why no further step was proposed.
    stop: Stop,
}

impl Ascent for Climb<'_> {
    type Step = Step;
    type Error = FitError;

    fn propose(&mut self) -> Result<Option<Step>, FitError> {
        let (problem, structure, mut is_first) = (self.problem, self.problem.structure(), self.passes == 1);
        while let Some(wider) =
            self.expansion.reaches_edge.then(|| problem.widened(&self.quadrature)).flatten()
        {
            (self.quadrature, is_first) = (wider, true);
            self.expansion = self.expand(&self.values.clone())?;
        }
        if !self.expansion.value.is_finite() {
            return Err(FitError::NotFinite);
        }
        let step = match problem.step(&self.expansion, &self.values) {
            Ok(step) => step,
            Err(error) if is_first => return Err(error),
            Err(_) => return Ok(self.end(Stop::NoStep)),
        };
        let (length, is_random) = (largest(&step.coordinates), problem.has_random_raters());
        if !is_random
            && length < SMALL_STEP
            && (largest(&self.expansion.score) < SMALL_GRADIENT || step.distance < 1e-8)
        {
            return Ok(self.end(Stop::Converged));
        }
        let is_near = if is_random { step.distance < NEAR } else { problem.rough && length < ROUGH_STEP };
        let has_run_away = self.values[structure.person_sd()] > LARGEST_SD;
        if !is_near && !has_run_away {
            return Ok(Some(step));
        }
        // The last step needs no pass to confirm it.
        if !has_run_away {
            self.values = self.moved(&step, 1.0);
        }
        self.quadrature = problem.quadrature(&self.values, Some(self.quadrature.clone()));
        self.values[structure.rater_sd()] = step.rater_sd;
        self.expansion.value += if is_near { step.distance.powi(2) / 2.0 } else { 0.0 };
        Ok(self.end(if is_near { Stop::Near } else { Stop::RanAway }))
    }

    fn attempt(&mut self, step: &Step, share: f64) -> Result<bool, FitError> {
        let (problem, values) = (self.problem, self.moved(step, share));
        if share == 1.0 {
            self.quadrature = problem.quadrature(&values, Some(self.quadrature.clone()));
        }
        // Only the value is needed of the old expansion now, and two would double the memory.
        (self.expansion.raters, self.expansion.own) = Default::default();
        let (before, expansion) = (problem.merit(&self.expansion, &self.values), self.expand(&values)?);
        // The slack allows for a change of grid between the two points.
        let climbs = problem.merit(&expansion, &values) >= before - 1e-9 * before.abs() - 1e-7;
        if climbs {
            (self.values, self.expansion) = (values, expansion);
            self.values[problem.structure().rater_sd()] = step.rater_sd;
        }
        Ok(climbs)
    }
}

impl Climb<'_> {
    fn expand(&mut self, values: &[f64]) -> Result<Expansion, FitError> {
        self.problem.setting.stage.advance(1)?;
        self.passes += 1;
        Ok(self.problem.expand(values, &self.quadrature))
    }

    fn moved(&self, step: &Step, share: f64) -> Vec<f64> {
        let (mut values, share) =
            (self.values.clone(), share * self.problem.longest_share(step, &self.values));
        add_scaled(&mut values[..step.raters.len()], share, &step.raters);
        self.problem.basis.advance(&mut values, share, &step.coordinates);
        values
    }

    fn end(&mut self, stop: Stop) -> Option<Step> {
        self.stop = stop;
        None
    }
}

impl<'a> Problem<'a> {
    pub(super) fn climb(self, values: Vec<f64>, quadrature: Quadrature) -> Result<Optimum<'a>, FitError> {
        self.setting.stage.advance(1)?;
        let expansion = self.expand(&values, &quadrature);
        let mut ascent =
            Climb { problem: &self, values, quadrature, expansion, passes: 1, stop: Stop::Converged };
        let stop = Stop::of(climb(&mut ascent, MOST_STEPS, MOST_ATTEMPTS)?.1, ascent.stop);
        if stop == Stop::NoAscent {
            ascent.expansion = ascent.expand(&ascent.values.clone())?;
        }
        let Climb { values, quadrature, expansion, passes, .. } = ascent;
        let trace = vec![SearchStage::new(SearchKind::Newton, passes, expansion.value, stop)];
        let (log_likelihood, converged) = (expansion.value, matches!(stop, Stop::Converged | Stop::Near));
        Ok(Optimum {
            problem: self,
            quadrature,
            values,
            log_likelihood,
            expansion,
            point: None,
            converged,
            trace,
        })
    }

    /// The random raters' effects, with zero for the anchored.
    fn effects(&self, values: &[f64]) -> Vec<f64> {
        let mut effects = values[..self.structure().raters].to_vec();
        self.setting.known.iter().for_each(|&rater| effects[rater] = 0.0);
        effects
    }

    fn merit(&self, expansion: &Expansion, values: &[f64]) -> f64 {
        if !self.has_random_raters() {
            return expansion.value;
        }
        let effects = self.effects(values);
        expansion.value - dot(&effects, &effects) / (2.0 * values[self.structure().rater_sd()].powi(2))
    }

    /// The share of a step that moves no effect too far, and the SD of ability by a bounded factor.
    fn longest_share(&self, step: &Step, values: &[f64]) -> f64 {
        let mut change = vec![0.0; values.len()];
        self.basis.advance(&mut change, 1.0, &step.coordinates);
        let spread = self.structure().person_sd();
        let ratio = if change[spread] == 0.0 { 0.0 } else { change[spread] / values[spread] };
        let effects = largest(&change[..=self.setting.layout.origin()]).max(largest(&step.raters));
        1.0 / (effects / LONGEST_STEP)
            .max(largest(&change) / LONGEST_RISE)
            .max(ratio)
            .max(-ratio / 0.8)
            .max(1.0)
    }

    /// Where a category is seen far more often than expected, Newton's step is the ratio of the two
    /// counts although its logarithm is right. Gives the information with the curvature that mends this.
    fn tempered(&self, information: &Symmetric, score: &[f64], values: &[f64]) -> Option<Cholesky> {
        let mut tempered = None;
        for coordinate in 0..score.len() - self.free_spreads().count() {
            let (slope, curvature) = (score[coordinate].abs(), information.get(coordinate, coordinate));
            if slope > LONGEST_STEP * curvature {
                let extra = slope / (slope / curvature).ln_1p() - curvature;
                tempered.get_or_insert_with(|| information.clone()).add(coordinate, coordinate, extra);
            }
        }
        Some(self.positive(&tempered?, score, values).ok()?.0)
    }

    fn step(&self, expansion: &Expansion, values: &[f64]) -> Result<Step, FitError> {
        let structure = self.structure();
        let solve = |information: &Symmetric, score: &[f64]| match self.positive(information, score, values) {
            Ok((factor, _)) => Ok(self.tempered(information, score, values).unwrap_or(factor).solve(score)),
            Err(singular) => {
                Err(self.setting.layout.confounded(self.setting.ratings, &self.basis, information, singular))
            }
        };
        let rater_sd = values[structure.rater_sd()];
        if !self.has_random_raters() {
            let coordinates = solve(&expansion.own, &expansion.score)?;
            return Ok(Step {
                raters: Vec::new(),
                rater_sd,
                distance: dot(&coordinates, &expansion.score).sqrt(),
                coordinates,
            });
        }

        // The raters are eliminated first. Their step is G (τ g - u - τ X step).
        let (variance, effects) = (rater_sd * rater_sd, self.effects(values));
        let factor =
            expansion.raters.scaled(variance, 1.0).into_cholesky().map_err(|_| FitError::NotFinite)?;
        let residual: Vec<f64> = expansion
            .rater_score
            .iter()
            .zip(&effects)
            .map(|(score, effect)| variance * score - effect)
            .collect();
        let (mut raters, shrunk_cross): (Vec<f64>, Matrix) =
            (factor.solve(&residual), factor.solve_columns(&expansion.cross));
        let lost = expansion.cross.transposed_times(&shrunk_cross);
        let mut information =
            Symmetric::from_fn(self.basis.size(), |a, b| expansion.own.get(a, b) - variance * lost[(a, b)]);
        let mut score = expansion.score.clone();
        add_scaled(&mut score, -1.0, &expansion.cross.apply_transposed(&raters));
        let free_spread = self.basis.coordinate(structure.rater_sd());
        free_spread.into_iter().for_each(|coordinate| information.add(coordinate, coordinate, 1.0));
        let coordinates = solve(&information, &score)?;
        // Per rater, so that a large panel does not hold the search back: the mode is found again anyway.
        let mut squared =
            dot(&coordinates, &score) + dot(&raters, &residual) / (variance * (raters.len() as f64).sqrt());
        add_scaled(&mut raters, -variance, &shrunk_cross.apply(&coordinates));
        if free_spread.is_none() {
            return Ok(Step { raters, coordinates, rater_sd, distance: squared.sqrt() });
        }

        // τGJ = I - G, so the diagonal of G gives the score, and near enough the information, at half the cost of G.
        let reliabilities: Vec<f64> =
            factor.inverse_factor().inverse_diagonal().into_iter().map(|entry| 1.0 - entry).collect();
        let size: f64 =
            effects.iter().zip(&raters).map(|(effect, step)| ((effect + step) / variance).powi(2)).sum();
        let variance_score = 0.5 * (size - reliabilities.iter().sum::<f64>() / variance);
        let precision = dot(&reliabilities, &reliabilities) / (2.0 * variance * variance);
        // Zero is a stationary point of the SD, so the search for it must come from above.
        let floor = 0.02 * raters.len() as f64 / expansion.raters.diagonal().iter().sum::<f64>();
        let next = (variance + variance_score / precision)
            .clamp(variance / 20.0, variance * 10.0)
            .max(floor)
            .min(LARGEST_SD.powi(2));
        squared += (next - variance).powi(2) * precision;
        Ok(Step { raters, coordinates, rater_sd: next.sqrt(), distance: squared.sqrt() })
    }
}
