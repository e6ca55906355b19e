//! Saved results, made anonymous after the work.

use super::Results;
use crate::{Analysis, Part, Plan, PlanError, ReportError, Saved, Skipped};
use mfrm_design::Disguise;
use mfrm_score::Source;
use mfrm_table::{Cell, Label, Observer, Stage};
use std::collections::HashSet;
use std::sync::Arc;

const NOT_REMADE: &str =
    "it names raters or groups that lead back to persons; make it again from the anonymized fit";

impl Results {
    /// The same results under a new [`Disguise`]: the persons are `Person 1`, `Person 2` and so on, in a random order.
    ///
    /// If any rater is a person too, or a factor or covariate has a value that is one person's alone, those go as
    /// well. The fit and the parts that a [`Plan`] has are then made again, and any other part is listed as skipped.
    ///
    /// # Errors
    /// Such raters are named and there is no fit, or the fit cannot be made again.
    pub fn anonymized(self) -> Result<Self, ReportError> {
        self.anonymized_observed(&Observer::default())
    }

    /// As [`anonymized`](Self::anonymized), telling `observer` of the stage `anonymize`, and of any part made again.
    ///
    /// # Errors
    /// As [`anonymized`](Self::anonymized), or the observer cancels.
    pub fn anonymized_observed(mut self, observer: &Observer) -> Result<Self, ReportError> {
        let stage = observer.stage("anonymize", None);
        stage.advance(0)?;
        let persons: Vec<Label> =
            self.saved.iter().chain(&self.beside).flat_map(Saved::person_labels).cloned().collect();
        let Some(analysis) = self.analysis().cloned() else {
            return self.anonymized_without_fit(&persons, &stage);
        };
        let disguise = Disguise::new(&persons, analysis.fit().ratings().raters().levels());
        stage.advance(1)?;
        let disguised = disguise.apply(analysis.fit().ratings());
        stage.advance(1)?;
        if !disguised.keeps_levels {
            return self.remade(&analysis, observer);
        }
        let own = analysis.reordered(&disguised.ratings).map_err(PlanError::from)?;
        if let Some(Saved::Fit(other)) = &mut self.beside {
            stage.advance(1)?;
            *other =
                other.reordered(&disguise.apply(other.fit().ratings()).ratings).map_err(PlanError::from)?;
        }
        // A fingerprint depends on the order of the persons, so none of the old ones may stay.
        let other_id = self.beside.as_ref().map_or("", Saved::fit_id).to_owned();
        for saved in Arc::make_mut(&mut self.saved) {
            stage.advance(1)?;
            saved.disguise(&disguise, Some((&analysis, &own, &disguised.rows)));
            for id in saved.fit_ids_mut() {
                *id = if id == analysis.fit_id() { own.fit_id() } else { &other_id }.into();
            }
        }
        Ok(self)
    }

    /// Whether every person has a pseudonym, and no kept column is left.
    pub(crate) fn is_anonymous(&self) -> bool {
        self.saved.iter().chain(&self.beside).all(Saved::is_anonymous)
    }

    fn anonymized_without_fit(mut self, persons: &[Label], stage: &Stage) -> Result<Self, ReportError> {
        let (disguise, named) =
            (Disguise::new(persons, &[]), persons.iter().map(|label| &**label).collect::<HashSet<_>>());
        for saved in Arc::make_mut(&mut self.saved) {
            stage.advance(1)?;
            saved.disguise(&disguise, None);
            let tables = saved.tables().tables;
            let raters = tables
                .iter()
                .flat_map(|table| ["rater", "level"].map(|column| table.column(column)))
                .flatten();
            if raters
                .flatten()
                .filter_map(Cell::text)
                .any(|label| named.contains(label) && !Disguise::is_pseudonym(label))
            {
                return Err(ReportError::RatersNamed { kind: saved.kind() });
            }
        }
        Ok(self)
    }

