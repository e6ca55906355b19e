//! What to diagnose.

use serde::{Deserialize, Serialize};
use std::ops::RangeInclusive;

/// What [`Diagnosis::new`](crate::Diagnosis::new) works out. The default is every rating, by every facet,
/// with residuals unexpected from 3.
///
/// Choosing persons or rows chooses what is reported. Every rating still informs the expectations.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[cfg_attr(feature = "clap", command(about = None, long_about = None))]
#[non_exhaustive]
#[must_use]
pub struct DiagnoseOptions {
    /// Report on these persons' ratings only; all ratings still inform the expectations and the flags.
    #[cfg_attr(feature = "clap", arg(long, value_name = "A,B", value_delimiter = ','))]
    pub persons: Vec<String>,
    /// Report on these ratings only, numbered from 1 as in the residuals table.
    #[cfg_attr(feature = "clap", arg(long, value_name = "1,5-9", value_delimiter = ',', value_parser = rows))]
    pub rows: Vec<RangeInclusive<u32>>,
    /// The facets, factors or persons' column that the fit table covers. By default, every facet and the persons.
    #[cfg_attr(feature = "clap", arg(long, value_name = "FACET", value_delimiter = ','))]
    pub by: Vec<String>,
    /// The size of standardised residual from which a rating is unexpected.
    #[cfg_attr(feature = "clap", arg(long, value_name = "Z", allow_negative_numbers = true))]
    #[cfg_attr(feature = "clap", arg(default_value_t = Self::default().unexpected))]
    pub unexpected: f64,
    /// The tables wanted besides the usual ones.
    #[cfg_attr(feature = "clap", arg(skip))]
    pub extras: Vec<Extra>,
    /// What q3 and the components correlate.
    #[cfg_attr(feature = "clap", arg(long, value_enum, default_value_t, ignore_case = true))]
    pub pool: Pool,
    /// The item facet, for pooling by item. By default, the partial credit facet or the only one besides the rater.
    #[cfg_attr(feature = "clap", arg(long, value_name = "FACET"))]
    pub item: Option<String>,
    /// Test dimensionality with these levels of a facet against the rest. By default the first component splits them.
    #[cfg_attr(feature = "clap", arg(long, value_name = "FACET=A,B", value_parser = split))]
    pub split: Option<(String, Vec<String>)>,
}

/// A table that is made on request.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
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
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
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
    /// The word for it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Cell => "cell",
            Self::Item => "item",
            Self::Rater => "rater",
        }
    }
}

#[cfg(feature = "clap")]
fn rows(text: &str) -> Result<RangeInclusive<u32>, &'static str> {
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    match (first.trim().parse(), last.trim().parse()) {
        (Ok(first), Ok(last)) if first <= last => Ok(first..=last),
        _ => Err("write row numbers or rising ranges, as in 1,5-9"),
    }
}

#[cfg(feature = "clap")]
fn split(text: &str) -> Result<(String, Vec<String>), &'static str> {
    let (facet, levels) =
        text.split_once('=').ok_or("write a facet and some of its levels, as in criterion=Content,Style")?;
    Ok((facet.into(), levels.split(',').map(Into::into).collect()))
}
