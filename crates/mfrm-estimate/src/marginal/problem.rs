//! One marginal likelihood to maximise: the ratings, the constraints, and which SDs are free.

use crate::{FitError, Layout, Model, SearchStage, Stop};
use mfrm_design::Ratings;
use mfrm_integrate::{Curvature, Detail, Grid, Laplace, Likelihood, Quadrature, Request, Rule, Structure};
use mfrm_integrate::{Mode, Slope};
use mfrm_linalg::{Cholesky, Matrix, Singular, Symmetric};
use mfrm_model::Basis;
use mfrm_model::{Spec, Variance};
use mfrm_table::{Observer, Stage};

/// A posterior further out than this many population SDs means that the search has gone astray.
const LONGEST_REACH: f64 = 200.0;

/// What all the fits of one model share.
pub(super) struct Setting<'a> {
    pub(super) ratings: &'a Ratings,
    pub(super) layout: &'a Layout,
    pub(super) basis: Basis,
    gauss_hermite: Option<usize>,
    pub(super) known: Vec<usize>,
    /// Hears of each pass.
    pub(super) stage: Stage,
}

/// The SDs that are held at a value.
#[derive(Clone, Copy)]
pub(super) struct Spreads {
    pub(super) person: Option<f64>,
    pub(super) rater: Option<f64>,
}

#[derive(Clone)]
pub(super) struct Problem<'a> {
    pub(super) setting: &'a Setting<'a>,
    pub(super) likelihood: &'a Likelihood,
    pub(super) spreads: Spreads,
    pub(super) basis: Basis,
    /// Whether the estimates are wanted only to about 1e-6, and no information with them.
    pub(super) rough: bool,
}

/// Where a search ended.
pub(super) struct Optimum<'a> {
    pub(super) problem: Problem<'a>,
    pub(super) quadrature: Quadrature,
    pub(super) values: Vec<f64>,
    pub(super) log_likelihood: f64,
    /// At `values`, unless the raters are random or the search was rough; then it is from an earlier step.
    pub(super) expansion: Expansion,
    /// With random raters, their mode and the gradient there.
    pub(super) point: Option<Point>,
    pub(super) converged: bool,
    pub(super) trace: Vec<SearchStage>,
}

/// The log-likelihood given the raters, to second order in the raters and the free coordinates.
///
/// In a fixed fit the raters are among the coordinates, and their own blocks are empty. An anchored
/// rater has zeros.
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
        let mut basis = layout.basis()?;
        if !layout.spec().random_raters && likelihood.pattern().is_some() {
            basis = basis.into_sparse(layout.structure(), layout.origin());
        }
        Ok(Self {
            ratings,
            layout,
            basis,
            gauss_hermite: model.gauss_hermite,
            known,
            stage: observer.stage("fit", None),
        })
    }
}

impl Spreads {
    pub(super) fn given(spec: &Spec) -> Self {
        Self { person: spec.known_sd(Variance::Ability), rater: spec.known_sd(Variance::Raters) }
    }
}

impl<'a> Problem<'a> {
    pub(super) fn new(setting: &'a Setting<'a>, likelihood: &'a Likelihood, spreads: Spreads) -> Self {
        let structure = likelihood.structure();
        let pins = [(structure.person_sd(), spreads.person), (structure.rater_sd(), spreads.rater)];
        let basis =
            setting.basis.pinning(pins.into_iter().filter_map(|(parameter, sd)| Some((parameter, sd?))));
        Self { setting, likelihood, spreads, basis, rough: false }
    }

    /// Searches from `values`, after making them meet the constraints.
    pub(super) fn maximise(self, values: Vec<f64>) -> Result<Optimum<'a>, FitError> {
        let climb = |mut values: Vec<f64>| {
            self.basis
                .conform(&mut values, if self.has_random_raters() { self.structure().raters } else { 0 });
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
        if self.has_random_raters() { optimum.lifted().search() } else { Ok(optimum) }
    }

    /// Every category equally likely, and SDs that move the expected score by about half an SD of its own.
    fn neutral_values(&self) -> Vec<f64> {
        let structure = self.structure();
        let mut values = vec![0.0; structure.parameters];
        let sd = 0.5 / Grid::new(&structure.steps(&values), 0.0).rating_variance.sqrt();
        values[structure.person_sd()..].fill(sd);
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

    pub(super) fn has_random_raters(&self) -> bool {
        self.setting.layout.spec().random_raters && self.spreads.rater != Some(0.0)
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
        let fresh = || Grid::new(&structure.steps(values), values[structure.person_sd()]);
        let rule = match (current, self.setting.gauss_hermite) {
            (None, _) if self.spreads.person == Some(0.0) => Rule::GaussHermite(1),
            (None, Some(points)) => Rule::GaussHermite(points),
            (None, None) => Rule::Grid(fresh()),
            (Some(current), _) => {
                let Rule::Grid(old) = current.rule() else { return current };
                let new = Grid { reach: old.reach, halvings: old.halvings, ..fresh() };
                let suits = |&ratings: &usize| {
                    (new.points(ratings)..=new.points(ratings) * 5 / 4).contains(&old.points(ratings))
                };
                if self.likelihood.tiers().iter().all(suits) {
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

    pub(super) fn expand(&self, values: &[f64], quadrature: &Quadrature) -> Expansion {
        let shared = self.setting.layout.spec().random_raters;
        let curvature =
            if shared && !self.has_random_raters() { Curvature::Diagonal } else { Curvature::Full };
        let sums = self.laplace(quadrature).sums(values, Request { curvature, detail: Detail::Information });
        let apart = if shared { self.structure().raters } else { 0 };
        let (cross, own) = if self.basis.is_sparse() {
            let border = sums.information_from(self.structure().raters);
            (Matrix::zeros(0, self.basis.size()), self.basis.reduce_bordered(&sums.raters, &border))
        } else {
            let combined = self.basis.combine(&sums.information_from(apart), apart);
            let cross =
                Matrix::from_fn(apart, self.basis.size(), |rater, coordinate| combined[(rater, coordinate)]);
            (cross, self.basis.project(&combined))
        };
        Expansion {
            rater_score: sums.gradient[..apart].to_vec(),
            score: self.basis.pull(&sums.gradient),
            cross,
            own,
            raters: if shared { sums.raters } else { Symmetric::default() },
            value: sums.value,
            reaches_edge: sums.reaches_edge,
            basis: self.basis.clone(),
        }
    }

    /// The free SDs, as `(coordinate, parameter)`. They are the last coordinates.
    pub(super) fn free_spreads(&self) -> impl Iterator<Item = (usize, usize)> + Clone + '_ {
        let spreads = [self.structure().person_sd(), self.structure().rater_sd()];
        spreads.into_iter().filter_map(|parameter| Some((self.basis.coordinate(parameter)?, parameter)))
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
