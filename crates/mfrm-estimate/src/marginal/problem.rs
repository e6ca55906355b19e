//! One marginal likelihood to maximise: the ratings, the constraints, and which SDs are free.

use super::spreads::Spreads;
use crate::start::Start;
use crate::{FitError, Layout, Model, SearchStage, Stop};
use mfrm_design::Ratings;
use mfrm_integrate::{Curvature, Detail, Grid, Laplace, Likelihood, Quadrature, Request, Rule, Structure};
use mfrm_integrate::{Mode, Sides, Slope, Tier};
use mfrm_linalg::{Cholesky, Matrix, Singular, Symmetric};
use mfrm_model::Basis;
use mfrm_model::Variance::{self, Ability, Halo, Pools, Raters};
use mfrm_table::{Observer, Stage};

/// A posterior further out than this many population SDs means that the search has gone astray.
const LONGEST_REACH: f64 = 200.0;

/// While persons have prior means, the SD of ability is at least this share of the least error of any person's
/// measure. The nodes are spaced by that SD, and could not reach the means at zero.
const FLOOR: f64 = 0.05;

/// From this much work, halo's tables are too large to keep for a pass of another kind.
const LARGE_WORK: usize = 2_000_000;

/// What all the fits of one model share.
pub(super) struct Setting<'a> {
    pub(super) ratings: &'a Ratings,
    pub(super) layout: &'a Layout,
    pub(super) basis: Basis,
    /// With fixed raters and pools, the basis that has the pools too.
    joint: Option<Basis>,
    gauss_hermite: Option<usize>,
    pub(super) known: Vec<usize>,
    /// Hears of each pass.
    pub(super) stage: Stage,
}

#[derive(Clone)]
pub(super) struct Problem<'a> {
    pub(super) setting: &'a Setting<'a>,
    pub(super) likelihood: &'a Likelihood,
    pub(super) spreads: Spreads,
    pub(super) basis: Basis,
    /// Whether the estimates are wanted only to about 1e-6, and no information with them.
    pub(super) rough: bool,
    /// The least SD of ability in a search.
    pub(super) floor: f64,
}

/// Where a search ended.
pub(super) struct Optimum<'a> {
    pub(super) problem: Problem<'a>,
    pub(super) quadrature: Quadrature,
    pub(super) values: Vec<f64>,
    pub(super) log_likelihood: f64,
    /// At `values`, unless some effects are random or the search was rough; then it is from an earlier step.
    pub(super) expansion: Expansion,
    /// With random effects, their mode and the gradient there.
    pub(super) point: Option<Point>,
    /// The information in each free SD, from near the optimum.
    pub(super) curvatures: Vec<(Variance, f64)>,
    pub(super) converged: bool,
    pub(super) trace: Vec<SearchStage>,
}

/// The log-likelihood given the raters and any pools, to second order in them and in the free coordinates.
///
/// The fields that speak of raters hold the random effects: the raters of a shared fit, with zeros for the
/// anchored, and then any pools. Fixed raters are among the coordinates.
#[derive(Clone, Debug)]
pub struct Expansion {
    /// The gradient in the raters, `g`.
    pub rater_score: Vec<f64>,
    /// The gradient in the coordinates.
    pub score: Vec<f64>,
    /// The negative Hessian in the raters, `J`.
    pub raters: Symmetric,
    /// The negative Hessian in raters (rows) and coordinates (columns), `X`.
    pub cross: Matrix,
    /// The negative Hessian in the coordinates, `N`.
    pub own: Symmetric,
    pub(super) value: f64,
    pub(super) reaches_edge: bool,
    basis: Basis,
}

impl Optimum<'_> {
    /// The lowest log-likelihood that is as good as this one, given rounding and a change of grid.
    pub(super) fn as_good_from(&self) -> f64 {
        self.log_likelihood - 1e-7 - 1e-11 * self.log_likelihood.abs()
    }
}

impl Expansion {
    /// The varying part of a sum of parameters other than raters, as `(coordinate, coefficient)`.
    pub fn terms(&self, combination: &[(usize, f64)]) -> Vec<(usize, f64)> {
        self.basis.terms(combination)
    }

