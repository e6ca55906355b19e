//! A fit as it is printed and saved: with its default intervals.

use mfrm_design::{Finding, Ratings};
use mfrm_estimate::{Fit, FitError};
use mfrm_inference::{InteractionTest, Intervals};
use mfrm_table::{Cancelled, Level, Observer, Tables};
use serde::{Deserialize, Serialize};

/// A fit with its default intervals.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Analysis {
    fit: Fit,
    intervals: Intervals,
    interaction_test: Option<InteractionTest>,
}

impl Analysis {
    /// Adds the method's default intervals to a fit, and the test of any interaction.
    pub fn new(fit: Fit, level: Level) -> Self {
        Self::new_observed(fit, level, &Observer::default()).expect("nothing can cancel it")
    }

    /// As [`new`](Self::new), telling an observer of its progress.
    ///
    /// # Errors
    /// The observer cancels.
    pub fn new_observed(fit: Fit, level: Level, observer: &Observer) -> Result<Self, Cancelled> {
        observer.stage("intervals", None).advance(0)?;
        let intervals = Intervals::of_observed(&fit, level, observer)?;
        Ok(Self { intervals, interaction_test: InteractionTest::of_observed(&fit, observer)?, fit })
    }

    /// The fit.
    pub fn fit(&self) -> &Fit {
        &self.fit
    }

    /// The default intervals.
    pub fn intervals(&self) -> &Intervals {
        &self.intervals
    }

    /// The test of the interaction, if the model has one.
    pub fn interaction_test(&self) -> Option<&InteractionTest> {
        self.interaction_test.as_ref()
    }

    /// The same, for the same ratings with their persons in another order and under other labels.
    pub(crate) fn reordered(&self, ratings: &Ratings) -> Result<Self, FitError> {
        let mut reordered = Self { fit: self.fit.reordered(ratings)?, ..self.clone() };
        reordered.intervals.fit_id = reordered.fit.id().into();
        Ok(reordered)
    }

    /// The fit's fingerprint.
    pub fn fit_id(&self) -> &str {
        self.fit.id()
    }

    /// The fit's tables with the limits of its intervals, and the notes on the fit and its design.
    pub fn tables(&self) -> Tables {
        self.tables_noting(|_| true)
    }

    /// The same, with only those findings on the design that pass a test.
    pub(crate) fn tables_noting(&self, keep: impl Fn(&Finding) -> bool) -> Tables {
        let mut tables = self.fit.tables();
        tables.notes.splice(..0, self.fit.ratings().notes().iter().cloned());
        self.findings().filter(keep).for_each(|finding| tables.note(finding.note()));
        self.intervals.add_to(&mut tables);
        self.interaction_test.iter().for_each(|test| test.add_to(&mut tables));
        tables
    }

    /// What the design deserves to have said of it, less what the fit has said or has dealt with.
    fn findings(&self) -> impl Iterator<Item = Finding> {
        let (ratings, layout) = (self.fit.ratings(), self.fit.layout());
        let stands = move |finding: &Finding| match finding {
            Finding::RangesDiffer { facet, .. } => {
                layout.partial_credit().is_none_or(|own| ratings.facet(own).name() != facet)
            }
            Finding::Disconnected { .. }
            | Finding::UnusedCategories { .. }
            | Finding::Extreme { .. }
            | Finding::OneLevel { .. } => false,
            _ => true,
        };
        ratings.findings().into_iter().filter(stands)
    }
}
