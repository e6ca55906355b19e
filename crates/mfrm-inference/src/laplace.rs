//! The error of the Laplace approximation in one fit, by importance sampling.
//!
//! The random raters and the pools are drawn in mirrored pairs from the normal distribution that the approximation takes
//! them to have. The mean weight estimates the exact likelihood. The weighted mean of the gradient
//! estimates its score, and one Newton step on that says how far each exact estimate would lie.

use crate::InferenceError;
use crate::interval::sd_name;
use mfrm_estimate::{Combination, Fit, FitError, Variance};
use mfrm_integrate::{Quadrature, Request};
use mfrm_linalg::{Cholesky, Symmetric, add_scaled, dot};
use mfrm_simulate::Stream;
use mfrm_table::{Cancelled, Label, Observer, Reason, Stage, Stat, Table, Tables, note};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

/// The draws are split into this many independent batches, whose spread gives the Monte Carlo errors.
const BATCHES: usize = 50;
const DRAWS: std::ops::RangeInclusive<usize> = 200..=10_000_000;
/// With fewer effective draws than this, or a smaller share of all, the Monte Carlo error is itself unsound.
const FEWEST_EFFECTIVE: f64 = 100.0;
const SMALLEST_SHARE: f64 = 0.02;

/// How far a fit is from the one that would integrate its random raters and its pools exactly.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct LaplaceCheck {
    /// The fit's log-likelihood.
    pub log_likelihood: Stat,
    /// That less the exact log-likelihood at the same estimates.
    pub error: Stat,
    /// The Monte Carlo standard error of the error.
    pub mc_se: Stat,
    /// The number of draws. It is zero if their SDs are, for then nothing is approximated.
    pub draws: usize,
    /// The number of equally weighted draws that they are worth.
    pub effective_draws: f64,
    /// The seed of the draws.
    pub seed: u64,
    /// The SDs, facet levels and steps, unless a variance is zero.
    pub shifts: Vec<LaplaceShift>,
    /// The fingerprint of the fit.
    pub fit_id: String,
    cautions: Vec<mfrm_table::Note>,
}

/// How far exact integration would move one estimate.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct LaplaceShift {
    /// An SD such as `rater_sd`, `step`, or the name of a facet or a covariate.
    pub parameter: Label,
    /// The facet's level, or the partial credit level of a step.
    pub level: Option<Label>,
    /// The score that a step leads into.
    pub score: Option<Label>,
    /// The fit's estimate.
    pub estimate: Stat,
    /// Its standard error.
    pub se: Stat,
    /// The exact estimate less the fit's.
    pub shift: Stat,
    /// The Monte Carlo standard error of the shift.
    pub mc_se: Stat,
}

impl LaplaceCheck {
    /// The usual number of draws. Each costs one pass over the ratings, and a fit about fifty.
    pub const DEFAULT_DRAWS: usize = 4000;

    /// Makes from 200 to 10,000,000 draws, rounded up to a hundred, on the current thread pool.
    /// If a few draws carry most of the weight, the results are unavailable.
    ///
    /// # Errors
    /// The fit has neither random raters nor pools or is not ready, or there are too few or too many draws.
    pub fn new(fit: &Fit, draws: usize, seed: u64) -> Result<Self, InferenceError> {
        Self::new_observed(fit, draws, seed, &Observer::default())
    }

    /// As [`new`](Self::new), telling `observer` of the stage `laplace`, which counts draws.
    ///
    /// # Errors
    /// As [`new`](Self::new), or the observer cancels it.
    pub fn new_observed(
        fit: &Fit,
        draws: usize,
        seed: u64,
        observer: &Observer,
    ) -> Result<Self, InferenceError> {
        InferenceError::require_random_effects(fit, "the Laplace check")?;
        InferenceError::require_ready(fit, "the Laplace check")?;
        InferenceError::require_within("draws", draws as f64, DRAWS)?;
        let exact = Self {
            log_likelihood: fit.log_likelihood(),
            error: Stat::new(0.0),
            mc_se: Stat::new(0.0),
            draws: 0,
            effective_draws: 0.0,
            seed,
            shifts: Vec::new(),
            fit_id: fit.id().into(),
            cautions: fit.cautions(),
        };
        observer.check()?;
        let Some(sampler) = Sampler::new(fit, &observer.quiet())? else { return Ok(exact) };
        let pairs = draws.div_ceil(2 * BATCHES);
        let draws = 2 * pairs * BATCHES;
        let stage = observer.stage("laplace", Some(draws as u64));
        let batch = |batch| sampler.batch(Stream::new(seed, batch as u64), pairs, &stage);
        let batches: Vec<Batch> = (0..BATCHES).into_par_iter().map(batch).collect::<Result<_, _>>()?;

        let total: f64 = batches.iter().map(|batch| batch.weight).sum();
        let effective_draws = total * total / batches.iter().map(|batch| batch.squares).sum::<f64>();
        let is_sound = effective_draws >= FEWEST_EFFECTIVE.max(SMALLEST_SHARE * draws as f64);
        let sound =
            |value: f64| if is_sound { Stat::new(value) } else { Reason::TooFewEffectiveDraws.into() };
        let mc_se = batch_error(batches.iter().map(|batch| batch.weight / total - 1.0 / BATCHES as f64));
        Ok(Self {
            error: sound(-(total / draws as f64).ln()),
            mc_se: sound(mc_se),
            draws,
            effective_draws: Stat::new(effective_draws).value().unwrap_or(0.0),
            shifts: shifts(fit, &batches, sound),
            ..exact
        })
    }

