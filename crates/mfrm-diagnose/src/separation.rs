//! How well the levels of each facet are told apart.

use crate::grouping::Grouping;
use crate::levels::level_sums;
use crate::sample::Sample;
use crate::selection::Selection;
use crate::squares::FitSums;
use crate::{Basis, Residuals};
use mfrm_design::FacetId;
use mfrm_estimate::{Fit, Status, Target};
use mfrm_model::Omission;
use mfrm_table::{Label, Reason, Stat, Table};
use serde::{Deserialize, Serialize};

/// The spread of one facet's measures against their errors. High reliability of *raters* means that they differ.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Separation {
    /// The name of the facet's or the persons' column.
    pub facet: Label,
    /// The number of levels with a measure and an error.
    pub levels: usize,
    /// Whether the measures are shrunk towards a population's mean.
    pub shrunken: bool,
    /// The mean of the measures.
    pub mean: Stat,
    /// Their SD, with the divisor `levels - 1`.
    pub sd: Stat,
    /// The root of their mean error variance.
    pub rmse: Stat,
    /// The SD without the errors. For shrunken measures it is the population's.
    pub true_sd: Stat,
    /// `1 - rmse² / sd²`, or `1 - rmse² / true_sd²` for shrunken measures; at least 0.
    pub reliability: Stat,
    /// The same with the divisor `levels`. Shrunken measures have none.
    pub reliability_population: Option<Stat>,
    /// For persons whose measures are not shrunken, the reliability without the extreme ones.
    pub reliability_non_extreme: Option<Stat>,
    /// The fixed chi-square, on `levels - 1` degrees of freedom. Shrunken measures have none.
    pub chi_square: Option<Stat>,
    /// For persons, a word for the reliability, from `too low` to `excellent`.
    pub label: Option<Label>,
}

/// A measure with its error variance.
type Measured = (f64, f64);

pub(crate) fn separations(residuals: &Residuals, cells: &[FitSums]) -> Vec<Separation> {
    let (fit, ratings) = (residuals.fit(), residuals.fit().ratings());
    let separation = |grouping: Grouping| match grouping {
        Grouping::Facet(FacetId::RATER) if fit.spec().is_random(FacetId::RATER) => {
            let raters = fit.raters().into_iter().filter(|rater| rater.persons > 0);
            let measured = raters
                .filter_map(|rater| Some((rater.estimate.value()?, rater.conditional_sd.value()?.powi(2))));
            Separation::of_shrunken(grouping.name(ratings), &measured.collect::<Vec<_>>(), fit.rater_sd())
        }
        Grouping::Facet(facet) => of_levels(residuals, cells, facet),
        _ => of_persons(residuals),
    };
    Grouping::measured(ratings).map(separation).collect()
}

fn of_persons(residuals: &Residuals) -> Separation {
    let (fit, persons) = (residuals.fit(), residuals.fit().ratings().persons());
    let measured = |with_extremes: bool| -> Vec<Measured> {
        let chosen =
            (0..persons.levels().len()).filter(|&person| with_extremes || !residuals.is_extreme(person));
        chosen
            .filter_map(|person| Some((residuals.measure(person)?, residuals.error_variance(person))))
            .collect()
    };
    let mut found = if fit.spec().has_population() {
        Separation::of_shrunken(persons.name(), &measured(true), ability_sd(fit))
    } else {
        let of = |with_extremes| Separation::of_fixed(persons.name(), &measured(with_extremes), 3);
        Separation { reliability_non_extreme: Some(of(false).reliability), ..of(true) }
    };
    let is_read_once = fit.spec().omissions.contains(&Omission::SingleReadings);
    if let Some(reason) =
        fit.tells_error_from_ability().err().or(is_read_once.then_some(Reason::NotIdentified))
    {
        [found.rmse, found.true_sd, found.reliability] = [reason.into(); 3];
    }
    let words = [(0.9, "excellent"), (0.8, "good"), (0.7, "reasonable"), (0.5, "low"), (0.0, "too low")];
    let word = words.iter().find(|(least, _)| found.reliability.value().is_some_and(|value| value >= *least));
    found.label = Some(word.map_or("unknown", |word| word.1).into());
    found
}

/// The SD of ability over all the fit's persons: about their own prior means, and of those means.
fn ability_sd(fit: &Fit) -> Stat {
    let means: Sample = fit.prior_means().into_iter().collect();
    fit.person_sd().map(|sd| sd.hypot((means.scatter() / means.count).sqrt()))
}

/// What halo adds to the error variance of each rater.
fn halo_errors(residuals: &Residuals) -> Vec<f64> {
    let raters = residuals.fit().ratings().raters();
    let mut rated = vec![Vec::new(); raters.levels().len()];
    for response in residuals.counted(&Selection::default()) {
        rated[raters.codes()[response.rating] as usize].push(response.rating);
    }
    rated.into_iter().map(|own| residuals.halo_error(own.into_iter())).collect()
}

