//! From an optimum to a solution: the last Newton steps, the information, and the quadrature check.

use super::newton::SMALL_GRADIENT;
use super::problem::{Optimum, Point, Problem};
use super::search::{Nearby, tolerance};
use crate::checks::has_busy_raters;
use crate::solution::Solution;
use crate::{Checks, Covariance, FitError, SearchKind, SearchStage, Stop};
use mfrm_integrate::{Exactness, Quadrature, Request, Rule};
use mfrm_kernel::newton::{Ascent, climb};
use mfrm_linalg::{Cholesky, Matrix, dot, largest};
use mfrm_table::{Reason, Stat};
use std::convert::Infallible;

const MOST_HALVINGS: u8 = 3;
const MOST_ROUNDS: usize = 12;
const MOST_STEPS: u32 = 6;
const MOST_ATTEMPTS: i32 = 8;
/// A fit whose weakest direction has less than this share of the strongest one's information is flat.
const SMALLEST_INFORMATION: f64 = 1e-10;

impl Problem<'_> {
    /// The exact information costs a pass and a rater matrix for each coordinate. With many of both,
    /// the term that this would refine is also tiny, and only the SDs get their pass.
    pub(super) fn exactness(&self) -> Exactness {
        /// So few coordinates cost no more than the search did.
        const ALWAYS: usize = 24;
        /// In units of about ten nanoseconds, so a fifth of a second.
        const WORK_LIMIT: usize = 20_000_000;
        /// Of all the coordinates' rater matrices together: two gigabytes.
        const ENTRY_LIMIT: usize = 250_000_000;
        /// How many of a factorisation's multiplications, and of a trace's entries, take one unit of work.
        const MULTIPLICATIONS_PER_UNIT: usize = 500;
        const ENTRIES_PER_UNIT: usize = 100;
        let (size, raters) = (self.setting.basis.size(), self.structure().effects());
        let likelihood = self.likelihood;
        let (entries, multiplications) = likelihood
            .pattern()
            .map_or((raters.pow(2), raters.pow(3)), |pattern| (4 * pattern.entries(), pattern.cost()));
        // Each coordinate takes a pass, a whitening of its matrix, and a trace with every other's.
        let work = likelihood.work()
            + multiplications / MULTIPLICATIONS_PER_UNIT
            + size * entries / ENTRIES_PER_UNIT;
        // Halo and pools make a pass dear, and with this many ratings a rater the term is lost in the third digit.
        let is_needless = !self.setting.is_textbook()
            && has_busy_raters(self.setting.ratings)
            && size * work > WORK_LIMIT / 20;
        // At a million ratings even the passes for the SDs would take a third of the memory.
        if is_needless && size * work > 2 * WORK_LIMIT {
            return Exactness::None;
        }
        // Fixed raters are coordinates, and a pass for each would cost many times the rest of their fit.
        let is_cheap = size <= ALWAYS || size * work < WORK_LIMIT && !self.is_joint();
        if is_cheap && !is_needless && size * entries < ENTRY_LIMIT {
            Exactness::All
        } else {
            Exactness::Spreads
        }
    }

    /// The pools of a joint matrix are left out, for their precision may be any size.
    fn is_well_conditioned(&self, factor: &Cholesky) -> bool {
        let pools = self.pool_coordinates();
        let pivots: Vec<f64> = (0..factor.size())
            .filter(|index| !pools.contains(index))
            .map(|index| factor.get(index, index).powi(2))
            .collect();
        let least = SMALLEST_INFORMATION * largest(&pivots);
        pivots.iter().all(|&pivot| pivot > least)
    }
}

/// The factorised information at an optimum.
pub(super) struct Curved {
    /// Present if the information is positive.
    factor: Option<Cholesky>,
    /// With random raters, how their modes move with each coordinate.
    sensitivity: Option<Matrix>,
}

/// Newton steps on one information matrix.
struct Polish<'a, 'b> {
    optimum: &'a mut Optimum<'b>,
    factor: &'a Cholesky,
    sensitivity: &'a Matrix,
}

impl Ascent for Polish<'_, '_> {
    type Step = Vec<f64>;
    type Error = Infallible;

    fn propose(&mut self) -> Result<Option<Vec<f64>>, Infallible> {
        // Rounding grows with the data, and so does the gradient that it leaves.
        let small = SMALL_GRADIENT.max(1e-11 * self.optimum.log_likelihood.abs()).min(1e-5);
        Ok((largest(self.optimum.score()) >= small).then(|| self.factor.solve(self.optimum.score())))
    }

    fn attempt(&mut self, step: &Vec<f64>, share: f64) -> Result<bool, Infallible> {
        let Optimum { problem, quadrature, expansion, point, .. } = &*self.optimum;
        let from = Nearby { point: point.as_ref().expect("random effects have a point"), expansion };
        let step: Vec<f64> = step.iter().map(|length| share * length).collect();
        let is_better = |found: &Point| {
            found.mode.log_likelihood >= self.optimum.as_good_from()
                && problem.free_spreads().all(|(_, sd)| found.mode.values[sd] > 0.0)
        };
        let found = problem.evaluate_step(from, &step, self.sensitivity, quadrature).filter(is_better);
        Ok(found.map(|found| self.optimum.accept(found)).is_some())
    }
}

