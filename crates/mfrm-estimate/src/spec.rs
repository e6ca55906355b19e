//! What a model assumes of raters and of persons.

use mfrm_design::FacetId;

/// What a model assumes. Code above the estimators asks this, and never which method made a fit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Spec {
    /// Whether the raters are drawn from a normal population.
    pub random_raters: bool,
    /// How the persons' abilities are dealt with.
    pub abilities: Abilities,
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

impl Spec {
    /// Whether a facet's levels are drawn from a population.
    pub fn is_random(&self, facet: FacetId) -> bool {
        self.random_raters && facet == FacetId::RATER
    }

    /// Whether ability has a population, and so each person a posterior.
    pub fn has_population(&self) -> bool {
        self.abilities == Abilities::Population
    }
}
