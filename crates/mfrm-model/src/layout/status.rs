//! How a level takes part in a fit.

/// How a level takes part in a fit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Status {
    /// It is estimated.
    Estimated,
    /// It is held at a known value.
    Anchored,
    /// It has only lowest scores, so no finite measure. Its ratings are left out.
    ExtremeLow,
    /// It has only highest scores, so no finite measure. Its ratings are left out.
    ExtremeHigh,
    /// It is a partial credit level with one score throughout, so no steps. Its ratings are left out.
    Constant,
    /// It has no rating that counts.
    Unrated,
}

impl Status {
    /// Whether the level has a measure, and its ratings count.
    pub fn is_active(self) -> bool {
        matches!(self, Self::Estimated | Self::Anchored)
    }

    /// The word that tables use.
    pub fn name(self) -> &'static str {
        match self {
            Self::Estimated => "estimated",
            Self::Anchored => "anchored",
            Self::ExtremeLow => "extreme_low",
            Self::ExtremeHigh => "extreme_high",
            Self::Constant => "constant",
            Self::Unrated => "unrated",
        }
    }
}
