//! What a DIF analysis is to test.

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

const DEFAULT_REPLICATES: usize = 999;

/// What [`Dif`](crate::Dif) is to test.
///
/// | Option | Default | Range |
/// |---|---|---|
/// | [`factor`](Self::factor) | the one given | up to 6 factors, in up to 200 combinations |
/// | [`item`](Self::item) | the partial credit facet, or the only facet besides the rater | any facet |
/// | [`factorial`](Self::factorial) | each factor alone | |
/// | [`by_cell`](Self::by_cell) | a person's ratings of an item are pooled | |
/// | [`bootstrap`](Self::bootstrap) | none | 1 to 100,000 replicates |
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(remote = "Self", deny_unknown_fields)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[cfg_attr(feature = "clap", command(about = None, long_about = None))]
pub struct DifOptions {
    /// The person attributes to compare by.
    #[serde(alias = "factor")]
    #[cfg_attr(
        feature = "clap",
        arg(long = "factor", value_name = "A,B", value_delimiter = ',', required = true)
    )]
    pub(super) factors: Vec<String>,
    /// The facet whose levels are tested. By default, the partial credit facet or the only one besides the rater.
    #[cfg_attr(feature = "clap", arg(long, value_name = "FACET"))]
    pub(super) item: Option<String>,
    /// Test the products of the factors too.
    #[serde(default)]
    #[cfg_attr(feature = "clap", arg(long))]
    pub(super) factorial: bool,
    /// Test each item with each rater on its own, rather than pooled.
    #[serde(default)]
    #[cfg_attr(feature = "clap", arg(long))]
    pub(super) by_cell: bool,
    /// Bootstrap with this many refits, each with every person's total held, or under halo every reading's. A seed alone asks for 999.
    #[cfg_attr(feature = "clap", arg(long, value_name = "N", requires = "seed"))]
    replicates: Option<usize>,
    /// The seed of the bootstrap's random numbers.
    #[cfg_attr(feature = "clap", arg(long, value_name = "N"))]
    seed: Option<u64>,
}

impl DifOptions {
    /// Tests one factor, which was named with [`Columns::factor`](mfrm_design::Columns::factor).
    pub fn new(factor: &str) -> Self {
        let (item, factorial, by_cell, replicates, seed) = Default::default();
        Self { factors: vec![factor.into()], item, factorial, by_cell, replicates, seed }
    }

    /// Adds a factor. Each is tested with the others held.
    #[must_use]
    pub fn factor(mut self, factor: &str) -> Self {
        self.factors.push(factor.into());
        self
    }

    /// Names the facet whose levels are the items. It may be the raters.
    #[must_use]
    pub fn item(self, facet: &str) -> Self {
        Self { item: Some(facet.into()), ..self }
    }

    /// Tests every product of the factors too.
    #[must_use]
    pub fn factorial(self) -> Self {
        Self { factorial: true, ..self }
    }

    /// Tests each combination of an item with a rater and any other levels on its own.
    #[must_use]
    pub fn by_cell(self) -> Self {
        Self { by_cell: true, ..self }
    }

    /// Repeats the fit and the analysis on scores redrawn with each person's total held, or under halo each reading's.
    #[must_use]
    pub fn bootstrap(self, replicates: usize, seed: u64) -> Self {
        Self { replicates: Some(replicates), seed: Some(seed), ..self }
    }

    /// The replicates and the seed of the bootstrap, if there is one.
    pub(super) fn refits(&self) -> Option<(usize, u64)> {
        self.seed.map(|seed| (self.replicates.unwrap_or(DEFAULT_REPLICATES), seed))
    }
}

impl Serialize for DifOptions {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Self::serialize(self, serializer)
    }
}

impl<'de> Deserialize<'de> for DifOptions {
    /// Refuses what the methods could not have built.
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match Self::deserialize(deserializer)? {
            Self { factors, .. } if factors.is_empty() => Err(de::Error::invalid_length(0, &"a factor")),
            Self { replicates: Some(_), seed: None, .. } => Err(de::Error::missing_field("seed")),
            options => Ok(options),
        }
    }
}
