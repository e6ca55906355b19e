//! All that it takes to score another person, with no person in it.

use crate::anchors::{Anchors, LevelAnchor, StepAnchor, StepForm};
use crate::covariate_effect::CovariateEffect;
use crate::error::FitError;
use crate::method::Method;
use crate::parameters::Parameters;
use crate::rater_errors::RaterErrors;
use crate::standard::Standard;
use mfrm_design::{Columns, FacetId};
use mfrm_table::{Note, Reason, Table, Tables};
use serde::{Deserialize, Serialize};
use std::borrow::Cow;
use std::sync::Arc;

/// A fit without its candidates: it holds no person and no rating. It scores late candidates, predicts,
/// and anchors a later session. `Fit::calibration` makes one.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Calibration {
    /// The estimates.
    pub predictor: Predictor,
    /// The names and rules for reading further ratings.
    pub columns: Columns,
    /// What each covariate adds to a person's prior mean.
    #[serde(default)]
    pub covariates: Vec<CovariateEffect>,
    /// The fit's own raters and tasks.
    pub own: Standard,
    /// The standard that its marks are held to, if that is another, and whether it came from an earlier fit.
    pub anchored: Option<(Standard, bool)>,
    /// The covariance of the raters' severities, and if they are random, of any pools.
    pub rater_errors: RaterErrors,
    /// If the raters are fixed, the covariance of any pools given them.
    #[serde(default)]
    pub pool_errors: Option<RaterErrors>,
    /// Each rater's mean less their mode, then each pool's. It is empty if neither is random.
    pub rater_skew: Vec<f64>,
    /// What the raters' covariance is multiplied by in limits, where readings disagree more than the model expects.
    pub inflation: f64,
    /// The variance of a reading's halo, which is the model's own or else a matched one, unless error cannot be told from ability.
    pub halo: Result<f64, Reason>,
    /// Why persons can have no measure in logits, if they cannot.
    pub no_measures: Option<Reason>,
}

/// The part of a calibration that predicts a rating.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Predictor {
    /// The fingerprint of the fit.
    pub fit_id: String,
    /// Its method.
    pub method: Method,
    /// What every result from it must repeat.
    pub cautions: Vec<Note>,
    /// The estimates.
    pub parameters: Parameters,
    /// The SD of each random rater, given the rest. It is empty if none is uncertain.
    pub rater_sds: Vec<f64>,
}

/// A fit, or its calibration.
pub trait Calibrated {
    /// The estimates, which cost a fit nothing to give.
    ///
    /// # Errors
    /// The fit is not ready, or the calibration has been altered.
    fn predictor(&self) -> Result<Cow<'_, Predictor>, FitError>;

    /// The standard that marks are held to, and whether it came from an earlier fit.
    ///
    /// # Errors
    /// As for [`predictor`](Self::predictor).
    fn held_to(&self) -> Result<(Standard, bool), FitError>;
}

impl<T: Calibrated + ?Sized> Calibrated for &T {
    fn predictor(&self) -> Result<Cow<'_, Predictor>, FitError> {
        T::predictor(self)
    }

    fn held_to(&self) -> Result<(Standard, bool), FitError> {
        T::held_to(self)
    }
}

impl Calibrated for Calibration {
    fn predictor(&self) -> Result<Cow<'_, Predictor>, FitError> {
        let parameters = &self.predictor.parameters;
        let (facets, raters) = (&parameters.facets, self.rater_errors.raters());
        let random = parameters.rater_sd.value().map(|_| &self.rater_errors).or(self.pool_errors.as_ref());
        let is_sound = parameters.is_sound()
            && self.own.is_sound()
            && self.anchored.as_ref().is_none_or(|(standard, _)| standard.is_sound())
            && self
                .own
                .facets
                .iter()
                .map(|facet| facet.measures.len())
                .eq(facets.iter().map(|facet| facet.levels.len()))
            && self.own.scales.len() == parameters.scales.len()
            && self.rater_errors.is_sound()
            && raters == facets[0].levels.len()
            && self.rater_skew.len() == random.map_or(0, RaterErrors::effects)
            && random.map_or(parameters.pool_sd.value().is_none_or(|sd| sd == 0.0), |errors| {
                errors.is_sound()
                    && errors.raters() == raters
                    && errors.effects() == raters + parameters.pools.len()
            })
            && (self.pool_errors.is_none() || parameters.rater_sd.value().is_none());
        if is_sound {
            Ok(Cow::Borrowed(&self.predictor))
        } else {
            Err(FitError::Damaged { problem: "its calibration has a position out of range" })
        }
    }

    fn held_to(&self) -> Result<(Standard, bool), FitError> {
        self.predictor().map(|_| self.anchored.clone().unwrap_or_else(|| (self.own.clone(), false)))
    }
}

