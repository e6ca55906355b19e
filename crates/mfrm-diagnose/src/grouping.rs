//! The columns that ratings can be grouped by.

use crate::DiagnoseError;
use mfrm_design::text::fold;
use mfrm_design::{Facet, FacetId, Omitted, Ratings};
use mfrm_estimate::Fit;
use mfrm_table::Label;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Grouping {
    Facet(FacetId),
    Persons,
    Factor(usize),
}

impl Grouping {
    pub(crate) fn find(ratings: &Ratings, name: &str) -> Result<Self, DiagnoseError> {
        let all = || Self::measured(ratings).chain((0..ratings.factors().len()).map(Self::Factor));
        let named = all().find(|grouping| fold(grouping.name(ratings)) == fold(name));
        let by_role =
            ratings.find_facet(name).map(Self::Facet).or((fold(name) == "person").then_some(Self::Persons));
        named.or(by_role).ok_or_else(|| DiagnoseError::UnknownColumn {
            name: name.into(),
            known: all().map(|grouping| grouping.name(ratings).clone()).collect(),
        })
    }

    /// The raters, the other facets, then the persons.
    pub(crate) fn measured(ratings: &Ratings) -> impl Iterator<Item = Self> + use<> {
        (0..ratings.facets().len()).map(|facet| Self::Facet(FacetId(facet))).chain([Self::Persons])
    }

    pub(crate) fn name(self, ratings: &Ratings) -> &Label {
        match self {
            Self::Facet(facet) => ratings.facet(facet).name(),
            Self::Persons => ratings.persons().name(),
            Self::Factor(factor) => ratings.factors()[factor].name(),
        }
    }

    pub(crate) fn levels(self, ratings: &Ratings) -> &[Label] {
        match self {
            Self::Facet(facet) => ratings.facet(facet).levels(),
            Self::Persons => ratings.persons().levels(),
            Self::Factor(factor) => ratings.factors()[factor].levels(),
        }
    }

    /// A rating has no level of a factor that its person lacks.
    #[inline]
    pub(crate) fn level_of(self, ratings: &Ratings, rating: usize) -> Option<usize> {
        match self {
            Self::Facet(facet) => Some(ratings.facet(facet).codes()[rating] as usize),
            _ => self.level_of_person(ratings, ratings.persons().codes()[rating] as usize),
        }
    }

    pub(crate) fn level_of_omitted(self, ratings: &Ratings, omitted: &Omitted) -> Option<usize> {
        match self {
            Self::Facet(facet) => Some(omitted.levels[facet.0] as usize),
            _ => self.level_of_person(ratings, omitted.person as usize),
        }
    }

    #[inline]
    pub(crate) fn level_of_person(self, ratings: &Ratings, person: usize) -> Option<usize> {
        match self {
            Self::Facet(_) => None,
            Self::Persons => Some(person),
            Self::Factor(factor) => ratings.factors()[factor].codes()[person].map(|level| level as usize),
        }
    }
}

/// The facet of that name or, with no name, the partial credit facet or the only one besides the rater.
///
/// # Errors
/// No facet has the name, or none is plainly the item.
pub fn item_facet(fit: &Fit, name: Option<&str>) -> Result<FacetId, DiagnoseError> {
    let ratings = fit.ratings();
    let names = |first: usize| ratings.facets()[first..].iter().map(|facet| facet.name().clone()).collect();
    match name {
        Some(name) => ratings
            .find_facet(name)
            .ok_or_else(|| DiagnoseError::UnknownColumn { name: name.into(), known: names(0) }),
        None => {
            let only = (ratings.facets().len() == 2).then_some(FacetId(1));
            let partial_credit = fit.layout().partial_credit().filter(|&facet| facet != FacetId::RATER);
            partial_credit.or(only).ok_or_else(|| DiagnoseError::NoItem { known: names(1) })
        }
    }
}

pub(crate) fn find_level(facet: &Facet, label: &str) -> Result<usize, DiagnoseError> {
    facet
        .level(label.trim())
        .ok_or_else(|| DiagnoseError::UnknownLevel { facet: facet.name().clone(), level: label.into() })
}

/// A cell's labels, the rater's first.
pub(crate) fn cell_labels(fit: &Fit, cell: usize) -> impl Iterator<Item = &Label> {
    let levels = fit.layout().cell_levels(cell).iter().zip(fit.ratings().facets());
    levels.map(|(&level, facet)| &facet.levels()[level as usize])
}

/// A cell's labels, joined by colons.
pub(crate) fn cell_name(fit: &Fit, cell: usize) -> Label {
    cell_labels(fit, cell).map(|label| &**label).collect::<Vec<_>>().join(":").into()
}
