//! The two ways to scores: from a fit with its candidates, and from a calibration alone.

use crate::assemble::{Scored, Standing};
use crate::cohort::Cohort;
use crate::gauge::{Gauge, RandomEffects};
use crate::marks::{Judged, Marker};
use crate::roster::{Evidence, Lexicon, Roster, refuse_known_persons};
use crate::scoring::Checked;
use crate::{ScoreError, Scores, Scoring, Source};
use mfrm_design::Ratings;
use mfrm_estimate::Fit;
use mfrm_model::{Calibrated, Calibration, Predictor};
use mfrm_table::Observer;

/// Scores late candidates from a calibration, at a cost that does not depend on the size of the fit.
///
/// Make one with [`Scoring::scorer`] and keep it: it tabulates the standard as marks call for it, and threads
/// can share it. No candidate's result depends on another's, and there are no ranks.
///
/// ```
/// use mfrm_design::Ratings;
/// use mfrm_score::Scoring;
///
/// let ratings = mfrm_simulate::Simulation::default().generate(1)?.ratings;
/// let calibration = mfrm_estimate::Model::shared_raters().fit(&ratings)?.calibration()?;
/// let scorer = Scoring::new().cuts([1.5]).scorer(&calibration)?;
///
/// let mut late = Ratings::builder(&calibration.columns)?;
/// late.push("Ana", "R1", &["C1"], 2)?;
/// late.push("Ana", "R2", &["C1"], 1)?;
/// let ana = &scorer.score(&late.finish()?)?.persons[0];
/// assert!(ana.fair_lower.value() < ana.fair_upper.value());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Scorer<'a> {
    scoring: Scoring,
    checked: Checked,
    calibration: &'a Calibration,
    lexicon: Lexicon<'a>,
    gauge: Gauge,
    marker: Marker<'a>,
}

/// Scores every person of a fit. [`Scoring`] has the options.
///
/// # Errors
/// The fit is not ready.
pub fn score(fit: &Fit) -> Result<Scores, ScoreError> {
    Scoring::new().score(fit)
}

impl Scoring {
    /// Scores the persons by the fit's own method.
    ///
    /// # Errors
    /// As [`check`](Self::check); the fit is not ready; or other ratings have a rater, a level or a score that
    /// the fit cannot place, or a late person whom it already has.
    pub fn score(&self, fit: &Fit) -> Result<Scores, ScoreError> {
        self.score_observed(fit, &Observer::default())
    }

    /// As [`score`](Self::score), telling an observer of its progress.
    ///
    /// # Errors
    /// As that, or the observer cancels.
    pub fn score_observed(&self, fit: &Fit, observer: &Observer) -> Result<Scores, ScoreError> {
        let (ratings, source) =
            self.other.as_ref().map_or((fit.ratings(), Source::Fitted), |other| (&other.0, other.1));
        let (checked, named) =
            (&self.checked(fit.ratings(), fit.spec().anchors.standard())?, &self.named(ratings)?);
        let (calibration, fitted) = &fit.calibrate(observer)?;
        if source == Source::Late {
            refuse_known_persons(fit, ratings)?;
        }
        let parameters = &calibration.predictor.parameters;
        let evidence =
            (source != Source::Fitted).then(|| Evidence::for_source(source, ratings, fit, parameters));
        let effects = match evidence {
            Some(Evidence::Calibration) => RandomEffects::for_outsiders(calibration),
            _ => RandomEffects::of(calibration),
        };
        let mut own = Gauge::new(parameters, fit.spec().abilities, effects);
        if matches!(evidence, None | Some(Evidence::Joined(_))) {
            own = own.with_cells_of(fit);
        }
        let roster;
        let (dealt, gauge, cohort, notes) = match evidence {
            Some(evidence) => {
                roster = Roster::new(&Lexicon::new(calibration), own, ratings, evidence, self.new_raters)?;
                (&roster.dealt, &roster.gauge, roster.cohort(&named.chosen), roster.notes.clone())
            }
            None => (fitted, &own, Cohort::of_fit(fit, &own, named.chosen.iter().copied()), Vec::new()),
        };
        let judged = match evidence {
            Some(Evidence::Afresh(_)) => Judged::Afresh(gauge.effects().map(|effects| &effects.errors)),
            _ => Judged::InTheFit,
        };
        let marker = &self.marker(calibration, judged, checked)?;
        let standing = if source == Source::Late { Standing::Beside(fitted) } else { Standing::Among };
        let scored =
            Scored { scoring: self, checked, named, calibration, marker, ratings, dealt, gauge, cohort };
        scored.scores(source, standing, notes, observer)
    }

    /// Readies these options for late candidates, from a calibration alone.
    ///
    /// # Errors
    /// As [`check`](Self::check); the calibration has been altered; or the options ask for top places or a roster,
    /// which need the fit.
    pub fn scorer<'a>(&self, calibration: &'a Calibration) -> Result<Scorer<'a>, ScoreError> {
        let Predictor { parameters, method, .. } = &*calibration.predictor()?;
        if self.rules.top.is_some() {
            return Err(ScoreError::NeedsFit { what: "`top`" });
        }
        if matches!(self.other, Some((_, Source::Roster))) {
            return Err(ScoreError::NeedsFit { what: "`roster`" });
        }
        let checked = self.checked_against(calibration)?;
        let lexicon = Lexicon::new(calibration);
        let gauge =
            Gauge::new(parameters, method.spec().abilities, RandomEffects::for_outsiders(calibration));
        let marker = self.marker(calibration, Judged::InTheFit, &checked)?;
        Ok(Scorer { scoring: self.clone(), checked, calibration, lexicon, gauge, marker })
    }

    fn marker<'a>(
        &self,
        calibration: &'a Calibration,
        judged: Judged<'a>,
        checked: &Checked,
    ) -> Result<Marker<'a>, ScoreError> {
        Marker::new(
            calibration,
            judged,
            checked.weights.clone(),
            &self.rules.equate,
            self.level,
            &checked.cuts,
        )
    }
}

impl Scorer<'_> {
    /// Scores the ratings of persons who were not in the fit. A calibration cannot check that they were not.
    ///
    /// # Errors
    /// A rater, a level or a score cannot be placed, or a person whom the options name is not there.
    pub fn score(&self, late: &Ratings) -> Result<Scores, ScoreError> {
        self.score_observed(late, &Observer::default())
    }

    /// As [`score`](Self::score), telling an observer of its progress.
    ///
    /// # Errors
    /// As that, or the observer cancels.
    pub fn score_observed(&self, ratings: &Ratings, observer: &Observer) -> Result<Scores, ScoreError> {
        let Self { scoring, checked, calibration, lexicon, marker, .. } = self;
        let named = &scoring.named(ratings)?;
        let roster =
            Roster::new(lexicon, self.gauge.clone(), ratings, Evidence::Calibration, scoring.new_raters)?;
        let (dealt, gauge, cohort) = (&roster.dealt, &roster.gauge, roster.cohort(&named.chosen));
        let scored = Scored { scoring, checked, named, calibration, marker, ratings, dealt, gauge, cohort };
        scored.scores(Source::Late, Standing::Alone, roster.notes.clone(), observer)
    }
}
