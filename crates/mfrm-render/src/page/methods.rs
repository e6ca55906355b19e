//! A paragraph on the methods, for a paper.

use super::wording::scale_range;
use crate::format::{counted, decimals_to_show, finite, fixed, interval_name, short};
use mfrm_estimate::{Abilities, Fit, Spec, Variance};
use mfrm_inference::IntervalMethod;
use mfrm_report::{Appraisal, Results};
use mfrm_score::StandardKind;

/// The words for what a model assumes.
pub struct Approach {
    pub name: &'static str,
    estimation: &'static str,
    /// How persons are measured.
    measure: &'static str,
}

impl Approach {
    pub fn of(spec: &Spec) -> Self {
        match spec.abilities {
            Abilities::Population if spec.random_raters => Self {
                name: "Raters as a random sample",
                estimation: "Persons and raters were crossed random effects with normal distributions, and the marginal likelihood was maximised with quadrature over ability and a Laplace approximation over severity.",
                measure: "their posterior means",
            },
            Abilities::Population => Self {
                name: "Fixed raters, marginal likelihood",
                estimation: "Raters were fixed effects and ability was normally distributed; estimation was by marginal maximum likelihood.",
                measure: "their posterior means",
            },
            Abilities::ConditionedOut => Self {
                name: "Fixed raters, pairwise likelihood",
                estimation: "Raters were fixed effects, and estimation was by pairwise conditional maximum likelihood, which assumes nothing about the distribution of ability.",
                measure: "weighted likelihood (Warm, 1989)",
            },
            Abilities::Fitted => Self {
                name: "Fixed raters, joint likelihood",
                estimation: "Persons and raters were fixed effects, and estimation was by joint maximum likelihood.",
                measure: "maximum likelihood",
            },
        }
    }
}

/// The data, the model, the estimator and what else was done, in the past tense.
pub fn paragraph(results: &Results, appraisal: &Appraisal) -> String {
    let Appraisal { fit, settings, .. } = appraisal;
    let (ratings, approach, omitted) =
        (fit.ratings(), Approach::of(fit.spec()), fit.ratings().omitted().len());
    let sentences = [
        Some(format!(
            "We analysed {} of {} by {}, on {}{}.",
            counted(ratings.len(), "rating"),
            counted(settings.persons, "person"),
            counted(ratings.raters().levels().len(), "rater"),
            scale_range(ratings.scale()),
            if omitted > 0 { format!(", leaving out {} with no score", counted(omitted, "assigned rating")) } else { String::new() },
        )),
        Some(format!(
            "We fitted a many-facet Rasch model (Linacre, 1989) with {}{}{}, using mfrm {}.",
            settings.partial_credit.as_ref().map_or("one rating scale".into(), |facet| format!("separate steps for each {facet} (partial credit)")),
            settings.facets.as_ref().map(|facets| format!(" and fixed effects of {facets}")).unwrap_or_default(),
            settings.interaction.as_ref().map(|facets| format!(", and an interaction of {facets}")).unwrap_or_default(),
            env!("CARGO_PKG_VERSION"),
        )),
        Some(approach.estimation.into()),
        term(fit, Variance::Halo, "Each rater's scores of one person shared a normal halo effect"),
        term(fit, Variance::Pools, "The mean ability of each rater's candidates was a normal random effect"),
        fit.layout().has_covariates().then(|| {
            let names: Vec<&str> = ratings.covariates().iter().map(|covariate| &*covariate.name).collect();
            format!("Ability was regressed on {}, which did not enter any fair mark.", names.join(" and "))
        }),
        (settings.anchors > 0).then(|| format!("We anchored {} at earlier values.", counted(settings.anchors, "parameter"))),
        fit.model().rater_sd.map(|sd| format!("The SD of the raters was fixed at {}.", short(sd, 3))),
        fit.model().person_sd.map(|sd| format!("The SD of ability was fixed at {}.", short(sd, 3))),
        appraisal.soundness.assumes_equal_groups().then(|| {
            "Subsets that shared no person were linked by assuming one population of ability.".into()
        }),
        (!fit.is_ready()).then(|| "The fit failed a numerical check.".into()),
        results.intervals().filter(|_| fit.spec().random_raters).map(|own| match own.method {
            IntervalMethod::Integrated => "Intervals for the raters were integrated over the uncertainty in their variance.".into(),
            _ => "Intervals for the raters were normal approximations.".into(),
        }),
        results.rater_profile().and_then(|own| {
            let sd = own.interval.estimate.value()?;
            let (lower, upper) = finite(own.interval.lower, own.interval.upper)?;
            let [sd, lower, upper] = [sd, lower, upper].map(|value| fixed(value, decimals_to_show([sd])));
            let name = interval_name(own.level);
            Some(format!("The SD of rater severity was {sd} logits (profile likelihood {name} {lower} to {upper})."))
        }),
        results.scores().map(|_| format!("Persons were measured by {}.", approach.measure)),
        results.scores().and_then(|scores| {
            let standard = match scores.marking.as_ref()?.standard {
                StandardKind::Own => "all the raters and tasks",
                StandardKind::Inherited => "the raters and tasks of the anchoring session",
                StandardKind::ZeroSeverity => "a rater of severity zero",
                _ => return None,
            };
            Some(format!("Fair marks were found by true-score equating from each person's raters and tasks to {standard}."))
        }),
        results.diagnostics().map(|_| {
            "Raters were screened for inconsistency and for overuse of the middle categories, conditionally on the persons' totals, with a familywise error rate of about 5%.".into()
        }),
        results.bootstrap().map(|own| format!("A parametric bootstrap used {}.", counted(own.trials().len(), "replicate"))),
        results.dif().map(|_| {
            "Differential item functioning was tested by analysis of variance of the standardised residuals, with Holm's adjustment.".into()
        }),
    ];
    sentences.into_iter().flatten().collect::<Vec<String>>().join(" ")
}

/// A sentence on a term and its SD, if the model has it.
fn term(fit: &Fit, variance: Variance, what: &str) -> Option<String> {
    let sd = fit.estimate_of(variance.into()).value().filter(|_| fit.spec().has(variance))?;
    let how = if fit.spec().known_sd(variance).is_some() { "fixed" } else { "estimated" };
    Some(format!("{what}, whose SD was {how} at {} logits.", short(sd, 3)))
}
