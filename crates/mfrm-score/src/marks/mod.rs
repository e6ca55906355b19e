//! Fair marks: what each person's work would have got, on average, had the scripts been dealt out again.
//!
//! ```text
//! own(t)   = the weighted mean of the expected scores of the person's ratings, at ability t and over halo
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
use doubt::Doubt;
use equate::{Equating, Mark};
use mfrm_kernel::distributions::normal_quantile;
use mfrm_model::{Calibration, Dealt, RaterErrors};
use mfrm_table::{Label, Level, Reason};
use panel::Panel;
use ranks::Entry;
use rubric::Rubric;
use session::Session;
use sheet::Sheet;

/// A calibration's standard under one rubric. Marking with it costs the same whatever the size of the fit.
pub(crate) struct Marker<'a> {
    calibration: &'a Calibration,
    judged: Judged<'a>,
    rubric: Rubric,
    own: Session<'a>,
    panel: Panel<'a>,
    doubt: Doubt<'a>,
    reach: f64,
    cuts: Vec<(f64, f64)>,
}

/// Whose ratings the raters were judged from.
#[derive(Clone, Copy)]
pub(crate) enum Judged<'a> {
    /// The fit's. They are numbered as its raters are.
    InTheFit,
    /// A roster's alone. They have these errors, unless none is uncertain.
    Afresh(Option<&'a RaterErrors>),
}

impl<'a> Marker<'a> {
    /// The facets in `equate` are never merit. `cuts` are in the file's units.
    pub(crate) fn new(
        calibration: &'a Calibration,
        judged: Judged<'a>,
        weights: Weights,
        equate: &[String],
        level: Level,
        cuts: &[f64],
    ) -> Result<Self, ScoreError> {
        let rubric = Rubric::new(weights, equate, &calibration.own, calibration.standard());
        let marker = Self::under(calibration, judged, rubric, -normal_quantile(level.tail()))
            .ok_or(ScoreError::NothingWeighted)?;
        let categories = cuts.iter().map(|&cut| calibration.predictor.parameters.scale.category(cut));
        Ok(Self { cuts: categories.map(|cut| (cut, marker.panel.curve.ability_at(cut))).collect(), ..marker })
    }

    /// The same for one level of a facet alone, unless the standard has no such level that ability changes.
    pub(crate) fn within(&self, facet: &Label, level: &Label) -> Option<Self> {
        let rubric = Rubric { weights: self.rubric.weights.only(facet, level), ..self.rubric.clone() };
        Self::under(self.calibration, self.judged, rubric, self.reach)
    }

    fn under(calibration: &'a Calibration, judged: Judged<'a>, rubric: Rubric, reach: f64) -> Option<Self> {
        let session = |standard| Session::new(standard, &calibration.predictor.parameters, &rubric);
        let (own, mut panel) = (session(&calibration.own), Panel::new(&session(calibration.standard()))?);
        let is_anchored = calibration.anchored.is_some();
        if is_anchored {
            panel.adopt(&own);
        }
        let doubt = match judged {
            Judged::InTheFit => Doubt::new(
                calibration,
                Some(&calibration.rater_errors),
                (!is_anchored).then_some(&panel.rater_shares),
            ),
            Judged::Afresh(errors) => Doubt::new(calibration, errors, None),
        };
        Some(Self { calibration, judged, rubric, own, panel, doubt, reach, cuts: Vec::new() })
    }

    /// Marks any ratings that have the fit's levels.
    pub(crate) fn mark<'m>(&'m self, dealt: &'m Dealt) -> Marked<'m> {
        let sheet = Sheet::new(dealt, self.own.weigh(&dealt.cells), self.own.halo);
        let equating = Equating {
            panel: &self.panel,
            tasks: self.panel.tasks(&self.own, &dealt.cells, &sheet.cells, |cell| dealt.severities[cell]),
            doubt: &self.doubt,
            halo: self.calibration.halo.map(|variance| if self.own.halo.is_some() { 0.0 } else { variance }),
            reach: self.reach,
            cuts: &self.cuts,
            top: (self.calibration.predictor.parameters.scale.categories() - 1) as f64,
        };
        Marked { marks: equating.marks(&sheet), sheet, equating }
    }

    /// The facets whose measures stay in ability.
    pub(crate) fn merit(&self) -> &[Label] {
        &self.rubric.merit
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
}

impl Marked<'_> {
    /// What a person's merit facets take from their ability.
    pub(crate) fn merit(&self, person: usize) -> f64 {
        let cells = self.sheet.dealt.groups.responses.of(person).0;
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