fn of_levels(residuals: &Residuals, cells: &[FitSums], facet: FacetId) -> Separation {
    let (fit, layout) = (residuals.fit(), residuals.fit().layout());
    let sums = level_sums(residuals, cells, facet);
    let (active, is_anchored) =
        (layout.active_levels(facet), |level| layout.status(facet, level) == Status::Anchored);
    // Where the fit's error is not that of a level against the others, the information in its ratings serves:
    // an anchor has no error, and partial credit levels of a shared fit share the error of the origin.
    let from_information = residuals.basis() == Basis::PlugIn
        || active.clone().any(is_anchored)
        || (fit.spec().is_random(FacetId::RATER) && layout.partial_credit() == Some(facet));
    let levels = active.clone().count() as f64;
    let has_halo = from_information && facet == FacetId::RATER && residuals.halo().exists();
    let halo_errors = if has_halo { halo_errors(residuals) } else { vec![0.0; sums.len()] };
    let measured = |level: usize| {
        let target = Target::Level(facet, level);
        // Centring takes one part in `levels` out of each error variance.
        let from_fit = fit.standard_error(target).value().map(|se| se * se * levels / (levels - 1.0));
        let variance = from_fit
            .filter(|_| !from_information)
            .unwrap_or(sums[level].variances.recip() + halo_errors[level]);
        fit.estimate_of(target).value().zip(Some(variance).filter(|variance| variance.is_finite()))
    };
    Separation::of_fixed(
        fit.ratings().facet(facet).name(),
        &active.filter_map(measured).collect::<Vec<_>>(),
        2,
    )
}

impl Separation {
    /// `true_sd / rmse`: the spread in units of error.
    pub fn separation(&self) -> Stat {
        ratio(self.reliability)
    }

    /// `(4 separation + 1) / 3`: how many levels of the measure stand three errors apart.
    pub fn strata(&self) -> Stat {
        strata(self.reliability)
    }

    fn of_shrunken(facet: &Label, measured: &[Measured], population_sd: Stat) -> Self {
        let fixed = Self::of_fixed(facet, measured, 1);
        let reliability = match population_sd.value() {
            Some(0.0) => Stat::new(0.0),
            _ => fixed.rmse.zip(population_sd, |rmse, sd| (1.0 - (rmse / sd).powi(2)).max(0.0)),
        };
        Self {
            shrunken: true,
            true_sd: population_sd,
            reliability,
            reliability_population: None,
            chi_square: None,
            ..fixed
        }
    }

    fn of_fixed(facet: &Label, measured: &[Measured], needed: u32) -> Self {
        let measures: Sample = measured.iter().map(|own| own.0).collect();
        let error = measured.iter().map(|own| own.1).sum::<f64>() / measures.count;
        let given = |value: f64| match measured.len() as u32 {
            found if found < needed => Reason::TooFewLevels { found, needed }.into(),
            _ => Stat::new(value),
        };
        let weighted = |power: i32| {
            measured.iter().map(|(measure, variance)| measure.powi(power) / variance).sum::<f64>()
        };
        let variance = measures.scatter() / (measures.count - 1.0);
        Self {
            facet: facet.clone(),
            levels: measured.len(),
            shrunken: false,
            mean: measures.mean(),
            sd: given(variance.sqrt()),
            rmse: given(error.sqrt()),
            true_sd: given((variance - error).max(0.0).sqrt()),
            reliability: given((1.0 - error / variance).max(0.0)),
            reliability_population: Some(given((1.0 - error * measures.count / measures.scatter()).max(0.0))),
            reliability_non_extreme: None,
            chi_square: Some(given((weighted(2) - weighted(1).powi(2) / weighted(0)).max(0.0))),
            label: None,
        }
    }
}

fn ratio(reliability: Stat) -> Stat {
    reliability.map(|reliability| (reliability / (1.0 - reliability)).sqrt())
}

fn strata(reliability: Stat) -> Stat {
    ratio(reliability).map(|separation| (4.0 * separation + 1.0) / 3.0)
}

pub(crate) fn table(rows: &[Separation], basis: Basis) -> Table {
    let mut table = Table::of("separation", rows)
        .column("facet", |row| &row.facet)
        .column("levels", |row| row.levels)
        .column("reliability", |row| row.reliability)
        .column("separation", Separation::separation)
        .column("strata", Separation::strata)
        .column("label", |row| row.label.as_ref())
        .column("mean", |row| row.mean)
        .column("sd", |row| row.sd)
        .column("rmse", |row| row.rmse)
        .column("true_sd", |row| row.true_sd)
        .column("chi_square", |row| row.chi_square)
        .column("df", |row| row.chi_square.map(|_| row.levels.saturating_sub(1)))
        .column("shrunken", |row| row.shrunken);
    if basis != Basis::Predictive {
        table = table.column("reliability_non_extreme", |row| row.reliability_non_extreme);
    }
    if basis == Basis::PlugIn {
        table = table
            .column("reliability_population", |row| row.reliability_population)
            .column("separation_population", |row| row.reliability_population.map(ratio))
            .column("strata_population", |row| row.reliability_population.map(strata));
    }
    table.finish()
}
