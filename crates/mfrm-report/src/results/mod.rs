//! A fit and the results that came from it, held together.

mod anonymous;
mod basis;
mod plotted;
mod review;
mod settings;
mod tables;

use crate::{Analysis, ReportError, Saved};
use serde::{Deserialize, Serialize};

/// Results that belong to one fit, at most one of each kind. Figures and reports are made from its
/// [`tables`](Self::tables).
///
/// [`Plan::run`](crate::Plan::run) computes them all; [`Results::new`] gathers saved ones.
#[derive(Clone, Debug)]
pub struct Results {
    /// The fit first, if it is there, and the rest in order of their parts' names.
    saved: Vec<Saved>,
    /// The other fit of a comparison.
    beside: Option<Saved>,
}

/// The parts of an analysis that could not be computed. It is saved, so that a rebuilt report says the same.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Skipped {
    /// Each part's name, and why it failed.
    pub parts: Vec<(String, String)>,
    pub(crate) fit_id: String,
}

impl Results {
    /// Gathers results, in any order. Without a fit, only the figures of the other results can be drawn.
    ///
    /// # Errors
    /// There are none, two are of one kind, or one comes from another fit.
    pub fn new(saved: impl IntoIterator<Item = Saved>) -> Result<Self, ReportError> {
        let (mut fits, mut parts): (Vec<Saved>, Vec<Saved>) =
            saved.into_iter().partition(|saved| matches!(saved, Saved::Fit(_)));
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
        parts.sort_by_key(Saved::part);
        if let Some(pair) = parts.windows(2).find(|pair| pair[0].part() == pair[1].part()) {
            return Err(ReportError::Twice { kind: pair[0].kind() });
        }
        let beside = (fits.len() == 2).then(|| fits.remove(1));
        fits.append(&mut parts);
        Ok(Self { saved: fits, beside })
    }

    /// The fit, with its default intervals.
    pub fn analysis(&self) -> Option<&Analysis> {
        if let Some(Saved::Fit(analysis)) = self.saved.first() { Some(analysis) } else { None }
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

impl Skipped {
    /// The fingerprint of the fit.
    pub fn fit_id(&self) -> &str {
        &self.fit_id
    }

    /// `skipped`.
    pub fn tables(&self) -> mfrm_table::Tables {
        let table = mfrm_table::Table::of("skipped", &self.parts).column("part", |row| &row.0);
        [table.column("reason", |row| &row.1).finish()].into_iter().collect()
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
