//! Category probabilities at given abilities, averaged over any halo.

use crate::ScoreError;
use crate::roster::{positions, unknown_level};
use crate::smoothing::normal_nodes;
use mfrm_design::{FacetId, Scale};
use mfrm_kernel::Steps;
use mfrm_model::{Calibrated, FitError, Predictor};
use mfrm_table::{Label, Observer, Reason, Stat, Table, Tables, note};
use serde::{Deserialize, Serialize};

/// An ability further out than this many logits is in some other unit.
const ABILITY_LIMIT: f64 = 1000.0;
/// Predictions are few, so their rules are chosen as if the variance of rater and halo were this many times larger.
const CAUTION: f64 = 16.0;
/// The queries that are answered between looks at the observer.
const STRIDE: usize = 1024;

/// Whose ratings to predict.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
pub enum Raters {
    /// Raters of the fit. A random one is averaged over their conditional distribution.
    #[default]
    Observed,
    /// Replacements, averaged over the population of raters of a shared fit. That is not the same as a
    /// rater of mean severity.
    New,
}

/// A rating to predict.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Query {
    /// The rater's label. That of a new rater must not be in the fit.
    pub rater: Label,
    /// A level of each of the fit's other facets, in their order.
    pub levels: Vec<Label>,
    /// The ability, in logits.
    pub ability: f64,
    /// The line that messages quote. Without one, they count the queries from 1.
    pub line: Option<u32>,
}

/// Predicted ratings. The calibration and the abilities are taken as known.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Predictions {
    /// One for each query.
    pub rows: Vec<Prediction>,
    /// Whose ratings they are.
    pub raters: Raters,
    facets: Vec<Label>,
    scale: Scale,
    cautions: Vec<mfrm_table::Note>,
    /// The fingerprint of the fit.
    pub fit_id: String,
}

/// The distribution of one rating.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Prediction {
    /// What was asked.
    pub query: Query,
    /// The expected score, in the file's units.
    pub expected_score: Stat,
    /// The probability of each category of the ratings' scale.
    pub probabilities: Vec<Stat>,
}

impl Query {
    /// A rating by `rater`, at one level of each other facet, of a person with this ability.
    pub fn new(rater: &str, levels: &[&str], ability: f64) -> Self {
        Self {
            rater: rater.into(),
            levels: levels.iter().map(|&level| level.into()).collect(),
            ability,
            line: None,
        }
    }
}

/// The category probabilities and the expected score of each query, from a fit or a calibration.
///
/// # Errors
/// The fit is not ready; new raters are asked of a fit that has no population of them; or a query has
/// an unknown level, a rater of the wrong kind, or no finite ability.
pub fn predict(fit: &impl Calibrated, queries: &[Query], raters: Raters) -> Result<Predictions, ScoreError> {
    predict_observed(fit, queries, raters, &Observer::default())
}

/// As [`predict`], telling `observer` of the stage `predictions`, which counts queries.
///
/// # Errors
/// As [`predict`], or the observer cancels.
pub fn predict_observed(
    fit: &impl Calibrated,
    queries: &[Query],
    raters: Raters,
    observer: &Observer,
) -> Result<Predictions, ScoreError> {
    let Predictor { fit_id, method, cautions, parameters, rater_sds } = &*fit.predictor()?;
    if raters == Raters::New && !method.spec().random_raters {
        let what = "a prediction for a new rater";
        return Err(FitError::WrongMethod { what, method: *method, methods: "shared" }.into());
    }
    let (facets, scale) = (&parameters.facets, &parameters.scale);
    let names: Vec<Label> = facets[1..].iter().map(|facet| facet.name.clone()).collect();
    let positions: Vec<_> = facets.iter().map(|facet| positions(&facet.levels)).collect();
    let scales: Vec<_> = parameters.scales.iter().map(|steps| (steps.largest_variance(), steps)).collect();
    let one = |(query, number): (&Query, u32)| {
        let (line, rater) = (query.line.unwrap_or(number), query.rater.clone());
        if !(-ABILITY_LIMIT..=ABILITY_LIMIT).contains(&query.ability) {
            return Err(ScoreError::Ability { line, limit: ABILITY_LIMIT });
        }
        if query.levels.len() != names.len() {
            return Err(ScoreError::LevelCount { line, found: query.levels.len(), facets: names.clone() });
        }
        let (own, sd) = match (raters, positions[FacetId::RATER.0].get(&rater)) {
            (Raters::Observed, Some(&own)) => (own, rater_sds.get(own).copied().unwrap_or(0.0)),
            (Raters::Observed, None) => return Err(ScoreError::NotObserved { line, rater }),
            (Raters::New, None) => (facets[0].levels.len(), parameters.newcomer_sd),
            (Raters::New, Some(_)) => return Err(ScoreError::NotNew { line, rater }),
        };
        let mut levels = vec![own];
        for (level, facet) in query.levels.iter().zip(1..) {
            levels.push(
                *positions[facet].get(level).ok_or_else(|| unknown_level(&facets[facet], level, line))?,
            );
        }
        let sd = sd.hypot(parameters.halo_sd.value().unwrap_or(0.0));
        let averaged = |(own, offset): (usize, f64)| average(&scales[own], query.ability - offset, sd);
        Ok(Prediction::new(query, scale, parameters.place(&levels, parameters.severity(own)).map(averaged)))
    };
    let (stage, mut rows) = (observer.stage("predictions", Some(queries.len() as u64)), Vec::new());
    for batch in queries.chunks(STRIDE) {
        for numbered in batch.iter().zip(rows.len() as u32 + 1..) {
            rows.push(one(numbered)?);
        }
        stage.advance(batch.len() as u64)?;
    }
    Ok(Predictions {
        rows,
        raters,
        facets: names,
        scale: scale.clone(),
        cautions: cautions.clone(),
        fit_id: fit_id.clone(),
    })
}

