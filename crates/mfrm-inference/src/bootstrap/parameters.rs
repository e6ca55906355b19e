//! What the refits say of the SDs and the slopes.

use super::{Bootstrap, Ranks};
use crate::Interval;
use mfrm_estimate::{Fit, Target, Variance};
use mfrm_table::{Label, Reason, Stat};
use serde::{Deserialize, Serialize};

/// An estimated SD or slope in the fit itself.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Parameter {
    name: Label,
    level: Option<Label>,
    estimate: Stat,
    /// An SD among raters rests on so few of them that the percentiles of its refits are too low.
    has_limits: bool,
}

/// An SD or a covariate's slope, over the refits that are ready.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct BootstrapParameter {
    /// `person_sd`, `rater_sd`, `halo_sd`, `pool_sd`, or the name of a covariate.
    pub parameter: Label,
    /// The level of a categorical covariate.
    pub level: Option<Label>,
    /// The mean of the refits, less the estimate.
    pub bias: Stat,
    /// The SD of the refits.
    pub se: Stat,
    /// The percentiles of the refits. The SDs of raters and of pools have none.
    pub interval: Interval,
}

/// The fit's estimated SDs and slopes, and what to ask a refit for.
pub(super) fn estimated(fit: &Fit) -> (Vec<Parameter>, Vec<Target>) {
    let sds = fit.populations().into_iter().filter(|row| row.estimated).map(|row| {
        let name = format!("{}_sd", row.variance.name()).into();
        let has_limits = matches!(row.variance, Variance::Ability | Variance::Halo);
        (Parameter { name, level: None, estimate: row.sd, has_limits }, Target::from(row.variance))
    });
    let slopes = fit.slopes().into_iter().filter(|row| row.se.value().is_some()).map(|row| {
        (
            Parameter { name: row.covariate, level: row.level, estimate: row.estimate, has_limits: true },
            row.target,
        )
    });
    sds.chain(slopes).unzip()
}

impl Bootstrap {
    /// Each estimated SD, then each slope. A bootstrap that was saved in format 1 has none.
    pub fn parameters(&self) -> Vec<BootstrapParameter> {
        let ranks = Ranks::new(self.trials.len(), self.level);
        let row = |(position, Parameter { name, level, estimate, has_limits }): (usize, Parameter)| {
            let error =
                |trial: &super::Trial| Some(trial.parameters.get(position)?.value()? - estimate.value()?);
            let mut errors: Vec<f64> = self.trials.iter().filter_map(error).collect();
            let count = errors.len() as f64;
            let mean = errors.iter().sum::<f64>() / count;
            let variance = errors.iter().map(|error| (error - mean).powi(2)).sum::<f64>() / (count - 1.0);
            let too_few = Reason::TooFewReplicates { found: errors.len() as u32, needed: 2 };
            let [bias, se] = [mean, variance.sqrt()]
                .map(|value| if count < 2.0 { too_few.into() } else { Stat::new(value) });
            let margins = if has_limits { Ok(ranks.limits(&mut errors)) } else { Err(Reason::NotApplicable) };
            BootstrapParameter {
                parameter: name,
                level,
                bias,
                se,
                interval: Interval::new(estimate, margins),
            }
        };
        self.parameters.iter().cloned().enumerate().map(row).collect()
    }
}
