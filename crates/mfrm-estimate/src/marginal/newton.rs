//! Damped Newton steps on the likelihood given the raters and pools, with Louis' information.
//!
//! Random effects are penalised by their variances, which move by Fisher scoring between steps. That
//! ignores only how the log-determinant depends on the other parameters, so it stops near the optimum.

use super::problem::{Expansion, Optimum, Problem};
use crate::model::LARGEST_SD;
use crate::{FitError, SearchKind, SearchStage, Stop};
use mfrm_integrate::{Quadrature, Sides};
use mfrm_kernel::newton::{Ascent, climb};
use mfrm_linalg::{Cholesky, Symmetric, add_scaled, dot, largest};
use mfrm_model::Variance;

const MOST_STEPS: u32 = 100;
const MOST_ATTEMPTS: i32 = 40;
/// The gradient at which a search is finished, well inside the limit that the checks apply.
pub(super) const SMALL_GRADIENT: f64 = 1e-6;
/// An estimate that runs away has a vanishing gradient too, but keeps taking steps larger than this.
const SMALL_STEP: f64 = 1e-4;
/// With random effects, a step of this many standard errors is the last.
const NEAR: f64 = 0.5;
/// In a rough search, a step this small is the last: it leaves an error of about its square.
const ROUGH_STEP: f64 = 1e-3;
/// The most that one step may move an effect, in logits.
const LONGEST_STEP: f64 = 3.0;
/// The same for a running sum of steps.
const LONGEST_RISE: f64 = 60.0;

/// A step from some values.
struct Step {
    /// Of the effects that are not among the coordinates.
    effects: Vec<f64>,
    coordinates: Vec<f64>,
    /// The SDs of the random effects to use once the step is accepted, as `(parameter, value)`.
    sds: Vec<(usize, f64)>,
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
        let step = match problem.step(
            &self.expansion,
            &self.values,
            &problem.laplace(&self.quadrature).effects(&self.values),
        ) {
            Ok(step) => step,
            Err(error) if is_first => return Err(error),
            Err(_) => return Ok(self.end(Stop::NoStep)),
        };
        let (length, is_random) = (largest(&step.coordinates), problem.has_random_effects());
        if !is_random
            && length < SMALL_STEP
            && (largest(&self.expansion.score) < SMALL_GRADIENT || step.distance < 1e-8)
        {
            return Ok(self.end(Stop::Converged));
        }
        let is_near = if is_random { step.distance < NEAR } else { problem.rough && length < ROUGH_STEP };
        let has_run_away = problem.likelihood_spreads().any(|sd| self.values[sd] > LARGEST_SD);
        if self.values[structure.person_sd()] < problem.floor {
            return Ok(self.end(Stop::AtFloor));
        }
        if !is_near && !has_run_away {
            return Ok(Some(step));
        }
        // The last step needs no pass to confirm it.
        if !has_run_away {
            self.values = self.moved(&step, 1.0);
        }
        self.quadrature = problem.quadrature(&self.values, Some(self.quadrature.clone()));
        self.take_sds(&step);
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
        let (before, expansion) = (self.merit(&self.expansion, &self.values), self.expand(&values)?);
        // The slack allows for a change of grid between the two points.
        let climbs = self.merit(&expansion, &values) >= before - 1e-9 * before.abs() - 1e-7;
        if climbs {
            (self.values, self.expansion) = (values, expansion);
            self.take_sds(step);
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
        add_scaled(&mut values[..step.effects.len()], share, &step.effects);
        self.problem.basis.advance(&mut values, share, &step.coordinates);
        values
    }

    fn take_sds(&mut self, step: &Step) {
        step.sds.iter().for_each(|&(parameter, sd)| self.values[parameter] = sd);
    }

    fn merit(&self, expansion: &Expansion, values: &[f64]) -> f64 {
        let effects = self.problem.laplace(&self.quadrature).effects(values);
        expansion.value - Sides::new(self.problem.structure(), values).penalty(&effects)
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
            curvatures: self.curvatures(&expansion.own),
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

    /// The free SDs that the likelihood has even given the effects: of halo and of ability.
    fn likelihood_spreads(&self) -> impl Iterator<Item = usize> + '_ {
        let free =
            self.spreads.free().filter(|variance| matches!(variance, Variance::Halo | Variance::Ability));
        free.filter_map(|variance| self.structure().sd(variance))
    }