    /// Leaves in place of a coordinate one that affects nothing.
    pub fn hold(&mut self, coordinate: usize) {
        self.cross.column_mut(coordinate).fill(0.0);
        self.own.clear(coordinate);
        self.own.add(coordinate, coordinate, 1.0);
        self.score[coordinate] = 0.0;
    }
}

/// The Laplace likelihood at one calibration.
pub(super) struct Point {
    pub(super) mode: Mode,
    pub(super) slope: Slope,
    /// The gradient in the free coordinates.
    pub(super) score: Vec<f64>,
    /// `λ` less the value that the sweep was given.
    pub(super) skew_change: Vec<f64>,
}

impl<'a> Setting<'a> {
    pub(super) fn new(
        ratings: &'a Ratings,
        model: &Model,
        layout: &'a Layout,
        likelihood: &Likelihood,
        observer: &Observer,
    ) -> Result<Self, FitError> {
        let known = if layout.spec().random_raters { layout.anchored_raters() } else { Vec::new() };
        let stored = |basis: Basis| match !layout.spec().random_raters && likelihood.pattern().is_some() {
            true => basis.into_sparse(layout.structure(), layout.origin()),
            false => basis,
        };
        let has_joint = !layout.spec().random_raters && layout.spec().pools;
        Ok(Self {
            ratings,
            layout,
            basis: stored(layout.basis()?),
            joint: has_joint.then(|| layout.basis_with_pools()).transpose()?.map(stored),
            gauss_hermite: model.gauss_hermite,
            known,
            stage: observer.stage("fit", None),
        })
    }

    /// Whether the model has no term beyond ability and the raters.
    pub(super) fn is_textbook(&self) -> bool {
        !self.layout.spec().halo && !self.has_means(Spreads::given(self.layout.spec()))
    }

    /// Whether persons differ in their prior means.
    pub(super) fn has_means(&self, spreads: Spreads) -> bool {
        spreads.has(Pools) || self.layout.has_covariates()
    }
}

impl<'a> Problem<'a> {
    pub(super) fn new(setting: &'a Setting<'a>, likelihood: &'a Likelihood, spreads: Spreads) -> Self {
        let pins = spreads.pins(likelihood.structure());
        let basis =
            setting.joint.as_ref().filter(|_| spreads.has(Pools)).unwrap_or(&setting.basis).pinning(pins);
        Self { setting, likelihood, spreads, basis, rough: false, floor: 0.0 }
    }

