//! How the categories of each scale are used, by the panel and by each rater.

use crate::Residuals;
use crate::selection::Selection;
use mfrm_design::Scale;
use mfrm_estimate::Target;
use mfrm_kernel::Steps;
use mfrm_kernel::root::falling_root;
use mfrm_table::{Label, Reason, Stat, Table};
use serde::{Deserialize, Serialize};

/// One category of one scale. Measures and thresholds are in logits from the partial credit level's own measure.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Category {
    /// The partial credit level, or none on a rating scale.
    pub scale: Option<Label>,
    /// The category, counted from 0.
    pub category: usize,
    /// Its ratings.
    pub count: usize,
    /// Their share of the scale's ratings.
    pub share: Stat,
    /// Their mean linear predictor.
    pub average_measure: Stat,
    /// What the model expects of that mean.
    pub expected_measure: Stat,
    /// Whether the average measure is below that of the last used category beneath.
    pub disordered: bool,
    /// Their squared standardised residuals, over what the model expects of them.
    pub outfit: Stat,
    /// The step into the category. The lowest has none, here and below.
    pub step: Option<Stat>,
    /// Its standard error.
    pub step_se: Option<Stat>,
    /// Where the expected score is half a category below this one.
    pub half_point: Option<Stat>,
    /// Where this category or a higher one has probability one half.
    pub thurstone: Option<Stat>,
}

/// How often one rater gave one category.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CategoryUse {
    /// The rater.
    pub rater: Label,
    /// The category, counted from 0.
    pub category: usize,
    /// How often they gave it.
    pub count: usize,
    /// How often the model expects it of a rater of their severity, with their persons.
    pub expected: f64,
    /// All their ratings that count here.
    pub ratings: usize,
}

/// Sums over the ratings in a category, or over all ratings weighted by its probability.
#[derive(Clone, Copy, Default)]
struct Mass {
    count: f64,
    predictors: f64,
    squares: f64,
}

pub(crate) fn categories(residuals: &Residuals, selection: &Selection) -> (Vec<Category>, Vec<CategoryUse>) {
    let (fit, structure) = (residuals.fit(), residuals.fit().layout().structure());
    let width = fit.ratings().scale().categories();
    let mut masses = vec![[Mass::default(); 2]; structure.scales.len() * width];
    let mut uses = vec![(0, 0.0); structure.raters * width];
    let mut scratch = vec![0.0; width];
    for response in residuals.counted(selection) {
        let masses = &mut masses[structure.scale_of[response.cell] as usize * width..][..width];
        let uses = &mut uses[structure.rater_of(response.cell) as usize * width..][..width];
        let (predictor, precision) = (residuals.predictor(&response), response.variance.recip());
        // The covariance of a category's probability with the uncertain ability.
        let drift =
            residuals.shared_uncertainty(&response) * residuals.error_variance(response.person).sqrt();
        for (category, &probability) in residuals.probabilities(&response, &mut scratch).iter().enumerate() {
            let (expected, deviation) = (&mut masses[category][1], category as f64 - response.expected);
            expected.count += probability;
            expected.predictors += probability * (predictor + drift * deviation);
            expected.squares += probability * deviation * deviation * precision;
            uses[category].1 += probability;
        }
        let observed = &mut masses[response.category][0];
        observed.count += 1.0;
        observed.predictors += predictor;
        observed.squares += response.residual().powi(2) * precision;
        uses[response.category].0 += 1;
    }
    let scales =
        masses.chunks(width).enumerate().flat_map(|(scale, masses)| scale_rows(residuals, scale, masses));
    let raters = uses.chunks(width).zip(fit.ratings().raters().levels()).flat_map(|(uses, rater)| {
        let ratings = uses.iter().map(|own| own.0).sum();
        let row = move |(category, &(count, expected))| CategoryUse {
            rater: rater.clone(),
            category,
            count,
            expected,
            ratings,
        };
        uses.iter().enumerate().filter(move |_| ratings > 0).map(row)
    });
    (scales.collect(), raters.collect())
}

