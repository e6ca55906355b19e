//! What a report says of a fit and its results, as values. Pages word them and figures draw them.

mod basis;
mod differences;
mod impact;
mod plotted;
mod review;
mod sections;
mod settings;
mod soundness;

pub use basis::IntervalBasis;
pub use differences::{Differences, Gap, PanelAgreement};
pub use impact::Impact;
pub use plotted::{Assignment, CurvePoint, Location, LocationKind};
pub use review::{Leaning, RaterReview, is_worth_discussing};
pub use sections::Availability;
pub use settings::Settings;
pub(crate) use settings::omitted;
pub use soundness::{Reliability, Soundness, Verdict};

use crate::{Part, Results};
use mfrm_design::Review;
use mfrm_estimate::Fit;
use mfrm_inference::RaterFlag;
use mfrm_score::{CutCount, Scores};
use mfrm_table::{Label, Level, Table};
use std::collections::HashSet;

/// The judgements on a fit and its results, and the rows that exist only to be shown.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Appraisal {
    /// The fit.
    pub fit: Fit,
    /// The coverage of its intervals.
    pub level: Level,
    /// What was analysed, and how.
    pub settings: Settings,
    /// Who rated whom, and how much.
    pub design: Review,
    /// Whether the analysis is sound.
    pub soundness: Soundness,
    /// How much the raters differ.
    pub differences: Differences,
    /// Each rater, in their own order.
    pub raters: Vec<RaterReview>,
    /// Whom the raters' differences touch. It needs scores.
    pub impact: Option<Impact>,
    /// The counts at each cut score.
    pub cuts: Vec<CutCount>,
    /// The places on the Wright map, but for the persons'.
    pub locations: Vec<Location>,
    /// The probability of each score along each scale.
    pub curves: Vec<CurvePoint>,
    /// The picture of the design.
    pub assignment: Vec<Assignment>,
    /// The meaning of each kind of interval that has limits.
    pub interval_basis: Vec<IntervalBasis>,
    /// Whether each part of a whole analysis is there.
    pub sections: Vec<(Part, Availability)>,
    singled: HashSet<Label>,
}

impl Appraisal {
    pub(crate) fn of(results: &Results) -> Option<Self> {
        let (fit, intervals, scores) = (results.analysis()?.fit(), results.intervals()?, results.scores());
        let diagnosis = results.diagnosis();
        let raters = review::raters(fit, intervals, scores, results.diagnostics().map(|own| &own.flags));
        let cuts = scores.map(|scores| scores.cut_counts(&scores.decisions())).unwrap_or_default();
        let (settings, sections) =
            (Settings::new(fit, results.is_anonymous()), sections::of(results, !cuts.is_empty()));
        Some(Self {
            fit: fit.clone(),
            level: intervals.level,
            design: fit.ratings().check(),
            soundness: Soundness::new(fit, intervals, diagnosis, &sections),
            differences: Differences::new(fit, &raters, diagnosis),
            impact: scores.map(|scores| Impact::new(scores, settings.notable_effect)),
            locations: plotted::locations(fit),
            curves: plotted::curves(fit),
            assignment: plotted::assignment(fit.ratings()),
            interval_basis: basis::of(fit, intervals, results),
            singled: raters.iter().filter(|row| row.stands_out()).map(|row| row.rater.clone()).collect(),
            settings,
            raters,
            cuts,
            sections,
        })
    }

    /// Whether a rater is among those who need a conversation.
    pub fn is_singled_out(&self, rater: &str) -> bool {
        self.singled.contains(rater)
    }

    /// The raters who need a conversation, the most pressing first. Inconsistency weighs as much as one point.
    pub fn singled_out(&self) -> Vec<&RaterReview> {
        let weight = |row: &RaterReview| row.size() + f64::from(u8::from(row.is_inconsistent()));
        let mut singled: Vec<_> = self.raters.iter().filter(|row| row.stands_out()).collect();
        singled.sort_by(|a, b| weight(b).total_cmp(&weight(a)));
        singled
    }

    /// Every rater: those who stand out first, and otherwise by the size of their effect.
    pub fn by_effect(&self) -> Vec<&RaterReview> {
        let mut raters: Vec<_> = self.raters.iter().collect();
        raters.sort_by(|a, b| b.stands_out().cmp(&a.stands_out()).then(b.size().total_cmp(&a.size())));
        raters
    }

    /// Every rater's flags: those that are raised first, then those of the others who stand out.
    pub fn by_flag(&self) -> Vec<&RaterFlag> {
        let mut flags: Vec<_> = self.raters.iter().filter_map(|row| row.flag.as_ref()).collect();
        flags.sort_by_key(|row| (!row.is_flagged(), !self.is_singled_out(&row.rater)));
        flags
    }

    /// Each part that could not be computed, and why.
    pub fn failures(&self) -> impl Iterator<Item = (Part, &str)> {
        self.sections.iter().filter_map(|(part, availability)| Some((*part, availability.reason()?)))
    }

    pub(crate) fn tables(&self, scores: Option<&Scores>) -> Vec<Table> {
        let mut tables = vec![review::table(&self.raters, self.level)];
        tables.extend(self.impact.iter().flat_map(Impact::tables));
        tables.extend(scores.map(Scores::results_table));
        tables.extend([
            plotted::locations_table(&self.locations),
            plotted::curves_table(&self.curves, self.fit.ratings().scale()),
            Assignment::columns(Table::of("assignment", &self.assignment)).finish(),
            basis::table(&self.interval_basis),
            sections::table(&self.sections),
        ]);
        tables
    }
}