impl Calibration {
    /// The fingerprint of the fit.
    pub fn fit_id(&self) -> &str {
        &self.predictor.fit_id
    }

    /// The standard that marks are held to.
    pub fn standard(&self) -> &Standard {
        self.anchored.as_ref().map_or(&self.own, |(standard, _)| standard)
    }

    /// `calibration`, and `measures` with every rater and level.
    pub fn tables(&self) -> Tables {
        let Predictor { fit_id, method, cautions, parameters, .. } = &self.predictor;
        let summary = Table::of("calibration", &[()])
            .column("method", |()| method.name())
            .column("raters", |()| parameters.facets[0].levels.len())
            .column("person_mean", |()| parameters.person_mean.value())
            .column("person_sd", |()| parameters.person_sd.value())
            .column("rater_sd", |()| parameters.rater_sd.value());
        let terms = [("halo_sd", parameters.halo_sd), ("pool_sd", parameters.pool_sd)];
        let terms = terms.into_iter().filter_map(|(name, sd)| Some((name, sd.value()?)));
        let summary = terms.fold(summary, |table, (name, sd)| table.column(name, |()| sd));
        let summary = summary.column("fit_id", |()| fit_id).finish();
        let levels = parameters
            .facets
            .iter()
            .flat_map(|facet| (0..facet.levels.len()).map(move |level| (facet, level)));
        let levels: Vec<_> = levels.collect();
        let measures = Table::of("measures", &levels)
            .column("facet", |(facet, _)| &facet.name)
            .column("level", |(facet, level)| &facet.levels[*level])
            .column("estimate", |(facet, level)| facet.measures[*level])
            .finish();
        Tables { tables: vec![summary, measures], notes: cautions.clone() }
    }
}

impl Anchors {
    /// Every step of a fit or a calibration, every rater and level that has a measure, and the standard of
    /// its fair marks. Interactions are not anchored.
    ///
    /// Later ratings usually share only some levels, so those that they lack are passed over, with a note.
    ///
    /// # Errors
    /// The fit is not ready.
    pub fn from_fit(fit: &impl Calibrated) -> Result<Self, FitError> {
        let parameters = &fit.predictor()?.parameters;
        let Parameters { scale, facets, partial_credit, scales, newcomer_sd, .. } = parameters;
        let standard = match fit.held_to()? {
            (inherited, true) => inherited,
            (own, false) => own.without_rater_order(*partial_credit == Some(FacetId::RATER)),
        };
        let (spacings, standard) = (vec![scale.spacing()], Some(Arc::new(standard)));
        let mut anchors = Self { spacings, standard, rater_sd: Some(*newcomer_sd), ..Self::default() };
        anchors.halo_sd = parameters.halo_sd.value();
        for (id, facet) in (0..).map(FacetId).zip(facets).filter(|(id, _)| *partial_credit != Some(*id)) {
            // Later files may call the raters' column something else.
            let name = if id == FacetId::RATER && parameters.find_facet("rater") == Some(id) {
                "rater"
            } else {
                &facet.name
            };
            anchors.levels.extend(facet.levels.iter().zip(&facet.measures).filter_map(|(level, measure)| {
                Some(LevelAnchor {
                    facet: name.into(),
                    level: level.to_string(),
                    value: measure.value()?,
                    optional: true,
                })
            }));
        }
        for (position, steps) in scales.iter().enumerate() {
            let used: Vec<_> = (0..steps.categories())
                .filter_map(|category| Some((category, steps.sum(category)?)))
                .collect();
            anchors.steps.extend(used.windows(2).map(|pair| StepAnchor {
                scale: partial_credit.map(|facet| facets[facet.0].levels[position].to_string()),
                score: scale.label(pair[1].0),
                from: Some(scale.label(pair[0].0)),
                value: pair[1].1 - pair[0].1,
                form: StepForm::Threshold,
                optional: true,
            }));
        }
        Ok(anchors)
    }
}
