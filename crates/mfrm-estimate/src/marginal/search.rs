//! L-BFGS on the Laplace likelihood, in coordinates whitened by an approximate information.

use super::problem::{Expansion, Optimum, Point, Problem};
use crate::model::LARGEST_SD;
use crate::{FitError, SearchKind, SearchStage, Stop};
use argmin::core::{CostFunction, Error, Executor, Gradient, State, TerminationReason};
use argmin::solver::linesearch::MoreThuenteLineSearch;
use argmin::solver::quasinewton::LBFGS;
use mfrm_integrate::{Exactness, Information, Linearisation, Quadrature};
use mfrm_linalg::{Cholesky, Matrix, add_scaled, dot, largest};
use mfrm_model::Variance;
use std::cell::RefCell;

/// argmin's line search has no limit of its own.
const MOST_EVALUATIONS: u32 = 80;
const MOST_GRIDS: usize = 6;
const MEMORY: usize = 8;

/// How many standard errors from the optimum the information may be taken. The likelihood of a large
/// data set is flatter on that scale, and its rounding is coarser.
pub(super) fn tolerance(log_likelihood: f64) -> f64 {
    (1e-6 * log_likelihood.abs().sqrt()).max(1e-4)
}

/// What is known from close by, which spares the next evaluation some passes.
#[derive(Clone, Copy)]
pub(super) struct Nearby<'a> {
    pub(super) point: &'a Point,
    pub(super) expansion: &'a Expansion,
}

impl Problem<'_> {
    pub(super) fn evaluate(
        &self,
        values: Vec<f64>,
        quadrature: &Quadrature,
        nearby: Option<Nearby>,
    ) -> Option<Point> {
        let (laplace, structure) = (self.laplace(quadrature), self.structure());
        // A halo's grid grows with the SDs, so a wild trial could take any amount of memory.
        let is_wild = structure.terms.halo && largest(&values[structure.first_sd()..]) > 3.0 * LARGEST_SD;
        if is_wild || values[structure.person_sd()].abs() < 0.5 * self.floor {
            return None;
        }
        let mode = laplace.mode(values, nearby.map(|nearby| &nearby.point.mode))?;
        let slope = nearby.map_or_else(
            || laplace.slope(&mode),
            |nearby| laplace.slope_near(&mode, &nearby.point.slope.skew),
        );
        let earlier = nearby.map_or(&slope.skew, |nearby| &nearby.point.slope.skew);
        let skew_change = slope.skew.iter().zip(earlier).map(|(new, old)| new - old).collect();
        let mut point = Point { score: Vec::new(), mode, slope, skew_change };
        self.rescore(&mut point, nearby.map(|nearby| nearby.expansion));
        point.score.iter().all(|slope| slope.is_finite()).then_some(point)
    }

    /// Allows for the change in `λ` since the sweep. The closer the expansion, the more exact the score.
    pub(super) fn rescore(&self, point: &mut Point, expansion: Option<&Expansion>) {
        let pools = self.pool_coordinates();
        point.score = self.basis.pull(&point.slope.gradient);
        if let Some(expansion) = expansion {
            let change = if self.is_joint() {
                let mut moved = vec![0.0; self.basis.size()];
                moved[pools.clone()].copy_from_slice(&point.skew_change[self.structure().raters..]);
                expansion.own.apply(&moved)
            } else {
                expansion.cross.apply_transposed(&point.skew_change)
            };
            add_scaled(&mut point.score, -1.0, &change);
        }
        // They are at their mode, whatever step is taken.
        point.score[pools].fill(0.0);
    }

    /// Evaluates a step from a point, with the raters starting where the `sensitivity` predicts.
    pub(super) fn evaluate_step(
        &self,
        from: Nearby,
        step: &[f64],
        sensitivity: &Matrix,
        quadrature: &Quadrature,
    ) -> Option<Point> {
        let mut values = from.point.mode.values.clone();
        self.basis.advance(&mut values, 1.0, step);
        add_scaled(&mut values[..sensitivity.rows()], 1.0, &sensitivity.apply(step));
        self.evaluate(values, quadrature, Some(from))
    }

    pub(super) fn information(
        &self,
        point: &Point,
        expansion: &Expansion,
        quadrature: &Quadrature,
        exactness: Exactness,
    ) -> Information {
        if self.is_joint() {
            return self.joint_information(point, expansion, quadrature, exactness);
        }
        let linear = Linearisation {
            directions: &self.basis.directions(&Vec::from_iter(0..self.basis.size())),
            cross: &expansion.cross,
            own: &expansion.own,
        };
        self.laplace(quadrature).information(&point.mode, &point.slope, linear, exactness)
    }
}

