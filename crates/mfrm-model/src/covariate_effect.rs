//! What a covariate adds to the prior mean of a person who was not in the fit.

use crate::layout::{Layout, Target};
use mfrm_design::text::parse_number;
use mfrm_design::{CovariateValues, Ratings};
use mfrm_table::Label;
use serde::{Deserialize, Serialize};

/// One covariate of a fit.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CovariateEffect {
    /// The column's name.
    pub name: Label,
    form: Form,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Form {
    Numeric {
        centre: f64,
        slope: f64,
    },
    /// Each level that had ratings, with what it adds.
    Categorical(Vec<(Label, f64)>),
}

impl CovariateEffect {
    /// Those of a layout, at the parameter `values`. Each is centred over the persons who were rated.
    pub fn of_fit(ratings: &Ratings, layout: &Layout, values: &[f64]) -> Vec<Self> {
        let rated = || ratings.by_person().iter().enumerate().filter(|(_, own)| !own.is_empty());
        let mean = |of: &dyn Fn(usize) -> f64| {
            rated().map(|(person, _)| of(person)).sum::<f64>() / rated().count() as f64
        };
        let form = |covariate: usize| {
            let slope = |level: usize| layout.estimate(Target::Slope(covariate, level), values).value();
            match &ratings.covariates()[covariate].values {
                CovariateValues::Numeric(numbers) => {
                    Form::Numeric { centre: mean(&|person| numbers[person]), slope: slope(0).unwrap_or(0.0) }
                }
                CovariateValues::Categorical { levels, codes } => {
                    let slopes: Vec<Option<f64>> = (0..levels.len()).map(slope).collect();
                    let centre = mean(&|person| slopes[codes[person] as usize].unwrap_or(0.0));
                    let centred =
                        |(level, slope): (&Label, Option<f64>)| Some((level.clone(), slope? - centre));
                    Form::Categorical(levels.iter().zip(slopes).filter_map(centred).collect())
                }
            }
        };
        let covariates = ratings.covariates().iter().enumerate().filter(|_| layout.has_covariates());
        covariates
            .map(|(position, covariate)| Self { name: covariate.name.clone(), form: form(position) })
            .collect()
    }

    /// What a value adds, as a file writes it. Nothing, if it is no number or no level of the fit.
    pub fn at(&self, written: &str) -> Option<f64> {
        match &self.form {
            Form::Numeric { centre, slope } => parse_number(written).map(|number| slope * (number - centre)),
            Form::Categorical(levels) => {
                levels.iter().find(|level| *level.0 == *written).map(|level| level.1)
            }
        }
    }
}