    /// The fingerprint of the fit.
    pub fn fit_id(&self) -> &str {
        &self.fit_id
    }

    /// `laplace_error`, `laplace_shifts` and the notes.
    pub fn tables(&self) -> Tables {
        let error = Table::of("laplace_error", std::slice::from_ref(self))
            .column("log_likelihood", |row| row.log_likelihood)
            .column("sampled_log_likelihood", |row| {
                row.log_likelihood.zip(row.error, |own, error| own - error)
            })
            .column("error", |row| row.error)
            .column("mc_se", |row| row.mc_se)
            .column("draws", |row| row.draws)
            .column("effective_draws", |row| row.effective_draws)
            .column("seed", |row| row.seed);
        let shifts = Table::of("laplace_shifts", &self.shifts)
            .column("parameter", |row| &row.parameter)
            .column("level", |row| row.level.as_ref())
            .column("score", |row| row.score.as_ref())
            .column("estimate", |row| row.estimate)
            .column("se", |row| row.se)
            .column("shift", |row| row.shift)
            .column("mc_se", |row| row.mc_se)
            .column("shift_in_se", |row| row.shift.zip(row.se, |shift, se| shift / se));
        let mut tables = Tables::from_iter([error.finish(), shifts.finish()]);
        tables.notes.clone_from(&self.cautions);
        tables.note(match (self.draws, self.error.value()) {
            (0, _) => note!(Remark, "laplace_exact", "No rater or pool has a spread to integrate over, so nothing is approximated and nothing was drawn."),
            (draws, None) => note!(Remark, "few_effective_draws", "A few draws carry most of the weight, as happens when many raters have few ratings each, so the error is not estimated. More `draws` may help.", draws, effective_draws = self.effective_draws),
            _ => note!(Advice, "laplace_shifts", "An error in the log-likelihood matters only where it changes with the estimates. A shift below a tenth of its standard error is of no practical weight."),
        });
        tables
    }
}

struct Sampler<'a> {
    fit: &'a Fit,
    quadrature: Quadrature,
    kinds: Vec<Kind>,
    /// Every parameter, with the effects at their approximate mean.
    centre: Vec<f64>,
    covariance: Symmetric,
    factor: Cholesky,
    /// What every log weight has in common. It makes a weight of one mean no error.
    constant: f64,
}

/// The random raters, or the pools.
struct Kind {
    sd: f64,
    sd_parameter: usize,
    /// Their parameters. Anchored raters are not among them.
    members: Vec<usize>,
    /// How much of the score in the SD is taken through the ratings, the rest through the
    /// population. Both have the same mean, and this mix has the least noise.
    through_ratings: f64,
}

/// Sums over the draws of a batch.
struct Batch {
    weight: f64,
    squares: f64,
    /// Of the weighted gradient in every parameter.
    score: Vec<f64>,
}

impl<'a> Sampler<'a> {
    /// Gives nothing if no effect is random.
    fn new(fit: &'a Fit, observer: &Observer) -> Result<Option<Self>, FitError> {
        let (structure, anchored) = (fit.layout().structure(), fit.layout().anchored_raters());
        let raters = (0..structure.raters).filter(|rater| anchored.binary_search(rater).is_err());
        let kind = |(variance, members): (Variance, Vec<usize>)| {
            let sd =
                fit.estimate_of(variance.into()).value().filter(|&sd| sd > 0.0 && !members.is_empty())?;
            Some(Kind { sd, sd_parameter: structure.sd(variance)?, members, through_ratings: 0.0 })
        };
        let kinds = [(Variance::Raters, raters.collect()), (Variance::Pools, fit.layout().pools().collect())];
        let mut kinds: Vec<Kind> = kinds.into_iter().filter_map(kind).collect();
        let Some(rule) = fit.rule().filter(|_| !kinds.is_empty()) else { return Ok(None) };
        let posterior = fit.rater_posterior_observed(observer)?;
        let (mut centre, mut covariance) = (fit.values().to_vec(), posterior.covariance.into_whole());
        add_scaled(&mut centre[..structure.effects()], 1.0, &posterior.skew);
        let (variances, mut constant) =
            (covariance.diagonal(), -fit.log_likelihood().value().ok_or(FitError::NotFinite)?);
        for Kind { sd, members, through_ratings, .. } in &mut kinds {
            *through_ratings = members.iter().map(|&effect| variances[effect]).sum::<f64>()
                / (*sd * *sd * members.len() as f64);
            constant -= members.len() as f64 * sd.ln();
        }
        // An effect that is not drawn has no variance, and must have no part in the determinant.
        (0..variances.len())
            .filter(|&effect| variances[effect] == 0.0)
            .for_each(|effect| covariance.add(effect, effect, 1.0));
        let factor = covariance.cholesky().map_err(|_| FitError::NotFinite)?;
        constant += 0.5 * factor.log_determinant();
        Ok(Some(Self {
            fit,
            quadrature: Quadrature::new(rule, fit.likelihood()),
            kinds,
            centre,
            covariance,
            factor,
            constant,
        }))
    }

