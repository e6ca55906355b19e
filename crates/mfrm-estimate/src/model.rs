//! The choice of estimator and its options.

use mfrm_model::{Abilities, Anchors, FitError, Method, Omission, Spec, StepShape, Variance};
use serde::{Deserialize, Serialize};

const GAUSS_HERMITE_POINTS: std::ops::RangeInclusive<usize> = 7..=601;
/// A known SD of halo or of the pools that is no larger than this changes no result, and the term is left out.
const SMALLEST_SD: f64 = 1e-9;
/// No scale of logits is wider than this. An estimate that reaches it has run away.
pub(crate) const LARGEST_SD: f64 = 30.0;

/// A method with its options. Start from a method, add options, then call [`fit`](Self::fit).
///
/// | Option | Default | Range | Methods |
/// |---|---|---|---|
/// | [`partial_credit`](Self::partial_credit) | one rating scale | a facet | all |
/// | [`steps`](Self::steps) | smooth past 20 categories, unless joint or plain | free, smooth | all |
/// | [`interaction`](Self::interaction) | none | two facets, neither of them random | all |
/// | [`anchors`](Self::anchors) | none | | all |
/// | [`plain`](Self::plain) | off | | all |
/// | [`halo_sd`](Self::halo_sd) | estimated | 0 to 30 | shared, fixed |
/// | [`pool_sd`](Self::pool_sd) | estimated | 0 to 30 | shared, fixed |
/// | [`rater_sd`](Self::rater_sd) | estimated | 0 to 30 | shared |
/// | [`person_sd`](Self::person_sd) | estimated | above 0, to 30 | shared, fixed |
/// | [`person_variance_max`](Self::person_variance_max) | none | above 0 | shared, fixed |
/// | [`gauss_hermite`](Self::gauss_hermite) | an automatic grid | 7 to 601 | shared, fixed |
/// | [`allow_disconnected`](Self::allow_disconnected) | off | | shared, fixed |
/// | [`uncentred`](Self::uncentred) | the persons | a facet | joint |
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[cfg_attr(feature = "clap", command(next_help_heading = "Model", about = None, long_about = None))]
#[non_exhaustive]
pub struct Model {
    /// How persons and raters are treated.
    #[cfg_attr(feature = "clap", arg(long, value_enum, default_value_t))]
    pub method: Method,
    /// Give each level of this facet its own steps. By default there is one rating scale.
    #[cfg_attr(feature = "clap", arg(long, value_name = "FACET"))]
    pub partial_credit: Option<String>,
    /// The shape of the steps. By default they are smooth past 20 categories, unless the fit is joint or plain.
    #[cfg_attr(feature = "clap", arg(long, value_enum, value_name = "SHAPE"))]
    pub steps: Option<StepShape>,
    /// Estimate an effect for each pair of levels of two facets.
    #[cfg_attr(feature = "clap", arg(long, value_name = "A:B", value_parser = two_facets))]
    pub interaction: Option<[String; 2]>,
    /// The levels and steps that are held at known values.
    #[cfg_attr(feature = "clap", arg(skip))]
    pub anchors: Anchors,
    /// Fit the textbook model: no halo, no pools, and free steps.
    #[cfg_attr(feature = "clap", arg(long))]
    pub plain: bool,
    /// The known SD of halo, the impression that colours all of one rater's scores of one person; 0 leaves it out. By default it is estimated.
    #[cfg_attr(feature = "clap", arg(long, value_name = "X", allow_negative_numbers = true))]
    pub halo_sd: Option<f64>,
    /// The known SD of the pools, which are how able each rater's candidates are; 0 leaves them out. By default it is estimated.
    #[cfg_attr(feature = "clap", arg(long, value_name = "X", allow_negative_numbers = true))]
    pub pool_sd: Option<f64>,
    /// The known SD of the raters; 0 is allowed. By default it is estimated.
    #[cfg_attr(feature = "clap", arg(long, value_name = "X", allow_negative_numbers = true))]
    pub rater_sd: Option<f64>,
    /// The known SD of ability. By default it is estimated.
    #[cfg_attr(feature = "clap", arg(long, value_name = "X", allow_negative_numbers = true))]
    pub person_sd: Option<f64>,
    /// Limit the search for the variance of ability.
    #[cfg_attr(feature = "clap", arg(long, value_name = "X", allow_negative_numbers = true))]
    pub person_variance_max: Option<f64>,
    /// Fit the textbook model with a fixed rule of N points, checked at 2N+1. By default there is an automatic grid.
    #[cfg_attr(feature = "clap", arg(long, value_name = "N"))]
    pub gauss_hermite: Option<usize>,
    /// Link subsets that share no person by assuming one population of ability.
    #[cfg_attr(feature = "clap", arg(long))]
    pub allow_disconnected: bool,
    /// In a joint fit, the one facet that does not sum to zero. By default it is the persons.
    #[cfg_attr(feature = "clap", arg(long, value_name = "FACET", alias = "uncentered"))]
    pub uncentred: Option<String>,
    /// Set by a fit that had to leave the pools out, so that it is the same fit when it is loaded.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    #[cfg_attr(feature = "clap", arg(skip))]
    pub(crate) inseparable_pools: bool,
    #[serde(skip)]
    #[cfg_attr(feature = "clap", arg(skip))]
    pub(crate) dense: bool,
}