impl Optimum<'_> {
    /// Zero is a stationary point of an SD. The climb may have taken that of ability or of halo there although the
    /// Laplace term would keep it away, so the search starts from a value that it can come down from.
    pub(super) fn lifted(mut self) -> Self {
        let (problem, before) = (&self.problem, self.values.clone());
        // Many persons tell a small halo from none, and a start far above it would cost many steps.
        let persons = problem.setting.ratings.persons().levels().len() as f64;
        let share =
            |variance| if variance == Variance::Halo { (0.7 * persons.powf(-0.25)).min(0.3) } else { 0.3 };
        for (variance, sd) in problem.structure().sds() {
            if matches!(variance, Variance::Ability | Variance::Halo) && problem.spreads[variance].is_none() {
                self.values[sd] = before[sd].max(share(variance) * problem.least_error(&before, variance));
            }
        }
        if self.values != before && problem.setting.is_textbook() {
            self.expansion = problem.expand(&self.values, &self.quadrature);
        }
        self
    }

    /// Goes on to the maximum of the Laplace likelihood, and again whenever that needs another grid.
    pub(super) fn search(mut self) -> Result<Self, FitError> {
        for _ in 0..MOST_GRIDS {
            self.search_on_grid()?;
            let suited = self.problem.quadrature(&self.values, Some(self.quadrature.clone()));
            if suited.points() <= self.quadrature.points() * 9 / 8 + 8 || self.has_run_away() {
                break;
            }
            self.quadrature = suited;
            self.expansion = self.problem.expand(&self.values, &self.quadrature);
        }
        // The last Newton steps settle this.
        self.converged = !self.has_run_away();
        Ok(self)
    }

    pub(super) fn has_run_away(&self) -> bool {
        self.problem.free_spreads().any(|(_, parameter)| self.values[parameter] > LARGEST_SD)
    }

    fn search_on_grid(&mut self) -> Result<(), FitError> {
        let (problem, quadrature) = (&self.problem, &self.quadrature);
        let start = problem.evaluate(self.values.clone(), quadrature, None).ok_or(FitError::NotFinite)?;
        // Pools leave the origin so weakly known that an expansion from the climb's last step can misjudge it.
        if !problem.setting.is_textbook()
            && self.trace.last().is_some_and(|stage| stage.kind == SearchKind::Newton)
        {
            self.expansion = problem.expand(&start.mode.values, quadrature);
        }
        self.expansion.raters = Default::default();
        let Information { matrix, sensitivity } =
            problem.information(&start, &self.expansion, quadrature, Exactness::None);
        self.curvatures = problem.curvatures(&matrix);
        let (mut point, evaluations, stop) = match problem.positive(&matrix, &start.score, &start.mode.values)
        {
            Ok((whitener, _)) if !self.has_run_away() && problem.basis.size() > 0 => {
                let trail =
                    Trail { best: start, best_at: vec![0.0; matrix.size()], worse: None, evaluations: 0 };
                let objective = Objective {
                    problem,
                    quadrature,
                    expansion: &self.expansion,
                    whitener,
                    sensitivity,
                    trail: RefCell::new(trail),
                };
                let stop = objective.minimise();
                let trail = objective.trail.into_inner();
                (trail.best, trail.evaluations, stop)
            }
            _ => (start, 0, if self.has_run_away() { Stop::RanAway } else { Stop::NoStep }),
        };
        self.trace.push(SearchStage::new(SearchKind::Lbfgs, evaluations, point.mode.log_likelihood, stop));
        // The likelihood is even in each SD, so the search takes them unsigned.
        if problem.free_spreads().any(|(_, parameter)| point.mode.values[parameter] < 0.0) {
            let mut values = point.mode.values.clone();
            problem.free_spreads().for_each(|(_, parameter)| values[parameter] = values[parameter].abs());
            point = problem.evaluate(values, quadrature, None).ok_or(FitError::NotFinite)?;
        }
        self.accept(point);
        Ok(())
    }

    pub(super) fn accept(&mut self, point: Point) {
        self.values.clone_from(&point.mode.values);
        self.log_likelihood = point.mode.log_likelihood;
        self.point = Some(point);
    }
}

