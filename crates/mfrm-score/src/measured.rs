//! What is found of one group of persons.

/// One person's ability, in logits.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct PersonMeasure {
    /// The posterior mean, Warm's estimate or the maximum likelihood estimate, by the fit's method.
    pub estimate: f64,
    /// The posterior SD or the standard error.
    pub sd: f64,
    /// Whether every score is at the bottom of its scale, or every one at the top.
    pub extreme: bool,
}

/// A group's measure, and whatever else was requested.
#[derive(Clone, Debug, Default)]
pub(crate) struct Measured {
    pub(crate) measure: PersonMeasure,
    pub(crate) limits: [f64; 2],
    /// The mean of the requested mark over the posterior, or else its value at the estimate.
    pub(crate) mark: f64,
    pub(crate) integration_difference: f64,
    pub(crate) interpolation_difference: f64,
}
