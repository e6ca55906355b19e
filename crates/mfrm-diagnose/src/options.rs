//! What to diagnose.

use serde::{Deserialize, Serialize};
use std::ops::RangeInclusive;

/// What [`Diagnosis::new`](crate::Diagnosis::new) works out. The default is every rating, by every facet.
///
/// Choosing persons or rows chooses what is reported. Every rating still informs the expectations.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[must_use]
pub struct DiagnoseOptions {
    /// The labels of the persons to report on. None means all.
    pub persons: Vec<String>,
    /// The ratings to report on, by their number in the input. None means all.
    pub rows: Vec<RangeInclusive<u32>>,
    /// The facets, factors or persons' column that the `fit` table covers. None means facets and persons.
    pub by: Vec<String>,
    /// The size of standardised residual from which a rating is unexpected. The default is 3.
    pub unexpected: f64,
    /// The tables wanted besides the usual ones.
    pub extras: Vec<Extra>,
    /// What residual correlations are taken between. The default is cells.
    pub pool: Pool,
    /// The facet that is the item. The default is the partial credit facet, or the only one besides the rater.
    pub item: Option<String>,
    /// A facet and some of its levels, to set against the rest in the test of dimensionality.
    /// The default is the split that the first residual component makes.
    pub split: Option<(String, Vec<String>)>,
}

/// A table that is made on request.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Extra {
    /// `residuals`: every chosen rating.
    Residuals,
    /// `probabilities`: every category of every chosen rating.
    Probabilities,
    /// `cells`.
    Cells,
    /// `item_trait`: the total of the cells' chi-squares.
    ItemTrait,
    /// `class_intervals`: observed against expected scores along the range of ability.
    ClassIntervals,
    /// `rater_unexpected`: each rater's five most surprising ratings.
    RaterUnexpected,
    /// `information`.
    Information,
    /// `q3`.
    Q3,
    /// `components` and `loadings`.
    Components,
    /// `dimensionality`.
    Dimensionality,
}

/// What residuals are pooled into before they are correlated.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Pool {
    /// A rater with one level of every other facet.
    #[default]
    Cell,
    /// A level of the item facet.
    Item,
    /// A rater.
    Rater,
}

impl Default for DiagnoseOptions {
    fn default() -> Self {
        let (persons, rows, by, extras, pool, item, split) = Default::default();
        Self { persons, rows, by, unexpected: 3.0, extras, pool, item, split }
    }
}

impl DiagnoseOptions {
    /// Reports on this person, and any others so named.
    pub fn person(mut self, person: &str) -> Self {
        self.persons.push(person.into());
        self
    }

    /// Reports on these ratings, and any others so named.
    pub fn rows(mut self, rows: RangeInclusive<u32>) -> Self {
        self.rows.push(rows);
        self
    }

    /// Gives `fit` rows for this column, and any others so named.
    pub fn by(mut self, column: &str) -> Self {
        self.by.push(column.into());
        self
    }

    /// Sets [`unexpected`](Self::unexpected).
    pub fn unexpected_from(self, unexpected: f64) -> Self {
        Self { unexpected, ..self }
    }

    /// Adds tables.
    pub fn with(mut self, extras: impl IntoIterator<Item = Extra>) -> Self {
        self.extras.extend(extras);
        self
    }

    /// Sets what residual correlations are taken between.
    pub fn pool(self, pool: Pool) -> Self {
        Self { pool, ..self }
    }

    /// Names the item facet.
    pub fn item(self, facet: &str) -> Self {
        Self { item: Some(facet.into()), ..self }
    }

    /// Sets these levels of a facet against the rest in the test of dimensionality.
    pub fn split(self, facet: &str, levels: &[&str]) -> Self {
        Self { split: Some((facet.into(), levels.iter().map(|&level| level.into()).collect())), ..self }
    }

    /// Whether a table was asked for.
    pub fn wants(&self, extra: Extra) -> bool {
        self.extras.contains(&extra)
    }
}

impl Extra {
    /// Every one.
    pub const ALL: [Self; 10] = [
        Self::Residuals,
        Self::Probabilities,
        Self::Cells,
        Self::ItemTrait,
        Self::ClassIntervals,
        Self::RaterUnexpected,
        Self::Information,
        Self::Q3,
        Self::Components,
        Self::Dimensionality,
    ];

    /// The small ones that figures and raters' feedback pages draw on.
    pub const PLOTTED: [Self; 3] = [Self::ClassIntervals, Self::RaterUnexpected, Self::Information];

    /// The names of the tables that it adds.
    pub fn tables(self) -> &'static [&'static str] {
        match self {
            Self::Residuals => &["residuals"],
            Self::Probabilities => &["probabilities"],
            Self::Cells => &["cells"],
            Self::ItemTrait => &["item_trait"],
            Self::ClassIntervals => &["class_intervals"],
            Self::RaterUnexpected => &["rater_unexpected"],
            Self::Information => &["information"],
            Self::Q3 => &["q3"],
            Self::Components => &["components", "loadings"],
            Self::Dimensionality => &["dimensionality"],
        }
    }
}

impl Pool {
    /// The word that `--pool` takes.
    pub fn name(self) -> &'static str {
        match self {
            Self::Cell => "cell",
            Self::Item => "item",
            Self::Rater => "rater",
        }
    }
}