    /// Runs the analysis again on disguised ratings, and keeps the parts that these results have.
    fn remade(&self, analysis: &Analysis, observer: &Observer) -> Result<Self, ReportError> {
        let scores = self.scores().filter(|scores| scores.source == Source::Fitted);
        let mut plan =
            Plan::new(analysis.fit().model().clone()).level(analysis.intervals().level).anonymize();
        for saved in self.saved() {
            plan = match saved {
                Saved::Scores(own) if scores.is_some() => plan.scoring(own.scoring()),
                Saved::Diagnostics(own) => plan.seed(own.flags.seed),
                Saved::Bootstrap(own) => plan.bootstrap(own.trials().len()).seed(own.seed()),
                _ => plan,
            };
        }
        let mut remade = plan.run_observed(analysis.fit().ratings(), observer)?;
        let parts = |results: &Self| {
            results.saved.iter().map(Saved::part).filter(|&part| part != Part::Skipped).collect::<Vec<_>>()
        };
        let wanted = parts(self);
        Arc::make_mut(&mut remade.saved).retain(|saved| {
            wanted.contains(&saved.part()) && (scores.is_some() || !matches!(saved, Saved::Scores(_)))
        });
        let (kept, fit_id) = (parts(&remade), remade.saved[0].fit_id().to_owned());
        let lost: Vec<_> = wanted
            .into_iter()
            .filter(|part| !kept.contains(part))
            .map(|part| (part.name(), NOT_REMADE.into()))
            .collect();
        let beside = remade.beside.filter(|_| self.beside.is_some());
        let skipped = (!lost.is_empty()).then(|| Skipped { parts: lost, fit_id }.into());
        Self::new(Arc::unwrap_or_clone(remade.saved).into_iter().chain(beside).chain(skipped))
    }
}

impl Saved {
    fn is_anonymous(&self) -> bool {
        let keeps_columns = match self {
            Self::Fit(analysis) => !analysis.fit().ratings().kept().is_empty(),
            Self::Scores(scores) => scores.marking.as_ref().is_some_and(|marking| !marking.kept.is_empty()),
            _ => false,
        };
        !keeps_columns && self.person_labels().all(|label| Disguise::is_pseudonym(label))
    }

    /// Every kind is listed, so that a new one cannot leak its labels unnoticed.
    fn person_labels(&self) -> Box<dyn Iterator<Item = &Label> + '_> {
        match self {
            Self::Fit(analysis) => Box::new(analysis.fit().ratings().persons().levels().iter()),
            Self::Scores(scores) => Box::new(scores.person_labels()),
            Self::Diagnostics(diagnostics) => Box::new(diagnostics.diagnosis.person_labels()),
            Self::Bias(bias) => Box::new(bias.person_labels()),
            Self::Comparison(comparison) => Box::new(comparison.person_labels()),
            Self::Intervals(_)
            | Self::Calibration(_)
            | Self::Profile(_)
            | Self::Bootstrap(_)
            | Self::Predictions(_)
            | Self::Dif(_)
            | Self::Laplace(_)
            | Self::Skipped(_) => Box::new(std::iter::empty()),
        }
    }

    /// `fit` is the fit before and after, with the new number of each rating.
    fn disguise(&mut self, disguise: &Disguise, fit: Option<(&Analysis, &Analysis, &[u32])>) {
        match (self, fit) {
            (Self::Fit(analysis), Some((_, new, _))) => *analysis = new.clone(),
            (Self::Scores(scores), _) => scores.disguise(disguise),
            (Self::Diagnostics(own), _) => {
                own.diagnosis.disguise(disguise, fit.map(|(_, new, rows)| (new.fit(), rows)))
            }
            (Self::Bias(bias), _) => bias.disguise(disguise),
            (Self::Comparison(own), _) => {
                own.disguise(disguise, fit.map(|(old, _, rows)| (old.fit_id(), rows)))
            }
            _ => {}
        }
    }

    fn fit_ids_mut(&mut self) -> Vec<&mut String> {
        vec![match self {
            Self::Fit(_) => return Vec::new(),
            Self::Comparison(comparison) => return comparison.fit_ids_mut(),
            Self::Calibration(own) => &mut own.predictor.fit_id,
            Self::Skipped(own) => &mut own.fit_id,
            Self::Scores(own) => &mut own.fit_id,
            Self::Predictions(own) => &mut own.fit_id,
            Self::Intervals(own) => &mut own.fit_id,
            Self::Profile(own) => &mut own.fit_id,
            Self::Bootstrap(own) => &mut own.fit_id,
            Self::Diagnostics(own) => &mut own.diagnosis.fit_id,
            Self::Dif(own) => &mut own.fit_id,
            Self::Bias(own) => &mut own.fit_id,
            Self::Laplace(own) => &mut own.fit_id,
        }]
    }
}