#[cfg(feature = "clap")]
fn two_facets(text: &str) -> Result<[String; 2], &'static str> {
    let (first, second) = text.split_once(':').ok_or("write two facets, as in item:rater")?;
    Ok([first.into(), second.into()])
}

impl Model {
    /// A method with its default options.
    pub fn new(method: Method) -> Self {
        Self { method, ..Self::default() }
    }

    /// [`Method::Shared`].
    pub fn shared_raters() -> Self {
        Self::new(Method::Shared)
    }

    /// [`Method::Fixed`].
    pub fn fixed_raters() -> Self {
        Self::new(Method::Fixed)
    }

    /// [`Method::Pairwise`].
    pub fn pairwise() -> Self {
        Self::new(Method::Pairwise)
    }

    /// [`Method::Joint`].
    pub fn joint() -> Self {
        Self::new(Method::Joint)
    }

    /// Gives each level of `facet` its own steps, and its own number of them.
    #[must_use]
    pub fn partial_credit(self, facet: &str) -> Self {
        Self { partial_credit: Some(facet.into()), ..self }
    }

    /// Makes the steps free or smooth, whatever the length of the scale.
    #[must_use]
    pub fn steps(self, shape: StepShape) -> Self {
        Self { steps: Some(shape), ..self }
    }

    /// Adds an effect for each pair of levels of two facets, summing to zero both ways.
    #[must_use]
    pub fn interaction(self, first: &str, second: &str) -> Self {
        Self { interaction: Some([first.into(), second.into()]), ..self }
    }

    /// Holds levels and steps at known values.
    #[must_use]
    pub fn anchors(self, anchors: Anchors) -> Self {
        Self { anchors, ..self }
    }

    /// The textbook model: no halo, no pools, and free steps.
    #[must_use]
    pub fn plain(self) -> Self {
        Self { plain: true, ..self }
    }

    /// Takes the SD of halo as known. Zero leaves halo out.
    #[must_use]
    pub fn halo_sd(self, sd: f64) -> Self {
        Self { halo_sd: Some(sd), ..self }
    }

    /// Takes the SD of the pools as known. Zero leaves them out.
    #[must_use]
    pub fn pool_sd(self, sd: f64) -> Self {
        Self { pool_sd: Some(sd), ..self }
    }

    /// Takes the SD of the raters as known. Zero removes all differences between them.
    #[must_use]
    pub fn rater_sd(self, sd: f64) -> Self {
        Self { rater_sd: Some(sd), ..self }
    }

    /// Takes the SD of ability as known.
    #[must_use]
    pub fn person_sd(self, sd: f64) -> Self {
        Self { person_sd: Some(sd), ..self }
    }

    /// Limits the search for the variance of ability. A fit that reaches the limit is not ready.
    #[must_use]
    pub fn person_variance_max(self, variance: f64) -> Self {
        Self { person_variance_max: Some(variance), ..self }
    }

    /// Never stores the raters' matrix as sparse. Tests check the sparse algebra against this.
    #[doc(hidden)]
    #[must_use]
    pub fn dense(self) -> Self {
        Self { dense: true, ..self }
    }

    /// Fits the [`plain`](Self::plain) model with a fixed Gauss-Hermite rule, checked at `2 * points + 1`, as mfrmr does.
    #[must_use]
    pub fn gauss_hermite(self, points: usize) -> Self {
        Self { gauss_hermite: Some(points), ..self }
    }

