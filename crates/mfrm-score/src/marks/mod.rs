//! Fair marks: what each person's work would have got, on average, had the scripts been dealt out again.
//!
//! ```text
//! own(t)   = the weighted mean of the expected scores of the person's ratings, at ability t
//! panel(t) = the mean of own(t) over the persons of the standard
//! fair     = panel(own⁻¹(raw))
//! ```
//!
//! This is true-score equating. It needs no population of ability, so it serves every method, and a mark
//! depends on the person's own scores, raters and tasks alone. Marks are in categories throughout.

mod compare;
mod curve;
mod doubt;
mod equate;
mod expected;
mod halo;
mod own;
mod panel;
mod ranks;
mod rubric;
mod session;
mod sheet;
mod top;

pub(crate) use compare::Marked;
pub(crate) use ranks::Rank;
pub(crate) use rubric::Weights;

use crate::ScoreError;
use doubt::Severities;
use equate::{Equating, Mark};
use halo::Halo;
use mfrm_estimate::{Dealt, Fit, Method, Standard};
use mfrm_kernel::distributions::normal_quantile;
use mfrm_linalg::Inverse;
use mfrm_table::{Label, Level, Reason};
use panel::Panel;
use ranks::Entry;
use rubric::Rubric;
use session::Session;
use sheet::Sheet;

/// A fit's own raters and tasks, and the standard that its marks are held to.
pub(crate) struct Sessions<'a> {
    fit: &'a Fit,
    pub(crate) dealt: Dealt,
    own: Session,
    anchored: Option<Session>,
}

/// A fit's standard under one rubric, with how well the fit knows its raters.
pub(crate) struct Marker<'a> {
    sessions: &'a Sessions<'a>,
    rubric: Rubric,
    panel: Panel<'a>,
    halo: Halo,
    reach: f64,
    cuts: Vec<(f64, f64)>,
}

/// What is known of the raters of some ratings.
pub(crate) struct Raters<'a> {
    severities: Severities<'a>,
    /// Whether they are numbered as the fit's are, and were estimated with them.
    are_the_fits: bool,
}

/// The fit's own ratings with equal weights, from which the errors of all marks are judged.
pub(crate) struct Evidence<'a> {
    pub(crate) raters: Raters<'a>,
    sheet: Sheet<'a>,
    rubric: Rubric,
    halo: Halo,
}

impl<'a> Sessions<'a> {
    pub(crate) fn new(fit: &'a Fit) -> Self {
        let (dealt, scale) = (Dealt::of_fit(fit), fit.ratings().scale());
        let own = Standard::own(fit, &dealt);
        let anchored = Standard::anchored(fit, &own).map(|standard| Session::new(standard, scale));
        Self { fit, dealt, own: Session::new(own, scale), anchored }
    }

    /// The fit's own facets, cells and scales.
    pub(crate) fn own(&self) -> &Standard {
        &self.own.standard
    }

    /// `random` is the covariance of a shared fit's raters. The facets in `equate` are never merit.
    pub(crate) fn evidence(&'a self, equate: &[String], random: Option<&'a Inverse>) -> Evidence<'a> {
        let rubric = Rubric::new(Weights::default(), equate, self.own(), &self.standard().standard);
        let sheet = self.sheet(&self.dealt, &rubric);
        let severities = match self.fit.method() {
            Method::Shared => Severities::random(self.fit, random),
            _ => Severities::fixed(self.fit, &sheet),
        };
        let halo = halo::estimate(&sheet, severities.parameters(self.fit));
        let raters =
            Raters { severities: severities.dispersed(self.fit, halo.dispersion), are_the_fits: true };
        Evidence { raters, sheet, rubric, halo }
    }

    fn standard(&self) -> &Session {
        self.anchored.as_ref().unwrap_or(&self.own)
    }

    fn sheet(&'a self, dealt: &'a Dealt, rubric: &Rubric) -> Sheet<'a> {
        Sheet::new(dealt, self.own.weigh(&dealt.cells, rubric))
    }
}

impl<'a> Marker<'a> {
    /// `cuts` are in categories.
    pub(crate) fn new(
        sessions: &'a Sessions<'a>,
        evidence: &Evidence,
        weights: Weights,
        level: Level,
        cuts: &[f64],
    ) -> Result<Self, ScoreError> {
        let rubric = Rubric { weights, ..evidence.rubric.clone() };
        let panel = Panel::new(sessions.standard(), &rubric).ok_or(ScoreError::NothingWeighted)?;
        let cuts = cuts.iter().map(|&cut| (cut, panel.curve.ability_at(cut))).collect();
        Ok(Self { sessions, rubric, panel, halo: evidence.halo, reach: -normal_quantile(level.tail()), cuts })
    }