    pub(super) fn maximise_from(self, start: &Start) -> Result<Optimum<'a>, FitError> {
        let values = start.values(&self.basis, self.spreads.has(Raters));
        self.maximise(values)
    }

    /// Searches from `values`, after making them meet the constraints.
    pub(super) fn maximise(mut self, values: Vec<f64>) -> Result<Optimum<'a>, FitError> {
        self.set_floor(&values);
        let climb = |values: Vec<f64>| {
            let values = self.conformed(values);
            let quadrature = self.quadrature(&values, None);
            self.clone().climb(values, quadrature)
        };
        // Information also vanishes where probabilities saturate, so only a neutral start proves confounding.
        let is_stuck =
            |optimum: &Optimum| optimum.trace.last().is_some_and(|stage| stage.stop == Stop::NoStep);
        let optimum = match climb(values) {
            Ok(stuck) if is_stuck(&stuck) => {
                climb(self.neutral_values()).ok().filter(|again| again.converged).unwrap_or(stuck)
            }
            first => first.or_else(|_| climb(self.neutral_values()))?,
        };
        if self.has_random_effects() { optimum.lifted().search() } else { Ok(optimum) }
    }

    /// Searches from the estimates of another problem, at which an SD that is now free may be zero.
    pub(super) fn maximise_near(self, values: &[f64]) -> Result<Optimum<'a>, FitError> {
        let (least, mut values) = (0.3 * self.least_error(values, Ability), values.to_vec());
        self.free_spreads()
            .for_each(|(_, sd)| values[sd] = if values[sd] == 0.0 { least } else { values[sd] });
        self.maximise(values)
    }

    /// Searches from the optimum of a problem that is nearly the same.
    pub(super) fn resume(mut self, from: &Optimum) -> Result<Optimum<'a>, FitError> {
        self.set_floor(&from.values);
        let values = self.conformed(from.values.clone());
        let quadrature = self.quadrature(
            &values,
            Some(from.quadrature.clone()).filter(|_| self.spreads[Ability] == from.problem.spreads[Ability]),
        );
        let found = if self.has_random_effects() {
            self.at(values, quadrature).search()
        } else {
            self.climb(values, quadrature)
        }?;
        Ok(Optimum { trace: [&from.trace[..], &found.trace].concat(), ..found })
    }

    /// The expansion at some values, with no search made.
    pub(super) fn at(self, values: Vec<f64>, quadrature: Quadrature) -> Optimum<'a> {
        let (expansion, (point, curvatures, trace)) = (self.expand(&values, &quadrature), Default::default());
        Optimum {
            problem: self,
            quadrature,
            values,
            log_likelihood: expansion.value,
            expansion,
            point,
            curvatures,
            converged: true,
            trace,
        }
    }

    pub(super) fn set_floor(&mut self, values: &[f64]) {
        if self.setting.has_means(self.spreads) && self.spreads[Ability].is_none() {
            self.floor = FLOOR * self.least_error(values, Ability);
        }
    }

    /// The least error with which ratings measure one person's ability, or one reading's halo.
    pub(super) fn least_error(&self, values: &[f64], of: Variance) -> f64 {
        let Tier { ratings, readings } = self.likelihood.tiers()[0];
        let ratings = ratings as f64 / if of == Halo { readings as f64 } else { 1.0 };
        (ratings * Grid::new(&self.structure().steps(values), 0.0).rating_variance).sqrt().recip()
    }

    /// Makes values meet the constraints. Random effects stay as they are.
    fn conformed(&self, mut values: Vec<f64>) -> Vec<f64> {
        let (effects, sides) =
            (values[..self.structure().effects()].to_vec(), Sides::new(self.structure(), &values));
        self.basis.conform(&mut values, 0);
        for kind in (0..2).filter(|&kind| self.spreads.has([Raters, Pools][kind])) {
            values[sides.of_kind(kind)].copy_from_slice(&effects[sides.of_kind(kind)]);
        }
        values
    }

    /// A variance component's SD among some values.
    pub(super) fn sd(&self, values: &[f64], variance: Variance) -> f64 {
        self.structure().sd(variance).map_or(0.0, |sd| values[sd])
    }

    /// Every category equally likely, and SDs that move the expected score by about half an SD of its own.
    fn neutral_values(&self) -> Vec<f64> {
        let structure = self.structure();
        let mut values = vec![0.0; structure.parameters];
        let sd = 0.5 / Grid::new(&structure.steps(&values), 0.0).rating_variance.sqrt();
        values[structure.first_sd()..].fill(sd);
        self.setting
            .layout
            .anchor_equations()
            .filter(|anchor| anchor.0.len() == 1)
            .for_each(|anchor| values[anchor.0[0].0] = anchor.1);
        values
    }

    pub(super) fn structure(&self) -> &'a Structure {
        self.likelihood.structure()
    }

    pub(super) fn has_random_effects(&self) -> bool {
        self.spreads.has(Raters) || self.spreads.has(Pools)
    }

    pub(super) fn laplace<'b>(&'b self, quadrature: &'b Quadrature) -> Laplace<'b> {
        Laplace {
            likelihood: self.likelihood,
            quadrature,
            known: &self.setting.known,
            stage: Some(&self.setting.stage),
        }
    }

    /// The nodes for these values. The `current` ones stay while they suit, so that a search can settle.
    pub(super) fn quadrature(&self, values: &[f64], current: Option<Quadrature>) -> Quadrature {
        let structure = self.structure();
        let (sd, halo_sd) = (values[structure.person_sd()], self.sd(values, Halo).abs());
        let fresh = || {
            let grid = Grid::new(&structure.steps(values), sd);
            // In whole SDs, so that it seldom changes.
            let lean =
                if sd == 0.0 { 0.0 } else { (self.likelihood.largest_mean(values) / sd.abs()).round() };
            Grid { halo_sd, reach: LONGEST_REACH.min(grid.reach + lean), ..grid }
        };
        let rule = match (current, self.setting.gauss_hermite) {
            (None, _) if !self.spreads.has(Ability) => Rule::GaussHermite(1),
            (None, Some(points)) => Rule::GaussHermite(points),
            (None, None) => Rule::Grid(fresh()),
            (Some(current), _) => {
                let Rule::Grid(old) = current.rule() else { return current };
                let new = fresh();
                let new = Grid { reach: old.reach.max(new.reach), halvings: old.halvings, ..new };
                let suits =
                    |&tier: &Tier| (new.points(tier)..=new.points(tier) * 5 / 4).contains(&old.points(tier));
                if new.reach == old.reach && self.likelihood.tiers().iter().all(suits) {
                    return current;
                }
                Rule::Grid(new)
            }
        };
        Quadrature::new(rule, self.likelihood)
    }

    /// A grid that reaches further, unless it already reaches absurdly far.
    pub(super) fn widened(&self, quadrature: &Quadrature) -> Option<Quadrature> {
        let Rule::Grid(grid) = quadrature.rule() else { return None };
        (grid.reach < LONGEST_REACH)
            .then(|| Quadrature::new(Rule::Grid(Grid { reach: 1.25 * grid.reach, ..grid }), self.likelihood))
    }

    pub(super) fn free_large_workspaces(&self) {
        if self.structure().terms.halo && self.likelihood.work() > LARGE_WORK {
            self.likelihood.free_workspaces();
        }
    }

    pub(super) fn expand(&self, values: &[f64], quadrature: &Quadrature) -> Expansion {
        let shared = self.setting.layout.spec().random_raters;
        let curvature =
            if shared && !self.has_random_effects() { Curvature::Diagonal } else { Curvature::Full };
        let sums = self.laplace(quadrature).sums(values, Request { curvature, detail: Detail::Information });
        self.free_large_workspaces();
        let apart = if shared { self.structure().effects() } else { 0 };
        let (cross, own) = if self.basis.is_sparse() {
            let border = sums.information_from(self.structure().effects());
            (Matrix::zeros(0, self.basis.size()), self.basis.reduce_bordered(&sums.raters, &border))
        } else {
            let combined = self.basis.combine(&sums.information_from(apart), apart);
            let cross =
                Matrix::from_fn(apart, self.basis.size(), |rater, coordinate| combined[(rater, coordinate)]);
            (cross, self.basis.project(&combined))
        };
        Expansion {
            rater_score: sums.gradient[..self.structure().effects()].to_vec(),
            score: self.basis.pull(&sums.gradient),
            cross,
            own,
            raters: if shared || self.is_joint() { sums.raters } else { Symmetric::default() },
            value: sums.value,
            reaches_edge: sums.reaches_edge,
            basis: self.basis.clone(),
        }
    }

    /// The free SDs, as `(coordinate, parameter)`. They are the last coordinates.
    pub(super) fn free_spreads(&self) -> impl Iterator<Item = (usize, usize)> + Clone + '_ {
        self.structure()
            .sds()
            .filter_map(|(_, parameter)| Some((self.basis.coordinate(parameter)?, parameter)))
    }

    /// The diagonal of an information matrix, in the free SDs.
    pub(super) fn curvatures(&self, information: &Symmetric) -> Vec<(Variance, f64)> {
        let free =
            self.structure().sds().filter_map(|(variance, sd)| Some((variance, self.basis.coordinate(sd)?)));
        free.map(|(variance, coordinate)| (variance, information.get(coordinate, coordinate))).collect()
    }

    /// Factorises the information, and says whether it was positive as it stood.
    ///
    /// Far from the optimum the likelihood need not be concave in an SD. That SD then gets a curvature
    /// of its own, under which the `score` moves it by half its size at most.
    pub(super) fn positive(
        &self,
        information: &Symmetric,
        score: &[f64],
        values: &[f64],
    ) -> Result<(Cholesky, bool), Singular> {
        let mut singular = match information.cholesky() {
            Ok(factor) => return Ok((factor, true)),
            Err(singular) => singular,
        };
        let mut mended = information.clone();
        for (coordinate, parameter) in self.free_spreads() {
            if singular.column == coordinate {
                let curvature = mended.get(coordinate, coordinate).abs();
                mended.clear(coordinate);
                mended.add(
                    coordinate,
                    coordinate,
                    (2.0 * score[coordinate] / values[parameter]).abs().max(0.25 * curvature).max(1e-8),
                );
                match mended.cholesky() {
                    Ok(factor) => return Ok((factor, false)),
                    Err(later) => singular = later,
                }
            }
        }
        Err(singular)
    }
}
