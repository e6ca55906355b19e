//! One measure over the data sets of one condition, with its Monte Carlo error.

use super::record::{Unit, mean};
use mfrm_kernel::distributions::{binomial_interval, t_quantile};
use serde::Deserialize;

/// The level of every Monte Carlo interval.
const LEVEL: f64 = 0.95;

/// What a data set without an event or a share does to its rate. A number is always left out.
#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Unavailable {
    /// It stays in the denominator: an interval that is not given does not cover.
    #[default]
    Counted,
    /// The rate is that among the others, as mfrmr reports it.
    LeftOut,
}

pub struct Summary {
    pub unit: Unit,
    pub datasets: usize,
    pub available: usize,
    pub estimate: Option<f64>,
    /// The Monte Carlo standard error, which takes two data sets.
    pub se: Option<f64>,
    pub interval: Option<(f64, f64)>,
    /// The least and the greatest value in any data set.
    pub range: Option<(f64, f64)>,
    /// For an event or a share, the rate with every data set in the denominator.
    pub of_all: Option<f64>,
}

impl Summary {
    pub fn new(unit: Unit, values: &[Option<f64>], unavailable: Unavailable) -> Self {
        let mut counted: Vec<f64> = values.iter().flatten().copied().collect();
        let (datasets, available, sum) = (values.len(), counted.len(), counted.iter().sum::<f64>());
        let range = counted.iter().map(|&value| (value, value)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
        let is_rate = unit != Unit::Number;
        if is_rate && unavailable == Unavailable::Counted {
            counted.resize(datasets, 0.0);
        }
        let (estimate, count) = (mean(counted.iter().copied()), counted.len() as f64);
        let se = estimate.filter(|_| count > 1.0).map(|centre| {
            (counted.iter().map(|value| (value - centre).powi(2)).sum::<f64>() / (count - 1.0) / count).sqrt()
        });
        let interval = match unit {
            Unit::Event => estimate.map(|_| binomial_interval(sum as usize, counted.len(), LEVEL)),
            _ => estimate.zip(se).map(|(centre, se)| {
                let reach = t_quantile(0.5 + LEVEL / 2.0, count - 1.0) * se;
                let (lower, upper) = (centre - reach, centre + reach);
                if is_rate { (lower.max(0.0), upper.min(1.0)) } else { (lower, upper) }
            }),
        };
        let of_all = is_rate.then(|| sum / datasets as f64 + 0.0);
        Self { unit, datasets, available, estimate, se, interval, range, of_all }
    }

    /// The lower end of the exact interval for the share of data sets that have the measure.
    pub fn least_availability(&self) -> f64 {
        binomial_interval(self.available, self.datasets, LEVEL).0
    }
}