    fn batch(&self, mut stream: Stream, pairs: usize, stage: &Stage) -> Result<Batch, Cancelled> {
        let mut batch = Batch { weight: 0.0, squares: 0.0, score: vec![0.0; self.centre.len()] };
        for _ in 0..pairs {
            let mut normals = vec![0.0; self.covariance.size()];
            self.kinds
                .iter()
                .flat_map(|kind| &kind.members)
                .for_each(|&effect| normals[effect] = stream.normal());
            let log_proposal = -0.5 * dot(&normals, &normals);
            // With LL' as the covariance, Lz is the covariance times L'⁻¹z.
            self.factor.solve_upper(&mut normals);
            let offset = self.covariance.apply(&normals);
            for sign in [1.0, -1.0] {
                let mut values = self.centre.clone();
                add_scaled(&mut values[..offset.len()], sign, &offset);
                let (log_density, score) = self.density(&values);
                let weight = (log_density - log_proposal + self.constant).exp();
                batch.weight += weight;
                batch.squares += weight * weight;
                add_scaled(&mut batch.score, weight, &score);
                stage.advance(1)?;
            }
        }
        Ok(batch)
    }

    /// The log of the joint density of the ratings and the effects, and its gradient in the calibration.
    fn density(&self, values: &[f64]) -> (f64, Vec<f64>) {
        let sums = self.fit.likelihood().sums(values, &self.quadrature, Request::GRADIENT);
        let (mut log_density, mut score) = (sums.value, sums.gradient);
        for Kind { sd, sd_parameter, members, through_ratings } in &self.kinds {
            let size: f64 = members.iter().map(|&effect| (values[effect] / sd).powi(2)).sum();
            let by_ratings: f64 = members.iter().map(|&effect| values[effect] * score[effect]).sum();
            let by_population = size - members.len() as f64;
            score[*sd_parameter] =
                (through_ratings * by_ratings + (1.0 - through_ratings) * by_population) / sd;
            log_density -= 0.5 * size;
        }
        (log_density, score)
    }
}

/// The standard error of a sum over the batches, given each one's departure from its share.
fn batch_error(departures: impl Iterator<Item = f64>) -> f64 {
    (departures.map(|departure| departure * departure).sum::<f64>() * BATCHES as f64 / (BATCHES - 1) as f64)
        .sqrt()
}

fn shifts(fit: &Fit, batches: &[Batch], sound: impl Fn(f64) -> Stat) -> Vec<LaplaceShift> {
    let Ok(covariance) = fit.covariance() else { return Vec::new() };
    let sds = [Variance::Raters, Variance::Ability, Variance::Halo, Variance::Pools]
        .into_iter()
        .filter(|&sd| fit.spec().has(sd));
    let mut rows: Vec<_> = sds.map(|sd| (Label::from(sd_name(sd)), None, None, sd.into())).collect();
    rows.extend(fit.slopes().into_iter().map(|row| (row.covariate, row.level, None, row.target)));
    rows.extend(fit.measures().into_iter().map(|row| (row.facet, Some(row.level), None, row.target)));
    let score = |category| Some(fit.ratings().scale().label(category).into());
    rows.extend(
        fit.steps().into_iter().map(|row| ("step".into(), row.scale, score(row.category), row.target)),
    );

    let total = batches.iter().map(|batch| batch.weight).sum::<f64>();
    let structure = fit.layout().structure();
    let effects = if fit.spec().random_raters { 0..structure.effects() } else { fit.layout().pools() };
    let part = |batch: &Batch| {
        let scores = batch.score.iter().map(|score| score / total).enumerate();
        scores.filter(|(parameter, _)| !effects.contains(parameter)).collect()
    };
    let parts: Vec<Combination> = batches.iter().map(part).collect();
    let row = |(parameter, level, score, target)| {
        let (se, sum) = (fit.standard_error(target), fit.layout().combination(target).unwrap_or_default());
        let moves: Vec<f64> = parts.iter().map(|part| covariance.between(&sum, part)).collect();
        let shift: f64 = moves.iter().sum();
        let mc_se =
            batch_error(moves.iter().zip(batches).map(|(moved, batch)| moved - shift * batch.weight / total));
        let [shift, mc_se] = [shift, mc_se].map(|value| se.zip(sound(value), |_, value| value));
        LaplaceShift { parameter, level, score, estimate: fit.estimate_of(target), se, shift, mc_se }
    };
    rows.into_iter().map(row).collect()
}