    /// Links subsets that share no person by assuming that their persons are equally able.
    #[must_use]
    pub fn allow_disconnected(self) -> Self {
        Self { allow_disconnected: true, ..self }
    }

    /// Leaves `facet` uncentred in a joint fit, and centres the persons instead.
    #[must_use]
    pub fn uncentred(self, facet: &str) -> Self {
        Self { uncentred: Some(facet.into()), ..self }
    }

    /// What the method and the options assume.
    pub fn spec(&self) -> Spec {
        let mut spec = self.method.spec();
        let known = [
            (Variance::Ability, self.person_sd),
            (Variance::Raters, self.rater_sd),
            (Variance::Halo, self.halo_sd),
            (Variance::Pools, self.pool_sd),
        ];
        spec.known.extend(known.into_iter().filter_map(|(variance, sd)| Some((variance, sd?))));
        (spec.partial_credit, spec.interaction) = (self.partial_credit.clone(), self.interaction.clone());
        spec.steps = self.steps.or(spec.steps);
        (spec.anchors, spec.uncentred) = (self.anchors.clone(), self.uncentred.clone());
        spec.plain = self.plain || self.gauss_hermite.is_some();
        let has =
            |sd: Option<f64>| spec.has_population() && !spec.plain && sd.is_none_or(|sd| sd > SMALLEST_SD);
        (spec.halo, spec.pools) = (has(self.halo_sd), has(self.pool_sd));
        if self.inseparable_pools && spec.pools {
            spec.leave_out(Omission::Inseparable);
        }
        spec.allow_disconnected = self.allow_disconnected;
        spec
    }

    /// Checks the options, without any ratings.
    ///
    /// # Errors
    /// An option is out of range or belongs to another method.
    pub fn check(&self) -> Result<(), FitError> {
        let (method, spec) = (self.method, self.method.spec());
        let marginal = spec.has_population();
        let given = [
            ("rater_sd", self.rater_sd.is_some(), spec.random_raters, "shared"),
            ("person_sd", self.person_sd.is_some(), marginal, "shared or fixed"),
            ("halo_sd", self.halo_sd.is_some(), marginal, "shared or fixed"),
            ("pool_sd", self.pool_sd.is_some(), marginal, "shared or fixed"),
            ("person_variance_max", self.person_variance_max.is_some(), marginal, "shared or fixed"),
            ("gauss_hermite", self.gauss_hermite.is_some(), marginal, "shared or fixed"),
            ("allow_disconnected", self.allow_disconnected, marginal, "shared or fixed"),
            ("uncentred", self.uncentred.is_some(), spec.abilities == Abilities::Fitted, "joint"),
        ];
        if let Some(&(option, _, _, methods)) =
            given.iter().find(|&&(_, given, applies, _)| given && !applies)
        {
            return Err(FitError::OptionForOtherMethod { option, method, methods });
        }
        let within = |option, value: Option<f64>, range, fits: &dyn Fn(f64) -> bool| match value {
            Some(value) if !fits(value) => Err(FitError::OptionOutOfRange { option, value, range }),
            _ => Ok(()),
        };
        for (option, sd) in
            [("rater_sd", self.rater_sd), ("halo_sd", self.halo_sd), ("pool_sd", self.pool_sd)]
        {
            within(option, sd, "from 0 to 30", &|sd| (0.0..=LARGEST_SD).contains(&sd))?;
        }
        for (option, sd) in [("halo_sd", self.halo_sd), ("pool_sd", self.pool_sd)] {
            let range = "0 under `plain` or `gauss_hermite`, which fit the textbook model";
            within(option, sd, range, &|sd| sd == 0.0 || !self.plain && self.gauss_hermite.is_none())?;
        }
        within("person_sd", self.person_sd, "above 0 and at most 30", &|sd| sd > 0.0 && sd <= LARGEST_SD)?;
        within("person_variance_max", self.person_variance_max, "above 0", &|limit| {
            limit > 0.0 && limit.is_finite()
        })?;
        let points = self.gauss_hermite.map(|points| points as f64);
        within("gauss_hermite", points, "from 7 to 601", &|points| {
            GAUSS_HERMITE_POINTS.contains(&(points as usize))
        })
    }
}
