//! A fixed-rater fit beside a shared-rater fit of the same ratings.
//!
//! Everything is read from the fits and from results made earlier. Nothing is refitted, and nothing ranked.

mod effects;
mod from_saved;
mod matching;
mod pair;
mod persons;
mod responses;
mod tables;

pub use effects::EffectComparison;
pub use pair::Pair;
pub use persons::PersonComparison;
pub use responses::{GroupComparison, RatingComparison, ResponseComparison};

use crate::ReportError;
use mfrm_design::{Disguise, FacetId, text::natural_order};
use mfrm_diagnose::Diagnosis;
use mfrm_estimate::{Fit, Method};
use mfrm_score::Scores;
use mfrm_table::{Label, Stat};
use serde::{Deserialize, Serialize};

/// Two fits side by side. The first is the reference, and each difference is the second less the first.
///
/// ```
/// use mfrm_estimate::Model;
///
/// let ratings = mfrm_simulate::example();
/// let [fixed, shared] = [Model::fixed_raters().fit(&ratings)?, Model::shared_raters().fit(&ratings)?];
/// let comparison = mfrm_report::Comparison::new(&fixed, &shared)?;
///
/// // The shared fit draws the severe rater towards the others.
/// let severe = comparison.effects.iter().find(|row| &*row.level == "Dagmar").unwrap();
/// assert!(severe.centred().difference().value().unwrap() < 0.0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Comparison {
    /// The reference and the comparison.
    pub models: [ComparedModel; 2],
    /// Every level of every facet.
    pub effects: Vec<EffectComparison>,
    /// The persons, once both fits' scores are added.
    pub persons: Option<Vec<PersonComparison>>,
    /// The residuals, once both fits' diagnoses are added.
    pub responses: Option<ResponseComparison>,
    cautions: Vec<mfrm_table::Note>,
}

/// One of the two fits.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ComparedModel {
    /// What tables and figures call it.
    pub label: String,
    /// Shared or fixed.
    pub method: Method,
    /// The scored ratings.
    pub observed: usize,
    /// The assigned ratings without a score.
    pub omitted: usize,
    /// The persons.
    pub persons: usize,
    /// The mean ability, on the fit's own origin.
    pub ability_mean: Stat,
    /// The SD of ability.
    pub ability_sd: Stat,
    /// Whether that SD is estimated rather than known.
    pub ability_sd_estimated: bool,
    /// The log-likelihood. Only a shared fit integrates the raters out, so the two do not rank the fits.
    pub log_likelihood: Stat,
    /// Whether the fit passes its numerical checks.
    pub ready: bool,
    /// Whether it left out the ratings of an extreme level.
    pub left_out_levels: bool,
    fit_id: String,
}

impl Comparison {
    /// Compares one fixed-rater and one shared-rater fit, in either order.
    ///
    /// # Errors
    /// The methods are not those two, or the fits differ in their ratings, categories, facets, steps,
    /// anchors or population of ability.
    pub fn new(reference: &Fit, comparison: &Fit) -> Result<Self, ReportError> {
        let fits = [reference, comparison];
        matching::check(fits)?;
        Ok(Self {
            models: fits.map(ComparedModel::new),
            effects: effects::compare(fits),
            persons: None,
            responses: None,
            cautions: fits.iter().flat_map(|fit| fit.cautions()).collect(),
        })
    }

    /// Gives the fits other labels.
    ///
    /// # Errors
    /// A label is empty, or the two are the same.
    pub fn labelled(mut self, labels: [&str; 2]) -> Result<Self, ReportError> {
        let labels = labels.map(str::trim);
        if labels[0] == labels[1] || labels.contains(&"") {
            return Err(ReportError::Labels);
        }
        self.models.iter_mut().zip(labels).for_each(|(model, label)| model.label = label.into());
        Ok(self)
    }