fn average((rating_variance, steps): &(f64, &Steps), predictor: f64, sd: f64) -> Vec<f64> {
    let (mut sums, mut probabilities) = (vec![0.0; steps.categories()], vec![0.0; steps.categories()]);
    for (node, weight) in normal_nodes(CAUTION * sd * sd, *rating_variance) {
        steps.moments(predictor + sd * node, &mut probabilities);
        mfrm_linalg::add_scaled(&mut sums, *weight, &probabilities);
    }
    sums
}

impl Prediction {
    fn new(query: &Query, scale: &Scale, found: Result<Vec<f64>, Reason>) -> Self {
        let found = found.as_ref().map_err(|&reason| reason);
        let mean =
            |all: &Vec<f64>| all.iter().enumerate().map(|(category, share)| category as f64 * share).sum();
        // A partial credit scale may end below the top category.
        let probability = |category| found.map(|all| all.get(category).copied().unwrap_or(0.0)).into();
        Self {
            query: query.clone(),
            expected_score: found.map(|all| scale.score(mean(all))).into(),
            probabilities: (0..scale.categories()).map(probability).collect(),
        }
    }
}

impl Predictions {
    /// The fingerprint of the fit that these predictions came from.
    pub fn fit_id(&self) -> &str {
        &self.fit_id
    }

    /// The tables `predictions` and `probabilities`.
    pub fn tables(&self) -> Tables {
        const OURS: [&str; 5] = ["row", "rater", "ability", "expected_score", "reason"];
        let rows: Vec<(usize, &Prediction)> = (1..).zip(&self.rows).collect();
        let mut table = Table::of("predictions", &rows)
            .column("row", |row| row.0)
            .column("rater", |row| &row.1.query.rater);
        for (facet, name) in self.facets.iter().enumerate() {
            let name = if OURS.contains(&&**name) { format!("{name}_level") } else { name.to_string() };
            table = table.column(&name, |row| row.1.query.levels.get(facet));
        }
        let table = table
            .column("ability", |row| row.1.query.ability)
            .column("expected_score", |row| row.1.expected_score);
        let each = |&(number, row): &(usize, &Prediction)| {
            row.probabilities
                .iter()
                .enumerate()
                .map(|(category, &share)| (number, category, share))
                .collect::<Vec<_>>()
        };
        let probabilities: Vec<_> = rows.iter().flat_map(each).collect();
        let probabilities = Table::of("probabilities", &probabilities)
            .column("row", |row| row.0)
            .column("score", |row| self.scale.cell(row.1))
            .column("probability", |row| row.2);
        let mut tables: Tables = [table.finish(), probabilities.finish()].into_iter().collect();
        tables.notes.clone_from(&self.cautions);
        tables.note(note!(Advice, "predictions_conditional", "Predictions take the calibration and the abilities as known. Rows that share a random rater are dependent, so their probabilities must not be multiplied."));
        tables
    }
}