struct Objective<'a> {
    problem: &'a Problem<'a>,
    quadrature: &'a Quadrature,
    expansion: &'a Expansion,
    whitener: Cholesky,
    sensitivity: Matrix,
    trail: RefCell<Trail>,
}

/// argmin asks for the cost and the gradient apart, and again at points that it has seen.
struct Trail {
    best: Point,
    best_at: Vec<f64>,
    /// The last point, if it was no better: where, its log-likelihood and its score.
    worse: Option<(Vec<f64>, f64, Vec<f64>)>,
    evaluations: u32,
}

impl Objective<'_> {
    /// Says why argmin stopped. Its best point is the trail's, which has the matrices too.
    fn minimise(&self) -> Stop {
        let (origin, tolerance) = {
            let trail = self.trail.borrow();
            (trail.best_at.clone(), tolerance(trail.best.mode.log_likelihood))
        };
        let solver = LBFGS::new(MoreThuenteLineSearch::new(), MEMORY)
            .with_tolerance_grad(tolerance)
            .and_then(|solver| solver.with_tolerance_cost(0.0));
        let solver = solver.expect("the tolerances are not negative");
        // Another crate's features can give argmin a Ctrl-C handler, which would take over the whole process's.
        let executor = Executor::new(self, solver).ctrlc(false);
        let result = executor.configure(|state| state.param(origin).max_iters(MOST_EVALUATIONS.into())).run();
        match result.as_ref().ok().and_then(|result| result.state.get_termination_reason()) {
            Some(TerminationReason::SolverConverged) => Stop::Converged,
            Some(TerminationReason::MaxItersReached) => Stop::Limit,
            _ if self.trail.borrow().evaluations > MOST_EVALUATIONS => Stop::Limit,
            _ => Stop::NoAscent,
        }
    }

    fn at(&self, position: &[f64]) -> Result<(f64, Vec<f64>), Error> {
        let mut trail = self.trail.borrow_mut();
        if position != trail.best_at && trail.worse.as_ref().is_none_or(|worse| worse.0 != position) {
            trail.evaluations += 1;
            let mut step: Vec<f64> =
                position.iter().zip(&trail.best_at).map(|(to, from)| to - from).collect();
            let affordable = trail.evaluations <= MOST_EVALUATIONS && dot(&step, &step).is_finite();
            self.whitener.solve_upper(&mut step);
            let point = affordable.then(|| {
                self.problem.evaluate_step(
                    Nearby { point: &trail.best, expansion: self.expansion },
                    &step,
                    &self.sensitivity,
                    self.quadrature,
                )
            });
            let point = point.flatten().ok_or_else(|| Error::msg("no evaluation"))?;
            if point.mode.log_likelihood >= trail.best.mode.log_likelihood {
                (trail.best, trail.best_at) = (point, position.to_vec());
            } else {
                trail.worse = Some((position.to_vec(), point.mode.log_likelihood, point.score));
            }
        }
        let (log_likelihood, score) = match &trail.worse {
            Some(worse) if position != trail.best_at => (worse.1, &worse.2),
            _ => (trail.best.mode.log_likelihood, &trail.best.score),
        };
        let mut gradient: Vec<f64> = score.iter().map(|slope| -slope).collect();
        self.whitener.solve_lower(&mut gradient);
        Ok((-log_likelihood, gradient))
    }
}

impl CostFunction for &Objective<'_> {
    type Param = Vec<f64>;
    type Output = f64;
    fn cost(&self, position: &Vec<f64>) -> Result<f64, Error> {
        Ok(self.at(position)?.0)
    }
}

impl Gradient for &Objective<'_> {
    type Param = Vec<f64>;
    type Gradient = Vec<f64>;
    fn gradient(&self, position: &Vec<f64>) -> Result<Vec<f64>, Error> {
        Ok(self.at(position)?.1)
    }
}
