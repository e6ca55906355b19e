//! The posterior of one person's ability, with their raters integrated out.
//!
//! A person touches only their own raters, and everyone else acts on those through a normal
//! distribution, the [`cavity`]. With `e` the raters' departure from their joint mode, `T` the total
//! and `A` a rating's log-normaliser,
//!
//! ```text
//! q(t) ∝ exp(T t - t²/2σ²) ∫ exp(a'e - e'Le/2 - sum_i A(t - o_i - e_r(i))) de
//! ```
//!
//! [`conditional`] takes that integral by Laplace's method at each node of the person's own [`grid`],
//! a vector of nodes at a time. Ability is counted from the person's prior mean throughout.
//!
//! [`halo`] changes only what a reading's `A` is, and the mean of the person's pools is one more rater among the [`blocks`].

mod blocks;
mod buffer;
mod cavity;
mod conditional;
mod grid;
mod halo;
mod packed;
mod ratings;
mod reading;
mod tails;

use crate::cohort::Cohort;
use crate::gauge::{Gauge, Population};
use crate::locate::is_extreme;
use crate::measured::{Measured, PersonMeasure};
use blocks::Blocks;
use cavity::Cavity;
use conditional::Conditional;
use grid::{DEPTH, Grid, MOST_HALVINGS, Normal, SPACING};
use mfrm_kernel::lanes::{Task, Vector, run};
use mfrm_table::Reason;
pub(crate) use ratings::CHECKS;
use ratings::Forecast;
use std::ops::Range;
use tails::Tails;

/// The most that the mean, the SD or a probability may change when every second node is left out.
const INTEGRATION_LIMIT: f64 = 1e-7;
/// The most that a limit may change between two degrees of interpolation.
const INTERPOLATION_LIMIT: f64 = 1e-5;

/// What is wanted besides each mean and SD.
#[derive(Clone, Copy)]
pub(crate) struct Request<'a> {
    /// The probability beyond each limit.
    pub(crate) tail: Option<f64>,
    /// A mark as a function of the group's position and of ability, to be averaged.
    pub(crate) mark: Option<&'a (dyn Fn(usize, f64) -> f64 + Sync)>,
    /// The predictive numbers of each slot, or zero for none.
    pub(crate) stride: usize,
}

/// A run of groups to summarise.
pub(crate) struct Job<'a> {
    pub(crate) gauge: &'a Gauge,
    pub(crate) population: &'a Population,
    pub(crate) cohort: &'a Cohort,
    pub(crate) run: Range<usize>,
    pub(crate) request: Request<'a>,
    /// The slots of the run.
    pub(crate) predicted: &'a mut [f64],
}

pub(crate) fn summarise(job: Job) -> Vec<Result<Measured, Reason>> {
    run(job)
}

/// Memory that is used again for each group.
struct Workspace<'a, V> {
    blocks: Blocks<'a, V>,
    grid: Grid<V>,
    cavity: Cavity<V>,
    conditional: Conditional<V>,
    forecast: Forecast<V>,
    tails: Tails,
}

impl Task<f64> for Job<'_> {
    type Output = Vec<Result<Measured, Reason>>;

    #[inline(always)]
    fn run<V: Vector<Scalar = f64>>(mut self, zero: V) -> Self::Output {
        let mut workspace = Workspace {
            blocks: Blocks::new(zero, self.gauge, self.population),
            grid: Grid::new(zero),
            cavity: Cavity::new(),
            conditional: Conditional::new(),
            forecast: Forecast::new(),
            tails: Tails::default(),
        };
        let mut found = Vec::with_capacity(self.run.len());
        for position in self.run {
            let group = self.cohort.groups.get(position);
            let prior = self.cohort.priors[group.first];
            workspace.blocks.load(group, prior);
            let own = self.predicted.split_off_mut(..self.request.stride * group.cells.len());
            let mut summary = workspace.summarise(self.request, own.expect("there is room for every slot"));
            if let Some((summary, mark)) = summary.as_mut().zip(self.request.mark) {
                summary.mark = workspace.grid.mean_of(|ability| mark(position, prior.mean + ability));
            }
            found.push(summary.ok_or(Reason::IntegrationFailed));
        }
        found
    }
}

impl<V: Vector<Scalar = f64>> Workspace<'_, V> {
    #[inline(always)]
    fn summarise(&mut self, request: Request, predicted: &mut [f64]) -> Option<Measured> {
        let guess = self.cavity.fit(&mut self.blocks, &mut self.grid)?;
        let depth = DEPTH - request.tail.unwrap_or(0.025).min(0.025).ln();
        for halvings in 0..=MOST_HALVINGS {
            self.grid.start(guess, SPACING / 2f64.powi(halvings), depth);
            self.conditional.clear();
            while let Some(nodes) = self.grid.next_nodes() {
                let log_density = self.conditional.integrate(&mut self.blocks, &self.cavity, nodes)?;
                if request.stride > 0 {
                    self.conditional.keep_raters(&self.blocks, &self.cavity);
                }
                self.grid.record(log_density)?;
            }
            if let Some(measured) = self.conclude(request, predicted) {
                return Some(measured);
            }
        }
        None
    }

    /// Sums over the nodes, unless they prove too far apart.
    #[inline(always)]
    fn conclude(&mut self, request: Request, predicted: &mut [f64]) -> Option<Measured> {
        let (Normal { mean, sd }, integration_difference) = self.grid.weigh();
        within(integration_difference, INTEGRATION_LIMIT)?;
        let origin = self.blocks.origin;
        let extreme = is_extreme(&self.blocks.items, self.blocks.total);
        let measure = PersonMeasure { estimate: origin + mean, sd, extreme };
        let mut measured = Measured { measure, integration_difference, ..Measured::default() };
        if let Some(tail) = request.tail {
            self.tails.load(&self.grid);
            let ([lower, upper], difference) = self.tails.limits(self.grid.zero, tail);
            measured.limits = [origin + lower, origin + upper];
            measured.interpolation_difference = within(difference, INTERPOLATION_LIMIT)?;
        }
        if request.stride > 0 {
            let raters = self.conditional.raters();
            let difference =
                self.forecast.fill(&mut self.blocks, &self.grid, raters, request.stride, predicted);
            within(difference, INTEGRATION_LIMIT)?;
        }
        Some(measured)
    }
}

/// A difference that meets its limit. NaN does not.
fn within(difference: f64, limit: f64) -> Option<f64> {
    (difference <= limit).then_some(difference)
}
