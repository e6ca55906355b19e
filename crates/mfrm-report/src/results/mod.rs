//! A fit and the results that came from it, held together.

mod anonymous;

use crate::{Analysis, Comparison, ReportError, Saved, Skipped};
use mfrm_diagnose::{Bias, Diagnosis};
use mfrm_inference::{Bootstrap, Diagnostics, Dif, Interval, Intervals, Profile};
use mfrm_score::Scores;
use mfrm_table::Level;
use std::sync::Arc;

/// Results that belong to one fit, at most one of each kind. Figures and reports are made from its
/// [`tables`](Self::tables).
///
/// [`Plan::run`](crate::Plan::run) computes them all; [`Results::new`] gathers saved ones. Cloning shares them.
#[derive(Clone, Debug)]
pub struct Results {
    /// The fit first, if it is there, and the rest in order of their parts' names.
    saved: Arc<Vec<Saved>>,
    /// The other fit of a comparison.
    beside: Option<Saved>,
}

/// Each line gives a method that finds one kind of result.
macro_rules! finders {
    ($($(#[$about:meta])* $visibility:vis $method:ident -> $result:ident,)*) => {$(
        $(#[$about])*
        $visibility fn $method(&self) -> Option<&$result> {
            self.saved.iter().find_map(|saved| if let Saved::$result(own) = saved { Some(own) } else { None })
        }
    )*};
}

impl Results {
    /// Gathers results, in any order. Without a fit, only the figures of the other results can be drawn.
    /// A calibration adds nothing to a report, and is passed over.
    ///
    /// # Errors
    /// There are none, two are of one kind, or one comes from another fit.
    pub fn new(saved: impl IntoIterator<Item = Saved>) -> Result<Self, ReportError> {
        let saved = saved.into_iter().filter(|saved| !matches!(saved, Saved::Calibration(_)));
        let (mut fits, mut parts): (Vec<Saved>, Vec<Saved>) =
            saved.partition(|saved| matches!(saved, Saved::Fit(_)));
        // Of two fits, the report is on the one that the other results came from.
        let owned = |fit: &Saved| parts.iter().filter(|part| part.fit_id() == fit.fit_id()).count();
        if fits.len() == 2 && owned(&fits[1]) > owned(&fits[0]) {
            fits.swap(0, 1);
        }
        // A comparison belongs to two fits, so it decides last.
        let first = fits.iter().chain(&parts).min_by_key(|saved| matches!(saved, Saved::Comparison(_)));
        let id = first.ok_or(ReportError::NoResults)?.fit_id();
        if let Some(stray) = parts.iter().find(|part| !part.belongs_to(id)) {
            return Err(ReportError::FromOtherFit { kind: stray.kind() });
        }
        let is_compared =
            |fit: &Saved| fit.fit_id() != id && parts.iter().any(|part| part.belongs_to(fit.fit_id()));
        if fits.len() > 2 || fits.get(1).is_some_and(|fit| !is_compared(fit)) {
            return Err(ReportError::SeveralFits);
        }
        parts.sort_by_key(|saved| saved.part().name());
        if let Some(pair) = parts.windows(2).find(|pair| pair[0].part() == pair[1].part()) {
            return Err(ReportError::Twice { kind: pair[0].kind() });
        }
        let beside = (fits.len() == 2).then(|| fits.remove(1));
        fits.append(&mut parts);
        Ok(Self { saved: Arc::new(fits), beside })
    }

    /// The fit, with its default intervals.
    pub fn analysis(&self) -> Option<&Analysis> {
        if let Some(Saved::Fit(analysis)) = self.saved.first() { Some(analysis) } else { None }
    }

    /// The intervals that were saved apart, or else the fit's own.
    pub fn intervals(&self) -> Option<&Intervals> {
        self.other_intervals().or(self.analysis().map(Analysis::intervals))
    }

    /// The interval for a new rater, with its coverage. Only integrated intervals have one, so it may be the fit's own.
    pub fn replacement(&self) -> Option<(Interval, Level)> {
        let mut both = self.other_intervals().into_iter().chain(self.analysis().map(Analysis::intervals));
        both.find_map(|own| Some((own.replacement.as_ref()?.interval, own.level)))
    }

    /// The profile, if it is of the raters' SD.
    pub fn rater_profile(&self) -> Option<&Profile> {
        self.profile().filter(|own| own.variance == mfrm_estimate::Variance::Raters)
    }

    /// The diagnosis among the diagnostics.
    pub fn diagnosis(&self) -> Option<&Diagnosis> {
        self.diagnostics().map(|own| &own.diagnosis)
    }

    finders! {
        /// The persons' scores.
        pub scores -> Scores,
        /// The diagnosis and the rater flags.
        pub diagnostics -> Diagnostics,
        /// The profile of an SD.
        pub profile -> Profile,
        /// The bootstrap.
        pub bootstrap -> Bootstrap,
        /// The comparison with another fit.
        pub comparison -> Comparison,
        /// The DIF analysis.
        pub dif -> Dif,
        /// The bias analysis.
        pub bias -> Bias,
        /// The parts that could not be computed.
        pub skipped -> Skipped,
        pub(crate) other_intervals -> Intervals,
    }

    /// The fit and every result from it.
    pub fn saved(&self) -> &[Saved] {
        &self.saved
    }

    /// The other fit of the comparison, if it is there.
    pub fn beside(&self) -> Option<&Saved> {
        self.beside.as_ref()
    }
}

impl Saved {
    fn belongs_to(&self, fit: &str) -> bool {
        match self {
            Self::Comparison(comparison) => comparison.fit_ids().contains(&fit),
            _ => self.fit_id() == fit,
        }
    }
}
