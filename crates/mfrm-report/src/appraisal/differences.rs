//! How much the raters differ.

use super::review::RaterReview;
use mfrm_diagnose::Diagnosis;
use mfrm_estimate::Fit;
use mfrm_table::Label;

/// A gap of fewer points than this is none.
const LEAST_GAP: f64 = 0.005;
/// Raters who agree this much more often than expected may not be scoring independently.
const EXCESS_AGREEMENT: f64 = 0.1;

/// How much the raters differ.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Differences {
    /// The gap between the most severe and the most lenient.
    pub gap: Gap,
    /// The SD of their severities, less what error adds.
    pub rater_sd: Option<f64>,
    /// That of the persons' abilities, if it can be told from the error of their marks.
    pub person_sd: Option<f64>,
    /// How often they agree.
    pub agreement: Option<PanelAgreement>,
}

/// The gap in an average person's score between the most severe rater and the most lenient.
#[derive(Clone, Debug, PartialEq)]
pub enum Gap {
    /// The fit failed a numerical check.
    NotReady,
    /// There is one rater.
    OneRater,
    /// The model gives the raters an SD of zero.
    AssumedZero,
    /// It needs the persons' scores.
    Unknown,
    /// It is too small to state.
    Negligible,
    /// It is so many points.
    #[allow(missing_docs, reason = "the gap, and the raters at its ends")]
    Between { points: f64, severe: Label, lenient: Label },
}

/// How often two raters of the same work give the same score.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PanelAgreement {
    /// The share of pairs that do.
    pub exact: f64,
    /// The share that the model expects.
    pub expected: f64,
    /// Whether the excess suggests that their scores are not independent.
    pub is_excessive: bool,
}

impl Differences {
    pub(super) fn new(fit: &Fit, raters: &[RaterReview], diagnosis: Option<&Diagnosis>) -> Self {
        let effects = || raters.iter().filter_map(|row| Some((row.score_effect.value()?, &row.rater)));
        let gap = match effects()
            .min_by(|a, b| a.0.total_cmp(&b.0))
            .zip(effects().max_by(|a, b| a.0.total_cmp(&b.0)))
        {
            _ if !fit.is_ready() => Gap::NotReady,
            _ if raters.len() == 1 => Gap::OneRater,
            _ if fit.model().rater_sd == Some(0.0) => Gap::AssumedZero,
            None => Gap::Unknown,
            Some((low, high)) if high.0 - low.0 < LEAST_GAP => Gap::Negligible,
            Some((low, high)) => {
                Gap::Between { points: high.0 - low.0, severe: low.1.clone(), lenient: high.1.clone() }
            }
        };
        // The raters come first, and the persons last.
        let separation = diagnosis.map_or(&[][..], |own| &own.separation);
        let [of_raters, of_persons] =
            [separation.first(), separation.last()].map(|row| row.and_then(|row| row.true_sd.value()));
        let sds = fit.rater_sd().value().zip(whole_person_sd(fit)).or(of_raters.zip(of_persons));
        let agreement = diagnosis.and_then(|own| {
            let panel = own.agreement.first()?;
            let (exact, expected) =
                (panel.share(panel.exact as f64).value()?, panel.share(panel.expected).value()?);
            Some(PanelAgreement { exact, expected, is_excessive: exact - expected > EXCESS_AGREEMENT })
        });
        Self {
            gap,
            rater_sd: sds.map(|sds| sds.0),
            person_sd: sds.map(|sds| sds.1).filter(|_| separation.is_empty() || of_persons.is_some()),
            agreement,
        }
    }
}

/// The SD of ability with what pools and covariates explain of it.
fn whole_person_sd(fit: &Fit) -> Option<f64> {
    let means = fit.prior_means();
    let average = |power: i32| means.iter().map(|mean| mean.powi(power)).sum::<f64>() / means.len() as f64;
    Some((fit.person_sd().value()?.powi(2) + (average(2) - average(1).powi(2)).max(0.0)).sqrt())
}