fn scale_rows(residuals: &Residuals, scale: usize, masses: &[[Mass; 2]]) -> Vec<Category> {
    let (fit, steps) = (residuals.fit(), &residuals.scales()[scale]);
    let total: f64 = masses.iter().map(|[observed, _]| observed.count).sum();
    let label = fit.layout().partial_credit().map(|facet| &fit.ratings().facet(facet).levels()[scale]);
    let (lowest, highest) = steps.range();
    let mut beneath = None;
    let row = |(category, [observed, expected]): (usize, &[Mass; 2])| {
        let absent = if steps.sum(category).is_some() { Reason::NoRatings } else { Reason::UnusedCategory };
        let average_measure = Stat::or(observed.predictors / observed.count, absent);
        let disordered = average_measure.value().zip(beneath).is_some_and(|(own, beneath)| own < beneath);
        beneath = average_measure.value().or(beneath);
        let threshold = |target: f64, value: &dyn Fn(usize) -> f64| {
            (category > 0).then(|| match category > lowest && category <= highest {
                true => Stat::new(crossing(steps, value, target) - residuals.location(scale)),
                false => Reason::UnusedCategory.into(),
            })
        };
        Category {
            scale: label.cloned(),
            category,
            count: observed.count as usize,
            share: Stat::new(observed.count / total),
            average_measure,
            expected_measure: Stat::or(expected.predictors / expected.count, absent),
            disordered,
            outfit: if observed.count > 0.0 {
                Stat::new(observed.squares / expected.squares)
            } else {
                absent.into()
            },
            step: (category > 0).then(|| fit.estimate_of(Target::Step(scale, category))),
            step_se: (category > 0).then(|| fit.standard_error(Target::Step(scale, category))),
            half_point: threshold(category as f64 - 0.5, &|other| other as f64),
            thurstone: threshold(0.5, &|other| f64::from(other >= category)),
        }
    };
    masses.iter().enumerate().take(if total > 0.0 { steps.categories() } else { 0 }).map(row).collect()
}

/// The predictor at which the expectation of `value`, which rises with the category, reaches `target`.
fn crossing(steps: &Steps, value: &dyn Fn(usize) -> f64, target: f64) -> f64 {
    let mut probabilities = vec![0.0; steps.categories()];
    let root = falling_root(0.0, 1e-10, |predictor| {
        let mean = steps.moments(predictor, &mut probabilities).mean;
        probabilities.iter().enumerate().fold((target, 0.0), |(gap, slope), (category, probability)| {
            let term = probability * value(category);
            (gap - term, slope + term * (category as f64 - mean))
        })
    });
    root.unwrap_or(f64::NAN)
}

pub(crate) fn table(rows: &[Category], scale: &Scale) -> Table {
    Table::of("categories", rows)
        .column("scale", |row| row.scale.as_ref())
        .column("score", |row| scale.cell(row.category))
        .column("count", |row| row.count)
        .column("share", |row| row.share)
        .column("average_measure", |row| row.average_measure)
        .column("expected_measure", |row| row.expected_measure)
        .column("disordered", |row| row.disordered)
        .column("outfit", |row| row.outfit)
        .column("step", |row| row.step)
        .column("step_se", |row| row.step_se)
        .column("half_point", |row| row.half_point)
        .column("thurstone", |row| row.thurstone)
        .finish()
}

pub(crate) fn use_table(rows: &[CategoryUse], scale: &Scale) -> Table {
    Table::of("category_use", rows)
        .column("rater", |row| &row.rater)
        .column("score", |row| scale.cell(row.category))
        .column("count", |row| row.count)
        .column("expected", |row| row.expected)
        .column("share", |row| row.count as f64 / row.ratings as f64)
        .column("expected_share", |row| row.expected / row.ratings as f64)
        .finish()
}