    /// The same for one level of a facet alone, unless the standard has no such level that ability changes.
    pub(crate) fn within(&self, facet: &Label, level: &Label) -> Option<Self> {
        let rubric = Rubric { weights: self.rubric.weights.only(facet, level), ..self.rubric.clone() };
        let panel = Panel::new(self.sessions.standard(), &rubric)?;
        Some(Self { rubric, panel, cuts: Vec::new(), ..*self })
    }

    /// The raters of a roster, who were judged afresh and have this covariance.
    pub(crate) fn afresh<'r>(&self, covariance: Option<&'r Inverse>) -> Raters<'r> {
        let fit = self.sessions.fit;
        Raters {
            severities: Severities::random(fit, covariance).dispersed(fit, self.halo.dispersion),
            are_the_fits: false,
        }
    }

    /// Marks any ratings that have the fit's levels.
    pub(crate) fn mark(&'a self, dealt: &'a Dealt, raters: &'a Raters<'a>) -> Marked<'a> {
        self.equate(self.sessions.sheet(dealt, &self.rubric), raters)
    }

    /// Marks the fit's own ratings. With equal weights, the evidence has done part of the work.
    pub(crate) fn mark_own(&'a self, evidence: &'a Evidence<'a>) -> Marked<'a> {
        match self.rubric.weights.are_equal() {
            true => self.equate(evidence.sheet.clone(), &evidence.raters),
            false => self.mark(&self.sessions.dealt, &evidence.raters),
        }
    }

    /// The facets whose measures stay in ability.
    pub(crate) fn merit(&self) -> &[Label] {
        &self.rubric.merit
    }

    pub(crate) fn halo_sd(&self) -> Result<f64, Reason> {
        self.sessions.fit.tells_error_from_ability().map(|()| self.halo.variance.sqrt())
    }

    pub(crate) fn is_anchored(&self) -> bool {
        self.sessions.anchored.is_some()
    }

    /// The ability at each cut. It is infinite where no ability has that mark.
    pub(crate) fn cut_abilities(&self) -> impl Iterator<Item = f64> {
        self.cuts.iter().map(|&(_, ability)| ability)
    }

    /// The mark that the panel is expected to give at an ability that includes any merit.
    #[inline]
    pub(crate) fn expected(&self, ability: f64) -> f64 {
        self.panel.curve.at(ability)
    }

    fn equate(&'a self, sheet: Sheet<'a>, raters: &'a Raters<'a>) -> Marked<'a> {
        let Sessions { fit, own, anchored, .. } = self.sessions;
        let is_panel = raters.are_the_fits && anchored.is_none();
        let equating = Equating {
            panel: &self.panel,
            tasks: self.panel.tasks(own, sheet.dealt, &sheet.cells, &self.rubric),
            doubt: raters.severities.against(is_panel.then_some(&self.panel.rater_shares)),
            halo: self.halo_sd().map(|sd| sd * sd),
            reach: self.reach,
            cuts: &self.cuts,
            top: (fit.ratings().scale().categories() - 1) as f64,
        };
        Marked { marks: equating.marks(&sheet), sheet, equating }
    }
}

impl Marked<'_> {
    /// What a person's merit facets take from their ability.
    pub(crate) fn merit(&self, person: usize) -> f64 {
        let cells = self.sheet.dealt.of_person(person).0;
        cells.iter().map(|&cell| self.sheet.cells[cell as usize].merit).sum::<f64>()
            / cells.len().max(1) as f64
    }

    /// For each case that has a mark, its rank among these persons and `others`, and its chance of one of the `top` places.
    pub(crate) fn standings(
        &self,
        others: Option<&Self>,
        top: Option<usize>,
    ) -> Vec<Option<(Rank, Option<f64>)>> {
        let entries: Vec<Entry> = self.entries().chain(others.into_iter().flat_map(Self::entries)).collect();
        if entries.is_empty() {
            return vec![None; self.cases()];
        }
        let mut ranks =
            ranks::ranks(&entries, self.equating.reach, self.equating.panel.curve.ends).into_iter();
        let mut chances =
            top.into_iter().flat_map(|places| top::chances(&entries, self.equating.reach, places));
        let standing = |mark: &Result<Mark, Reason>| {
            mark.as_ref().ok().and_then(|_| Some((ranks.next()?, chances.next())))
        };
        self.marks.iter().map(standing).collect()
    }

    fn entries(&self) -> impl Iterator<Item = Entry> {
        self.sheet.cases.iter().zip(&self.marks).filter_map(|(case, mark)| {
            mark.as_ref().ok().map(|mark| Entry {
                persons: case.persons.into(),
                fair: mark.fair,
                limits: mark.limits,
                step: mark.step,
            })
        })
    }
}
