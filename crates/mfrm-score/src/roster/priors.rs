//! What is known of a roster's persons before their raters are.

use crate::gauge::Prior;
use mfrm_design::text::{counted, fold, list, quote};
use mfrm_design::{CovariateValues, Ratings};
use mfrm_model::{Calibration, CovariateEffect, Parameters};
use mfrm_table::{Note, note};

/// Covariates that add more logits than this are in some other unit.
const FURTHEST: f64 = 50.0;

/// The prior of each person, or none without a population, and a note of those whose covariates are not known.
pub(super) fn of_persons(calibration: &Calibration, ratings: &Ratings) -> (Vec<Prior>, Option<Note>) {
    let (parameters, effects) = (&calibration.predictor.parameters, &calibration.covariates);
    let Some((mean, sd)) = parameters.person_mean.value().zip(parameters.person_sd.value()) else {
        return (Vec::new(), None);
    };
    let mut sums = vec![Some(0.0); ratings.persons().levels().len()];
    for effect in effects {
        let own = added(effect, ratings);
        sums.iter_mut().enumerate().for_each(|(person, sum)| *sum = sum.zip(own(person)).map(|(a, b)| a + b));
    }
    sums.iter_mut().for_each(|sum| *sum = sum.filter(|sum| sum.abs() <= FURTHEST));
    let unknown = sums.iter().filter(|sum| sum.is_none()).count();
    let note = (unknown > 0).then(|| note!(Remark, "unknown_covariates", "{persons}: no value of {covariates} that the fit can use, so the measure is drawn towards the mean of the whole population. Fair marks never use covariates.", persons = counted(unknown, "person"), covariates = list(effects.iter().map(|effect| quote(&effect.name)))));
    let anyone = Prior { mean, sd: whole_spread(parameters) };
    (sums.into_iter().map(|sum| sum.map_or(anyone, |sum| Prior { mean: mean + sum, sd })).collect(), note)
}

/// The SD of ability among persons whose covariates are not known.
pub(super) fn whole_spread(parameters: &Parameters) -> f64 {
    parameters.person_sd.value().unwrap_or(0.0).hypot(parameters.covariate_variance.sqrt())
}

/// What a covariate adds for each person. It may have been read as one, or as a kept column.
fn added<'a>(effect: &'a CovariateEffect, ratings: &'a Ratings) -> impl Fn(usize) -> Option<f64> + 'a {
    let name = fold(&effect.name);
    let covariate = ratings.covariates().iter().find(|column| fold(&column.name) == name);
    let kept = ratings.kept().iter().find(|column| fold(column.name()) == name);
    move |person| match covariate.map(|column| &column.values) {
        Some(CovariateValues::Numeric(numbers)) => effect.at(&numbers[person].to_string()),
        Some(CovariateValues::Categorical { levels, codes }) => effect.at(&levels[codes[person] as usize]),
        None => effect.at(kept?.label_of(person)?),
    }
}