    /// The share of a step that moves no effect too far, and each SD by a bounded factor.
    fn longest_share(&self, step: &Step, values: &[f64]) -> f64 {
        let (layout, mut change) = (self.setting.layout, vec![0.0; values.len()]);
        self.basis.advance(&mut change, 1.0, &step.coordinates);
        let ratios =
            self.likelihood_spreads().filter(|&sd| change[sd] != 0.0).map(|sd| change[sd] / values[sd]);
        let effects =
            [&change[..=layout.origin()], &change[layout.slope_parameters()], &step.effects].map(largest);
        let excess = (largest(&effects) / LONGEST_STEP).max(largest(&change) / LONGEST_RISE).max(1.0);
        1.0 / ratios.fold(excess, |excess, ratio| excess.max(ratio).max(-ratio / 0.8))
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

    fn step(&self, expansion: &Expansion, values: &[f64], effects: &[f64]) -> Result<Step, FitError> {
        let structure = self.structure();
        let solve = |information: &Symmetric, score: &[f64]| match self.positive(information, score, values) {
            Ok((factor, _)) => Ok(self.tempered(information, score, values).unwrap_or(factor).solve(score)),
            Err(singular) => {
                Err(self.setting.layout.confounded(self.setting.ratings, &self.basis, information, singular))
            }
        };
        if !self.has_random_effects() {
            let coordinates = solve(&expansion.own, &expansion.score)?;
            let distance = dot(&coordinates, &expansion.score).sqrt();
            return Ok(Step { effects: Vec::new(), sds: Vec::new(), distance, coordinates });
        }
        let sides = Sides::new(structure, values);
        let factor = sides.factor(&expansion.raters).ok_or(FitError::NotFinite)?;
        let residual = sides.residual(&expansion.rater_score, effects);
        let free: Vec<_> = Sides::parameters(structure)
            .filter_map(|(kind, sd)| Some((kind, sd, self.basis.coordinate(sd)?)))
            .collect();
        // Their SDs are no part of the likelihood given the effects.
        let solve = |mut information: Symmetric, score: &[f64]| {
            free.iter().for_each(|&(.., coordinate)| information.add(coordinate, coordinate, 1.0));
            solve(&information, score)
        };
        let (mut score, mut moves, mut squared) = (expansion.score.clone(), vec![0.0; effects.len()], 0.0);
        let coordinates = if self.is_joint() {
            let (pools, sd) = (self.pool_coordinates(), self.sd(values, Variance::Pools));
            add_scaled(&mut score[pools.clone()], -sd.powi(-2), &effects[structure.raters..]);
            let coordinates = solve(self.penalised(expansion, values), &score)?;
            moves[structure.raters..].copy_from_slice(&coordinates[pools]);
            coordinates
        } else {
            // The effects are eliminated first. Their step is ΛG (Λg - v - ΛX step).
            let cross = expansion.cross.map_columns(effects.len(), |column| sides.times(column.to_vec()));
            let (mut standard, shrunk_cross) = (factor.solve(&residual), factor.solve_columns(&cross));
            let lost = cross.transposed_times(&shrunk_cross);
            add_scaled(&mut score, -1.0, &cross.apply_transposed(&standard));
            let coordinates = solve(
                Symmetric::from_fn(score.len(), |a, b| expansion.own.get(a, b) - lost[(a, b)]),
                &score,
            )?;
            // Per rater, so that a large panel does not hold the search back: the mode is found again anyway.
            squared = dot(&standard, &residual) / (effects.len() as f64).sqrt();
            add_scaled(&mut standard, -1.0, &shrunk_cross.apply(&coordinates));
            moves = sides.times(standard);
            coordinates
        };
        squared += dot(&coordinates, &score);

        let mut sds = Vec::new();
        let shrinkage = (!free.is_empty()).then(|| Shrinkage::new(&factor, sides));
        for (&(kind, sd, _), Shrinkage { reliabilities, squares }) in
            free.iter().zip(shrinkage.iter().cycle())
        {
            let (own, variance) = (sides.of_kind(kind), values[sd].powi(2));
            let size: f64 =
                own.clone().map(|effect| ((effects[effect] + moves[effect]) / variance).powi(2)).sum();
            let variance_score = 0.5 * (size - reliabilities[own.clone()].iter().sum::<f64>() / variance);
            let precision = squares[kind] / (2.0 * variance * variance);
            // Zero is a stationary point of the SD, so the search for it must come from above.
            let floor = 0.02 * own.len() as f64 / expansion.raters.diagonal()[own].iter().sum::<f64>();
            let next = (variance + variance_score / precision)
                .clamp(variance / 20.0, variance * 10.0)
                .max(floor)
                .min(LARGEST_SD.powi(2));
            squared += (next - variance).powi(2) * precision;
            sds.push((sd, next.sqrt()));
        }
        Ok(Step {
            effects: if self.is_joint() { Vec::new() } else { moves },
            coordinates,
            sds,
            distance: squared.sqrt(),
        })
    }
}

/// What Fisher scoring needs of `I - G`, which is `ΛJΛG`.
struct Shrinkage {
    /// Its diagonal.
    reliabilities: Vec<f64>,
    /// The sum of its squares among the effects of each kind.
    squares: [f64; 2],
}

impl Shrinkage {
    /// With raters alone the diagonal is near enough, at half the cost. Pools overlap too much for that.
    fn new(factor: &Cholesky, sides: Sides) -> Self {
        if sides.of_kind(1).is_empty() {
            let reliabilities: Vec<f64> =
                factor.inverse_factor().inverse_diagonal().into_iter().map(|entry| 1.0 - entry).collect();
            return Self { squares: [dot(&reliabilities, &reliabilities), 0.0], reliabilities };
        }
        let rest = factor.inverse_factor().inverse().stored().scaled(-1.0, 1.0);
        let squares = rest.traces_by_halves(&rest, sides.of_kind(0).end);
        Self { reliabilities: rest.diagonal(), squares: [squares[0][0], squares[1][1]] }
    }
}