impl Optimum<'_> {
    pub(super) fn conclude(mut self, exactness: Exactness) -> Result<Solution, FitError> {
        loop {
            let curved = if self.point.is_some() { self.polish(exactness) } else { self.curved(exactness) };
            self.problem.setting.stage.advance(1)?;
            let mut checks = self.checks(&curved);
            checks.information_exact = self.point.is_none() || exactness == Exactness::All;
            let Some(better) = self.better_quadrature(&checks) else {
                return Ok(self.into_solution(checks, curved));
            };
            self = if self.point.is_some() {
                Self { quadrature: better, ..self }.search()?
            } else {
                let again = self.problem.climb(self.values, better)?;
                Self { trace: [self.trace, again.trace].concat(), ..again }
            };
        }
    }

    fn score(&self) -> &[f64] {
        self.point.as_ref().map_or(&self.expansion.score, |point| &point.score)
    }

    /// The information at the current values.
    pub(super) fn curved(&self, exactness: Exactness) -> Curved {
        let Some(point) = &self.point else {
            return Curved {
                factor: self
                    .expansion
                    .own
                    .cholesky()
                    .ok()
                    .filter(|factor| self.problem.is_well_conditioned(factor)),
                sensitivity: None,
            };
        };
        let information = self.problem.information(point, &self.expansion, &self.quadrature, exactness);
        Curved {
            factor: information
                .matrix
                .into_cholesky()
                .ok()
                .filter(|factor| self.problem.is_well_conditioned(factor)),
            sensitivity: Some(information.sensitivity),
        }
    }

    /// Newton steps on the information, which is found again if they take the estimates far from where it was.
    fn polish(&mut self, exactness: Exactness) -> Curved {
        for _ in 0..if self.converged { MOST_ROUNDS } else { 0 } {
            if self.problem.setting.stage.advance(1).is_err() {
                break;
            }
            self.expansion = self.problem.expand(&self.values, &self.quadrature);
            // The point has its own `J`.
            self.expansion.raters = Default::default();
            let point = self.point.as_mut().expect("random effects have a point");
            self.problem.rescore(point, Some(&self.expansion));
            let information = self.problem.information(point, &self.expansion, &self.quadrature, exactness);
            let Ok((factor, positive)) =
                self.problem.positive(&information.matrix, &point.score, &self.values)
            else {
                break;
            };
            let near =
                dot(&factor.solve(&point.score), &point.score).sqrt() < 3.0 * tolerance(self.log_likelihood);
            let mut polish = Polish { optimum: self, factor: &factor, sensitivity: &information.sensitivity };
            let Ok((moved, ending)) = climb(&mut polish, MOST_STEPS, MOST_ATTEMPTS);
            self.trace.push(SearchStage::new(
                SearchKind::Polish,
                moved,
                self.log_likelihood,
                Stop::of(ending, Stop::Converged),
            ));
            if near || moved == 0 {
                return Curved {
                    factor: Some(factor)
                        .filter(|factor| positive && self.problem.is_well_conditioned(factor)),
                    sensitivity: Some(information.sensitivity),
                };
            }
        }
        self.converged = false;
        self.curved(Exactness::None)
    }

    fn checks(&self, curved: &Curved) -> Checks {
        let problem = &self.problem;
        let finer = Quadrature::new(self.quadrature.rule().finer(), problem.likelihood);
        problem.free_large_workspaces();
        let found = match &self.point {
            Some(point) => problem
                .evaluate(self.values.clone(), &finer, Some(Nearby { point, expansion: &self.expansion }))
                .map(|found| (found.mode.log_likelihood, found.score)),
            None => Some(problem.likelihood.sums(&self.values, &finer, Request::GRADIENT))
                .map(|sums| (sums.value, problem.basis.pull(&sums.gradient))),
        };
        let (log_likelihood, score) = found.unwrap_or((f64::NAN, vec![f64::NAN; self.score().len()]));
        let changes: Vec<f64> = score.iter().zip(self.score()).map(|(finer, own)| finer - own).collect();
        Checks {
            quadrature_points: Some(self.quadrature.points() as u32),
            check_points: Some(finer.points() as u32),
            log_likelihood_difference: Stat::new((log_likelihood - self.log_likelihood).abs()),
            gradient_difference: Stat::new(largest(&changes)),
            ..Checks::new(
                self.converged && !self.has_run_away(),
                self.trace.iter().map(|stage| stage.iterations).sum(),
                largest(self.score()),
                curved.factor.is_some(),
            )
        }
    }

    /// A wider or finer grid, if the automatic one falls short and can still be bettered.
    fn better_quadrature(&self, checks: &Checks) -> Option<Quadrature> {
        let Rule::Grid(grid) = self.quadrature.rule() else { return None };
        if !self.converged {
            None
        } else if self.point.as_ref().is_some_and(|point| point.mode.reaches_edge) {
            self.problem.widened(&self.quadrature)
        } else {
            let refine = !checks.person_quadrature_stable() && grid.halvings < MOST_HALVINGS;
            refine.then(|| Quadrature::new(self.quadrature.rule().finer(), self.problem.likelihood))
        }
    }

    pub(super) fn into_solution(self, checks: Checks, curved: Curved) -> Solution {
        let structure = self.problem.structure();
        let conditional =
            self.point.filter(|_| !self.problem.is_joint()).map(|point| point.slope.into_covariance());
        let mut conditional_variances =
            conditional.as_ref().map_or_else(Vec::new, |conditional| conditional.diagonal());
        conditional_variances.truncate(structure.raters);
        let covariance = curved.factor.map(|factor| {
            let covariance = Covariance::new(self.problem.basis, factor.inverse_factor().inverse());
            match conditional.zip(curved.sensitivity) {
                Some((conditional, sensitivity)) => covariance.with_random_raters(conditional, &sensitivity),
                None => covariance,
            }
        });
        let rule = Some(self.quadrature.rule());
        Solution {
            rule,
            trace: self.trace,
            conditional_variances,
            ..Solution::new(self.values, self.log_likelihood, checks, covariance.ok_or(Reason::NotIdentified))
        }
    }
}
