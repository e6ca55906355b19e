//! What a model assumes.

use crate::anchors::Anchors;
use crate::step_shape::StepShape;
use mfrm_design::FacetId;
use serde::{Deserialize, Serialize};

/// What a model assumes. Code above the estimators asks this, and never which method made a fit.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Spec {
    /// How the persons' abilities are dealt with.
    pub abilities: Abilities,
    /// Whether the raters are drawn from a normal population.
    pub random_raters: bool,
    /// Whether each reading, which is all of one rater's scores of one person, has an effect of its own.
    pub halo: bool,
    /// Whether each rater's candidates have a mean ability of their own.
    pub pools: bool,
    /// Whether the textbook model was asked for.
    pub plain: bool,
    /// Why terms that were asked for are not in the model.
    pub omissions: Vec<Omission>,
    /// The facet whose levels each have their own steps.
    pub partial_credit: Option<String>,
    /// The shape of the steps. If none is given, the length of the scale decides.
    pub steps: Option<StepShape>,
    /// The two facets that interact.
    pub interaction: Option<[String; 2]>,
    /// The levels and steps that are held at known values.
    pub anchors: Anchors,
    /// The SDs that are known.
    pub known: Vec<(Variance, f64)>,
    /// Whether subsets that share no person are taken to have one population of ability.
    pub allow_disconnected: bool,
    /// The facet that gives up its centring to the persons.
    pub uncentred: Option<String>,
}

/// How the persons' abilities are dealt with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Abilities {
    /// They are integrated over a normal population.
    Population,
    /// They are conditioned out, so nothing is assumed of them.
    ConditionedOut,
    /// Each is a parameter.
    Fitted,
}

/// A variance component. Its parameter is its SD.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
pub enum Variance {
    /// Of the persons' abilities.
    #[serde(rename = "person")]
    #[cfg_attr(feature = "clap", value(name = "person"))]
    Ability,
    /// Of the raters' severities.
    #[default]
    #[serde(rename = "rater")]
    #[cfg_attr(feature = "clap", value(name = "rater"))]
    Raters,
    /// Of the readings' halos.
    Halo,
    /// Of the raters' pools.
    #[serde(rename = "pool")]
    #[cfg_attr(feature = "clap", value(name = "pool"))]
    Pools,
}

/// Why a term is left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Omission {
    /// No reading has two scores, so halo cannot be told from the steps.
    SingleScores,
    /// No person has two raters, so halo cannot be told from ability.
    SingleReadings,
    /// Every person has the same raters, so pools would only move the origin.
    SameRaters,
    /// The persons of unlinked subsets are declared alike, so there are no pools.
    Disconnected,
    /// With pools the fit is not ready, or they leave the persons no spread of their own.
    Inseparable,
}

impl Omission {
    /// The term that is left out.
    pub fn variance(self) -> Variance {
        match self {
            Self::SingleScores | Self::SingleReadings => Variance::Halo,
            Self::SameRaters | Self::Disconnected | Self::Inseparable => Variance::Pools,
        }
    }
}

impl Spec {
    /// Fixed raters and one rating scale, with nothing known.
    pub fn new(abilities: Abilities) -> Self {
        let (random_raters, partial_credit, interaction, anchors, known, allow_disconnected, uncentred) =
            Default::default();
        Self {
            abilities,
            random_raters,
            halo: false,
            pools: false,
            plain: false,
            omissions: Vec::new(),
            partial_credit,
            steps: None,
            interaction,
            anchors,
            known,
            allow_disconnected,
            uncentred,
        }
    }

    pub(crate) fn with_random_raters(self) -> Self {
        Self { random_raters: true, ..self }
    }

    /// Takes a term out, and keeps the reason.
    pub fn leave_out(&mut self, omission: Omission) {
        *if omission.variance() == Variance::Halo { &mut self.halo } else { &mut self.pools } = false;
        self.omissions.push(omission);
    }

    /// Whether a facet's levels are drawn from a population.
    pub fn is_random(&self, facet: FacetId) -> bool {
        self.random_raters && facet == FacetId::RATER
    }

    /// Whether ability has a population, and so each person a posterior.
    pub fn has_population(&self) -> bool {
        self.abilities == Abilities::Population
    }

    /// Whether the model has a variance component.
    pub fn has(&self, variance: Variance) -> bool {
        match variance {
            Variance::Ability => self.has_population(),
            Variance::Raters => self.random_raters,
            Variance::Halo => self.halo,
            Variance::Pools => self.pools,
        }
    }

    /// The variance components, known or not.
    pub fn variances(&self) -> impl Iterator<Item = Variance> + '_ {
        Variance::ALL.into_iter().filter(|&variance| self.has(variance))
    }

    /// A component's SD, if it is known.
    pub fn known_sd(&self, variance: Variance) -> Option<f64> {
        self.known.iter().find(|known| known.0 == variance).map(|known| known.1)
    }
}

impl Variance {
    /// Every component, in the order of their parameters.
    pub const ALL: [Self; 4] = [Self::Halo, Self::Pools, Self::Ability, Self::Raters];

    /// The word for it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Ability => "person",
            Self::Raters => "rater",
            Self::Halo => "halo",
            Self::Pools => "pool",
        }
    }
}
