//! What is left of a fit when its candidates are taken out.

use super::Fit;
use mfrm_design::FacetId;
use mfrm_model::{
    Abilities, Calibrated, Calibration, Dealt, Disagreement, FitError, Predictor, RaterErrors, Standard,
    Status, Target,
};
use mfrm_table::{Observer, Reason};
use std::borrow::Cow;
use std::sync::Arc;

impl Fit {
    /// The fit without its candidates. It holds no person and no rating, and can be saved.
    ///
    /// # Errors
    /// The fit is not ready.
    pub fn calibration(&self) -> Result<Calibration, FitError> {
        self.calibration_observed(&Observer::default())
    }

    /// As [`calibration`](Self::calibration), telling an observer of its progress.
    ///
    /// # Errors
    /// As that, or the observer cancels.
    pub fn calibration_observed(&self, observer: &Observer) -> Result<Calibration, FitError> {
        let calibration = self.calibrate(observer)?.0;
        Ok(Calibration { rater_errors: calibration.rater_errors.tabled(observer)?, ..calibration })
    }

    /// The calibration with the raters' covariance in the form that the fit has, and the ratings in their cells.
    ///
    /// # Errors
    /// The fit is not ready, or the observer cancels.
    pub fn calibrate(&self, observer: &Observer) -> Result<(Calibration, Dealt), FitError> {
        let (ratings, predictor) = (self.ratings(), self.predictor()?.into_owned());
        let parameters = &predictor.parameters;
        let mut dealt = Dealt::fitted(ratings, self.layout(), self.values(), parameters);
        observer.check()?;
        let own = Standard::own(ratings, parameters, &dealt);
        let disagreement = Disagreement::new(&mut dealt, &parameters.scales, ratings.raters().levels().len());
        observer.check()?;

        let (rater_errors, rater_skew) = self.rater_errors(&disagreement.information, observer)?;
        // A random rater is worth the share of their variance that the ratings have explained.
        let worth = |rater| match parameters.rater_sd.value() {
            Some(0.0) => 0.0,
            Some(sd) => 1.0 - rater_errors.get(rater, rater) / (sd * sd),
            None => 1.0,
        };
        let estimated = (0..disagreement.information.len()).filter(|&rater| self.estimates_rater(rater));
        let halo = disagreement.halo((estimated.map(worth).sum::<f64>() - 1.0).max(0.0));
        // A pairwise covariance comes from the scatter between persons, so it holds the dispersion already.
        let is_robust = self.spec().abilities == Abilities::ConditionedOut
            && matches!(rater_errors, RaterErrors::Fitted(..));
        let (told, is_flat) =
            (self.tells_error_from_ability(), self.checks().estimated_person_variance_boundary);
        let calibration = Calibration {
            columns: ratings.roster_columns().without_person_labels(),
            anchored: Standard::anchored(self.spec(), parameters, &own),
            own,
            rater_errors,
            rater_skew,
            inflation: if is_robust { 1.0 } else { halo.dispersion },
            halo: told.map(|()| halo.variance),
            no_measures: told.err().or(is_flat.then_some(Reason::EstimatedVarianceBoundary)),
            predictor,
        };
        Ok((calibration, dealt))
    }

    /// With the skew of random raters. Fixed ones without a covariance each have the error of their own `information`.
    fn rater_errors(
        &self,
        information: &[f64],
        observer: &Observer,
    ) -> Result<(RaterErrors, Vec<f64>), FitError> {
        let raters = 0..information.len();
        if self.spec().random_raters {
            let posterior = self.rater_posterior_observed(observer)?;
            return Ok((RaterErrors::Random(Arc::new(posterior.covariance)), posterior.skew));
        }
        let sum = |rater| self.layout().combination(Target::Level(FacetId::RATER, rater)).unwrap_or_default();
        let own = |rater: usize| {
            if self.estimates_rater(rater) && information[rater] > 0.0 {
                information[rater].recip()
            } else {
                0.0
            }
        };
        let errors = match self.shared_covariance() {
            Ok(covariance) => RaterErrors::Fitted(Arc::clone(covariance), raters.map(sum).collect()),
            Err(_) => RaterErrors::independent(raters.map(own).collect()),
        };
        Ok((errors, Vec::new()))
    }

    fn estimates_rater(&self, rater: usize) -> bool {
        self.layout().status(FacetId::RATER, rater) == Status::Estimated
    }
}

impl Calibrated for Fit {
    fn predictor(&self) -> Result<Cow<'_, Predictor>, FitError> {
        self.require_ready()?;
        Ok(Cow::Owned(Predictor {
            fit_id: self.id().into(),
            method: self.method(),
            cautions: self.cautions(),
            parameters: self.parameters(),
            rater_sds: self
                .record()
                .conditional_variances
                .iter()
                .map(|variance| variance.max(0.0).sqrt())
                .collect(),
        }))
    }

    fn calibrated(&self) -> Result<Cow<'_, Calibration>, FitError> {
        Ok(Cow::Owned(self.calibrate(&Observer::default())?.0))
    }
}
