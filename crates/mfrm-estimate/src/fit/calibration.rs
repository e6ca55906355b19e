//! What is left of a fit when its candidates are taken out.

use super::Fit;
use mfrm_design::FacetId;
use mfrm_model::{
    Abilities, Calibrated, Calibration, CovariateEffect, Dealt, Disagreement, FitError, Parameters,
    Predictor, RaterErrors, Standard, Status, Target, Variance,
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
        let pool_errors =
            calibration.pool_errors.as_ref().map(|errors| errors.tabled(observer)).transpose()?;
        Ok(Calibration {
            rater_errors: calibration.rater_errors.tabled(observer)?,
            pool_errors,
            ..calibration
        })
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
        let (raters, has_halo) = (ratings.raters().levels().len(), self.spec().has(Variance::Halo));
        let is_random = self.spec().random_raters || parameters.pool_sd.value().is_some_and(|sd| sd > 0.0);
        let (random_errors, rater_skew) =
            is_random.then(|| self.random_effects(observer)).transpose()?.unzip();
        let (errors, pool_errors) = match self.spec().random_raters {
            true => (random_errors, None),
            false => (self.fixed_errors(), random_errors),
        };
        let (rater_errors, halo, inflation) = match errors {
            Some(errors) if has_halo => (errors, 0.0, 1.0),
            errors => {
                let disagreement = Disagreement::new(&mut dealt, &parameters.scales, raters);
                observer.check()?;
                let errors = errors.unwrap_or_else(|| self.errors_from(&disagreement.information));
                let (halo, inflation) = self.matched_halo(parameters, &disagreement, &errors);
                (errors, halo, inflation)
            }
        };
        if has_halo {
            // Any that were found leave halo out.
            dealt.abilities.clear();
        }
        let (told, is_flat) =
            (self.tells_error_from_ability(), self.checks().estimated_person_variance_boundary);
        let calibration = Calibration {
            columns: ratings.roster_columns().without_person_labels(),
            covariates: CovariateEffect::of_fit(ratings, self.layout(), self.values()),
            anchored: Standard::anchored(self.spec(), parameters, &own),
            own,
            rater_errors,
            pool_errors,
            rater_skew: rater_skew.unwrap_or_default(),
            inflation,
            halo: told.map(|()| parameters.halo_sd.value().map_or(halo, |sd| sd * sd)),
            no_measures: told.err().or(is_flat.then_some(Reason::EstimatedVarianceBoundary)),
            predictor,
        };
        Ok((calibration, dealt))
    }

    /// The covariance of the random raters and pools given the other parameters, and each one's mean less its mode.
    ///
    /// # Errors
    /// The model has neither, or the observer cancels.
    pub fn random_effects(&self, observer: &Observer) -> Result<(RaterErrors, Vec<f64>), FitError> {
        let (posterior, raters) =
            (self.rater_posterior_observed(observer)?, self.layout().structure().raters);
        Ok((RaterErrors::Random(Arc::new(posterior.covariance), raters), posterior.skew))
    }

    fn fixed_errors(&self) -> Option<RaterErrors> {
        let sum = |rater| self.layout().combination(Target::Level(FacetId::RATER, rater)).unwrap_or_default();
        let sums = (0..self.layout().structure().raters).map(sum).collect();
        Some(RaterErrors::Fitted(Arc::clone(self.shared_covariance().ok()?), sums))
    }

    /// Without a covariance, each fixed rater has the error of their own `information`.
    fn errors_from(&self, information: &[f64]) -> RaterErrors {
        let own = |(rater, &information): (usize, &f64)| {
            if self.estimates_rater(rater) && information > 0.0 { information.recip() } else { 0.0 }
        };
        RaterErrors::independent(information.iter().enumerate().map(own).collect())
    }

    /// The variance of halo that explains how far readings disagree, and what to multiply the raters' `errors` by.
    fn matched_halo(
        &self,
        parameters: &Parameters,
        disagreement: &Disagreement,
        errors: &RaterErrors,
    ) -> (f64, f64) {
        // A random rater is worth the share of their variance that the ratings have explained.
        let worth = |rater| match parameters.rater_sd.value() {
            Some(0.0) => 0.0,
            Some(sd) => 1.0 - errors.get(rater, rater) / (sd * sd),
            None => 1.0,
        };
        let estimated = (0..errors.raters()).filter(|&rater| self.estimates_rater(rater));
        let halo = disagreement.halo((estimated.map(worth).sum::<f64>() - 1.0).max(0.0));
        // A pairwise covariance comes from the scatter between persons, so it holds the dispersion already.
        let is_robust =
            self.spec().abilities == Abilities::ConditionedOut && matches!(errors, RaterErrors::Fitted(..));
        (halo.variance, if is_robust { 1.0 } else { halo.dispersion })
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
                .take(self.layout().structure().raters)
                .map(|variance| variance.max(0.0).sqrt())
                .collect(),
        }))
    }

    fn held_to(&self) -> Result<(Standard, bool), FitError> {
        self.require_ready()?;
        let parameters = self.parameters();
        let dealt = Dealt::fitted(self.ratings(), self.layout(), self.values(), &parameters);
        let own = Standard::own(self.ratings(), &parameters, &dealt);
        Ok(Standard::anchored(self.spec(), &parameters, &own).unwrap_or((own, false)))
    }
}
