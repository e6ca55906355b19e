//! What must hold of ratings that did not come through the builder: coded columns and saved files.

use crate::ratings::Design;
use crate::text::natural_order;
use crate::{CovariateValues, DataError, Facet, Omitted, limits};
use mfrm_table::Label;
use rustc_hash::FxHashSet;

impl Design {
    /// Checks the limits, and that no position is out of range.
    pub(crate) fn check(&self, categories: &[u8]) -> Result<(), DataError> {
        self.check_limits(categories.len())?;
        let require =
            |holds: bool, problem| if holds { Ok(()) } else { Err(DataError::Inconsistent { problem }) };
        let ratings = categories.len();
        require(self.scale.is_sound(), crate::scale::UNSOUND)?;
        require(!self.facets.is_empty(), "there is no facet of raters")?;
        require(ratings + self.omitted.len() > 0, "there are none")?;
        require(self.rows.len() == ratings && self.lines.len() == ratings, "columns differ in length")?;
        for facet in self.facets.iter().chain([&self.persons]) {
            require(facet.codes.len() == ratings, "columns differ in length")?;
            require(all_below(facet.codes.iter().copied(), facet.levels.len()), "a code has no label")?;
            require(are_distinct(&facet.levels), "a label is blank or listed twice")?;
        }
        for factor in self.factors.iter().chain(&self.kept) {
            require(factor.codes.len() == self.persons.levels.len(), "a factor needs one entry per person")?;
            require(
                all_below(factor.codes.iter().flatten().copied(), factor.levels.len()),
                "a code has no label",
            )?;
            require(are_distinct(&factor.levels), "a label is blank or listed twice")?;
        }
        for covariate in &self.covariates {
            require(
                covariate.is_sound(self.persons.levels.len()),
                "a covariate needs a value for each person, and must vary",
            )?;
            if let CovariateValues::Categorical { levels, .. } = &covariate.values {
                require(are_distinct(levels), "a label is blank or listed twice")?;
            }
        }
        let names = || self.facets.iter().chain([&self.persons]).map(Facet::name).cloned();
        let factors: Vec<Label> = names().chain(self.factors.iter().map(|own| own.name.clone())).collect();
        let covariates: Vec<Label> =
            names().chain(self.covariates.iter().map(|own| own.name.clone())).collect();
        require(
            are_distinct(&factors) && are_distinct(&covariates),
            "a column's name is blank or used twice",
        )?;
        require(
            all_below(categories.iter().map(|&k| k.into()), self.scale.categories()),
            "a score is off the scale",
        )?;
        require(
            self.omitted.iter().all(|omitted| self.has_levels_of(omitted)),
            "an omitted rating has no label",
        )?;
        let all = ratings + self.omitted.len() + self.repeats as usize;
        let rows = || self.rows.iter().copied().chain(self.omitted.iter().map(|omitted| omitted.row));
        let rising = self.rows.is_sorted_by(|a, b| a < b) && self.omitted.is_sorted_by(|a, b| a.row < b.row);
        require(
            rising && rows().all(|row| row > 0) && all_below(rows(), all + 1),
            "the row numbers are out of order",
        )
    }

    fn check_limits(&self, ratings: usize) -> Result<(), DataError> {
        if ratings + self.omitted.len() > limits::RATINGS || self.repeats as usize > limits::RATINGS {
            return Err(DataError::TooManyRatings);
        }
        let found = self.facets.len().saturating_sub(1).max(self.factors.len()).max(self.covariates.len());
        if found > limits::FACETS {
            return Err(DataError::TooManyFacets { found });
        }
        let facets = self.facets.iter().map(|facet| (&facet.name, facet.levels.len()));
        let factors = self.factors.iter().map(|factor| (&factor.name, factor.levels.len()));
        match facets.chain(factors).find(|&(_, levels)| levels > limits::LEVELS) {
            Some((name, _)) => Err(DataError::TooManyLevels { column: name.clone() }),
            None => Ok(()),
        }
    }

    fn has_levels_of(&self, omitted: &Omitted) -> bool {
        (omitted.person as usize) < self.persons.levels.len()
            && omitted.levels.len() == self.facets.len()
            && omitted
                .levels
                .iter()
                .zip(&self.facets)
                .all(|(&level, facet)| (level as usize) < facet.levels.len())
    }
}

fn all_below(codes: impl Iterator<Item = u32>, count: usize) -> bool {
    codes.max().is_none_or(|highest| (highest as usize) < count)
}

fn are_distinct(labels: &[Label]) -> bool {
    labels.iter().all(|label| !label.is_empty())
        && (labels.is_sorted_by(|a, b| natural_order(a, b).is_lt())
            || labels.iter().collect::<FxHashSet<_>>().len() == labels.len())
}