    /// Adds the scores from each fit, in either order.
    ///
    /// # Errors
    /// They are not one from each fit, or not of the fits' own ratings, the same persons and the same level.
    pub fn with_scores(self, scores: [&Scores; 2]) -> Result<Self, ReportError> {
        let persons = persons::compare(self.in_order("scores", &scores, Scores::fit_id)?)?;
        Ok(Self { persons: Some(persons), ..self })
    }

    /// Adds the diagnosis of each fit, in either order.
    ///
    /// # Errors
    /// They are not one from each fit, or not of the same ratings and groups.
    pub fn with_diagnoses(self, diagnoses: [&Diagnosis; 2]) -> Result<Self, ReportError> {
        let responses =
            ResponseComparison::new(self.in_order("diagnostics", &diagnoses, Diagnosis::fit_id)?)?;
        Ok(Self { responses: Some(responses), ..self })
    }

    /// The fingerprint of the shared fit.
    pub fn fit_id(&self) -> &str {
        &self.models[usize::from(self.models[1].has_random_raters())].fit_id
    }

    /// The fingerprints of the reference and of the comparison.
    pub fn fit_ids(&self) -> [&str; 2] {
        self.models.each_ref().map(|model| &*model.fit_id)
    }

    /// Every person who is named.
    pub fn person_labels(&self) -> impl Iterator<Item = &Label> {
        let scored = self.persons.iter().flatten().map(|row| &row.person);
        scored.chain(self.responses.iter().flat_map(ResponseComparison::person_labels))
    }

    /// Renames the persons, and puts them in their new order. `fit` is the old fingerprint of either fit,
    /// with the new number of each of its ratings. Without it the ratings lose their numbers.
    pub fn disguise(&mut self, disguise: &Disguise, fit: Option<(&str, &[u32])>) {
        if let Some(persons) = &mut self.persons {
            persons.iter_mut().for_each(|row| disguise.rename(&mut row.person));
            persons.sort_by(|a, b| natural_order(&a.person, &b.person));
        }
        let rows = fit.and_then(|(id, rows)| Some((self.side("", id).ok()?, rows)));
        self.responses.iter_mut().for_each(|responses| responses.disguise(disguise, rows));
    }

    pub(crate) fn fit_ids_mut(&mut self) -> Vec<&mut String> {
        self.models.iter_mut().map(|model| &mut model.fit_id).collect()
    }

    fn side(&self, kind: &'static str, fit_id: &str) -> Result<usize, ReportError> {
        self.fit_ids().iter().position(|&own| own == fit_id).ok_or(ReportError::FromNeitherFit { kind })
    }

    /// One result from each fit, the reference's first.
    fn in_order<'a, T>(
        &self,
        kind: &'static str,
        results: &[&'a T],
        fit_id: fn(&T) -> &str,
    ) -> Result<[&'a T; 2], ReportError> {
        let sides = results.iter().map(|result| self.side(kind, fit_id(result)));
        match sides.collect::<Result<Vec<_>, _>>()?[..] {
            [0, 1] => Ok([results[0], results[1]]),
            [1, 0] => Ok([results[1], results[0]]),
            _ => Err(ReportError::NotOneOfEach { kind }),
        }
    }
}

impl ComparedModel {
    fn has_random_raters(&self) -> bool {
        self.method.spec().is_random(FacetId::RATER)
    }

    fn new(fit: &Fit) -> Self {
        let ratings = fit.ratings();
        Self {
            label: if fit.spec().is_random(FacetId::RATER) { "Shared random raters" } else { "Fixed raters" }
                .into(),
            method: fit.method(),
            observed: ratings.len(),
            omitted: ratings.omitted().len(),
            persons: ratings.persons().levels().len(),
            ability_mean: fit.person_mean(),
            ability_sd: fit.person_sd(),
            ability_sd_estimated: fit.model().person_sd.is_none(),
            log_likelihood: fit.log_likelihood(),
            ready: fit.is_ready(),
            left_out_levels: fit.checks().fixed_facet_separation,
            fit_id: fit.id().into(),
        }
    }
}
