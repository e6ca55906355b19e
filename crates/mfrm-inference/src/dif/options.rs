//! What a DIF analysis is to test.

/// What [`Dif`](crate::Dif) is to test.
///
/// | Option | Default | Range |
/// |---|---|---|
/// | [`factor`](Self::factor) | the one given | up to 6 factors, in up to 200 combinations |
/// | [`item`](Self::item) | the partial credit facet, or the only facet besides the rater | any facet |
/// | [`factorial`](Self::factorial) | each factor alone | |
/// | [`by_cell`](Self::by_cell) | a person's ratings of an item are pooled | |
/// | [`bootstrap`](Self::bootstrap) | none | 1 to 100,000 replicates |
#[derive(Clone, Debug, PartialEq)]
pub struct DifOptions {
    pub(super) factors: Vec<String>,
    pub(super) item: Option<String>,
    pub(super) terms: Terms,
    pub(super) by_cell: bool,
    pub(super) bootstrap: Option<(usize, u64)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Terms {
    Main,
    Factorial,
}

impl DifOptions {
    /// Tests one factor, which was named with [`Columns::factor`](mfrm_design::Columns::factor).
    pub fn new(factor: &str) -> Self {
        Self { factors: vec![factor.into()], item: None, terms: Terms::Main, by_cell: false, bootstrap: None }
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
        Self { terms: Terms::Factorial, ..self }
    }

    /// Tests each combination of an item with a rater and any other levels on its own.
    #[must_use]
    pub fn by_cell(self) -> Self {
        Self { by_cell: true, ..self }
    }

    /// Repeats the fit and the analysis on scores redrawn with each person's total held.
    #[must_use]
    pub fn bootstrap(self, replicates: usize, seed: u64) -> Self {
        Self { bootstrap: Some((replicates, seed)), ..self }
    }
}
